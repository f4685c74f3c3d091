"""Short kernel names that still tell instantiations apart."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from functools import lru_cache
from itertools import zip_longest
from typing import NamedTuple

from ...errors import InputError
from ...model.text import inert

_SHORT_TEMPLATE = 32
_MOST_LISTED = 8
_MAX_HINTS = 3
_NOISE = re.compile(
    r"\(anonymous namespace\)::|<unnamed>::|\b[A-Za-z_]\w*::(?=[A-Za-z_<(])"
    r"|\((?:unsigned |signed )?(?:bool|char|short|int|long(?: long)?)\)(?=-?\d)"
)
_WORD = re.compile(r"\w+")
_BRACKET = re.compile(r"[<>()]")
_CPP_FILLER = ("void", "const", "unsigned", "lambda", "instance", "operator", "array")
_TORCH_WRAPPERS = (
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
    """A different short name for each of these demangled names."""
    families: defaultdict[str, list[str]] = defaultdict(list)
    for full_name in dict.fromkeys(full_names):
        families[split_name(full_name).base].append(full_name)
    names = {full: short for family in families.values() for full, short in _name_family(tuple(family)).items()}
    while collisions := _collisions(names):
        names |= {full: f"{names[full]} [{number}]" for twins in collisions for number, full in enumerate(twins, 1)}
    return names


def full_name_of(typed: str, names: Mapping[str, str], where: str) -> str:
    """The one kernel with this full or short name, or failing that, with this part of a short name."""
    exact = [full for full, short in names.items() if typed in (full, short)]
    found = exact or [full for full, short in names.items() if typed in short]
    if len(found) == 1:
        return found[0]
    candidates = [names[full] for full in found or names]
    listed = ", ".join(candidates[:_MOST_LISTED]) + (", ..." if len(candidates) > _MOST_LISTED else "")
    problem = "several kernels match" if found else "no kernel is named"
    raise InputError(f"{problem} '{inert(typed)}' in {where}, which has: {listed}")


@lru_cache(maxsize=4096)
def split_name(full_name: str) -> NameParts:
    name = _NOISE.sub("", full_name).removeprefix("void ")
    name, arguments = _split_last_group(name, "(", ")")
    return NameParts(*_split_last_group(name, "<", ">"), arguments)


def _split_last_group(name: str, opening: str, closing: str) -> tuple[str, str]:
    if name.endswith(closing):
        depth = 0
        for bracket in reversed([*_BRACKET.finditer(name)]):
            depth += {closing: 1, opening: -1}.get(bracket[0], 0)
            if depth == 0 and bracket.start():
                return name[: bracket.start()], name[bracket.start() :]
    return name, ""


@lru_cache(maxsize=4096)
def _name_family(family: tuple[str, ...]) -> dict[str, str]:
    """Names kernels that share a base name."""
    parts = {full: split_name(full) for full in family}
    usage = Counter(word for part in parts.values() for word in set(_WORD.findall(part.template)))
    hints = {full: _telling_words(part.template, usage)[:1] for full, part in parts.items()}

    def name(full: str) -> str:
        base, template, _ = parts[full]
        if len(template) <= (_SHORT_TEMPLATE if hints[full] else 2 * _SHORT_TEMPLATE):
            return base + template
        return f"{base}<{', '.join(hints[full]) or '…'}>"

    for _ in range(_MAX_HINTS - 1):
        for twins in _collisions({full: name(full) for full in family}):
            for full, word in zip(twins, _first_difference([parts[twin].template for twin in twins]), strict=True):
                hints[full] += [word] if word and word not in hints[full] else []
    names = {full: name(full) for full in family}
    for twins in _collisions(names):  # Overloads, or one name in several namespaces.
        for full, word in zip(twins, _first_difference(twins), strict=True):
            names[full] += f" [{word}]" if word else ""
    return names


def _telling_words(template: str, usage: Counter[str]) -> list[str]:
    """A template's identifiers, those that fewest siblings share first, and the longest among those."""
    words = [word for word in dict.fromkeys(_WORD.findall(template)) if not word.isdigit() and word not in _FILLER]
    return sorted(words, key=lambda word: (usage[word], -len(word)))


def _collisions(names: dict[str, str]) -> list[list[str]]:
    owners: defaultdict[str, list[str]] = defaultdict(list)
    for full, short in names.items():
        owners[short].append(full)
    return [twins for twins in owners.values() if len(twins) > 1]


def _first_difference(texts: list[str]) -> tuple[str, ...]:
    """Each text's word at the first place where they do not all agree."""
    columns = zip_longest(*map(_WORD.findall, texts), fillvalue="")
    return next((words for words in columns if len(set(words)) > 1), ("",) * len(texts))
