"""What a library's matrix product or convolution computes with, as its kernel's name and its operands tell."""

import re
from collections.abc import Iterator
from enum import Enum, auto
from functools import lru_cache

from .dispatch import Dispatch
from .program import Program
from .roles import Role
from .tensors import Product, product_of


class Arithmetic(Enum):
    FP32 = auto()
    """On the ordinary pipes."""
    TF32 = auto()
    OTHER = auto()


_TF32 = re.compile(r"tf32|tensorop_s1688(gemm|fprop|[dw]grad)_(?!b?f16|optimized_b?f16)")
_FP32 = re.compile(r"(?<![a-z])sgemm|simt_s(fprop|[dw]grad)|_scudnn_|f32f32_f32f32_f32")
_HALF_OPERANDS = re.compile(r"fp16_s(gemm|cudnn)|sgemm_b?f(p)?16|__half|bfloat16")


def open_products(program: Program) -> Iterator[Dispatch]:
    """Yield the products that have no advice yet, and whose time is more than the cost of a launch."""
    for launch in program.launches:
        if launch.role is Role.PRODUCT and program.is_open(launch) and working_ns(program, launch) > program.fixed_ns:
            yield launch


def dimensions(launch: Dispatch) -> Product | None:
    return product_of(launch.call) if launch.call else None


def working_ns(program: Program, launch: Dispatch) -> float:
    """Return the part of a launch's time that a fix can shorten."""
    return (launch.duration_ns or 0) - program.fixed_ns


def saved_by(program: Program, launch: Dispatch, speedup: float) -> float:
    """Return the time saved if a product's arithmetic is so much faster. Its operands must still cross memory."""
    rate = program.rates.at(launch.bytes or 0)
    memory_ns = (launch.bytes or 0) / rate if rate else 0
    working = working_ns(program, launch)
    return max(0, working - max(working / speedup, memory_ns))


@lru_cache(maxsize=1024)
def arithmetic_of(full_name: str) -> Arithmetic:
    if _TF32.search(full_name):
        return Arithmetic.TF32
    if _FP32.search(full_name) and not _HALF_OPERANDS.search(full_name):
        return Arithmetic.FP32
    return Arithmetic.OTHER
