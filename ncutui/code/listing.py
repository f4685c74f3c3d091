"""A launch's instructions and source lines, linked to each other, with their counters and markers."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from ..model import Excess, Launch, Marker, Severity
from . import sass
from .counters import EXECUTED, FIRST_SHOWN, SAMPLES, STALL_PREFIX, Column, Counters
from .disassembler import Disassembly
from .flow import Flow
from .sources import SourceFile, base_name, load_source

# These describe an instruction rather than count something, so a line takes the largest of them.
_NOT_ADDITIVE = re.compile(r"avg_|nway|(_type| bits)$")


class SourceLine(NamedTuple):
    file: SourceFile
    number: int
    text: str | None
    """None where the file was not found."""
    instructions: Sequence[int]

    @property
    def place(self) -> str:
        return f"{self.file.name}:{self.number}"


class Listing:
    """Instructions and lines are named by their index. `lines` holds every line of every file, file after file."""

    def __init__(
        self,
        launch: Launch,
        disassembly: Disassembly,
        embedded: Mapping[str, str],
        markers: Sequence[Marker] = (),
        excesses: Iterable[Excess] = (),
        source_dirs: Sequence[str] = (),
    ) -> None:
        self.launch = launch
        self.instructions, self.problem = disassembly
        self.flow = Flow(self.instructions)
        self.counters = Counters(launch, self.flow)
        self.has_sass = any(instruction.sass for instruction in self.instructions)

        places: defaultdict[str, dict[int, list[int]]] = defaultdict(dict)
        for index, instruction in enumerate(self.instructions):
            if instruction.file and instruction.line:
                places[instruction.file].setdefault(instruction.line, []).append(index)
        for marker in markers:
            if marker.file and marker.line:
                places[marker.file].setdefault(marker.line, [])
        self.files = [load_source(path, embedded, source_dirs) for path in places]
        self.lines: list[SourceLine] = []
        self._file_lines: dict[str, range] = {}
        for file in self.files:
            start = len(self.lines)
            self.lines += _lines_of(file, places[file.path])
            self._file_lines[file.path] = range(start, len(self.lines))
        self._line_index = {(line.file.path, line.number): index for index, line in enumerate(self.lines)}
        self._line_of = np.full(len(self.instructions), len(self.lines))
        for index, line in enumerate(self.lines):
            if line.instructions:
                self._line_of[line.instructions] = index
        self._line_columns: dict[str, Column | None] = {}

        self.instruction_markers: dict[int, list[Marker]] = {}
        self.line_markers: dict[int, list[Marker]] = {}
        self._place_markers(markers)
        for excess in dict.fromkeys(excesses):
            self._mark_excess(excess)

    def line_of(self, instruction: int) -> int | None:
        line = int(self._line_of[instruction])
        return line if line < len(self.lines) else None

    def lines_of(self, file: SourceFile) -> range:
        return self._file_lines[file.path]

    def find_line(self, path: str, number: int | None) -> int | None:
        """A file's name will do for its path."""
        named = (file.path for file in self.files if file.name == path)
        return self._line_index.get((path if path in self._file_lines else next(named, ""), number or 0))

    def offset(self, instruction: int) -> int:
        return self.launch.offset(self.instructions[instruction].address)

    def place(self, instruction: int) -> str:
        """`index.cuh:5`, or the offset where there is no line info."""
        _, _, _, file, line = self.instructions[instruction]
        return f"{base_name(file)}:{line}" if file and line else f"offset {self.offset(instruction):#x}"

    def sass(self, instruction: int) -> str:
        """With a branch's address, which differs in every run, replaced by its offset."""
        text = self.instructions[instruction].sass
        target = self.flow.branch_target(instruction)
        return text if target is None else f"{text[: text.rindex('0x')]}{self.offset(target):#x}"

    def opcode(self, instruction: int) -> str:
        return sass.opcode(self.instructions[instruction].sass)

    def by_instruction(self, name: str) -> Column | None:
        return self.counters.column(name)

    def by_line(self, name: str) -> Column | None:
        if name not in self._line_columns:
            column = self.by_instruction(name)
            combine = np.maximum if _NOT_ADDITIVE.search(name) else np.add
            self._line_columns[name] = None if column is None else self.per_line(column, combine)
        return self._line_columns[name]

    def per_line(self, column: Column, combine: np.ufunc = np.add) -> Column:
        combined = np.zeros(len(self.lines) + 1)  # The last collects instructions that have no line.
        combine.at(combined, self._line_of, column)
        return combined[:-1]

    @property
    def notes(self) -> list[str]:
        """What is missing from the listing, and how to get it."""
        notes = [self.problem] if self.problem else []
        if self.instructions and not self.lines:
            notes.append("No source lines: compile with nvcc -lineinfo.")
        if self.instructions and self.by_instruction(SAMPLES) is None:
            has_counters = self.by_instruction(EXECUTED) is not None
            notes.append(f"No {'stall samples' if has_counters else 'per-line counters'}: profile with ncu --set full.")
        return notes

    def warm_up(self) -> None:
        """Work out the columns that the first frame needs, so that no key waits for them."""
        stalls = [STALL_PREFIX + reason for reason in self.counters.stall_reasons]
        for name in (*stalls, *FIRST_SHOWN):
            self.by_line(name)

    def _place_markers(self, markers: Iterable[Marker]) -> None:
        for marker in markers:
            if marker.address in self.flow.index_of:
                self.instruction_markers.setdefault(self.flow.index_of[marker.address], []).append(marker)
            elif (line := self.find_line(marker.file, marker.line)) is not None:
                self.line_markers.setdefault(line, []).append(marker)

    def _mark_excess(self, pair: Excess) -> None:
        actual, excess = self.by_instruction(pair.actual), self.counters.excess(pair)
        if actual is not None and excess is not None:
            _mark_shares(self.instruction_markers, excess, actual, pair.noun)
            _mark_shares(self.line_markers, self.per_line(excess), self.per_line(actual), pair.noun)


def _lines_of(file: SourceFile, instructions: dict[int, list[int]]) -> list[SourceLine]:
    texts = dict(enumerate(file.lines, 1))
    numbers = sorted(texts.keys() | instructions.keys())
    return [SourceLine(file, number, texts.get(number), instructions.get(number, ())) for number in numbers]


def _mark_shares(markers: dict[int, list[Marker]], excess: Column, actual: Column, noun: str) -> None:
    for index in np.flatnonzero(excess > 0).tolist():
        present = markers.setdefault(index, [])
        if not any(noun in marker.text and "excessive" in marker.text for marker in present):  # As ncu's own do.
            share = 100 * excess[index] / actual[index]
            present.append(Marker(f"{share:.1f}% excessive {noun}", Severity.WARNING))
