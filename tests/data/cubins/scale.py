"""Compiles a small Triton kernel into the cubin that is named. It needs no GPU."""

import sys
from pathlib import Path

import triton
import triton.language as tl
from triton.backends.compiler import GPUTarget
from triton.compiler import ASTSource


@triton.jit
def scale(x):
    offsets = tl.arange(0, 128)
    values = tl.load(x + offsets)
    tl.store(x + offsets, values / tl.sum(values))


parameter = 0 if triton.__version__.startswith("3.1") else "x"
kernel = triton.compile(ASTSource(scale, {parameter: "*fp32"}), target=GPUTarget("cuda", 90, 32))
Path(sys.argv[1]).write_bytes(kernel.asm["cubin"])
