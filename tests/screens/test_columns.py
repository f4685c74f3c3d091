"""Which columns a table has room for."""

import pytest

from ncutui.screens.widgets.columns import Column, fit_columns

COLUMNS = [
    Column("Name", 30, str, widest=60, narrowest=12, is_fixed=True),
    Column("Shape", 20, str, dispensable=2),
    Column("Time", 8, str),
    Column("Verdict", 22, str, dispensable=1),
    *(Column(f"metric {number}", 14, str) for number in range(5)),
]


@pytest.mark.parametrize("width", range(36, 180, 7))
def test_scrolling_reaches_every_column_whole(width):
    seen = set()
    for scrolled in range(len(COLUMNS)):
        fitted = fit_columns(COLUMNS, width, scrolled)
        (name, _), *figures = fitted.shown
        assert name.title == "Name"
        assert all(given == column.width for column, given in figures)
        assert sum(given + 1 for _, given in fitted.shown) - 1 <= width
        assert fitted.to_the_left + len(fitted.shown) + fitted.to_the_right == len(COLUMNS)
        seen.update(column.title for column, _ in fitted.shown)
    assert len(seen) == len(COLUMNS)
