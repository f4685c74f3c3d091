// Optimisation ladders from scientific computing. The kernels of a family agree, and neighbours differ by one change.
#include <cuda_fp16.h>
#include <cuda_pipeline.h>
#include <mma.h>

#include <algorithm>
#include <numeric>

#include "harness.cuh"

#define TID (blockIdx.x * blockDim.x + threadIdx.x)
#define IN const float* __restrict__
#define IN4 const float4* __restrict__
#define INTS const int* __restrict__
#define HALVES const half* __restrict__
#define OUT float* __restrict__
#define OUT4 float4* __restrict__

// N-body: the acceleration of each tracer in the field of n bodies, whose w is their mass.

enum Root { DOUBLE_SQRT, FLOAT_SQRT, RSQRT };

template <Root ROOT> INLINE void attract(float4 p, float4 body, float4& a) {
    float dx = body.x - p.x, dy = body.y - p.y, dz = body.z - p.z;
    float r2 = dx * dx + dy * dy + dz * dz + 0.01f, inv;
    if (ROOT == DOUBLE_SQRT)
        inv = 1.0 / sqrt(double(r2));
    else if (ROOT == FLOAT_SQRT)
        inv = 1.0f / sqrtf(r2);
    else
        inv = rsqrtf(r2);
    float pull = body.w * inv * inv * inv;
    a.x += pull * dx, a.y += pull * dy, a.z += pull * dz;
}

template <Root ROOT> INLINE void gravity(IN4 tracers, IN4 bodies, OUT4 acc, int n) {
    float4 p = tracers[TID], a = {};
    for (int j = 0; j < n; j++) {
        float4 body = bodies[j];
        attract<ROOT>(p, body, a);
    }
    acc[TID] = a;
}

KERNEL nbody_double(IN4 tracers, IN4 bodies, OUT4 acc, int n) { gravity<DOUBLE_SQRT>(tracers, bodies, acc, n); }
KERNEL nbody_sqrtf(IN4 tracers, IN4 bodies, OUT4 acc, int n) { gravity<FLOAT_SQRT>(tracers, bodies, acc, n); }
KERNEL nbody_rsqrt(IN4 tracers, IN4 bodies, OUT4 acc, int n) { gravity<RSQRT>(tracers, bodies, acc, n); }

KERNEL nbody_tiled(IN4 tracers, IN4 bodies, OUT4 acc, int n) {
    __shared__ float4 tile[256];
    float4 p = tracers[TID], a = {};
    for (int first = 0; first < n; first += 256) {
        tile[threadIdx.x] = bodies[first + threadIdx.x];
        __syncthreads();
#pragma unroll 8
        for (int j = 0; j < 256; j++) attract<RSQRT>(p, tile[j], a);
        __syncthreads();
    }
    acc[TID] = a;
}

// One explicit step of the heat equation inside a cube. h holds the squared spacings, or their reciprocals.

constexpr int SIDE = 320, PLANE = SIDE * SIDE;

template <bool DIVIDE> INLINE void diffuse(IN u, OUT next, int x, int y, int z, float3 h, float dt) {
    if (x == 0 || y == 0 || z == 0 || x == SIDE - 1 || y == SIDE - 1 || z == SIDE - 1) return;
    int i = z * PLANE + y * SIDE + x;
    float c = u[i];
    float uxx = u[i - 1] + u[i + 1] - 2 * c;
    float uyy = u[i - SIDE] + u[i + SIDE] - 2 * c;
    float uzz = u[i - PLANE] + u[i + PLANE] - 2 * c;
    float rate;
    if (DIVIDE)
        rate = uxx / h.x + uyy / h.y + uzz / h.z;
    else
        rate = uxx * h.x + uyy * h.y + uzz * h.z;
    next[i] = c + dt * rate;
}

#define TID_Y (blockIdx.y * blockDim.y + threadIdx.y)

KERNEL heat_swapped(IN u, OUT next, float3 h, float dt) { diffuse<false>(u, next, TID_Y, TID, blockIdx.z, h, dt); }
KERNEL heat_one_warp(IN u, OUT next, float3 h, float dt) { diffuse<false>(u, next, TID, TID_Y, blockIdx.z, h, dt); }
KERNEL heat_divide(IN u, OUT next, float3 h, float dt) { diffuse<true>(u, next, TID, TID_Y, blockIdx.z, h, dt); }
KERNEL heat_plain(IN u, OUT next, float3 h, float dt) { diffuse<false>(u, next, TID, TID_Y, blockIdx.z, h, dt); }

// The eighth-order Laplacian of an acoustic wave solver, on the same cube.

constexpr int HALO = 4, SPAN = 2 * HALO + 1;
__constant__ float WEIGHT[HALO + 1] = {-205.0f / 24, 8.0f / 5, -1.0f / 5, 8.0f / 315, -1.0f / 560};

INLINE bool in_halo(int x, int y) { return x < HALO || y < HALO || x >= SIDE - HALO || y >= SIDE - HALO; }

INLINE float in_plane(IN at, int r) { return at[-r] + at[r] + at[-r * SIDE] + at[r * SIDE]; }

KERNEL wave_pointwise(IN u, OUT lap) {
    int x = TID, y = TID_Y, i = (HALO + blockIdx.z) * PLANE + y * SIDE + x;
    if (in_halo(x, y)) return;
    float sum = WEIGHT[0] * u[i];
    for (int r = 1; r <= HALO; r++) {
        float along = u[i - r * PLANE] + u[i + r * PLANE];
        sum += WEIGHT[r] * (in_plane(u + i, r) + along);
    }
    lap[i] = sum;
}

KERNEL wave_queue(IN u, OUT lap, int depth) {
    int x = TID, y = TID_Y, i = (HALO + blockIdx.z * depth) * PLANE + y * SIDE + x;
    if (in_halo(x, y)) return;
    float queue[SPAN];
    for (int k = 1; k < SPAN; k++) queue[k] = u[i + (k - 1 - HALO) * PLANE];
    for (int z = 0; z < depth; z++, i += PLANE) {
        for (int k = 1; k < SPAN; k++) queue[k - 1] = queue[k];
        queue[SPAN - 1] = u[i + HALO * PLANE];
        float sum = WEIGHT[0] * queue[HALO];
        for (int r = 1; r <= HALO; r++) {
            float along = queue[HALO - r] + queue[HALO + r];
            sum += WEIGHT[r] * (in_plane(u + i, r) + along);
        }
        lap[i] = sum;
    }
}

// A sparse matrix in compressed rows, times a vector.

template <class T> INLINE T warp_total(T v) {
    for (int offset = 16; offset > 0; offset >>= 1) v += __shfl_down_sync(0xffffffff, v, offset);
    return v;
}

KERNEL spmv_thread(INTS start, INTS column, IN value, IN x, OUT y) {
    int row = TID, end = start[row + 1];
    float sum = 0;
    for (int k = start[row]; k < end; k++)
        sum += value[k] * x[column[k]];
    y[row] = sum;
}

KERNEL spmv_warp(INTS start, INTS column, IN value, IN x, OUT y) {
    int row = TID / 32, lane = threadIdx.x % 32, end = start[row + 1];
    float sum = 0;
    for (int k = start[row] + lane; k < end; k += 32)
        sum += value[k] * x[column[k]];
    sum = warp_total(sum);
    if (lane == 0) y[row] = sum;
}

// Cloud-in-cell deposition of charge on a periodic mesh.

constexpr int MESH = 64;

INLINE void scatter(const float2* __restrict__ position, float* rho, int n) {
    for (int i = TID; i < n; i += gridDim.x * blockDim.x) {
        float2 p = position[i];
        int x0 = p.x, y0 = p.y, x1 = (x0 + 1) & (MESH - 1), y1 = (y0 + 1) & (MESH - 1);
        float fx = p.x - x0, fy = p.y - y0;
        atomicAdd(&rho[y0 * MESH + x0], (1 - fx) * (1 - fy));
        atomicAdd(&rho[y0 * MESH + x1], fx * (1 - fy));
        atomicAdd(&rho[y1 * MESH + x0], (1 - fx) * fy);
        atomicAdd(&rho[y1 * MESH + x1], fx * fy);
    }
}

KERNEL deposit_global(const float2* __restrict__ position, OUT rho, int n) { scatter(position, rho, n); }

KERNEL deposit_private(const float2* __restrict__ position, OUT rho, int n) {
    __shared__ float mine[MESH * MESH];
    for (int c = threadIdx.x; c < MESH * MESH; c += blockDim.x) mine[c] = 0;
    __syncthreads();
    scatter(position, mine, n);
    __syncthreads();
    for (int c = threadIdx.x; c < MESH * MESH; c += blockDim.x) atomicAdd(&rho[c], mine[c]);
}

// Monte Carlo prices of Asian calls. blockIdx.x picks the option, and each thread follows one path.

INLINE float draw(unsigned& state) {
    state ^= state << 13, state ^= state >> 17, state ^= state << 5;
    return ((state >> 9) + 0.5f) * (1.0f / (1 << 23));
}

INLINE float asian_payoff(float strike, int dates) {
    unsigned path = (blockIdx.x * gridDim.y + blockIdx.y) * blockDim.x + threadIdx.x, state = (path + 1) * 2654435761u;
    float dt = 1.0f / dates, drift = -0.015f * dt, spread = 0.3f * sqrtf(dt), spot = 100, sum = 0;
    for (int t = 0; t < dates; t++) {
        float radius = sqrtf(fabsf(2 * __logf(draw(state))));
        spot *= __expf(drift + spread * radius * __cosf(6.2831853f * draw(state)));
        sum += spot;
    }
    return fmaxf(sum * dt - strike, 0);
}

KERNEL asian_per_path(IN strike, OUT price, int dates, float weight) {
    float payoff = weight * asian_payoff(strike[blockIdx.x], dates);
    atomicAdd(&price[blockIdx.x], payoff);
}

KERNEL asian_per_warp(IN strike, OUT price, int dates, float weight) {
    float payoff = warp_total(weight * asian_payoff(strike[blockIdx.x], dates));
    if (threadIdx.x % 32 == 0) atomicAdd(&price[blockIdx.x], payoff);
}

// Black-Scholes prices of calls and then of puts, four options for each thread.

constexpr float RATE = 0.03f, VOL = 0.3f;
enum Style { LITERALS, SINGLE, INTRINSICS };

template <bool FAST> INLINE float over(float a, float b) { return FAST ? __fdividef(a, b) : a / b; }
template <bool FAST> INLINE float exponential(float v) { return FAST ? __expf(v) : expf(v); }
template <bool FAST> INLINE float logarithm(float v) { return FAST ? __logf(v) : logf(v); }

template <Style STYLE> INLINE float normal_cdf(float d) {
    float tail;
    if (STYLE == LITERALS) {
        float k = 1.0 / (1.0 + 0.33267 * fabsf(d));
        tail = 0.39894228 * exp(-0.5 * d * d) * k * (0.4361836 + k * (-0.1201676 + k * 0.937298));
    } else {
        float k = over<STYLE == INTRINSICS>(1.0f, 1.0f + 0.33267f * fabsf(d));
        float bell = exponential<STYLE == INTRINSICS>(-0.5f * d * d);
        tail = 0.39894228f * bell * k * (0.4361836f + k * (-0.1201676f + k * 0.937298f));
    }
    return d > 0 ? 1 - tail : tail;
}

template <Style STYLE> INLINE void european(float spot, float strike, float years, float& call, float& put) {
    constexpr bool FAST = STYLE == INTRINSICS;
    float width = VOL * sqrtf(years);
    float d1 = over<FAST>(logarithm<FAST>(over<FAST>(spot, strike)) + (RATE + 0.5f * VOL * VOL) * years, width);
    float present = strike * exponential<FAST>(-RATE * years);
    call = spot * normal_cdf<STYLE>(d1) - present * normal_cdf<STYLE>(d1 - width);
    put = call - spot + present;
}

template <Style STYLE> INLINE void price_four(IN4 spot, IN4 strike, IN4 years, OUT4 price) {
    float4 s = spot[TID], k = strike[TID], t = years[TID], call, put;
    european<STYLE>(s.x, k.x, t.x, call.x, put.x);
    european<STYLE>(s.y, k.y, t.y, call.y, put.y);
    european<STYLE>(s.z, k.z, t.z, call.z, put.z);
    european<STYLE>(s.w, k.w, t.w, call.w, put.w);
    price[TID] = call, price[gridDim.x * blockDim.x + TID] = put;
}

KERNEL scholes_literals(IN4 spot, IN4 strike, IN4 years, OUT4 price) { price_four<LITERALS>(spot, strike, years, price); }
KERNEL scholes_single(IN4 spot, IN4 strike, IN4 years, OUT4 price) { price_four<SINGLE>(spot, strike, years, price); }
KERNEL scholes_fast(IN4 spot, IN4 strike, IN4 years, OUT4 price) { price_four<INTRINSICS>(spot, strike, years, price); }

// The energy of each particle in a harmonic trap, from an array of structures or from one array for each field.

struct Particle { float x, y, z, vx, vy, vz, mass, charge; };

INLINE float energy(const Particle& p) {
    return 0.5f * p.mass * (p.vx * p.vx + p.vy * p.vy + p.vz * p.vz) + p.charge * (p.x * p.x + p.y * p.y + p.z * p.z);
}

KERNEL energy_aos(const Particle* __restrict__ particles, OUT e) {
    Particle p = particles[TID];
    e[TID] = energy(p);
}

KERNEL energy_soa(IN fields, OUT e, int n) {
    const float* f = fields + TID;
    Particle p = {f[0], f[n], f[2 * n], f[3 * n], f[4 * n], f[5 * n], f[6 * n], f[7 * n]};
    e[TID] = energy(p);
}

// Two ways to give all 256 threads of a block the sum of their values.

template <bool TREE> INLINE float block_total(float v) {
    __shared__ float partial[TREE ? 256 : 8];
    if (TREE) {
        partial[threadIdx.x] = v;
        __syncthreads();
        for (int active = 128; active > 0; active >>= 1) {
            if (threadIdx.x < active) partial[threadIdx.x] += partial[threadIdx.x + active];
            __syncthreads();
        }
        v = partial[0];
    } else {
        v = warp_total(v);
        if (threadIdx.x % 32 == 0) partial[threadIdx.x / 32] = v;
        __syncthreads();
        v = 0;
        for (int w = 0; w < 8; w++) v += partial[w];
    }
    __syncthreads();
    return v;
}

// The dot product of two long vectors.

template <bool TREE> INLINE void dot(IN a, IN b, OUT result, int n) {
    float sum = 0;
#pragma unroll 4
    for (int i = TID; i < n; i += gridDim.x * 256)
        sum += a[i] * b[i];
    sum = block_total<TREE>(sum);
    if (threadIdx.x == 0) atomicAdd(result, sum);
}

KERNEL dot_few_blocks(IN a, IN b, OUT result, int n) { dot<true>(a, b, result, n); }
KERNEL dot_tree(IN a, IN b, OUT result, int n) { dot<true>(a, b, result, n); }
KERNEL dot_shuffle(IN a, IN b, OUT result, int n) { dot<false>(a, b, result, n); }

KERNEL dot_float4(IN4 a, IN4 b, OUT result, int quads) {
    float sum = 0;
    for (int i = TID; i < quads; i += gridDim.x * 256) {
        float4 p = a[i], q = b[i];
        sum += p.x * q.x + p.y * q.y + p.z * q.z + p.w * q.w;
    }
    sum = block_total<false>(sum);
    if (threadIdx.x == 0) atomicAdd(result, sum);
}

// The Euclidean norm of each member of an ensemble, one warp for each.

template <class Sum> INLINE void norms(IN4 members, OUT norm, int quads) {
    int member = TID / 32, lane = threadIdx.x % 32;
    Sum squares = 0;
    for (int i = lane; i < quads; i += 32) {
        float4 v = members[member * quads + i];
        squares += Sum(v.x) * v.x + Sum(v.y) * v.y + Sum(v.z) * v.z + Sum(v.w) * v.w;
    }
    squares = warp_total(squares);
    if (lane == 0) norm[member] = sqrt(squares);
}

KERNEL norm_double(IN4 members, OUT norm, int quads) { norms<double>(members, norm, quads); }
KERNEL norm_float(IN4 members, OUT norm, int quads) { norms<float>(members, norm, quads); }

// Conjugate gradients on many periodic diffusion problems of 256 unknowns, one block for each.

template <bool TREE> INLINE void conjugate_gradients(IN absorption, IN source, OUT solution, int iterations) {
    __shared__ float direction[256];
    unsigned t = threadIdx.x;
    float diagonal = 2.02f + 0.1f * absorption[TID], x = 0, r = source[TID], p = r, rr = block_total<TREE>(r * r);
    for (int k = 0; k < iterations; k++) {
        direction[t] = p;
        __syncthreads();
        float ap = diagonal * p - direction[(t + 255) % 256] - direction[(t + 1) % 256];
        float alpha = rr / block_total<TREE>(p * ap);
        x += alpha * p, r -= alpha * ap;
        float next = block_total<TREE>(r * r);
        p = r + next / rr * p, rr = next;
    }
    solution[TID] = x;
}

KERNEL cg_tree(IN absorption, IN source, OUT x, int steps) { conjugate_gradients<true>(absorption, source, x, steps); }
KERNEL cg_shuffle(IN absorption, IN source, OUT x, int steps) { conjugate_gradients<false>(absorption, source, x, steps); }

// A dense half-precision matrix times a vector, one warp for each row.

INLINE void unpack(const half* from, float* to) {
    uint4 bits = *(const uint4*)from;
    for (int j = 0; j < 4; j++) {
        float2 pair = __half22float2(((const half2*)&bits)[j]);
        to[2 * j] = pair.x, to[2 * j + 1] = pair.y;
    }
}

KERNEL gemv_scalar(HALVES a, HALVES x, OUT y, int n) {
    int row = TID / 32, lane = threadIdx.x % 32;
    float sum = 0;
    for (int j = lane; j < n; j += 32)
        sum += __half2float(a[row * n + j]) * __half2float(x[j]);
    sum = warp_total(sum);
    if (lane == 0) y[row] = sum;
}

KERNEL gemv_packed(HALVES a, HALVES x, OUT y, int n) {
    int row = TID / 32, lane = threadIdx.x % 32;
    float sum = 0;
    for (int j = lane * 8; j < n; j += 256) {
        float left[8], right[8];
        unpack(&a[row * n + j], left), unpack(&x[j], right);
        for (int k = 0; k < 8; k++) sum += left[k] * right[k];
    }
    sum = warp_total(sum);
    if (lane == 0) y[row] = sum;
}

// The assignment step of k-means: a block stages 128 points of up to 32 features, and each thread labels one.

constexpr int FEATURES = 32;

template <int PITCH> INLINE void assign(IN points, IN centres, int* __restrict__ label, int dims, int clusters) {
    __shared__ float tile[128][PITCH];
    int lane = threadIdx.x % 32;
    for (int p = threadIdx.x / 32; p < 128; p += 4)
        if (lane < dims) tile[p][lane] = points[(blockIdx.x * 128 + p) * dims + lane];
    __syncthreads();
    float least = INFINITY;
    int best = 0;
    for (int c = 0; c < clusters; c++) {
        float distance = 0;
        for (int d = 0; d < dims; d++) {
            float gap = tile[threadIdx.x][d] - centres[c * dims + d];
            distance += gap * gap;
        }
        if (distance < least) least = distance, best = c;
    }
    label[TID] = best;
}

KERNEL kmeans_tile(IN points, IN centres, int* ids, int dims, int k) { assign<FEATURES>(points, centres, ids, dims, k); }
KERNEL kmeans_padded(IN points, IN centres, int* ids, int dims, int k) { assign<FEATURES + 1>(points, centres, ids, dims, k); }

// The nearest of 128 half-precision codes, by the least |code|^2 - 2 code . point, in blocks of 128 threads.

constexpr int CODES = 128;

KERNEL nearest_fma(HALVES points, HALVES codes, IN squared, int* __restrict__ label) {
    __shared__ __align__(16) float book[CODES][FEATURES];
    for (int i = threadIdx.x * 8; i < CODES * FEATURES; i += 128 * 8) unpack(&codes[i], &book[i / FEATURES][i % FEATURES]);
    float point[FEATURES], least = INFINITY;
    for (int d = 0; d < FEATURES; d += 8) unpack(&points[TID * FEATURES + d], &point[d]);
    __syncthreads();
    int best = 0;
#pragma unroll 4
    for (int c = 0; c < CODES; c++) {
        float product = 0;
        for (int d = 0; d < FEATURES; d++)
            product += point[d] * book[c][d];
        float score = squared[c] - 2 * product;
        if (score < least) least = score, best = c;
    }
    label[TID] = best;
}

KERNEL nearest_wmma(HALVES points, HALVES codes, IN squared, int* __restrict__ label) {
    using namespace nvcuda;
    constexpr int PITCH = 40;
    __shared__ __align__(32) half book[CODES][PITCH];
    __shared__ __align__(32) float products[4][16][PITCH];
    for (int i = threadIdx.x * 8; i < CODES * FEATURES; i += 128 * 8)
        *(uint4*)&book[i / FEATURES][i % FEATURES] = *(const uint4*)&codes[i];
    int warp = threadIdx.x / 32, lane = threadIdx.x % 32, best = 0;
    wmma::fragment<wmma::matrix_b, 16, 16, 16, half, wmma::col_major> point[2][2];
    for (int p = 0; p < 2; p++)
        for (int d = 0; d < 2; d++)
            wmma::load_matrix_sync(point[p][d], &points[(TID - lane + p * 16) * FEATURES + d * 16], FEATURES);
    __syncthreads();
    float least = INFINITY;
    for (int first = 0; first < CODES; first += 16) {
        wmma::fragment<wmma::matrix_a, 16, 16, 16, half, wmma::row_major> code[2];
        for (int d = 0; d < 2; d++) wmma::load_matrix_sync(code[d], &book[first][d * 16], PITCH);
        for (int p = 0; p < 2; p++) {
            wmma::fragment<wmma::accumulator, 16, 16, 16, float> sum;
            wmma::fill_fragment(sum, 0.0f);
            for (int d = 0; d < 2; d++) wmma::mma_sync(sum, code[d], point[p][d], sum);
            wmma::store_matrix_sync(&products[warp][0][p * 16], sum, PITCH, wmma::mem_row_major);
        }
        __syncwarp();
        for (int c = 0; c < 16; c++) {
            float score = squared[first + c] - 2 * products[warp][c][lane];
            if (score < least) least = score, best = first + c;
        }
        __syncwarp();
    }
    label[TID] = best;
}

// Small damped normal equations by Cholesky, one system for each thread. Entry k of system s lies at k * count + s.

constexpr int LARGEST = 8, UNKNOWNS = 6;

INLINE void cholesky(IN lower, IN rhs, OUT x, int count, float damping, int n) {
    float l[LARGEST][LARGEST], y[LARGEST];
    for (int i = 0; i < n; i++) {
        y[i] = rhs[i * count + TID];
        for (int j = 0; j <= i; j++) l[i][j] = lower[(i * (i + 1) / 2 + j) * count + TID];
    }
    for (int i = 0; i < n; i++)
        for (int j = 0; j <= i; j++) {
            float s = l[i][j];
            for (int k = 0; k < j; k++) s -= l[i][k] * l[j][k];
            l[i][j] = i == j ? rsqrtf(s + damping) : s * l[j][j];  // The diagonal holds reciprocals.
        }
    for (int i = 0; i < n; i++) {
        for (int k = 0; k < i; k++) y[i] -= l[i][k] * y[k];
        y[i] *= l[i][i];
    }
    for (int i = n - 1; i >= 0; i--) {
        for (int k = i + 1; k < n; k++) y[i] -= l[k][i] * y[k];
        x[i * count + TID] = y[i] *= l[i][i];
    }
}

KERNEL cholesky_any(IN lower, IN rhs, OUT x, int count, float damping, int n) { cholesky(lower, rhs, x, count, damping, n); }
KERNEL cholesky_six(IN lower, IN rhs, OUT x, int count, float damping) { cholesky(lower, rhs, x, count, damping, UNKNOWNS); }

// Oscillators of four species, each with a force law of its own.

INLINE float oscillate(int species, float x, int steps, float dt) {
    float v = 0;
    for (int t = 0; t < steps; t++) {
        float force;
        if (species == 0) {
            force = -x * (1 + x * x * (0.5f + 0.1f * x * x)) - 0.2f * v * fabsf(v);
        } else if (species == 1) {
            float e = expf(-x);
            force = 2 * e * (e - 1);
        } else if (species == 2) {
            float inv = rsqrtf(1 + x * x);
            force = -x * inv * inv * inv;
        } else {
            force = -sinpif(0.5f * x) - 0.1f * v;
        }
        v += dt * force, x += dt * v;
    }
    return x;
}

KERNEL species_mixed(INTS species, IN start, OUT end, int steps, float dt) {
    int i = TID;
    end[i] = oscillate(species[i], start[i], steps, dt);
}

KERNEL species_sorted(INTS order, INTS species, IN start, OUT end, int steps, float dt) {
    int i = order[TID];
    end[i] = oscillate(species[i], start[i], steps, dt);
}

// Stirred reactors, each fed by a series of inflows of its own, with substeps between the samples.

INLINE float react(float c, float inflow, int substeps, float dt) {
    for (int s = 0; s < substeps; s++) c += dt * (inflow - c * (0.5f + c));
    return c;
}

KERNEL reactor_plain(IN inflow, OUT history, int n, int samples, int substeps, float dt) {
    float c = 0;
    for (int t = 0; t < samples; t++) {
        float now = inflow[t * n + TID];
        c = react(c, now, substeps, dt);
        history[t * n + TID] = c;
    }
}

KERNEL reactor_prefetch(IN inflow, OUT history, int n, int samples, int substeps, float dt) {
    float c = 0, next = inflow[TID];
    for (int t = 0; t < samples; t++) {
        float now = next;
        if (t + 1 < samples) next = inflow[(t + 1) * n + TID];
        c = react(c, now, substeps, dt);
        history[t * n + TID] = c;
    }
}

// The derivative along the rows of spectral elements of 32 x 32 nodes. Blocks of 256 threads loop over the elements.

constexpr int NODES = 32;
struct alignas(16) Element { float u[NODES][NODES]; };

INLINE void differentiate(const Element& from, const float (&weights)[NODES], Element& to) {
    for (int r = 0; r < 4; r++) {
        int row = threadIdx.x / 32 * 4 + r;
        float sum = 0;
        for (int k = 0; k < NODES; k++) sum += from.u[row][k] * weights[k];
        to.u[row][threadIdx.x % 32] = sum;
    }
}

KERNEL element_staged(const Element* __restrict__ field, IN matrix, Element* __restrict__ slope, int count) {
    __shared__ Element stage;
    float weights[NODES];
    for (int k = 0; k < NODES; k++) weights[k] = matrix[k * NODES + threadIdx.x % 32];
    for (int e = blockIdx.x; e < count; e += gridDim.x) {
        ((float4*)&stage)[threadIdx.x] = ((const float4*)&field[e])[threadIdx.x];
        __syncthreads();
        differentiate(stage, weights, slope[e]);
        __syncthreads();
    }
}

INLINE void fetch(Element& to, const Element& from) {
    __pipeline_memcpy_async((float4*)&to + threadIdx.x, (const float4*)&from + threadIdx.x, sizeof(float4));
    __pipeline_commit();
}

KERNEL element_async(const Element* __restrict__ field, IN matrix, Element* __restrict__ slope, int count) {
    __shared__ Element stage[2];
    float weights[NODES];
    fetch(stage[0], field[blockIdx.x]);
    for (int k = 0; k < NODES; k++) weights[k] = matrix[k * NODES + threadIdx.x % 32];
    for (int e = blockIdx.x, side = 0; e < count; e += gridDim.x, side = 1 - side) {
        __pipeline_wait_prior(0);
        __syncthreads();
        if (e + gridDim.x < count) fetch(stage[1 - side], field[e + gridDim.x]);
        differentiate(stage[side], weights, slope[e]);
    }
}

// The host side.

constexpr int SMS = 132;

template <class T> static auto each(const std::vector<T>& values) {
    return [at = values.data()]() mutable { return *at++; };
}

static auto between(float low, float high) {
    return [=] { return low + (high - low) * uniform(); };
}

// Sixteenths, whose sums of products are exact in any order, so that labels do not depend on rounding.
static float sixteenths() { return int(16 * centred()) / 16.0f; }

static void bodies() {
    constexpr int count = SMS * 1024, n = 4096;
    Buffer<float> tracers(4 * count, uniform), sources(4 * n, uniform);
    Result<float> acc(4 * count, 1e-4);
    float4 *p = tracers.as<float4>(), *q = sources.as<float4>(), *a = acc.as<float4>();
    RUN(acc, nbody_double, count / 256, 256, p, q, a, n);
    RUN(acc, nbody_sqrtf, count / 256, 256, p, q, a, n);
    RUN(acc, nbody_rsqrt, count / 256, 256, p, q, a, n);
    RUN(acc, nbody_tiled, count / 256, 256, p, q, a, n);
}

static void stencils() {
    Buffer<float> u(SIDE * PLANE, uniform);
    dim3 block(32, 8), grid(SIDE / 32, SIDE / 8, SIDE);
    {
        Result<float> next(SIDE * PLANE, 1e-5);
        float3 squared = {0.9f, 1.1f, 1.3f}, inverse = {1 / squared.x, 1 / squared.y, 1 / squared.z};
        RUN(next, heat_swapped, grid, block, u, next, inverse, 0.1f);
        RUN(next, heat_one_warp, dim3(SIDE / 32, SIDE, SIDE), 32, u, next, inverse, 0.1f);
        RUN(next, heat_divide, grid, block, u, next, squared, 0.1f);
        RUN(next, heat_plain, grid, block, u, next, inverse, 0.1f);
    }
    constexpr int inner = SIDE - 2 * HALO, slabs = 13;
    static_assert(inner % slabs == 0);
    Result<float> lap(SIDE * PLANE, 1e-5);
    RUN(lap, wave_pointwise, dim3(grid.x, grid.y, inner), block, u, lap);
    RUN(lap, wave_queue, dim3(grid.x, grid.y, slabs), block, u, lap, inner / slabs);
}

static void sparse() {
    constexpr int rows = 1 << 18;
    std::vector<int> starts = {0}, columns;
    for (int row = 0; row < rows; row++) {
        int length = 48 + int(64 * uniform()), at = row + rows - length;
        for (int k = 0; k < length; k++) columns.push_back((at += 1 + int(3 * uniform())) % rows);
        starts.push_back(columns.size());
    }
    Buffer<int> start(starts.size(), each(starts)), column(columns.size(), each(columns));
    Buffer<float> value(columns.size(), centred), x(rows, centred);
    Result<float> y(rows, 1e-5);
    RUN(y, spmv_thread, rows / 256, 256, start, column, value, x, y);
    RUN(y, spmv_warp, rows / 8, 256, start, column, value, x, y);
}

static void deposition() {
    constexpr int n = 1 << 22;
    Buffer<float> position(2 * n, [] { return MESH * uniform(); });
    Result<float> rho(MESH * MESH, 1e-4);
    RUN(rho, deposit_global, 2 * SMS, 1024, position.as<float2>(), rho, n);
    RUN(rho, deposit_private, 2 * SMS, 1024, position.as<float2>(), rho, n);
}

static void options() {
    {
        constexpr int count = 256, paths = 4096, dates = 32;
        Buffer<float> strike(count, between(80, 110));
        Result<float> price(count, 1e-3);
        RUN(price, asian_per_path, dim3(count, paths / 256), 256, strike, price, dates, 1.0f / paths);
        RUN(price, asian_per_warp, dim3(count, paths / 256), 256, strike, price, dates, 1.0f / paths);
    }
    constexpr int n = 3 << 22;
    Buffer<float> spot(n, between(60, 140)), strike(n, between(80, 120)), years(n, between(0.25f, 5));
    Result<float> price(2 * n, 1e-4);
    float4 *s = spot.as<float4>(), *k = strike.as<float4>(), *t = years.as<float4>(), *out = price.as<float4>();
    RUN(price, scholes_literals, n / 1024, 256, s, k, t, out);
    RUN(price, scholes_single, n / 1024, 256, s, k, t, out);
    RUN(price, scholes_fast, n / 1024, 256, s, k, t, out);
}

static void particles() {
    constexpr int n = 5 << 20;
    std::vector<float> host(8 * n);
    std::generate(host.begin(), host.end(), uniform);
    Buffer<float> structures(8 * n, each(host));
    Buffer<float> fields(8 * n, [&host, i = -1]() mutable { return i++, host[i % n * 8 + i / n]; });
    Result<float> e(n, 1e-5);
    RUN(e, energy_aos, n / 256, 256, structures.as<Particle>(), e);
    RUN(e, energy_soa, n / 256, 256, fields, e, n);
}

static void vectors() {
    constexpr int n = 1 << 25, length = 2048, systems = 8192, reactors = SMS * 256, samples = 512;
    Buffer<float> a(n, uniform), b(n, uniform);
    Result<float> product(1, 1e-4), norm(n / length, 1e-5), x(systems * 256, 1e-3);
    RUN(product, dot_few_blocks, 64, 256, a, b, product, n);
    RUN(product, dot_tree, 8 * SMS, 256, a, b, product, n);
    RUN(product, dot_shuffle, 8 * SMS, 256, a, b, product, n);
    RUN(product, dot_float4, 8 * SMS, 256, a.as<float4>(), b.as<float4>(), product, n / 4);
    RUN(norm, norm_double, n / length / 8, 256, a.as<float4>(), norm, length / 4);
    RUN(norm, norm_float, n / length / 8, 256, a.as<float4>(), norm, length / 4);
    RUN(x, cg_tree, systems, 256, a, b, x, 16);
    RUN(x, cg_shuffle, systems, 256, a, b, x, 16);
    {
        static_assert(reactors * samples <= n);
        Result<float> history(reactors * samples, 1e-5);
        RUN(history, reactor_plain, reactors / 128, 128, a, history, reactors, samples, 24, 0.01f);
        RUN(history, reactor_prefetch, reactors / 128, 128, a, history, reactors, samples, 24, 0.01f);
    }
    constexpr int elements = n / (NODES * NODES);
    Buffer<float> matrix(NODES * NODES, centred);
    Result<float> slope(n, 1e-5);
    RUN(slope, element_staged, 3 * SMS, 256, a.as<Element>(), matrix, slope.as<Element>(), elements);
    RUN(slope, element_async, 3 * SMS, 256, a.as<Element>(), matrix, slope.as<Element>(), elements);
}

static void dense() {
    {
        constexpr int n = 8192;
        Buffer<half> a(n * n, centred), x(n, centred);
        Result<float> y(n, 1e-4);
        RUN(y, gemv_scalar, n / 8, 256, a, x, y, n);
        RUN(y, gemv_packed, n / 8, 256, a, x, y, n);
    }
    constexpr int count = 1 << 20;
    Buffer<float> lower(UNKNOWNS * (UNKNOWNS + 1) / 2 * count, centred), rhs(UNKNOWNS * count, centred);
    Result<float> x(UNKNOWNS * count, 1e-4);
    RUN(x, cholesky_any, count / 256, 256, lower, rhs, x, count, 8.0f, UNKNOWNS);
    RUN(x, cholesky_six, count / 256, 256, lower, rhs, x, count, 8.0f);
}

static void clusters() {
    {
        constexpr int n = 1 << 19, k = 12;
        Buffer<float> points(n * FEATURES, sixteenths), centres(k * FEATURES, sixteenths);
        Result<int> label(n, 0);
        RUN(label, kmeans_tile, n / 128, 128, points, centres, label, FEATURES, k);
        RUN(label, kmeans_padded, n / 128, 128, points, centres, label, FEATURES, k);
    }
    constexpr int n = 1 << 20;
    std::vector<float> book(CODES * FEATURES), squares(CODES);
    for (int i = 0; i < CODES * FEATURES; i++) book[i] = sixteenths(), squares[i / FEATURES] += book[i] * book[i];
    Buffer<half> points(n * FEATURES, sixteenths), codes(book.size(), each(book));
    Buffer<float> squared(CODES, each(squares));
    Result<int> label(n, 0);
    RUN(label, nearest_fma, n / 128, 128, points, codes, squared, label);
    RUN(label, nearest_wmma, n / 128, 128, points, codes, squared, label);
}

static void oscillators() {
    constexpr int n = 1 << 20, chunk = 4096, steps = 128;
    std::vector<int> kinds(n), sorted(n);
    for (int& kind : kinds) kind = 4 * uniform();
    std::iota(sorted.begin(), sorted.end(), 0);
    for (auto at = sorted.begin(); at != sorted.end(); at += chunk)
        std::stable_sort(at, at + chunk, [&](int i, int j) { return kinds[i] < kinds[j]; });
    Buffer<int> species(n, each(kinds)), order(n, each(sorted));
    Buffer<float> start(n, between(-0.5f, 0.5f));
    Result<float> end(n, 1e-4);
    RUN(end, species_mixed, n / 256, 256, species, start, end, steps, 0.02f);
    RUN(end, species_sorted, n / 256, 256, order, species, start, end, steps, 0.02f);
}

int main() {
    bodies(), stencils(), sparse(), deposition(), options(), particles(), vectors(), dense(), clusters(), oscillators();
    return mismatches != 0;
}
