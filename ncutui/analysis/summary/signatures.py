"""A kernel's name in a form that is the same whether ncu demangled it or PyTorch did."""

import re
from functools import lru_cache

_UNNAMED = re.compile(r"(\(anonymous namespace\)|<unnamed>)::")
_LAMBDA = re.compile(r"[{\[]lambda\(([^()]*)\)(?:#(\d+)\}| \(instance (\d+)\)\])")
_INNERMOST_BRACKETS = re.compile(r"\([^()]*\)")
_WORD = re.compile(r"(\d+)[ul]*\b|(\w+)\b(?!::)")
_SPELLINGS = {"true": "1", "false": "0"}
_NOISE = re.compile(r"void|const|operator|auto|T\d+")
_DEEPEST_BRACKETS = 16


@lru_cache(maxsize=4096)
def signature(full_name: str) -> tuple[str, ...]:
    """Return the function's name and its template arguments, as words and numbers without namespaces."""
    name = _UNNAMED.sub("", full_name)
    # ATen picks a kernel's type with lambdas, so their parameters and numbers tell its instances apart.
    name = _LAMBDA.sub(r" \1 \2\3 ", name)
    for _ in range(_DEEPEST_BRACKETS):  # Parameters, which ncu writes as T1 and T2, and the casts that it adds.
        name = _INNERMOST_BRACKETS.sub(" ", name)
    words = [number or _SPELLINGS.get(word, word) for number, word in _WORD.findall(name)]
    return tuple(word for word in words if not _NOISE.fullmatch(word))
