"""The rules about arithmetic, divergence and barriers."""

import pytest
from advising import altered, found, made_up, only, rung
from pytest import approx

from ncutui.analysis.kernel.units import FP64, ISSUE, SFU
from ncutui.metrics.catalogue import compute

GEFORCE = {compute.PEAK_FP32_FMAS: 128, compute.PEAK_FP64_FMAS: 2}


@pytest.mark.parametrize(
    ("active", "working", "count"), [(29, 24, 0), (28.9, 28, 1), (32, 23.9, 1), (28.9, None, 1), (0, 0, 0)]
)
def test_divergence_starts_below_29_active_threads_or_24_that_work(active, working, count):
    launch = made_up({ISSUE: 90}, {compute.ACTIVE_THREADS: active, compute.PREDICATED_ON_THREADS: working})
    assert len(found(launch, "divergence")) == count


def test_only_branches_can_be_saved_and_not_predication():
    branching = only(made_up({ISSUE: 100}, {compute.ACTIVE_THREADS: 8}), "divergence")
    predicated = only(
        made_up({ISSUE: 100}, {compute.ACTIVE_THREADS: 32, compute.PREDICATED_ON_THREADS: 8}), "divergence"
    )
    assert (branching.speedup_pct, predicated.speedup_pct) == (75, 75)
    assert (branching.likely_gain_pct, predicated.likely_gain_pct) == (approx(75, abs=0.5), 0)


@pytest.mark.parametrize(("active", "title"), [(24, "Partly filled warps"), (20, "Divergent warps")])
def test_blocks_of_48_threads_fill_three_quarters_of_their_lanes(active, title):
    assert only(made_up({ISSUE: 90}, {compute.ACTIVE_THREADS: active}, block=48), "divergence").title == title


def test_fp64_on_a_consumer_gpu_leaves_only_the_issue_slots():
    finding = only(made_up({FP64: 100, ISSUE: 10}, GEFORCE, opcodes={"DFMA": 1, "FFMA": 9}), "fp64")
    assert "1/64 of FP32's rate" in finding.message
    assert finding.speedup_pct == approx(100 * 63 / 64)
    assert finding.likely_gain_pct == approx(90, abs=2)


def test_a_busy_fp64_pipe_without_doubles_is_no_finding():
    assert not found(made_up({FP64: 5}, opcodes={"HMMA": 1}), "fp64")
    assert not found(made_up({FP64: 0.4}), "fp64")
    assert found(made_up({FP64: 0.5}), "fp64")


def test_precise_functions_are_named_with_their_fast_forms():
    finding = only(rung("rope_float"), "math")
    assert finding.title == "Costly powf"
    assert all(words in finding.message for words in ("__powf", "__sincosf", "within ±π", "less accurate"))


def test_integer_division_loses_no_bits():
    finding = only(rung("maxpool_flat"), "math")
    assert finding.title == "Costly integer division"
    assert "last bits" not in finding.message


@pytest.mark.parametrize(("others", "count"), [(97, 1), (120, 0)])
def test_a_division_counts_from_a_tenth_of_the_instructions(others, count):
    launch = made_up({ISSUE: 100}, opcodes={"FCHK": 1, "MUFU.RCP": 1, "IADD3": others})
    assert [round(finding.likely_gain_pct) for finding in found(launch, "math")] == [11] * count


@pytest.mark.parametrize(("busy", "conversions", "count"), [(60, 60, 1), (59, 60, 0), (90, 30, 0)])
def test_conversions_count_when_they_are_what_fills_the_sfu(busy, conversions, count):
    launch = made_up({SFU: busy}, opcodes={"F2I.FLOOR.NTZ": conversions, "MUFU.SIN": 40})
    assert len(found(launch, "math")) == count


@pytest.mark.parametrize(
    ("name", "advice"),
    [("nearest_fma", "use TF32"), ("scores_skewed", "16-bit operands"), ("covariance_dp4a", "8-bit operands")],
)
def test_tensor_cores_are_advised_for_the_type_of_the_operands(name, advice):
    assert advice in only(rung(name), "tensor-cores").message


@pytest.mark.parametrize("name", ["nearest_wmma", "nbody_rsqrt", "gemv_scalar", "heat_plain", "reactor_plain"])
def test_other_arithmetic_is_not_sent_to_tensor_cores(name):
    assert not found(rung(name), "tensor-cores")


def test_tf32_is_not_advised_where_it_is_no_faster():
    ada = {"device__attribute_compute_capability_major": 8, "device__attribute_compute_capability_minor": 9}
    assert not found(altered(rung("nearest_fma"), ada), "tensor-cores")
    assert found(altered(rung("scores_skewed"), ada), "tensor-cores")


def test_a_tree_over_512_threads_passes_ten_barriers():
    finding = only(rung("rmsnorm_tree"), "barriers")
    assert finding.title == "A tree of barriers"
    assert "passes 10 barriers" in finding.message


def test_a_reduction_inside_a_loop_is_told_from_one_after_it():
    assert only(rung("xent_lockstep"), "barriers").title == "A reduction in each turn of a loop"
    assert not found(rung("xent_private"), "barriers")


@pytest.mark.parametrize(("waiting", "gains"), [(24, []), (25, [15]), (50, [30])])
def test_long_waits_at_a_barrier_mean_uneven_work(waiting, gains):
    launch = made_up(opcodes={"BAR.SYNC": 8000}, stalls={"barrier": waiting, "wait": 100 - waiting})
    assert [round(finding.likely_gain_pct) for finding in found(launch, "barriers")] == gains
