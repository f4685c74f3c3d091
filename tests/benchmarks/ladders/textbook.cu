// Optimisation ladders of the kernels that courses and tutorials go through.
// The kernels of a family compute the same result, and neighbours differ by one change.
#include <cuda_bf16.h>
#include <cuda_pipeline.h>
#include <mma.h>

#include "harness.cuh"

#define TID (blockIdx.x * blockDim.x + threadIdx.x)
#define ROW (blockIdx.y * blockDim.y + threadIdx.y)
#define IN const float* __restrict__
#define OUT float* __restrict__

using bf16 = __nv_bfloat16;
using namespace nvcuda;
constexpr unsigned WARP = 0xffffffff;

INLINE float warp_sum(float v) {
    for (int offset = 16; offset > 0; offset /= 2) v += __shfl_xor_sync(WARP, v, offset);
    return v;
}

INLINE float warp_max(float v) {
    for (int offset = 16; offset > 0; offset /= 2) v = fmaxf(v, __shfl_xor_sync(WARP, v, offset));
    return v;
}

// C = A B in single precision, all by rows.

KERNEL sgemm_naive(IN a, IN b, OUT c, int n, int depth) {
    int row = TID, col = ROW;
    float sum = 0;
    for (int k = 0; k < depth; k++)
        sum += a[row * depth + k] * b[k * n + col];
    c[row * n + col] = sum;
}

KERNEL sgemm_coalesced(IN a, IN b, OUT c, int n, int depth) {
    int row = ROW, col = TID;
    float sum = 0;
    for (int k = 0; k < depth; k++)
        sum += a[row * depth + k] * b[k * n + col];
    c[row * n + col] = sum;
}

KERNEL sgemm_shared(IN a, IN b, OUT c, int n, int depth) {
    __shared__ float as[32][32], bs[32][32];
    int row = ROW, col = TID, tx = threadIdx.x, ty = threadIdx.y;
    float sum = 0;
    for (int base = 0; base < depth; base += 32) {
        as[ty][tx] = a[row * depth + base + tx];
        bs[ty][tx] = b[(base + ty) * n + col];
        __syncthreads();
        for (int k = 0; k < 32; k++)
            sum += as[ty][k] * bs[k][tx];
        __syncthreads();
    }
    c[row * n + col] = sum;
}

// A block of 256 threads computes 128 x 128 results, and each thread 8 x 8.
template <class T> INLINE void register_tiles(const T* __restrict__ a, const T* __restrict__ b, OUT c, int n, int depth) {
    __shared__ float as[128][8], bs[8][128];
    int t = threadIdx.x, tx = t % 16 * 8, ty = t / 16 * 8;
    a += blockIdx.y * 128 * depth, b += blockIdx.x * 128, c += blockIdx.y * 128 * n + blockIdx.x * 128;
    float sum[8][8] = {}, left[8], right[8];
    for (int base = 0; base < depth; base += 8) {
        for (int i = 0; i < 4; i++) as[t / 8 + 32 * i][t % 8] = a[(t / 8 + 32 * i) * depth + base + t % 8];
        for (int i = 0; i < 4; i++) bs[t / 128 + 2 * i][t % 128] = b[(base + t / 128 + 2 * i) * n + t % 128];
        __syncthreads();
#pragma unroll
        for (int k = 0; k < 8; k++) {
            for (int i = 0; i < 8; i++) left[i] = as[ty + i][k];
            for (int j = 0; j < 8; j++) right[j] = bs[k][tx + j];
            for (int i = 0; i < 8; i++)
                for (int j = 0; j < 8; j++) sum[i][j] += left[i] * right[j];
        }
        __syncthreads();
    }
    for (int i = 0; i < 8; i++)
        for (int j = 0; j < 8; j++) c[(ty + i) * n + tx + j] = sum[i][j];
}

KERNEL __launch_bounds__(256, 2) sgemm_registers(IN a, IN b, OUT c, int n, int depth) { register_tiles(a, b, c, n, depth); }

struct __align__(16) Tiles {
    float a[8][132], b[8][128];  // a is transposed.
};

INLINE void put(Tiles& tiles, float4 a, float4 b) {
    int t = threadIdx.x, k = t % 2 * 4, row = t / 2;
    tiles.a[k][row] = a.x, tiles.a[k + 1][row] = a.y, tiles.a[k + 2][row] = a.z, tiles.a[k + 3][row] = a.w;
    (float4&)tiles.b[t / 32][t % 32 * 4] = b;
}

// A thread's eight columns are two runs of four, `apart` from each other.
INLINE void multiply(const Tiles& tiles, float (&sum)[8][8], int tx, int apart) {
    int ty = threadIdx.x / 16 * 8;
#pragma unroll
    for (int k = 0; k < 8; k++) {
        float left[8], right[8];
        for (int i = 0; i < 8; i++) left[i] = tiles.a[k][ty + i];
        for (int j = 0; j < 8; j++) right[j] = tiles.b[k][tx + j / 4 * apart + j % 4];
        for (int i = 0; i < 8; i++)
            for (int j = 0; j < 8; j++) sum[i][j] += left[i] * right[j];
    }
}

INLINE void write(OUT c, int n, float (&sum)[8][8], int tx, int apart) {
    c += (blockIdx.y * 128 + threadIdx.x / 16 * 8) * n + blockIdx.x * 128 + tx;
    for (int i = 0; i < 8; i++)
        for (int j = 0; j < 8; j += 4)
            (float4&)c[i * n + j / 4 * apart] = {sum[i][j], sum[i][j + 1], sum[i][j + 2], sum[i][j + 3]};
}

KERNEL __launch_bounds__(256, 2) sgemm_float4(IN a, IN b, OUT c, int n, int depth) {
    __shared__ Tiles tiles;
    int t = threadIdx.x;
    a += (blockIdx.y * 128 + t / 2) * depth + t % 2 * 4, b += t / 32 * n + blockIdx.x * 128 + t % 32 * 4;
    float sum[8][8] = {};
    for (int base = 0; base < depth; base += 8) {
        put(tiles, (const float4&)a[base], (const float4&)b[base * n]);
        __syncthreads();
        multiply(tiles, sum, t % 16 * 4, 64);
        __syncthreads();
    }
    write(c, n, sum, t % 16 * 4, 64);
}

KERNEL __launch_bounds__(256, 2) sgemm_buffered(IN a, IN b, OUT c, int n, int depth) {
    __shared__ Tiles tiles[2];
    int t = threadIdx.x;
    a += (blockIdx.y * 128 + t / 2) * depth + t % 2 * 4, b += t / 32 * n + blockIdx.x * 128 + t % 32 * 4;
    float sum[8][8] = {};
    put(tiles[0], (const float4&)a[0], (const float4&)b[0]);
    __syncthreads();
    for (int base = 0, now = 0; base < depth; base += 8, now ^= 1) {
        int next = min(base + 8, depth - 8);
        float4 next_a = (const float4&)a[next], next_b = (const float4&)b[next * n];
        multiply(tiles[now], sum, t % 16 * 4, 64);
        put(tiles[now ^ 1], next_a, next_b);
        __syncthreads();
    }
    write(c, n, sum, t % 16 * 4, 64);
}

// The same product from bfloat16. With WMMA, each of a block's eight warps computes 64 x 32 results.

#define HALVES const bf16* __restrict__
using Left = wmma::fragment<wmma::matrix_a, 16, 16, 16, bf16, wmma::row_major>;
using Right = wmma::fragment<wmma::matrix_b, 16, 16, 16, bf16, wmma::row_major>;
using Sums = wmma::fragment<wmma::accumulator, 16, 16, 16, float>[4][2];

KERNEL __launch_bounds__(256, 2) bgemm_fma(HALVES a, HALVES b, OUT c, int n, int depth) { register_tiles(a, b, c, n, depth); }

INLINE void zero(Sums& sums) {
    for (int i = 0; i < 8; i++) wmma::fill_fragment(sums[i / 2][i % 2], 0.0f);
}

INLINE void multiply(Sums& sums, const bf16* a, int a_pitch, const bf16* b, int b_pitch) {
    int warp = threadIdx.x / 32;
#pragma unroll
    for (int k = 0; k < 32; k += 16) {
        Left left[4];
        Right right[2];
        for (int i = 0; i < 4; i++) wmma::load_matrix_sync(left[i], a + (warp / 4 * 64 + i * 16) * a_pitch + k, a_pitch);
        for (int j = 0; j < 2; j++) wmma::load_matrix_sync(right[j], b + k * b_pitch + warp % 4 * 32 + j * 16, b_pitch);
        for (int i = 0; i < 8; i++) wmma::mma_sync(sums[i / 2][i % 2], left[i / 2], right[i % 2], sums[i / 2][i % 2]);
    }
}

INLINE void write(OUT c, int n, Sums& sums) {
    int warp = threadIdx.x / 32;
    c += (blockIdx.y * 128 + warp / 4 * 64) * n + blockIdx.x * 128 + warp % 4 * 32;
    for (int i = 0; i < 8; i++) wmma::store_matrix_sync(c + i / 2 * 16 * n + i % 2 * 16, sums[i / 2][i % 2], n, wmma::mem_row_major);
}

KERNEL __launch_bounds__(256, 2) bgemm_wmma(HALVES a, HALVES b, OUT c, int n, int depth) {
    Sums sums;
    zero(sums);
    a += blockIdx.y * 128 * depth, b += blockIdx.x * 128;
    for (int base = 0; base < depth; base += 32) multiply(sums, a + base, depth, b + base * n, n);
    write(c, n, sums);
}

template <int PAD> struct __align__(32) HalfTiles {
    bf16 a[128][32 + PAD], b[32][128 + PAD];
};

template <int PAD> INLINE void shared_tiles(HALVES a, HALVES b, OUT c, int n, int depth) {
    __shared__ HalfTiles<PAD> tiles;
    Sums sums;
    zero(sums);
    a += blockIdx.y * 128 * depth, b += blockIdx.x * 128;
    for (int base = 0; base < depth; base += 32) {
        for (int part = 0; part < 2; part++) {
            int i = part * 256 + threadIdx.x;
            (uint4&)tiles.a[i / 4][i % 4 * 8] = (const uint4&)a[i / 4 * depth + base + i % 4 * 8];
            (uint4&)tiles.b[i / 16][i % 16 * 8] = (const uint4&)b[(base + i / 16) * n + i % 16 * 8];
        }
        __syncthreads();
        multiply(sums, tiles.a[0], 32 + PAD, tiles.b[0], 128 + PAD);
        __syncthreads();
    }
    write(c, n, sums);
}

KERNEL __launch_bounds__(256, 2) bgemm_shared(HALVES a, HALVES b, OUT c, int n, int depth) { shared_tiles<0>(a, b, c, n, depth); }
KERNEL __launch_bounds__(256, 2) bgemm_padded(HALVES a, HALVES b, OUT c, int n, int depth) { shared_tiles<8>(a, b, c, n, depth); }

INLINE void fetch(HalfTiles<8>& tiles, HALVES a, HALVES b, int n, int depth, int base) {
    for (int part = 0; part < 2; part++) {
        int i = part * 256 + threadIdx.x;
        __pipeline_memcpy_async(&tiles.a[i / 4][i % 4 * 8], a + i / 4 * depth + base + i % 4 * 8, 16);
        __pipeline_memcpy_async(&tiles.b[i / 16][i % 16 * 8], b + (base + i / 16) * n + i % 16 * 8, 16);
    }
    __pipeline_commit();
}

KERNEL __launch_bounds__(256, 2) bgemm_async(HALVES a, HALVES b, OUT c, int n, int depth) {
    __shared__ HalfTiles<8> tiles[2];
    Sums sums;
    zero(sums);
    a += blockIdx.y * 128 * depth, b += blockIdx.x * 128;
    fetch(tiles[0], a, b, n, depth, 0);
    for (int base = 0, now = 0; base < depth; base += 32, now ^= 1) {
        __pipeline_wait_prior(0);
        __syncthreads();
        if (base + 32 < depth) fetch(tiles[now ^ 1], a, b, n, depth, base + 32);
        multiply(sums, tiles[now].a[0], 40, tiles[now].b[0], 136);
    }
    write(c, n, sums);
}

// The sum of each segment of an array.

constexpr int SEGMENT = 8192;

KERNEL reduce_modulo(IN x, OUT sums) {
    __shared__ float part[256];
    unsigned t = threadIdx.x;
    part[t] = x[TID];
    __syncthreads();
    for (unsigned s = 1; s < blockDim.x; s *= 2) {
        if (t % (2 * s) == 0)
            part[t] += part[t + s];
        __syncthreads();
    }
    if (t == 0) atomicAdd(sums + TID / SEGMENT, part[0]);
}

KERNEL reduce_strided(IN x, OUT sums) {
    __shared__ float part[256];
    unsigned t = threadIdx.x;
    part[t] = x[TID];
    __syncthreads();
    for (unsigned s = 1; s < blockDim.x; s *= 2) {
        unsigned i = 2 * s * t;
        if (i < blockDim.x) part[i] += part[i + s];
        __syncthreads();
    }
    if (t == 0) atomicAdd(sums + TID / SEGMENT, part[0]);
}

KERNEL reduce_sequential(IN x, OUT sums) {
    __shared__ float part[256];
    unsigned t = threadIdx.x;
    part[t] = x[TID];
    __syncthreads();
    for (unsigned s = blockDim.x / 2; s > 0; s /= 2) {
        if (t < s) part[t] += part[t + s];
        __syncthreads();
    }
    if (t == 0) atomicAdd(sums + TID / SEGMENT, part[0]);
}

// Adds the values of a block's 256 threads to the total.
INLINE void add_block(float v, float* total) {
    __shared__ float warps[8];
    v = warp_sum(v);
    if (threadIdx.x % 32 == 0) warps[threadIdx.x / 32] = v;
    __syncthreads();
    if (threadIdx.x >= 32) return;
    v = warp_sum(threadIdx.x < 8 ? warps[threadIdx.x] : 0);
    if (threadIdx.x == 0) atomicAdd(total, v);
}

KERNEL reduce_shuffle(IN x, OUT sums) {
    float v = x[TID];
    add_block(v, sums + TID / SEGMENT);
}

KERNEL reduce_float4(const float4* __restrict__ x, OUT sums) {
    float v = 0;
    for (int i = 0; i < SEGMENT / 1024; i++) {
        float4 four = x[blockIdx.x * (SEGMENT / 4) + i * 256 + threadIdx.x];
        v += four.x + four.y + four.z + four.w;
    }
    add_block(v, sums + blockIdx.x);
}

// The summed squared error of a prediction.

KERNEL loss_atomic(IN guess, IN truth, OUT loss) {
    float error = guess[TID] - truth[TID];
    atomicAdd(loss, error * error);
}

KERNEL loss_blockwise(IN guess, IN truth, OUT loss) {
    float error = guess[TID] - truth[TID];
    add_block(error * error, loss);
}

// A bias's gradient: the sum of each column.

INLINE void add_columns(IN x, OUT sums, int rows, int width) {
    int share = rows / gridDim.y;
    float sum = 0;
    for (int row = blockIdx.y * share; row < (blockIdx.y + 1) * share; row++) sum += x[row * width + TID];
    atomicAdd(sums + TID, sum);
}

KERNEL dbias_columns(IN x, OUT sums, int rows, int width) { add_columns(x, sums, rows, width); }
KERNEL dbias_split(IN x, OUT sums, int rows, int width) { add_columns(x, sums, rows, width); }

// The softmax of each row.

KERNEL softmax_thread(IN x, OUT y, int width) {
    x += TID * width, y += TID * width;
    float top = -INFINITY, sum = 0;
    for (int i = 0; i < width; i++) top = fmaxf(top, x[i]);
    for (int i = 0; i < width; i++) sum += expf(x[i] - top);
    for (int i = 0; i < width; i++) y[i] = expf(x[i] - top) / sum;
}

KERNEL softmax_warp(IN x, OUT y, int width) {
    int lane = threadIdx.x % 32;
    x += TID / 32 * width, y += TID / 32 * width;
    float top = -INFINITY, sum = 0;
    for (int i = lane; i < width; i += 32) top = fmaxf(top, x[i]);
    top = warp_max(top);
    for (int i = lane; i < width; i += 32) sum += expf(x[i] - top);
    sum = warp_sum(sum);
    for (int i = lane; i < width; i += 32) y[i] = expf(x[i] - top) / sum;
}

constexpr int LOGITS = 512;

template <bool FAST> INLINE void softmax_once(IN x, OUT y) {
    int start = TID / 32 * LOGITS + threadIdx.x % 32;
    float row[LOGITS / 32], top = -INFINITY, sum = 0;
    for (int i = 0; i < LOGITS / 32; i++) top = fmaxf(top, row[i] = x[start + 32 * i]);
    top = warp_max(top);
    for (int i = 0; i < LOGITS / 32; i++) sum += row[i] = FAST ? __expf(row[i] - top) : expf(row[i] - top);
    sum = warp_sum(sum);
    for (int i = 0; i < LOGITS / 32; i++) y[start + 32 * i] = FAST ? __fdividef(row[i], sum) : row[i] / sum;
}

KERNEL softmax_cached(IN x, OUT y) { softmax_once<false>(x, y); }
KERNEL softmax_fast(IN x, OUT y) { softmax_once<true>(x, y); }

// Attention with an online softmax: a thread for each query, and keys and values in shared tiles.

constexpr int MAX_HEAD = 64, KEYS = 32;

INLINE void attend(IN q, IN k, IN v, OUT out, int tokens, int head) {
    __shared__ float keys[KEYS * MAX_HEAD], values[KEYS * MAX_HEAD];
    int first = blockIdx.y * tokens * head, mine = first + TID * head;
    float query[MAX_HEAD], sum[MAX_HEAD], top = -INFINITY, total = 0;
    for (int d = 0; d < head; d++) query[d] = q[mine + d] * rsqrtf(head), sum[d] = 0;
    for (int base = 0; base < tokens; base += KEYS) {
        for (int i = threadIdx.x; i < KEYS * head; i += blockDim.x)
            keys[i] = k[first + base * head + i], values[i] = v[first + base * head + i];
        __syncthreads();
        for (int j = 0; j < KEYS; j++) {
            float score = 0;
            for (int d = 0; d < head; d++) score += query[d] * keys[j * head + d];
            float new_top = fmaxf(top, score), fade = __expf(top - new_top), weight = __expf(score - new_top);
            for (int d = 0; d < head; d++) sum[d] = sum[d] * fade + weight * values[j * head + d];
            total = total * fade + weight, top = new_top;
        }
        __syncthreads();
    }
    for (int d = 0; d < head; d++) out[mine + d] = sum[d] / total;
}

KERNEL attention_any_head(IN q, IN k, IN v, OUT out, int tokens, int head) { attend(q, k, v, out, tokens, head); }
KERNEL attention_head_32(IN q, IN k, IN v, OUT out, int tokens) { attend(q, k, v, out, tokens, 32); }

// A 3 x 3 convolution layer without padding, in NCHW.

constexpr int PLANES = 32, FILTERS = 64, OUT_SIDE = 64, IN_SIDE = OUT_SIDE + 2;

template <int EACH> INLINE void convolve(IN x, IN w, OUT y) {
    int col = TID, row = ROW, image = blockIdx.z / (FILTERS / EACH), filter = blockIdx.z % (FILTERS / EACH) * EACH;
    float sum[EACH] = {};
    for (int plane = 0; plane < PLANES; plane++)
        for (int tap = 0; tap < 9; tap++) {
            float pixel = x[((image * PLANES + plane) * IN_SIDE + row + tap / 3) * IN_SIDE + col + tap % 3];
            for (int f = 0; f < EACH; f++) sum[f] += pixel * w[((filter + f) * PLANES + plane) * 9 + tap];
        }
    for (int f = 0; f < EACH; f++) y[((image * FILTERS + filter + f) * OUT_SIDE + row) * OUT_SIDE + col] = sum[f];
}

KERNEL conv_one_filter(IN x, IN w, OUT y) { convolve<1>(x, w, y); }
KERNEL conv_eight_filters(IN x, IN w, OUT y) { convolve<8>(x, w, y); }

// A Jacobi sweep. u points inside a grid that has a border.

KERNEL jacobi_direct(IN u, OUT next, int width, int pitch) {
    int at = ROW * pitch + TID;
    next[ROW * width + TID] = 0.25f * (u[at - 1] + u[at + 1] + u[at - pitch] + u[at + pitch]);
}

KERNEL jacobi_shared(IN u, OUT next, int width, int pitch) {
    __shared__ float tile[10][34];
    int at = ROW * pitch + TID, x = threadIdx.x + 1, y = threadIdx.y + 1;
    tile[y][x] = u[at];
    if (x == 1) tile[y][0] = u[at - 1];
    if (x == 32) tile[y][33] = u[at + 1];
    if (y == 1) tile[0][x] = u[at - pitch];
    if (y == 8) tile[9][x] = u[at + pitch];
    __syncthreads();
    next[ROW * width + TID] = 0.25f * (tile[y][x - 1] + tile[y][x + 1] + tile[y - 1][x] + tile[y + 1][x]);
}

// How often each byte occurs in a text.

KERNEL histogram_device(const uint8_t* __restrict__ text, int* counts, int n) {
    for (int i = TID; i < n; i += gridDim.x * blockDim.x)
        atomicAdd(counts + text[i], 1);
}

KERNEL histogram_private(const uint8_t* __restrict__ text, int* counts, int n) {
    __shared__ int own[256];
    own[threadIdx.x] = 0;
    __syncthreads();
    for (int i = TID; i < n; i += gridDim.x * blockDim.x) atomicAdd(own + text[i], 1);
    __syncthreads();
    if (own[threadIdx.x]) atomicAdd(counts + threadIdx.x, own[threadIdx.x]);
}

// The exclusive scan of each 1024 numbers, by 512 threads.

template <int PAD> INLINE void sweep_up_and_down(const int* __restrict__ x, int* __restrict__ y) {
    __shared__ int tree[1024 + 32];
    auto slot = [](int i) { return i + PAD * (i >> 5); };
    int t = threadIdx.x, start = blockIdx.x * 1024, step = 1;
    tree[slot(t)] = x[start + t], tree[slot(t + 512)] = x[start + t + 512];
    for (int active = 512; active > 0; active /= 2, step *= 2) {
        __syncthreads();
        if (t < active) tree[slot(step * (2 * t + 2) - 1)] += tree[slot(step * (2 * t + 1) - 1)];
    }
    if (t == 0) tree[slot(1023)] = 0;
    for (int active = 1; active < 1024; active *= 2) {
        step /= 2;
        __syncthreads();
        if (t < active) {
            int left = slot(step * (2 * t + 1) - 1), right = slot(step * (2 * t + 2) - 1);
            int held = tree[left];
            tree[left] = tree[right];
            tree[right] += held;
        }
    }
    __syncthreads();
    y[start + t] = tree[slot(t)], y[start + t + 512] = tree[slot(t + 512)];
}

KERNEL scan_blelloch(const int* __restrict__ x, int* __restrict__ y) { sweep_up_and_down<0>(x, y); }
KERNEL scan_padded(const int* __restrict__ x, int* __restrict__ y) { sweep_up_and_down<1>(x, y); }

INLINE int warp_scan(int v) {
    for (int offset = 1; offset < 32; offset *= 2) {
        int below = __shfl_up_sync(WARP, v, offset);
        if (threadIdx.x % 32 >= offset) v += below;
    }
    return v;
}

KERNEL scan_warps(const int2* __restrict__ x, int2* __restrict__ y) {
    __shared__ int totals[16];
    int lane = threadIdx.x % 32, warp = threadIdx.x / 32;
    int2 pair = x[TID];
    int through = warp_scan(pair.x + pair.y);
    if (lane == 31) totals[warp] = through;
    __syncthreads();
    through += __reduce_add_sync(WARP, lane < warp ? totals[lane] : 0);
    y[TID] = {through - pair.x - pair.y, through - pair.y};
}

// A sparse matrix in CSR times a dense one of 64 columns.

constexpr int FEATURES = 64;
#define CSR const int* __restrict__ starts, const int* __restrict__ columns, IN values

INLINE void sparse_row(CSR, IN dense, OUT out, int row, int feature) {
    float sum = 0;
    for (int i = starts[row]; i < starts[row + 1]; i++)
        sum += values[i] * dense[columns[i] * FEATURES + feature];
    out[row * FEATURES + feature] = sum;
}

KERNEL spmm_by_row(CSR, IN dense, OUT out) { sparse_row(starts, columns, values, dense, out, TID, blockIdx.y); }
KERNEL spmm_by_feature(CSR, IN dense, OUT out) { sparse_row(starts, columns, values, dense, out, TID / FEATURES, TID % FEATURES); }

// The transpose, by blocks of 32 x 8 threads that each move 32 x 32 values.

KERNEL transpose_naive(IN x, OUT y, int rows, int width) {
    int col = blockIdx.x * 32 + threadIdx.x, row = blockIdx.y * 32 + threadIdx.y;
    for (int j = 0; j < 32; j += 8)
        y[col * rows + row + j] = x[(row + j) * width + col];
}

template <int PAD> INLINE void turn_tile(IN x, OUT y, int rows, int width) {
    __shared__ float tile[32][32 + PAD];
    int left = blockIdx.x * 32, top = blockIdx.y * 32, tx = threadIdx.x, ty = threadIdx.y;
    for (int j = 0; j < 32; j += 8) tile[ty + j][tx] = x[(top + ty + j) * width + left + tx];
    __syncthreads();
    for (int j = 0; j < 32; j += 8) y[(left + ty + j) * rows + top + tx] = tile[tx][ty + j];
}

KERNEL transpose_tiled(IN x, OUT y, int rows, int width) { turn_tile<0>(x, y, rows, width); }
KERNEL transpose_padded(IN x, OUT y, int rows, int width) { turn_tile<1>(x, y, rows, width); }

// A token's embedding plus that of its position.

#define TABLES const int* __restrict__ tokens, IN words, IN places

KERNEL embed_flat(TABLES, OUT y, size_t length, size_t width) {
    size_t i = TID;
    size_t token = i / width, channel = i % width;
    size_t place = token % length;
    y[i] = words[tokens[token] * width + channel] + places[place * width + channel];
}

KERNEL embed_grid(TABLES, OUT y, int length, int width) {
    int channel = TID, place = blockIdx.y, token = blockIdx.z * length + place;
    y[token * width + channel] = words[tokens[token] * width + channel] + places[place * width + channel];
}

// GELU on bfloat16.

KERNEL gelu_double(HALVES x, bf16* __restrict__ y) {
    float v = x[TID];
    y[TID] = float(0.5 * v * (1.0 + tanh(sqrt(2.0 / M_PI) * (v + 0.044715 * v * v * v))));
}

template <bool FAST> INLINE float gelu(float v) {
    float inner = 0.79788456f * (v + 0.044715f * v * v * v), bent;
    if (FAST) asm("tanh.approx.f32 %0, %1;" : "=f"(bent) : "f"(inner));
    else bent = tanhf(inner);
    return 0.5f * v * (1 + bent);
}

KERNEL gelu_float(HALVES x, bf16* __restrict__ y) {
    y[TID] = gelu<false>(x[TID]);
}

struct __align__(16) Eight {
    bf16 at[8];
};

template <bool FAST> INLINE void gelu_eight(const uint4* __restrict__ x, uint4* __restrict__ y) {
    Eight pack;
    (uint4&)pack = x[TID];
#pragma unroll
    for (int i = 0; i < 8; i++) pack.at[i] = gelu<FAST>(pack.at[i]);
    y[TID] = (uint4&)pack;
}

KERNEL gelu_packed(const uint4* __restrict__ x, uint4* __restrict__ y) { gelu_eight<false>(x, y); }
KERNEL gelu_approx(const uint4* __restrict__ x, uint4* __restrict__ y) { gelu_eight<true>(x, y); }

// z = a x + y.

KERNEL saxpy_32(float a, IN x, IN y, OUT z) { z[TID] = a * x[TID] + y[TID]; }

KERNEL saxpy_256(float a, IN x, IN y, OUT z) {
    z[TID] = a * x[TID] + y[TID];
}

KERNEL saxpy_float4(float a, const float4* __restrict__ x, const float4* __restrict__ y, float4* __restrict__ z) {
    float4 u = x[TID], v = y[TID];
    z[TID] = {a * u.x + v.x, a * u.y + v.y, a * u.z + v.z, a * u.w + v.w};
}

static void products() {
    constexpr int m = 4096, n = 1024, depth = 320, half_depth = 2048;
    dim3 threads(32, 32), tiles(n / 128, m / 128);
    {
        Buffer<float> a(m * depth, centred), b(depth * n, centred);
        Result<float> c(m * n, 1e-5);
        RUN(c, sgemm_naive, dim3(m / 32, n / 32), threads, a, b, c, n, depth);
        RUN(c, sgemm_coalesced, dim3(n / 32, m / 32), threads, a, b, c, n, depth);
        RUN(c, sgemm_shared, dim3(n / 32, m / 32), threads, a, b, c, n, depth);
        RUN(c, sgemm_registers, tiles, 256, a, b, c, n, depth);
        RUN(c, sgemm_float4, tiles, 256, a, b, c, n, depth);
        RUN(c, sgemm_buffered, tiles, 256, a, b, c, n, depth);
    }
    Buffer<bf16> a(m * half_depth, centred), b(half_depth * n, centred);
    Result<float> c(m * n, 1e-3);
    RUN(c, bgemm_fma, tiles, 256, a, b, c, n, half_depth);
    RUN(c, bgemm_wmma, tiles, 256, a, b, c, n, half_depth);
    RUN(c, bgemm_shared, tiles, 256, a, b, c, n, half_depth);
    RUN(c, bgemm_padded, tiles, 256, a, b, c, n, half_depth);
    RUN(c, bgemm_async, tiles, 256, a, b, c, n, half_depth);
}

static void arrays() {
    constexpr int rows = 16384, width = 2048, n = rows * width, guesses = n / 16;
    Buffer<float> x(n, uniform), other(n, uniform);
    Result<float> sums(n / SEGMENT, 1e-5), loss(1, 2e-2), bias(width, 1e-4);
    RUN(sums, reduce_modulo, n / 256, 256, x, sums);
    RUN(sums, reduce_strided, n / 256, 256, x, sums);
    RUN(sums, reduce_sequential, n / 256, 256, x, sums);
    RUN(sums, reduce_shuffle, n / 256, 256, x, sums);
    RUN(sums, reduce_float4, n / SEGMENT, 256, x.as<float4>(), sums);
    RUN(loss, loss_atomic, guesses / 256, 256, x, other, loss);
    RUN(loss, loss_blockwise, guesses / 256, 256, x, other, loss);
    RUN(bias, dbias_columns, width / 128, 128, x, bias, rows, width);
    RUN(bias, dbias_split, dim3(width / 128, 128), 128, x, bias, rows, width);
    {
        Result<float> y(n, 1e-4);
        RUN(y, softmax_thread, n / LOGITS / 128, 128, x, y, LOGITS);
        RUN(y, softmax_warp, n / LOGITS / 8, 256, x, y, LOGITS);
        RUN(y, softmax_cached, n / LOGITS / 8, 256, x, y);
        RUN(y, softmax_fast, n / LOGITS / 8, 256, x, y);
    }
    {
        Result<float> y(n, 0);
        dim3 tiles(width / 32, rows / 32), threads(32, 8);
        RUN(y, transpose_naive, tiles, threads, x, y, rows, width);
        RUN(y, transpose_tiled, tiles, threads, x, y, rows, width);
        RUN(y, transpose_padded, tiles, threads, x, y, rows, width);
    }
    Result<float> z(n, 1e-6);
    RUN(z, saxpy_32, n / 32, 32, 2.5f, x, other, z);
    RUN(z, saxpy_256, n / 256, 256, 2.5f, x, other, z);
    RUN(z, saxpy_float4, n / 1024, 256, 2.5f, x.as<float4>(), other.as<float4>(), z.as<float4>());
}

static void attention() {
    constexpr int heads = 192, tokens = 512, head = 32, n = heads * tokens * head;
    Buffer<float> q(n, centred), k(n, centred), v(n, centred);
    Result<float> out(n, 1e-3);
    RUN(out, attention_any_head, dim3(tokens / 128, heads), 128, q, k, v, out, tokens, head);
    RUN(out, attention_head_32, dim3(tokens / 128, heads), 128, q, k, v, out, tokens);
}

static void stencils() {
    constexpr int images = 16, side = 5120, pitch = side + 64;
    Buffer<float> x(images * PLANES * IN_SIDE * IN_SIDE, centred), w(FILTERS * PLANES * 9, centred);
    Result<float> y(images * FILTERS * OUT_SIDE * OUT_SIDE, 1e-5);
    dim3 threads(32, 8);
    RUN(y, conv_one_filter, dim3(OUT_SIDE / 32, OUT_SIDE / 8, images * FILTERS), threads, x, w, y);
    RUN(y, conv_eight_filters, dim3(OUT_SIDE / 32, OUT_SIDE / 8, images * FILTERS / 8), threads, x, w, y);
    Buffer<float> u(pitch * (side + 2), uniform);
    Result<float> next(side * side, 1e-6);
    RUN(next, jacobi_direct, dim3(side / 32, side / 8), threads, u.data + pitch + 32, next, side, pitch);
    RUN(next, jacobi_shared, dim3(side / 32, side / 8), threads, u.data + pitch + 32, next, side, pitch);
}

static void counting() {
    constexpr int letters = 1 << 23, n = 1 << 24;
    Buffer<uint8_t> text(letters, [] { return 32 + int(95 * uniform()); });
    Result<int> counts(256, 0);
    RUN(counts, histogram_device, 1024, 256, text, counts, letters);
    RUN(counts, histogram_private, 1024, 256, text, counts, letters);
    Buffer<int> x(n, [] { return 100 * uniform(); });
    Result<int> y(n, 0);
    RUN(y, scan_blelloch, n / 1024, 512, x, y);
    RUN(y, scan_padded, n / 1024, 512, x, y);
    RUN(y, scan_warps, n / 1024, 512, x.as<int2>(), y.as<int2>());
}

static void sparse() {
    constexpr int rows = 65536, longest = 32;
    Buffer<int> starts(rows + 1, [at = 0]() mutable { return at += 1 + int((longest - 1) * uniform()); });
    Buffer<int> columns((rows + 1) * longest, [] { return rows * uniform(); });
    Buffer<float> values((rows + 1) * longest, centred), dense(rows * FEATURES, centred);
    Result<float> out(rows * FEATURES, 1e-5);
    RUN(out, spmm_by_row, dim3(rows / 256, FEATURES), 256, starts, columns, values, dense, out);
    RUN(out, spmm_by_feature, rows * FEATURES / 256, 256, starts, columns, values, dense, out);
}

static void layers() {
    constexpr int batch = 32, length = 1024, width = 768, vocabulary = 32000, n = batch * length * width;
    {
        Buffer<int> tokens(batch * length, [] { return int(vocabulary * uniform()) % vocabulary; });
        Buffer<float> words(vocabulary * width, centred), places(length * width, centred);
        Result<float> y(n, 0);
        RUN(y, embed_flat, n / 256, 256, tokens, words, places, y, length, width);
        RUN(y, embed_grid, dim3(width / 256, length, batch), 256, tokens, words, places, y, length, width);
    }
    Buffer<bf16> x(2 * n, [] { return 3 * centred(); });
    Result<bf16> y(2 * n, 1e-2);
    RUN(y, gelu_double, 2 * n / 256, 256, x, y);
    RUN(y, gelu_float, 2 * n / 256, 256, x, y);
    RUN(y, gelu_packed, 2 * n / 2048, 256, x.as<uint4>(), y.as<uint4>());
    RUN(y, gelu_approx, 2 * n / 2048, 256, x.as<uint4>(), y.as<uint4>());
}

int main() {
    products(), arrays(), attention(), stencils(), counting(), sparse(), layers();
    return mismatches != 0;
}
