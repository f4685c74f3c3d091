"""Optimisation ladders in Triton of the kernels that tutorials go through.

The kernels of a family compute the same result, and neighbours differ by one change.
"""

import sys

import torch
import triton
import triton.language as tl

DEVICE = "cuda"
failures = []


# The sum of two vectors.


@triton.jit
def add(x, y, z, n, BLOCK: tl.constexpr):
    at = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    left = tl.load(x + at, mask=at < n)
    right = tl.load(y + at, mask=at < n)
    tl.store(z + at, left + right, mask=at < n)


@triton.jit
def tl_add_128(x, y, z, n, BLOCK: tl.constexpr):
    add(x, y, z, n, BLOCK)


@triton.jit
def tl_add_1024(x, y, z, n, BLOCK: tl.constexpr):
    add(x, y, z, n, BLOCK)


@triton.jit
def tl_add_4096(x, y, z, n, BLOCK: tl.constexpr):
    add(x, y, z, n, BLOCK)


# A matrix product in bfloat16.


@triton.jit
def matmul(a, b, c, n, depth, TILE: tl.constexpr, STEP: tl.constexpr):
    rows = tl.program_id(1) * TILE + tl.arange(0, TILE)
    columns = tl.program_id(0) * TILE + tl.arange(0, TILE)
    steps = tl.arange(0, STEP)
    total = tl.zeros((TILE, TILE), tl.float32)
    for base in range(0, depth, STEP):
        left = tl.load(a + rows[:, None] * depth + (base + steps)[None, :])
        right = tl.load(b + (base + steps)[:, None] * n + columns[None, :])
        total = tl.dot(left, right, total)
    tl.store(c + rows[:, None] * n + columns[None, :], total.to(tl.bfloat16))


@triton.jit
def tl_matmul_32(a, b, c, n, depth, TILE: tl.constexpr, STEP: tl.constexpr):
    matmul(a, b, c, n, depth, TILE, STEP)


@triton.jit
def tl_matmul_128(a, b, c, n, depth, TILE: tl.constexpr, STEP: tl.constexpr):
    matmul(a, b, c, n, depth, TILE, STEP)


@triton.jit
def tl_matmul_staged(a, b, c, n, depth, TILE: tl.constexpr, STEP: tl.constexpr):
    matmul(a, b, c, n, depth, TILE, STEP)


# The softmax over a vocabulary, with a whole row in registers.


@triton.jit
def softmax(x, y, width, BLOCK: tl.constexpr):
    columns = tl.arange(0, BLOCK)
    at = tl.program_id(0) * width + columns
    row = tl.load(x + at, mask=columns < width, other=-float("inf"))
    weights = tl.exp(row - tl.max(row))
    tl.store(y + at, weights / tl.sum(weights), mask=columns < width)


@triton.jit
def tl_softmax_4_warps(x, y, width, BLOCK: tl.constexpr):
    softmax(x, y, width, BLOCK)


@triton.jit
def tl_softmax_16_warps(x, y, width, BLOCK: tl.constexpr):
    softmax(x, y, width, BLOCK)


def run(kernel, grid, inputs, want, tolerance, *sizes, **options):
    got = torch.zeros_like(want)
    kernel[grid](*inputs, got, *sizes, **options)
    worst = (got.float() - want.float()).abs().max().item()
    largest = want.abs().max().item()
    is_same = worst <= tolerance * largest
    if not is_same:
        failures.append(kernel.__name__)
    print(f"{kernel.__name__:20} {'ok' if is_same else 'MISMATCH'} ({worst:g} of {largest:g})", flush=True)


def sums(n=1 << 25):
    x, y = torch.rand(n, device=DEVICE), torch.rand(n, device=DEVICE)
    for kernel, block in ((tl_add_128, 128), (tl_add_1024, 1024), (tl_add_4096, 4096)):
        run(kernel, (n // block,), [x, y], x + y, 0, n, BLOCK=block)


def products(m=8192, n=3072, depth=1536):
    a = torch.randn(m, depth, device=DEVICE).bfloat16()
    b = torch.randn(depth, n, device=DEVICE).bfloat16()
    want = a @ b
    for kernel, tile, stages in ((tl_matmul_32, 32, 1), (tl_matmul_128, 128, 1), (tl_matmul_staged, 128, 3)):
        run(kernel, (n // tile, m // tile), [a, b], want, 1e-2, n, depth, TILE=tile, STEP=64, num_stages=stages)


def softmaxes(rows=1024, width=32000):
    x = torch.randn(rows, width, device=DEVICE)
    want = x.softmax(1)
    run(tl_softmax_4_warps, (rows,), [x], want, 1e-4, width, BLOCK=32768, num_warps=4)
    run(tl_softmax_16_warps, (rows,), [x], want, 1e-4, width, BLOCK=32768, num_warps=16)


def main():
    torch.manual_seed(1)
    for family in (sums, products, softmaxes):
        family()
        torch.cuda.empty_cache()
    return bool(failures)


if __name__ == "__main__":
    sys.exit(int(main()))
