// The host side of a ladder: buffers, and a check that the kernels of a family agree.
#pragma once
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <vector>

#define KERNEL extern "C" __global__ void
#define INLINE __device__ __forceinline__

static int mismatches;

static void must(cudaError_t error) {
    if (error != cudaSuccess) printf("%s\n", cudaGetErrorString(error)), exit(2);
}

static float uniform() {
    static uint64_t state = 1;
    state = state * 6364136223846793005ull + 1442695040888963407ull;
    return (state >> 40) / 16777216.0f;
}

static float centred() { return 2 * uniform() - 1; }

template <class T> struct Buffer {
    T* data;
    size_t size;
    explicit Buffer(size_t n) : size(n) { must(cudaMalloc(&data, n * sizeof(T))), clear(); }
    template <class F> Buffer(size_t n, F next) : Buffer(n) {
        std::vector<T> host(n);
        for (T& v : host) v = T(next());
        must(cudaMemcpy(data, host.data(), n * sizeof(T), cudaMemcpyHostToDevice));
    }
    ~Buffer() { cudaFree(data); }
    void clear() { must(cudaMemset(data, 0, size * sizeof(T))); }
    operator T*() const { return data; }
    template <class U> U* as() const { return (U*)data; }
};

// An output that every kernel of a family must fill alike, to a share of its largest value.
template <class T> struct Result : Buffer<T> {
    std::vector<T> first;
    float tolerance;
    Result(size_t n, float tolerance) : Buffer<T>(n), tolerance(tolerance) {}
    void check(const char* name) {
        must(cudaGetLastError());
        std::vector<T> now(this->size);
        must(cudaMemcpy(now.data(), this->data, now.size() * sizeof(T), cudaMemcpyDeviceToHost));
        if (first.empty()) first = now;
        float largest = 0, worst = 0;
        for (size_t i = 0; i < now.size(); i++) {
            float want = first[i], error = fabsf(float(now[i]) - want);
            if (fabsf(want) > largest) largest = fabsf(want);
            if (!(error <= worst)) worst = std::isnan(error) ? INFINITY : error;
        }
        bool same = largest > 0 && worst <= tolerance * largest;
        printf("%-20s %s (%g of %g)\n", name, same ? "ok" : "MISMATCH", worst, largest);
        mismatches += !same;
        this->clear();
    }
};

#define RUN(result, kernel, grid, block, ...) kernel<<<grid, block>>>(__VA_ARGS__), result.check(#kernel)
