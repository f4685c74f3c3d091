// Kernels with one planted problem each, most beside a twin that has it fixed.
#include <cstdio>
#include <cstring>
#include <cuda_profiler_api.h>
#include <nvtx3/nvToolsExt.h>
#include "index.cuh"

constexpr int N = 1 << 24;
constexpr int SIDE = 4096;
constexpr int TILE = 32;

__global__ void copy_coalesced(const float* in, float* out, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) out[i] = in[i];
}

__global__ void copy_strided(const float* in, float* out, int n, int stride) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) out[i] = load_strided(in, i, stride, n);
}

struct Particle { float x, y, z, mass; };

__global__ void advance_aos(Particle* p, int n, float dt) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) return;
    p[i].x += dt * p[i].mass;  // naïve layout: 16 B between threads → 4× the sectors
}

template <int Pad>
__global__ void transpose(const float* in, float* out, int side) {
    __shared__ float tile[TILE][TILE + Pad];
    int x = blockIdx.x * TILE + threadIdx.x, y = blockIdx.y * TILE + threadIdx.y;
    for (int j = 0; j < TILE; j += 8)
        tile[threadIdx.y + j][threadIdx.x] = in[(y + j) * side + x];
    __syncthreads();
    x = blockIdx.y * TILE + threadIdx.x, y = blockIdx.x * TILE + threadIdx.y;
    for (int j = 0; j < TILE; j += 8)
        out[(y + j) * side + x] = tile[threadIdx.x][threadIdx.y + j];
}

__global__ void diverge(const float* in, float* out, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    float v = in[i];
    for (int k = 0; k < 4 * (threadIdx.x % 32); k++) v = sinf(v) + k;
    out[i] = v;
}

__device__ __noinline__ double series(double v) {
    for (int k = 1; k < 48; k++) v = v * 0.5 + 1.0 / (v + k);
    return v;
}

__global__ void double_math(const float* in, float* out, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    out[i] = series(in[i]);
}

__global__ void local_array(const float* in, float* out, int n) {
    float scratch[128];
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    for (int k = 0; k < 128; k++) scratch[k] = in[i] * k;
    out[i] = scratch[(i * 7 + static_cast<int>(in[i])) & 127];
}

__global__ void tiny_grid(const float* in, float* out, int n) {
    for (int i = threadIdx.x; i < n; i += blockDim.x) out[i] = 2 * in[i];
}

__global__ void fill(float* data, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    data[i] = (i * 2654435761u >> 20) * 1e-3f;
}

// Modes: all (default), pair, range, graph, many COUNT, crash, none.
int main(int argc, char** argv) {
    const char* mode = argc > 1 ? argv[1] : "all";
    if (!strcmp(mode, "none")) return puts("no kernel launched"), 0;
    float *a, *b;
    cudaMalloc(&a, N * sizeof(float));
    cudaMalloc(&b, N * sizeof(float));
    dim3 tiles(SIDE / TILE, SIDE / TILE), threads(TILE, 8);
    fill<<<N / 256, 256>>>(a, N);
    auto pair = [&](cudaStream_t s) {
        copy_strided<<<N / 256, 256, 0, s>>>(a, b, N, 33);
        transpose<0><<<tiles, threads, 0, s>>>(a, b, SIDE);
    };
    if (!strcmp(mode, "pair")) {
        pair(0);
    } else if (!strcmp(mode, "range")) {
        cudaDeviceSynchronize();
        cudaProfilerStart();
        pair(0);
        cudaProfilerStop();
    } else if (!strcmp(mode, "graph")) {
        cudaStream_t s; cudaGraph_t g; cudaGraphExec_t e;
        cudaStreamCreate(&s);
        cudaStreamBeginCapture(s, cudaStreamCaptureModeGlobal);
        pair(s);
        cudaStreamEndCapture(s, &g);
        cudaGraphInstantiate(&e, g);
        cudaGraphLaunch(e, s);
    } else if (!strcmp(mode, "many")) {
        for (int k = 0; k < atoi(argv[2]); k++) copy_strided<<<64 + k % 512, 256>>>(a, b, N, 1 + k % 40);
    } else if (!strcmp(mode, "crash")) {
        pair(0);
        copy_coalesced<<<N / 256, 256>>>(nullptr, b, N);
    } else {
        nvtxRangePushA("memory");
        nvtxRangePushA("copies");
        copy_coalesced<<<N / 256, 256>>>(a, b, N);
        copy_strided<<<N / 256, 256>>>(a, b, N, 33);
        nvtxRangePop();
        advance_aos<<<N / 4 / 256, 256>>>(reinterpret_cast<Particle*>(b), N / 4, 0.1f);
        transpose<0><<<tiles, threads>>>(a, b, SIDE);
        transpose<1><<<tiles, threads>>>(a, b, SIDE);
        nvtxRangePop();
        nvtxRangePushA("compute [fp]");
        diverge<<<4096, 256>>>(a, b, N);
        double_math<<<4096, 256>>>(a, b, N);
        local_array<<<4096, 256>>>(a, b, N);
        nvtxRangePop();
        tiny_grid<<<1, 48>>>(a, b, 1 << 16);
    }
    cudaError_t status = cudaDeviceSynchronize();
    printf("done: %s\n", cudaGetErrorString(status));
    return status != cudaSuccess;
}
