"""Optimisation ladders in Triton for signals and data processing.

The kernels of a family compute the same result, and neighbours differ by one change.
"""

import sys

import torch
import triton
import triton.language as tl

DEVICE = "cuda"
failures = []


# The energy of each of a few long recordings.


@triton.jit
def add_energy(x, energy, length, span, BLOCK: tl.constexpr):
    row = tl.program_id(0)
    start = x + row * length + tl.program_id(1) * span
    total = tl.zeros((BLOCK,), tl.float32)
    for at in range(0, span, BLOCK):
        sample = tl.load(start + at + tl.arange(0, BLOCK))
        total += sample * sample
    tl.atomic_add(energy + row, tl.sum(total), sem="relaxed")


@triton.jit
def tl_energy_rows(x, energy, length, span, BLOCK: tl.constexpr):
    add_energy(x, energy, length, span, BLOCK)


@triton.jit
def tl_energy_spans(x, energy, length, span, BLOCK: tl.constexpr):
    add_energy(x, energy, length, span, BLOCK)


# Each row less its mean, over its standard deviation.


@triton.jit
def tl_zscore_double(x, y, WIDTH: tl.constexpr):
    at = tl.program_id(0) * WIDTH + tl.arange(0, WIDTH)
    row = tl.load(x + at)
    wide = row.to(tl.float64)
    mean = (tl.sum(wide) / WIDTH).to(tl.float32)
    square = (tl.sum(wide * wide) / WIDTH).to(tl.float32)
    tl.store(y + at, (row - mean) * tl.rsqrt(square - mean * mean))


@triton.jit
def tl_zscore_float(x, y, WIDTH: tl.constexpr):
    at = tl.program_id(0) * WIDTH + tl.arange(0, WIDTH)
    row = tl.load(x + at)
    mean = tl.sum(row) / WIDTH
    square = tl.sum(row * row) / WIDTH
    tl.store(y + at, (row - mean) * tl.rsqrt(square - mean * mean))


# Cosine distances between two sets of unit vectors in half precision. The second set is stored by column.


@triton.jit
def cosine_tile(a, b, out, count, dims, TILE: tl.constexpr, STEP: tl.constexpr, WIDEN: tl.constexpr):
    rows = tl.program_id(1) * TILE + tl.arange(0, TILE)
    cols = tl.program_id(0) * TILE + tl.arange(0, TILE)
    dot = tl.zeros((TILE, TILE), tl.float32)
    for start in range(0, dims, STEP):
        along = start + tl.arange(0, STEP)
        left = tl.load(a + rows[:, None] * dims + along[None, :])
        right = tl.load(b + along[:, None] * count + cols[None, :])
        if WIDEN:
            dot = tl.dot(left.to(tl.float32), right.to(tl.float32), dot, input_precision="ieee")
        else:
            dot = tl.dot(left, right, dot)
    tl.store(out + rows[:, None] * count + cols[None, :], 1 - dot)


@triton.jit
def tl_cosine_widened(a, b, out, count, dims, TILE: tl.constexpr, STEP: tl.constexpr):
    cosine_tile(a, b, out, count, dims, TILE, STEP, True)


@triton.jit
def tl_cosine_half(a, b, out, count, dims, TILE: tl.constexpr, STEP: tl.constexpr):
    cosine_tile(a, b, out, count, dims, TILE, STEP, False)


@triton.jit
def tl_cosine_staged(a, b, out, count, dims, TILE: tl.constexpr, STEP: tl.constexpr):
    cosine_tile(a, b, out, count, dims, TILE, STEP, False)


# A spectrogram turned from frames by bins to bins by frames.


@triton.jit
def tl_turn_flat(x, y, FRAMES: tl.constexpr, BINS: tl.constexpr, TILE: tl.constexpr):
    at = tl.program_id(0) * TILE * TILE + tl.arange(0, TILE * TILE)
    power = tl.load(x + at % FRAMES * BINS + at // FRAMES)
    tl.store(y + at, power)


@triton.jit
def tl_turn_tiles(x, y, FRAMES: tl.constexpr, BINS: tl.constexpr, TILE: tl.constexpr):
    frames = tl.program_id(0) * TILE + tl.arange(0, TILE)
    bins = tl.program_id(1) * TILE + tl.arange(0, TILE)
    power = tl.load(x + frames[:, None] * BINS + bins[None, :])
    tl.store(y + bins[:, None] * FRAMES + frames[None, :], tl.trans(power))


# The cumulative distribution of each row of weights.


@triton.jit
def cumulative(x, y, WIDTH: tl.constexpr):
    at = tl.program_id(0) * WIDTH + tl.arange(0, WIDTH)
    weights = tl.load(x + at)
    scale = 1 / tl.sum(weights)
    tl.store(y + at, tl.cumsum(weights, 0) * scale)


@triton.jit
def tl_cdf_one_warp(x, y, WIDTH: tl.constexpr):
    cumulative(x, y, WIDTH)


@triton.jit
def tl_cdf_eight_warps(x, y, WIDTH: tl.constexpr):
    cumulative(x, y, WIDTH)


# A histogram of grey levels.


@triton.jit
def tl_levels_atomic(x, counts, BLOCK: tl.constexpr, LEVELS: tl.constexpr):
    level = tl.load(x + tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)).to(tl.int32)
    tl.atomic_add(counts + level, 1, sem="relaxed")


@triton.jit
def tl_levels_private(x, counts, BLOCK: tl.constexpr, LEVELS: tl.constexpr):
    level = tl.load(x + tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)).to(tl.int32)
    tl.atomic_add(counts + tl.arange(0, LEVELS), tl.histogram(level, LEVELS), sem="relaxed")


# The host side.


def run(kernel, grid, inputs, want, tolerance, *sizes, **options):
    """Launch a kernel once, and compare its output with `want` to a share of the largest value."""
    name = kernel.fn.__name__
    try:
        got = torch.zeros_like(want)
        kernel[grid](*inputs, got, *sizes, **options)
        worst, largest = got.sub_(want).abs_().max().item(), want.max().item()
        same = worst <= tolerance * largest
        print(f"{name:20} {'ok' if same else 'MISMATCH'} ({worst:g} of {largest:g})", flush=True)
    except Exception as error:
        same = False
        print(f"{name:20} FAILED ({error!r})", flush=True)
    if not same:
        failures.append(name)


def energies(rows=32, length=1 << 20, spans=32):
    x = torch.randn(rows, length, device=DEVICE)
    want = x.square().sum(1)
    run(tl_energy_rows, (rows, 1), [x], want, 1e-4, length, length, BLOCK=2048, num_warps=8)
    run(tl_energy_spans, (rows, spans), [x], want, 1e-4, length, length // spans, BLOCK=2048, num_warps=8)


def zscores(rows=16384, width=2048):
    x = torch.rand(rows, width, device=DEVICE)
    want = (x - x.mean(1, keepdim=True)).div_(x.std(1, correction=0, keepdim=True))
    run(tl_zscore_double, (rows,), [x], want, 1e-4, WIDTH=width, num_warps=4)
    run(tl_zscore_float, (rows,), [x], want, 1e-4, WIDTH=width, num_warps=4)


def cosines(count=4096, dims=1024):
    a = torch.nn.functional.normalize(torch.randn(count, dims, device=DEVICE), dim=1).half()
    b = torch.nn.functional.normalize(torch.randn(dims, count, device=DEVICE), dim=0).half()
    want = 1 - a.float() @ b.float()
    grid, shape = (count // 128, count // 128), {"TILE": 128, "STEP": 32, "num_warps": 8}
    run(tl_cosine_widened, grid, [a, b], want, 1e-3, count, dims, num_stages=1, **shape)
    run(tl_cosine_half, grid, [a, b], want, 1e-3, count, dims, num_stages=1, **shape)
    run(tl_cosine_staged, grid, [a, b], want, 1e-3, count, dims, num_stages=4, **shape)


def turns(frames=16384, bins=2048):
    x = torch.rand(frames, bins, device=DEVICE)
    want = x.t().contiguous()
    shape = {"FRAMES": frames, "BINS": bins, "TILE": 64, "num_warps": 8}
    run(tl_turn_flat, (frames * bins // (64 * 64),), [x], want, 0, **shape)
    run(tl_turn_tiles, (frames // 64, bins // 64), [x], want, 0, **shape)


def distributions(rows=4096, width=8192):
    x = torch.rand(rows, width, device=DEVICE)
    want = x.cumsum(1).div_(x.sum(1, keepdim=True))
    run(tl_cdf_one_warp, (rows,), [x], want, 1e-4, WIDTH=width, num_warps=1)
    run(tl_cdf_eight_warps, (rows,), [x], want, 1e-4, WIDTH=width, num_warps=8)


def histograms(pixels=1 << 23, levels=256):
    x = torch.randint(0, levels, (pixels,), device=DEVICE, dtype=torch.uint8)
    want = torch.bincount(x.int(), minlength=levels).int()
    run(tl_levels_atomic, (pixels // 4096,), [x], want, 0, BLOCK=4096, LEVELS=levels, num_warps=8)
    run(tl_levels_private, (pixels // 4096,), [x], want, 0, BLOCK=4096, LEVELS=levels, num_warps=8)


def main():
    torch.manual_seed(1)
    for family in (energies, zscores, cosines, turns, distributions, histograms):
        try:
            family()
            torch.cuda.empty_cache()
        except Exception as error:
            failures.append(family.__name__)
            print(f"{family.__name__:20} FAILED ({error!r})", flush=True)
    return bool(failures)


if __name__ == "__main__":
    sys.exit(int(main()))
