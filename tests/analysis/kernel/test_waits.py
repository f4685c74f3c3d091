import pytest
from advising import made_up
from pytest import approx

from ncutui.analysis.kernel.instructions import InstructionMix
from ncutui.analysis.kernel.units import ATOMICS, DRAM, FP32, FP64, ISSUE, L1, L2
from ncutui.analysis.kernel.waits import guessed_waits, load_trips, measured_waits
from ncutui.metrics.catalogue import code, compute, memory
from ncutui.metrics.catalogue.launch import ACHIEVED_WARPS
from ncutui.metrics.catalogue.timing import ELAPSED_CYCLES


def waits(stalls, busy, values=None, opcodes=None, trips=None):
    return measured_waits(made_up(values=values), stalls, busy, InstructionMix(opcodes or {}), trips)


def test_loads_that_overlap_share_a_round_trip():
    # The second instruction waits a quarter as long, and the third has too few samples to tell.
    waited = {code.stall_samples("long_scoreboard"): {0: 800, 16: 190, 32: 10}, code.EXECUTED: {0: 50, 16: 50, 32: 0.1}}
    assert load_trips(made_up(values=waited)) == approx(50 * 1000 / 800)
    assert load_trips(made_up()) is None


def test_shares_are_of_the_time_outside_barriers():
    result = waits({"selected": 1, "wait": 2, "membar": 1, "long_scoreboard": 4, "barrier": 2}, {DRAM: 0})
    assert result == (3 / 8, 4 / 8, 1 / 8, {}, 2 / 10)
    assert waits({"barrier": 2}, {DRAM: 0}) is None


@pytest.mark.parametrize(
    ("reason", "busy", "unit"),
    [
        ("math_pipe_throttle", {FP32: 0.3, FP64: 0.8, DRAM: 0.9}, FP64),
        ("mio_throttle", {L1: 0.5, DRAM: 0.9}, L1),
        ("lg_throttle", {L1: 0.5, L2: 0.7, ATOMICS: 0.3}, L2),
        ("lg_throttle", {L1: 0.5, L2: 0.7, ATOMICS: 0.4}, ATOMICS),
        ("tex_throttle", {L1: 0.5, FP64: 0.9}, FP64),
    ],
)
def test_a_throttle_is_a_queue_at_the_busiest_unit_that_can_cause_it(reason, busy, unit):
    assert waits({reason: 3}, busy).queues == {unit: 1}


def test_a_wait_for_a_busy_unit_is_partly_a_queue():
    result = waits({"long_scoreboard": 5, "short_scoreboard": 5}, {DRAM: 0.6, L1: 0.8})
    assert (result.loads, result.instructions, result.queues) == (approx(0.3), approx(0.3), {L1: approx(0.4)})


def test_shared_loads_wait_no_longer_than_they_would_alone():
    result = waits({"short_scoreboard": 12}, {L1: 0.1}, opcodes={"LDS": 1, "FFMA": 9})
    assert (result.instructions, result.queues) == (approx(3 / 12), {L1: approx(9 / 12)})


@pytest.mark.parametrize(("requests", "hit_rate", "ns"), [(10, 0, 380), (10, 100, 380 * 0.4), (0, 0, 380 * 0.06)])
def test_a_trip_takes_the_latency_of_the_level_that_serves_it(requests, hit_rate, ns):
    values = {
        compute.INSTRUCTIONS: 100,
        ELAPSED_CYCLES: 2e6,  # 2 GHz
        memory.L2_REQUESTS["load"]: requests,
        memory.L2_LOAD_HIT_RATE: hit_rate,
    }
    result = waits({"long_scoreboard": 100}, {DRAM: 0.9}, values, trips=10)
    assert result.loads == approx(10 * 2 * ns / 100 / 100)
    assert result.queues == {DRAM: approx(1 - result.loads)}


def test_without_stall_counters_warps_queue_while_the_busiest_unit_works():
    result = guessed_waits(made_up(values={ACHIEVED_WARPS: 40}), {ISSUE: 0.2, DRAM: 0.6})
    assert result == (approx(0.1), approx(0.3), 0, {DRAM: 0.6}, 0)
