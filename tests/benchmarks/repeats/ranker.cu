// A recommender's pass: four main kernels, launched once or twice, and three tiny ones.
// `ranker KERNEL` gives that main kernel a tenth more work, at the same grid.
#include <cstring>
#include <cuda_runtime.h>

constexpr int BLOCKS = 528, THREADS = 256, TABLE = 1 << 26, SIDE = 1024, TILE = 16;

__device__ unsigned mix(unsigned x) {
    x = (x ^ x >> 16) * 0x45d9f3bu;
    x = (x ^ x >> 16) * 0x45d9f3bu;
    return x ^ x >> 16;
}

__global__ void embed(const float *table, float *out, int rounds) {
    int i = blockIdx.x * THREADS + threadIdx.x;
    float sum = 0;
    for (int round = 0; round < rounds; round++)
        sum += table[mix(i * 128 + round) % TABLE];
    out[i] = sum;
}

__global__ void dense(const float *a, const float *b, float *c, int rounds) {
    __shared__ float left[TILE][TILE], right[TILE][TILE];
    int x = threadIdx.x, y = threadIdx.y, row = blockIdx.y * TILE + y, column = blockIdx.x * TILE + x;
    float sum = 0;
    for (int round = 0; round < rounds; round++) {
        left[y][x] = a[(row * rounds + round) * TILE + x];
        right[y][x] = b[(round * TILE + y) * SIDE + column];
        __syncthreads();
        for (int k = 0; k < TILE; k++)
            sum += left[y][k] * right[k][x];
        __syncthreads();
    }
    c[row * SIDE + column] = sum;
}

__global__ void activate(float *values, int rounds) {
    int i = blockIdx.x * THREADS + threadIdx.x;
    for (int round = 0; round < rounds; round++, i += BLOCKS * THREADS)
        values[i] = values[i] / (1 + __expf(-values[i]));
}

__global__ void count(int *bins, int rounds) {
    int i = blockIdx.x * THREADS + threadIdx.x;
    for (int round = 0; round < rounds; round++)
        atomicAdd(&bins[mix(i * 128 + round) % 4096], 1);
}

__global__ void zero(int *bins) { bins[blockIdx.x * THREADS + threadIdx.x] = 0; }
__global__ void bias(float *values) { values[blockIdx.x * THREADS + threadIdx.x] += 0.5f; }
__global__ void best(const int *bins, int *top) { atomicMax(top, bins[threadIdx.x]); }

int main(int argc, char **argv) {
    auto rounds = [&](const char *kernel) { return argc > 1 && !strcmp(argv[1], kernel) ? 55 : 50; };
    float *table, *features, *scores;
    int *bins;
    cudaMalloc(&table, TABLE * 4), cudaMalloc(&features, TABLE), cudaMalloc(&scores, TABLE), cudaMalloc(&bins, 4097 * 4);
    cudaMemset(table, 0, TABLE * 4), cudaMemset(features, 0, TABLE), cudaMemset(scores, 0, TABLE);
    embed<<<BLOCKS, THREADS>>>(table, features, rounds("embed"));
    for (int layer = 0; layer < 2; layer++) {
        dense<<<dim3(SIDE / TILE, SIDE / TILE), dim3(TILE, TILE)>>>(features, table, scores, rounds("dense"));
        bias<<<64, THREADS>>>(scores);
        activate<<<BLOCKS, THREADS>>>(scores, rounds("activate"));
    }
    zero<<<16, THREADS>>>(bins);
    count<<<BLOCKS, THREADS>>>(bins, rounds("count"));
    best<<<1, 1024>>>(bins, bins + 4096);
    return cudaDeviceSynchronize();
}
