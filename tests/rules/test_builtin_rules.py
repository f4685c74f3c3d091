import math
import random
from dataclasses import replace
from functools import cache

import pytest
from benchmarks import gains

from ncutui.analysis.engine.rulebook import RuleBook
from ncutui.model import DURATION_METRIC, Launch, Metric, MetricTable, Report, Severity
from ncutui.readers import open_report
from support import CORPUS, corpus, needs_corpus, sample

BOOK = RuleBook()
ELAPSED = ".avg.pct_of_peak_sustained_elapsed"
TWINS = {"UncoalescedGlobalAccess": "uncoalesced-global", "SharedMemoryConflicts": "bank-conflicts"}


class Codeless(Report):
    def code(self, launch):
        raise AssertionError("a built-in rule asked for code")


def assess(launch):
    return BOOK.assess(Codeless("report"), launch, None)


@cache
def launches(name):
    return list(open_report(sample(name)).launches())


def kernel(report, name):
    return next(launch for launch in launches(report) if name in launch.full_name)


def found(launch, rule):
    return [finding for finding in assess(launch).own if finding.rule == rule]


def altered(launch, changes):
    """A value of None removes the metric."""
    metrics = {**launch.metrics, **{name: Metric(name, value, "") for name, value in changes.items()}}
    return replace(launch, metrics=MetricTable(metric for metric in metrics.values() if metric.value is not None))


@pytest.mark.parametrize("path", [sample("zoo"), sample("pairs"), *corpus("h200/*.ncu-rep")])
def test_exact_rules_give_the_estimates_that_ncu_stored(path):
    for launch in open_report(path).launches():
        problems = assess(launch).problems()
        for problem in problems:
            assert problem.lead.rule not in TWINS, "ncu's finding has no twin of ours"
            for stored in problem.stored:
                if stored.rule in TWINS:
                    assert problem.lead.rule == TWINS[stored.rule]
                    assert problem.lead.speedup_pct == pytest.approx(stored.speedup_pct, abs=0.01)
                    assert problem.lead.speedup_scope == stored.speedup_scope


@pytest.mark.parametrize(
    "path", [*map(sample, ["basic", "range", "graph", "crash", "triton"]), *corpus("public/*", "odd/nan*")]
)
def test_no_rule_fails_on_any_kind_of_report(path):
    for launch in open_report(path).launches():
        assessment = assess(launch)
        assert Severity.ERROR not in {finding.severity for finding in assessment.own}
        assert len(assessment.verdict) <= 28


def test_no_rule_fails_or_gives_nonsense_when_counters_are_missing_zero_or_nan():
    chance = random.Random(3)
    for launch in launches("zoo"):
        metrics = list(launch.metrics.values())
        for _ in range(25):
            damage, share = chance.choice([None, 0, math.nan]), chance.choice([0.05, 0.3, 0.9])
            table = MetricTable(
                metric._replace(value=damage) if chance.random() < share else metric for metric in metrics
            )
            for finding in assess(replace(launch, metrics=table)).own:
                assert finding.severity != Severity.ERROR, finding.message
                assert 0 <= (finding.likely_gain_pct or 0) <= 100
                assert math.isfinite(finding.speedup_pct or 0)


def test_a_launch_with_only_a_duration_gets_no_findings():
    assessment = assess(Launch(0, "triton", MetricTable([Metric(DURATION_METRIC, 2e6, "ns")])))
    assert (assessment.own, assessment.verdict) == ((), "")


def test_headroom_is_no_estimated_speedup():
    compute, memory = f"sm__throughput{ELAPSED}", f"gpu__compute_memory_throughput{ELAPSED}"
    assessment = assess(Launch(0, "k", MetricTable([Metric(compute, 30.0, "%"), Metric(memory, 72.5, "%")])))
    (finding,) = assessment.own
    assert (finding.title, finding.speedup_pct, finding.speedup_scope) == ("Memory dominates", 27.5, "global")
    assert [focus.name for focus in finding.focus_metrics] == [compute, memory]
    assert assessment.potential().speedup_pct is None


def test_findings_appear_where_ncu_applied_no_rules():
    strided, transpose = launches("no-rules")
    (uncoalesced,), (conflict,) = found(strided, "uncoalesced-global"), found(transpose, "bank-conflicts")
    # Each thread of the load has a sector of its own, where 8 could share one.
    assert uncoalesced.tables[0].rows == ((2**24, 2**24 * 7 // 8, "87.5%"),)
    assert "32." in conflict.message.partition("-way")[0]
    assert assess(strided).potential().speedup_pct == uncoalesced.speedup_pct


def test_estimates_are_local_without_the_metrics_that_make_them_global():
    strided, transpose = launches("no-rules")
    (uncoalesced,) = found(altered(strided, {"lts__cycles_active.sum": None}), "uncoalesced-global")
    (conflict,) = found(
        altered(transpose, {"l1tex__throughput.avg.pct_of_peak_sustained_active": None}), "bank-conflicts"
    )
    assert (uncoalesced.speedup_pct, uncoalesced.speedup_scope) == (pytest.approx(100 * 28 / 36), "local")
    assert (conflict.speedup_pct, conflict.speedup_scope) == (pytest.approx(100 * 31 / 32, abs=0.2), "local")


def test_conflicts_that_no_instruction_shows_are_called_contention():
    transpose = launches("no-rules")[1]
    ideal = transpose.metrics.number("memory_l1_wavefronts_shared_ideal")
    (finding,) = found(altered(transpose, {"memory_l1_wavefronts_shared": ideal}), "bank-conflicts")
    assert "unrelated contention" in finding.message
    assert finding.likely_gain_pct == 0


def test_the_default_set_still_gives_advice_and_says_what_it_lacks():
    assert found(kernel("basic", "tiny_grid"), "small-grid")[0].likely_gain_pct > 90
    assert found(kernel("basic", "double_math"), "fp64")[0].likely_gain_pct > 20
    skipped = {skip.rule: skip.ncu_option for skip in assess(launches("basic")[0]).skipped}
    assert skipped == dict.fromkeys(
        ["uncoalesced-global", "bank-conflicts", "divergence", "local-memory"], "--set full"
    )


def test_occupancy_names_the_limiter_and_the_value_that_lifts_it():
    hoarder = kernel("pairs", "busy_hoarder_before")
    (finding,) = found(hoarder, "occupancy")
    assert finding.title == "Occupancy limited by shared memory"
    assert f"{228 * 1024 // 8 - 1024:,} bytes" in finding.message

    registers = {"launch__occupancy_limit_registers": 4, "launch__registers_per_thread": 64}
    (finding,) = found(altered(hoarder, {**registers, "launch__occupancy_limit_shared_mem": 32}), "occupancy")
    assert f"{65536 // 2048} registers a thread (now 64" in finding.message


def test_blocks_too_large_to_share_an_sm_are_told_to_shrink():
    ampere = {"device__attribute_max_warps_per_multiprocessor": 48, "sm__maximum_warps_per_active_cycle_pct": 200 / 3}
    launch = altered(kernel("zoo", "copy_coalesced"), {**ampere, "launch__occupancy_limit_registers": 1})
    (finding,) = found(replace(launch, block=(1024, 1, 1)), "occupancy")
    assert finding.message.endswith("Use blocks of 256 threads, not 1024. That gives 100%.")


def test_a_nearly_empty_last_wave_is_a_tail():
    launch = altered(kernel("zoo", "copy_coalesced"), {"launch__waves_per_multiprocessor": 1100 / 1056})
    (finding,) = found(replace(launch, grid=(1100, 1, 1)), "small-grid")
    assert "last of 2 waves runs only 44" in finding.message


@pytest.mark.parametrize(("duration", "notes"), [(9_000, 1), (11_000, 0)])
def test_short_launches_get_a_capture_note(duration, notes):
    assert len(found(altered(launches("basic")[0], {DURATION_METRIC: duration}), "short-launch")) == notes


@pytest.mark.parametrize(
    ("report", "name", "verdict"),
    [
        ("zoo", "copy_strided", "memory-bound (L2 9"),
        ("basic", "diverge", "compute-bound (issue 8"),
        ("basic", "tiny_grid", "small grid (1 of 132 SMs)"),
        ("pairs", "polynomial_before", "compute-bound (FP64 9"),
        ("pairs", "hoarder_before", "latency: global memory"),
    ],
)
def test_verdicts(report, name, verdict):
    assert assess(kernel(report, name)).verdict.startswith(verdict)


def test_mended_kernels_are_promised_nothing():
    mended = [
        launch for launch in launches("pairs") if "_after" in launch.full_name and "indexed" not in launch.full_name
    ]
    healthy = [kernel("zoo", "copy_coalesced"), launches("zoo")[4], *launches("after"), *mended]
    assert max(assess(launch).potential().likely_gain_pct or 0 for launch in healthy) < 5


def test_likely_gains_come_true():
    results = gains.own_results()
    assert None not in [result.ours for result in results]
    assert gains.mean_error(results) < 6


@needs_corpus
def test_likely_gains_come_true_on_the_corpus():
    assert gains.mean_error(gains.corpus_results(CORPUS)) < 6


@pytest.mark.parametrize(("blocks", "verdict"), [(96, "small grid (96 of 132 SMs)"), (128, "latency-bound")])
def test_a_grid_that_nearly_fills_the_gpu_is_not_called_small(blocks, verdict):
    figures = {f"sm__throughput{ELAPSED}": 40, f"lts__throughput{ELAPSED}": 30, "launch__sm_count": 132}
    metrics = MetricTable(Metric(name, value, "") for name, value in figures.items())
    assert assess(Launch(0, "gemm", metrics, grid=(blocks, 1, 1))).verdict == verdict


def test_a_grid_too_small_for_an_export_s_two_decimals_is_still_small():
    launch = kernel("basic", "tiny_grid")
    (exact,), (rounded,) = (
        found(each, "small-grid") for each in (launch, altered(launch, {"launch__waves_per_multiprocessor": 0}))
    )
    assert rounded.speedup_pct == pytest.approx(100 * 131 / 132) and rounded.message == exact.message
