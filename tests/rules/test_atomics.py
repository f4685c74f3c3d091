"""The rule about atomics, on recorded kernels and on made-up ones."""

import pytest
from advising import found, global_accesses, made_up, only, rung, shared_accesses
from pytest import approx

from ncutui.analysis.kernel.units import DRAM, L1, L2
from ncutui.metrics.catalogue import memory

NOT_FIXED = 0.997
"""The share of a millisecond that is not the 3 µs that any launch takes."""


def contended(busy_pct, updates_of_each, busy=None):
    counts = {memory.BUSIEST_L2_ATOMICS: busy_pct, memory.L2_ATOMIC_MISSES["red"]: 1000}
    sectors = 1000 * updates_of_each
    return made_up(busy or {L2: busy_pct}, counts | global_accesses(atomic=(sectors, sectors)))


@pytest.mark.parametrize(("busy_pct", "updates", "fires"), [(10, 4, True), (9, 4, False), (10, 3, False)])
def test_global_atomics_must_be_busy_and_meet_at_the_same_addresses(busy_pct, updates, fires):
    assert bool(found(contended(busy_pct, updates), "atomics")) == fires


@pytest.mark.parametrize("updates", [4, 8, 100])
def test_combining_leaves_two_updates_of_each_sector(updates):
    finding = only(contended(100, updates), "atomics")
    assert finding.likely_gain_pct == approx(100 * (1 - 2 / updates) * NOT_FIXED, abs=1)


def test_the_traffic_to_dram_stays_in_l2():
    finding = only(contended(100, 1000, {L2: 100, DRAM: 40}), "atomics")
    assert finding.likely_gain_pct == approx(100 * (1 - 40 / 92), abs=1)


@pytest.mark.parametrize(("dram_pct", "time_left"), [(0, 0.1), (46, 0.5)])
def test_without_sector_counts_a_tenth_of_the_atomics_is_left(dram_pct, time_left):
    finding = only(made_up({L2: 100, DRAM: dram_pct}, {memory.BUSIEST_L2_ATOMICS: 65}), "atomics")
    assert "same addresses" not in finding.message
    assert finding.likely_gain_pct == approx(100 * (1 - time_left), abs=2)


def shared(opcode, turns):
    values = {memory.BUSIEST_L2_ATOMICS: 0, memory.ALL_SHARED_WAVEFRONTS: 1000 * turns}
    return made_up({L1: 100}, values | shared_accesses(atomic=(1000 * turns, 1000)), opcodes={opcode: 1000})


def test_shared_atomics_may_meet_as_often_as_random_addresses_do():
    assert not found(shared("ATOMS.ADD", 4), "atomics")
    finding = only(shared("ATOMS.ADD", 14), "atomics")
    assert "takes 14.0 turns" in finding.message
    assert finding.likely_gain_pct == approx(100 * (1 - 3.5 / 14), abs=2)


def test_a_shared_atomic_that_is_a_loop_is_named_even_without_conflicts():
    assert "are a loop" in only(shared("ATOMS.CAST.SPIN", 1), "atomics").message


def test_a_triton_kernel_is_told_to_use_triton_s_reductions():
    assert "tl.sum" in only(rung("tl_power_each_row"), "atomics", is_triton=True).message
    assert "shuffles" in only(contended(100, 8), "atomics").message


def test_atomics_that_return_a_value_count_their_own_sectors():
    counts = {memory.BUSIEST_L2_ATOMICS: 50, "lts__t_sectors_srcunit_tex_op_atom_dot_alu_lookup_miss.sum": 1000}
    assert not found(made_up({L2: 50}, counts | global_accesses(atomic=(1000, 1000))), "atomics")


def test_without_the_misses_contention_is_only_a_guess():
    launch = made_up({L2: 100}, {memory.BUSIEST_L2_ATOMICS: 65} | global_accesses(atomic=(1000, 1000)))
    finding = only(launch, "atomics")
    assert "same addresses" not in finding.message
    assert finding.likely_gain_low_pct < finding.likely_gain_pct / 2


@pytest.mark.parametrize(
    ("opcodes", "advice"), [({"BAR": 8000, "REDG": 1000}, "fewer blocks"), ({"REDG": 8000}, "Combine")]
)
def test_blocks_that_add_once_are_told_to_do_more_each(opcodes, advice):
    assert advice in only(made_up({L2: 100}, {memory.BUSIEST_L2_ATOMICS: 65}, opcodes=opcodes), "atomics").message
