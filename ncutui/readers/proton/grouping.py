"""A trace's kernels grouped into a tree by their scopes, and its spans by their tracks."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import TypeVar

from ...model import CallNode, Span
from .sites import Path

_DIGITS = re.compile(r"(\d+)")

Item = TypeVar("Item")


def call_tree(kernels: Iterable[tuple[Path, CallNode]], name: str = "ROOT") -> CallNode:
    """Return the scope of this name, with the kernels at the end of their paths below it."""
    own_kernels, inside = split_level(kernels)
    scopes = [call_tree(its_kernels, scope) for scope, its_kernels in inside.items()]
    return CallNode(name, (*own_kernels, *scopes))


def split_level(items: Iterable[tuple[Path, Item]]) -> tuple[list[Item], defaultdict[str, list[tuple[Path, Item]]]]:
    """Return the items whose path is empty, and the others by its first name, each with the rest of its path."""
    here = []
    inside = defaultdict(list)
    for path, item in items:
        if path:
            inside[path[0]].append((path[1:], item))
        else:
            here.append(item)
    return here, inside


def sorted_by_track(spans: Sequence[Span]) -> list[Span]:
    tracks = sorted({span.track for span in spans}, key=_natural_key)
    places = {track: place for place, track in enumerate(tracks)}
    return sorted(spans, key=lambda span: places[span.track])


def _natural_key(track: str) -> list[str]:
    """Return a key that sorts CTA 2 before CTA 10."""
    return [part.zfill(20) if part.isdigit() else part for part in _DIGITS.split(track)] + [track]
