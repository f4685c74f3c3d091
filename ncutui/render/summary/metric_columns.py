"""The metrics that `summary --metric` adds to its rows."""

from collections.abc import Iterable, Iterator, Sequence

from ...analysis.summary.metric_columns import MetricColumns, Row
from ...model.text import inert
from ..documents import Record
from ..numbers import metric_figure
from ..page import Grid, Page


def records_with_metrics(
    records: Iterable[Record], rows: Sequence[Row], names: Sequence[str], columns: MetricColumns
) -> Iterator[Record]:
    """Yield each row's record, with each metric's value under its name."""
    for record, row in zip(records, rows, strict=True):
        columns.read(row, names)
        metrics = {name: columns.metric(row, name) for name in names}
        yield {**record, **{name: metric.value if metric else None for name, metric in metrics.items()}}


def page_with_metrics(page: Page, rows: Sequence[Row], names: Sequence[str], columns: MetricColumns) -> Page:
    """Return the page with a column for each metric in its table of these rows, the first that holds names."""
    place, table = next(
        (place, block) for place, block in enumerate(page) if isinstance(block, Grid) and block.names is not None
    )
    cells = []
    for old_cells, row in zip(table.rows, rows, strict=True):
        columns.read(row, names)
        cells.append([*old_cells, *(metric_figure(columns.metric(row, name)) for name in names)])
    wider = table._replace(
        headers=[*table.headers, *map(inert, names)], rows=cells, align=table.align + "r" * len(names)
    )
    return [*page[:place], wider, *page[place + 1 :]]
