// An iterative solver's steps: three main kernels and three tiny ones.
// `solver KERNEL` gives that main kernel a tenth more work, at the same grid.
#include <cstring>
#include <cuda_runtime.h>

constexpr int BLOCKS = 1056, THREADS = 256, STRIDE = BLOCKS * THREADS, STEPS = 4;

__global__ void smooth(const float *in, float *out, int rounds) {
    int i = blockIdx.x * THREADS + threadIdx.x + 1;
    for (int round = 0; round < rounds; round++, i += STRIDE)
        out[i] = 0.25f * in[i - 1] + 0.5f * in[i] + 0.25f * in[i + 1];
}

__global__ void residual(const float *a, const float *b, float *sum, int rounds) {
    int i = blockIdx.x * THREADS + threadIdx.x;
    float part = 0;
    for (int round = 0; round < rounds; round++, i += STRIDE)
        part += (a[i] - b[i]) * (a[i] - b[i]);
    for (int lanes = 16; lanes; lanes /= 2)
        part += __shfl_down_sync(~0u, part, lanes);
    if (threadIdx.x % 32 == 0)
        atomicAdd(sum, part);
}

__global__ void react(float *field, int rounds) {
    int i = blockIdx.x * THREADS + threadIdx.x;
    float value = field[i];
    for (int round = 0; round < rounds * 10; round++)
        value += 0.01f * __expf(-value) * (1 - value);
    field[i] = value;
}

__global__ void clear(float *sum) { *sum = 0; }
__global__ void edges(float *field) { field[threadIdx.x] = field[STRIDE + threadIdx.x]; }
__global__ void converged(const float *sum, float *flag) { *flag = sqrtf(*sum) < 1e-3f; }

int main(int argc, char **argv) {
    auto rounds = [&](const char *kernel) { return argc > 1 && !strcmp(argv[1], kernel) ? 110 : 100; };
    size_t bytes = (110 * STRIDE + 2) * sizeof(float);
    float *a, *b, *scalars;
    cudaMalloc(&a, bytes), cudaMalloc(&b, bytes), cudaMalloc(&scalars, 8);
    cudaMemset(a, 0, bytes), cudaMemset(b, 0, bytes);
    for (int step = 0; step < STEPS; step++) {
        clear<<<1, 1>>>(scalars);
        smooth<<<BLOCKS, THREADS>>>(a, b, rounds("smooth"));
        edges<<<1, THREADS>>>(b);
        react<<<BLOCKS, THREADS>>>(b, rounds("react"));
        residual<<<BLOCKS, THREADS>>>(a, b, scalars, rounds("residual"));
        converged<<<1, 1>>>(scalars, scalars + 1);
    }
    return cudaDeviceSynchronize();
}
