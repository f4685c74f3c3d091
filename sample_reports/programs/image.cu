// A small image pipeline with three common mistakes. Build with -DFIXED to mend them.
#include <cstdio>

constexpr int SIDE = 4096, PIXELS = SIDE * SIDE, TILE = 32;

__global__ void brighten(const float* in, float* out) {
    int fast = blockIdx.x * blockDim.x + threadIdx.x, slow = blockIdx.y;
#ifdef FIXED
    int pixel = slow * SIDE + fast;
#else
    int pixel = fast * SIDE + slow;  // neighbouring threads are a whole row apart
#endif
    out[pixel] = in[pixel] * 1.2f;
}

#ifdef FIXED
constexpr int PAD = 1;
#else
constexpr int PAD = 0;  // every column of the tile falls into one bank
#endif

__global__ void rotate(const float* in, float* out) {
    __shared__ float tile[TILE][TILE + PAD];
    int x = blockIdx.x * TILE, y = blockIdx.y * TILE;
    for (int row = threadIdx.y; row < TILE; row += 8)
        tile[row][threadIdx.x] = in[(y + row) * SIDE + x + threadIdx.x];
    __syncthreads();
    for (int row = threadIdx.y; row < TILE; row += 8)
        out[(x + row) * SIDE + y + threadIdx.x] = tile[threadIdx.x][row];
}

__global__ void invert(const float* in, float* out) {
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < PIXELS; i += gridDim.x * blockDim.x)
        out[i] = 1 - in[i];
}

#ifdef FIXED
constexpr int INVERT_BLOCKS = 2048;
#else
constexpr int INVERT_BLOCKS = 32;  // fewer blocks than the GPU has SMs
#endif

int main() {
    float *a, *b;
    cudaMalloc(&a, PIXELS * sizeof(float));
    cudaMalloc(&b, PIXELS * sizeof(float));
    cudaMemset(a, 0, PIXELS * sizeof(float));
    for (int frame = 0; frame < 2; frame++) {
        brighten<<<dim3(SIDE / 256, SIDE), 256>>>(a, b);
        rotate<<<dim3(SIDE / TILE, SIDE / TILE), dim3(TILE, 8)>>>(b, a);
        invert<<<INVERT_BLOCKS, 1024>>>(a, b);
    }
    cudaError_t status = cudaDeviceSynchronize();
    printf("done: %s\n", cudaGetErrorString(status));
    return status != cudaSuccess;
}
