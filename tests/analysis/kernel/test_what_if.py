"""The occupancy calculator, against what ncu stored and against kernels that were measured both ways."""

import pytest
from advising import altered, kernel, ladder_report, only, rung
from pytest import approx

from ncutui.analysis.kernel import block_settings as vary
from ncutui.analysis.kernel import occupancy
from ncutui.analysis.kernel.occupancy import Block
from ncutui.analysis.kernel.what_if import Calculator, obstacle
from ncutui.errors import InputError
from ncutui.metrics.catalogue import device
from ncutui.metrics.catalogue import launch as settings
from ncutui.readers import open_report
from support import CORPUS, DATA, corpus, needs_corpus, rows, run, sample

STORED_LIMITS = {
    occupancy.REGISTERS: "launch__occupancy_limit_registers",
    occupancy.SHARED_MEMORY: "launch__occupancy_limit_shared_mem",
    occupancy.WARP_SLOTS: "launch__occupancy_limit_warps",
    occupancy.BLOCK_SLOTS: "launch__occupancy_limit_blocks",
    occupancy.BARRIERS: "launch__occupancy_limit_barriers",
}
OWN = [sample("pairs"), sample("train"), ladder_report("learning-triton-basic")]
REPORTS = corpus("*/*.nsight-cuprof-report", "[dhlp]*/[!r]*.ncu-rep*", "public/r*")  # Not the range.
EXPORTS = [str(DATA / "exports" / "basic.txt"), *corpus("exports/*details*", "exports/raw*")]


def kernels_of(path):
    return [each for each in open_report(path).launches() if each.kind == "kernel" and each.get(settings.BLOCK_SIZE)]


@pytest.mark.parametrize("path", [*OWN, *EXPORTS, *REPORTS])
def test_limits_occupancy_and_waves_are_ncus(path):
    measured = [launch for launch in kernels_of(path) if launch.get(settings.BLOCKS_BY_WARP_SLOTS)]
    assert measured
    for launch in measured:
        calculator = Calculator(launch)
        fit = calculator.fit(calculator.now.block)
        assert fit == calculator.now
        for resource, name in STORED_LIMITS.items():
            assert launch.get(name) in (None, fit.limits.get(resource, fit.sm.block_slots)), name
        assert fit.occupancy_pct == approx(launch.get(settings.THEORETICAL_OCCUPANCY), abs=0.0051)
        if fit.sms:
            assert fit.waves == approx(launch.get(settings.WAVES), abs=0.0051)


@pytest.mark.parametrize("path", [*OWN, *REPORTS])
def test_other_blocks_fit_as_on_ncus_curves(path):
    """Those hold the carve-out, and count the driver's shared memory in with the block's."""
    for launch in kernels_of(path)[:20]:
        block, sm, _, _ = Calculator(launch).now
        curves = {"block_size": "threads", "register_count": "registers", "shared_mem_size": "shared_memory"}
        for name, field in curves.items():
            for value, warps in launch.metrics.instances(f"launch__occupancy_per_{name}").numbers().items():
                if field == "shared_memory":
                    value -= sm.driver_shared_memory
                other = block._replace(**{field: int(value)})
                if value > 0 and warps and sm.blocks(other):
                    assert sm.blocks(other) * other.warps == warps, other


def ladder_pair(path, *names):
    found = {launch.function_name: launch for launch in open_report(path).launches()}
    return [found[name] for name in names]


def is_within_range(before, after):
    calculator = Calculator(before)
    fit = calculator.fit(Block.of(after))
    assert fit.blocks == min(after.get(limit) for limit in settings.BLOCK_LIMITS)
    gain = calculator.forecast(fit).gain
    return gain.low_pct <= round(100 * (1 - after.duration_ns / before.duration_ns)) <= gain.high_pct


def test_the_range_holds_the_measured_time_both_ways():
    pairs = [
        (rung("route_one_token"), rung("route_eight_tokens")),
        (rung("resize_32"), rung("resize_128")),
        (rung("heat_one_warp"), rung("heat_plain")),
        ladder_pair(ladder_report("textbook"), "saxpy_32", "saxpy_256"),
        ladder_pair(sample("pairs"), "hoarder_before", "hoarder_after"),
        ladder_pair(sample("pairs"), "busy_hoarder_before", "busy_hoarder_after"),
    ]
    assert sum(is_within_range(a, b) + is_within_range(b, a) for a, b in pairs) >= 11


@needs_corpus
@pytest.mark.parametrize("names", [("bag_roomy", "bag_snug"), ("momentum_704", "momentum_256")])
def test_the_range_holds_on_the_corpus(names):
    a, b = ladder_pair(str(CORPUS / "ladders/ladders.ncu-rep"), *names)
    assert is_within_range(a, b) and is_within_range(b, a)


def forecast(launch, **changes):
    calculator = Calculator(launch)
    return calculator.forecast(calculator.fit(calculator.now.block._replace(**changes)))


def test_the_rules_advice_gains_what_the_rule_says():
    hoarder = kernel("pairs", "hoarder_before")
    assert forecast(hoarder, shared_memory=228 * 1024 // 16 - 1024).gain.pct == approx(
        only(hoarder, "occupancy").likely_gain_pct
    )
    narrow = rung("heat_one_warp")
    assert forecast(narrow, threads=256).gain.pct == approx(only(narrow, "occupancy").likely_gain_pct)


def test_a_block_that_cannot_fit_says_why():
    copy = kernel("zoo", "copy_coalesced")
    assert forecast(copy, threads=1024, registers=65).reason == "the launch would fail, for want of registers"
    assert forecast(copy, threads=1024, registers=64).gain is not None
    assert forecast(copy, shared_memory=227 * 1024 + 1).reason.endswith("for want of shared memory")
    assert forecast(copy, shared_memory=227 * 1024).gain.pct < 0


def test_no_gain_is_promised_for_other_tiles_or_for_spills():
    product = kernel("triton", "matmul")
    assert "tiles" in forecast(product, shared_memory=1024).reason
    assert "spill" in forecast(kernel("zoo", "copy_coalesced"), registers=8).reason


def test_a_carve_out_that_the_program_chose_stays():
    held = {settings.SHARED_MEMORY_CARVEOUT: 102_400, settings.BLOCKS_BY_SHARED_MEMORY: 2}
    calculator = Calculator(altered(kernel("pairs", "hoarder_before"), held))
    block = calculator.now.block
    assert calculator.fit(block._replace(shared_memory=9216)).blocks == 10
    assert calculator.fit(block._replace(shared_memory=150_000)).blocks == 1


def test_an_unknown_carve_out_is_not_guessed():
    export = altered(kernel("zoo", "copy_coalesced"), {device.SHARED_MEMORY_PER_SM: None})
    assert "carve-out" in forecast(export, shared_memory=40_000).reason


def test_steps_pass_every_count_of_blocks_and_the_measured_value():
    block, sm, _, _ = Calculator(kernel("pairs", "hoarder_before")).now
    counts = []
    smaller = block
    for _ in range(12):
        smaller = vary.SHARED_MEMORY.step(smaller, -1, sm, block)
        counts.append(sm.with_largest_carve_out().blocks(smaller))
    assert counts == list(range(5, 17))
    assert vary.SHARED_MEMORY.step(block._replace(shared_memory=47_000), 1, sm, block) == block
    assert vary.THREADS.step(block._replace(threads=1024), 1, sm, block).threads == 1024


@pytest.mark.parametrize("value", [0, -1, float("nan"), 1e18])
@pytest.mark.parametrize(
    "quantity", [device.WARP_SLOTS, settings.REGISTERS_PER_THREAD, settings.DYNAMIC_SHARED_MEMORY, device.SM_COUNT]
)
def test_a_damaged_value_gives_an_answer_or_a_reason(quantity, value):
    launch = altered(kernel("zoo", "copy_coalesced"), {quantity: value})
    if obstacle(launch):
        with pytest.raises(InputError):
            Calculator(launch)
    else:
        assert any(forecast(launch, threads=64))


def test_the_command_gives_rows():
    (row,) = rows("occupancy", sample("zoo"), "--launch", 0, "--block-size", 32)
    threads = kernel("zoo", "copy_coalesced").get("launch__thread_count")
    assert (row["occupancy_pct"], row["limited_by"]) == (50, ["block slots"])
    assert (row["grid_size"], row["waves"]) == (threads / 32, approx(threads / 32 / 32 / 132))
    assert row["likely_gain_low_pct"] < row["likely_gain_pct"] < row["likely_gain_high_pct"] < 0


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((sample("zoo"), "--registers", 256), "registers per thread must be from 1 to 255"),
        ((sample("range"),), "a range has no blocks of its own"),
    ],
)
def test_the_command_says_what_is_wrong(arguments, message):
    result = run("occupancy", *arguments)
    assert result.returncode == 2 and message in result.stderr


def test_the_command_takes_amounts_as_the_explorer_does():
    launch = ("occupancy", sample("zoo"), "--launch", 0, "--shared-memory")
    assert rows(*launch, "48K") == rows(*launch, 48 * 1024) != rows(*launch, 48)
    assert "such as 256 or 48K" in run(*launch, "lots").stderr


def test_room_for_more_warps_is_not_denied_where_the_grid_leaves_it_empty():
    (row,) = rows("occupancy", sample("gemm"), "--kernel", "sgemm_registers", "--registers", 80)
    assert row["warps_per_sm"] == 65536 // (80 * 256) * 8 and row["waves"] < 1
    assert row["likely_reason"].endswith("the grid is too small to fill the room")


def test_top_takes_the_longest_launches():
    launches = sorted(rows("summary", sample("basic"), "--by", "launch"), key=lambda row: -row["duration_ns"])
    chosen = rows("occupancy", sample("basic"), "--top", 2)
    assert [row["launch"] for row in chosen] == [row["launch"] for row in launches[:2]]
