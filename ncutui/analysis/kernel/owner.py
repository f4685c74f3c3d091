"""Whose code a kernel is. The user can edit their own; of a library's they can change only the call."""

import re
from functools import lru_cache

from ...model import Launch, Report
from .nvtx_calls import call_of

USER = "user"
TRITON = "triton"
INDUCTOR = "inductor"
ATEN = "aten"
CUDNN = "cudnn"
MIOPEN = "miopen"

_EDITABLE = (USER, TRITON, "thrust")
"""Thrust's kernels are loops around the user's own functors."""

_GENERATION = r"(kepler|maxwell|pascal|volta|turing|ampere|hopper)"

# Each is searched for in the function's name with its namespaces, as anyone's kernel may take a library's types.
_FUNCTIONS = {
    INDUCTOR: r"^triton_((poi|per|red|tem|for|spl|unk|mm|bmm)(_|$)|_?\d|$)",
    "nccl": r"^[nr]ccl(Dev|Sym\w*)?Kernel",
    CUDNN: rf"^cudnn(::|_generated_)|_cudnn$|^(_ZN\d+)?cutlass__\dx_cudnn|"
    rf"^{_GENERATION}_\w*cudnn_|^sm\d+_xmma_(fprop|[dw]grad)|^implicit_convolve",
    "cublas": rf"^nvjet_|^cublas(Lt)?::|^sm\d+_xmma_gemm|^{_GENERATION}_\w*gemm\w*_\d+x\d+_"
    r"|^(gemv2[NT]_kernel\w*|gemvNSP_kernel|gemmk1_kernel|gemmSN_\w+|splitKreduce_kernel|internal::gemvx::kernel)$",
    "cufft": r"^(regular|vector|composite|prime)_fft\w*$|^[sd]p(Radix|Vector)\d+",
    "cusparse": r"^cusparse::",
    "rocblas": r"^(Custom_)?Cijk_|^rocblas_",
    MIOPEN: r"^MIOpen|^miopen|^igemm_(fwd|bwd|wrw)_gtc|^naive_conv_\w*(fwd|bwd|wrw)_n|^SubTensorOpWith"
    r"|^batched_transpose_\d+x\d+_",
    ATEN: r"^(at|at_cuda_detail|c10|pytorch_flash)::|^(native::)?(vectorized|unrolled)_elementwise_kernel$"
    r"|^(softmax_warp_(for|back)ward|elementwise_kernel_with_index|fmha_cutlass[FB]\w+)$",
    "cutlass": r"^cutlass(::|\dx_sm|_\d+_)|^_ZN7cutlass\d",
    "thrust": r"^thrust::|^cub::(\w+::)*(for_each|transform)::",
    "cub": r"^cub::",
}
_PATTERNS = {owner: re.compile(pattern) for owner, pattern in _FUNCTIONS.items()}
_FLASH_ATTENTION = re.compile(r"\bFlash_(fwd|bwd)_kernel_traits<|\bflash::FlashAttn(Fwd|Bwd)Sm\d+<")
_UNNAMED = re.compile(r"\(anonymous namespace\)::|<unnamed>::")
_FUNCTION = re.compile(r"(?:std::enable_if<.*?>::type |void )?([^<(]*)")

# A library's kernels are too many to list, but PyTorch's own operators launch no others.
_OPERATORS = {
    CUDNN: re.compile(r"aten::\w*(cudnn|convolution)"),
    MIOPEN: re.compile(r"aten::miopen"),
    "cublas": re.compile(r"aten::(\w*mm|\w*mv|dot)$"),
    "nccl": re.compile(r"nccl:|record_param_comms$"),
    ATEN: re.compile(r"aten::"),
}


@lru_cache(maxsize=4096)
def owner_of(full_name: str, operator: str = "", *, is_triton: bool = False) -> str:
    """Return `user`, `triton`, or the library that a kernel is from. What cannot be told is the user's."""
    function = _FUNCTION.match(_UNNAMED.sub("", full_name))
    assert function
    for owner, pattern in _PATTERNS.items():
        if pattern.search(function[1]):
            return owner
    if _FLASH_ATTENTION.search(full_name):
        return "flash-attention"
    if is_triton:
        return TRITON
    for owner, pattern in _OPERATORS.items():
        if pattern.match(operator):
            return owner
    return USER


def owner_of_launch(report: Report, launch: Launch) -> str:
    call = call_of(launch)
    return owner_of(launch.full_name, call.operator if call else "", is_triton=report.build(launch).is_triton)


def is_library(owner: str) -> bool:
    return owner not in _EDITABLE
