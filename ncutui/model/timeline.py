"""Where the time went, by caller and by the clock."""

from typing import NamedTuple


class CallNode(NamedTuple):
    """A range, scope or kernel. Its figures are its own, without its children's."""

    name: str
    children: tuple["CallNode", ...] = ()
    time: float | None = None
    """In the report's `time_unit`."""
    calls: int = 0
    flops: float | None = None
    bytes: float | None = None
    launch: int | None = None
    """The launch to open for this node, if it is a kernel."""


class Span(NamedTuple):
    """Something that ran on one track (a stream, or a warp of a CTA), in the report's `time_unit`."""

    track: str
    name: str
    start: float
    duration: float
    launch: int | None = None
