// Pairs of kernels for checking predicted gains: NAME_before has one problem, NAME_after mends only that.
#include <cstdio>

#define TID (blockIdx.x * blockDim.x + threadIdx.x)
#define KERNEL(name) __global__ void name(const float* in, float* out)
constexpr int N = 1 << 24, SIDE = 4096;

// uncoalesced-global
KERNEL(every_other_before) { out[TID] = in[TID * 2] + 1; }
KERNEL(every_other_after) { out[TID] = in[TID] + 1; }

KERNEL(scatter_before) { out[(TID % SIDE) * SIDE + TID / SIDE] = in[TID]; }
KERNEL(scatter_after) { out[TID] = in[TID]; }

__device__ float total(const float* in, int first, int step) {
    float sum = 0;
    for (int k = 0; k < 64; k++) sum += in[first + k * step];
    return sum;
}
KERNEL(row_sum_before) { out[TID] = total(in, TID * 64, 1); }
KERNEL(row_sum_after) { out[TID] = total(in, TID, N / 32); }

__device__ float polish(float x, int rounds) {
    for (int k = 0; k < rounds; k++) x = x * x + 0.25f;
    return x;
}
KERNEL(busy_gather_before) { out[TID] = polish(in[TID * 4], 600); }
KERNEL(busy_gather_after) { out[TID] = polish(in[TID], 600); }

// bank-conflicts
template <int STRIDE, int READS> __device__ void lookups(const float* in, float* out) {
    __shared__ float table[256 * 9 + 64];
    for (int i = threadIdx.x; i < 256 * 9 + 64; i += 256) table[i] = i;
    __syncthreads();
    float sum = in[TID];
    volatile float* mine = table + threadIdx.x * STRIDE;
    for (int k = 0; k < READS; k++) sum += mine[k];
    out[TID] = sum;
}
KERNEL(eight_way_before) { lookups<8, 32>(in, out); }
KERNEL(eight_way_after) { lookups<9, 32>(in, out); }
KERNEL(two_way_before) { lookups<2, 48>(in, out); }
KERNEL(two_way_after) { lookups<3, 48>(in, out); }

// divergence
__device__ float either(float x, int way) {
    if (way & 1) for (int k = 0; k < 200; k++) x = x * 0.5f + 1;
    else for (int k = 0; k < 200; k++) x = x * x - 0.5f;
    return x;
}
KERNEL(odd_even_before) { out[TID] = either(in[TID], threadIdx.x); }
KERNEL(odd_even_after) { out[TID] = either(in[TID], threadIdx.x / 32); }

KERNEL(ragged_before) { out[TID] = polish(in[TID], 16 * (threadIdx.x % 32)); }
KERNEL(ragged_after) { out[TID] = polish(in[TID], 16 * (blockIdx.x % 32)); }

// small-grid
__device__ void stride_loop(const float* in, float* out, int n, int rounds) {
    for (int i = TID; i < n; i += gridDim.x * blockDim.x) out[i] = polish(in[i], rounds);
}
KERNEL(half_gpu_before) { stride_loop(in, out, N / 4, 400); }
KERNEL(half_gpu_after) { stride_loop(in, out, N / 4, 400); }
KERNEL(few_blocks_before) { stride_loop(in, out, N / 4, 1); }
KERNEL(few_blocks_after) { stride_loop(in, out, N / 4, 1); }

// occupancy: the launch of _before asks for shared memory that it never uses
KERNEL(hoarder_before) { out[TID] = in[TID] * 3; }
KERNEL(hoarder_after) { out[TID] = in[TID] * 3; }
KERNEL(busy_hoarder_before) { out[TID] = polish(in[TID], 600); }
KERNEL(busy_hoarder_after) { out[TID] = polish(in[TID], 600); }

// fp64
template <class T> __device__ float horner(T x, int terms) {
    T sum = 1;
    for (int k = 0; k < terms; k++) sum = sum * x + T(0.5);
    return sum;
}
KERNEL(polynomial_before) { out[TID] = horner<double>(in[TID], 400); }
KERNEL(polynomial_after) { out[TID] = horner<float>(in[TID], 400); }
KERNEL(literal_before) { out[TID] = in[TID] * 0.3 + 0.1; }
KERNEL(literal_after) { out[TID] = in[TID] * 0.3f + 0.1f; }

// local-memory: nvcc 13.0 keeps the array of _before in registers, and puts that of _after in local memory
template <bool INDEXED> __device__ void pick(const float* in, float* out) {
    float x = in[TID], powers[24], chosen = 0;
    int which = (threadIdx.x / 32 + static_cast<int>(x)) % 24;
    for (int k = 0; k < 24; k++) powers[k] = x = x * 0.9f + k;
    if (INDEXED) chosen = powers[which];
    else for (int k = 0; k < 24; k++) chosen = k == which ? powers[k] : chosen;
    out[TID] = chosen;
}
KERNEL(indexed_before) { pick<true>(in, out); }
KERNEL(indexed_after) { pick<false>(in, out); }

int main() {
    float *in, *out;
    cudaMalloc(&in, 16ul * N), cudaMalloc(&out, 16ul * N), cudaMemset(in, 0, 16ul * N);
#define RUN(kernel, ...) kernel<<<__VA_ARGS__>>>(in, out)
#define PAIR(name, ...) RUN(name##_before, __VA_ARGS__), RUN(name##_after, __VA_ARGS__)
    PAIR(every_other, N / 256, 256);
    PAIR(scatter, N / 256, 256);
    PAIR(row_sum, N / 32 / 256, 256);
    PAIR(busy_gather, N / 256, 256);
    PAIR(eight_way, N / 4 / 256, 256);
    PAIR(two_way, N / 4 / 256, 256);
    PAIR(odd_even, N / 256, 256);
    PAIR(ragged, N / 4 / 256, 256);
    RUN(half_gpu_before, 66, 1024), RUN(half_gpu_after, 2112, 1024);
    RUN(few_blocks_before, 8, 256), RUN(few_blocks_after, 4224, 256);
    RUN(hoarder_before, N / 128, 128, 48000), RUN(hoarder_after, N / 128, 128);
    RUN(busy_hoarder_before, N / 256, 256, 48000), RUN(busy_hoarder_after, N / 256, 256);
    PAIR(polynomial, N / 256, 256);
    PAIR(literal, N / 256, 256);
    PAIR(indexed, N / 256, 256);
    printf("%s\n", cudaGetErrorString(cudaDeviceSynchronize()));
}
