"""Keeps the source pane and the SASS pane on the same place in a listing, and moves them together."""

from collections.abc import Callable, Sequence
from functools import partial

from rich.text import Text

from ncutui.analysis.engine.blame import blamed_spot
from ncutui.analysis.kernel.code_view import CodeView
from ncutui.code.listing import Listing, SourceLine
from ncutui.code.spots import Spot, at_instruction, at_line, awaited, by_heat, opening_spot
from ncutui.errors import InputError
from ncutui.render import style
from ncutui.render.code.columns import PRESETS, metric_column
from ncutui.render.code.explanations import describe
from ncutui.render.code.table import code_text
from ncutui.render.page import Page, Prose, ToLine, ToProblem, ToSource

from .code_pane import CodePane


class LinkedCode:
    def __init__(
        self, listing: Listing, explain: Callable[[list[Text]], None], focus: Callable[[CodePane], None]
    ) -> None:
        self._listing = listing
        self._explain = explain
        self._focus = focus
        self._source, self._sass = CodePane(), CodePane()
        self.panes = [pane for pane, has in ((self._source, listing.lines), (self._sass, listing.has_sass)) if has]
        self.lead = self.panes[0]
        self._spot = Spot()
        self._history: list[tuple[Spot, CodePane]] = []
        self._makers = list(PRESETS["overview"])
        self._marked_only = self._with_ptx = False
        self._sass.title = "SASS"
        for pane in self.panes:
            pane.on_move, pane.on_choose = partial(self._follow, pane), self._go_deeper
            pane.placeholder = "Nothing is marked. Press M to show all."
        self._set_columns()

    def open_at(self, goal: ToSource | None) -> bool:
        """Says whether the goal was found. Without one it opens on the hottest marked line."""
        listing, spot = self._listing, None
        if isinstance(goal, ToProblem):
            spot = blamed_spot(listing, goal.problem)
        elif isinstance(goal, ToLine):
            line = listing.find_line(goal.file, goal.number)
            spot = None if line is None else at_line(listing, line)
        elif goal and goal.address in listing.flow.index_of:
            spot = at_instruction(listing, listing.flow.index_of[goal.address])
        self._show(spot or opening_spot(listing))
        return goal is None or spot is not None

    def lead_with(self, pane: object) -> None:
        self.lead = self._sass if pane is self._sass else self._source
        self._describe()

    def current_line(self) -> SourceLine:
        if self._spot.line is None:
            raise InputError("this instruction has no source line: compile with nvcc -lineinfo")
        return self._listing.lines[self._spot.line]

    def sentences(self) -> list[Text]:
        """The current place, then what the counters say of it."""
        listing, (line, instruction), by_line = self._listing, self._spot, self.lead is self._source
        index = line if by_line else instruction
        if index is None:
            return []
        place = listing.lines[index].place if by_line else listing.place(index)
        return [Text(place, f"bold {style.ACCENT}"), *describe(CodeView(listing, by_line), index)]

    def explanation(self) -> Page:
        """The code too, as its pane may cut it off."""
        side, index = CodeView(self._listing, self.lead is self._source), self.lead.current
        place, *sentences = self.sentences() or [Text()]
        return [Prose(place), *([] if index is None else [Prose(code_text(side, index))]), *map(Prose, sentences)]

    def step_by_heat(self, step: int) -> str:
        by_line = self.lead is self._source
        places = by_heat(self._listing, by_line=by_line)
        if not places:
            return "Nothing is marked or sampled."
        here = self._spot.line if by_line else self._spot.instruction
        rank = (places.index(here) + step) % len(places) if here in places else 0
        self._show((at_line if by_line else at_instruction)(self._listing, places[rank]))
        return f"{rank + 1} of {len(places)}, by heat"

    def go_to_awaited(self) -> str:
        listing, waiting = self._listing, self._spot.instruction
        if self.lead is self._source and self._spot.line is not None:
            waiting = at_line(listing, self._spot.line, marked_first=False).instruction
        producer = None if waiting is None else awaited(listing, waiting)
        if waiting is None or producer is None:
            return "No earlier instruction writes a register that this one reads."
        self._jump(at_instruction(listing, producer), self.lead)
        waiter = f"{listing.opcode(waiting)} at {listing.place(waiting)}"
        return f"Inferred: the {waiter} waits for this {listing.opcode(producer)}."

    def go_back(self) -> bool:
        if not self._history:
            return False
        spot, pane = self._history.pop()
        self._focus(pane)
        self._show(spot)
        return True

    def step_file(self, step: int) -> None:
        listing = self._listing
        if len(listing.files) < 2:
            raise InputError("this kernel has no other source file")
        current = listing.lines[self._source.current or 0].file
        file = listing.files[(listing.files.index(current) + step) % len(listing.files)]
        lines = listing.lines_of(file)
        self._marked_only = False
        self._show(at_line(listing, next((line for line in lines if listing.lines[line].instructions), lines[0])))

    def toggle_marked_only(self) -> None:
        self._marked_only = not self._marked_only
        self._show(self._spot, narrow=True)
        self._follow(self.lead)

    def toggle_ptx(self) -> None:
        if not any(instruction.ptx for instruction in self._listing.instructions):
            raise InputError("the report has no PTX for this kernel: compile with nvcc -lineinfo")
        self._with_ptx = not self._with_ptx
        self._set_columns()

    def use_preset(self, name: str) -> None:
        self._makers = list(PRESETS[name])
        self._set_columns()

    def add_column(self, label: str, name: str) -> None:
        column = self._listing.by_instruction(name)
        if column is None or not column.any():
            raise InputError(f"{label} is zero for every instruction")
        self._makers.insert(0, metric_column(label[-20:], name))
        self._set_columns()

    def metric_labels(self) -> dict[str, str]:
        labels = {ref.name: ref.label for section in self._listing.launch.sections for ref in section.other_metrics}
        return {name: labels.get(name) or name for name in self._listing.counters.names}

    async def _go_deeper(self) -> None:
        """From a line to its instructions, and from a branch to its target."""
        listing, instruction = self._listing, self._spot.instruction
        if instruction is None or self._sass not in self.panes:
            return
        if self.lead is self._source:
            self._jump(self._spot, self._sass)
        elif (target := listing.flow.branch_target(instruction)) is not None:
            self._jump(at_instruction(listing, target), self._sass)

    def _jump(self, spot: Spot, pane: CodePane) -> None:
        self._history.append((self._spot, self.lead))
        self._focus(pane)
        self._show(spot)

    def _follow(self, pane: CodePane) -> None:
        """The user has moved in this pane."""
        if pane.current is not None:
            self._show((at_line if pane is self._source else at_instruction)(self._listing, pane.current), narrow=True)

    def _show(self, spot: Spot, *, narrow: bool = False) -> None:
        """Unless `narrow` is set, a spot that is not marked ends showing only marked lines."""
        listing, (line, instruction) = self._listing, spot
        is_marked = line in listing.line_markers or instruction in listing.instruction_markers
        self._spot, self._marked_only = spot, self._marked_only and (narrow or is_marked)
        if self._source in self.panes:
            self._show_file((self._source.current or 0) if line is None else line)
        if self._sass in self.panes:
            everything = range(len(listing.instructions))
            self._sass.set_rows(sorted(listing.instruction_markers) if self._marked_only else everything)
            if instruction is not None:
                self._sass.stand_on(instruction)
            self._sass.link(line)
        self._describe()

    def _show_file(self, line: int) -> None:
        listing = self._listing
        file = listing.lines[line].file
        rows: Sequence[int] = sorted(listing.line_markers) if self._marked_only else listing.lines_of(file)
        parts = [
            file.name,
            f"file {listing.files.index(file) + 1} of {len(listing.files)}" if len(listing.files) > 1 else "",
            "from disk, may have changed" if file.on_disk and not file.embedded else "",
            "marked only" if self._marked_only else "",
        ]
        title = " · ".join(filter(None, parts))
        if title != self._source.title:
            self._source.title = title
            self._source.refresh()
        self._source.set_rows(rows)
        self._source.stand_on(line)

    def _describe(self) -> None:
        file = None if self._spot.line is None else self._listing.lines[self._spot.line].file
        notes = [*self._listing.notes, file.note if file and not file.lines else ""]
        self._explain([*(Text(note, style.MUTED) for note in notes if note), Text(" ").join(self.sentences())])

    def _set_columns(self) -> None:
        for pane in self.panes:
            is_sass = pane is self._sass
            pane.set_columns(CodeView(self._listing, not is_sass), self._makers, with_ptx=is_sass and self._with_ptx)
