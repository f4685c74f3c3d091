import pytest
from advising import made_up, rung
from pytest import approx

from ncutui.analysis.kernel import library_math as library
from ncutui.analysis.kernel.facts import KernelFacts
from ncutui.analysis.kernel.instructions import InstructionMix, remaining
from ncutui.analysis.kernel.shape import warp_count
from ncutui.analysis.kernel.units import FP32, ISSUE, TENSOR
from ncutui.metrics.catalogue import compute, device, memory
from ncutui.metrics.catalogue.launch import REGISTERS_PER_THREAD

MIX = InstructionMix({"LDG.E": 1, "LDG.E.128": 10, "LDG.E.U8": 100, "LDGSTS.E.64": 1000, "FFMA": 5})


def test_opcodes_are_counted_whole_and_not_by_their_start():
    assert (MIX.total, MIX.count("LDG"), MIX.count("LDG", "FFMA"), MIX.count("LD")) == (1116, 111, 116, 0)
    assert (MIX.count_with("LDG", "128"), MIX.count_with("LDG", "12"), MIX.count_exactly("LDG.E")) == (10, 0, 1)


def test_an_access_is_four_bytes_wide_unless_it_says_otherwise():
    assert MIX.bytes_per_lane("LDG", "LDGSTS") == 4 + 160 + 100 + 8000


@pytest.mark.parametrize(
    ("arguments", "factor"), [((8, 2), 0.75), ((8, 9), 0), ((8, 7, 0.5), 0.5), ((8, -1), 1), ((0, 3), 1)]
)
def test_what_remains_is_a_factor_between_its_least_and_one(arguments, factor):
    assert remaining(*arguments) == factor


@pytest.mark.parametrize(
    ("name", "functions"),
    [
        ("nbody_sqrtf", {library.SQUARE_ROOT, library.DIVISION}),
        ("nbody_rsqrt", set()),
        ("heat_divide", {library.DIVISION}),
        ("heat_plain", set()),
        ("rope_float", {library.POWER, library.SINE}),
        ("scholes_single", {library.DIVISION, library.LOGARITHM, library.EXPONENTIAL, library.SQUARE_ROOT}),
        ("scholes_fast", {library.SQUARE_ROOT}),
        ("maxpool_flat", {library.INTEGER_DIVISION}),
        ("maxpool_shaped", set()),
    ],
)
def test_the_functions_that_the_source_calls_are_recognised(name, functions):
    kernel = KernelFacts(rung(name))
    weighty = {each for each, calls in kernel.library_calls.items() if each.overhead * calls > 0.04 * kernel.mix.total}
    assert weighty == functions


def test_calls_are_counted():
    launch = rung("adam_powers")  # Each thread calls powf twice.
    assert KernelFacts(launch).library_calls[library.POWER] == approx(2 * warp_count(launch))


def facts(*arguments, **options):
    return KernelFacts(made_up(*arguments, **options))


@pytest.mark.parametrize(
    ("opcodes", "dram_bytes", "speedup"),
    [
        ({"FFMA": 100, "LDS": 200}, 0, 8),
        ({"HFMA2": 100, "LDS": 100}, 0, 16),
        ({"FFMA": 100, "LDS.U16": 100, "HADD2.F32": 100}, 0, 16),
        ({"FFMA": 100, "LDG": 200}, 200 * 128 / 8, 8),
        ({"FFMA": 100, "LDG": 200}, 200 * 128 / 2, 1),  # A matrix times a vector uses each element once.
        ({"FFMA": 100, "LDG": 5}, 0, 1),  # A polynomial.
        ({"FFMA": 100, "LDG": 500}, 0, 1),
        ({"FFMA": 100, "FADD": 30, "LDS": 200}, 0, 1),  # Distances.
        ({"FFMA": 100, "LDS": 200, "HMMA": 1}, 0, 1),
    ],
)
def test_only_a_matrix_product_would_gain_from_tensor_cores(opcodes, dram_bytes, speedup):
    assert facts(values={memory.DRAM_BYTES: dram_bytes}, opcodes=opcodes).tensor_speedup == speedup


@pytest.mark.parametrize(
    ("registers", "opcodes", "busy", "is_tiled"),
    [
        (128, {"FFMA": 64, "LDS.128": 4, "IADD3": 10}, {}, True),
        (40, {"FFMA": 64, "LDS.128": 4, "IADD3": 10}, {}, False),
        (128, {"FFMA": 64, "LDS": 20}, {}, False),
        (128, {"FFMA": 64, "IADD3": 70}, {}, False),
        (128, None, {FP32: 60, ISSUE: 70}, True),
        (128, None, {FP32: 40, ISSUE: 70}, False),
        (128, None, {FP32: 20, ISSUE: 20}, False),
    ],
)
def test_a_register_tile_is_many_registers_and_mostly_arithmetic(registers, opcodes, busy, is_tiled):
    assert facts(busy, {REGISTERS_PER_THREAD: registers}, opcodes=opcodes).is_register_tiled == is_tiled


@pytest.mark.parametrize(
    ("busy", "values", "opcodes", "is_specialised"),
    [
        ({}, {}, {"HGMMA.64x256x16.F32": 9, "UTMALDG.2D": 1}, True),
        ({}, {}, {"UTCHMMA": 9, "UBLKCP": 1}, True),
        ({}, {}, {"HMMA": 9, "LDGSTS": 1}, False),
        ({}, {}, {"FFMA": 9, "UTMALDG": 1}, False),
        ({TENSOR: 50}, {compute.TMA_THROUGHPUT: 1}, None, True),
        ({TENSOR: 5}, {compute.TMA_THROUGHPUT: 1}, None, False),
    ],
)
def test_tensor_cores_fed_by_bulk_copies_mean_specialised_warps(busy, values, opcodes, is_specialised):
    assert facts(busy, values, opcodes=opcodes).is_warp_specialised == is_specialised


@pytest.mark.parametrize(
    ("name", "has_tree", "stages_tiles"),
    [
        ("dot_tree", True, False),
        ("rmsnorm_tree", True, False),
        ("rmsnorm_shuffle", False, False),
        ("xent_lockstep", False, False),
        ("nbody_tiled", False, True),
        ("element_staged", False, True),
        ("element_async", False, True),
        ("nhwc_by_band", False, False),
    ],
)
def test_barriers_tell_a_tree_from_a_loop_over_tiles(name, has_tree, stages_tiles):
    kernel = KernelFacts(rung(name))
    assert (kernel.has_barrier_tree, kernel.stages_tiles) == (has_tree, stages_tiles)


def test_the_fp64_rate_is_that_of_the_measured_peaks_and_then_of_the_chip():
    ampere = {"device__attribute_compute_capability_major": 8, "device__attribute_compute_capability_minor": 6}
    wrong = {device.FP64_SLOWDOWN: 32}
    assert facts(values=wrong | {compute.PEAK_FP32_FMAS: 10240, compute.PEAK_FP64_FMAS: 160}).fp64_slowdown == 64
    assert facts(values=wrong | ampere).fp64_slowdown == 64
    assert facts(values=wrong | dict.fromkeys(ampere)).fp64_slowdown == 32
