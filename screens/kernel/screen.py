"""The second screen: the tree on the left, and the page of its current node on the right."""

from functools import partial
from typing import ClassVar, NamedTuple

from textual.app import ComposeResult
from textual.binding import BindingType
from textual.containers import Horizontal
from textual.timer import Timer

from ncutui.analysis.summary.rows import LaunchRow
from ncutui.errors import InputError
from ncutui.render.kernel.metric import metric_page
from ncutui.render.page import (
    Page,
    ToCode,
    ToFold,
    ToLine,
    ToMetric,
    ToProblem,
    ToScreen,
    ToSection,
    ToSetting,
    ToSource,
    ToUrl,
)
from ncutui.session import Session

from ..frame import sharing
from ..frame.base import ExplorerScreen
from ..widgets.dialogs import Reader
from ..widgets.keys import Task, key
from ..widgets.rows import RowList
from .topic_view import TopicView
from .topics import CHANGES, FINDINGS, METRICS, SOURCE, WHAT_IF, OpenLaunch, Topic, section_key
from .tree import KernelTree

_SETTLE_SECONDS = 0.08
"""A held arrow key passes nodes faster than this, and then neither draws nor disassembles them."""
_ROOM_FOR_METRICS = 120
"""Metrics have long names, which a narrower terminal cannot show beside the tree."""


class _Place(NamedTuple):
    """Where Escape comes back to."""

    row: LaunchRow
    topic_key: str
    pane: RowList
    cursor: int


class KernelScreen(ExplorerScreen):
    BINDINGS: ClassVar[list[BindingType]] = [
        key("left,h", "left", "Go to the tree, or fold its node", "tree", task=Task.GO),
        key("right,l", "right", "Unfold the node, or go to its page", task=Task.GO),
        key("space", "toggle_fold", "Show more or less", "more"),
        key("m", "metrics", "Show all metrics"),
    ]

    def __init__(self, session: Session, row: LaunchRow) -> None:
        super().__init__(session)
        self._tree = KernelTree(self.snapshot.summary)
        self._right = TopicView(session, row)
        self._history: list[_Place] = []
        self._settling: Timer | None = None

    def compose_panes(self) -> ComposeResult:
        yield Horizontal(self._tree, self._right.page, self._right.metrics)

    def on_mount(self) -> None:
        self._tree.on_move = self._show_node_soon
        self._tree.on_choose = self._enter_node
        self._right.page.on_choose = self._follow_link
        self._right.metrics.on_choose = self._follow_link
        self._go_to(self._opened.row, CHANGES if self._opened.counterpart else FINDINGS)
        self.focus_pane(self._right.page)

    @property
    def panes(self) -> list[RowList]:
        return [self._right.pane, self._tree]

    @property
    def _opened(self) -> OpenLaunch:
        return self._right.opened

    @property
    def current_row(self) -> LaunchRow | None:
        return self._tree.node.row if self._tree.node else None

    def focus_pane(self, pane: RowList) -> None:
        self._tree.display = pane is not self._right.metrics or self.app.size.width >= _ROOM_FOR_METRICS
        super().focus_pane(pane)

    # News from the session

    def show_rows(self) -> None:
        summary = self.snapshot.summary
        self._tree.summary = summary
        opened = self._opened
        row = next((row for row in summary.all_rows if row.key == opened.row.key), None)
        if row:
            has_new_rules = row is not opened.row
            has_new_baseline = self.snapshot.comparison.baselines(row) != opened.baselines
            if has_new_rules or has_new_baseline:
                self._right.reopen(row)
                self._tree.open_launch(row, self._opened.topics)
                self._draw(keep_place=True)
        self._tree.rebuild()
        self._show_node()

    def show_inspection(self) -> None:
        if self._opened.awaits_user_rules:
            self._right.reopen(self._opened.row)
            self._tree.update_topics(self._opened.row, self._opened.topics)
        if self._right.topic.key != METRICS:
            self._draw(keep_place=True)

    # The right side

    def _show_node_soon(self) -> None:
        def show() -> None:
            with self.app.showing_errors():
                self._show_node()

        if self._settling:
            self._settling.stop()
        self._settling = self.set_timer(_SETTLE_SECONDS, show)

    def _show_node(self) -> None:
        """Bring the right side up to date with the tree's cursor."""
        node = self._tree.node
        if node is None:
            return
        topic = node.topic or Topic(FINDINGS)
        if node.row is not self._opened.row or topic.key != self._right.topic.key:
            self._right.open(node.row)
            self._right.topic = topic
            self._draw()

    def _go_to(self, row: LaunchRow, topic_key: str) -> None:
        """Show a launch's topic on both sides."""
        self._right.open(row)
        self._right.topic = self._opened.topic(topic_key)
        self._tree.open_launch(row, self._opened.topics, self._right.topic.key)
        self._draw()

    def _draw(self, *, keep_place: bool = False) -> None:
        """Draw the right side. If that swaps its panes, the focus stays on that side."""
        right = self._right
        right.draw(keep_place=keep_place)
        is_on_the_right = self.focused in (right.page, right.metrics)
        if is_on_the_right and self.focused is not right.pane:
            self.focus_pane(right.pane)

    # Going deeper, and coming back

    async def _enter_node(self) -> None:
        self._show_node()
        node = self._tree.node
        if node and not node.topic:
            self._go_to(node.row, FINDINGS)
        if self._right.topic.key == SOURCE:
            await self._show_source()
        elif self._right.topic.key == WHAT_IF:
            await self.action_visit(ToScreen.WHAT_IF.value)
        else:
            self._history.clear()
            self._remember_place()
            self.focus_pane(self._right.pane)

    async def _follow_link(self) -> None:
        match self._right.link:
            case ToProblem() | ToCode() | ToLine() as goal:
                await self._show_source(goal)
            case ToScreen() as screen:
                await self.action_visit(screen.value)
            case ToSetting():
                await self.action_visit(ToScreen.WHAT_IF.value)
            case ToFold():
                self.action_toggle_fold()
            case ToSection(section_id):
                self._show_section(section_id)
            case ToUrl(address):
                sharing.copy(self.app, address)
                self.say(f"Copied {address}")
            case ToMetric(name, description):
                page = partial(self._metric_page, name, description)
                await self.app.push_screen(Reader("Metric", page, live=True))

    async def _show_source(self, goal: ToSource | None = None) -> None:
        from ..source.screen import SourceScreen

        await self.app.push_screen(SourceScreen(self.session, self._opened.row, goal))

    def _show_section(self, section_id: str) -> None:
        if not any(section.id == section_id for section in self._opened.launch.sections):
            raise InputError(f"that section was not collected: profile with --section {section_id}")
        if self._opened.topic(section_key(section_id)).section is None:
            raise InputError("that section has nothing to show for this launch")
        self._remember_place()
        self._go_to(self._opened.row, section_key(section_id))

    def _metric_page(self, name: str, description: str) -> Page:
        known = self.snapshot.inspector.disassembler.descriptions  # Filled when the first listing is ready.
        return metric_page(self._opened.launch, name, description or known.get(name, ""))

    def _remember_place(self) -> None:
        self._history.append(_Place(self._opened.row, self._right.topic.key, self.pane, self._right.pane.cursor))

    def go_back(self) -> None:
        if self.pane is self._right.metrics and self._right.metrics.words:
            self._right.metrics.narrow("")
        elif self._history:
            place = self._history.pop()
            self._go_to(place.row, place.topic_key)
            self._right.pane.place_cursor(place.cursor)
            self.return_to_pane(place.pane)
        else:
            super().go_back()

    # Other keys

    def step_marks(self, step: int) -> None:
        self._right.page.step_to_heading(step)

    def action_switch_pane(self) -> None:
        self._show_node()
        super().action_switch_pane()

    def action_left(self) -> None:
        node = self._tree.node
        if self.pane is not self._tree:
            self._history.clear()
            self.focus_pane(self._tree)
        elif node and self._tree.is_open(node):
            self._tree.close_node(node)
        elif node:
            self._tree.go_to_parent()

    def action_right(self) -> None:
        node = self._tree.node
        if self.pane is not self._tree or node is None:
            return
        has_several_launches = node.kernel is not None and len(node.kernel.rows) > 1
        if not self._tree.is_closed(node):
            self.action_switch_pane()
        elif node.topic or has_several_launches:
            self._tree.open_node(node)
        else:
            self._tree.open_launch(node.row, OpenLaunch(self.session, node.row).topics)

    def action_toggle_fold(self) -> None:
        node = self._tree.node
        if self.pane is self._right.page:
            self._right.toggle_fold()
        elif self.pane is self._tree and node:
            if self._tree.is_open(node):
                self.action_left()
            elif self._tree.is_closed(node):
                self.action_right()

    def action_metrics(self) -> None:
        if row := self.current_row:
            self._remember_place()
            self._go_to(row, METRICS)
            self.focus_pane(self._right.metrics)

    async def action_search(self) -> None:
        self._show_node()
        if self._right.topic.key != METRICS:
            await super().action_search()
            return
        metrics = self._right.metrics

        def finish(words: str | None) -> None:
            metrics.narrow(words or "")

        self.focus_pane(metrics)
        await self.ask("metric", "words of its name", finish, metrics.words, metrics.narrow)
