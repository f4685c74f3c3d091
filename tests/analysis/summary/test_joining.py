"""A trace and ncu's reports as one run. The sample's trace and reports are of the same program on the same GPU."""

import gzip
import json
import shutil

import pytest
from runs import launch, report_of, summarised
from tracing import Trace

from ncutui.analysis.summary.signatures import signature
from ncutui.readers import open_report
from ncutui.session import Session
from support import DATA, SAMPLES, corpus, needs_ncu_report, rows, run, sample

TRACE = SAMPLES / "train.json.gz"
ZOOMED = sample("train")
WHOLE_STEP = DATA / "pytorch" / "train-step.ncu-repz"


@pytest.fixture
def both(tmp_path):
    for path in (TRACE, ZOOMED):
        shutil.copy(path, tmp_path)
    return tmp_path


def events():
    return json.loads(gzip.decompress(TRACE.read_bytes()))


def traced_ns(name):
    kernels = [event for event in events()["traceEvents"] if event.get("cat") == "kernel"]
    return [round(1000 * event["dur"]) for event in kernels if event["name"] == name]


def summary_of(*paths):
    with Session() as session:
        session.open(map(str, paths))
        return session.read().summary


def edited(folder, edit):
    trace = events()
    for event in trace["traceEvents"]:
        edit(event)
    path = folder / "edited.json"
    path.write_text(json.dumps(trace))
    return path


@pytest.mark.parametrize("paths", [(TRACE, ZOOMED), (ZOOMED, TRACE)])
def test_a_kernel_has_the_traces_time_and_ncus_counters(paths):
    (by_ncu,) = rows("summary", ZOOMED)
    joined = rows("summary", *paths)
    (kernel,) = [row for row in joined if row["kernel"] == "to_rows"]
    assert (kernel["launches"], kernel["duration_ns"]) == (2, sum(traced_ns("to_rows")))
    for key in ("memory_pct", "likely_gain_pct"):
        assert kernel[key] == pytest.approx(by_ncu[key])
    assert (kernel["verdict"], kernel["owner"]) == (by_ncu["verdict"], "triton")
    assert [row["duration_ns"] for row in joined] == [row["duration_ns"] for row in rows("summary", TRACE)]


@needs_ncu_report
def test_a_finding_saves_its_share_of_the_traces_time_and_keeps_its_line(both):
    best = rows("findings", both, "--launch", 0)[0]
    assert best["saved_ns"] == pytest.approx(traced_ns("to_rows")[0] * best["likely_gain_pct"] / 100)
    assert "tl.load(columns" in (SAMPLES / "programs/train.py").read_text().splitlines()[best["line"] - 1]


def test_the_two_times_are_told_apart(both):
    assert "cold caches and one kernel at a time" in run("summary", TRACE, ZOOMED).stdout
    assert "cold caches" not in run("summary", TRACE).stdout
    findings = " ".join(run("findings", both, "--launch", 0).stdout.split())
    assert "It took 125 µs in the trace. ncu measured 121 µs" in findings


def assert_every_kernel_is_joined(summary):
    assert not summary.warnings
    for row in summary.all_rows:
        assert (row.counters is not None) == (row.kind == "kernel")
        if row.counters:
            assert (row.counters.grid, row.counters.block) == (row.grid, row.block)
            assert row.counters.duration_ns == pytest.approx(row.duration_ns, rel=0.3, abs=6000)


def test_every_kernel_of_a_step_finds_its_counters():
    assert_every_kernel_is_joined(summary_of(TRACE, WHOLE_STEP))


@pytest.mark.parametrize("trace", corpus("decoder/decoder-eager.json"))
def test_every_kernel_of_the_decoder_finds_its_counters(trace):
    assert_every_kernel_is_joined(summary_of(trace, trace.replace(".json", ".ncu-rep")))


def test_counters_leave_the_advice_on_a_librarys_calls_as_it_was():
    def advised(summary):
        return [(row.id, row.likely_gain_pct, row.saved_ns) for row in summary.rows if row.owner == "aten"]

    alone = advised(summary_of(TRACE))
    assert any(gain for _, gain, _ in alone)
    assert advised(summary_of(TRACE, WHOLE_STEP)) == alone


def test_joining_changes_no_name():
    alone, joined = ([kernel.kernel for kernel in summary_of(TRACE, *more).kernels] for more in ([], [WHOLE_STEP]))
    assert joined == alone


def test_kernels_that_differ_have_different_signatures():
    names = {launch.full_name for launch in open_report(str(TRACE)).launches()}
    assert len(set(map(signature, names))) == len(names)


def test_the_last_report_gives_the_counters():
    for reports in ([ZOOMED, WHOLE_STEP], [WHOLE_STEP, ZOOMED]):
        assert summary_of(TRACE, *reports).rows[0].counters.report.name == str(reports[-1])


def test_another_grid_is_not_joined(tmp_path):
    def halve(event):
        if event["name"] == "to_rows":
            event["args"]["grid"][0] //= 2

    summary = summary_of(edited(tmp_path, halve), ZOOMED)
    assert len(summary.rows) == 90 and not any(row.counters for row in summary.rows)
    assert "whose grid, block or shapes the trace lacks are left out: 1" in summary.warnings[0]


def test_a_librarys_kernels_in_other_grids_add_to_no_total(tmp_path):
    def regrid(event):
        if event.get("cat") == "kernel":
            event["args"]["grid"][2] += 1
            event["name"] = event["name"] if "at::native" in event["name"] else "other"

    path = edited(tmp_path, regrid)
    assert len(summary_of(path, WHOLE_STEP).rows) == 90
    assert "cold caches" not in run("summary", path, WHOLE_STEP).stdout


def test_a_report_of_other_kernels_keeps_its_rows(tmp_path):
    def rename(event):
        event["name"] = event["name"].replace("to_rows", "other")

    summary = summary_of(edited(tmp_path, rename), ZOOMED)
    assert not summary.joined and len(summary.rows) == 91
    assert "listed apart" in summary.warnings[0]


def test_other_tensors_in_the_same_grid_are_not_joined(tmp_path):
    def halve(event):
        if event["name"] == "aten::mm":
            event["args"]["Input Dims"][0][0] //= 2

    summary = summary_of(edited(tmp_path, halve), WHOLE_STEP)
    assert not any(row.counters for row in summary.rows if row.operator == "aten::mm")
    assert len(summary.rows) == 90 and "left out: 10" in summary.warnings[0]


def test_counters_from_another_gpu_are_pointed_out(tmp_path):
    path = tmp_path / "other.json"
    path.write_bytes(gzip.decompress(TRACE.read_bytes()).replace(b"NVIDIA H200", b"NVIDIA H100"))
    assert "another kind of GPU" in summary_of(path, ZOOMED).warnings[0]


def test_a_name_that_stays_mangled_in_the_trace_is_joined_by_its_symbol(tmp_path):
    symbol = "_Z4fold" + "I" * 10
    trace = Trace()
    trace.launch(symbol, 1, 5, 7, grid=[1, 1, 1], block=[32, 1, 1])
    by_ncu = report_of([launch("other()", 1000), launch("void fold<int>()", 9000, mangled_name=symbol)])
    (row,) = summarised(trace.open(tmp_path), by_ncu).all_rows
    assert (row.duration_ns, row.counters.duration_ns) == (7000, 9000)
