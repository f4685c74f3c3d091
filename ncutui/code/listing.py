"""A launch's instructions and source lines, linked to each other, with their counters and markers."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from difflib import get_close_matches
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..model import Excess, Instruction, Launch, Marker, Severity
from ..model.report import RemoteFile
from ..model.text import inert
from . import sass
from .counters import EXECUTED, FIRST_SHOWN, SAMPLES, STALL_PREFIX, Column, Counters
from .disassembler import Disassembly
from .flow import Flow
from .loops import Loop, find_loops
from .own_lines import OwnPlace, charged_places, own_places
from .sources import SourceFile, load_source

# These describe an instruction rather than count something, so a line takes the largest of them.
_NOT_ADDITIVE = re.compile(r"avg_|nway|(_type| bits|live registers)$")

_CodeByLine = dict[int, list[int]]
"""The instructions of a file, by the number of their line."""


class SourceLine(NamedTuple):
    """A line of a file, and the instructions that it compiled to."""

    file: SourceFile
    number: int
    text: str | None
    """None where the file was not found."""
    instructions: Sequence[int]

    @property
    def place(self) -> str:
        return f"{self.file.name}:{self.number}"


class Listing:
    """A launch's code. Instructions and lines are named by their index in `instructions` and `lines`."""

    def __init__(
        self,
        launch: Launch,
        disassembly: Disassembly,
        embedded: Mapping[str, str],
        markers: Sequence[Marker] = (),
        excesses: Iterable[Excess] = (),
        source_dirs: Sequence[str] = (),
        report_folder: Path | None = None,
        remote: RemoteFile | None = None,
    ) -> None:
        self.launch = launch
        self.instructions = disassembly.instructions
        self.problem = disassembly.problem
        self.has_sass = any(instruction.sass for instruction in self.instructions)
        self.has_machine_code = self.has_sass or bool(self.problem)
        """Otherwise an instruction only stands for a sampled line, as in Proton's profiles."""
        self.flow = Flow(self.instructions, launch.function_starts)
        self.counters = Counters(launch, self.flow)
        self._own_places = own_places(self.flow, self.by_instruction(EXECUTED))

        self.files: list[SourceFile] = []
        self.lines: list[SourceLine] = []
        """Every line of every file, file after file."""
        self._file_lines: dict[str, range] = {}
        for path, code_by_line in _code_by_file(self.instructions, self._own_places, markers).items():
            self._add_file(load_source(path, embedded, source_dirs, report_folder, remote), code_by_line)
        self._line_index = {(line.file.path, line.number): index for index, line in enumerate(self.lines)}
        self._line_of = self._line_of_each_instruction()
        self._own_line_of = self._own_line_of_each_instruction()
        self._line_columns: dict[tuple[str, bool], Column | None] = {}

        self.instruction_markers: dict[int, list[Marker]] = {}
        self.line_markers: dict[int, list[Marker]] = {}
        for marker in markers:
            self._place_marker(marker)
        for excess in dict.fromkeys(excesses):
            self._mark_excess(excess)

    def line_of(self, instruction: int) -> int | None:
        line = int(self._line_of[instruction])
        if line == len(self.lines):
            return None
        return line

    def own_line_of(self, instruction: int) -> int | None:
        """Return the innermost line in the user's own files that led to an instruction.

        If all code is a library's, that is its innermost line.
        """
        line = int(self._own_line_of[instruction])
        if line == len(self.lines):
            return None
        return line

    def is_own_line_inferred(self, instruction: int) -> bool:
        """Return whether an instruction's own line is a guess, for want of a record of where it was inlined."""
        own = self._own_places[instruction]
        return own is not None and own.is_inferred

    def charged_to(self, line: int) -> list[int]:
        """Return the instructions whose own line this is."""
        return [int(index) for index in np.flatnonzero(self._own_line_of == line)]

    def chain(self, instruction: int) -> tuple[int, ...]:
        """Return the lines that an instruction is charged to: its own, and then each call that it was inlined at."""
        return self._chains[instruction]

    def with_inlined(self, line: int) -> list[int]:
        """Return a line's instructions, with those that were inlined at it."""
        lines, instructions = self._charges
        return list(instructions[lines == line].tolist())

    def inlined_into(self, line: int) -> list[int]:
        """Return the instructions that are charged to a line, but recorded for another."""
        lines, instructions = self._charges
        charged = instructions[lines == line]
        return list(charged[self._line_of[charged] != line].tolist())

    def has_inlined(self, line: int) -> bool:
        return line in self._call_sites

    @cached_property
    def loops(self) -> list[Loop]:
        return find_loops(self.flow, self.counters.blocks, self.counters)

    def loop_of(self, instruction: int) -> Loop | None:
        """Return the innermost loop around an instruction."""
        return self._innermost_loops.get(instruction)

    def lines_of(self, file: SourceFile) -> range:
        return self._file_lines[file.path]

    def find_line(self, path: str, number: int | None) -> int | None:
        """Return the line of that file and number. A file's name will do for its path."""
        if number is None:
            return None
        if path in self._file_lines:
            return self._line_index.get((path, number))
        for file in self.files:
            if file.name == path:
                return self._line_index.get((file.path, number))
        return None

    def offset(self, instruction: int) -> int:
        return self.launch.offset(self.instructions[instruction].address)

    def place(self, instruction: int) -> str:
        """Return a place such as `index.cuh:5`, or the offset where there is no line info."""
        line = self.line_of(instruction)
        if line is None:
            return f"offset {self.offset(instruction):#x}"
        return self.lines[line].place

    def own_place(self, instruction: int) -> str:
        """Return the place of an instruction's own line, or else its offset."""
        line = self.own_line_of(instruction)
        if line is None:
            return self.place(instruction)
        return self.lines[line].place

    def sass(self, instruction: int) -> str:
        """Return an instruction's text. A branch's address, which differs in every run, becomes its offset."""
        text = self.instructions[instruction].sass
        target = self.flow.branch_target(instruction)
        if target is None:
            return text
        before_address = text[: text.rindex("0x")]
        return f"{before_address}{self.offset(target):#x}"

    def opcode(self, instruction: int) -> str:
        return sass.opcode(self.instructions[instruction].sass)

    def by_instruction(self, name: str) -> Column | None:
        """Return a figure for each instruction, or None if it was not collected."""
        return self.counters.column(name)

    def by_line(self, name: str, *, with_inlined: bool = False) -> Column | None:
        """Return a figure for each line, or None if it was not collected. Inlined code may count for its calls too."""
        key = (name, with_inlined)
        if key not in self._line_columns:
            self._line_columns[key] = self._work_out_by_line(name, with_inlined=with_inlined)
        return self._line_columns[key]

    def per_line(self, column: Column, combine: np.ufunc = np.add) -> Column:
        """Return the figures of each line's instructions, combined into one."""
        combined = np.zeros(len(self.lines) + 1)  # The last collects instructions that have no line.
        combine.at(combined, self._line_of, column)
        return combined[:-1]

    def per_own_line(self, column: Column) -> Column:
        """Return the sum of the figures of the instructions that are charged to each line."""
        sums = np.zeros(len(self.lines) + 1)
        np.add.at(sums, self._own_line_of, column)
        return sums[:-1]

    @property
    def notes(self) -> list[str]:
        """What is missing from the listing, and how to get it."""
        notes = []
        if self.problem:
            notes.append(self.problem)
        if not self.instructions:
            return notes
        if not self.lines:
            notes.append("No source lines: compile with nvcc -lineinfo.")
        if self.by_instruction(SAMPLES) is not None:
            return notes
        if self.by_instruction(EXECUTED) is None:
            notes.append("No per-line counters: profile with ncu --set full.")
        else:
            notes.append("No stall samples: profile with ncu --set full.")
        return notes

    def notes_on_metrics(self, names: Iterable[str]) -> list[str]:
        """Return a note for each of these metrics that has no value for any instruction."""
        notes = []
        for name in names:
            if name not in self.counters.names:
                similar = get_close_matches(name, self.counters.names, n=1)
                hint = f"; did you mean {similar[0]}?" if similar else "."
                notes.append(f"{inert(name)} was not collected for each instruction{hint}")
        return notes

    def warm_up(self) -> None:
        """Work out the columns that the first frame needs, so that no key waits for them."""
        stalls = [STALL_PREFIX + reason for reason in self.counters.stall_reasons]
        for name in (*stalls, *FIRST_SHOWN):
            self.by_line(name, with_inlined=True)
        self.loop_of(0)
        self.has_inlined(0)

    def _add_file(self, file: SourceFile, code_by_line: _CodeByLine) -> None:
        start = len(self.lines)
        texts = dict(enumerate(file.lines, 1))
        for number in sorted(texts.keys() | code_by_line.keys()):
            self.lines.append(SourceLine(file, number, texts.get(number), code_by_line.get(number, ())))
        self.files.append(file)
        self._file_lines[file.path] = range(start, len(self.lines))

    def _line_of_each_instruction(self) -> NDArray[np.intp]:
        """Return each instruction's line, which is one past the last for an instruction that has none."""
        line_of = np.full(len(self.instructions), len(self.lines))
        for index, line in enumerate(self.lines):
            if line.instructions:
                line_of[line.instructions] = index
        return line_of

    def _own_line_of_each_instruction(self) -> NDArray[np.intp]:
        own_line_of = np.full(len(self.instructions), len(self.lines))
        for index, own in enumerate(self._own_places):
            if own is not None:
                own_line_of[index] = self._line_index[own.place]
        return own_line_of

    @cached_property
    def _chains(self) -> list[tuple[int, ...]]:
        known: dict[object, tuple[int, ...]] = {}
        chains = []
        for instruction, own in zip(self.instructions, self._own_places, strict=True):
            key = (instruction.file, instruction.line, instruction.inlined_at, own)
            if key not in known:
                known[key] = tuple(self._line_index[place] for place in charged_places(instruction, own))
            chains.append(known[key])
        return chains

    @cached_property
    def _charges(self) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
        """Every pair of a line and an instruction that is charged to it."""
        lines = [line for chain in self._chains for line in chain]
        instructions = np.repeat(np.arange(len(self._chains)), [len(chain) for chain in self._chains])
        return np.array(lines, dtype=np.intp), instructions

    @cached_property
    def _call_sites(self) -> set[int]:
        lines, instructions = self._charges
        return set(lines[lines != self._line_of[instructions]].tolist())

    @cached_property
    def _innermost_loops(self) -> dict[int, Loop]:
        outer_first = sorted(self.loops, key=lambda loop: loop.depth)
        return {instruction: loop for loop in outer_first for instruction in loop.body}

    def _work_out_by_line(self, name: str, *, with_inlined: bool) -> Column | None:
        column = self.by_instruction(name)
        if column is None:
            return None
        combine = np.maximum if _NOT_ADDITIVE.search(name) else np.add
        if not with_inlined:
            return self.per_line(column, combine)
        lines, instructions = self._charges
        combined = np.zeros(len(self.lines))
        combine.at(combined, lines, column[instructions])
        return combined

    def _place_marker(self, marker: Marker) -> None:
        if marker.address in self.flow.index_of:
            instruction = self.flow.index_of[marker.address]
            self.instruction_markers.setdefault(instruction, []).append(marker)
            return
        line = self.find_line(marker.file, marker.line)
        if line is not None:
            self.line_markers.setdefault(line, []).append(marker)

    def _mark_excess(self, pair: Excess) -> None:
        actual = self.by_instruction(pair.actual)
        excess = self.counters.excess(pair)
        if actual is None or excess is None:
            return
        _mark_shares(self.instruction_markers, excess, actual, pair.noun)
        _mark_shares(self.line_markers, self.per_line(excess), self.per_line(actual), pair.noun)


def _code_by_file(
    instructions: Sequence[Instruction], charged: Iterable[OwnPlace | None], markers: Iterable[Marker]
) -> dict[str, _CodeByLine]:
    """Return the lines that have code, are charged with some or have a marker, by the path of their file."""
    files: defaultdict[str, _CodeByLine] = defaultdict(dict)
    for index, instruction in enumerate(instructions):
        if instruction.file and instruction.line:
            files[instruction.file].setdefault(instruction.line, []).append(index)
    for own in filter(None, charged):
        files[own.place.file].setdefault(own.place.line, [])
    for call in dict.fromkeys(call for instruction in instructions for call in instruction.inlined_at):
        if call.line > 0:
            files[call.file].setdefault(call.line, [])
    for marker in markers:
        if marker.file and marker.line:
            files[marker.file].setdefault(marker.line, [])
    return files


def _mark_shares(markers: dict[int, list[Marker]], excess: Column, actual: Column, noun: str) -> None:
    """Mark each place that has an excess with its share, unless ncu has marked it so already."""
    for index in np.flatnonzero(excess > 0).tolist():
        present = markers.setdefault(index, [])
        if any(noun in marker.text and "excessive" in marker.text for marker in present):
            continue
        share = 100 * excess[index] / actual[index]
        present.append(Marker(f"{share:.1f}% excessive {noun}", Severity.WARNING))
