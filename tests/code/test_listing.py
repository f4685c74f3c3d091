import os
import signal
import threading
import time
from functools import cache

import pytest
from runs import INSPECTOR, summarised

from ncutui.analysis.engine.assessment import Problem
from ncutui.analysis.engine.blame import blamed_spot
from ncutui.code import counters
from ncutui.code.disassembler import Disassembler
from ncutui.code.flow import Flow
from ncutui.code.spots import awaited, by_heat, opening_spot
from ncutui.model import Instances, Instruction, Launch, MetricTable
from ncutui.readers import open_report
from ncutui.session import Session, Settings
from support import SAMPLES, sample

ncu_report = pytest.importorskip("ncu_report")


@cache
def opened(name):
    return summarised(open_report(sample(name)))


def listing_of(name, launch):
    return INSPECTOR.listing(opened(name).rows[launch])


def problem_of(name, launch, rule):
    problems = INSPECTOR.assessment(opened(name).rows[launch]).problems()
    return next(problem for problem in problems if rule in [finding.rule for finding in problem.findings])


@pytest.mark.parametrize(("name", "launch"), [("before", 1), ("range", 0), ("triton", 0)])
def test_a_slice_gives_the_instructions_of_the_whole_report(name, launch):
    listing = listing_of(name, launch)
    report = ncu_report.load_report(sample(name))
    action = report[0][launch]
    executed = action["inst_executed"]
    for index in range(executed.num_instances()):
        address = executed.correlation_ids().as_uint64(index)
        at = listing.flow.index_of[address]
        ours, place = listing.instructions[at], action.source_info(address)
        assert ours.sass.split() == action.sass_by_pc(address).split()
        assert (ours.file, ours.line) == (place.file_name(), place.line())
        assert listing.by_instruction("inst_executed")[at] == executed.as_uint64(index)
    assert listing.by_line("inst_executed").sum() == executed.value()


@pytest.mark.parametrize(
    ("name", "launch", "rule"), [("zoo", 1, "UncoalescedGlobalAccess"), ("no-rules", 0, "uncoalesced-global")]
)
def test_the_strided_load_is_blamed_and_marked_once(name, launch, rule):
    listing = listing_of(name, launch)
    line, instruction = blamed_spot(listing, problem_of(name, launch, rule))
    assert (listing.lines[line].place, listing.sass(instruction)) == ("index.cuh:5", "LDG.E R7, desc[UR6][R6.64]")
    # A warp's 32 floats lie in 32 sectors where 4 would do.
    for markers in (listing.line_markers[line], listing.instruction_markers[instruction]):
        assert [marker.text[:4] for marker in markers] == ["87.5"]
    assert listing.by_line(counters.EXCESS_SECTORS)[line] == (1 << 24) // 32 * (32 - 4)


def test_a_finding_without_markers_leads_to_the_line_worst_by_its_metric():
    listing = listing_of("zoo", 3)
    stored = problem_of("zoo", 3, "SharedMemoryConflicts").stored
    alone = Problem(next(found for found in stored if not found.markers))
    assert "tile[threadIdx.x][threadIdx.y + j]" in listing.lines[blamed_spot(listing, alone).line].text


def test_the_waiting_store_leads_to_the_load_and_its_stalls_move_there():
    listing = listing_of("zoo", 1)
    store = opening_spot(listing).instruction
    load = awaited(listing, store)
    assert (listing.opcode(store), listing.opcode(load), listing.place(load)) == ("STG", "LDG", "index.cuh:5")
    waits = listing.by_instruction(counters.STALL_PREFIX + "long_scoreboard")
    assert listing.by_instruction(counters.CAUSED_STALLS)[load] == waits[store] > 0
    assert [listing.lines[line].place for line in by_heat(listing, by_line=True)] == ["zoo.cu:19", "index.cuh:5"]


def test_narrow_accesses_get_their_true_width():
    stored = {"LDS.U8 R0, [R1]": 2, "@P0 LDG.E.U16 R2, [R4.64]": 8, "STG.E.64 [R2.64], R4": 64, "I2F.U16 R0, R1": 0}
    instructions = [Instruction(address, text) for address, text in enumerate(stored)]
    metrics = MetricTable(instances={counters.ACCESS_SIZE: Instances((0, 1, 2, 3), tuple(stored.values()))})
    found = counters.Counters(Launch(0, "kernel", metrics), Flow(instructions))
    assert found.column(counters.ACCESS_BITS).tolist() == [8, 16, 64, 0]


def test_branches_show_offsets():
    listing = listing_of("zoo", 1)
    branches = [at for at in range(len(listing.instructions)) if listing.opcode(at) == "BRA"]
    assert branches and all(listing.sass(at).endswith(hex(16 * listing.flow.branch_target(at))) for at in branches)


def test_python_lines_of_a_triton_kernel():
    listing = listing_of("triton", 0)
    assert any("tl.dot(left, right)" in line.text and line.instructions for line in listing.lines)


def test_what_is_missing_is_explained():
    assert listing_of("no-lineinfo", 0).notes == ["No source lines: compile with nvcc -lineinfo."]
    assert listing_of("basic", 2).notes == ["No per-line counters: profile with ncu --set full."]
    assert "no readable code" in listing_of("crash", 3).problem


def test_source_that_was_not_embedded_is_found_on_disk():
    inspector = Session(Settings(source_dirs=[str(SAMPLES / "programs")])).snapshot.inspector
    listing = inspector.listing(opened("no-source").rows[0])
    line = next(line for line in listing.lines if line.place == "index.cuh:5")
    assert "return data[" in line.text and "may have changed" in line.file.note


def test_a_dying_child_is_a_message_and_the_next_try_works():
    report, disassembler = open_report(sample("basic")), Disassembler()
    launch = report.launch(0)

    def kill():
        while not disassembler._decoder._child:
            time.sleep(0.001)
        os.kill(disassembler._decoder._child.pid, signal.SIGSEGV)

    threading.Thread(target=kill).start()
    assert "died (Segmentation fault" in disassembler.disassemble(launch, report.code(launch)).problem
    assert disassembler.disassemble(launch, report.code(launch)).instructions
    assert disassembler.descriptions["gpu__time_duration.sum"]


def test_one_child_serves_many_kernels_and_ends_with_its_disassembler():
    report, disassembler = open_report(sample("zoo")), Disassembler()
    children = set()
    for launch in report.launches():
        assert disassembler.disassemble(launch, report.code(launch)).instructions
        children.add(disassembler._decoder._child)
    (child,) = children
    del disassembler
    assert child.poll() is not None


def test_without_ncu_report_the_pane_says_what_to_install(tmp_path, monkeypatch):
    (tmp_path / "ncu_report.py").write_text("raise ImportError")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    report = open_report(sample("basic"))
    assert (
        "pip install ncu-report" in Disassembler().disassemble(report.launch(0), report.code(report.launch(0))).problem
    )
