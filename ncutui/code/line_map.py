"""Which source lines each instruction stands for, and which instructions each line."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..model import Instruction, Marker
from .counters import Column
from .own_lines import OwnPlace, charged_places
from .sources import SourceFile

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


class LineMap:
    """Instructions and lines, each named by its index in `instructions` or `lines`."""

    def __init__(
        self,
        instructions: Sequence[Instruction],
        own_places: Sequence[OwnPlace | None],
        markers: Iterable[Marker],
        load: Callable[[str], SourceFile],
    ) -> None:
        """`load` gives the file at a path. A file is listed if it has code, or one of the `markers`."""
        self.instructions = instructions
        self._own_places = own_places
        self.files: list[SourceFile] = []
        self.lines: list[SourceLine] = []
        """Every line of every file, file after file."""
        self._file_lines: dict[str, range] = {}
        for path, code_by_line in _code_by_file(instructions, own_places, markers).items():
            self._add_file(load(path), code_by_line)
        self._line_index = {(line.file.path, line.number): index for index, line in enumerate(self.lines)}
        self._line_of = self._line_of_each_instruction()
        self._own_line_of = self._own_line_of_each_instruction()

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

    def per_line(self, column: Column, combine: np.ufunc = np.add) -> Column:
        """Return the figures of each line's instructions, combined into one."""
        combined = np.zeros(len(self.lines) + 1)  # The last collects instructions that have no line.
        combine.at(combined, self._line_of, column)
        return combined[:-1]

    def per_line_with_inlined(self, column: Column, combine: np.ufunc) -> Column:
        """Return the same, with inlined code counted for each of its calls too."""
        lines, instructions = self._charges
        combined = np.zeros(len(self.lines))
        combine.at(combined, lines, column[instructions])
        return combined

    def per_own_line(self, column: Column) -> Column:
        """Return the sum of the figures of the instructions that are charged to each line."""
        sums = np.zeros(len(self.lines) + 1)
        np.add.at(sums, self._own_line_of, column)
        return sums[:-1]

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
