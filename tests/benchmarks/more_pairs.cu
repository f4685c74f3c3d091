// More pairs for gains.py, which says how to record them. NAME_before has one problem, NAME_after mends only that.
#include <cstdio>

#define TID (blockIdx.x * blockDim.x + threadIdx.x)
#define KERNEL(name) __global__ void name(const float* __restrict__ in, float* __restrict__ out)
constexpr int N = 1 << 24, SIDE = 4096;

__device__ float polish(float x, int rounds) {
    for (int k = 0; k < rounds; k++) x = x * x + 0.25f;
    return x;
}

// uncoalesced-global
__device__ void stencil(const float* in, float* out, int row, int column) {
    const float* at = in + (row + 1) * SIDE + column;
    out[row * SIDE + column] = at[0] * 2 + at[-SIDE] + at[SIDE];
}
KERNEL(stencil_before) { stencil(in, out, TID % SIDE, TID / SIDE); }
KERNEL(stencil_after) { stencil(in, out, TID / SIDE, TID % SIDE); }
KERNEL(chunks_before) { for (int k = 0; k < 8; k++) out[TID * 8 + k] = in[TID * 8 + k] * 2; }
KERNEL(chunks_after) { for (int k = 0; k < 8; k++) out[TID + k * (N / 8)] = in[TID + k * (N / 8)] * 2; }

// bank-conflicts
template <int WIDTH> __device__ void rows(const float* in, float* out) {
    __shared__ volatile float tile[256 * WIDTH];
    float x = in[TID], sum = 0;
    for (int k = 0; k < 16; k++) tile[threadIdx.x * WIDTH + k] = x + k;
    __syncthreads();
    for (int k = 0; k < 16; k++) sum += tile[(threadIdx.x ^ 1) * WIDTH + k];
    out[TID] = sum;
}
KERNEL(rows_before) { rows<16>(in, out); }
KERNEL(rows_after) { rows<17>(in, out); }

// divergence
template <bool PACKED> __device__ void reduce(const float* in, float* out) {
    __shared__ float part[256];
    int t = threadIdx.x;
    part[t] = in[TID];
    __syncthreads();
    for (int step = 1; step < 256; step *= 2) {
        if (PACKED ? t < 128 / step : (t & (2 * step - 1)) == 0)
            part[t] = polish(part[t] + part[t + (PACKED ? 128 / step : step)], 24);
        __syncthreads();
    }
    if (t == 0) out[blockIdx.x] = part[0];
}
KERNEL(reduce_before) { reduce<false>(in, out); }
KERNEL(reduce_after) { reduce<true>(in, out); }
KERNEL(rare_before) { out[TID] = threadIdx.x % 8 ? in[TID] : polish(in[TID], 150); }
KERNEL(rare_after) { out[TID] = threadIdx.x / 32 ? in[TID] : polish(in[TID], 150); }

// small-grid
__device__ void sweep(const float* in, float* out, int rounds) {
    for (int i = TID; i < N; i += gridDim.x * blockDim.x) out[i] = polish(in[i], rounds);
}
KERNEL(tail_before) { sweep(in, out, 200); }
KERNEL(tail_after) { sweep(in, out, 200); }
KERNEL(one_each_before) { sweep(in, out, 20); }
KERNEL(one_each_after) { sweep(in, out, 20); }

// occupancy
KERNEL(one_warp_before) { out[TID] = polish(in[TID], 50); }
KERNEL(one_warp_after) { out[TID] = polish(in[TID], 50); }
KERNEL(roomy_before) { sweep(in, out, 40); }
KERNEL(roomy_after) { sweep(in, out, 40); }

// fp64
KERNEL(decay_before) { double x = in[TID]; out[TID] = exp(-x) * sin(x + 1) + log(x + 2); }
KERNEL(decay_after) { float x = in[TID]; out[TID] = expf(-x) * sinf(x + 1) + logf(x + 2); }
KERNEL(promoted_before) { float x = in[TID]; for (int k = 0; k < 32; k++) x = x * 0.9 + 0.1; out[TID] = x; }
KERNEL(promoted_after) { float x = in[TID]; for (int k = 0; k < 32; k++) x = x * 0.9f + 0.1f; out[TID] = x; }

// local-memory: a loop that is not unrolled indexes the array at run time
template <int UNROLL> __device__ void window(const float* in, float* out) {
    float taps[32], x = in[TID], sum = 0;
#pragma unroll UNROLL
    for (int k = 0; k < 32; k++) taps[k] = x = x * 0.9f + 1;
#pragma unroll UNROLL
    for (int k = 0; k < 32; k++) sum += taps[k] * taps[31 - k];
    out[TID] = sum;
}
KERNEL(window_before) { window<4>(in, out); }
KERNEL(window_after) { window<32>(in, out); }

int main() {
    float *in, *out;
    cudaMalloc(&in, 8ul * N), cudaMalloc(&out, 8ul * N), cudaMemset(in, 0, 8ul * N);
#define RUN(kernel, ...) kernel<<<__VA_ARGS__>>>(in, out)
#define PAIR(name, ...) RUN(name##_before, __VA_ARGS__), RUN(name##_after, __VA_ARGS__)
    PAIR(stencil, N / 256, 256);
    PAIR(chunks, N / 8 / 256, 256);
    PAIR(rows, N / 4 / 256, 256);
    PAIR(reduce, N / 4 / 256, 256);
    PAIR(rare, N / 256, 256);
    RUN(tail_before, 270, 1024), RUN(tail_after, 264, 1024);
    RUN(one_each_before, 132, 256), RUN(one_each_after, 4224, 256);
    RUN(one_warp_before, N / 32, 32), RUN(one_warp_after, N / 256, 256);
    RUN(roomy_before, 8448, 128, 40000), RUN(roomy_after, 8448, 128);
    PAIR(decay, N / 256, 256);
    PAIR(promoted, N / 256, 256);
    PAIR(window, N / 4 / 256, 256);
    printf("%s\n", cudaGetErrorString(cudaDeviceSynchronize()));
}
