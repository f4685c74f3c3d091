"""Short kernel names that still tell instantiations apart."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from functools import lru_cache
from itertools import zip_longest
from typing import NamedTuple

from ...errors import InputError
from ...model.text import inert
from .library_names import operation_words, without_boilerplate

_SHORT_TEMPLATE = 32
"""A template's arguments of up to this length are shown whole."""
_LONGEST_WHOLE_NAME = 160
"""Of a longer generated name, only the setting that tells it from its twins is shown."""
_MOST_LISTED = 8
_MOST_HINTS = 3

_NAMESPACE = r"\(anonymous namespace\)::|<unnamed>::|\b[A-Za-z_]\w*::(?=[A-Za-z_<(])"
_CAST_OF_CONSTANT = r"\((?:unsigned |signed )?(?:bool|char|short|int|long(?: long)?)\)(?=-?\d)"
_NOISE = re.compile(f"{_NAMESPACE}|{_CAST_OF_CONSTANT}")
_WORD = re.compile(r"\w+")
_FLOAT_TYPE = re.compile(r"\b(BFloat16|Half|float|double)\b")
_BRACKET = re.compile(r"[<>()]")
_CPP_FILLER = ("void", "const", "unsigned", "lambda", "instance", "operator", "array")
_TORCH_WRAPPERS = (
    "TensorIterator",
    "TensorIteratorBase",
    "func_wrapper_t",
    "ReduceOp",
    "BinaryFunctor",
    "AUnaryFunctor",
    "BUnaryFunctor",
)
_FILLER = frozenset([*_CPP_FILLER, *_TORCH_WRAPPERS])


class NameParts(NamedTuple):
    base: str
    template: str
    """With its angle brackets."""
    arguments: str


def short_names(full_names: Iterable[str]) -> dict[str, str]:
    """Return a different short name for each of these demangled names."""
    families: defaultdict[str, list[str]] = defaultdict(list)
    for full in dict.fromkeys(full_names):
        families[split_name(full).base].append(full)
    names: dict[str, str] = {}
    for family in families.values():
        names |= _name_family(tuple(family))
    names = _trimmed(names)
    while collisions := _collisions(names):
        for twins in collisions:
            for number, full in enumerate(twins, 1):
                names[full] += f" [{number}]"
    return names


def _trimmed(names: dict[str, str]) -> dict[str, str]:
    """Return the names without a library's boilerplate, but for those that only it tells apart."""
    trimmed = {full: without_boilerplate(short) for full, short in names.items()}
    for twins in _collisions(trimmed):
        settings = _first_difference([names[full].replace("_", " ") for full in twins])
        for full, setting in zip(twins, settings, strict=True):
            if len(names[full]) <= _LONGEST_WHOLE_NAME:
                trimmed[full] = names[full]
            elif setting:
                trimmed[full] += f" [{setting}]"
    return trimmed


def full_name_of(typed: str, names: Mapping[str, str], where: str) -> str:
    """Return the one kernel with this full or short name, or failing that, with this part of a short name."""
    found = [full for full, short in names.items() if typed in (full, short)]
    if not found:
        found = [full for full, short in names.items() if typed in short]
    if len(found) == 1:
        return found[0]
    if found:
        problem = "several kernels match"
        candidates = [names[full] for full in found]
    else:
        problem = "no kernel is named"
        candidates = list(names.values())
    if len(candidates) > _MOST_LISTED:
        candidates[_MOST_LISTED:] = ["..."]
    raise InputError(f"{problem} '{inert(typed)}' in {where}, which has: {', '.join(candidates)}")


@lru_cache(maxsize=4096)
def split_name(full_name: str) -> NameParts:
    """Return the parts of a demangled name, without its namespaces, casts and `void`."""
    name = _NOISE.sub("", full_name).removeprefix("void ")
    name, arguments = _split_last_group(name, "(", ")")
    base, template = _split_last_group(name, "<", ">")
    return NameParts(base.rstrip() or base, template, arguments)


def _split_last_group(name: str, opening: str, closing: str) -> tuple[str, str]:
    """Return what comes before the bracketed group that ends a name, and that group, which may be empty."""
    if not name.endswith(closing):
        return name, ""
    depth = 0
    for bracket in reversed(list(_BRACKET.finditer(name))):
        if bracket[0] == closing:
            depth += 1
        elif bracket[0] == opening:
            depth -= 1
        start = bracket.start()
        if depth == 0 and start > 0:
            return name[:start], name[start:]
    return name, ""


@lru_cache(maxsize=4096)
def _name_family(family: tuple[str, ...]) -> dict[str, str]:
    """Return short names for kernels that share a base name. A few may still be the same."""
    parts = {full: split_name(full) for full in family}
    usage = Counter(word for part in parts.values() for word in set(_WORD.findall(part.template)))
    hints = {
        full: operation_words(full, part.template) or _telling_words(part.template, usage)[:1]
        for full, part in parts.items()
    }

    def hinted_names() -> dict[str, str]:
        return {full: _hinted_name(parts[full], hints[full]) for full in family}

    for twins in _collisions(hinted_names()):
        for full, word in zip(twins, _different_types([parts[full].template for full in twins]), strict=True):
            if word and word not in hints[full]:
                hints[full].append(word)

    for _ in range(_MOST_HINTS - 1):
        for twins in _collisions(hinted_names()):
            words = _first_difference([parts[full].template for full in twins])
            for full, word in zip(twins, words, strict=True):
                if word and word not in hints[full]:
                    hints[full].append(word)

    names = hinted_names()
    for twins in _collisions(names):  # Overloads, or one name in several namespaces.
        for full, word in zip(twins, _first_difference(twins), strict=True):
            if word:
                names[full] += f" [{word}]"
    return names


def _hinted_name(parts: NameParts, hints: list[str]) -> str:
    """Return the base name with its template's arguments, or if those are long, with the hints in their place."""
    if len(parts.template) <= _SHORT_TEMPLATE:
        return parts.base + parts.template
    if hints:
        return f"{parts.base}<{', '.join(hints)}>"
    if len(parts.template) <= 2 * _SHORT_TEMPLATE:  # There is nothing better to show.
        return parts.base + parts.template
    return f"{parts.base}<…>"


def _telling_words(template: str, usage: Counter[str]) -> list[str]:
    """Return a template's identifiers, those that fewest siblings share first, and the longest among those."""
    words = dict.fromkeys(_WORD.findall(template))
    identifiers = [word for word in words if not word.isdigit() and word not in _FILLER]
    return sorted(identifiers, key=lambda word: (usage[word], -len(word)))


def _collisions(names: dict[str, str]) -> list[list[str]]:
    """Return each group of full names that have the same short name."""
    owners: defaultdict[str, list[str]] = defaultdict(list)
    for full, short in names.items():
        owners[short].append(full)
    return [twins for twins in owners.values() if len(twins) > 1]


def _different_types(templates: list[str]) -> list[str]:
    """Return each template's first floating-point type, if they do not all agree. It says more than a tuning does."""
    found = map(_FLOAT_TYPE.search, templates)
    types = [match[0] if match else "" for match in found]
    return types if len(set(types)) > 1 else [""] * len(templates)


def _first_difference(texts: list[str]) -> tuple[str, ...]:
    """Return each text's word at the first place where they do not all agree."""
    for words in zip_longest(*map(_WORD.findall, texts), fillvalue=""):
        if len(set(words)) > 1:
            return tuple(words)
    return ("",) * len(texts)
