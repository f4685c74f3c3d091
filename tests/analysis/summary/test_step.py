"""What bounds a traced step, and why the GPU was idle. Every expected figure is arithmetic on the trace as written."""

import shutil

import pytest
from tracing import Trace

from ncutui.analysis.summary.step import StepTime, idlings, step_of
from support import DATA, SAMPLES, rows, run, sample

ALL_REDUCE = "ncclDevKernel_AllReduce_Sum_f32_RING_LL(ncclDevKernelArgsStorage<4096ul>)"


def gpu_bound():
    trace = Trace()
    trace.launch("a", 0, 10, 99)
    trace.launch("b", 5, 110, 100)
    return trace


def launch_bound():
    trace = Trace()
    trace.launch("a", 0, 10, 10)
    trace.operator("aten::linear", 20, 90)
    trace.launch("b", 95, 100, 10)
    return trace


def sync_bound():
    trace = Trace()
    trace.launch("a", 0, 10, 100)
    trace.add("python_function", "train.py(7): step", 4, 200)
    trace.operator("aten::item", 5, 110)
    trace.operator("aten::_local_scalar_dense", 6, 108)
    trace.sync(7, 105)
    trace.launch("b", 195, 200, 10)
    return trace


def copy_to_host(memory):
    """Return `sync_bound` with its time spent in the copy's own call."""
    trace = Trace()
    trace.launch("a", 0, 10, 99)
    trace.operator("aten::to", 5, 110)
    trace.add("cuda_runtime", "cudaMemcpyAsync", 7, 105, args={"correlation": 50})
    trace.add("gpu_memcpy", f"Memcpy DtoH (Device -> {memory})", 109, 1, 7, {"correlation": 50, "device": 0}, pid=0)
    trace.sync(112, 1)
    trace.launch("b", 195, 200, 10)
    return trace


def communication_bound(rank=0, wait=150):
    trace = Trace(distributedInfo={"rank": rank})
    trace.launch("a", 0, 10, 200 - wait)
    trace.launch(ALL_REDUCE, 3, 30, 180, stream=20)
    return trace


@pytest.mark.parametrize(
    ("trace", "bound", "microseconds"),
    [
        (gpu_bound(), "gpu", StepTime(computing=199, launching=1)),
        (launch_bound(), "launching", StepTime(computing=20, launching=80)),
        (sync_bound(), "synchronisation", StepTime(computing=110, synchronisation=90)),
        (copy_to_host("Pageable"), "synchronisation", StepTime(computing=110, synchronisation=90)),
        (copy_to_host("Pinned"), "launching", StepTime(computing=110, launching=90)),
        (communication_bound(), "communication", StepTime(computing=50, communication=150)),
    ],
)
def test_each_bound(tmp_path, trace, bound, microseconds):
    time = step_of(trace.open(tmp_path)).time
    assert (time.bound, list(time)) == (bound, [1000 * part for part in microseconds])


def test_the_profilers_own_delays_do_not_count(tmp_path):
    trace = launch_bound()
    trace.add("overhead", "Activity Buffer Request", 25, 60)
    assert step_of(trace.open(tmp_path)).time == StepTime(computing=20_000)


def test_two_gpus_are_each_counted(tmp_path):
    trace = gpu_bound()
    trace.launch("a", 8, 10, 200, device=1)
    step = step_of(trace.open(tmp_path))
    assert (step.time.computing, step.duration_ns) == (399_000, 200_000)


@pytest.mark.parametrize(("issued", "idle"), [(895, 900_000), (20, 0)])
def test_a_step_begins_with_loading_its_data_unless_the_gpu_had_earlier_work(tmp_path, issued, idle):
    trace = Trace()
    trace.add("user_annotation", "ProfilerStep#4", 0, 1000)
    trace.add("user_annotation", "enumerate(DataLoader)", 1, issued - 2)
    trace.launch("a", issued, 900, 100)
    report = trace.open(tmp_path)
    assert step_of(report).time == StepTime(computing=100_000, launching=idle)
    assert [gap.host for gap in report.gaps] == ["enumerate(DataLoader)"] * bool(idle)


@pytest.mark.parametrize(
    ("trace", "expected"),
    [
        (launch_bound(), ("launch", "aten::linear", 80_000)),
        (sync_bound(), ("sync", "aten::item in step (train.py:7)", 90_000)),
    ],
)
def test_a_gap_names_what_the_host_was_in(tmp_path, trace, expected):
    (idling,) = idlings(trace.open(tmp_path).gaps)
    assert (idling.cause, idling.host, idling.duration) == expected


def test_ranks_are_judged_together_and_each_by_itself(tmp_path):
    communication_bound(0, wait=150).write(tmp_path, "a.json")
    communication_bound(1, wait=10).write(tmp_path, "b.json")
    found = rows("summary", tmp_path, "--by", "step")
    assert [(row["rank"], row["bound"], row["communication_pct"], row["duration_ns"]) for row in found] == [
        (0, "communication", 75, 200_000),
        (1, "gpu", 5, 200_000),
    ]
    assert run("summary", tmp_path).stdout.splitlines()[1] == "Bound by communication · 200 µs · GPU 60%, comms 40%"


def test_recording_is_said_to_slow_the_host_only_if_there_was_any_or_it_shows(tmp_path):
    assert "Recording shapes and stacks slows the host" in run("summary", SAMPLES / "train.json.gz").stdout
    assert "slows the host" not in run("summary", gpu_bound().write(tmp_path)).stdout


def test_a_verdict_that_is_the_profilers_doing_says_so(tmp_path):
    trace = Trace()
    for issued in range(0, 1800, 180):
        trace.operator("aten::add", issued - 60, 62)
        trace.launch("a", issued, issued + 2, 90)
    assert run("summary", trace.write(tmp_path)).stdout.splitlines()[1:3] == [
        "Bound by launching as traced · 1.71 ms · GPU 53%, launch 47%",
        "Profiling slows the host. Unprofiled: ~990 µs, GPU 91%.",
    ]


def test_what_is_left_of_the_warm_up_belongs_to_no_step(tmp_path):
    trace = Trace()
    trace.add("user_annotation", "ProfilerStep#1", 0, 50)
    trace.add("kernel", "earlier", 0, 500, 7, {"correlation": 0, "device": 0}, pid=0)
    trace.launch("a", 10, 500, 1000)
    step = step_of(trace.open(tmp_path))
    assert (step.duration_ns, step.unprofiled().duration_ns) == (1_000_000, 1_000_000)


def test_a_step_is_idle_beside_a_leftover_on_another_stream(tmp_path):
    trace = launch_bound()
    trace.add("user_annotation", "ProfilerStep#1", 9, 200)
    trace.add("kernel", "earlier", 0, 500, 8, {"correlation": 0, "device": 0}, pid=0)
    assert step_of(trace.open(tmp_path)).time == StepTime(computing=20_000, launching=80_000)


def test_a_steps_first_launch_is_no_leftover_for_lacking_its_call(tmp_path):
    trace = Trace()
    trace.add("user_annotation", "ProfilerStep#1", 0, 3000)
    trace.add("kernel", "triton__0d1d2", 50, 2000, 7, {"correlation": 0, "device": 0}, pid=0)
    trace.launch("a", 100, 2050, 10)
    assert step_of(trace.open(tmp_path)).duration_ns == 2_010_000


def test_the_rank_that_sleeps_in_a_recorded_job_is_the_one_that_is_waited_for():
    found = rows("summary", DATA / "pytorch/ranks", "--by", "step")
    assert [(row["rank"], row["bound"], row["steps"]) for row in found] == [
        (0, "communication", 2),
        (1, "launching", 2),
    ]
    assert "Unprofiled" not in run("summary", DATA / "pytorch/ranks").stdout


def test_a_report_by_ncu_has_no_verdict():
    assert rows("summary", sample("zoo"), "--by", "step") == []
    assert "Bound by" not in run("summary", sample("zoo")).stdout


def test_the_timeline_marks_a_gap_under_its_place(tmp_path):
    lines = run("details", sync_bound().write(tmp_path)).stdout.splitlines()
    stream, idle = (next(line for line in lines if line.startswith(label)) for label in ("stream 7", "idle"))
    assert abs(stream.index("·") - idle.index("1")) <= 1
    assert abs(stream.index("B") - idle.rindex("1")) <= 1
    assert any(line.split()[:3] == ["1", "sync", "aten::item"] and line.endswith("90.0 µs") for line in lines)


def test_a_filter_narrows_the_timeline_to_a_step():
    text = run("details", SAMPLES / "train.json.gz", "--filter", "nvtx:ProfilerStep#2").stdout
    legend = next(line.split() for line in text.splitlines() if line[3:].startswith("to_rows "))
    assert legend[2] == "1"


def test_details_name_the_call():
    text = " ".join(run("details", SAMPLES / "train.json.gz", "--launch", "3").stdout.split())
    assert "Operator aten::mul Inputs bfloat16[16384, 1024], bfloat16[16384, 1024] Module" in text
    assert "Block_0 › Norm_0" in text


def test_a_launch_whose_call_was_not_recorded_was_late_if_its_gap_is_long(tmp_path):
    trace = Trace()
    trace.launch("a", 0, 10, 10)
    trace.operator("CompiledFunction", 15, 200)
    for start in (100, 112):
        trace.add("kernel", "triton__0d1d2", start, 10, 7, {"correlation": start, "device": 0}, pid=0)
    gaps = [(gap.cause, gap.host, gap.duration) for gap in trace.open(tmp_path).gaps]
    assert gaps == [("launch", "CompiledFunction", 80_000), ("queue", "", 2000)]


def test_a_cut_trace_warns_of_its_idle_time_and_offers_no_fix_to_it(tmp_path):
    trace = sync_bound()
    for start in range(1000, 3000, 100):
        trace.launch("c", start - 5, start, 10)
    path = trace.write(tmp_path)
    whole = run("summary", path).stdout
    assert "CUDA graph" in whole and "incomplete" not in whole
    path.write_text(path.read_text()[:-100])
    cut = run("summary", path).stdout
    assert "any launches that it lost count as idle time" in cut
    assert "Fixes" not in cut


@pytest.mark.parametrize(
    ("copies", "options", "scope"),
    [(1, [], ", over 2 steps"), (2, [], ", over 2 traces of 2 steps"), (1, ["--filter", "nvtx:ProfilerStep#2"], "")],
)
def test_fixes_say_how_many_steps_they_add_up(tmp_path, copies, options, scope):
    for copy in range(copies):
        shutil.copy(SAMPLES / "train.json.gz", tmp_path / f"{copy}.json.gz")
    assert f"Fixes that save most time{scope}" in run("summary", tmp_path, *options).stdout.splitlines()


def test_fixes_warn_that_a_host_which_lags_may_absorb_them(tmp_path):
    trace = Trace()
    for start in range(0, 2000, 100):
        trace.launch("c", start, start + 2, 10)
    path = trace.write(tmp_path)
    assert "Fixes that save most time; the host may absorb GPU savings" in run("summary", path).stdout
    assert "Bound by launching" in run("advise", path).stdout
