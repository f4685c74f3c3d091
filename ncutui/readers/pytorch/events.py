"""The parts of a trace that are read, in the names that Kineto, PyTorch's tracing library, stores them under."""

from msgspec import Raw, Struct, field
from msgspec.json import Decoder

_ABSENT = Raw(b"null")


class Details(Struct, gc=False):
    """An event's `args`. What is bulky stays JSON, since most of it is never looked at."""

    external_id: int = field(default=0, name="External id")
    old_external_id: int = field(default=0, name="external id")
    correlation: int = -1
    """Links work on the GPU to the call of the runtime that issued it."""

    sequence: int = field(default=-1, name="Sequence number")
    forward_thread: int = field(default=0, name="Fwd thread id")
    """Not 0 for a node of the backward pass."""
    shapes: Raw = field(default=_ABSENT, name="Input Dims")
    old_shapes: Raw = field(default=_ABSENT, name="Input dims")
    types: Raw = field(default=_ABSENT, name="Input type")
    strides: Raw = field(default=_ABSENT, name="Input Strides")
    values: Raw = field(default=_ABSENT, name="Concrete Inputs")
    stack: str = field(default="", name="Call stack")
    kernel_file: str = ""

    device: int | None = None
    stream: int | str | None = None
    """ROCm's runtime gives an address."""
    grid: tuple[int, ...] | str = ()
    """Some versions of Inductor give its operator the expression, as text."""
    block: tuple[int, ...] = ()
    registers: int | None = field(default=None, name="registers per thread")
    shared_memory: int | None = field(default=None, name="shared memory")
    size: int | None = field(default=None, name="bytes")


class Event(Struct, gc=False):
    """An event of Chrome's trace format. Times are in microseconds."""

    phase: str = field(name="ph")
    category: str = field(default="", name="cat")
    name: str = ""
    process: int | str = field(default=0, name="pid")
    thread: int | str = field(default=0, name="tid")
    start: float = field(default=0.0, name="ts")
    duration: float = field(default=0.0, name="dur")
    details: Details | None = field(default=None, name="args")


DECODER = Decoder(list[Event], strict=False)
