"""Where the time went, by caller and by the clock."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Literal, NamedTuple

from .call import Call, Frame


class CallNode(NamedTuple):
    """A range, scope or kernel. Its figures are its own, without its children's."""

    name: str
    children: tuple["CallNode", ...] = ()
    time: float | None = None
    """In the report's `time_unit`."""
    calls: int = 0
    """0 where they were not counted."""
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
    """The launch that it is, or that it ran inside."""
    device: int = 0


class Sync(NamedTuple):
    """A time when the host waited for the GPU, in nanoseconds."""

    name: str
    """The runtime's function, such as `cudaStreamSynchronize`."""
    start: float
    duration: float
    call: Call | None = None
    """The innermost operator that waited."""
    frame: Frame | None = None
    """The innermost Python function outside PyTorch itself."""

    @property
    def end(self) -> float:
        return self.start + self.duration

    @property
    def caller(self) -> str:
        """The outermost of PyTorch's operators, which is the one that the user called, or else whatever waited."""
        if not self.call:
            return self.name
        operators = [call.operator for call in self.call.chain() if call.operator.startswith("aten::")]
        return operators[-1] if operators else self.call.operator


class Gap(NamedTuple):
    """A time before a launch when a GPU ran nothing, in nanoseconds."""

    start: float
    duration: float
    next_launch: int
    cause: Literal["queue", "launch", "sync", "profiler"]
    """Why the next launch came no sooner.

    `queue`: it was already queued, and this is the GPU's own delay. `launch`: the host had yet to issue it.
    `sync`: likewise, because the host had waited for the GPU. `profiler`: the profiler held the host up.
    """
    host: str = ""
    """The operator, range or function that the host spent most of it in."""
    sync: Sync | None = None
    """The wait that emptied the queue."""


class Replay(NamedTuple):
    """An estimate of how a trace would have gone without the profiler, in nanoseconds. Gaps are its busiest GPU's."""

    slowdown: float
    """How many times longer the host is taken to need under the profiler."""
    elapsed: float
    sync_gaps: Sequence[Gap]
    """Those that would follow from the host's waits."""
    dispatch_gaps: Sequence[Gap]
    """Those in which the host would only be issuing launches one by one."""
    loader_gaps: Sequence[Gap]
    """Those in which it would fetch a batch. Their `host` is the DataLoader's range."""
    is_graphed: bool
    """Whether CUDA graphs launch most of the work already."""


def nested(spans: Iterable[Span]) -> Iterator[tuple[Span, Span | None]]:
    """One track's spans in order, each with the one directly around it."""
    around: list[Span] = []
    for span in sorted(spans, key=lambda span: (span.start, -span.duration)):
        while around and not _holds(around[-1], span):
            around.pop()
        yield span, around[-1] if around else None
        around.append(span)


def _holds(outer: Span, inner: Span) -> bool:
    end = outer.start + outer.duration
    return inner.start < end and inner.start + inner.duration <= end
