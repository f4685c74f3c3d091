"""Keeps the source pane and the SASS pane on the same place in a listing, and moves them together."""

from collections.abc import Awaitable, Callable
from functools import partial

from rich.text import Text

from ncutui.analysis.engine.blame import blamed_spot
from ncutui.analysis.kernel.code_view import CodeView
from ncutui.code.libraries import is_library
from ncutui.code.line_map import SourceLine
from ncutui.code.listing import Listing
from ncutui.code.pressure import register_peak
from ncutui.code.spots import Spot, at_instruction, at_line, awaited, by_heat, opening_spot
from ncutui.errors import InputError
from ncutui.render import style
from ncutui.render.code.explanations import chain_of_calls, describe
from ncutui.render.code.outline import outline_page, peak_sentence
from ncutui.render.code.table import code_text
from ncutui.render.page import Page, Prose, ToLine, ToProblem, ToSource

from ..widgets.dialogs import Choice
from .code_columns import CodeColumns
from .code_pane import CodePane
from .related import related_choices


class LinkedCode:
    def __init__(
        self,
        listing: Listing,
        explain: Callable[[list[Text]], None],
        focus: Callable[[CodePane], None],
        offer_related: Callable[[], Awaitable[None]],
    ) -> None:
        """`explain` is given the words about each new place, and `focus` the pane that should take the keys."""
        self._offer_related = offer_related
        self._listing = listing
        self._explain = explain
        self._focus = focus
        self._source = CodePane(CodeView(listing, by_line=True, with_inlined=True))
        self._sass = CodePane(CodeView(listing, by_line=False))
        self._sass.title = "SASS"
        self.panes: list[CodePane] = []
        if listing.lines:
            self.panes.append(self._source)
        if listing.has_sass:
            self.panes.append(self._sass)
        for pane in self.panes:
            pane.on_move = partial(self._follow, pane)
            pane.on_choose = self._go_deeper
        self.lead = self.panes[0]
        """The pane that has the keys."""
        self.columns = CodeColumns(listing, self.panes)
        self._spot = Spot()
        self._history: list[tuple[Spot, CodePane]] = []
        self._marked_only = False

    # The current place

    def current_line(self) -> SourceLine:
        if self._spot.line is None:
            raise InputError("this instruction has no source line: compile with nvcc -lineinfo")
        return self._listing.lines[self._spot.line]

    def explanation(self) -> Page:
        """Return all that is known of the current place, with its code, which the pane may cut off."""
        place, *sentences = self._sentences() or [Text()]
        page: Page = [Prose(place)]
        if self.lead.current is not None:
            page.append(Prose(code_text(self.lead.view, self.lead.current)))
        page += map(Prose, sentences)
        return page

    def _sentences(self) -> list[Text]:
        """Return the name of the current place, and then what the counters say of it."""
        index = self._index_in(self.lead)
        if index is None:
            return []
        if self.lead is self._source:
            place = self._listing.lines[index].place
        else:
            place = chain_of_calls(self._listing, index)
        return [Text(place, f"bold {style.ACCENT}"), *describe(self.lead.view, index)]

    def _index_in(self, pane: CodePane) -> int | None:
        """Return the current line or instruction, whichever the pane shows."""
        return self._spot.line if pane is self._source else self._spot.instruction

    def _spot_in(self, pane: CodePane, index: int) -> Spot:
        if pane is self._source:
            return at_line(self._listing, index)
        return self._at_instruction(index)

    def _at_instruction(self, instruction: int) -> Spot:
        """Return an instruction with the user's own line, or with its line in the library's file that is being read."""
        listing = self._listing
        if self._spot.line is not None and is_library((file := self.current_line().file).path):
            for line in listing.chain(instruction):
                if line in listing.lines_of(file):
                    return Spot(line, instruction)
        return at_instruction(listing, instruction)

    def outline(self) -> Page:
        return outline_page(self._listing)

    def related(self) -> list[Choice]:
        """Return the places that the current instruction leads to."""
        instruction = self._spot.instruction
        if instruction is None:
            return []

        def to_instruction(index: int) -> None:
            self._jump(self._at_instruction(index), self._sass)

        def to_line(line: int) -> None:
            self._jump(Spot(line, instruction), self._source)

        return related_choices(self._listing, instruction, to_instruction, to_line)

    # Moving

    def open_at(self, goal: ToSource | None) -> bool:
        """Go to the goal, and return whether it was found. Without one, go to the hottest marked line."""
        spot = _spot_of(self._listing, goal)
        self._go_to(spot or opening_spot(self._listing))
        return goal is None or spot is not None

    def lead_with(self, pane: CodePane) -> None:
        self.lead = pane
        self._show_words()

    def step_by_heat(self, step: int) -> str:
        """Go to the next hottest place, and return a message that says which it is."""
        places = by_heat(self._listing, by_line=self.lead.view.by_line)
        if not places:
            return "Nothing is marked or sampled."
        here = self._index_in(self.lead)
        rank = 0
        if here in places:
            rank = (places.index(here) + step) % len(places)
        self._go_to(self._spot_in(self.lead, places[rank]))
        return f"{rank + 1} of {len(places)}, by heat"

    def go_to_awaited(self) -> str:
        """Go to the instruction that the current one waits for, and return a message that says so."""
        listing = self._listing
        waiting = self._spot.instruction
        if self.lead is self._source and self._spot.line is not None:
            waiting = at_line(listing, self._spot.line, marked_first=False).instruction
        producer = None if waiting is None else awaited(listing, waiting)
        if waiting is None or producer is None:
            return "No earlier instruction writes a register that this one reads."
        self._jump(at_instruction(listing, producer), self.lead)
        waiter = f"{listing.opcode(waiting)} at {listing.place(waiting)}"
        return f"Inferred: the {waiter} waits for this {listing.opcode(producer)}."

    def go_to_register_peak(self) -> str:
        """Go to where most registers are live, show them with the spills, and return a message that gives both."""
        peak = register_peak(self._listing)
        if peak is None:
            raise InputError(self._listing.problem or "this profile has no SASS, from which live registers are counted")
        self.columns.use_preset("registers")
        self._jump(at_instruction(self._listing, peak.instruction), self.lead)
        return peak_sentence(self._listing)

    def follow(self, goal: ToSource) -> None:
        """Go where a link leads."""
        if spot := _spot_of(self._listing, goal):
            self._jump(spot, self.lead)

    def go_back(self) -> bool:
        """Undo the last jump, and return whether there was one."""
        if not self._history:
            return False
        spot, pane = self._history.pop()
        self._focus(pane)
        self._go_to(spot)
        return True

    def step_file(self, step: int) -> None:
        """Go to the first line with code in the next source file."""
        listing = self._listing
        files = listing.files
        if len(files) < 2:
            raise InputError("this kernel has no other source file")
        current = listing.lines[self._source.current or 0].file
        following = files[(files.index(current) + step) % len(files)]
        lines = listing.lines_of(following)
        with_code = [line for line in lines if listing.lines[line].instructions or listing.has_inlined(line)]
        self._marked_only = False
        self._go_to(at_line(listing, (with_code or lines)[0]))

    def toggle_marked_only(self) -> None:
        self._marked_only = not self._marked_only
        self._show(self._spot)
        self._follow(self.lead)

    async def _go_deeper(self) -> None:
        """Go from a line to its instructions, from a branch to its target, or else to a related instruction."""
        instruction = self._spot.instruction
        if instruction is None or self._sass not in self.panes:
            return
        if self.lead is self._source:
            self._jump(self._spot, self._sass)
            return
        target = self._listing.flow.branch_target(instruction)
        if target is None:
            await self._offer_related()
        else:
            self._jump(self._at_instruction(target), self._sass)

    def _jump(self, spot: Spot, pane: CodePane) -> None:
        """Go to a place from which Escape comes back."""
        self._history.append((self._spot, self.lead))
        self._focus(pane)
        self._go_to(spot)

    def _go_to(self, spot: Spot) -> None:
        """Show a place. If it is not marked, all lines are shown again."""
        listing = self._listing
        is_marked = spot.line in listing.line_markers or spot.instruction in listing.instruction_markers
        if not is_marked:
            self._marked_only = False
        self._show(spot)

    def _follow(self, pane: CodePane) -> None:
        """Bring the other pane to where the user has moved in this one."""
        if pane.current is not None:
            self._show(self._spot_in(pane, pane.current))

    # Showing

    def _show(self, spot: Spot) -> None:
        self._spot = spot
        if self._source in self.panes:
            self._show_source(spot.line)
        if self._sass in self.panes:
            self._show_sass(spot)
        self._show_words()

    def _show_source(self, line: int | None) -> None:
        listing = self._listing
        if line is None:
            line = self._source.current or 0
        file = listing.lines[line].file
        title = file.name
        if len(listing.files) > 1:
            title += f" · file {listing.files.index(file) + 1} of {len(listing.files)}"
        if (file.on_disk or file.remote) and not file.embedded:
            title += " · from disk, may have changed"
        if self._marked_only:
            title += " · marked only"
            self._source.set_rows(sorted(listing.line_markers))
        else:
            self._source.set_rows(listing.lines_of(file))
        self._source.set_title(title)
        self._source.stand_on(line)

    def _show_sass(self, spot: Spot) -> None:
        if self._marked_only:
            self._sass.set_rows(sorted(self._listing.instruction_markers))
        else:
            self._sass.set_rows(range(len(self._listing.instructions)))
        if spot.instruction is not None:
            self._sass.stand_on(spot.instruction)
        self._sass.link(spot.line)

    def _show_words(self) -> None:
        notes = list(self._listing.notes)
        if self._spot.line is not None:
            file = self.current_line().file
            if not file.lines:
                notes.append(file.note)
        paragraphs = [Text(note, style.MUTED) for note in notes if note]
        paragraphs.append(Text(" ").join(self._sentences()))
        self._explain(paragraphs)


def _spot_of(listing: Listing, goal: ToSource | None) -> Spot | None:
    """Return where a link leads, if the listing has that place."""
    if goal is None:
        return None
    if isinstance(goal, ToProblem):
        return blamed_spot(listing, goal.problem)
    if isinstance(goal, ToLine):
        line = listing.find_line(goal.file, goal.number)
        return None if line is None else at_line(listing, line)
    instruction = listing.flow.index_of.get(goal.address)
    return None if instruction is None else at_instruction(listing, instruction)
