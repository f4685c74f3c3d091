"""The words in a library kernel's name that tell a person what it does."""

import re

_ATEN = re.compile(r"(void )?(at|native)::|(void )?\w*(elementwise|reduce)_kernel<")
_ATEN_OPERATION = re.compile(r"\b\w+(?:Functor\w*|_functor|Ops|Epilogue|_kernel\w*|_cuda\w*|KernelImpl\w*)\b")
_ATEN_PLUMBING = re.compile(r"gpu_\w*kernel|[AB]UnaryFunctor|BinaryFunctor|distribution_nullary_kernel")
_FOREACH_OPERATION = re.compile(r"\b(plus|minus|multiplies|divides|minimum|maximum|Sqrt|Reciprocal|Neg|Abs)<")

_CUTLASS = re.compile(r"(void )?cutlass(__\w+)?::")
_CUTLASS_OPERATION = re.compile(r"<(\w+)<")
_CUTLASS_TYPE = re.compile(r"\b(half_t|bfloat16_t|tfloat32_t|float_e\dm\d_t|u?int4b_t|signed char|float|double)\b")
_CUTLASS_TILES = (
    re.compile(r"GemmShape<(\d+), (\d+), (\d+)>"),
    re.compile(r"tuple<C<(\d+)>, C<(\d+)>, C<(\d+)> ?>"),
)
_CUTLASS_PASS = re.compile(r"Conv\dd(Fprop|Dgrad|Wgrad)")
# A symbol gives each name after its length, and each number as in `Li64E`.
_CUTLASS_SYMBOL = re.compile(r"_ZN\d+cutlass(?:__\w{1,20}?)?\d+(Kernel2?|device_kernel)I")
_SYMBOL_HINTS = (
    re.compile(r"Conv\dd(Fprop|Dgrad|Wgrad)"),
    re.compile(r"\d(FlashAttn[FB]wd|GemmUniversal|ConvUniversal)"),
    re.compile(r"\d(half_t|bfloat16_t|tfloat32_t|float_e\dm\d_t)"),
    re.compile(r"GemmShapeILi(\d+)ELi(\d+)ELi(\d+)E"),
)
_SMALLEST_TILE = 16
"""A cluster's shape is written as a tile's is, and comes first."""

# rocBLAS's and hipBLASLt's names run to hundreds of characters. These are the layouts, the types and the tile.
_TENSILE = re.compile(r"(Cijk_A[a-z]+_B[a-z]+_[A-Z0-9]+)_(?:\w*?_)?(MT\d+x\d+x\d+)_")

_LONGEST_GENERATED_NAME = 300
"""The patterns below backtrack, and would take minutes over a name that is far longer."""
# Each keeps the operation, the types and the tile.
_BOILERPLATE = (
    (
        re.compile(r"cudnn_generated_\w*?sdpa_sm\d+_flash_(\w+?)_[a-z]*mma_(\w+?)_knob_\d+_(\d+x\d+x\d+)_\w+"),
        r"cudnn_sdpa_\1_\2_\3",
    ),
    (
        re.compile(r"sm\d+_xmma_(fprop|dgrad|wgrad|gemm)_(?:[a-z]+_)*(\w+?)_\w*?tilesize(\d+x\d+x\d+)_\w+"),
        r"xmma_\1_\2_\3",
    ),
)


def operation_words(full_name: str, template: str) -> list[str]:
    """Return what to show of an ATen or CUTLASS kernel's template, which is given without namespaces."""
    if _ATEN.match(full_name):
        return _aten_words(template)
    if _CUTLASS.match(full_name):
        return _cutlass_words(template)
    return []


def without_boilerplate(name: str) -> str:
    """Return a generated kernel's name without the settings that would crowd its operation out of a column."""
    if tensile := _TENSILE.match(name[:_LONGEST_GENERATED_NAME]):
        return "_".join(tensile.groups())
    if symbol := _CUTLASS_SYMBOL.match(name):
        hints = ["x".join(found.groups()) for pattern in _SYMBOL_HINTS if (found := pattern.search(name))]
        return f"{symbol[1]}<{', '.join(hints) or '…'}>"
    if len(name) > _LONGEST_GENERATED_NAME:
        return name
    for pattern, kept in _BOILERPLATE:
        if match := pattern.fullmatch(name):
            return match.expand(kept)
    return name


def _aten_words(template: str) -> list[str]:
    """Return the functor that a generic loop applies."""
    functors = [word for word in _ATEN_OPERATION.findall(template) if not _ATEN_PLUMBING.match(word)]
    return functors[:1] + _FOREACH_OPERATION.findall(template)[:1]


def _cutlass_words(template: str) -> list[str]:
    """Return the operation, the type of its first operand, and its block's tile if it has one."""
    operation = _CUTLASS_PASS.search(template) or _CUTLASS_OPERATION.match(template)
    operand = _CUTLASS_TYPE.search(template)
    shapes = [shape for pattern in _CUTLASS_TILES for shape in pattern.findall(template)]
    tiles = ["x".join(shape) for shape in shapes if max(map(float, shape)) > _SMALLEST_TILE]
    if not (operation and operand):
        return []
    return [operation[1], operand[1], *tiles[:1]]
