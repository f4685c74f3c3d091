"""The rules about memory, on recorded kernels whose counts follow from their source, and on made-up ones."""

from dataclasses import replace

import pytest
from advising import (
    altered,
    assess,
    found,
    global_accesses,
    launches,
    made_up,
    only,
    rung,
    shared_accesses,
    traffic,
    waits_for_loads,
)
from pytest import approx

from ncutui.analysis.kernel.units import DRAM, L1, L2
from ncutui.metrics.catalogue import compute, memory
from ncutui.metrics.catalogue.launch import REGISTERS_PER_THREAD
from ncutui.model import MetricTable


def titles(launch, rule):
    return [finding.title for finding in found(launch, rule)]


# Coalescing


def test_findings_appear_where_ncu_applied_no_rules():
    strided, transpose = launches("no-rules")
    uncoalesced = only(strided, "uncoalesced-global")
    # Each thread of the load has a sector of its own, where 8 could share one.
    assert uncoalesced.tables[0].rows == ((2**24, 2**24 * 7 // 8, "87.5%"),)
    assert "32.0-way" in only(transpose, "bank-conflicts").message
    assert assess(strided).potential().speedup_pct == uncoalesced.speedup_pct


def test_estimates_are_local_without_the_metrics_that_make_them_global():
    strided, transpose = launches("no-rules")
    uncoalesced = only(altered(strided, {memory.L2_ACTIVE_CYCLES: None}), "uncoalesced-global")
    conflict = only(altered(transpose, {memory.L1_THROUGHPUT_WHILE_ACTIVE: None}), "bank-conflicts")
    assert (uncoalesced.speedup_pct, uncoalesced.speedup_scope) == (approx(100 * 28 / 36), "local")
    assert (conflict.speedup_pct, conflict.speedup_scope) == (approx(100 * 31 / 32, abs=0.2), "local")


def test_waste_that_reaches_dram_is_worth_its_share_of_the_traffic():
    launch = made_up({DRAM: 92}, global_accesses(load=(800, 200)) | traffic(800))
    assert only(launch, "uncoalesced-global").likely_gain_pct == approx(75, abs=2)


def test_without_dram_s_counters_no_fewer_bytes_are_assumed():
    finding = only(made_up({DRAM: 75, L1: 20}, global_accesses(load=(800, 200))), "uncoalesced-global")
    assert finding.likely_gain_pct < 1
    assert "leaves out L2 and DRAM, whose traffic ncu --set full would measure" in finding.message


def test_scattered_atomics_are_not_called_uncoalesced():
    assert not found(made_up({L2: 90}, global_accesses(load=(105, 100), atomic=(900, 100))), "uncoalesced-global")
    assert found(made_up({L2: 90}, global_accesses(load=(800, 100), atomic=(900, 100))), "uncoalesced-global")


# Bank conflicts


def conflicts(access, wavefronts, ideal, instructions, counted=None):
    values = {}
    for counters in (memory.BANK_CONFLICTS, memory.SHARED_ACCESS_WAVEFRONTS, memory.SHARED_INSTRUCTIONS):
        values |= dict.fromkeys(counters.values(), 0)
    values[memory.BANK_CONFLICTS[access]] = counted or wavefronts - ideal
    values[memory.SHARED_ACCESS_WAVEFRONTS[access]] = wavefronts
    values[memory.SHARED_INSTRUCTIONS[access]] = instructions
    return made_up({L1: 100}, values | shared_accesses(**{access: (wavefronts, ideal)}))


def test_the_ways_of_a_conflict_are_counted_against_what_a_wide_access_needs():
    # A warp's 16-byte accesses take four wavefronts at best.
    finding = only(conflicts("load", 3200, 400, instructions=100), "bank-conflicts")
    assert "8.0-way" in finding.message
    assert finding.likely_gain_pct == approx(87.5, abs=0.5)


def test_a_store_conflict_points_at_stores():
    finding = only(conflicts("store", 200, 100, instructions=100), "bank-conflicts")
    assert finding.title == "Shared store bank conflicts"
    assert "STS" in finding.opcodes and "LDS" not in finding.opcodes


@pytest.mark.parametrize(("ideal", "count"), [(900, 1), (901, 0)])
def test_conflicts_count_from_a_tenth_of_the_wavefronts(ideal, count):
    assert len(found(conflicts("load", 1000, ideal, ideal), "bank-conflicts")) == count


def test_conflicts_that_no_instruction_shows_are_called_contention():
    finding = only(conflicts("load", 1000, 1000, 700, counted=300), "bank-conflicts")
    assert "unrelated contention" in finding.message
    assert finding.likely_gain_pct == 0


# Local memory


def local_traffic(sectors, spills):
    values = {memory.L1_SECTORS["local", "load"]: sectors, memory.L1_SECTORS["local", "store"]: 0}
    values |= {memory.L1_SECTORS["global", "load"]: 1000 - sectors, compute.SPILL_INSTRUCTIONS: spills}
    return made_up({L1: 100}, values)


@pytest.mark.parametrize(
    ("sectors", "spills", "title", "advice"),
    [
        (1, 5, "Register spills", "ran out of registers"),
        (20, 0, "Local memory traffic", "move it to shared memory."),
        (20, None, "Local memory traffic", "If nvcc -Xptxas -v reports spills"),
    ],
)
def test_spills_and_arrays_get_different_advice(sectors, spills, title, advice):
    finding = only(local_traffic(sectors, spills), "local-memory")
    assert finding.title == title
    assert advice in finding.message
    assert finding.speedup_pct == approx(sectors / 10)


def test_a_little_local_traffic_is_no_finding_unless_it_is_a_spill():
    assert not found(local_traffic(19, 0), "local-memory")


# Reuse


def test_several_passes_over_a_row_are_reuse_and_one_is_not():
    assert "Keep the values in registers" in only(rung("layernorm_warp"), "reuse").message
    assert not titles(rung("quantise_scalar"), "reuse")


@pytest.mark.parametrize(("times", "advice"), [(1.4, None), (1.5, "in registers"), (8, "a tile of 32 × 32")])
def test_much_reuse_needs_a_shared_tile(times, advice):
    launch = made_up({L1: 90}, global_accesses(load=(1000 * times,) * 2) | traffic(1000), opcodes={"LDG": 9})
    messages = [finding.message for finding in found(launch, "reuse")]
    assert len(messages) == (advice is not None)
    assert all(f"loaded {times:.1f} times" in message and advice in message for message in messages)


def test_a_shared_tile_that_feeds_one_fma_a_load_needs_a_register_tile():
    values = global_accesses(load=(1, 1)) | traffic(1) | shared_accesses(load=(6400, 6400))
    values[memory.ALL_SHARED_WAVEFRONTS] = 6400
    finding = only(made_up({L1: 100}, values, opcodes={"LDG": 200, "STS": 200, "LDS": 6400, "FFMA": 3200}), "reuse")
    assert "read 32 times" in finding.message and "4 × 4 results" in finding.message
    assert finding.likely_gain_pct == approx(75, abs=0.5)
    assert not found(made_up({L1: 100}, values, opcodes={"LDG": 200, "STS": 200, "LDS": 600}), "reuse")


# Width and depth of loads


@pytest.mark.parametrize(
    ("opcode", "trips", "sectors", "expected"),
    [
        ("LDG.E.U16", 1e6, (9, 9), ["Narrow loads and stores"]),
        ("LDG.E.64", 1e5, (9, 9), ["Narrow loads and stores"]),
        ("LDG.E.128", 1e6, (9, 9), ["Too few bytes in flight"]),
        ("LDG.E.128", 2.5e5, (9, 9), []),
        ("LDG.E", 1e6, (12e6, 4e6), []),  # Scattered accesses cannot be joined.
        ("LDG.E.U8", 1e6, (2e6, 1e6), ["Narrow loads and stores"]),  # Misaligned ones can.
        ("LDG.E.U8", 1e6, (3e6, 1e6), []),
    ],
)
def test_loads_should_be_wide_and_many_at_once(opcode, trips, sectors, expected):
    launch = made_up({DRAM: 30}, global_accesses(load=sectors) | waits_for_loads(trips), opcodes={opcode: 1e6})
    assert titles(launch, "vectorize") == expected


def test_width_and_bytes_in_flight_are_those_of_the_source():
    assert "move 2 bytes for each thread" in only(rung("rmsnorm_shuffle"), "vectorize").message
    assert "move 4 bytes for each thread" in only(rung("quantise_scalar"), "vectorize").message


def test_wide_loads_are_not_blamed_for_narrow_stores():
    launch = made_up({DRAM: 30}, global_accesses(load=(100, 100)), opcodes={"LDG.E.128": 1e5, "STG.E.U8": 16e5})
    finding = only(launch, "vectorize")
    assert finding.message.startswith("Most stores move 1 byte for each thread")
    assert "LDG" not in finding.opcodes


@pytest.mark.parametrize(
    ("stores", "registers", "times", "advice"),
    [(0, 128, 16, "load a tile"), (1e5, 32, 16, "tiles are small"), (1e5, 128, 16, None), (1e5, 32, 2, None)],
)
def test_a_kernel_that_fills_shared_tiles_is_not_told_to_tile(stores, registers, times, advice):
    values = global_accesses(load=(16e5, 16e5)) | traffic(16e5 / times) | {REGISTERS_PER_THREAD: registers}
    findings = found(made_up({L2: 50}, values, opcodes={"LDG.E.128": 1e5, "STS.128": stores}), "reuse")
    assert [advice in finding.message for finding in findings] == [True] * bool(advice)


def totals_only(launch):
    """A launch as ncu's raw page prints it: with each metric's total, and none of its instances."""
    return replace(launch, metrics=MetricTable(launch.metrics.values()))


@pytest.mark.parametrize(("name", "rule"), [("copy_strided", "uncoalesced-global"), ("transpose<0>", "bank-conflicts")])
def test_totals_alone_give_nearly_the_same_gain(name, rule):
    launch = next(each for each in launches("zoo") if name in each.full_name.replace("(bool)", "").replace("(int)", ""))
    from_report = max(finding.likely_gain_pct for finding in found(launch, rule))
    from_totals = max(finding.likely_gain_pct for finding in found(totals_only(launch), rule))
    assert from_totals == approx(from_report, abs=10)


def test_rules_that_count_opcodes_ask_for_the_report_itself():
    assessment = assess(totals_only(launches("zoo")[0]))
    assert ("vectorize", "--export FILE") in assessment.skipped
    assert assessment.potential().likely_gain_pct is None


@pytest.mark.parametrize(
    ("name", "advice"),
    [
        ("element_staged", "Keep two tiles in shared memory"),
        ("reactor_plain", "the next iteration's values"),
        ("recur_128", "the values of 4 iterations"),
    ],
)
def test_pipelining_suits_the_loop(name, advice):
    assert advice in only(rung(name), "pipelining").message


def test_a_kernel_without_a_loop_has_nothing_to_pipeline():
    assert not found(rung("quantise_scalar"), "pipelining")
