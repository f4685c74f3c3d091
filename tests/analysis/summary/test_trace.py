from ncutui.analysis.summary.trace import bursts, span_totals
from ncutui.model import Span

SPANS = [Span("a", "short", 0, 4), Span("b", "long", 2, 8), Span("a", "short", 11, 2), Span("a", "long", 100, 6)]


def test_totals_put_the_longest_first():
    totals = [(*total, total.mean) for total in span_totals(SPANS)]
    assert totals == [("long", 2, 14, 7), ("short", 2, 6, 3)]


def test_only_long_gaps_are_cut():
    assert bursts(SPANS, most_cuts=6) == [(0, 13), (100, 106)]
    assert bursts(SPANS, most_cuts=0) == [(0, 106)]
