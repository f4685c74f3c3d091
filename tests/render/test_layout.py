import random

import pytest
from rich.cells import cell_len
from rich.text import Text

from ncutui.render.ascii import to_ascii
from ncutui.render.column_widths import fits
from ncutui.render.layout import lay_out
from ncutui.render.page import Grid, Heading, Prose, ToCode


def plain(page, width):
    return [line.text.plain for line in lay_out(page, width)]


def test_columns_align():
    grid = Grid(("Name", "Count"), [["a", "1"], ["longer", "1,000"]], "lr")
    assert plain([grid], 80) == ["Name    Count", "a           1", "longer  1,000"]
    assert (fits(grid, 13), fits(grid, 12)) == (True, False)


def test_a_long_label_hangs_and_every_line_keeps_the_target():
    lines = lay_out([Grid((), [["Theoretical active warps per SM", "64"]], "lr", [ToCode(1)])], 24)
    assert [line.text.plain for line in lines] == ["Theoretical active    64", " warps per SM"]
    assert {line.target for line in lines} == {ToCode(1)}


def test_a_wide_table_splits_and_repeats_its_first_column():
    grid = Grid(("", "A", "B"), [["row", "1,000,000", "2,000,000"]], "lrr")
    assert [line.split() for line in plain([grid], 20)] == [
        ["A"],
        ["row", "1,000,000"],
        [],
        ["B"],
        ["row", "2,000,000"],
    ]


def test_text_is_never_markup():
    name = "kernel<float[4]>[/b] [red]"
    assert plain([Heading(name), Prose(name), Grid((), [[name]], "l")], 80) == [name] * 3


def test_a_heading_stands_apart():
    assert plain([Prose("a"), Heading("b", 2)], 6) == ["a", "", "b ────"]


@pytest.mark.parametrize("seed", range(200))
def test_nothing_is_too_wide_and_nothing_is_lost(seed):
    chance = random.Random(seed)
    width, align = chance.randrange(12, 120), "".join(chance.choices("lr", k=chance.randrange(1, 7)))

    def words():
        sizes = chance.choices([1, 3, 8, 12, 90], [5, 5, 5, 5, 1], k=chance.randrange(4))
        return " ".join("".join(chance.choices("abc核", k=size)) for size in sizes)

    def figure():
        return f"{chance.randrange(10 ** chance.randrange(1, 14)):,}"

    rows = [[Text(words(), "bold") if side == "l" else figure() for side in align] for _ in range(3)]
    headers = [words().upper() for _ in align] if seed % 2 else ()
    indent = chance.randrange(4)
    page = [Heading(words().upper(), 2), Prose(words().upper(), indent), Grid(headers, rows, align, indent=indent)]
    lines = plain(page, width)
    text, cells = "\n".join(lines), "".join(str(cell) for row in rows for cell in row)
    assert max(map(cell_len, lines)) <= width
    assert all(text.count(character) >= cells.count(character) for character in "abc0123456789")
    assert width < 48 or all(cell in text for row in rows for cell in row if isinstance(cell, str))
    assert [len(to_ascii(line)) for line in lines] == [cell_len(line) for line in lines]
