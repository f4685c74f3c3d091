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
from ncutui.render.page import Page, ToCode, ToFold, ToLine, ToMetric, ToProblem, ToSection, ToUrl
from ncutui.session import Session

from ..frame import sharing
from ..frame.base import ExplorerScreen
from ..widgets.dialogs import Reader
from ..widgets.keys import key
from ..widgets.page_view import PageView
from ..widgets.rows import RowList
from .metrics_table import MetricsTable
from .topics import CHANGES, FINDINGS, METRICS, SOURCE, OpenLaunch, Topic
from .tree import KernelTree

# A held arrow key passes nodes faster than this, and then neither draws nor disassembles them.
_SETTLE_SECONDS = 0.08
_ROOM_FOR_METRICS = 120


class _Place(NamedTuple):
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
        self._tree, self._page, self._metrics = KernelTree(self.snapshot.summary), PageView(), MetricsTable()
        self._history: list[_Place] = []
        self._settling: Timer | None = None

    def compose_panes(self) -> ComposeResult:
        yield Horizontal(self._tree, self._page, self._metrics)

    def on_mount(self) -> None:
        self._tree.on_move, self._tree.on_choose = self._settle, self._enter_node
        self._page.on_choose = self._metrics.on_choose = self._follow
        self._go_to(self._opened.row, CHANGES if self._opened.counterpart else FINDINGS)
        self.focus_pane(self._page)

    @property
    def panes(self) -> list[RowList]:
        return [self._metrics if self._topic.key == METRICS else self._page, self._tree]

    @property
    def current_row(self) -> LaunchRow | None:
        return self._tree.node.row if self._tree.node else None

    def focus_pane(self, pane: RowList) -> None:
        # Metrics have long names, which a narrow terminal cannot show beside the tree.
        self._tree.display = pane is not self._metrics or self.app.size.width >= _ROOM_FOR_METRICS
        super().focus_pane(pane)

    def show_rows(self) -> None:
        self._tree.summary = self.snapshot.summary
        shown = self._opened
        row = next((row for row in self.snapshot.summary.all_rows if row.key == shown.row.key), None)
        has_new_rules = row is not shown.row
        if row and (has_new_rules or self.snapshot.comparison.counterpart(row) != shown.counterpart):
            self._reopen(row)
        self._tree.rebuild()
        self._show_node()

    def show_inspection(self) -> None:
        if self._opened.awaits_user_rules:
            self._reopen(self._opened.row)
        elif self._topic.key != METRICS:
            self._draw(keep_place=True)

    def _reopen(self, row: LaunchRow) -> None:
        self._opened = OpenLaunch(self.session, row)
        self._tree.open_launch(row, self._opened.topics)
        self._draw(keep_place=True)

    def step_marks(self, step: int) -> None:
        self._page.step_to_heading(step)

    def _settle(self) -> None:
        if self._settling:
            self._settling.stop()
        self._settling = self.set_timer(_SETTLE_SECONDS, self.app.guarded(self._show_node))

    def _show_node(self) -> None:
        """Brings the right side up to date with the tree's cursor."""
        node = self._tree.node
        topic = (node and node.topic) or Topic(FINDINGS)
        if node and (node.row is not self._opened.row or topic.key != self._topic.key):
            self._inspect(node.row)
            self._topic = topic
            self._draw()

    def _inspect(self, row: LaunchRow) -> OpenLaunch:
        if row is not self._opened.row:
            self._opened = OpenLaunch(self.session, row)
        return self._opened

    def _go_to(self, row: LaunchRow, topic_key: str) -> None:
        topics = self._inspect(row).topics
        self._topic = next((found for topic in topics for found in topic.walk() if found.key == topic_key), topics[0])
        self._tree.open_launch(row, topics, self._topic.key)
        self._draw()

    def _draw(self, *, keep_place: bool = False) -> None:
        opened = self._opened
        counterpart = opened.counterpart
        had_focus = self.focused is not self._tree
        is_metrics = self._topic.key == METRICS
        self._page.display = not is_metrics
        self._metrics.display = is_metrics
        self._page.title = self._metrics.title = launch_title(self.snapshot.summary, opened.row)
        if counterpart and self._topic.key == CHANGES:
            self.session.inspections.want_listings(opened.row, counterpart)
        else:
            self.session.inspections.want_listings(opened.row)
        if is_metrics:
            self._metrics.show_launch(opened.launch, counterpart and counterpart.launch())
        else:
            self._page.show(self._build_page, keep_place=keep_place)
        if had_focus and isinstance(self.focused, RowList) and self.focused is not self.panes[0]:
            self.focus_pane(self.panes[0])

    def _build_page(self) -> Page:
        opened = self._opened
        listing_of = self.session.inspections.listing
        earlier_listing = listing_of(opened.counterpart) if opened.counterpart else None
        return opened.page(self._topic, listing_of(opened.row), earlier_listing)

    def _remember_place(self) -> None:
        self._history.append(_Place(self._opened.row, self._topic.key, self.pane, self.panes[0].cursor))

    def go_back(self) -> None:
        if self.pane is self._metrics and self._metrics.words:
            self._metrics.narrow("")
        elif not self._history:
            super().go_back()
        else:
            row, topic_key, pane, cursor = self._history.pop()
            self._go_to(row, topic_key)
            self.panes[0].place_cursor(cursor)
            self.focus_pane(pane if pane in self.panes else self.panes[0])

    async def _enter_node(self) -> None:
        self._show_node()
        node = self._tree.node
        if node and not node.topic:
            self._go_to(node.row, FINDINGS)
        if self._topic.key == SOURCE:
            await self.action_source()
        else:
            self._history.clear()
            self._remember_place()
            self.focus_pane(self.panes[0])

    async def _follow(self) -> None:
        from ..source.screen import SourceScreen

        match ToMetric(self._metrics.current or "") if self._topic.key == METRICS else self._page.target:
            case ToProblem() | ToCode() | ToLine() as goal:
                await self.app.push_screen(SourceScreen(self.session, self._opened.row, goal))
            case ToFold():
                self.action_toggle_fold()
            case ToSection(section_id):
                if not any(section.id == section_id for section in self._opened.launch.sections):
                    raise InputError(f"that section was not collected: profile with --section {section_id}")
                self._remember_place()
                self._go_to(self._opened.row, f"section {section_id}")
            case ToUrl(address):
                sharing.copy(self.app, address)
                self.say(f"Copied {address}")
            case ToMetric(name, description):
                await self.app.push_screen(Reader("Metric", partial(self._metric_page, name, description), live=True))

    def _metric_page(self, name: str, description: str) -> Page:
        known = self.snapshot.inspector.disassembler.descriptions  # Filled when the first listing is ready.
        return metric_page(self._opened.launch, name, description or known.get(name, ""))

    def action_switch_pane(self) -> None:
        self._show_node()
        super().action_switch_pane()

    def action_left(self) -> None:
        node = self._tree.node
        if self.pane is not self._tree:
            self._history.clear()
            self.focus_pane(self._tree)
        elif node and self._tree.is_open(node):
            self._tree.set_open(node, False)
        elif node:
            self._tree.go_to_parent()

    def action_right(self) -> None:
        node = self._tree.node
        if self.pane is not self._tree or node is None:
            return
        if self._tree.is_open(node) is not False:
            self.action_switch_pane()
        elif node.topic or (node.kernel and len(node.kernel.rows) > 1):
            self._tree.set_open(node, True)
        else:
            self._tree.open_launch(node.row, OpenLaunch(self.session, node.row).topics)

    def action_toggle_fold(self) -> None:
        node, target = self._tree.node, self._page.target
        if self.pane is self._tree and node and self._tree.is_open(node) is not None:
            (self.action_left if self._tree.is_open(node) else self.action_right)()
        elif self.pane is self._page and isinstance(target, ToFold | ToProblem):
            self._opened.unfolded ^= {target.key if isinstance(target, ToFold) else fold_key(target.problem)}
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
        self.focus_pane(metrics)
        await self.ask(
            "metric", "words of its name", lambda words: metrics.narrow(words or ""), metrics.words, metrics.narrow
        )
