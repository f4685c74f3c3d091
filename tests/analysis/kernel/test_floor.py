import pytest
from advising import assess, global_accesses, made_up, rung, traffic
from pytest import approx

from ncutui.analysis.kernel.facts import KernelFacts
from ncutui.analysis.kernel.floor import floor_of
from ncutui.analysis.kernel.gain import Doubt, Relief
from ncutui.analysis.kernel.prospects import Prospects
from ncutui.analysis.kernel.units import DRAM, FP32, FP64, L1, L2, TENSOR
from ncutui.metrics.catalogue import compute, memory
from ncutui.metrics.catalogue.timing import DURATION
from ncutui.model import Kind, Launch, MetricTable, Severity

H100_BYTES_PER_NS = 3352
"""5,120 bits at 2,619 MHz, twice a cycle."""


def floor(launch):
    return floor_of(KernelFacts(launch))


@pytest.mark.parametrize(
    ("values", "share", "is_exact"),
    [
        ({}, 0.9, False),
        (global_accesses(load=(800, 100)), 0.9, False),
        (global_accesses(load=(800, 800)) | traffic(800), 0.9, True),
        (global_accesses(load=(100, 100)) | traffic(100) | {memory.DRAM_SECTORS["load"]: 200}, 0.9, True),  # No waste.
        (global_accesses(load=(800, 100)) | traffic(800), 0.9 / 8, True),
        (global_accesses(load=(800, 100), store=(100, 100)) | traffic(800, 100), 0.9 * 200 / 900, True),
        (global_accesses(load=(100, 100), store=(800, 100)) | traffic(100, 800), 0.9 * 200 / 900, True),
        (global_accesses(load=(800, 100)) | traffic(100), 0.9, True),  # A cache absorbs the waste.
        (global_accesses(load=(800, 100), atomic=(50, 50)) | traffic(800), 0.9 * 150 / 800, True),
        (global_accesses(load=(800, 100)) | traffic(1000), 0.9 * 300 / 1000, True),  # Textures load 200.
        (global_accesses(load=(100, 100)) | traffic(400) | {memory.L1_SECTORS["local", "load"]: 300}, 0.9 / 4, True),
    ],
)
def test_dram_must_move_only_the_bytes_that_are_needed(values, share, is_exact):
    assert floor(made_up({DRAM: 90}, values)) == (approx(share), DRAM, is_exact)


@pytest.mark.parametrize(
    ("busy", "opcodes", "values", "expected"),
    [
        ({FP32: 80}, {"FFMA": 100}, {}, (0.8, FP32)),
        ({FP32: 80}, {"FFMA": 75, "IMAD": 25}, {}, (0.6, FP32)),
        ({FP32: 80}, {"FFMA": 100}, {compute.PREDICATED_ON_THREADS: 8}, (0.2, FP32)),
        ({FP32: 80}, {"FFMA": 90, "FFMA.RM": 10}, {}, (0.4, FP32)),  # Each expf has five that __expf has not.
        ({FP64: 90}, {"DFMA": 100}, {}, (0.9 / 2 / 3, FP32)),
        ({FP32: 80}, {"FFMA": 100, "LDS": 50}, {}, (0.8 / 8, TENSOR)),
        ({TENSOR: 70}, {"HMMA.16816.F32": 100}, {}, (0.7, TENSOR)),
        ({TENSOR: 70, DRAM: 75}, {"HMMA.16816.F32": 100}, {}, (0.75, DRAM)),
    ],
)
def test_arithmetic_counts_at_the_fastest_rate_that_a_fix_would_give_it(busy, opcodes, values, expected):
    assert floor(made_up(busy, values, opcodes=opcodes))[:2] == (approx(expected[0]), expected[1])


def test_there_is_no_floor_without_counters():
    assert floor(Launch(0, "kernel", MetricTable())) is None


def test_the_floor_of_a_real_kernel_is_its_arrays_at_the_gpu_s_bandwidth():
    bytes_in_and_out = 2 * 32768 * 768 * 4
    still_in_l2 = 25 * 2**20  # At most, when the kernel ends.
    moved = assess(rung("layernorm_held")).floor_ns * H100_BYTES_PER_NS
    assert bytes_in_and_out - still_in_l2 < moved < bytes_in_and_out


def test_a_gain_stops_short_of_the_floor_by_what_no_kernel_reaches():
    prospects = Prospects(KernelFacts(made_up({DRAM: 46, L1: 100})))
    fix = Relief({L1: 0, DRAM: 0}, loads=0)
    assert prospects.floor.share == approx(0.46)
    assert prospects.gain(fix, Doubt.ASSUMED).pct == approx(100 * (1 - 46 / 92))
    assert prospects.gain(fix, Doubt.ASSUMED, above_floor=False).pct > 99


@pytest.mark.parametrize("duration", [None, 0, -1])
def test_nothing_is_predicted_without_a_duration(duration):
    prospects = Prospects(KernelFacts(made_up({L1: 100}, {DURATION: duration})))
    assert prospects.gain(Relief({L1: 0.5}), Doubt.ASSUMED) is None


@pytest.mark.parametrize(("stalls", "is_narrower"), [({"wait": 10}, True), (None, False)])
def test_a_counted_waste_narrows_the_range_only_if_stalls_were_measured(stalls, is_narrower):
    prospects = Prospects(KernelFacts(made_up({L1: 100}, stalls=stalls)))
    counted, assumed = (prospects.gain(Relief({L1: 0.5}, 0.5), doubt) for doubt in (Doubt.MEASURED, Doubt.ASSUMED))
    assert (counted.low_pct > assumed.low_pct) == is_narrower


@pytest.mark.parametrize(("dram", "is_near"), [(79, False), (80, True)])
def test_a_kernel_near_its_floor_says_so_first_and_is_promised_nothing(dram, is_near):
    launch = made_up({DRAM: dram, L2: 99, L1: 99, FP64: 99}, global_accesses(load=(9, 9)) | traffic(9))
    assessment = assess(launch)
    first = assessment.ranked_findings()[0]
    assert (first.kind is Kind.FLOOR) == is_near
    assert (assessment.potential().likely_gain_pct == 0) == is_near
    if is_near:
        assert (first.title, first.severity) == ("At 80% of DRAM bandwidth: only fewer bytes will help", Severity.OK)
        assert "--set full" not in first.message


def test_a_floor_that_the_report_cannot_confirm_names_the_option_that_would():
    first = assess(made_up({DRAM: 88})).ranked_findings()[0]
    assert first.kind is Kind.FLOOR
    assert "ncu --set full" in first.message


def test_a_tensor_kernel_at_its_peak_is_told_to_do_fewer_operations():
    first = assess(made_up({TENSOR: 85})).ranked_findings()[0]
    assert first.title == "At 85% of the tensor cores' peak: only fewer operations will help"
