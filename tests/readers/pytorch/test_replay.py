"""A trace without its profiler. Expected times are arithmetic on the trace, or were measured by the clock."""

import pytest
from tracing import Trace

from ncutui.analysis.summary.step import step_of
from ncutui.readers import open_report
from support import DATA


def replayed(trace, folder):
    """Return the elapsed microseconds, and each gap's cause and length."""
    replay = trace.open(folder).replay
    return round(replay.elapsed / 1000, 3), [(gap.cause, round(gap.duration / 1000, 3)) for gap in replay.gaps]


def late(trace, issued, duration, **where):
    """Add a launch that starts as its call returns."""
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
    assert replayed(trace, tmp_path)[0] == pytest.approx(500 / 1.8 + 9500 + 100)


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


def test_streams_overlap_and_gpus_add_up(tmp_path):
    trace = Trace()
    late(trace, 10, 100)
    late(trace, 28, 100, stream=8)
    late(trace, 46, 50, device=1)
    assert replayed(trace, tmp_path) == (118 + 50, [])


def test_a_launch_without_its_call_was_issued_when_it_ran(tmp_path):
    trace = Trace()
    late(trace, 10, 40)
    for start in (190, 202):
        trace.add("kernel", "triton__0d1d2", start, 10, 7, {"correlation": start, "device": 0}, pid=0)
    assert replayed(trace, tmp_path) == (122, [("launch", 60)])


@pytest.mark.parametrize(("name", "clocked_ns"), [("gated-256", 2_244_765), ("mask-32768", 3_459_924)])
def test_recorded_steps_come_near_their_time_without_a_profiler(name, clocked_ns):
    """Both are from benchmarks/idling.py, on an H100."""
    step = step_of(open_report(str(DATA / f"pytorch/{name}.json.gz")))
    assert step.duration_ns > 1.3 * clocked_ns
    assert step.unprofiled().duration_ns == pytest.approx(clocked_ns, rel=0.15)
