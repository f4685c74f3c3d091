import pytest

from ncutui.render.text import shorten_title

TITLE = "sgemm_coalesced #12 · 419 µs · memory-bound (L1 77%)"


@pytest.mark.parametrize(
    ("width", "expected"),
    [
        (52, TITLE),
        (51, "sgemm_coalesced #12 · 419 µs · memory-bound"),
        (42, "sgemm_coalesced #12 · 419 µs"),
        (24, "sgem…lesced #12 · 419 µs"),
        (15, "sgem…lesced #12"),
        (6, "sg…ced"),
    ],
)
def test_a_title_gives_up_words_and_never_digits(width, expected):
    assert shorten_title(TITLE, width) == expected
