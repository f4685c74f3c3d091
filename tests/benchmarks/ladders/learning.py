"""Optimisation ladders in Triton. The kernels of a family compute the same result, and neighbours differ by one change.

Every shape is a multiple of its tile.
"""

import sys

import torch
import triton
import triton.language as tl
from triton.language.extra import libdevice

# Layer normalisation, a program for each row.


@triton.jit
def layer_norm(x, gamma, beta, y, WIDTH: tl.constexpr):
    cols = tl.arange(0, WIDTH)
    at = tl.program_id(0) * WIDTH + cols
    row = tl.load(x + at).to(tl.float32)
    centred = row - tl.sum(row) / WIDTH
    rstd = tl.rsqrt(tl.sum(centred * centred) / WIDTH + 1e-5)
    out = centred * rstd * tl.load(gamma + cols) + tl.load(beta + cols)
    tl.store(y + at, out)


@triton.jit
def tl_norm_one_warp(x, gamma, beta, y, WIDTH: tl.constexpr):
    layer_norm(x, gamma, beta, y, WIDTH)


@triton.jit
def tl_norm_eight_warps(x, gamma, beta, y, WIDTH: tl.constexpr):
    layer_norm(x, gamma, beta, y, WIDTH)


# The gradient of a norm's gain: the sum over rows of dy times the normalised input.


@triton.jit
def tl_gain_grad_each(dy, xhat, out, WIDTH: tl.constexpr, ROWS: tl.constexpr):
    cols = tl.arange(0, WIDTH)
    for r in range(ROWS):
        at = (tl.program_id(0) * ROWS + r) * WIDTH + cols
        term = tl.load(dy + at).to(tl.float32) * tl.load(xhat + at).to(tl.float32)
        tl.atomic_add(out + cols, term, sem="relaxed")


@triton.jit
def tl_gain_grad_summed(dy, xhat, out, WIDTH: tl.constexpr, ROWS: tl.constexpr):
    cols = tl.arange(0, WIDTH)
    total = tl.zeros((WIDTH,), tl.float32)
    for r in range(ROWS):
        at = (tl.program_id(0) * ROWS + r) * WIDTH + cols
        total += tl.load(dy + at).to(tl.float32) * tl.load(xhat + at).to(tl.float32)
    tl.atomic_add(out + cols, total, sem="relaxed")


# Linear layers: y (m x n) = x (m x k) times the transpose of w (n x k). The grid's third axis splits k.


@triton.jit
def linear(x, w, y, n, k, BM: tl.constexpr, BN: tl.constexpr, BK: tl.constexpr, MODE: tl.constexpr, CUTS: tl.constexpr):
    rows = tl.program_id(1) * BM + tl.arange(0, BM)
    cols = tl.program_id(0) * BN + tl.arange(0, BN)
    depth = tl.program_id(2) * BK + tl.arange(0, BK)
    x_at = x + rows[:, None] * k + depth[None, :]
    w_at = w + cols[None, :] * k + depth[:, None]
    acc = tl.zeros((BM, BN), tl.float32)
    for _ in range(k // (BK * CUTS)):
        a = tl.load(x_at)
        b = tl.load(w_at)
        acc = tl.dot(a, b, acc, input_precision=MODE)
        x_at += BK * CUTS
        w_at += BK * CUTS
    y_at = y + rows[:, None] * n + cols[None, :]
    if CUTS == 1:
        tl.store(y_at, acc)
    else:
        tl.atomic_add(y_at, acc, sem="relaxed")


@triton.jit
def tl_linear_ieee(x, w, y, n, k):
    linear(x, w, y, n, k, 128, 64, 32, "ieee", 1)


@triton.jit
def tl_linear_tf32(x, w, y, n, k):
    linear(x, w, y, n, k, 128, 64, 32, "tf32", 1)


@triton.jit
def tl_half_small_tiles(x, w, y, n, k):
    linear(x, w, y, n, k, 64, 32, 64, None, 1)


@triton.jit
def tl_half_one_stage(x, w, y, n, k):
    linear(x, w, y, n, k, 128, 128, 64, None, 1)


@triton.jit
def tl_half_staged(x, w, y, n, k):
    linear(x, w, y, n, k, 128, 128, 64, None, 1)


@triton.jit
def tl_decode_whole(x, w, y, n, k):
    linear(x, w, y, n, k, 16, 64, 128, None, 1)


@triton.jit
def tl_decode_split(x, w, y, n, k):
    linear(x, w, y, n, k, 16, 64, 128, None, 8)


# Attention with a running softmax, 128 queries for each program and heads 64 wide.


@triton.jit
def attend(q, k, v, out, length, scale, BASE_TWO: tl.constexpr):
    head = tl.program_id(1) * length * 64
    dims = tl.arange(0, 64)
    own = head + (tl.program_id(0) * 128 + tl.arange(0, 128))[:, None] * 64 + dims[None, :]
    queries = tl.load(q + own)
    peak = tl.full((128,), float("-inf"), tl.float32)
    mass = tl.zeros((128,), tl.float32)
    acc = tl.zeros((128, 64), tl.float32)
    if BASE_TWO:
        scale *= 1.44269504
    for start in range(0, length, 64):
        keys = head + (start + tl.arange(0, 64)) * 64
        scores = tl.dot(queries, tl.load(k + keys[None, :] + dims[:, None])) * scale
        higher = tl.maximum(peak, tl.max(scores, 1))
        if BASE_TWO:
            weights = tl.exp2(scores - higher[:, None])
            fade = tl.exp2(peak - higher)
        else:
            weights = libdevice.exp(scores - higher[:, None])
            fade = libdevice.exp(peak - higher)
        mass = mass * fade + tl.sum(weights, 1)
        values = tl.load(v + keys[:, None] + dims[None, :])
        acc = tl.dot(weights.to(tl.float16), values, acc * fade[:, None])
        peak = higher
    tl.store(out + own, acc / mass[:, None])


@triton.jit
def tl_attention_exp(q, k, v, out, length, scale):
    attend(q, k, v, out, length, scale, False)


@triton.jit
def tl_attention_exp2(q, k, v, out, length, scale):
    attend(q, k, v, out, length, scale, True)


# SwiGLU. A mask whose bound may be odd keeps the accesses scalar.


@triton.jit
def swiglu(gate, up, y, n):
    at = tl.program_id(0) * 1024 + tl.arange(0, 1024)
    g = tl.load(gate + at, mask=at < n)
    u = tl.load(up + at, mask=at < n)
    tl.store(y + at, g * tl.sigmoid(g) * u, mask=at < n)


@triton.jit(do_not_specialize=["n"])
def tl_swiglu_scalar(gate, up, y, n):
    swiglu(gate, up, y, n)


@triton.jit
def tl_swiglu_wide(gate, up, y, n):
    swiglu(gate, up, y, n)


# A bias for each channel and a squared ReLU, over [token][channel].


@triton.jit
def tl_relu2_by_channel(x, bias, y, channels):
    channel = tl.program_id(0)
    at = (tl.program_id(1) * 1024 + tl.arange(0, 1024)) * channels + channel
    v = tl.maximum(tl.load(x + at) + tl.load(bias + channel), 0.0)
    tl.store(y + at, v * v)


@triton.jit
def tl_relu2_by_token(x, bias, y, channels):
    channel = tl.program_id(0) * 1024 + tl.arange(0, 1024)
    at = tl.program_id(1) * channels + channel
    v = tl.maximum(tl.load(x + at) + tl.load(bias + channel), 0.0)
    tl.store(y + at, v * v)


# The host side.

failures = []


def noise(*shape, dtype=torch.float32):
    return torch.randn(shape, dtype=dtype, device="cuda")


def run(kernel, grid, inputs, want, tolerance, *scalars, **options):
    """Launch once, and compare with `want` to a share of its largest value."""
    name = kernel.__name__
    try:
        got = torch.zeros_like(want)
        kernel[grid](*inputs, got, *scalars, **options)
        worst, largest = got.sub_(want).abs_().max().item(), max(want.max().item(), -want.min().item())
        same = largest > 0 and worst <= tolerance * largest
        print(f"{name:24} {'ok' if same else 'MISMATCH'} ({worst:g} of {largest:g})", flush=True)
    except Exception as error:
        same = False
        print(f"{name:24} FAILED ({error!r})", flush=True)
    if not same:
        failures.append(name)


def norms(rows=4096, width=8192):
    inputs = [noise(*shape, dtype=torch.float16) for shape in [(rows, width), (width,), (width,)]]
    want = torch.nn.functional.layer_norm(inputs[0], (width,), inputs[1], inputs[2])
    run(tl_norm_one_warp, (rows,), inputs, want, 4e-3, width, num_warps=1)
    run(tl_norm_eight_warps, (rows,), inputs, want, 4e-3, width, num_warps=8)


def gain_gradients(rows=32768, width=1024):
    dy, xhat = noise(rows, width, dtype=torch.float16), noise(rows, width, dtype=torch.float16)
    want = dy.float().mul_(xhat).sum(0)
    run(tl_gain_grad_each, (rows // 32,), (dy, xhat), want, 1e-3, width, 32, num_warps=8)
    run(tl_gain_grad_summed, (rows // 32,), (dy, xhat), want, 1e-3, width, 32, num_warps=8)


def float_layers(m=4096, n=2048, k=512):
    x, w = noise(m, k), noise(n, k)
    want = x @ w.T
    run(tl_linear_ieee, (n // 64, m // 128), (x, w), want, 5e-3, n, k, num_warps=8, num_stages=3)
    run(tl_linear_tf32, (n // 64, m // 128), (x, w), want, 5e-3, n, k, num_warps=8, num_stages=3)


def half_layers(m=4096, n=4096, k=4096):
    x, w = noise(m, k, dtype=torch.float16), noise(n, k, dtype=torch.float16)
    want = x @ w.T
    run(tl_half_small_tiles, (n // 32, m // 64), (x, w), want, 4e-3, n, k, num_warps=4, num_stages=3)
    run(tl_half_one_stage, (n // 128, m // 128), (x, w), want, 4e-3, n, k, num_warps=4, num_stages=1)
    run(tl_half_staged, (n // 128, m // 128), (x, w), want, 4e-3, n, k, num_warps=4, num_stages=3)


def decoding(n=2048, k=28672):
    x, w = noise(16, k, dtype=torch.float16), noise(n, k, dtype=torch.float16)
    want = (x @ w.T).float()
    run(tl_decode_whole, (n // 64, 1, 1), (x, w), want, 4e-3, n, k, num_warps=4, num_stages=4)
    run(tl_decode_split, (n // 64, 1, 8), (x, w), want, 4e-3, n, k, num_warps=4, num_stages=4)


def attention(heads=64, length=2048):
    inputs = [noise(1, heads, length, 64, dtype=torch.float16) for _ in range(3)]
    want = torch.nn.functional.scaled_dot_product_attention(*inputs).contiguous()
    run(tl_attention_exp, (length // 128, heads), inputs, want, 1e-2, length, 0.125, num_warps=8, num_stages=3)
    run(tl_attention_exp2, (length // 128, heads), inputs, want, 1e-2, length, 0.125, num_warps=8, num_stages=3)


def activations(tokens=8192, channels=3072):
    x, up, bias = noise(tokens, channels), noise(tokens, channels), noise(channels)
    n = x.numel()
    want = torch.nn.functional.silu(x).mul_(up)
    run(tl_swiglu_scalar, (n // 1024,), (x, up), want, 1e-5, n)
    run(tl_swiglu_wide, (n // 1024,), (x, up), want, 1e-5, n)
    want = (x + bias).relu_().square_()
    run(tl_relu2_by_channel, (channels, tokens // 1024), (x, bias), want, 1e-5, channels)
    run(tl_relu2_by_token, (channels // 1024, tokens), (x, bias), want, 1e-5, channels)


def main():
    torch.manual_seed(0)
    for family in (norms, gain_gradients, float_layers, half_layers, decoding, attention, activations):
        try:
            family()
            torch.cuda.empty_cache()
        except Exception as error:
            failures.append(family.__name__)
            print(f"{family.__name__:24} FAILED ({error!r})", flush=True)
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
