"""The gain model, on launches so simple that arithmetic gives the answer."""

import random

import pytest
from advising import MILLISECOND, made_up
from pytest import approx

from ncutui.analysis.kernel.gain import Doubt, Relief, TimeModel, on_busy_sms, sm_balance
from ncutui.analysis.kernel.units import ATOMICS, DRAM, FP64, ISSUE, L1, L2, UNITS
from ncutui.analysis.kernel.waits import Waits
from ncutui.metrics.catalogue.launch import ACHIEVED_WARPS, THEORETICAL_WARPS
from ncutui.metrics.catalogue.timing import BUSIEST_SM_ACTIVE_CYCLES, DURATION, ELAPSED_CYCLES, SM_ACTIVE_CYCLES

NOT_FIXED = 1 - 3000 / MILLISECOND
"""The share of a millisecond that is not the 3 µs that any launch takes."""
IDLE = {DRAM: 0}
ONLY_LOADS = Waits(instructions=0, loads=1, other=0, queues={})


def queued_at(unit):
    return Waits(instructions=0, loads=0, other=0, queues={unit: 1})


def gain(busy, waits, relief, values=None, doubt=Doubt.MEASURED, floor_ns=0):
    launch = made_up(values=values)
    return TimeModel(launch, busy, on_busy_sms(launch, busy), waits).gain(relief, doubt, floor_ns)


def test_a_saturated_unit_with_a_quarter_of_the_work_takes_a_quarter_of_the_time():
    result = gain({DRAM: 1}, queued_at(DRAM), Relief({DRAM: 0.25}))
    assert result.pct == approx(75 * NOT_FIXED)
    assert result.reason == "then the limit is DRAM, at 99%"


def test_relieving_an_idle_unit_gains_nothing():
    assert gain({DRAM: 1, FP64: 0.05}, queued_at(DRAM), Relief({FP64: 0})).pct == approx(0, abs=0.01)


def test_the_next_busiest_unit_takes_over():
    result = gain({L2: 1, DRAM: 0.4}, queued_at(L2), Relief({L2: 0.1}))
    assert result.pct == approx(60 * NOT_FIXED)
    assert result.reason.startswith("then the limit is DRAM")


def test_units_of_different_groups_overlap_only_in_part():
    both = (2 * 0.9**4) ** (1 / 4)
    assert gain({DRAM: 0.9, L1: 0.9}, queued_at(L1), Relief({L1: 0})).pct == approx(100 * (1 - 0.9 / both) * NOT_FIXED)


def test_fewer_instructions_relieve_the_issue_slots_unless_the_rule_says_otherwise():
    assert gain({ISSUE: 1}, queued_at(ISSUE), Relief(instructions=0.6)).pct == approx(40 * NOT_FIXED)
    assert gain({ISSUE: 1}, queued_at(ISSUE), Relief({ISSUE: 1}, instructions=0.6)).pct == 0


@pytest.mark.parametrize(
    ("waits", "relief", "time_left"),
    [
        (ONLY_LOADS, Relief(loads=0.25), 0.25),
        (ONLY_LOADS, Relief(warps=4), 0.25),
        (ONLY_LOADS, Relief(instructions=0.25), 1),
        (Waits(0.5, 0.3, 0.2, {}), Relief(instructions=0.5, loads=0.1), 0.25 + 0.03 + 0.2),
        (ONLY_LOADS._replace(barriers=0.4), Relief(barriers=0.25), 0.6 + 0.1),
        (ONLY_LOADS._replace(barriers=0.4), Relief(), 1),
        (queued_at(ATOMICS), Relief(warps=4), 1),
        (Waits(0, 0.5, 0, {ATOMICS: 0.5}), Relief(warps=4), 0.5 + 0.5 / 4),
        (queued_at(L1), Relief(warps=4), 0.25),
    ],
)
def test_on_an_idle_gpu_time_goes_with_the_waits_of_each_warp(waits, relief, time_left):
    assert gain(IDLE, waits, relief).pct == approx(100 * (1 - time_left) * NOT_FIXED)


def test_latency_and_throughput_overlap_only_in_part():
    # With DRAM half busy, latency explains the rest: 0.5³ + latency³ = 1.
    latency = (1 - 0.5**3) ** (1 / 3)
    time = (0.5**3 + (latency * 0.75) ** 3) ** (1 / 3)
    result = gain({DRAM: 0.5}, ONLY_LOADS, Relief(loads=0.75), {ACHIEVED_WARPS: 32, THEORETICAL_WARPS: 64})
    assert result.pct == approx(100 * (1 - time) * NOT_FIXED)
    assert result.reason == f"then the limit is latency, with DRAM at {0.5 / time:.0%}"


def test_a_queue_shrinks_with_the_work_of_its_unit():
    assert gain({DRAM: 0.5}, queued_at(DRAM), Relief({DRAM: 0.3})).pct == approx(70 * NOT_FIXED)


@pytest.mark.parametrize(("duration", "pct"), [(2_000, 0), (3_000, 0), (4_000, 25), (6_000, 50), (30_000, 90)])
def test_no_fix_shortens_the_fixed_cost_of_a_launch(duration, pct):
    result = gain({DRAM: 1}, queued_at(DRAM), Relief({DRAM: 0}), {DURATION: duration})
    assert result.pct == approx(pct)
    assert result.reason == "then the fixed cost of a launch is most of the time"


def test_no_gain_passes_the_floor():
    result = gain({DRAM: 1}, queued_at(DRAM), Relief({DRAM: 0.1}), floor_ns=0.7 * MILLISECOND)
    assert (result.low_pct, result.pct, result.high_pct) == approx((30, 30, 30))


def test_a_grid_on_half_of_the_sms_gains_from_evening_out():
    half = {SM_ACTIVE_CYCLES: 500, BUSIEST_SM_ACTIVE_CYCLES: 1000}
    assert on_busy_sms(made_up(values=half), {FP64: 0.5, DRAM: 0.2}) == {FP64: 1, DRAM: 0.2}
    assert gain({FP64: 0.5}, queued_at(FP64), Relief(evens_out=True), half).pct == approx(50 * NOT_FIXED)
    assert gain({FP64: 0.5}, queued_at(FP64), Relief(), half).pct == 0


@pytest.mark.parametrize(
    ("values", "balance"), [({}, 1), ({SM_ACTIVE_CYCLES: 3, ELAPSED_CYCLES: 4}, 0.75), ({SM_ACTIVE_CYCLES: 3}, 1)]
)
def test_balance_falls_back_on_the_elapsed_cycles(values, balance):
    assert sm_balance(made_up(values=values)) == balance


def test_an_average_from_another_pass_does_not_make_the_balance_better_than_even():
    assert sm_balance(made_up(values={SM_ACTIVE_CYCLES: 5, BUSIEST_SM_ACTIVE_CYCLES: 4})) == 1


@pytest.mark.parametrize(
    ("doubt", "low", "high"), [(Doubt.MEASURED, 0.65, 1.6), (Doubt.ASSUMED, 0.55, 1.65), (Doubt.GUESSED, 0.2, 1.9)]
)
def test_the_range_is_the_speedup_to_two_powers_give_or_take_the_noise(doubt, low, high):
    result = gain({DRAM: 1}, queued_at(DRAM), Relief({DRAM: 0.5}), doubt=doubt)
    assert result.low_pct == approx(100 * (1 - 0.5**low - 0.03 * 0.5) * NOT_FIXED)
    assert result.high_pct == approx(100 * (1 - 0.5**high * 0.97) * NOT_FIXED)


def test_more_doubt_widens_the_range_and_more_relief_never_gains_less():
    chance = random.Random(1)
    for _ in range(300):
        busy = {unit: chance.random() for unit in chance.sample(UNITS, 4)}
        shares = [chance.random() for _ in range(4)]
        instructions, loads, other, queue = [share / sum(shares) for share in shares]
        waits = Waits(instructions, loads, other, {chance.choice(list(busy)): queue}, chance.random())
        relief = Relief({unit: chance.random() for unit in busy}, chance.random(), chance.random())
        measured, assumed, guessed = [gain(busy, waits, relief, doubt=doubt) for doubt in Doubt]
        assert 0 <= guessed.low_pct <= assumed.low_pct <= measured.low_pct <= measured.pct
        assert measured.pct <= measured.high_pct <= assumed.high_pct <= guessed.high_pct < 100
        assert gain(busy, waits, relief._replace(loads=relief.loads / 2, barriers=0.5)).pct >= measured.pct
