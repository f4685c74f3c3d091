"""The table of kernels, launches or operators, which can be sorted and unfolded."""

from collections.abc import Hashable, Sequence

from ncutui.analysis.summary.rows import KernelRow, LaunchRow
from ncutui.model.text import inert
from ncutui.session import Snapshot

from ..widgets.columns import Column
from ..widgets.table import SortOrder, Table
from .chosen_metrics import ChosenMetrics
from .columns import ID, TIME, Row, kernel_columns, launch_columns, operator_columns
from .views import KERNELS, LAUNCHES, OPERATORS

_LONGEST_FIRST = SortOrder(TIME, descending=True)
_FIRST_ORDERS = {KERNELS: _LONGEST_FIRST, OPERATORS: _LONGEST_FIRST, LAUNCHES: SortOrder(ID)}


class OverviewTable(Table[Row]):
    def __init__(self, snapshot: Snapshot) -> None:
        super().__init__()
        self.metrics = ChosenMetrics()
        self._snapshot = snapshot
        self._view = KERNELS
        self._orders = dict(_FIRST_ORDERS)
        self._unfolded: set[str] = set()
        """The full names of the kernels, and the operators, whose launches are shown."""
        self.follows_row = False
        """Whether the cursor keeps to its row. Until the user moves, it stays on top while rows change places."""

    @property
    def current_launch(self) -> LaunchRow | None:
        """The cursor's launch, or for a kernel the one with most to gain."""
        row = self.current
        if isinstance(row, KernelRow):
            return row.most_promising
        return row

    def clear(self) -> None:
        self.rows = ()
        self.follows_row = False

    def show_snapshot(self, snapshot: Snapshot, view: str) -> None:
        """Show the kernels, launches or operators, as the view's title says."""
        self._snapshot = snapshot
        self._view = view
        self._fill()

    def move_cursor(self, index: int) -> None:
        before = self.cursor
        super().move_cursor(index)
        if self.cursor != before:
            self.follows_row = True

    def sort_by(self, column: Column) -> None:
        """Sort by a column, figures from the highest down. Choosing it again reverses the order."""
        if not column.sort_key:
            return
        if column.title == self.sorted_by.title:
            descending = not self.sorted_by.descending
        else:
            descending = column.align == "r" and column.title != ID
        self._orders[self._view] = SortOrder(column.title, descending)
        self.follows_row = False
        self._fill()
        self.reveal(column.title)
        self.on_move()

    def set_unfolded(self, is_unfolded: bool) -> None:
        """Show or hide the launches of the cursor's kernel."""
        row = self.current
        if row is None:
            return
        if isinstance(row, KernelRow) and len(row.rows) == 1:
            return
        group = self._group_of(row)
        if is_unfolded:
            self._unfolded.add(group)
        else:
            self._unfolded.discard(group)
            self.place_cursor(_index_of(group, self.rows))
        self.follows_row = True
        self._fill()
        self.on_move()

    def toggle_unfolded(self) -> None:
        if row := self.current:
            self.set_unfolded(self._group_of(row) not in self._unfolded)

    def toggle_metric(self, name: str) -> None:
        """Add a metric's column and bring it into view, or remove it."""
        try:
            self.metrics.toggle(name)
        finally:  # It holds for now, even if it could not be saved.
            for view, order in self._orders.items():
                if order.title == inert(name):
                    self._orders[view] = _FIRST_ORDERS[view]
            self._fill()
            self.reveal(inert(name))

    def _group_of(self, row: Row) -> str:
        return row.operator if self._view == OPERATORS else row.full_name

    def _fill(self) -> None:
        summary = self._snapshot.summary
        metrics = self.metrics.columns(self._snapshot)
        self.sorted_by = self._orders[self._view]
        if self._view == LAUNCHES:
            columns = launch_columns(self._snapshot, metrics)
            rows = self.in_order(summary.rows, columns)
        elif self._view == OPERATORS:
            columns = operator_columns(self._snapshot, self._unfolded)
            rows = self._with_unfolded_launches(self.in_order(summary.operators, columns))
        else:
            columns = kernel_columns(self._snapshot, self._unfolded, metrics)
            rows = self._with_unfolded_launches(self.in_order(summary.kernels, columns))
        cursor = 0
        if self.follows_row and self.current:
            cursor = _index_of(_identity(self.current), rows)
        self.show(columns, rows, cursor)

    def _with_unfolded_launches(self, kernels: list[Row]) -> list[Row]:
        rows: list[Row] = []
        for kernel in kernels:
            rows.append(kernel)
            if isinstance(kernel, KernelRow) and kernel.full_name in self._unfolded:
                rows += kernel.rows
        return rows


def _identity(row: Row) -> Hashable:
    """Return what a row is known by from one snapshot to the next."""
    if isinstance(row, KernelRow):
        return row.full_name
    return row.key


def _index_of(identity: Hashable, rows: Sequence[Row]) -> int:
    """Return where a row is, or 0 if it has gone."""
    for index, row in enumerate(rows):
        if _identity(row) == identity:
            return index
    return 0
