"""The call in the user's program that a launch came from."""

from collections.abc import Iterator
from typing import Literal, NamedTuple


class Frame(NamedTuple):
    """One level of the host's call stack at the launch, innermost first."""

    language: Literal["native", "python"]
    function: str
    module: str
    file: str
    line: int

    @property
    def place(self) -> str:
        """Such as `forward (model.py:18)`."""
        return f"{self.function} ({self.file}:{self.line})"


class Argument(NamedTuple):
    """One input of an operator: a tensor, a list of tensors, or a plain value. What was not recorded is empty."""

    shape: tuple[int, ...] = ()
    dtype: str = ""
    """A tensor's type as Python names it, such as `float32` or `bfloat16`."""
    strides: tuple[int, ...] = ()
    value: str = ""
    """A scalar or a list of scalars, as PyTorch prints it."""
    tensors: tuple["Argument", ...] = ()
    """The members of a list of tensors."""


class Call(NamedTuple):
    """One call of a framework's operator. The launches that it made have equal calls."""

    operator: str
    """The bare name, such as `aten::mm`."""
    id: int
    """Tells it from every other call in its report."""
    inputs: tuple[Argument, ...] = ()
    """In the order of the operator's parameters. Empty if shapes were not recorded."""
    outer: "Call | None" = None
    """The call of the operator directly around it."""
    modules: tuple[str, ...] = ()
    """The modules around it, outermost first. A backward call has those of its forward call."""
    frame: Frame | None = None
    """The innermost Python function outside PyTorch itself. A backward call has that of its forward call."""
    is_backward: bool = False
    generated_file: str = ""
    """Where a compiler wrote the source of the kernel that it launches."""

    @property
    def module(self) -> str:
        """The innermost module around it, or an empty string."""
        return self.modules[-1] if self.modules else ""

    def chain(self) -> Iterator["Call"]:
        """Yield this call, and then those around it from the inside out."""
        call: Call | None = self
        while call:
            yield call
            call = call.outer
