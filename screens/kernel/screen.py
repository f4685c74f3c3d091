"""The second screen: the tree on the left, and the page of its current node on the right."""

from functools import partial
from typing import ClassVar, NamedTuple

from textual.app import ComposeResult
from textual.binding import BindingType
from textual.containers import Horizontal
from textual.timer import Timer

from ncutui.analysis.summary.rows import LaunchRow
from ncutui.errors import InputError
from ncutui.render.kernel.findings import fold_key
from ncutui.render.kernel.metric import metric_page
from ncutui.render.labels import launch_title
from ncutui.render.page import Page, Target, ToCode, ToFold, ToLine, ToMetric, ToProblem, ToSection, ToSource, ToUrl
from ncutui.session import Session

from ..frame import sharing
from ..frame.base import ExplorerScreen
from ..widgets.dialogs import Reader
from ..widgets.keys import key
from ..widgets.page_view import PageView
from ..widgets.rows import RowList
from .metrics_table import MetricsTable
from .topics import CHANGES, FINDINGS, METRICS, SOURCE, OpenLaunch, Topic, section_key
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
        key("left,h", "left", "Go to the tree, or fold its node", "tree"),
        key("right,l", "right", "Unfold the node, or go to its page"),
        key("space", "toggle_fold", "Show more or less", "more"),
        key("m", "metrics", "Show all metrics"),
    ]

    def __init__(self, session: Session, row: LaunchRow) -> None:
        super().__init__(session)
        self._opened = OpenLaunch(session, row)
        self._topic = Topic(FINDINGS)
        self._tree = KernelTree(self.snapshot.summary)
        self._page = PageView()
        self._metrics = MetricsTable()
        self._history: list[_Place] = []
        self._settling: Timer | None = None

    def compose_panes(self) -> ComposeResult:
        yield Horizontal(self._tree, self._page, self._metrics)

    def on_mount(self) -> None:
        self._tree.on_move = self._show_node_soon
        self._tree.on_choose = self._enter_node
        self._page.on_choose = self._follow_link
        self._metrics.on_choose = self._follow_link
        self._go_to(self._opened.row, CHANGES if self._opened.counterpart else FINDINGS)
        self.focus_pane(self._page)

    @property
    def panes(self) -> list[RowList]:
        return [self._right_pane, self._tree]

    @property
    def _right_pane(self) -> RowList:
        return self._metrics if self._topic.key == METRICS else self._page

    @property
    def current_row(self) -> LaunchRow | None:
        return self._tree.node.row if self._tree.node else None

    def focus_pane(self, pane: RowList) -> None:
        self._tree.display = pane is not self._metrics or self.app.size.width >= _ROOM_FOR_METRICS
        super().focus_pane(pane)

    # News from the session

    def show_rows(self) -> None:
        summary = self.snapshot.summary
        self._tree.summary = summary
        opened = self._opened
        row = next((row for row in summary.all_rows if row.key == opened.row.key), None)
        if row:
            has_new_rules = row is not opened.row
            has_new_baseline = self.snapshot.comparison.counterpart(row) != opened.counterpart
            if has_new_rules or has_new_baseline:
                self._reopen(row)
                self._tree.open_launch(row, self._opened.topics)
                self._draw(keep_place=True)
        self._tree.rebuild()
        self._show_node()

    def show_inspection(self) -> None:
        if self._opened.awaits_user_rules:
            self._reopen(self._opened.row)
            self._tree.update_topics(self._opened.row, self._opened.topics)
        if self._topic.key != METRICS:
            self._draw(keep_place=True)

    def _reopen(self, row: LaunchRow) -> None:
        """Assess the open launch again."""
        unfolded = self._opened.unfolded
        self._opened = OpenLaunch(self.session, row)
        self._opened.unfolded = unfolded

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
        if node.row is not self._opened.row or topic.key != self._topic.key:
            self._open(node.row)
            self._topic = topic
            self._draw()

    def _go_to(self, row: LaunchRow, topic_key: str) -> None:
        """Show a launch's topic on both sides."""
        self._open(row)
        self._topic = self._opened.topic(topic_key)
        self._tree.open_launch(row, self._opened.topics, self._topic.key)
        self._draw()

    def _open(self, row: LaunchRow) -> None:
        if row is not self._opened.row:
            self._opened = OpenLaunch(self.session, row)

    def _draw(self, *, keep_place: bool = False) -> None:
        opened = self._opened
        pane = self._right_pane
        self._page.display = pane is self._page
        self._metrics.display = pane is self._metrics
        pane.title = launch_title(self.snapshot.summary, opened.row)
        opened.want_listings(self._topic)
        if pane is self._metrics:
            baseline = opened.counterpart.launch() if opened.counterpart else None
            self._metrics.show_launch(opened.launch, baseline)
        else:
            self._page.show(partial(opened.page, self._topic), keep_place=keep_place)
        is_on_the_right = self.focused in (self._page, self._metrics)
        if is_on_the_right and self.focused is not pane:
            self.focus_pane(pane)

    # Going deeper, and coming back

    async def _enter_node(self) -> None:
        self._show_node()
        node = self._tree.node
        if node and not node.topic:
            self._go_to(node.row, FINDINGS)
        if self._topic.key == SOURCE:
            await self._show_source()
        else:
            self._history.clear()
            self._remember_place()
            self.focus_pane(self._right_pane)

    async def _follow_link(self) -> None:
        match self._link():
            case ToProblem() | ToCode() | ToLine() as goal:
                await self._show_source(goal)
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

    def _link(self) -> Target | None:
        """Return where the right side's cursor leads."""
        if self._topic.key == METRICS:
            return ToMetric(self._metrics.current or "")
        return self._page.target

    async def _show_source(self, goal: ToSource | None = None) -> None:
        from ..source.screen import SourceScreen

        await self.app.push_screen(SourceScreen(self.session, self._opened.row, goal))

    def _show_section(self, section_id: str) -> None:
        if not any(section.id == section_id for section in self._opened.launch.sections):
            raise InputError(f"that section was not collected: profile with --section {section_id}")
        self._remember_place()
        self._go_to(self._opened.row, section_key(section_id))

    def _metric_page(self, name: str, description: str) -> Page:
        known = self.snapshot.inspector.disassembler.descriptions  # Filled when the first listing is ready.
        return metric_page(self._opened.launch, name, description or known.get(name, ""))

    def _remember_place(self) -> None:
        self._history.append(_Place(self._opened.row, self._topic.key, self.pane, self._right_pane.cursor))

    def go_back(self) -> None:
        if self.pane is self._metrics and self._metrics.words:
            self._metrics.narrow("")
        elif self._history:
            place = self._history.pop()
            self._go_to(place.row, place.topic_key)
            self._right_pane.place_cursor(place.cursor)
            self.return_to_pane(place.pane)
        else:
            super().go_back()

    # Other keys

    def step_marks(self, step: int) -> None:
        self._page.step_to_heading(step)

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
        if self.pane is self._page:
            self._toggle_finding()
        elif self.pane is self._tree and node:
            if self._tree.is_open(node):
                self.action_left()
            elif self._tree.is_closed(node):
                self.action_right()

    def _toggle_finding(self) -> None:
        """Show more or less of the finding or the notes under the page's cursor."""
        target = self._page.target
        if isinstance(target, ToFold):
            self._opened.unfolded ^= {target.key}
        elif isinstance(target, ToProblem):
            self._opened.unfolded ^= {fold_key(target.problem)}
        else:
            return
        self._draw(keep_place=True)

    def action_metrics(self) -> None:
        if row := self.current_row:
            self._remember_place()
            self._go_to(row, METRICS)
            self.focus_pane(self._metrics)

    async def action_search(self) -> None:
        self._show_node()
        if self._topic.key != METRICS:
            await super().action_search()
            return
        metrics = self._metrics

        def finish(words: str | None) -> None:
            metrics.narrow(words or "")

        self.focus_pane(metrics)
        await self.ask("metric", "words of its name", finish, metrics.words, metrics.narrow)
