// Optimisation ladders of machine-learning kernels. A family computes one result, and neighbours differ by one change.
#include <cuda_fp16.h>
#include <cuda_pipeline.h>
#include <mma.h>

#include <algorithm>

#include "harness.cuh"

#define FLOATS const float* __restrict__
#define HALVES const half* __restrict__
#define INTS const int* __restrict__

namespace wmma = nvcuda::wmma;

struct Add {
    template <class T> INLINE T operator()(T a, T b) const { return a + b; }
};

struct Max {
    INLINE float operator()(float a, float b) const { return fmaxf(a, b); }
};

template <class T, class Op> INLINE T warp_reduce(T v, Op op) {
#pragma unroll
    for (int mask = 16; mask > 0; mask >>= 1) v = op(v, __shfl_xor_sync(0xffffffff, v, mask));
    return v;
}

// Every thread gets the result. Two calls that share their scratch need a barrier between them.
template <class Op> INLINE float block_reduce(float v, Op op, float identity, float* scratch) {
    int lane = threadIdx.x & 31;
    v = warp_reduce(v, op);
    if (lane == 0) scratch[threadIdx.x >> 5] = v;
    __syncthreads();
    return warp_reduce(lane < blockDim.x >> 5 ? scratch[lane] : identity, op);
}

// Eight halves that move in one 16-byte access.
struct alignas(16) Half8 { half2 pair[4]; };

INLINE Half8 load8(HALVES p) {
    uint4 raw = *reinterpret_cast<const uint4*>(p);
    return *reinterpret_cast<Half8*>(&raw);
}

INLINE void store8(half* p, Half8 v) { *reinterpret_cast<uint4*>(p) = *reinterpret_cast<uint4*>(&v); }

// Layer normalisation of rows of 768 floats.

constexpr int MODEL = 768;
constexpr float EPSILON = 1e-5f;

KERNEL layernorm_thread(FLOATS x, FLOATS gamma, FLOATS beta, float* __restrict__ y, int width) {
    int row = blockIdx.x * blockDim.x + threadIdx.x;
    x += row * width, y += row * width;
    float mean = 0, variance = 0;
    for (int c = 0; c < width; c++)
        mean += x[c];
    mean /= width;
    for (int c = 0; c < width; c++) {
        float d = x[c] - mean;
        variance += d * d;
    }
    float rstd = rsqrtf(variance / width + EPSILON);
    for (int c = 0; c < width; c++)
        y[c] = (x[c] - mean) * rstd * gamma[c] + beta[c];
}

KERNEL layernorm_warp(FLOATS x, FLOATS gamma, FLOATS beta, float* __restrict__ y, int width) {
    int row = (blockIdx.x * blockDim.x + threadIdx.x) / 32, lane = threadIdx.x % 32;
    x += row * width, y += row * width;
    float mean = 0, variance = 0;
    for (int c = lane; c < width; c += 32)
        mean += x[c];
    mean = warp_reduce(mean, Add()) / width;
    for (int c = lane; c < width; c += 32) {
        float d = x[c] - mean;
        variance += d * d;
    }
    float rstd = rsqrtf(warp_reduce(variance, Add()) / width + EPSILON);
    for (int c = lane; c < width; c += 32)
        y[c] = (x[c] - mean) * rstd * gamma[c] + beta[c];
}

template <class Sum> INLINE void layernorm_in_registers(FLOATS x, FLOATS gamma, FLOATS beta, float* __restrict__ y) {
    int row = (blockIdx.x * blockDim.x + threadIdx.x) / 32, lane = threadIdx.x % 32;
    x += row * MODEL, y += row * MODEL;
    float v[MODEL / 32];
    Sum total = 0, squares = 0;
#pragma unroll
    for (int j = 0; j < MODEL / 32; j++) {
        v[j] = x[j * 32 + lane];
        total += v[j];
    }
    float mean = warp_reduce(total, Add()) / MODEL;
#pragma unroll
    for (int j = 0; j < MODEL / 32; j++) {
        v[j] -= mean;
        squares += v[j] * v[j];
    }
    float variance = warp_reduce(squares, Add()) / MODEL;
    float rstd = rsqrtf(variance + EPSILON);
#pragma unroll
    for (int j = 0; j < MODEL / 32; j++) y[j * 32 + lane] = v[j] * rstd * gamma[j * 32 + lane] + beta[j * 32 + lane];
}

KERNEL layernorm_double(FLOATS x, FLOATS gamma, FLOATS beta, float* y) { layernorm_in_registers<double>(x, gamma, beta, y); }
KERNEL layernorm_held(FLOATS x, FLOATS gamma, FLOATS beta, float* y) { layernorm_in_registers<float>(x, gamma, beta, y); }

// RMS normalisation in half precision, a block for each token.

constexpr int RMS_THREADS = 512;

KERNEL rmsnorm_tree(HALVES x, HALVES weight, half* __restrict__ y, int hidden) {
    __shared__ float partial[RMS_THREADS];
    x += blockIdx.x * hidden, y += blockIdx.x * hidden;
    float squares = 0;
    for (int c = threadIdx.x; c < hidden; c += RMS_THREADS) {
        float v = __half2float(x[c]);
        squares += v * v;
    }
    partial[threadIdx.x] = squares;
    __syncthreads();
    for (int span = RMS_THREADS / 2; span > 0; span >>= 1) {
        if (threadIdx.x < span) partial[threadIdx.x] += partial[threadIdx.x + span];
        __syncthreads();
    }
    float scale = rsqrtf(partial[0] / hidden + EPSILON);
    for (int c = threadIdx.x; c < hidden; c += RMS_THREADS)
        y[c] = __float2half(__half2float(x[c]) * scale * __half2float(weight[c]));
}

KERNEL rmsnorm_shuffle(HALVES x, HALVES weight, half* __restrict__ y, int hidden) {
    __shared__ float partial[32];
    x += blockIdx.x * hidden, y += blockIdx.x * hidden;
    float squares = 0;
    for (int c = threadIdx.x; c < hidden; c += RMS_THREADS) {
        float v = __half2float(x[c]);
        squares += v * v;
    }
    float scale = rsqrtf(block_reduce(squares, Add(), 0, partial) / hidden + EPSILON);
    for (int c = threadIdx.x; c < hidden; c += RMS_THREADS)
        y[c] = __float2half(__half2float(x[c]) * scale * __half2float(weight[c]));
}

KERNEL rmsnorm_packed(HALVES x, HALVES weight, half* __restrict__ y, int hidden) {
    __shared__ float partial[32];
    x += blockIdx.x * hidden, y += blockIdx.x * hidden;
    float squares = 0;
    for (int c = threadIdx.x * 8; c < hidden; c += RMS_THREADS * 8) {
        Half8 in = load8(x + c);
        for (int j = 0; j < 4; j++) {
            float2 v = __half22float2(in.pair[j]);
            squares += v.x * v.x + v.y * v.y;
        }
    }
    float scale = rsqrtf(block_reduce(squares, Add(), 0, partial) / hidden + EPSILON);
    for (int c = threadIdx.x * 8; c < hidden; c += RMS_THREADS * 8) {
        Half8 in = load8(x + c), gain = load8(weight + c), out;
        for (int j = 0; j < 4; j++) {
            float2 v = __half22float2(in.pair[j]), g = __half22float2(gain.pair[j]);
            out.pair[j] = __floats2half2_rn(v.x * scale * g.x, v.y * scale * g.y);
        }
        store8(y + c, out);
    }
}

// Rotary embedding of [token][head][128], four interleaved pairs for each thread.

constexpr int ROPE_DIM = 128, ROPE_HEADS = 32;

template <class Turn> INLINE void rotary(HALVES x, INTS positions, half* __restrict__ y, Turn turn) {
    unsigned at = (blockIdx.x * blockDim.x + threadIdx.x) * 8;
    int position = positions[at / (ROPE_HEADS * ROPE_DIM)];
    Half8 q = load8(x + at);
#pragma unroll
    for (int j = 0; j < 4; j++) {
        float2 v = __half22float2(q.pair[j]), t = turn(position, at % ROPE_DIM + 2 * j);
        q.pair[j] = __floats2half2_rn(v.x * t.x - v.y * t.y, v.x * t.y + v.y * t.x);
    }
    store8(y + at, q);
}

KERNEL rope_double(HALVES x, INTS positions, half* y, float base) {
    rotary(x, positions, y, [=](int position, int d) {
        double angle = position * pow(double(base), -d / double(ROPE_DIM));
        return make_float2(cos(angle), sin(angle));
    });
}

KERNEL rope_float(HALVES x, INTS positions, half* y, float base) {
    rotary(x, positions, y, [=](int position, int d) {
        float angle = position * powf(base, -d / float(ROPE_DIM));
        return make_float2(cosf(angle), sinf(angle));
    });
}

KERNEL rope_intrinsic(HALVES x, INTS positions, half* y, float base) {
    rotary(x, positions, y, [=](int position, int d) {
        float angle = position * __powf(base, -d / float(ROPE_DIM));
        return make_float2(__cosf(angle), __sinf(angle));
    });
}

// Cross entropy in one pass over the logits, a block for each token. The vocabulary is a multiple of 1024.

INLINE float4 four_logits(HALVES p) {
    uint2 raw = *reinterpret_cast<const uint2*>(p);
    float2 a = __half22float2(*reinterpret_cast<half2*>(&raw.x)), b = __half22float2(*reinterpret_cast<half2*>(&raw.y));
    return make_float4(a.x, a.y, b.x, b.y);
}

INLINE float largest_of(float4 v) { return fmaxf(fmaxf(v.x, v.y), fmaxf(v.z, v.w)); }

INLINE float mass_of(float4 v, float peak) {
    return __expf(v.x - peak) + __expf(v.y - peak) + __expf(v.z - peak) + __expf(v.w - peak);
}

KERNEL xent_lockstep(HALVES logits, INTS labels, float* __restrict__ loss, int vocabulary) {
    __shared__ float peaks[32], masses[32];
    logits += size_t(blockIdx.x) * vocabulary;
    float peak = -INFINITY, mass = 0;
    for (int c = threadIdx.x * 4; c < vocabulary; c += 1024) {
        float4 v = four_logits(logits + c);
        float next = fmaxf(peak, block_reduce(largest_of(v), Max(), -INFINITY, peaks));
        mass = mass * __expf(peak - next) + block_reduce(mass_of(v, next), Add(), 0, masses);
        peak = next;
    }
    if (threadIdx.x == 0) loss[blockIdx.x] = peak + logf(mass) - __half2float(logits[labels[blockIdx.x]]);
}

KERNEL xent_private(HALVES logits, INTS labels, float* __restrict__ loss, int vocabulary) {
    __shared__ float peaks[32], masses[32];
    logits += size_t(blockIdx.x) * vocabulary;
    float own = -INFINITY, mass = 0;
    for (int c = threadIdx.x * 4; c < vocabulary; c += 1024) {
        float4 v = four_logits(logits + c);
        float next = fmaxf(own, largest_of(v));
        mass = mass * __expf(own - next) + mass_of(v, next);
        own = next;
    }
    float peak = block_reduce(own, Max(), -INFINITY, peaks);
    mass = block_reduce(mass * __expf(own - peak), Add(), 0, masses);
    if (threadIdx.x == 0) loss[blockIdx.x] = peak + logf(mass) - __half2float(logits[labels[blockIdx.x]]);
}

// One step of AdamW. The output holds the new weights, then the first moments, then the second.

struct Adam { float rate, beta1, beta2, decay, step, unbias1, unbias2; };

INLINE void adam_update(float& w, float& m, float& v, float g, const Adam& o, float unbias1, float unbias2) {
    m = o.beta1 * m + (1 - o.beta1) * g;
    v = o.beta2 * v + (1 - o.beta2) * g * g;
    w -= o.rate * (m * unbias1 / (sqrtf(v * unbias2) + 1e-8f) + o.decay * w);
}

KERNEL adam_powers(FLOATS w, FLOATS m, FLOATS v, FLOATS g, float* __restrict__ out, int n, Adam o) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    float weight = w[i], first = m[i], second = v[i], grad = g[i];
    float unbias1 = 1 / (1 - powf(o.beta1, o.step));
    float unbias2 = 1 / (1 - powf(o.beta2, o.step));
    adam_update(weight, first, second, grad, o, unbias1, unbias2);
    out[i] = weight, out[n + i] = first, out[2 * n + i] = second;
}

KERNEL adam_hoisted(FLOATS w, FLOATS m, FLOATS v, FLOATS g, float* __restrict__ out, int n, Adam o) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    float weight = w[i], first = m[i], second = v[i], grad = g[i];
    adam_update(weight, first, second, grad, o, o.unbias1, o.unbias2);
    out[i] = weight, out[n + i] = first, out[2 * n + i] = second;
}

KERNEL adam_quads(FLOATS w, FLOATS m, FLOATS v, FLOATS g, float4* __restrict__ out, int quads, Adam o) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    float4 weight = ((const float4*)w)[i], first = ((const float4*)m)[i];
    float4 second = ((const float4*)v)[i], grad = ((const float4*)g)[i];
    adam_update(weight.x, first.x, second.x, grad.x, o, o.unbias1, o.unbias2);
    adam_update(weight.y, first.y, second.y, grad.y, o, o.unbias1, o.unbias2);
    adam_update(weight.z, first.z, second.z, grad.z, o, o.unbias1, o.unbias2);
    adam_update(weight.w, first.w, second.w, grad.w, o, o.unbias1, o.unbias2);
    out[i] = weight, out[quads + i] = first, out[2 * quads + i] = second;
}

// The squared norm of a gradient, for clipping. Its length is a multiple of 4096.

INLINE float own_squares(const float4* __restrict__ g, int quads) {
    float sum = 0;
    for (int chunk = blockIdx.x * 1024; chunk < quads; chunk += gridDim.x * 1024) {
        float4 v[4];
        for (int j = 0; j < 4; j++) v[j] = g[chunk + j * 256 + threadIdx.x];
        for (int j = 0; j < 4; j++) sum += v[j].x * v[j].x + v[j].y * v[j].y + v[j].z * v[j].z + v[j].w * v[j].w;
    }
    return sum;
}

KERNEL gradnorm_threads(const float4* __restrict__ g, float* norm, int quads) {
    float sum = own_squares(g, quads);
    atomicAdd(norm, sum);
}

KERNEL gradnorm_warps(const float4* __restrict__ g, float* norm, int quads) {
    float sum = warp_reduce(own_squares(g, quads), Add());
    if (threadIdx.x % 32 == 0) atomicAdd(norm, sum);
}

KERNEL gradnorm_blocks(const float4* __restrict__ g, float* norm, int quads) {
    __shared__ float partial[32];
    float sum = block_reduce(own_squares(g, quads), Add(), 0, partial);
    if (threadIdx.x == 0) atomicAdd(norm, sum);
}

// A 3 x 3 convolution and ReLU over NCHW images that are already padded. Filters are [input][tap][output].

constexpr int SIDE = 64, PADDED = SIDE + 2, FILTERS = 64, MOST_FILTERS = 32;

KERNEL conv_single(FLOATS x, FLOATS w, float* __restrict__ y, int channels) {
    int pixel = blockIdx.x * blockDim.x + threadIdx.x, filter = blockIdx.y, image = blockIdx.z;
    x += (image * channels * PADDED + pixel / SIDE) * PADDED + pixel % SIDE;
    float acc = 0;
    for (int c = 0; c < channels; c++)
#pragma unroll
        for (int tap = 0; tap < 9; tap++) {
            float v = x[(c * PADDED + tap / 3) * PADDED + tap % 3];
            acc += v * w[(c * 9 + tap) * FILTERS + filter];
        }
    y[(image * FILTERS + filter) * SIDE * SIDE + pixel] = fmaxf(acc, 0);
}

INLINE void conv_group(FLOATS x, FLOATS w, float* __restrict__ y, int channels, int group) {
    int pixel = blockIdx.x * blockDim.x + threadIdx.x, filter = blockIdx.y * group, image = blockIdx.z;
    x += (image * channels * PADDED + pixel / SIDE) * PADDED + pixel % SIDE;
    float acc[MOST_FILTERS];
    for (int f = 0; f < group; f++) acc[f] = 0;
    for (int c = 0; c < channels; c++)
#pragma unroll
        for (int tap = 0; tap < 9; tap++) {
            float v = x[(c * PADDED + tap / 3) * PADDED + tap % 3];
            for (int f = 0; f < group; f++)
                acc[f] += v * w[(c * 9 + tap) * FILTERS + filter + f];
        }
    for (int f = 0; f < group; f++) y[(image * FILTERS + filter + f) * SIDE * SIDE + pixel] = fmaxf(acc[f], 0);
}

KERNEL conv_any_group(FLOATS x, FLOATS w, float* y, int channels, int group) { conv_group(x, w, y, channels, group); }
KERNEL conv_eight(FLOATS x, FLOATS w, float* y, int channels) { conv_group(x, w, y, channels, 8); }

// Attention scores of heads 64 wide. A block of four warps owns 32 queries by 32 keys.

constexpr int SEQUENCE = 512, HEAD_PAIRS = 32;
constexpr float SCORE_SCALE = 0.125f;

template <int PITCH> INLINE void stage_head_rows(half2 (*tile)[PITCH], const half2* __restrict__ rows, int first) {
    rows += (blockIdx.z * SEQUENCE + first) * HEAD_PAIRS;
#pragma unroll
    for (int j = 0; j < 8; j++) {
        int r = j * 4 + threadIdx.y;
        tile[r][threadIdx.x] = rows[r * HEAD_PAIRS + threadIdx.x];
    }
}

template <int PITCH> INLINE void scores_by_fma(const half2* q, const half2* k, float* __restrict__ scores) {
    __shared__ __align__(16) half2 queries[32][HEAD_PAIRS];
    __shared__ half2 keys[32][PITCH];
    stage_head_rows(queries, q, blockIdx.y * 32);
    stage_head_rows(keys, k, blockIdx.x * 32);
    __syncthreads();
    float dot[8] = {};
#pragma unroll 4
    for (int d = 0; d < HEAD_PAIRS; d++) {
        float2 key = __half22float2(keys[threadIdx.x][d]);
#pragma unroll
        for (int j = 0; j < 8; j++) {
            float2 query = __half22float2(queries[threadIdx.y * 8 + j][d]);
            dot[j] = fmaf(query.x, key.x, fmaf(query.y, key.y, dot[j]));
        }
    }
    scores += (blockIdx.z * SEQUENCE + blockIdx.y * 32 + threadIdx.y * 8) * SEQUENCE + blockIdx.x * 32 + threadIdx.x;
    for (int j = 0; j < 8; j++) scores[j * SEQUENCE] = dot[j] * SCORE_SCALE;
}

KERNEL scores_square(const half2* q, const half2* k, float* scores) { scores_by_fma<HEAD_PAIRS>(q, k, scores); }
KERNEL scores_skewed(const half2* q, const half2* k, float* scores) { scores_by_fma<HEAD_PAIRS + 1>(q, k, scores); }

KERNEL scores_wmma(const half2* q, const half2* k, float* __restrict__ scores) {
    constexpr int PITCH = HEAD_PAIRS + 4;
    __shared__ __align__(32) half2 queries[32][PITCH];
    __shared__ __align__(32) half2 keys[32][PITCH];
    stage_head_rows(queries, q, blockIdx.y * 32);
    stage_head_rows(keys, k, blockIdx.x * 32);
    __syncthreads();
    int row = threadIdx.y / 2 * 16, col = threadIdx.y % 2 * 16;
    wmma::fragment<wmma::matrix_a, 16, 16, 16, half, wmma::row_major> query;
    wmma::fragment<wmma::matrix_b, 16, 16, 16, half, wmma::col_major> key;
    wmma::fragment<wmma::accumulator, 16, 16, 16, float> dot;
    wmma::fill_fragment(dot, 0.0f);
#pragma unroll
    for (int d = 0; d < HEAD_PAIRS; d += 8) {
        wmma::load_matrix_sync(query, (const half*)&queries[row][d], 2 * PITCH);
        wmma::load_matrix_sync(key, (const half*)&keys[col][d], 2 * PITCH);
        wmma::mma_sync(dot, query, key, dot);
    }
    for (int j = 0; j < dot.num_elements; j++) dot.x[j] *= SCORE_SCALE;
    scores += (blockIdx.z * SEQUENCE + blockIdx.y * 32 + row) * SEQUENCE + blockIdx.x * 32 + col;
    wmma::store_matrix_sync(scores, dot, SEQUENCE, wmma::mem_row_major);
}

// The experts of a mixture: each multiplies its 64 tokens by its own weights. Four warps own 64 x 64 results.

constexpr int CAPACITY = 64, EXPERT_IN = 4096, EXPERT_OUT = 2048, SLAB = 32, SLABS = EXPERT_IN / SLAB;
struct alignas(32) Slab { half tokens[CAPACITY][SLAB + 8], weights[SLAB][64 + 8]; };
using Sums = wmma::fragment<wmma::accumulator, 16, 16, 16, float>;

template <bool ASYNC> INLINE void copy16(half* to, HALVES from) {
    if (ASYNC) __pipeline_memcpy_async(to, from, 16);
    else *(uint4*)to = __ldg((const uint4*)from);
}

template <bool ASYNC> INLINE void fetch_slab(Slab& s, HALVES x, HALVES w, int slab) {
    x += blockIdx.y * CAPACITY * EXPERT_IN + slab * SLAB;
    w += (blockIdx.y * EXPERT_IN + slab * SLAB) * EXPERT_OUT + blockIdx.x * 64;
#pragma unroll
    for (int j = 0; j < 2; j++) {
        int i = j * 128 + threadIdx.x;
        copy16<ASYNC>(&s.tokens[i / 4][i % 4 * 8], x + i / 4 * EXPERT_IN + i % 4 * 8);
        copy16<ASYNC>(&s.weights[i / 8][i % 8 * 8], w + i / 8 * EXPERT_OUT + i % 8 * 8);
    }
}

INLINE void consume_slab(const Slab& s, Sums (&sums)[4]) {
    int row = threadIdx.x / 64 * 32, col = threadIdx.x / 32 % 2 * 32;
#pragma unroll
    for (int d = 0; d < SLAB; d += 16) {
        wmma::fragment<wmma::matrix_a, 16, 16, 16, half, wmma::row_major> a[2];
        wmma::fragment<wmma::matrix_b, 16, 16, 16, half, wmma::row_major> b[2];
        for (int j = 0; j < 2; j++) {
            wmma::load_matrix_sync(a[j], &s.tokens[row + 16 * j][d], SLAB + 8);
            wmma::load_matrix_sync(b[j], &s.weights[d][col + 16 * j], 64 + 8);
        }
        for (int j = 0; j < 4; j++) wmma::mma_sync(sums[j], a[j / 2], b[j % 2], sums[j]);
    }
}

INLINE void store_sums(float* y, const Sums (&sums)[4]) {
    y += (blockIdx.y * CAPACITY + threadIdx.x / 64 * 32) * EXPERT_OUT + blockIdx.x * 64 + threadIdx.x / 32 % 2 * 32;
    for (int j = 0; j < 4; j++)
        wmma::store_matrix_sync(y + j / 2 * 16 * EXPERT_OUT + j % 2 * 16, sums[j], EXPERT_OUT, wmma::mem_row_major);
}

KERNEL experts_serial(HALVES x, HALVES w, float* y) {
    __shared__ Slab s;
    Sums sums[4];
    for (Sums& sum : sums) wmma::fill_fragment(sum, 0.0f);
    for (int slab = 0; slab < SLABS; slab++) {
        fetch_slab<false>(s, x, w, slab);
        __syncthreads();
        consume_slab(s, sums);
        __syncthreads();
    }
    store_sums(y, sums);
}

KERNEL experts_ring(HALVES x, HALVES w, float* y) {
    __shared__ Slab ring[4];
    Sums sums[4];
    for (Sums& sum : sums) wmma::fill_fragment(sum, 0.0f);
    for (int slab = 0; slab < 3; slab++) fetch_slab<true>(ring[slab], x, w, slab), __pipeline_commit();
    for (int slab = 0; slab < SLABS; slab++) {
        __pipeline_wait_prior(2);
        __syncthreads();
        if (slab + 3 < SLABS) fetch_slab<true>(ring[(slab + 3) % 4], x, w, slab + 3);
        __pipeline_commit();
        consume_slab(ring[slab % 4], sums);
    }
    store_sums(y, sums);
}

// Routing: a warp picks a token's best two of 64 experts and writes its row of gates.

INLINE void route(const float2* __restrict__ logits, float2* __restrict__ gates) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    float2 v = logits[i];
    float best = warp_reduce(fmaxf(v.x, v.y), Max());
    float second = warp_reduce(fmaxf(v.x < best ? v.x : -INFINITY, v.y < best ? v.y : -INFINITY), Max());
    float share = __fdividef(1, 1 + __expf(second - best));
    gates[i] = make_float2(v.x == best ? share : v.x == second ? 1 - share : 0,
                           v.y == best ? share : v.y == second ? 1 - share : 0);
}

KERNEL route_one_token(const float2* logits, float2* gates) { route(logits, gates); }
KERNEL route_eight_tokens(const float2* logits, float2* gates) { route(logits, gates); }

// A gated linear recurrence over [time][channel], a thread for each channel.

INLINE void recur(FLOATS gate, FLOATS x, float* __restrict__ y, int steps, int channels) {
    int at = blockIdx.x * blockDim.x + threadIdx.x;
    float state = 0;
    for (int t = 0; t < steps; t++, at += channels) {
        float keep = gate[at], input = x[at];
        state = keep * state + (1 - keep) * input;
        y[at] = state;
    }
}

KERNEL recur_1024(FLOATS gate, FLOATS x, float* y, int steps, int channels) { recur(gate, x, y, steps, channels); }
KERNEL recur_128(FLOATS gate, FLOATS x, float* y, int steps, int channels) { recur(gate, x, y, steps, channels); }

KERNEL recur_prefetched(FLOATS gate, FLOATS x, float* __restrict__ y, int steps, int channels) {
    constexpr int AHEAD = 16;
    int at = blockIdx.x * blockDim.x + threadIdx.x;
    float state = 0, next_keep[AHEAD], next_input[AHEAD];
#pragma unroll
    for (int j = 0; j < AHEAD; j++) next_keep[j] = gate[at + j * channels], next_input[j] = x[at + j * channels];
    for (int t = 0; t < steps; t += AHEAD, at += AHEAD * channels) {
        float keep[AHEAD], input[AHEAD];
#pragma unroll
        for (int j = 0; j < AHEAD; j++) keep[j] = next_keep[j], input[j] = next_input[j];
        int next = t + AHEAD < steps ? at + AHEAD * channels : at;
#pragma unroll
        for (int j = 0; j < AHEAD; j++) next_keep[j] = gate[next + j * channels], next_input[j] = x[next + j * channels];
#pragma unroll
        for (int j = 0; j < AHEAD; j++) {
            state = keep[j] * state + (1 - keep[j]) * input[j];
            y[at + j * channels] = state;
        }
    }
}

// The gradient of an embedding table, from tokens sorted by id. A block takes 16 tokens, a thread one feature.

constexpr int FEATURES = 512, TOKENS_EACH = 16;

KERNEL embed_back_each(FLOATS grad, INTS ids, float* __restrict__ table) {
    grad += blockIdx.x * TOKENS_EACH * FEATURES + threadIdx.x, ids += blockIdx.x * TOKENS_EACH;
    float g[TOKENS_EACH];
    for (int t = 0; t < TOKENS_EACH; t++) g[t] = grad[t * FEATURES];
#pragma unroll
    for (int t = 0; t < TOKENS_EACH; t++)
        atomicAdd(&table[ids[t] * FEATURES + threadIdx.x], g[t]);
}

KERNEL embed_back_runs(FLOATS grad, INTS ids, float* __restrict__ table) {
    grad += blockIdx.x * TOKENS_EACH * FEATURES + threadIdx.x, ids += blockIdx.x * TOKENS_EACH;
    float g[TOKENS_EACH], run = 0;
    for (int t = 0; t < TOKENS_EACH; t++) g[t] = grad[t * FEATURES];
#pragma unroll
    for (int t = 0; t < TOKENS_EACH; t++) {
        run += g[t];
        if (t == TOKENS_EACH - 1 || ids[t + 1] != ids[t]) atomicAdd(&table[ids[t] * FEATURES + threadIdx.x], run), run = 0;
    }
}

// Four-bit weights to halves, through 16 levels and a scale for each row. A block expands a row of 8192.

__device__ float LEVELS[16] = {-1.0f, -0.71f, -0.53f, -0.4f, -0.29f, -0.19f, -0.09f, 0.0f,
                               0.08f, 0.16f,  0.25f,  0.34f, 0.44f,  0.56f,  0.73f,  1.0f};

INLINE float level_by_bits(unsigned code) {
    if (code & 8) {
        if (code & 4) {
            if (code & 2) return code & 1 ? 1.0f : 0.73f;
            return code & 1 ? 0.56f : 0.44f;
        }
        if (code & 2) return code & 1 ? 0.34f : 0.25f;
        return code & 1 ? 0.16f : 0.08f;
    }
    if (code & 4) {
        if (code & 2) return code & 1 ? 0.0f : -0.09f;
        return code & 1 ? -0.19f : -0.29f;
    }
    if (code & 2) return code & 1 ? -0.4f : -0.53f;
    return code & 1 ? -0.71f : -1.0f;
}

template <class Decode> INLINE void expand_row(const unsigned* __restrict__ codes, half* __restrict__ y, Decode decode) {
    int first = blockIdx.x * 1024 + threadIdx.x;
    unsigned words[4];
    for (int part = 0; part < 4; part++) words[part] = codes[first + part * 256];
#pragma unroll
    for (int part = 0; part < 4; part++) {
        Half8 out;
#pragma unroll
        for (int j = 0; j < 4; j++)
            out.pair[j] = __floats2half2_rn(decode(words[part] >> 8 * j & 15), decode(words[part] >> (8 * j + 4) & 15));
        store8(y + (first + part * 256) * 8, out);
    }
}

KERNEL dequant_branches(const unsigned* __restrict__ codes, FLOATS scales, half* y) {
    float scale = scales[blockIdx.x];
    expand_row(codes, y, [&](unsigned code) { return level_by_bits(code) * scale; });
}

KERNEL dequant_own_table(const unsigned* __restrict__ codes, FLOATS scales, half* y) {
    float scale = scales[blockIdx.x], own[16];
    for (int j = 0; j < 16; j++) own[j] = LEVELS[j] * scale;
    expand_row(codes, y, [&](unsigned code) { return own[code]; });
}

KERNEL dequant_shared(const unsigned* __restrict__ codes, FLOATS scales, half* y) {
    __shared__ float table[16];
    if (threadIdx.x < 16) table[threadIdx.x] = LEVELS[threadIdx.x] * scales[blockIdx.x];
    __syncthreads();
    expand_row(codes, y, [&](unsigned code) { return table[code]; });
}

// Activations to eight bits, with one scale for the tensor.

INLINE signed char to_int8(float v, float scale) { return __float2int_rn(fminf(fmaxf(v * scale, -127), 127)); }

KERNEL quantise_scalar(FLOATS x, signed char* __restrict__ y, float scale) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    float v = x[i];
    y[i] = to_int8(v, scale);
}

KERNEL quantise_quads(const float4* __restrict__ x, char4* __restrict__ y, float scale) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    float4 v = x[i];
    y[i] = make_char4(to_int8(v.x, scale), to_int8(v.y, scale), to_int8(v.z, scale), to_int8(v.w, scale));
}

// Average pooling, 2 x 2, of planes 256 wide.

KERNEL avgpool_scalar(FLOATS x, float* __restrict__ y) {
    unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
    const float* corner = x + i / 128 * 512 + i % 128 * 2;
    float upper = corner[0] + corner[1];
    float lower = corner[256] + corner[257];
    y[i] = 0.25f * (upper + lower);
}

KERNEL avgpool_pairs(const float2* __restrict__ x, float* __restrict__ y) {
    unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
    const float2* corner = x + i / 128 * 256 + i % 128;
    float2 upper = corner[0], lower = corner[128];
    y[i] = 0.25f * ((upper.x + upper.y) + (lower.x + lower.y));
}

// Max pooling, 3 x 3 with stride 2, of NHWC halves, two channels for each thread. side is the output's.

INLINE half2 window_max(const half2* __restrict__ x, int image, int row, int col, int pair, int side, int pairs) {
    half2 best = __float2half2_rn(-INFINITY);
#pragma unroll
    for (int tap = 0; tap < 9; tap++) {
        int r = max(2 * row - 1 + tap / 3, 0), c = max(2 * col - 1 + tap % 3, 0);
        best = __hmax2(best, x[((image * 2 * side + r) * 2 * side + c) * pairs + pair]);
    }
    return best;
}

KERNEL maxpool_flat(const half2* __restrict__ x, half2* __restrict__ y, int64_t side, int64_t pairs) {
    int64_t i = int64_t(blockIdx.x) * blockDim.x + threadIdx.x;
    int pair = i % pairs;
    int col = i / pairs % side;
    int row = i / pairs / side % side;
    int image = i / pairs / side / side;
    y[i] = window_max(x, image, row, col, pair, side, pairs);
}

KERNEL maxpool_shaped(const half2* __restrict__ x, half2* __restrict__ y, int side, int pairs) {
    int pair = threadIdx.x, col = blockIdx.x * blockDim.y + threadIdx.y, row = blockIdx.y, image = blockIdx.z;
    y[((image * side + row) * side + col) * pairs + pair] = window_max(x, image, row, col, pair, side, pairs);
}

// NCHW to NHWC for images of eight bands, 256 pixels for each block.

constexpr int BANDS = 8;

KERNEL nhwc_by_pixel(FLOATS x, float* __restrict__ y, int pixels) {
    __shared__ float tile[256 * BANDS];
    x += blockIdx.y * BANDS * pixels + blockIdx.x * 256, y += (blockIdx.y * pixels + blockIdx.x * 256) * BANDS;
    for (int band = 0; band < BANDS; band++)
        tile[threadIdx.x * BANDS + band] = x[band * pixels + threadIdx.x];
    __syncthreads();
    for (int j = 0; j < BANDS; j++) y[j * 256 + threadIdx.x] = tile[j * 256 + threadIdx.x];
}

KERNEL nhwc_by_band(FLOATS x, float* __restrict__ y, int pixels) {
    __shared__ float tile[BANDS][256 + 4];
    x += blockIdx.y * BANDS * pixels + blockIdx.x * 256, y += (blockIdx.y * pixels + blockIdx.x * 256) * BANDS;
    for (int band = 0; band < BANDS; band++)
        tile[band][threadIdx.x] = x[band * pixels + threadIdx.x];
    __syncthreads();
    for (int j = 0; j < BANDS; j++) y[j * 256 + threadIdx.x] = tile[threadIdx.x % BANDS][j * 32 + threadIdx.x / BANDS];
}

// The host side.

// A large input: about a million random values, repeated with a period that no shape divides.
template <class T> struct Tensor : Buffer<T> {
    template <class F> Tensor(size_t n, F next) : Buffer<T>(n) {
        Buffer<T> seed(std::min<size_t>(n, 1000003), next);
        for (size_t at = 0; at < n; at += seed.size)
            must(cudaMemcpy(this->data + at, seed.data, std::min(seed.size, n - at) * sizeof(T), cudaMemcpyDeviceToDevice));
    }
};

static void layer_norms() {
    constexpr int rows = 32768;
    Tensor<float> x(rows * MODEL, uniform), gamma(MODEL, centred), beta(MODEL, centred);
    Result<float> y(rows * MODEL, 1e-4);
    RUN(y, layernorm_thread, rows / 128, 128, x, gamma, beta, y, MODEL);
    RUN(y, layernorm_warp, rows / 4, 128, x, gamma, beta, y, MODEL);
    RUN(y, layernorm_double, rows / 4, 128, x, gamma, beta, y);
    RUN(y, layernorm_held, rows / 4, 128, x, gamma, beta, y);
}

static void token_layers() {
    constexpr int tokens = 8192, hidden = ROPE_HEADS * ROPE_DIM, n = tokens * hidden;
    Tensor<half> x(n, centred), weight(hidden, centred);
    {
        Result<half> y(n, 2e-3);
        RUN(y, rmsnorm_tree, tokens, RMS_THREADS, x, weight, y, hidden);
        RUN(y, rmsnorm_shuffle, tokens, RMS_THREADS, x, weight, y, hidden);
        RUN(y, rmsnorm_packed, tokens, RMS_THREADS, x, weight, y, hidden);
    }
    Buffer<int> positions(tokens, [t = 0]() mutable { return t++ % 1024; });
    Result<half> y(n, 5e-3);
    RUN(y, rope_double, n / 2048, 256, x, positions, y, 10000.0f);
    RUN(y, rope_float, n / 2048, 256, x, positions, y, 10000.0f);
    RUN(y, rope_intrinsic, n / 2048, 256, x, positions, y, 10000.0f);
}

static void losses() {
    constexpr int tokens = 4096, vocabulary = 32768;
    Tensor<half> logits(tokens * vocabulary, [] { return 8 * centred(); });
    Buffer<int> labels(tokens, [] { return uniform() * (vocabulary - 1); });
    Result<float> loss(tokens, 1e-5);
    RUN(loss, xent_lockstep, tokens, 256, logits, labels, loss, vocabulary);
    RUN(loss, xent_private, tokens, 256, logits, labels, loss, vocabulary);
}

static void optimiser() {
    constexpr int n = 1 << 23;
    Tensor<float> w(n, centred), m(n, centred), v(n, [] { return 0.1f + uniform(); }), g(n, centred);
    Adam o = {0.01f, 0.9f, 0.999f, 0.1f, 100, 1 / (1 - powf(0.9f, 100)), 1 / (1 - powf(0.999f, 100))};
    Result<float> out(3 * n, 1e-5);
    RUN(out, adam_powers, n / 256, 256, w, m, v, g, out, n, o);
    RUN(out, adam_hoisted, n / 256, 256, w, m, v, g, out, n, o);
    RUN(out, adam_quads, n / 1024, 256, w, m, v, g, out.as<float4>(), n / 4, o);
}

static void clipping() {
    constexpr int n = 5 << 24, blocks = 528;
    Tensor<float> g(n, centred);
    Result<float> norm(1, 1e-3);
    RUN(norm, gradnorm_threads, blocks, 256, g.as<float4>(), norm, n / 4);
    RUN(norm, gradnorm_warps, blocks, 256, g.as<float4>(), norm, n / 4);
    RUN(norm, gradnorm_blocks, blocks, 256, g.as<float4>(), norm, n / 4);
}

static void convolutions() {
    constexpr int images = 16, channels = 32, tiles = SIDE * SIDE / 256;
    Tensor<float> x(images * channels * PADDED * PADDED, centred), w(channels * 9 * FILTERS, centred);
    Result<float> y(images * FILTERS * SIDE * SIDE, 1e-5);
    RUN(y, conv_single, dim3(tiles, FILTERS, images), 256, x, w, y, channels);
    RUN(y, conv_any_group, dim3(tiles, FILTERS / 8, images), 256, x, w, y, channels, 8);
    RUN(y, conv_eight, dim3(tiles, FILTERS / 8, images), 256, x, w, y, channels);
}

static void attention() {
    constexpr int heads = 80, n = heads * SEQUENCE * HEAD_PAIRS * 2;
    Tensor<half> q(n, centred), k(n, centred);
    Result<float> scores(heads * SEQUENCE * SEQUENCE, 1e-4);
    dim3 grid(SEQUENCE / 32, SEQUENCE / 32, heads), block(32, 4);
    RUN(scores, scores_square, grid, block, q.as<half2>(), k.as<half2>(), scores);
    RUN(scores, scores_skewed, grid, block, q.as<half2>(), k.as<half2>(), scores);
    RUN(scores, scores_wmma, grid, block, q.as<half2>(), k.as<half2>(), scores);
}

static void mixtures() {
    constexpr int experts = 8, tokens = 1 << 18;
    {
        Tensor<half> x(experts * CAPACITY * EXPERT_IN, centred), w(experts * EXPERT_IN * EXPERT_OUT, centred);
        Result<float> y(experts * CAPACITY * EXPERT_OUT, 1e-5);
        RUN(y, experts_serial, dim3(EXPERT_OUT / 64, experts), 128, x, w, y);
        RUN(y, experts_ring, dim3(EXPERT_OUT / 64, experts), 128, x, w, y);
    }
    Tensor<float> logits(tokens * 64, [] { return 4 * centred(); });
    Result<float> gates(tokens * 64, 1e-6);
    RUN(gates, route_one_token, tokens, 32, logits.as<float2>(), gates.as<float2>());
    RUN(gates, route_eight_tokens, tokens / 8, 256, logits.as<float2>(), gates.as<float2>());
}

static void recurrences() {
    constexpr int steps = 1024, channels = 16384;
    Tensor<float> gate(steps * channels, uniform), x(steps * channels, centred);
    Result<float> y(steps * channels, 1e-5);
    RUN(y, recur_1024, channels / 1024, 1024, gate, x, y, steps, channels);
    RUN(y, recur_128, channels / 128, 128, gate, x, y, steps, channels);
    RUN(y, recur_prefetched, channels / 128, 128, gate, x, y, steps, channels);
}

static void embeddings() {
    constexpr int tokens = 65536, vocabulary = 4096;
    Tensor<float> grad(tokens * FEATURES, centred);
    // Sorted, with frequencies that fall as 1 / rank.
    Buffer<int> ids(tokens, [t = 0]() mutable { return int(pow(double(vocabulary), t++ / double(tokens))) - 1; });
    Result<float> table(vocabulary * FEATURES, 1e-4);
    RUN(table, embed_back_each, tokens / TOKENS_EACH, FEATURES, grad, ids, table);
    RUN(table, embed_back_runs, tokens / TOKENS_EACH, FEATURES, grad, ids, table);
}

static void quantisation() {
    constexpr int rows = 6144, weights = rows * 8192, n = 1 << 25;
    {
        Tensor<unsigned> codes(weights / 8, [] { return unsigned(uniform() * 65536) << 16 | unsigned(uniform() * 65536); });
        Tensor<float> scales(rows, [] { return 0.5f + uniform(); });
        Result<half> y(weights, 1e-3);
        RUN(y, dequant_branches, rows, 256, codes, scales, y);
        RUN(y, dequant_own_table, rows, 256, codes, scales, y);
        RUN(y, dequant_shared, rows, 256, codes, scales, y);
    }
    Tensor<float> x(n, centred);
    Result<signed char> y(n, 0);
    RUN(y, quantise_scalar, n / 256, 256, x, y, 130.0f);
    RUN(y, quantise_quads, n / 1024, 256, x.as<float4>(), y.as<char4>(), 130.0f);
}

static void images() {
    {
        constexpr int n = 768 * 128 * 128;
        Tensor<float> x(4 * n, centred);
        Result<float> y(n, 1e-6);
        RUN(y, avgpool_scalar, n / 256, 256, x, y);
        RUN(y, avgpool_pairs, n / 256, 256, x.as<float2>(), y);
    }
    {
        constexpr int batch = 64, side = 56, pairs = 32, n = batch * side * side * pairs;
        Tensor<half> x(8 * n, centred);
        Result<half> y(2 * n, 0);
        RUN(y, maxpool_flat, n / 256, 256, x.as<half2>(), y.as<half2>(), side, pairs);
        RUN(y, maxpool_shaped, dim3(side / 8, side, batch), dim3(pairs, 8), x.as<half2>(), y.as<half2>(), side, pairs);
    }
    constexpr int batch = 48, pixels = 256 * 256;
    Tensor<float> x(batch * BANDS * pixels, centred);
    Result<float> y(batch * BANDS * pixels, 0);
    RUN(y, nhwc_by_pixel, dim3(pixels / 256, batch), 256, x, y, pixels);
    RUN(y, nhwc_by_band, dim3(pixels / 256, batch), 256, x, y, pixels);
}

int main() {
    layer_norms(), token_layers(), losses(), optimiser(), clipping(), convolutions(), attention();
    mixtures(), recurrences(), embeddings(), quantisation(), images();
    return mismatches != 0;
}
