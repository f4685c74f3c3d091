import math

import pytest

from ncutui.render.numbers import bar, brief, scaled, shape


@pytest.mark.parametrize(
    ("value", "unit", "expected"),
    [
        (296_224, "ns", ("296.22", "µs")),
        (1_972_002_606, "hz", ("1.97", "GHz")),
        (3.85e12, "byte/s", ("3.85", "TB/s")),
        (1024, "byte/block", ("1.02", "KB/block")),
        (18_874_368, "sector", ("18,874,368", "sector")),
        (100, "%", ("100.00", "%")),
        (math.nan, "ns", ("NaN", "ns")),
        (None, "%", ("–", "%")),
    ],
)
def test_scaled(value, unit, expected):
    assert scaled(value, unit) == expected


@pytest.mark.parametrize(
    ("value", "unit", "expected"),
    [
        (999_999, "ns", "1.00 ms"),
        (1_800_000, "ns", "1.80 ms"),
        (85_312, "ns", "85.3 µs"),
        (18_874_368, "", "18.9M"),
        (7, "", "7"),
    ],
)
def test_brief(value, unit, expected):
    assert brief(value, unit) == expected


def test_bars_and_shapes():
    assert [bar(fraction, 4) for fraction in (0.5, 9 / 32, 7, -1, None, math.nan)] == [
        "██  ",
        "█▏  ",
        "████",
        *["    "] * 3,
    ]
    assert [shape(each) for each in ((256, 1, 1), (32, 8, 1), (1, 1, 4), (1, 11, 1))] == [
        "256",
        "32×8",
        "1×1×4",
        "1×11",
    ]
