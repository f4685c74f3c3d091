"""What holds for all built-in rules."""

import math
import random
import re
from dataclasses import replace

import pytest
from advising import BOOK, LADDERS, altered, assess, found, kernel, ladder_report, launches, made_up, only, rung

from ncutui.analysis.kernel.units import DRAM, FP32, FP64, ISSUE, L1, L2, TENSOR
from ncutui.metrics.catalogue import compute, memory, timing
from ncutui.model import DURATION_METRIC, Instances, Kind, Launch, Metric, MetricTable, Severity
from ncutui.readers import open_report
from support import ROOT, corpus, sample

TWINS = {"UncoalescedGlobalAccess": "uncoalesced-global", "SharedMemoryConflicts": "bank-conflicts"}
CUDA_WORDS = re.compile(r"__\w+|threadIdx|nvcc|float4|cp\.async|wmma|cudaFunc")


@pytest.mark.parametrize("path", [sample("zoo"), sample("pairs"), *corpus("h200/*.ncu-rep")])
def test_exact_rules_give_the_estimates_that_ncu_stored(path):
    for launch in open_report(path).launches():
        for problem in assess(launch).problems():
            if problem.lead.rule == "atomics":  # ncu calls their scattered addresses uncoalesced.
                continue
            assert problem.lead.rule not in TWINS or problem.is_minor, "ncu's finding has no twin of ours"
            for stored in problem.stored:
                if stored.rule in TWINS:
                    assert problem.lead.rule == TWINS[stored.rule]
                    assert problem.lead.speedup_pct == pytest.approx(stored.speedup_pct, abs=0.01)
                    assert problem.lead.speedup_scope == stored.speedup_scope


@pytest.mark.parametrize(
    "path",
    [
        *map(sample, ["basic", "range", "graph", "crash", "triton"]),
        *map(ladder_report, LADDERS),
        *corpus("public/*", "odd/nan*", "h200/torch-block.ncu-rep"),
    ],
)
def test_no_rule_fails_and_no_gain_passes_the_floor(path):
    for launch in open_report(path).launches():
        assessment = assess(launch)
        assert not assessment.failures
        assert len(assessment.verdict) <= 28
        for finding in assessment.own:
            if finding.likely_gain_pct is not None:
                low, high = finding.likely_range_pct
                assert 0 <= low <= finding.likely_gain_pct <= high
                assert launch.duration_ns * (1 - high / 100) >= (assessment.floor_ns or 0)


def damaged(launch, chance):
    damage = chance.choice([None, 0, math.nan])
    share = chance.choice([0.05, 0.3, 0.9])
    metrics = []
    instances = {}
    for metric in launch.metrics.values():
        metrics.append(metric._replace(value=damage) if chance.random() < share else metric)
        if metric.name.startswith(("sass__", "memory_", "inst_", "smsp__pcsamp")):
            keys, values = launch.metrics.instances(metric.name)
            instances[metric.name] = Instances(keys, (damage,) * len(keys) if chance.random() < share else values)
    return replace(launch, metrics=MetricTable(metrics, instances))


def test_no_rule_fails_or_gives_nonsense_when_counters_are_missing_zero_or_nan():
    chance = random.Random(3)
    for launch in [*launches("zoo") * 4, *launches("learning"), *launches("simulation")]:
        for finding in assess(damaged(launch, chance)).own:
            assert finding.severity != Severity.ERROR, finding.message
            assert 0 <= (finding.likely_gain_pct or 0) <= 100
            assert math.isfinite(finding.speedup_pct or 0)


def test_a_launch_with_only_a_duration_gets_no_findings():
    assessment = assess(Launch(0, "triton", MetricTable([Metric(DURATION_METRIC, 2e6, "ns")])))
    assert (assessment.own, assessment.verdict) == ((), "")


def test_each_file_in_the_rules_folder_is_a_rule():
    files = [path for path in (ROOT / "rules").glob("*.py") if path.stem != "__init__"]
    assert len(BOOK.rules) + len(BOOK.sequence_rules) == len(files)


def test_the_default_set_still_gives_advice_and_says_what_it_lacks():
    assert only(kernel("basic", "tiny_grid"), "small-grid").likely_gain_pct > 90
    assert only(kernel("basic", "double_math"), "fp64").likely_gain_pct > 20
    skipped = assess(launches("basic")[0]).skipped
    assert {skip.ncu_option for skip in skipped} == {"--set full"}
    assert {"uncoalesced-global", "bank-conflicts", "reuse"} < {skip.rule for skip in skipped}
    assert assess(launches("zoo")[0]).skipped == ()


def test_a_triton_kernel_is_advised_in_triton_s_terms():
    for launch in [*launches("learning"), *launches("simulation"), *launches("pairs")]:
        for finding in assess(launch, is_triton=True).own:
            assert not CUDA_WORDS.search(finding.message), finding.message
    assert "num_stages" in only(rung("tl_half_one_stage"), "pipelining", is_triton=True).message
    assert "num_warps" in only(rung("tl_norm_one_warp"), "local-memory", is_triton=True).message


def test_a_debug_build_is_flagged_before_anything_else_and_promised_nothing():
    assessment = assess(kernel("zoo", "copy_strided"), is_debug=True)
    assert assessment.ranked_findings()[0].kind is Kind.DEBUG_BUILD
    assert assessment.potential()[1:] == (None, None, Severity.WARNING)
    assert not found(kernel("zoo", "copy_strided"), "debug-build")
    assert not found(made_up({DRAM: 90}), "near-floor", is_debug=True)


def test_headroom_is_no_estimated_speedup():
    figures = {compute.COMPUTE_THROUGHPUT: 30.0, memory.MEMORY_THROUGHPUT: 72.5}
    assessment = assess(altered(Launch(0, "k", MetricTable()), figures))
    (finding,) = assessment.own
    assert (finding.title, finding.speedup_pct, finding.speedup_scope) == ("Memory dominates", 27.5, "global")
    assert [focus.name for focus in finding.focus_metrics] == [quantity.name for quantity in figures]
    assert assessment.potential().speedup_pct is None


@pytest.mark.parametrize(
    ("compute_pct", "memory_pct", "title", "advice"),
    [
        (59, 20, "Compute dominates, but neither is busy", "warps mostly wait"),
        (60, 20, "Compute dominates", "fewer or cheaper instructions"),
        (70, 79, "Compute and memory are both busy", "cut both"),
        (70, 80, "Memory dominates", "Move fewer bytes"),
    ],
)
def test_compute_is_weighed_against_memory(compute_pct, memory_pct, title, advice):
    finding = only(made_up({ISSUE: compute_pct}, {memory.MEMORY_THROUGHPUT: memory_pct}), "compute-vs-memory")
    assert finding.title == title
    assert advice in finding.message


def test_a_busy_cache_is_not_called_idle():
    launch = made_up({ISSUE: 34, L2: 74}, {memory.MEMORY_THROUGHPUT: 43})
    finding = only(launch, "compute-vs-memory")
    assert assess(launch).verdict == "memory-bound (L2 74%)"
    assert finding.title == "Memory dominates"
    assert "memory at 43.0%, but L2 at 74%" in finding.message


@pytest.mark.parametrize(("duration", "notes"), [(9_999, 1), (10_000, 0)])
def test_short_launches_get_a_capture_note(duration, notes):
    assert len(found(made_up(values={timing.DURATION: duration}), "short-launch")) == notes


PIPELINE = {"HGMMA.64x256x16.F32": 9, "UTMALDG.2D": 1, "BAR": 1}


@pytest.mark.parametrize(
    ("launch", "verdict"),
    [
        (made_up({DRAM: 60, ISSUE: 59}), "memory-bound (DRAM 60%)"),
        (made_up({L2: 70, L1: 65, FP64: 70}), "compute-bound (FP64 70%)"),
        (made_up({L2: 59, FP32: 59}), "latency-bound"),
        (made_up({L2: 30}, grid=79), "small grid (79 of 100 SMs)"),
        (made_up({L2: 30}, grid=80), "latency-bound"),
        (made_up({L2: 30}, {timing.ELAPSED_CYCLES: 1300}), "bound by starting blocks"),
        (made_up({L2: 30}, stalls={"not_selected": 9, "barrier": 3, "long_scoreboard": 2}), "latency: barriers"),
        (replace(made_up({L2: 30}), kind="graph"), "no unit is saturated"),
        (made_up({TENSOR: 45, L1: 70}, opcodes=PIPELINE, stalls={"long_scoreboard": 9}), "tensor pipeline (45% busy)"),
        (made_up({TENSOR: 60, L1: 70}, opcodes=PIPELINE), "compute-bound (tensor 60%)"),
        (made_up({TENSOR: 45}, opcodes=PIPELINE, grid=50), "small grid (50 of 100 SMs)"),
        (made_up({TENSOR: 45, DRAM: 70}, opcodes=PIPELINE), "memory-bound (DRAM 70%)"),
    ],
)
def test_verdicts(launch, verdict):
    assert assess(launch).verdict == verdict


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
def test_verdicts_of_real_kernels(report, name, verdict):
    assert assess(kernel(report, name)).verdict.startswith(verdict)


def test_the_waits_of_a_tensor_pipeline_are_no_problem():
    values = {compute.ACTIVE_THREADS: 20, memory.MEMORY_THROUGHPUT: 40}
    launch = made_up({TENSOR: 45}, values, opcodes=PIPELINE, stalls={"long_scoreboard": 9, "barrier": 9})
    assert [finding.title for finding in assess(launch).own] == ["A tensor pipeline"]
