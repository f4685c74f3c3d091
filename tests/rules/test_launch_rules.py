"""The rules about the grid and occupancy."""

from dataclasses import replace

import pytest
from advising import altered, found, kernel, made_up, only
from pytest import approx

from ncutui.analysis.kernel.units import FP32, TENSOR
from ncutui.metrics.catalogue import device, timing
from ncutui.metrics.catalogue import launch as settings

WAITING = {"long_scoreboard": 1}


def resident(blocks, *, block=256, grid=100_000, registers=32, shared=0, busy=None, opcodes=None, **limits):
    """A launch of which an SM of 64 warp slots and 228 KiB holds so many blocks."""
    warps = -(-block // 32)
    values = {
        device.WARP_SLOTS: 64,
        device.SHARED_MEMORY_PER_SM: 228 * 1024,
        settings.DRIVER_SHARED_MEMORY: 1024,
        settings.STATIC_SHARED_MEMORY: shared,
        settings.REGISTERS_PER_THREAD: registers,
        settings.THEORETICAL_OCCUPANCY: 100 * blocks * warps / 64,
        settings.WAVES: grid / blocks / 100,
        settings.BLOCKS_BY_WARP_SLOTS: 64 // warps,
        settings.BLOCKS_BY_BLOCK_SLOTS: 32,
        settings.BLOCKS_BY_REGISTERS: limits.get("by_registers", 64),
        settings.BLOCKS_BY_SHARED_MEMORY: limits.get("by_shared", 64),
    }
    return made_up(busy, values, grid=grid, block=block, stalls=WAITING, opcodes=opcodes)


def test_shared_memory_is_named_with_the_size_that_lifts_the_limit():
    finding = only(resident(2, shared=100_000, by_shared=2), "occupancy")
    assert finding.title == "Occupancy limited by shared memory"
    assert f"To fit 8, use at most {228 * 1024 // 8 - 1024:,} bytes of shared memory a block (now 100,000)" in (
        finding.message
    )
    assert (finding.speedup_pct, finding.likely_gain_pct) == (75, approx(75, abs=0.5))


def test_a_real_kernel_gets_the_same_size():
    assert f"{228 * 1024 // 8 - 1024:,} bytes" in only(kernel("pairs", "busy_hoarder_before"), "occupancy").message


def test_a_carve_out_that_is_too_small_is_named():
    assert "Carveout raised" in only(resident(2, shared=10_000, by_shared=2), "occupancy").message


@pytest.mark.parametrize(
    ("busy_pct", "title"), [(74, "Occupancy limited by registers"), (76, "Low occupancy, but enough")]
)
def test_registers_are_not_cut_to_queue_at_a_busy_unit(busy_pct, title):
    assert only(resident(4, registers=64, by_registers=4, busy={"L1": busy_pct}), "occupancy").title == title


@pytest.mark.parametrize(
    ("registers", "blocks", "to_fit", "budget"), [(64, 4, 5, 48), (48, 5, 6, 40), (128, 2, 3, 80), (255, 1, 2, 128)]
)
def test_registers_are_cut_by_a_quarter_or_for_one_more_block(registers, blocks, to_fit, budget):
    finding = only(resident(blocks, registers=registers, by_registers=blocks), "occupancy")
    assert f"To fit {to_fit}, use at most {budget} registers a thread (now {registers};" in finding.message
    assert finding.likely_gain_low_pct < finding.likely_gain_pct / 3  # They may come back as spills.


def test_the_next_limit_caps_the_advice():
    finding = only(resident(2, shared=100_000, by_shared=2, by_registers=5), "occupancy")
    assert "To fit 5" in finding.message and finding.message.endswith("That gives 62%.")


@pytest.mark.parametrize(("blocks", "count"), [(5, 1), (6, 0)])
def test_occupancy_above_seventy_percent_is_left_alone(blocks, count):
    assert len(found(resident(blocks, shared=40_000, by_shared=blocks), "occupancy")) == count


def test_small_blocks_are_told_to_grow():
    finding = only(resident(32, block=32), "occupancy")
    assert finding.message.endswith("Use blocks of 256 threads, not 32. That gives 100%.")
    assert finding.likely_gain_pct == approx(50, abs=0.5)


def test_blocks_too_large_to_share_an_sm_are_told_to_shrink():
    ampere = {device.WARP_SLOTS: 48, settings.THEORETICAL_OCCUPANCY: 200 / 3, settings.BLOCKS_BY_REGISTERS: 1}
    finding = only(replace(altered(kernel("zoo", "copy_coalesced"), ampere), block=(1024, 1, 1)), "occupancy")
    assert finding.message.endswith("Use blocks of 256 threads, not 1024. That gives 100%.")


@pytest.mark.parametrize("opcodes", [{"FFMA": 64, "LDS.128": 4}, {"HMMA": 8, "LDSM": 4}])
def test_a_kernel_of_large_tiles_is_not_told_to_cut_registers(opcodes):
    finding = only(resident(2, registers=128, by_registers=2, opcodes=opcodes), "occupancy")
    assert (finding.title, finding.likely_range_pct) == ("Low occupancy, by design", (0, 0))


def test_a_grid_that_does_not_fill_its_slots_needs_no_more_of_them():
    assert not found(resident(2, shared=100_000, by_shared=2, grid=100), "occupancy")


@pytest.mark.parametrize(
    ("grid", "fact", "estimate", "gain"),
    [
        (
            25,
            "25 of the 100 SMs, and each SM could hold 8 of its blocks. Split the work into at least 800 blocks",
            (75, "global"),
            100 - 25 / 8,
        ),
        (200, "fills only 25% of the GPU", (75, "local"), 75),
        (840, "the last of 2 waves runs only 40", (47.5, "local"), 0),  # No SM was seen to idle.
    ],
)
def test_a_grid_should_fill_whole_waves(grid, fact, estimate, gain):
    finding = only(resident(8, grid=grid), "small-grid")
    assert fact in finding.message
    assert (finding.speedup_pct, finding.speedup_scope) == (approx(estimate[0]), estimate[1])
    assert finding.likely_gain_pct == approx(gain, abs=0.5)


def test_a_tail_costs_the_time_that_sms_were_seen_to_idle():
    idling = {timing.SM_ACTIVE_CYCLES: 70, timing.BUSIEST_SM_ACTIVE_CYCLES: 100}
    assert only(altered(resident(8, grid=840), idling), "small-grid").likely_gain_pct == approx(30, abs=0.5)


@pytest.mark.parametrize(("grid", "count"), [(639, 1), (640, 0), (1279, 1), (1280, 0), (3201, 0)])
def test_waves_that_are_four_fifths_full_are_left_alone(grid, count):
    assert len(found(resident(8, grid=grid), "small-grid")) == count


@pytest.mark.parametrize(("unit", "opcode"), [(TENSOR, "HMMA"), (FP32, "FFMA")])
def test_a_gemm_on_128_of_148_sms_gains_no_more_than_the_idle_ones_would_do(unit, opcode):
    launch = resident(2, grid=128, registers=128, by_registers=2, busy={unit: 50}, opcodes={opcode: 9})
    cycles = {timing.SM_ACTIVE_CYCLES: 128e4, timing.ELAPSED_CYCLES: 148e4}
    finding = only(altered(launch, {device.SM_COUNT: 148, settings.WAVES: 128 / 296, **cycles}), "small-grid")
    assert finding.likely_gain_pct == approx(100 * 20 / 148, abs=0.5)
    assert "a multiple of 148 blocks" in finding.message


def test_a_grid_too_small_for_an_export_s_two_decimals_is_still_small():
    launch = kernel("basic", "tiny_grid")
    rounded = only(altered(launch, {settings.WAVES: 0}), "small-grid")
    assert rounded.speedup_pct == approx(100 * 131 / 132)
    assert rounded.message == only(launch, "small-grid").message
