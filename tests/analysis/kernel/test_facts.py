"""How a kernel is built, as told from made-up counters."""

import pytest
from advising import global_accesses, made_up, traffic
from pytest import approx

from ncutui.analysis.kernel.facts import KernelFacts
from ncutui.analysis.kernel.spared_traffic import remaining_traffic
from ncutui.analysis.kernel.units import DRAM, L2, TENSOR

WARPS = 8000


@pytest.mark.parametrize(("busy_pct", "uses_them"), [(7, False), (9, True)])
def test_without_opcodes_a_busy_tensor_pipe_marks_a_tensor_kernel(busy_pct, uses_them):
    assert KernelFacts(made_up({TENSOR: busy_pct})).uses_tensor_cores == uses_them


@pytest.mark.parametrize(
    ("changes", "is_tree"),
    [
        ({}, True),
        ({"BAR.SYNC": 4, "LDS": 4, "STS": 2}, False),  # Too few halvings.
        ({"BAR.SYNC": 5, "LDS": 5}, True),
        ({"LDS": 0.25}, False),  # The barriers guard something else.
        ({"LDS": 13}, False),  # A tile, which is read many times.
        ({"STS": 17}, False),
        ({"SHFL": 8}, False),  # Already a reduction by shuffles.
        ({"HMMA.16816.F32": 1}, False),
    ],
)
def test_a_tree_has_a_barrier_and_a_light_access_for_each_halving(changes, is_tree):
    per_warp = {"BAR.SYNC": 8, "LDS": 8, "STS": 4} | changes
    opcodes = {opcode: count * WARPS for opcode, count in per_warp.items()}
    assert KernelFacts(made_up(opcodes=opcodes)).has_barrier_tree == is_tree


def test_atomics_stay_in_l2_s_traffic_when_loads_are_spared():
    kernel = KernelFacts(made_up(values=global_accesses(load=(800, 100), atomic=(200, 200)) | traffic(800)))
    assert remaining_traffic(kernel, {"load": 700}) == approx({L2: 300 / 1000, DRAM: 100 / 800})


@pytest.mark.parametrize(("others", "are_halves"), [({"HFMA2.MMA": 100}, False), ({"HADD2.F32": 100}, True)])
def test_setting_a_register_by_hfma2_makes_no_operand_a_half(others, are_halves):
    assert KernelFacts(made_up(opcodes={"FFMA": 1000, **others})).has_half_operands == are_halves


@pytest.mark.parametrize(("global_requests", "shared_loads"), [(100, 1000), (400, 700), (1100, 0)])
def test_generic_loads_that_are_not_global_requests_are_shared(global_requests, shared_loads):
    values = {"l1tex__t_requests_pipe_lsu_mem_global_op_ld.sum": global_requests}
    mix = KernelFacts(made_up(values=values, opcodes={"LDG.E.128": 100, "LD.E.64": 1000})).mix
    assert (mix.count("LDS"), mix.count("LD")) == approx((shared_loads, 1000 - shared_loads))
    assert mix.bytes_per_lane("LDS") == approx(8 * shared_loads)
