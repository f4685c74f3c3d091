"""Gives a launch's instructions: their text from ncu-report, and the rest from the module's cubin."""

import sys
import threading
from collections import OrderedDict
from collections.abc import Hashable
from typing import NamedTuple

from ..model import Binary, Code, Instruction, Launch
from ..model.text import inert, inert_lines
from . import child, nsight
from .annotation import annotated
from .decoder import Decoder, NotInstalledError
from .scoreboards import INSTRUCTION_BYTES

_CACHED_INSTRUCTIONS = 150_000
_UNDECODED = ("???", "N/A")
_NO_CODE = (
    "This profile holds no code for this launch. For source and SASS, use `ncutui profile`, or z on a trace; "
    "for a Triton kernel's Python lines alone, `ncutui proton --mode pcsampling`."
)
_NO_NCU_REPORT = f"SASS, live registers and loops need NVIDIA's ncu-report: {nsight.NO_NCU_REPORT}."
_TOO_OLD = (
    "This ncu-report cannot decode SASS older than Turing. For Volta: "
    "pip install --target old ncu-report==2025.3.1, then run with PYTHONPATH=old/ncu_report"
)


class Disassembly(NamedTuple):
    """A launch's instructions, in the order of their addresses."""

    instructions: tuple[Instruction, ...] = ()
    problem: str = ""
    """Why instructions are missing or unreadable, and what to do about it."""


class Disassembler:
    """Decodes one function at a time, and remembers recent functions. Safe to call from any thread."""

    def __init__(self) -> None:
        self.descriptions: dict[str, str] = {}
        """The description of every metric seen so far, by name. Reports do not store them."""
        self._cache: OrderedDict[Hashable, Disassembly] = OrderedDict()
        self._turn = threading.Lock()
        self._decoder = Decoder()

    def disassemble(self, launch: Launch, code: Code) -> Disassembly:
        """Return a launch's instructions, or why there are none."""
        if code.instructions:
            return Disassembly(code.instructions)
        if code.standalone is None:
            return Disassembly(problem=_NO_CODE)
        known = self._cache.get(code.key)
        if known is not None:
            return known
        with self._turn:
            if code.key in self._cache:  # Another thread asked for it meanwhile.
                return self._cache[code.key]
            try:
                disassembly = self._decode(launch, code.standalone(), code.binary())
            except OSError as error:  # Not remembered: the next try may work.
                return Disassembly(problem=f"The disassembler failed: {error.strerror or error}.")
            self._remember(code.key, disassembly)
            return disassembly

    def stop(self) -> None:
        """End the child process, if there is one."""
        self._decoder.stop()

    def _remember(self, key: Hashable, disassembly: Disassembly) -> None:
        room = _CACHED_INSTRUCTIONS - len(disassembly.instructions)
        while self._cache and self._cached_instructions() > room:
            self._cache.popitem(last=False)
        self._cache[key] = disassembly

    def _cached_instructions(self) -> int:
        return sum(len(kept.instructions) for kept in self._cache.values())

    def _decode(self, launch: Launch, report: bytes, binary: Binary | None) -> Disassembly:
        try:
            answer = self._decoder.decode(report, launch.function_starts)
        except NotInstalledError:
            return Disassembly(_without_sass(launch, binary), _NO_NCU_REPORT)
        self.descriptions |= {name: inert_lines(text) for name, text in answer["descriptions"].items() if text}
        instructions = tuple(_instruction(row) for row in answer["instructions"])
        if not instructions:
            return Disassembly(problem="The report holds no readable code for this launch.")
        if binary:
            start = min(launch.function_starts, default=instructions[0].address)
            instructions = annotated(instructions, binary, start)
        if all(instruction.sass.startswith(_UNDECODED) for instruction in instructions):
            return Disassembly(tuple(each._replace(sass="") for each in instructions), _TOO_OLD)
        return Disassembly(instructions)


def _instruction(row: child.Row) -> Instruction:
    address, sass, ptx, file, line = row
    return Instruction(address, _one_line(sass), _one_line(ptx), sys.intern(inert(file)), line)


def _one_line(text: str) -> str:
    return inert(" ".join(text.split()))


def _without_sass(launch: Launch, binary: Binary | None) -> tuple[Instruction, ...]:
    """Return the instructions as far as the cubin tells: with their lines, which is enough for the source view."""
    if binary is None or not binary.provenances or not launch.function_starts:
        return ()
    start = min(launch.function_starts)
    addresses = range(start, start + len(binary.machine_code), INSTRUCTION_BYTES)
    return annotated([Instruction(address) for address in addresses], binary, start)
