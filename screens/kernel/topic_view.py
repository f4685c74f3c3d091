"""The right side of the kernel screen: one topic of one launch."""

from functools import partial

from ncutui.analysis.summary.rows import LaunchRow
from ncutui.render.kernel.findings import fold_key
from ncutui.render.labels import launch_title
from ncutui.render.page import Target, ToFold, ToMetric, ToProblem
from ncutui.session import Session

from ..widgets.page_view import PageView
from ..widgets.rows import RowList
from .metrics_table import MetricsTable
from .topics import FINDINGS, METRICS, OpenLaunch, Topic


class TopicView:
    """Two panes, of which one is shown: a table for the raw metrics, and a page for every other topic."""

    def __init__(self, session: Session, row: LaunchRow) -> None:
        self.opened = OpenLaunch(session, row)
        self.topic = Topic(FINDINGS)
        self.page = PageView()
        self.metrics = MetricsTable()
        self._session = session

    @property
    def pane(self) -> RowList:
        """The one that is shown."""
        return self.metrics if self.topic.key == METRICS else self.page

    @property
    def link(self) -> Target | None:
        """Where the cursor leads."""
        if self.pane is self.metrics:
            return ToMetric(self.metrics.current or "")
        return self.page.target

    def open(self, row: LaunchRow) -> None:
        if row is not self.opened.row:
            self.opened = OpenLaunch(self._session, row)

    def reopen(self, row: LaunchRow) -> None:
        """Assess the open launch again. What was unfolded stays so."""
        unfolded = self.opened.unfolded
        self.opened = OpenLaunch(self._session, row)
        self.opened.unfolded = unfolded

    def draw(self, *, keep_place: bool = False) -> None:
        opened = self.opened
        pane = self.pane
        self.page.display = pane is self.page
        self.metrics.display = pane is self.metrics
        pane.title = launch_title(self._session.snapshot.summary, opened.row)
        opened.want_listings(self.topic)
        if pane is self.metrics:
            self.metrics.show_launch(opened.launch, opened.baseline_launches)
        else:
            self.page.show(partial(opened.page, self.topic), keep_place=keep_place)

    def toggle_fold(self) -> None:
        """Show more or less of the finding or the notes under the cursor."""
        target = self.link
        if isinstance(target, ToFold):
            self.opened.unfolded ^= {target.key}
        elif isinstance(target, ToProblem):
            self.opened.unfolded ^= {fold_key(target.problem)}
        else:
            return
        self.draw(keep_place=True)
