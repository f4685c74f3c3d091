"""A launch's code with what was measured of it: counters, loops and markers, by instruction and by line."""

import re
from collections.abc import Iterable, Mapping, Sequence
from difflib import get_close_matches
from functools import cached_property
from pathlib import Path

import numpy as np

from ..model import Excess, Launch, Marker, Severity
from ..model.report import RemoteFile
from ..model.text import inert
from . import sass
from .counters import EXECUTED, FIRST_SHOWN, SAMPLES, STALL_PREFIX, Column, Counters
from .disassembler import Disassembly
from .flow import Flow
from .line_map import LineMap
from .loops import Loop, find_loops
from .own_lines import own_places
from .sources import load_source

# These describe an instruction rather than count something, so a line takes the largest of them.
_NOT_ADDITIVE = re.compile(r"avg_|nway|(_type| bits|live registers)$")


class Listing(LineMap):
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
        self.problem = disassembly.problem
        self.has_sass = any(instruction.sass for instruction in disassembly.instructions)
        self.has_machine_code = self.has_sass or bool(self.problem)
        """Otherwise an instruction only stands for a sampled line, as in Proton's profiles."""
        self.flow = Flow(disassembly.instructions, launch.function_starts)
        self.counters = Counters(launch, self.flow)
        super().__init__(
            disassembly.instructions,
            own_places(self.flow, self.by_instruction(EXECUTED)),
            markers,
            load=lambda path: load_source(path, embedded, source_dirs, report_folder, remote),
        )
        self._line_columns: dict[tuple[str, bool], Column | None] = {}

        self.instruction_markers: dict[int, list[Marker]] = {}
        self.line_markers: dict[int, list[Marker]] = {}
        for marker in markers:
            self._place_marker(marker)
        for excess in dict.fromkeys(excesses):
            self._mark_excess(excess)

    @cached_property
    def loops(self) -> list[Loop]:
        return find_loops(self.flow, self.counters.blocks, self.counters)

    def loop_of(self, instruction: int) -> Loop | None:
        """Return the innermost loop around an instruction."""
        return self._innermost_loops.get(instruction)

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

    @cached_property
    def _innermost_loops(self) -> dict[int, Loop]:
        outer_first = sorted(self.loops, key=lambda loop: loop.depth)
        return {instruction: loop for loop in outer_first for instruction in loop.body}

    def _work_out_by_line(self, name: str, *, with_inlined: bool) -> Column | None:
        column = self.by_instruction(name)
        if column is None:
            return None
        combine = np.maximum if _NOT_ADDITIVE.search(name) else np.add
        if with_inlined:
            return self.per_line_with_inlined(column, combine)
        return self.per_line(column, combine)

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


def _mark_shares(markers: dict[int, list[Marker]], excess: Column, actual: Column, noun: str) -> None:
    """Mark each place that has an excess with its share, unless ncu has marked it so already."""
    for index in np.flatnonzero(excess > 0).tolist():
        present = markers.setdefault(index, [])
        if any(noun in marker.text and "excessive" in marker.text for marker in present):
            continue
        share = 100 * excess[index] / actual[index]
        present.append(Marker(f"{share:.1f}% excessive {noun}", Severity.WARNING))
