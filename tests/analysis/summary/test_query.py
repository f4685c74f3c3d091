import math
import os
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from runs import summarised

from ncutui.analysis.summary.fixes import best_fixes
from ncutui.analysis.summary.metric_columns import MetricColumns
from ncutui.analysis.summary.query_syntax import parse_query
from ncutui.cli.options import Reading
from ncutui.errors import InputError
from ncutui.model import DURATION_METRIC, Finding, Launch, Metric, MetricTable, Report, Severity


def launch(id, name, duration, *estimates, registers=32, ranges=()):
    metrics = MetricTable(
        [Metric(DURATION_METRIC, duration, "ns"), Metric("launch__registers_per_thread", registers, "")]
    )
    findings = tuple(Finding("report", "R", "", Severity.OPTIMIZATION, "", "", *estimate) for estimate in estimates)
    return Launch(id, name, metrics, load_findings=lambda: findings, ranges=ranges)


LAUNCHES = [
    launch(
        0, "gemm<128>(float)", 3e6, (20.0, "global"), (10.0, "global"), (99.0, "local"), ranges=("step", "forward pass")
    ),
    launch(1, "gemm<128>(float)", 1e6, (60.0, "global"), registers=128),
    launch(2, "gemm<128>(float)", 4e6),
    launch(3, "Copy(int)", 5e4, (99.0, "local")),
    launch(4, "broken()", math.nan),
]
SUMMARY = summarised(Report("a.ncu-rep", LAUNCHES))


def test_a_kernel_s_estimate_is_weighted_by_time_over_the_launches_that_have_one():
    gemm, copy, broken = SUMMARY.kernels
    assert (gemm.launches, gemm.duration_ns, gemm.speedup_pct) == (3, 8e6, (3 * 20 + 1 * 60) / 4)
    assert copy.speedup_pct is None
    assert (broken.kernel, broken.duration_ns) == ("broken", None)


def test_fixes_are_ranked_by_the_time_that_they_save():
    gains = [(("Banks", 10.0), ("Grid", 5.0)), (("Grid", 50.0),), (), (("Banks", 90.0),), (("Grid", 99.0),)]
    rows = [row._replace(gains=gain) for row, gain in zip(SUMMARY.rows, gains, strict=True)]
    fixes = [(fix.kernel, fix.title, fix.saved_ns, fix.best.id) for fix in best_fixes(SUMMARY.selecting(rows).kernels)]
    assert fixes == [("gemm<128>", "Grid", 0.05 * 3e6 + 0.5 * 1e6, 1), ("Copy", "Banks", 45_000, 3)]


def test_a_fix_that_gains_next_to_nothing_is_not_listed():
    assert best_fixes(SUMMARY.selecting([SUMMARY.rows[0]._replace(gains=(("Grid", 1.9),))]).kernels) == []


@pytest.mark.parametrize(
    ("text", "ids"),
    [
        ("", [0, 1, 2, 3, 4]),
        ("speedup>20", [1]),
        ("speedup >= 20%", [0, 1]),
        ("Speedup>20", [1]),
        ("speedup<50", [0]),
        ("time<1ms", [3]),
        ("time>=50us time<=.001s", [1, 3]),
        ("time>0", [0, 1, 2, 3]),
        ("copy", [3]),
        ("gemm<128>", [0, 1, 2]),
        ("-gemm !copy", [4]),
        ('nvtx:"step/forward p"', [0]),
        ("launch__registers_per_thread>64", [1]),
        ("gpu__time_duration.sum>3.5ms", [2]),
        ("no__such_metric<5", []),
        ("launch=2 file:a.ncu", [2]),
        ("launch=1,3", [1, 3]),
        ("est>20 duration<2ms kernel:GEMM", [1]),
        ("name~^(Copy|broken)$", [3, 4]),
        ("name~^copy", []),
        ("gemm<128", [0, 1, 2]),
    ],
)
def test_filters(text, ids):
    assert [row.id for row in parse_query(text).select(SUMMARY.rows, SUMMARY.names, MetricColumns())] == ids


@pytest.mark.parametrize("pattern", ["", "a b", 'a"b', r"a\"b", r'\\"', '^"', "speedup>5", "-a", "a\tb"])
def test_a_kernel_option_means_the_same_as_a_filter_word(pattern):
    (term,) = parse_query(Reading(kernel=pattern).query_text).terms
    for name in ("a b", 'a"b', '\\"', '"', "speedup>5", "-a", "a\tb", "a"):
        assert bool(term.holds(name)) == bool(re.search(pattern, name))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("speedup>", "needs a number"),
        ("time>5", "takes these units"),
        ("speedup>5ms", "units"),
        ("sped>20", "cannot compare 'sped'"),
        ("tim<20us", "cannot compare 'tim'"),
        ("regs=32", "cannot compare 'regs'"),
        ("regs > 32", "cannot compare 'regs'"),
        ("gemm -regs <=32 time>1us", "cannot compare 'regs'"),
        ("time>1ms or likely>30", "has no 'or'"),
        ("gemm AND time>1ms", "has no 'AND'"),
        ("gemm || relu", "has no '..'"),
        ("name~(", "not a regular expression"),
    ],
)
def test_mistakes_are_named(text, cause):
    with pytest.raises(InputError, match=cause):
        parse_query(text)


PIECES = st.sampled_from(
    [*'<>=!-":. 1e%~,(', "name", "launch", "speedup", "time", "ms", "nvtx:", "name:", "a__b", "\x1b", "９", "1e999"]
)


@settings(derandomize=True, max_examples=int(os.environ.get("NCUTUI_FUZZ_CASES", "300")), database=None, deadline=None)
@given(st.lists(PIECES | st.text(max_size=3), max_size=10).map("".join))
def test_any_text_selects_rows_or_gives_one_line(text):
    try:
        assert {row.id for row in parse_query(text).select(SUMMARY.rows, SUMMARY.names, MetricColumns())} <= {
            0,
            1,
            2,
            3,
            4,
        }
    except InputError as error:
        assert str(error).isprintable()


PATTERN_PIECES = st.sampled_from(
    [
        *"()[]{}|*+?^$.\\-ab,",
        *("(?a)", "(?u)", "(?L)", "(?i)", "(?x)", "(?V1)", "(?R)", "(?P<a>", "(?P=a)", "(?<=", "(?(1)", "(?#", "(?>"),
        *(r"\1", r"\w", r"\N{", r"\p{L}", r"\U99999999", "[[", "[:alpha:]", "--", "{9}", "{,99999999999}", "{e<=9}"),
    ]
)


@pytest.mark.filterwarnings("error")
@settings(derandomize=True, max_examples=int(os.environ.get("NCUTUI_FUZZ_CASES", "300")), database=None, deadline=None)
@given(st.lists(PATTERN_PIECES, min_size=1, max_size=8).map("".join))
def test_any_pattern_splits_the_rows_or_gives_one_line(pattern):
    def selected(text):
        return [row.id for row in parse_query(text).select(SUMMARY.rows, SUMMARY.names, MetricColumns())]

    try:
        both = selected(f"name~{pattern}") + selected(f"-name~{pattern}")
    except InputError as error:
        assert str(error).isprintable()
    else:
        assert sorted(both) == [row.id for row in SUMMARY.rows]


@pytest.mark.parametrize("text", ["or", "reduce or", 'a "or" b', "a name:and b", "gemm <128,", "gemm<128, 64>", "a >"])
def test_parts_of_names_are_no_mistakes(text):
    assert len(parse_query(text).terms) == len(text.split())
