import pytest
from runs import summarised

from ncutui.analysis.kernel.code_view import CodeView
from ncutui.code import counters
from ncutui.code.dependencies import readers, writers
from ncutui.code.disassembler import Disassembly
from ncutui.code.listing import Listing
from ncutui.code.pressure import local_accesses, register_peak
from ncutui.model import Instances, Instruction, Launch, Metric, MetricTable
from ncutui.readers import open_report
from ncutui.render.code.explanations import describe
from ncutui.session import Session
from support import corpus, needs_ncu_report, sample

START = 0x1000


def made_up(*rows, kernels=(START,)):
    """Each row is an instruction, or one with the threads that reached it and those that were predicated on."""
    rows = [row if isinstance(row, tuple) else (row, 0, 0) for row in rows]
    addresses = tuple(START + 16 * index for index in range(len(rows)))
    texts, reached, predicated_on = zip(*rows, strict=True)
    instances = {
        counters.THREADS_REACHED: Instances(addresses, reached),
        counters.THREADS_EXECUTED: Instances(addresses, predicated_on),
    }
    instances["launch__function_pcs"] = Instances(tuple(range(len(kernels))), kernels)
    launch = Launch(0, "k", MetricTable([Metric(name, 0, "") for name in instances], instances))
    return Listing(launch, Disassembly(tuple(map(Instruction, addresses, texts))), {})


def listing_of(path, launch):
    return Session().snapshot.inspector.listing(summarised(open_report(str(path))).rows[launch])


def test_nested_loops_and_their_trips():
    listing = made_up(
        ("NOP", 32, 32),
        ("NOP", 32 * 3, 32 * 3),
        ("NOP", 32 * 15, 32 * 15),
        ("@P0 BRA 0x1020", 32 * 15, 32 * 12),
        ("@P1 BRA 0x1010", 32 * 3, 32 * 2),
        ("EXIT", 32, 32),
        ("BRA 0x1060", 0, 0),
    )
    assert [tuple(loop) for loop in listing.loops] == [(1, 4, [1, 2, 3, 4], 0, 3), (2, 3, [2, 3], 1, 5)]
    assert [loop and loop.head for loop in map(listing.loop_of, range(7))] == [None, 1, 2, 2, 1, None, None]


def test_a_branch_on_an_operand_is_counted_by_the_way_in():
    listing = made_up(("NOP", 32, 32), ("NOP", 320, 320), ("BRA.U UP0, 0x1010", 320, 320), ("EXIT", 32, 32))
    assert [loop.trips for loop in listing.loops] == [10]


def test_a_slow_path_that_branches_back_is_no_loop():
    assert made_up("@P0 BRA 0x1030", "NOP", "EXIT", "NOP", "BRA 0x1010").loops == []


def test_each_kernel_of_a_range_has_its_loops():
    listing = made_up("EXIT", "NOP", "@P0 BRA 0x1010", "EXIT", kernels=(START, START + 16))
    assert [loop.body for loop in listing.loops] == [[1, 2]]


def test_writers_and_readers_follow_every_path():
    flow = made_up(
        "MOV R2, 0x0",
        "LDG.E.64 R4, desc[UR4][R6.64]",
        "@P0 MOV R4, RZ",
        "IADD3 R2, R2, R4, R5",
        "@P1 BRA 0x1010",
        "MOV R4, R2",
        "STG.E desc[UR4][R6.64], R4",
    ).flow
    assert writers(flow, 3) == {0: {"R2"}, 1: {"R4", "R5"}, 2: {"R4"}, 3: {"R2"}}
    assert readers(flow, 3) == {3: {"R2"}, 5: {"R2"}}
    assert readers(flow, 1) == {3: {"R4", "R5"}}


def test_a_result_comes_back_from_a_call():
    flow = made_up("CALL.REL.NOINC 0x1030", "MOV R0, R6", "EXIT", "MOV R6, 0x1", "RET.REL.NODEC R2, 0x1000").flow
    assert writers(flow, 1) == {3: {"R6"}}


@needs_ncu_report
@pytest.mark.parametrize(
    ("launch", "text", "trips"),
    [(5, "k < 4 * (threadIdx.x % 32)", sum(4 * lane for lane in range(32)) / 31), (8, "i += blockDim.x", 65536 / 48)],
)
def test_trips_are_those_of_the_source(launch, text, trips):
    listing = listing_of(sample("zoo"), launch)
    loop = listing.loops[0]
    assert text in listing.lines[listing.own_line_of(loop.latch)].text
    assert loop.trips == pytest.approx(trips)


@needs_ncu_report
def test_an_array_in_local_memory_is_no_spill():
    accesses = local_accesses(listing_of(sample("zoo"), 7))
    assert accesses and not any(each.are_spills for each in accesses)


@pytest.mark.parametrize("path", corpus("ladders/ladders.ncu-rep"))
def test_the_marked_spills_are_those_that_ncu_counted(path):
    listing = listing_of(path, 4)
    executed = listing.by_instruction(counters.SPILLS) @ listing.by_instruction(counters.EXECUTED)
    assert executed == listing.launch.metrics.number("sass__inst_executed_register_spilling") > 0
    assert register_peak(listing).registers == listing.launch.metrics.number("launch__registers_per_thread") - 2


def test_a_loop_without_lines_is_named_by_its_offsets_as_in_the_outline():
    listing = made_up("NOP", "NOP", "NOP", "@P0 BRA 0x1010", "EXIT")
    sentences = [sentence.plain for sentence in describe(CodeView(listing, by_line=False), 2)]
    assert "In the loop at 0010–0030: 3 instructions." in sentences
