"""A trace without its profiler. Expected times are arithmetic on the trace, or were measured by the clock."""

import pytest
from tracing import AUTOGRAD_THREAD, EPOCH, Trace

from ncutui.analysis.summary.step import step_of
from ncutui.readers import open_report
from support import DATA


def replayed(trace, folder):
    """Return the elapsed microseconds, and each gap's cause and length."""
    replay = trace.open(folder).replay
    gaps = [*replay.dispatch_gaps, *replay.sync_gaps]
    return round(replay.elapsed / 1000, 3), [(gap.cause, round(gap.duration / 1000, 3)) for gap in gaps]


def late(trace, issued, duration, **where):
    """Add an operator of 60 µs, whose launch starts as it returns."""
    trace.operator("aten::add", issued - 60, 60)
    trace.launch("k", issued - 2, issued, duration, **where)


@pytest.mark.parametrize(("has_stacks", "period"), [(False, 180), (True, 230)])
def test_the_host_is_faster_and_the_gpu_is_not(tmp_path, has_stacks, period):
    trace = Trace()
    if has_stacks:
        trace.add("python_function", "train.py(7): step", 0, 1000)
    for index in range(3):
        late(trace, 10 + period * index, 40)
    assert replayed(trace, tmp_path) == (240, [("launch", 60), ("launch", 60)])


def test_a_long_stretch_of_other_work_is_not_the_profilers(tmp_path):
    trace = Trace()
    late(trace, 10, 100)
    late(trace, 10_010, 100)
    assert replayed(trace, tmp_path) == (pytest.approx(210 / 1.8 + 9790 + 100), [])


def test_a_short_gap_after_other_work_is_not_for_a_graph_to_close(tmp_path):
    trace = Trace()
    late(trace, 10, 500)
    late(trace, 1110, 500)
    assert replayed(trace, tmp_path) == (pytest.approx(210 / 1.8 + 890 + 500), [])


def test_nor_is_the_gap_before_a_graph(tmp_path):
    trace = Trace()
    late(trace, 10, 40)
    trace.operator("CompiledFunction", 130, 60)
    trace.add("cuda_runtime", "cudaGraphLaunch", 180, 10, args={"correlation": 50})
    trace.add("kernel", "k", 190, 40, 7, {"correlation": 50, "device": 0}, pid=0)
    assert replayed(trace, tmp_path) == (140, [])


def test_a_wait_for_one_gpu_holds_up_the_other(tmp_path):
    trace = Trace()
    for issued, device in (10, 0), (5028, 1), (10_046, 0):
        late(trace, issued, 5000, device=device)
        trace.sync(issued, 5000)
    idle = 2 * (5 + 18 / 1.8) + 5000
    assert replayed(trace, tmp_path) == (2 * 5000 + idle, [("sync", 5000 + 5)])  # No more than the wait took.


def test_only_the_busiest_gpus_gaps_lengthen_the_step(tmp_path):
    trace = Trace()
    for issued in (10, 5046):
        late(trace, issued, 100, device=1)
        late(trace, issued + 18, 5000)
        trace.sync(issued + 18, 5000)
    assert replayed(trace, tmp_path) == (10_025, [("sync", 5 + 36 / 1.8)])


def test_a_wait_on_another_thread_holds_nothing_up(tmp_path):
    trace = Trace()
    late(trace, 10, 40, thread=AUTOGRAD_THREAD)
    trace.sync(12, 500, thread=AUTOGRAD_THREAD)
    for issued in (190, 370):
        late(trace, issued, 40)
    assert replayed(trace, tmp_path) == (240, [("launch", 60), ("launch", 60)])


def test_with_only_leftovers_timed_there_is_no_replay(tmp_path):
    trace = Trace()
    trace.add("user_annotation", "ProfilerStep#1", 0, 50)
    trace.add("kernel", "earlier", 0, 500, 7, {"correlation": 0, "device": 0}, pid=0)
    trace.launch("k", 10, -EPOCH, 0)
    assert trace.open(tmp_path).replay is None


def test_without_the_hosts_events_there_is_no_replay(tmp_path):
    trace = Trace()
    trace.add("kernel", "k", 190, 40, 7, {"correlation": 50, "device": 0}, pid=0)
    assert trace.open(tmp_path).replay is None


def test_the_profilers_own_pause_is_left_out(tmp_path):
    trace = Trace()
    late(trace, 10, 40)
    trace.add("overhead", "Activity Buffer Request", 100, 3000)
    late(trace, 3190, 40)
    assert replayed(trace, tmp_path) == (140, [("launch", 60)])


@pytest.mark.parametrize(
    ("name", "expected"),
    [("cudaStreamSynchronize", (455, [("sync", 55)])), ("cudaEventSynchronize", (401, []))],
)
def test_a_wait_that_cost_nothing_behind_the_slow_host_costs_the_fast_one(tmp_path, name, expected):
    trace = Trace()
    late(trace, 10, 300)
    trace.operator("aten::view", 130, 120)
    trace.add("cuda_runtime", name, 370, 4)
    late(trace, 464, 100)
    assert replayed(trace, tmp_path) == expected


def test_a_wait_for_an_earlier_launch_leaves_the_queue_full(tmp_path):
    trace = Trace()
    late(trace, 10, 300)
    trace.launch("k", 12, 310, 300)
    trace.add("cuda_runtime", "cudaEventSynchronize", 20, 292)
    trace.launch("k", 400, 610, 100)
    assert replayed(trace, tmp_path) == (700, [])


def test_the_lead_that_the_host_had_at_the_start_is_kept(tmp_path):
    trace = Trace()
    for index in range(10):
        trace.launch("k", 90 * index, 5000 + index, 1)
    assert replayed(trace, tmp_path) == (10, [])


def test_streams_and_gpus_overlap(tmp_path):
    trace = Trace()
    late(trace, 10, 100)
    late(trace, 28, 100, stream=8)
    late(trace, 46, 50, device=1)
    assert replayed(trace, tmp_path) == (118, [])


def test_a_launch_without_its_call_was_issued_when_it_ran(tmp_path):
    trace = Trace()
    late(trace, 10, 40)
    trace.operator("CompiledFunction", 130, 80)
    for start in (190, 202):
        trace.add("kernel", "triton__0d1d2", start, 10, 7, {"correlation": start, "device": 0}, pid=0)
    assert replayed(trace, tmp_path) == (122, [("launch", 60)])


@pytest.mark.parametrize(("name", "clocked_ns"), [("gated-256", 2_244_765), ("mask-32768", 3_459_924)])
def test_recorded_steps_come_near_their_time_without_a_profiler(name, clocked_ns):
    """Both are from benchmarks/idling.py, on an H100."""
    step = step_of(open_report(str(DATA / f"pytorch/{name}.json.gz")))
    assert step.duration_ns > 1.3 * clocked_ns
    assert step.unprofiled().duration_ns == pytest.approx(clocked_ns, rel=0.15)
