import pytest

from ncutui.render.text import shorten_title, wrap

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


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a 1 · b ✓ 2 pp · c 3", ["a 1 · b ✓ 2 pp", "c 3"]),
        ("time 1 µs · ✓ gone: it\nd · e", ["time 1 µs", "✓ gone: it", "d · e"]),
        ("a · this item is too long", ["a · this item is", "too long"]),
    ],
)
def test_a_list_breaks_between_its_items_where_they_fit(text, expected):
    assert [line.plain for line in wrap(text, 16)] == expected


@pytest.mark.parametrize("width", range(20, 50))
def test_both_names_of_a_comparison_are_cut_and_its_arrow_stays(width):
    title = shorten_title("sgemm_shared → sgemm_registers_and_more · ✓ -47.3%", width)
    before, after = title.removesuffix(" · ✓ -47.3%").split(" → ")
    assert len(title) == width and title.endswith("✓ -47.3%")
    assert (before[-1], after[-1]) == ("d", "e")
