"""What a library's kernel does with its tensors, as far as that decides whether it can be fused."""

import re
from enum import Enum, auto
from functools import lru_cache

from ..kernel.owner import ATEN, CUDNN, MIOPEN, is_library


class Role(Enum):
    POINTWISE = auto()
    COPY = auto()
    """A cast, a change of layout, or a concatenation."""
    FILL = auto()
    ROW_REDUCTION = auto()
    """Along the contiguous axis, so that one block can finish a row and go on to use the result."""
    COLUMN_REDUCTION = auto()
    """Across rows, as for the gradient of a bias. No block sees a whole column, so it needs a pass of its own."""
    ROW_NORM = auto()
    """Reduces each row and scales it: a layer norm or a softmax."""
    BATCH_NORM = auto()
    SCALING = auto()
    """Applies a batch norm's statistics. In inference they are stored, and this is its only pass."""
    LOSS = auto()
    """Picks one value from each row."""
    PRODUCT = auto()
    """A matrix product or a convolution."""
    TRANSPOSE = auto()
    """A convolution's own change between NCHW and NHWC."""
    MULTI_TENSOR = auto()
    """One operation on each of a list of tensors."""
    OTHER = auto()


FUSIBLE = (
    Role.BATCH_NORM,
    Role.SCALING,
    Role.ROW_NORM,
    Role.LOSS,
    Role.ROW_REDUCTION,
    Role.COLUMN_REDUCTION,
    Role.POINTWISE,
    Role.COPY,
    Role.FILL,
)
"""What a chain can hold. An operator with several kernels has the first of their roles here."""

# The first that matches decides.
_MEMORY_KERNELS = {
    Role.MULTI_TENSOR: r"multi_tensor_apply_kernel",
    Role.OTHER: r"index_elementwise_kernel|scatter_gather|cub::",
    Role.TRANSPOSE: r"nchwToNhwc|nhwcToNchw",
    Role.FILL: r"FillFunctor|distribution_elementwise|elementwise_kernel_with_index",
    Role.COPY: r"copy_kernel_cuda|copy_device_to_device|CatArrayBatchedCopy",
    Role.POINTWISE: r"elementwise_kernel|fused_dropout_kernel|triu_tril_kernel",
    # The second argument is how many results a thread keeps, and only a reduction across rows has several.
    Role.COLUMN_REDUCTION: r"\breduce_kernel<[^,]+, (\(int\))?[248],|GammaBeta",
    Role.ROW_REDUCTION: r"\breduce_kernel<",
    Role.SCALING: r"batch_norm_transform_input|\bbn_fw_inf",
    Role.BATCH_NORM: r"(?i)batch_?norm|\bbn_[fb]w_",
    Role.ROW_NORM: r"(?i)(layer|rms|group)_?norm|softmax_warp|cunn_\w*softmax|RowwiseMoments"
    r"|Compute(Backward)?FusedParams|ComputeInternalGradients",
    Role.LOSS: r"nll_loss",
}
_PATTERNS = {role: re.compile(pattern) for role, pattern in _MEMORY_KERNELS.items()}
_PRODUCT = re.compile(r"(?i)gemm|^nvjet_|Cijk_A|fprop|[dw]grad|convolve|scudnn")
_NOT_A_PRODUCT = re.compile(r"(?i)sdpa|flash|fmha|splitK_?reduce|ReduceSplitK|init_device_workspace")


@lru_cache(maxsize=4096)
def role_of(full_name: str, owner: str, kind: str = "kernel") -> Role:
    """Return the role of a launch. Nothing is known of the user's kernels, and a compiler's are fused already."""
    if kind == "memset":
        return Role.FILL
    if kind == "copy":
        return Role.COPY if "DtoD" in full_name else Role.OTHER
    if owner in (ATEN, CUDNN, MIOPEN):
        for role, pattern in _PATTERNS.items():
            if pattern.search(full_name):
                return role
    if is_library(owner) and _PRODUCT.search(full_name) and not _NOT_A_PRODUCT.search(full_name):
        return Role.PRODUCT
    return Role.OTHER
