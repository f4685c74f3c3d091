"""Runs rules on a launch."""

from collections.abc import Callable, Sequence

from ..code.disassembler import Disassembly
from ..model import Code, Launch
from .assessment import Assessment


class RuleBook:
    def __init__(self, paths: Sequence[str] = ()) -> None:
        self.paths = tuple(paths)

    def assess(self, launch: Launch, code: Callable[[], Code], disassembly: Callable[[], Disassembly]) -> Assessment:
        return Assessment(launch)
