"""Optimisation ladders in Triton, from scientific computing. Neighbours agree, and differ by one change."""

import logging
import sys

import torch
import triton
import triton.language as tl

DEVICE = "cuda"
log = logging.getLogger(__name__)
failures = []


# One Adams-Bashforth step from the last two slopes.
@triton.jit
def bashforth(y, slope, previous, out, dt, n, BLOCK: tl.constexpr):
    i = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    inside = i < n
    state = tl.load(y + i, mask=inside)
    now = tl.load(slope + i, mask=inside)
    before = tl.load(previous + i, mask=inside)
    tl.store(out + i, state + dt * (1.5 * now - 0.5 * before), mask=inside)


@triton.jit
def tl_bashforth_small(y, slope, previous, out, dt, n, BLOCK: tl.constexpr):
    bashforth(y, slope, previous, out, dt, n, BLOCK)


@triton.jit
def tl_bashforth_16_warps(y, slope, previous, out, dt, n, BLOCK: tl.constexpr):
    bashforth(y, slope, previous, out, dt, n, BLOCK)


@triton.jit
def tl_bashforth_4_warps(y, slope, previous, out, dt, n, BLOCK: tl.constexpr):
    bashforth(y, slope, previous, out, dt, n, BLOCK)


# Modified Arrhenius rates. The two constants come in a float64 tensor, which promotes the whole expression.
@triton.jit
def tl_arrhenius_promoted(temperature, constants, out, BLOCK: tl.constexpr):
    i = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    exponent = tl.load(constants)
    activation = tl.load(constants + 1)
    t = tl.load(temperature + i)
    rate = tl.exp(exponent * tl.log(t) - activation / t)
    tl.store(out + i, rate)


@triton.jit
def tl_arrhenius_single(temperature, constants, out, BLOCK: tl.constexpr):
    i = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    exponent = tl.load(constants).to(tl.float32)
    activation = tl.load(constants + 1).to(tl.float32)
    t = tl.load(temperature + i)
    rate = tl.exp(exponent * tl.log(t) - activation / t)
    tl.store(out + i, rate)


# The sum of squares of each sensor over a series of snapshots, one snapshot to a row.
@triton.jit
def tl_power_each_row(x, out, sensors, ROWS: tl.constexpr, BLOCK: tl.constexpr):
    column = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    for r in range(ROWS):
        v = tl.load(x + (tl.program_id(1) * ROWS + r) * sensors + column)
        tl.atomic_add(out + column, v * v, sem="relaxed")


@triton.jit
def tl_power_once(x, out, sensors, ROWS: tl.constexpr, BLOCK: tl.constexpr):
    column = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    total = tl.zeros((BLOCK,), tl.float32)
    for r in range(ROWS):
        v = tl.load(x + (tl.program_id(1) * ROWS + r) * sensors + column)
        total += v * v
    tl.atomic_add(out + column, total, sem="relaxed")


# The transpose of a row-major matrix times a vector.
@triton.jit
def tl_gemv_column(a, x, out, rows, columns, ROWS: tl.constexpr):
    column = tl.program_id(0)
    total = tl.zeros((ROWS,), tl.float32)
    for first in range(0, rows, ROWS):
        row = first + tl.arange(0, ROWS)
        entries = tl.load(a + row * columns + column)
        total += entries * tl.load(x + row)
    tl.store(out + column, tl.sum(total, axis=0))


@triton.jit
def tl_gemv_panel(a, x, out, rows, columns, ROWS: tl.constexpr, COLUMNS: tl.constexpr):
    column = tl.program_id(0) * COLUMNS + tl.arange(0, COLUMNS)
    total = tl.zeros((ROWS, COLUMNS), tl.float32)
    for first in range(0, rows, ROWS):
        row = first + tl.arange(0, ROWS)
        entries = tl.load(a + row[:, None] * columns + column[None, :])
        total += entries * tl.load(x + row)[:, None]
    tl.store(out + column, tl.sum(total, axis=0))


# The cross-covariance of two sets of half-precision samples, one sample to a row.
@triton.jit
def tl_covariance_outer(x, y, out, samples, n, TILE: tl.constexpr):
    i = tl.program_id(1) * TILE + tl.arange(0, TILE)
    j = tl.program_id(0) * TILE + tl.arange(0, TILE)
    total = tl.zeros((TILE, TILE), tl.float32)
    for s in range(samples):
        left = tl.load(x + s * n + i[:, None]).to(tl.float32)
        right = tl.load(y + s * n + j[None, :]).to(tl.float32)
        total += left * right
    tl.store(out + i[:, None] * n + j[None, :], total)


@triton.jit
def covariance(x, y, out, samples, n, TILE: tl.constexpr, DEPTH: tl.constexpr):
    i = tl.program_id(1) * TILE + tl.arange(0, TILE)
    j = tl.program_id(0) * TILE + tl.arange(0, TILE)
    total = tl.zeros((TILE, TILE), tl.float32)
    for first in range(0, samples, DEPTH):
        s = first + tl.arange(0, DEPTH)
        left = tl.load(x + s[None, :] * n + i[:, None])
        right = tl.load(y + s[:, None] * n + j[None, :])
        total = tl.dot(left, right, total)
    tl.store(out + i[:, None] * n + j[None, :], total)


@triton.jit
def tl_covariance_1_stage(x, y, out, samples, n, TILE: tl.constexpr, DEPTH: tl.constexpr):
    covariance(x, y, out, samples, n, TILE, DEPTH)


@triton.jit
def tl_covariance_3_stages(x, y, out, samples, n, TILE: tl.constexpr, DEPTH: tl.constexpr):
    covariance(x, y, out, samples, n, TILE, DEPTH)


def run(kernel, grid, inputs, want, *scalars, **options):
    """Launch a kernel once, and compare its output with want, to a share of the largest value."""
    name = kernel.__name__
    try:
        out = torch.zeros(want.shape, dtype=torch.float32, device=DEVICE)
        torch.cuda.empty_cache()
        kernel[grid](*inputs, out, *scalars, **options)
        worst, largest = out.sub_(want).abs_().max().item(), want.abs().max().item()
        same = largest > 0 and worst <= 1e-3 * largest
        print(f"{name:24} {'ok' if same else 'MISMATCH'} ({worst:g} of {largest:g})", flush=True)
    except Exception as error:
        log.exception(name)
        same = False
        print(f"{name:24} FAILED ({error!r})", flush=True)
    if not same:
        failures.append(name)


def integration(n=1 << 24, dt=0.1):
    inputs = [torch.randn(n, device=DEVICE) for _ in range(3)]
    want = inputs[0] + dt * (1.5 * inputs[1] - 0.5 * inputs[2])
    run(tl_bashforth_small, (n // 64,), inputs, want, dt, n, BLOCK=64, num_warps=2)
    run(tl_bashforth_16_warps, (n // 1024,), inputs, want, dt, n, BLOCK=1024, num_warps=16)
    run(tl_bashforth_4_warps, (n // 1024,), inputs, want, dt, n, BLOCK=1024, num_warps=4)


def kinetics(n=1 << 25, exponent=0.7, activation=4200.0):
    t = 600 + 1400 * torch.rand(n, device=DEVICE)
    constants = torch.tensor([exponent, activation], dtype=torch.float64, device=DEVICE)
    want = t.log().mul_(exponent).sub_(t.reciprocal().mul_(activation)).exp_()
    run(tl_arrhenius_promoted, (n // 1024,), (t, constants), want, BLOCK=1024)
    run(tl_arrhenius_single, (n // 1024,), (t, constants), want, BLOCK=1024)


def power(snapshots=16384, sensors=2048):
    x = torch.randn(snapshots, sensors, device=DEVICE)
    want = (x * x).sum(dim=0)
    grid = (sensors // 512, snapshots // 32)
    run(tl_power_each_row, grid, (x,), want, sensors, ROWS=32, BLOCK=512)
    run(tl_power_once, grid, (x,), want, sensors, ROWS=32, BLOCK=512)


def projection(rows=2048, columns=16000):
    a, x = torch.randn(rows, columns, device=DEVICE), torch.randn(rows, device=DEVICE)
    want = (a * x[:, None]).sum(dim=0)
    run(tl_gemv_column, (columns,), (a, x), want, rows, columns, ROWS=128)
    run(tl_gemv_panel, (columns // 32,), (a, x), want, rows, columns, ROWS=128, COLUMNS=32)


def covariances(samples=2048, n=2048):
    x, y = (torch.randn(samples, n, device=DEVICE).half() for _ in range(2))
    want = x.float().T @ y.float()
    grid = (n // 128, n // 128)
    run(tl_covariance_outer, grid, (x, y), want, samples, n, TILE=128, num_warps=8)
    run(tl_covariance_1_stage, grid, (x, y), want, samples, n, TILE=128, DEPTH=64, num_warps=8, num_stages=1)
    run(tl_covariance_3_stages, grid, (x, y), want, samples, n, TILE=128, DEPTH=64, num_warps=8, num_stages=3)


def main():
    torch.manual_seed(0)
    for family in (integration, kinetics, power, projection, covariances):
        try:
            family()
        except Exception as error:
            log.exception(family.__name__)
            failures.append(family.__name__)
            print(f"{family.__name__:24} FAILED ({error!r})", flush=True)
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
