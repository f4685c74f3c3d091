// Optimisation ladders for images, signals and data processing.
// The kernels of a family compute the same result, and neighbours differ by one change.
#include <cuda_pipeline.h>
#include <mma.h>

#include <algorithm>

#include "harness.cuh"

#define TID (blockIdx.x * blockDim.x + threadIdx.x)
#define ROW (blockIdx.y * blockDim.y + threadIdx.y)
#define IN const float* __restrict__
#define OUT float* __restrict__

INLINE int inside(int i, int size) { return min(max(i, 0), size - 1); }

// A 9 x 9 lens blur, which is not separable. The image's edges repeat.

constexpr int HALO = 4, TAPS = 2 * HALO + 1, TILE_W = 32, TILE_H = 16;
__constant__ float lens[TAPS][TAPS];
using BlurTile = float[TILE_H + 2 * HALO][TILE_W + 2 * HALO];

KERNEL blur_direct(IN src, OUT dst, int w, int h) {
    int x = TID, y = ROW;
    float sum = 0;
    for (int j = 0; j < TAPS; j++)
        for (int i = 0; i < TAPS; i++)
            sum += lens[j][i] * src[inside(y + j - HALO, h) * w + inside(x + i - HALO, w)];
    dst[y * w + x] = sum;
}

template <int THREADS> INLINE void fill_tile(BlurTile& tile, IN src, int w, int h) {
    constexpr int across = TILE_W + 2 * HALO, cells = across * (TILE_H + 2 * HALO);
    int left = blockIdx.x * TILE_W - HALO, top = blockIdx.y * TILE_H - HALO;
#pragma unroll
    for (int base = 0; base < cells; base += THREADS) {
        int i = base + threadIdx.y * TILE_W + threadIdx.x;
        if (i < cells) tile[i / across][i % across] = src[inside(top + i / across, h) * w + inside(left + i % across, w)];
    }
    __syncthreads();
}

KERNEL blur_tiled(IN src, OUT dst, int w, int h) {
    __shared__ BlurTile tile;
    fill_tile<TILE_W * TILE_H>(tile, src, w, h);
    float sum = 0;
    for (int j = 0; j < TAPS; j++)
        for (int i = 0; i < TAPS; i++)
            sum += lens[j][i] * tile[threadIdx.y + j][threadIdx.x + i];
    dst[ROW * w + TID] = sum;
}

KERNEL blur_strips(IN src, OUT dst, int w, int h) {
    __shared__ BlurTile tile;
    fill_tile<TILE_W * TILE_H / 4>(tile, src, w, h);
    float sum[4] = {};
#pragma unroll
    for (int j = 0; j < TAPS + 3; j++)
#pragma unroll
        for (int i = 0; i < TAPS; i++) {
            float v = tile[threadIdx.y * 4 + j][threadIdx.x + i];
#pragma unroll
            for (int k = 0; k < 4; k++)
                if (j >= k && j - k < TAPS) sum[k] += lens[j - k][i] * v;
        }
    for (int k = 0; k < 4; k++) dst[(ROW * 4 + k) * w + TID] = sum[k];
}

// The Sobel gradient's magnitude in an 8-bit image. src points inside a frame that has a border.

INLINE int gradient_squared(const int (&p)[3][3]) {
    int gx = p[0][2] + 2 * p[1][2] + p[2][2] - p[0][0] - 2 * p[1][0] - p[2][0];
    int gy = p[2][0] + 2 * p[2][1] + p[2][2] - p[0][0] - 2 * p[0][1] - p[0][2];
    return gx * gx + gy * gy;
}

KERNEL sobel_double(const uint8_t* __restrict__ src, uint8_t* __restrict__ dst, int w, int pitch) {
    int x = TID, y = ROW, p[3][3];
    for (int j = 0; j < 3; j++)
        for (int i = 0; i < 3; i++) p[j][i] = src[(y + j - 1) * pitch + x + i - 1];
    dst[y * w + x] = fmin(0.25 * sqrt((double)gradient_squared(p)), 255.0);
}

KERNEL sobel_bytes(const uint8_t* __restrict__ src, uint8_t* __restrict__ dst, int w, int pitch) {
    int x = TID, y = ROW, p[3][3];
    for (int j = 0; j < 3; j++)
        for (int i = 0; i < 3; i++) p[j][i] = src[(y + j - 1) * pitch + x + i - 1];
    dst[y * w + x] = fminf(0.25f * sqrtf(gradient_squared(p)), 255.0f);
}

KERNEL sobel_words(const uint8_t* __restrict__ src, uint8_t* __restrict__ dst, int w, int pitch) {
    int x = TID * 4, y = ROW, line[3][6];
    for (int j = 0; j < 3; j++) {
        const uint8_t* at = src + (y + j - 1) * pitch + x;
        unsigned word = *(const unsigned*)at;
        line[j][0] = at[-1], line[j][5] = at[4];
        for (int i = 0; i < 4; i++) line[j][i + 1] = word >> 8 * i & 255;
    }
    unsigned packed = 0;
#pragma unroll
    for (int k = 0; k < 4; k++) {
        int p[3][3];
        for (int j = 0; j < 3; j++)
            for (int i = 0; i < 3; i++) p[j][i] = line[j][k + i];
        packed |= unsigned(fminf(0.25f * sqrtf(gradient_squared(p)), 255.0f)) << 8 * k;
    }
    *(unsigned*)&dst[y * w + x] = packed;
}

// A 5 x 5 median filter, by a selection sort that stops half-way.

KERNEL median_indexed(IN src, OUT dst, int w, int h) {
    int x = TID, y = ROW;
    float v[25];
    for (int i = 0; i < 25; i++) v[i] = src[inside(y + i / 5 - 2, h) * w + inside(x + i % 5 - 2, w)];
    for (int i = 0; i <= 12; i++) {
        int least = i;
        for (int j = i + 1; j < 25; j++)
            if (v[j] < v[least]) least = j;
        float held = v[i];
        v[i] = v[least];
        v[least] = held;
    }
    dst[y * w + x] = v[12];
}

KERNEL median_network(IN src, OUT dst, int w, int h) {
    int x = TID, y = ROW;
    float v[25];
    for (int i = 0; i < 25; i++) v[i] = src[inside(y + i / 5 - 2, h) * w + inside(x + i % 5 - 2, w)];
#pragma unroll
    for (int i = 0; i <= 12; i++)
#pragma unroll
        for (int j = i + 1; j < 25; j++) {
            float low = fminf(v[i], v[j]);
            v[j] = fmaxf(v[i], v[j]), v[i] = low;
        }
    dst[y * w + x] = v[12];
}

// An 11 x 11 bilateral filter.

constexpr int REACH = 5;

template <class F> INLINE void bilateral(IN src, OUT dst, int w, int h, F weigh) {
    int x = TID, y = ROW;
    float centre = src[y * w + x], sum = 0, total = 0;
    for (int j = -REACH; j <= REACH; j++) {
        const float* row = src + inside(y + j, h) * w;
#pragma unroll
        for (int i = -REACH; i <= REACH; i++) {
            float v = row[inside(x + i, w)], weight = weigh(i * i + j * j, (v - centre) * (v - centre));
            sum += weight * v, total += weight;
        }
    }
    dst[y * w + x] = sum / total;
}

KERNEL bilateral_divide(IN src, OUT dst, int w, int h, float space, float range) {
    bilateral(src, dst, w, h, [=](float apart, float unlike) {
        return expf(-apart / (2 * space * space) - unlike / (2 * range * range));
    });
}

KERNEL bilateral_multiply(IN src, OUT dst, int w, int h, float space, float range) {
    float a = -1 / (2 * space * space), b = -1 / (2 * range * range);
    bilateral(src, dst, w, h, [=](float apart, float unlike) {
        return expf(apart * a + unlike * b);
    });
}

KERNEL bilateral_intrinsic(IN src, OUT dst, int w, int h, float space, float range) {
    float a = -1 / (2 * space * space), b = -1 / (2 * range * range);
    bilateral(src, dst, w, h, [=](float apart, float unlike) {
        return __expf(apart * a + unlike * b);
    });
}

// Gradient-corrected demosaicing of a 10-bit RGGB frame that has a border, to 8-bit RGBA.

INLINE unsigned pack_rgba(float r, float g, float b) {
    auto level = [](float v) { return unsigned(fminf(fmaxf(v * 0.25f, 0.0f), 255.0f)); };
    return level(r) | level(g) << 8 | level(b) << 16 | 255u << 24;
}

INLINE unsigned demosaic(const uint16_t* __restrict__ p, int pitch, bool odd_column, bool odd_row) {
    float own = p[0];
    if (odd_column == odd_row) {
        float cross = p[-1] + p[1] + p[-pitch] + p[pitch], outer = p[-2] + p[2] + p[-2 * pitch] + p[2 * pitch];
        float corners = p[-pitch - 1] + p[-pitch + 1] + p[pitch - 1] + p[pitch + 1];
        float green = (4 * own + 2 * cross - outer) / 8, other = (6 * own + 2 * corners - 1.5f * outer) / 8;
        return odd_row ? pack_rgba(other, green, own) : pack_rgba(own, green, other);
    } else {
        float base = 5 * own - (p[-pitch - 1] + p[-pitch + 1] + p[pitch - 1] + p[pitch + 1]);
        float wide = p[-2] + p[2], tall = p[-2 * pitch] + p[2 * pitch];
        float beside = (base + 4 * (p[-1] + p[1]) - wide + 0.5f * tall) / 8;
        float above = (base + 4 * (p[-pitch] + p[pitch]) - tall + 0.5f * wide) / 8;
        return odd_row ? pack_rgba(above, own, beside) : pack_rgba(beside, own, above);
    }
}

KERNEL demosaic_pixels(const uint16_t* __restrict__ raw, unsigned* __restrict__ rgba, int w, int pitch) {
    int x = TID, y = ROW;
    rgba[y * w + x] = demosaic(raw + y * pitch + x, pitch, x & 1, y & 1);
}

KERNEL demosaic_pairs(const uint16_t* __restrict__ raw, unsigned* __restrict__ rgba, int w, int pitch) {
    int x = TID * 2, y = ROW;
    const uint16_t* p = raw + y * pitch + x;
    *(uint2*)&rgba[y * w + x] = y & 1 ? make_uint2(demosaic(p, pitch, false, true), demosaic(p + 1, pitch, true, true))
                                      : make_uint2(demosaic(p, pitch, false, false), demosaic(p + 1, pitch, true, false));
}

// Bilinear resizing of a square image. A thread walks down a band of rows.

INLINE void resize(IN src, OUT dst, int from, int to, int band) {
    int x = TID, first = ROW * band;
    float scale = float(from) / to, u = fmaxf((x + 0.5f) * scale - 0.5f, 0.0f);
    int left = u, right = min(left + 1, from - 1);
    u -= left;
    for (int y = first; y < first + band; y++) {
        float v = fmaxf((y + 0.5f) * scale - 0.5f, 0.0f);
        int top = v, bottom = min(top + 1, from - 1);
        float upper = (1 - u) * src[top * from + left] + u * src[top * from + right];
        float lower = (1 - u) * src[bottom * from + left] + u * src[bottom * from + right];
        dst[y * to + x] = upper + (v - top) * (lower - upper);
    }
}

KERNEL resize_32(IN src, OUT dst, int from, int to, int band) { resize(src, dst, from, to, band); }
KERNEL resize_128(IN src, OUT dst, int from, int to, int band) { resize(src, dst, from, to, band); }

// The luma of an RGB image, four pixels for each thread.

KERNEL luma_interleaved(IN rgb, OUT luma) {
#pragma unroll
    for (int k = 0; k < 4; k++) {
        int i = (blockIdx.x * 4 + k) * 256 + threadIdx.x;
        luma[i] = 0.2126f * rgb[3 * i] + 0.7152f * rgb[3 * i + 1] + 0.0722f * rgb[3 * i + 2];
    }
}

KERNEL luma_planar(IN r, IN g, IN b, OUT luma) {
#pragma unroll
    for (int k = 0; k < 4; k++) {
        int i = (blockIdx.x * 4 + k) * 256 + threadIdx.x;
        luma[i] = 0.2126f * r[i] + 0.7152f * g[i] + 0.0722f * b[i];
    }
}

// A vertical 1-2-1 filter against interlace flicker. w counts groups of four pixels.

INLINE float4 one_two_one(float4 a, float4 b, float4 c) {
    auto mix = [](float p, float q, float r) { return 0.25f * (p + r) + 0.5f * q; };
    return make_float4(mix(a.x, b.x, c.x), mix(a.y, b.y, c.y), mix(a.z, b.z, c.z), mix(a.w, b.w, c.w));
}

KERNEL deflicker_reread(const float4* __restrict__ src, float4* __restrict__ dst, int w, int h) {
    int x = TID, y = ROW;
    float4 above = src[max(y - 1, 0) * w + x], here = src[y * w + x], below = src[min(y + 1, h - 1) * w + x];
    dst[y * w + x] = one_two_one(above, here, below);
}

KERNEL deflicker_window(const float4* __restrict__ src, float4* __restrict__ dst, int w, int h) {
    int x = TID, y = ROW * 4;
    float4 rows[6];
    for (int k = 0; k < 6; k++) rows[k] = src[inside(y + k - 1, h) * w + x];
    for (int k = 0; k < 4; k++) dst[(y + k) * w + x] = one_two_one(rows[k], rows[k + 1], rows[k + 2]);
}

// Escape times in a view of the Mandelbrot set.

INLINE void mandelbrot(int* __restrict__ times, int w, float left, float top, float step, int limit) {
    float cr = fmaf(TID, step, left), ci = fmaf(ROW, step, top), zr = 0, zi = 0;
    int n = 0;
    for (; n < limit && fmaf(zr, zr, zi * zi) < 4; n++) {
        float next = fmaf(zr, zr, fmaf(-zi, zi, cr));
        zi = fmaf(2 * zr, zi, ci), zr = next;
    }
    times[ROW * w + TID] = n;
}

KERNEL mandel_lines(int* times, int w, float x, float y, float step, int limit) { mandelbrot(times, w, x, y, step, limit); }
KERNEL mandel_patches(int* times, int w, float x, float y, float step, int limit) { mandelbrot(times, w, x, y, step, limit); }

// A low-pass biquad along each channel, one thread for each. A channel's samples are adjacent in memory.

struct Biquad {
    float b0, b1, b2, a1, a2, z1, z2;
    INLINE float step(float x) {
        float y = b0 * x + z1;
        z1 = b1 * x - a1 * y + z2, z2 = b2 * x - a2 * y;
        return y;
    }
};

KERNEL biquad_direct(IN x, OUT y, int samples, Biquad filter) {
    int start = TID * samples;
    for (int t = 0; t < samples; t++) {
        float sample = x[start + t];
        y[start + t] = filter.step(sample);
    }
}

// A block of 64 threads moves 32 samples of its 64 channels at a time.
template <int PAD> INLINE void biquad_through_tile(IN x, OUT y, int samples, Biquad filter) {
    __shared__ float tile[64][32 + PAD];
    int lane = threadIdx.x % 32, first = threadIdx.x / 32 * 32, start = (blockIdx.x * 64 + first) * samples + lane;
    for (int t = 0; t < samples; t += 32) {
#pragma unroll
        for (int c = 0; c < 32; c++) tile[first + c][lane] = x[start + c * samples + t];
        __syncwarp();
#pragma unroll
        for (int i = 0; i < 32; i++) tile[threadIdx.x][i] = filter.step(tile[threadIdx.x][i]);
        __syncwarp();
#pragma unroll
        for (int c = 0; c < 32; c++) y[start + c * samples + t] = tile[first + c][lane];
    }
}

KERNEL biquad_tiled(IN x, OUT y, int samples, Biquad filter) { biquad_through_tile<0>(x, y, samples, filter); }
KERNEL biquad_padded(IN x, OUT y, int samples, Biquad filter) { biquad_through_tile<1>(x, y, samples, filter); }

KERNEL biquad_prefetch(IN x, OUT y, int samples, Biquad filter) {
    __shared__ float tile[64][33];
    int lane = threadIdx.x % 32, first = threadIdx.x / 32 * 32, start = (blockIdx.x * 64 + first) * samples + lane;
    float next[32];
#pragma unroll
    for (int c = 0; c < 32; c++) next[c] = x[start + c * samples];
    for (int t = 0; t < samples; t += 32) {
#pragma unroll
        for (int c = 0; c < 32; c++) tile[first + c][lane] = next[c];
        if (t + 32 < samples) {
#pragma unroll
            for (int c = 0; c < 32; c++) next[c] = x[start + c * samples + t + 32];
        }
        __syncwarp();
#pragma unroll
        for (int i = 0; i < 32; i++) tile[threadIdx.x][i] = filter.step(tile[threadIdx.x][i]);
        __syncwarp();
#pragma unroll
        for (int c = 0; c < 32; c++) y[start + c * samples + t] = tile[first + c][lane];
    }
}

// The power of complex samples in decibels, four samples for each thread.

KERNEL decibels_library(const float4* __restrict__ iq, float2* __restrict__ db) {
    int i = blockIdx.x * 512 + threadIdx.x;
    float4 pairs[2] = {iq[i], iq[i + 256]};
    for (int k = 0; k < 2; k++) {
        float4 v = pairs[k];
        float first = v.x * v.x + v.y * v.y + 1e-12f, second = v.z * v.z + v.w * v.w + 1e-12f;
        db[i + k * 256] = make_float2(10 * log10f(first), 10 * log10f(second));
    }
}

KERNEL decibels_intrinsic(const float4* __restrict__ iq, float2* __restrict__ db) {
    int i = blockIdx.x * 512 + threadIdx.x;
    float4 pairs[2] = {iq[i], iq[i + 256]};
    for (int k = 0; k < 2; k++) {
        float4 v = pairs[k];
        float first = v.x * v.x + v.y * v.y + 1e-12f, second = v.z * v.z + v.w * v.w + 1e-12f;
        db[i + k * 256] = make_float2(10 * __log10f(first), 10 * __log10f(second));
    }
}

// Four interleaved audio channels, split into four tracks. A block of 256 threads takes 512 frames.

template <int PAD> INLINE void split_through_tile(IN mixed, OUT tracks, int frames) {
    __shared__ float tile[2048 + 64 * PAD];
#pragma unroll
    for (int k = 0; k < 8; k++) {
        unsigned i = k * 256 + threadIdx.x;
        tile[i + i / 32 * PAD] = mixed[blockIdx.x * 2048 + i];
    }
    __syncthreads();
    int channel = threadIdx.x / 64;
#pragma unroll
    for (int k = 0; k < 8; k++) {
        unsigned frame = k * 64 + threadIdx.x % 64, i = frame * 4 + channel;
        tracks[channel * frames + blockIdx.x * 512 + frame] = tile[i + i / 32 * PAD];
    }
}

KERNEL split_tiled(IN mixed, OUT tracks, int frames) { split_through_tile<0>(mixed, tracks, frames); }
KERNEL split_padded(IN mixed, OUT tracks, int frames) { split_through_tile<1>(mixed, tracks, frames); }

KERNEL split_registers(const float4* __restrict__ mixed, OUT tracks, int frames) {
    int i = blockIdx.x * 512 + threadIdx.x;
    float4 held[2] = {mixed[i], mixed[i + 256]};
    for (int k = 0; k < 2; k++) {
        float* to = tracks + i + k * 256;
        to[0] = held[k].x, to[frames] = held[k].y, to[2 * frames] = held[k].z, to[3 * frames] = held[k].w;
    }
}

// Each frame of 1024 samples in rising order, for its quantiles: a bitonic sort by 512 threads.

constexpr int FRAME = 1024;

INLINE void exchange(float* frame, int run, int stride) {
    int i = 2 * threadIdx.x - (threadIdx.x & (stride - 1));
    float a = frame[i], b = frame[i + stride];
    if ((a > b) == ((i & run) == 0)) frame[i] = b, frame[i + stride] = a;
}

KERNEL ranks_blockwide(IN x, OUT y) {
    __shared__ float frame[FRAME];
    for (int k = 0; k < 2; k++) frame[k * 512 + threadIdx.x] = x[blockIdx.x * FRAME + k * 512 + threadIdx.x];
    __syncthreads();
#pragma unroll
    for (int stage = 1; stage <= 10; stage++)
#pragma unroll
        for (int level = stage - 1; level >= 0; level--) {
            exchange(frame, 1 << stage, 1 << level);
            __syncthreads();
        }
    for (int k = 0; k < 2; k++) y[blockIdx.x * FRAME + k * 512 + threadIdx.x] = frame[k * 512 + threadIdx.x];
}

// Strides up to 32 stay within one warp's 64 samples.
KERNEL ranks_warpwide(IN x, OUT y) {
    __shared__ float frame[FRAME];
    for (int k = 0; k < 2; k++) frame[k * 512 + threadIdx.x] = x[blockIdx.x * FRAME + k * 512 + threadIdx.x];
    __syncthreads();
#pragma unroll
    for (int stage = 1; stage <= 10; stage++)
#pragma unroll
        for (int level = stage - 1; level >= 0; level--) {
            exchange(frame, 1 << stage, 1 << level);
            if (level > 5 || (level == 0 && stage > 5)) __syncthreads();
            else __syncwarp();
        }
    for (int k = 0; k < 2; k++) y[blockIdx.x * FRAME + k * 512 + threadIdx.x] = frame[k * 512 + threadIdx.x];
}

// The cross-covariance of two arrays of antennas with 8-bit samples. A block of 256 threads owns 64 x 64 pairs.

// 64 samples of 64 antennas from each array, in slices of 16 samples. The two spare rows stagger the banks.
struct alignas(32) Slab { int4 a[4][66], b[4][66]; };

INLINE const int4* slice(const int8_t* x, int tile, int samples, int t) {
    return (const int4*)(x + (tile * 64 + threadIdx.x / 4) * samples + t) + threadIdx.x % 4;
}

INLINE void fill_slab(Slab& s, const int8_t* a, const int8_t* b, int samples, int t) {
    s.a[threadIdx.x % 4][threadIdx.x / 4] = __ldg(slice(a, blockIdx.y, samples, t));
    s.b[threadIdx.x % 4][threadIdx.x / 4] = __ldg(slice(b, blockIdx.x, samples, t));
}

KERNEL covariance_dp4a(const int8_t* a, const int8_t* b, int* __restrict__ c, int antennas, int samples) {
    __shared__ Slab s;
    int row = threadIdx.x / 16, col = threadIdx.x % 16, sum[4][4] = {};
    for (int t = 0; t < samples; t += 64) {
        fill_slab(s, a, b, samples, t);
        __syncthreads();
#pragma unroll
        for (int k = 0; k < 4; k++) {
            int4 p[4], q[4];
            for (int i = 0; i < 4; i++) p[i] = s.a[k][row + 16 * i], q[i] = s.b[k][col + 16 * i];
            for (int i = 0; i < 4; i++)
                for (int j = 0; j < 4; j++) {
                    sum[i][j] = __dp4a(p[i].x, q[j].x, __dp4a(p[i].y, q[j].y, sum[i][j]));
                    sum[i][j] = __dp4a(p[i].z, q[j].z, __dp4a(p[i].w, q[j].w, sum[i][j]));
                }
        }
        __syncthreads();
    }
    c += (blockIdx.y * 64 + row) * antennas + blockIdx.x * 64 + col;
    for (int i = 0; i < 4; i++)
        for (int j = 0; j < 4; j++) c[16 * i * antennas + 16 * j] = sum[i][j];
}

namespace wmma = nvcuda::wmma;

// One warp's 16 x 32 sums.
struct WarpSums {
    wmma::fragment<wmma::accumulator, 16, 16, 16, int> sum[2];
    int row = threadIdx.x / 64 * 16, col = threadIdx.x / 32 % 2 * 32;
    INLINE WarpSums() { wmma::fill_fragment(sum[0], 0), wmma::fill_fragment(sum[1], 0); }
    INLINE void add(const Slab& s) {
        wmma::fragment<wmma::matrix_a, 16, 16, 16, signed char, wmma::row_major> p;
        wmma::fragment<wmma::matrix_b, 16, 16, 16, signed char, wmma::col_major> q;
#pragma unroll
        for (int k = 0; k < 4; k++) {
            wmma::load_matrix_sync(p, (const signed char*)&s.a[k][row], 16);
            for (int j = 0; j < 2; j++) {
                wmma::load_matrix_sync(q, (const signed char*)&s.b[k][col + 16 * j], 16);
                wmma::mma_sync(sum[j], p, q, sum[j]);
            }
        }
    }
    INLINE void write(int* c, int antennas) {
        c += (blockIdx.y * 64 + row) * antennas + blockIdx.x * 64 + col;
        for (int j = 0; j < 2; j++) wmma::store_matrix_sync(c + 16 * j, sum[j], antennas, wmma::mem_row_major);
    }
};

KERNEL covariance_wmma(const int8_t* a, const int8_t* b, int* __restrict__ c, int antennas, int samples) {
    __shared__ Slab s;
    WarpSums sums;
    for (int t = 0; t < samples; t += 64) {
        fill_slab(s, a, b, samples, t);
        __syncthreads();  // the slab is full
        sums.add(s);
        __syncthreads();  // the slab is free
    }
    sums.write(c, antennas);
}

KERNEL covariance_ring(const int8_t* a, const int8_t* b, int* __restrict__ c, int antennas, int samples) {
    __shared__ Slab ring[4];
    WarpSums sums;
    auto request = [&](int t) {
        Slab& s = ring[t / 64 % 4];
        if (t < samples) {
            __pipeline_memcpy_async(&s.a[threadIdx.x % 4][threadIdx.x / 4], slice(a, blockIdx.y, samples, t), 16);
            __pipeline_memcpy_async(&s.b[threadIdx.x % 4][threadIdx.x / 4], slice(b, blockIdx.x, samples, t), 16);
        }
        __pipeline_commit();
    };
    request(0), request(64), request(128);
    for (int t = 0; t < samples; t += 64) {
        __pipeline_wait_prior(2);
        __syncthreads();
        request(t + 192);
        sums.add(ring[t / 64 % 4]);
    }
    sums.write(c, antennas);
}

// Running sums along each row, the first pass of an integral image. One block of 256 threads for each row.

KERNEL scan_doubling(const int* __restrict__ x, int* __restrict__ y, int w) {
    __shared__ int sums[256];
    int t = threadIdx.x, carry = 0;
    for (int i = blockIdx.x * w + t; i < (blockIdx.x + 1) * w; i += 256) {
        int v = sums[t] = x[i];
        __syncthreads();
        for (int d = 1; d < 256; d *= 2) {
            if (t >= d) v += sums[t - d];
            __syncthreads();
            sums[t] = v;
            __syncthreads();
        }
        y[i] = carry + v;
        carry += sums[255];
        __syncthreads();
    }
}

KERNEL scan_shuffles(const int* __restrict__ x, int* __restrict__ y, int w) {
    __shared__ int sums[8];
    int lane = threadIdx.x % 32, warp = threadIdx.x / 32, carry = 0;
    for (int i = blockIdx.x * w + threadIdx.x; i < (blockIdx.x + 1) * w; i += 256) {
        int v = x[i];
        for (int d = 1; d < 32; d *= 2) {
            int before = __shfl_up_sync(~0u, v, d);
            if (lane >= d) v += before;
        }
        if (lane == 31) sums[warp] = v;
        __syncthreads();
        v += carry;
        for (int k = 0; k < 8; k++) v += k < warp ? sums[k] : 0, carry += sums[k];
        y[i] = v;
        __syncthreads();
    }
}

// Stream compaction: the places of the samples above a threshold, in any order.

KERNEL detect_global(IN x, int* __restrict__ places, int* count, int room, float threshold) {
    if (x[TID] <= threshold) return;
    int slot = atomicAdd(count, 1);
    if (slot < room) places[slot] = TID;
}

KERNEL detect_blockwise(IN x, int* __restrict__ places, int* count, int room, float threshold) {
    __shared__ int found, base;
    bool keep = x[TID] > threshold;
    if (threadIdx.x == 0) found = 0;
    __syncthreads();
    int slot = keep ? atomicAdd(&found, 1) : 0;
    __syncthreads();
    if (threadIdx.x == 0) base = atomicAdd(count, found);
    __syncthreads();
    if (keep && base + slot < room) places[base + slot] = TID;
}

// The sum of a column for each key, in a table that is sorted by key.

KERNEL groupby_rows(const int* __restrict__ keys, IN values, float* totals) {
    int key = keys[TID];
    float v = values[TID];
    atomicAdd(&totals[key], v);
}

KERNEL groupby_runs(const int* __restrict__ keys, IN values, float* totals) {
    int key = keys[TID], lane = threadIdx.x % 32;
    float v = values[TID];
    for (int d = 1; d < 32; d *= 2) {
        int later_key = __shfl_down_sync(~0u, key, d);
        float later = __shfl_down_sync(~0u, v, d);
        if (lane + d < 32 && later_key == key) v += later;
    }
    int earlier_key = __shfl_up_sync(~0u, key, 1);
    if (lane == 0 || earlier_key != key) atomicAdd(&totals[key], v);
}

// How often a word of four letters starts in each page of a text. Spare bytes follow the text.

constexpr int PAGE = 4096;

INLINE void search(const uint8_t* __restrict__ text, int* hits, int n, unsigned word) {
    for (int i = TID; i < n; i += gridDim.x * blockDim.x) {
        unsigned here = text[i] | text[i + 1] << 8 | text[i + 2] << 16 | unsigned(text[i + 3]) << 24;
        if (here == word) atomicAdd(&hits[i / PAGE], 1);
    }
}

KERNEL search_narrow(const uint8_t* __restrict__ text, int* hits, int n, unsigned word) { search(text, hits, n, word); }
KERNEL search_bytes(const uint8_t* __restrict__ text, int* hits, int n, unsigned word) { search(text, hits, n, word); }

KERNEL search_uint4(const uint8_t* __restrict__ text, int* hits, int n, unsigned word) {
    for (int i = TID * 16; i < n; i += gridDim.x * blockDim.x * 16) {
        uint4 v = *(const uint4*)&text[i];
        unsigned held[5] = {v.x, v.y, v.z, v.w, *(const unsigned*)&text[i + 16]};
        int found = 0;
#pragma unroll
        for (int k = 0; k < 16; k++) found += __funnelshift_r(held[k / 4], held[k / 4 + 1], k % 4 * 8) == word;
        if (found) atomicAdd(&hits[i / PAGE], found);
    }
}

// The host side.

constexpr int SIDE = 4096, PIXELS = SIDE * SIDE;

// A list whose order is free.
struct Unordered : Result<int> {
    explicit Unordered(size_t n) : Result<int>(n, 0) {}
    void check(const char* name) {
        std::vector<int> list(size);
        must(cudaMemcpy(list.data(), data, size * sizeof(int), cudaMemcpyDeviceToHost));
        std::sort(list.begin(), list.end());
        must(cudaMemcpy(data, list.data(), size * sizeof(int), cudaMemcpyHostToDevice));
        Result<int>::check(name);
    }
};

static void filters() {
    float disc[TAPS][TAPS];
    for (int j = 0; j < TAPS; j++)
        for (int i = 0; i < TAPS; i++) disc[j][i] = 0.02f / (1 + expf(hypotf(i - HALO, j - HALO) - HALO));
    must(cudaMemcpyToSymbol(lens, disc, sizeof disc));
    Buffer<float> image(PIXELS, uniform);
    Result<float> blurred(PIXELS, 1e-5);
    dim3 tiles(SIDE / TILE_W, SIDE / TILE_H);
    RUN(blurred, blur_direct, tiles, dim3(TILE_W, TILE_H), image, blurred, SIDE, SIDE);
    RUN(blurred, blur_tiled, tiles, dim3(TILE_W, TILE_H), image, blurred, SIDE, SIDE);
    RUN(blurred, blur_strips, tiles, dim3(TILE_W, TILE_H / 4), image, blurred, SIDE, SIDE);
    constexpr int side = SIDE / 2;
    Result<float> median(side * side, 0), smooth(side * side, 1e-4);
    dim3 grid(side / 32, side / 8), block(32, 8);
    RUN(median, median_indexed, grid, block, image, median, side, side);
    RUN(median, median_network, grid, block, image, median, side, side);
    RUN(smooth, bilateral_divide, grid, block, image, smooth, side, side, 3.0f, 0.2f);
    RUN(smooth, bilateral_multiply, grid, block, image, smooth, side, side, 3.0f, 0.2f);
    RUN(smooth, bilateral_intrinsic, grid, block, image, smooth, side, side, 3.0f, 0.2f);
    constexpr int to = SIDE / 4 * 3, band = 6;
    Result<float> resized(to * to, 1e-3);
    RUN(resized, resize_32, dim3(to / 32, to / band), 32, image, resized, SIDE, to, band);
    RUN(resized, resize_128, dim3(to / 128, to / band), 128, image, resized, SIDE, to, band);
}

static void cameras() {
    constexpr int w = 2 * SIDE, h = SIDE, pitch = w + 256;
    dim3 block(64, 4);
    Buffer<uint8_t> grey((h + 2) * pitch, [] { return 255 * uniform(); });
    Result<uint8_t> edges(w * h, 0);
    const uint8_t* picture = grey.data + pitch + 128;
    RUN(edges, sobel_double, dim3(w / 64, h / 4), block, picture, edges, w, pitch);
    RUN(edges, sobel_bytes, dim3(w / 64, h / 4), block, picture, edges, w, pitch);
    RUN(edges, sobel_words, dim3(w / 256, h / 4), block, picture, edges, w, pitch);
    Buffer<uint16_t> sensor((h / 2 + 4) * pitch, [] { return 1023 * uniform(); });
    Result<uint8_t> rgba(w * h / 2 * 4, 0);
    const uint16_t* raw = sensor.data + 2 * pitch + 128;
    RUN(rgba, demosaic_pixels, dim3(w / 64, h / 8), block, raw, rgba.as<unsigned>(), w, pitch);
    RUN(rgba, demosaic_pairs, dim3(w / 128, h / 8), block, raw, rgba.as<unsigned>(), w, pitch);
}

static void colours() {
    auto level = [](unsigned pixel, unsigned channel) { return ((pixel * 3 + channel) * 2654435761u >> 8) / 16777216.0f; };
    Buffer<float> mixed(3 * PIXELS, [&, i = 0u]() mutable { return i++, level((i - 1) / 3, (i - 1) % 3); });
    Buffer<float> planes(3 * PIXELS, [&, i = 0u]() mutable { return i++, level((i - 1) % PIXELS, (i - 1) / PIXELS); });
    Result<float> luma(PIXELS, 1e-6);
    RUN(luma, luma_interleaved, PIXELS / 1024, 256, mixed, luma);
    RUN(luma, luma_planar, PIXELS / 1024, 256, planes, planes.data + PIXELS, planes.data + 2 * PIXELS, luma);
}

static void fractals() {
    constexpr int side = SIDE / 2, limit = 1000;
    constexpr float left = -0.7463f, top = 0.1102f, step = 0.005f / side;
    Result<int> times(side * side, 0);
    RUN(times, mandel_lines, dim3(side / 32, side / 4), dim3(32, 4), times, side, left, top, step, limit);
    RUN(times, mandel_patches, dim3(side / 8, side / 16), dim3(8, 16), times, side, left, top, step, limit);
}

static void streams() {
    constexpr int n = 2 * PIXELS;
    Buffer<float> x(n, centred);
    {
        constexpr int w = SIDE / 4, h = 2 * SIDE;
        Result<float> y(n, 1e-6);
        RUN(y, deflicker_reread, dim3(w / 128, h / 2), dim3(128, 2), x.as<float4>(), y.as<float4>(), w, h);
        RUN(y, deflicker_window, dim3(w / 128, h / 8), dim3(128, 2), x.as<float4>(), y.as<float4>(), w, h);
    }
    {
        constexpr int channels = 4 * SIDE, samples = SIDE / 2 - 32;
        Biquad low{0.0675f, 0.1349f, 0.0675f, -1.1430f, 0.4128f, 0, 0};
        Result<float> y(channels * samples, 1e-5);
        RUN(y, biquad_direct, channels / 64, 64, x, y, samples, low);
        RUN(y, biquad_tiled, channels / 64, 64, x, y, samples, low);
        RUN(y, biquad_padded, channels / 64, 64, x, y, samples, low);
        RUN(y, biquad_prefetch, channels / 64, 64, x, y, samples, low);
    }
    {
        Result<float> y(n, 0);
        RUN(y, split_tiled, n / 2048, 256, x, y, n / 4);
        RUN(y, split_padded, n / 2048, 256, x, y, n / 4);
        RUN(y, split_registers, n / 2048, 256, x.as<float4>(), y, n / 4);
    }
    Result<float> db(n / 2, 1e-5), ranked(n / 4, 0);
    RUN(db, decibels_library, n / 2048, 256, x.as<float4>(), db.as<float2>());
    RUN(db, decibels_intrinsic, n / 2048, 256, x.as<float4>(), db.as<float2>());
    RUN(ranked, ranks_blockwide, n / 4 / FRAME, 512, x, ranked);
    RUN(ranked, ranks_warpwide, n / 4 / FRAME, 512, x, ranked);
}

static void arrays() {
    constexpr int antennas = SIDE / 4, samples = 4 * SIDE + 128;
    auto voltage = [] { return 127 * centred(); };
    Buffer<int8_t> a(antennas * samples, voltage), b(antennas * samples, voltage);
    Result<int> c(antennas * antennas, 0);
    dim3 grid(antennas / 64, antennas / 64);
    RUN(c, covariance_dp4a, grid, 256, a, b, c, antennas, samples);
    RUN(c, covariance_wmma, grid, 256, a, b, c, antennas, samples);
    RUN(c, covariance_ring, grid, 256, a, b, c, antennas, samples);
}

static void tables() {
    constexpr int n = PIXELS, groups = n / 64, room = n / 8;
    {
        Buffer<int> x(n, [] { return 255 * uniform(); });
        Result<int> y(n, 0);
        RUN(y, scan_doubling, SIDE, 256, x, y, SIDE);
        RUN(y, scan_shuffles, SIDE, 256, x, y, SIDE);
    }
    Buffer<float> values(n, uniform);
    Buffer<int> counts(2), keys(n, [key = 0]() mutable { return (key += uniform() < 0.005f) < groups ? key : groups - 1; });
    Unordered places(room);
    RUN(places, detect_global, n / 512, 512, values, places, counts.data, room, 0.9f);
    RUN(places, detect_blockwise, n / 512, 512, values, places, counts.data + 1, room, 0.9f);
    Result<float> totals(groups, 1e-4);
    RUN(totals, groupby_rows, n / 256, 256, keys, values, totals);
    RUN(totals, groupby_runs, n / 256, 256, keys, values, totals);
}

static void texts() {
    constexpr int n = 6 * PIXELS;
    constexpr unsigned word = 'e' | 'c' << 8 | 'h' << 16 | 'o' << 24;
    Buffer<uint8_t> text(n + 16, [] { return 'a' + int(16 * uniform()); });
    Result<int> hits(n / PAGE, 0);
    RUN(hits, search_narrow, 64, 1024, text, hits, n, word);
    RUN(hits, search_bytes, 264, 1024, text, hits, n, word);
    RUN(hits, search_uint4, 264, 1024, text, hits, n, word);
}

int main() {
    filters(), cameras(), colours(), fractals(), streams(), arrays(), tables(), texts();
    return mismatches != 0;
}
