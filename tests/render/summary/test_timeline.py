import re

import pytest
from runs import summarised

from ncutui.model import Report, Span
from ncutui.readers import open_report
from ncutui.render.layout import lay_out
from ncutui.render.summary.timeline import MAX_TRACKS, timeline_page
from support import DATA


def lines_of(report, width):
    summary = summarised(report)
    return lay_out(timeline_page(summary), width)


def drawn(spans, width):
    return [line.text.plain for line in lines_of(Report("trace", spans=spans), width)]


def tracks(lines):
    return [line for line in lines if re.match(r"s\d? ", line)]


def test_spans_are_to_scale_and_told_apart_without_colour():
    lines = drawn([Span("s1", "long", 0, 150), Span("s1", "long", 150, 50), Span("s2", "short", 200, 100)], 34)
    assert [line.split()[:3] for line in lines[-2:]] == [["A", "long", "2"], ["B", "short", "1"]]
    assert tracks(lines) == ["s1 AaaaaaaaaaaaaaaAaaaa···········", "s2 ····················Bbbbbbbbbb·"]


def test_a_long_idle_gap_is_cut_and_stated():
    lines = drawn([Span("s", "k", 0, 100), Span("s", "k", 5_000_100, 100)], 100)
    assert re.fullmatch("s Aa{45,}┆Aa{45,}", *tracks(lines))
    assert "leaves out 1 idle gap: 5.00 ms" in " ".join(lines)


def test_an_inner_scope_shows_over_the_one_around_it():
    lines = drawn([Span("s", "outer", 0, 300), Span("s", "inner", 100, 100)], 33)
    assert tracks(lines) == ["s AaaaaaaaaaBbbbbbbbbbAaaaaaaaaa·"]


def test_tracks_past_the_limit_are_counted():
    lines = drawn([Span(f"s{n}", "k", 0, 1) for n in range(MAX_TRACKS + 5)], 80)
    assert "5 more are not drawn" in lines[-1]


@pytest.mark.parametrize("width", [40, 80, 200])
def test_warps_are_in_order_and_in_cycles(width):
    lines = [line.text for line in lines_of(open_report(str(DATA / "proton" / "warps.chrome_trace")), width)]
    text = "\n".join(line.plain for line in lines)
    assert max(line.cell_len for line in lines) <= width
    assert re.findall(r"CTA (\d+) warp (\d)", text) == [(cta, warp) for cta in ("2", "10") for warp in "0123"] * 2
    assert "cycles" in text
    assert not re.search(r"\d [nµm]s", text)


def test_the_legend_leads_to_the_launches():
    lines = lines_of(open_report(str(DATA / "proton" / "streams.chrome_trace")), 200)
    assert [line.target.row.id for line in lines if line.target][:2] == [3, 2]


def test_without_a_trace_it_says_how_to_get_one():
    assert "--data trace" in " ".join(drawn([], 200))
