"""What is read from torch.profiler's traces."""

import json
import re
from collections import Counter

import pytest
from tracing import AUTOGRAD_THREAD, PID, Trace

from ncutui.errors import InputError
from ncutui.metrics.catalogue.device import SM_COUNT
from ncutui.metrics.catalogue.launch import REGISTERS_PER_THREAD
from ncutui.metrics.catalogue.timing import DURATION
from ncutui.metrics.catalogue.trace import BYTES_WRITTEN
from ncutui.model import Argument
from ncutui.model.launch import capability
from ncutui.readers import expand_folders, open_report
from support import DATA, SAMPLES, corpus, rows, run

SHAPES = {"Input Dims": [[8, 16], []], "Input type": ["c10::BFloat16", "Scalar"], "Input Strides": [[16, 1], []]}


def training_step():
    trace = Trace()
    trace.add("user_annotation", "train", 0, 1000)
    trace.add("python_function", "train.py(3): step", 1, 900)
    trace.add("python_function", "nn.Module: Norm_0", 2, 100)
    trace.add("python_function", "train.py(9): forward", 3, 90)
    trace.add("python_function", "torch/nn/functional.py(12): mul", 4, 80)
    trace.operator("aten::scale", 10, 50, args={"Sequence number": 5})
    trace.operator("aten::mul", 20, 30, args={**SHAPES, "Concrete Inputs": ["", "0.5"], "Sequence number": 5})
    trace.launch(
        "void mul<float>(int)", 30, 40, 5.25, grid=[4, 2, 1], block=[128, 1, 1], **{"registers per thread": 32}
    )
    node = {"Sequence number": 5, "Fwd thread id": 1}
    trace.operator("autograd::engine::evaluate_function: MulBackward0", 200, 100, AUTOGRAD_THREAD, node)
    trace.operator("aten::copy_", 210, 50, AUTOGRAD_THREAD)
    trace.launch("Memcpy DtoD", 220, 230, 3, thread=AUTOGRAD_THREAD, kind="gpu_memcpy", bytes=4096)
    return trace


def test_a_kernel_has_its_launch_and_its_call(tmp_path):
    kernel = training_step().open(tmp_path).launch(0)
    assert (kernel.function_name, kernel.start_ns, kernel.duration_ns) == ("mul", 40_000, 5250)
    assert (kernel.grid, kernel.block, kernel.stream, kernel.process.pid) == ((4, 2, 1), (128, 1, 1), 7, PID)
    assert (kernel.get(REGISTERS_PER_THREAD), kernel.get(SM_COUNT), kernel.device) == (32, 132, "NVIDIA H200")
    assert [call.operator for call in kernel.call.chain()] == ["aten::mul", "aten::scale"]
    assert kernel.call.inputs == (Argument((8, 16), "bfloat16", (16, 1)), Argument(value="0.5"))
    assert kernel.call.modules == ("Norm_0",)
    assert [(frame.function, frame.line) for frame in kernel.stack] == [("forward", 9), ("step", 3)]


def test_a_backward_call_belongs_where_its_forward_call_was_made(tmp_path):
    forward, backward = training_step().open(tmp_path).launches()
    assert (backward.kind, backward.get(BYTES_WRITTEN)) == ("copy", 4096)
    assert (backward.call.is_backward, forward.call.is_backward) == (True, False)
    assert (backward.call.module, backward.call.frame) == ("Norm_0", forward.call.frame)
    assert backward.ranges == ("train",)


def test_the_order_of_events_does_not_matter(tmp_path):
    trace = training_step()
    trace.events.reverse()
    calls = [launch.call for launch in trace.open(tmp_path).launches()]
    assert [(call.operator, call.module) for call in calls] == [("aten::mul", "Norm_0"), ("aten::copy_", "Norm_0")]


def test_launches_of_one_setup_share_all_but_what_follows_from_their_durations(tmp_path):
    trace = Trace()
    for number, duration in enumerate([3, 5]):
        trace.launch("a", 0, 10 * number, duration, **{"registers per thread": 32})
    found = [(each.get(REGISTERS_PER_THREAD), each.get(DURATION)) for each in trace.open(tmp_path).launches()]
    assert found == [(32, 3000), (32, 5000)]


def test_shapes_that_were_saved_again_as_floats_or_text(tmp_path):
    trace = Trace()
    trace.operator("aten::mul", 0, 9, args={"Input Dims": [[8.0, "16"], [1.5]]})
    trace.launch("a", 1, 10, 1)
    assert [each.shape for each in trace.open(tmp_path).launch(0).call.inputs] == [(8, 16), ()]


def test_inductors_call_may_give_its_grid_as_text(tmp_path):
    trace = Trace()
    trace.operator("triton_poi_fused_add_0", 0, 9, args={"grid": "grid(4096,)", "stream": 0, "kernel_file": "k.py"})
    trace.launch("triton_poi_fused_add_0", 1, 10, 1, grid=[4, 1, 1])
    report = trace.open(tmp_path)
    assert (report.warnings, report.incomplete) == ([], False)
    assert (report.launch(0).grid, report.launch(0).call.generated_file) == ((4, 1, 1), "k.py")


def test_pytorch_1(tmp_path):
    def event(category, name, thread, start, duration, args, pid=50):
        start += 1621401187223000
        return {"ph": "X", "cat": category, "name": name, "pid": pid, "tid": thread, "ts": start, "dur": duration} | {
            "args": args
        }

    stack = "torch/nn/functional.py(1753): linear;net.py(20): forward;net.py(40): <module>"
    recorded = {"External id": 2, "Input dims": [[4, 4]], "Input type": ["float"], "Call stack": stack}
    events = [
        event("Operator", "my region", "50", 0, 100, {"External id": 1}),
        event("Operator", "aten::mm", "50", 10, 30, recorded),
        event("Runtime", "cudaLaunchKernel", 50, 20, 9, {"correlation": 8, "external id": 2}),
        event("Kernel", "sgemm", "stream 7", 31, 4, {"correlation": 8, "device": 0, "stream": 7}, pid=0),
        event("Runtime", "cudaMemsetAsync", "139872", 30, 5, {"correlation": 9, "external id": 2}),
        event("Memset", "Memset (Device)", "stream 7", 40, 1, {"correlation": 9, "external id": 2}, pid=0),
    ]
    device = {"id": 0, "name": "Tesla V100", "major": 7, "minor": 0, "multiProcessorCount": 80}
    path = tmp_path / "old.json"
    path.write_text(json.dumps({"schemaVersion": 1, "computeProperties": [device], "traceEvents": events}))
    kernel, memset = open_report(str(path)).launches()
    assert (kernel.duration_ns, kernel.ranges, capability(kernel.metrics)) == (4000, ("my region",), (7, 0))
    assert (kernel.call.inputs, kernel.call.frame.line) == ((Argument((4, 4), "float32"),), 20)
    assert (memset.kind, memset.stream, memset.call.operator) == ("memset", 7, "aten::mm")


def test_rocm(tmp_path):
    trace = Trace(deviceProperties=[{"id": 2, "name": "AMD Instinct MI250X", "computeMajor": 9, "computeMinor": 0}])
    trace.operator("aten::mm", 0, 50)
    shape = {"grid": [64, 1, 1], "block": [256, 1, 1], "stream": "0x55d0c0"}
    trace.add("cuda_runtime", "hipExtModuleLaunchKernel", 5, 5, args={"correlation": 1, **shape})
    trace.add("kernel", "Cijk_Ailk_Bljk.kd", 20, 9, 0, {"correlation": 1}, pid=2)
    trace.add("cuda_runtime", "hipMemcpyWithStream", 15, 30, args={"correlation": 2})
    trace.add("kernel", "CopyDeviceToHost", 30, 2, 0, {"correlation": 2}, pid=2)
    report = trace.open(tmp_path)
    kernel, copy = report.launches()
    assert (kernel.full_name, kernel.grid, kernel.call.operator) == ("Cijk_Ailk_Bljk", (64, 1, 1), "aten::mm")
    assert (kernel.device, capability(kernel.metrics)) == ("AMD Instinct MI250X", None)
    assert copy.kind == "copy"
    assert [sync.name for sync in report.syncs] == ["hipMemcpyWithStream"]


def test_a_folder_gives_its_ranks_and_no_other_json(tmp_path):
    for rank in range(2):
        trace = training_step()
        trace.header["distributedInfo"] = {"rank": rank}
        trace.write(tmp_path, f"worker{rank}.pt.trace.json")
    (tmp_path / "config.json").write_text('{"layers": 2}')
    (tmp_path / "badge.json").write_text('{"schemaVersion": 1, "label": "speed"}')
    reports = map(open_report, expand_folders([str(tmp_path)]))
    assert [report.launch(0).process.name for report in reports] == ["rank 0", "rank 1"]


def test_a_trace_without_gpu_activity_says_so(tmp_path):
    trace = Trace()
    trace.operator("aten::add", 0, 5)
    result = run("summary", trace.write(tmp_path))
    assert "no GPU activity" in result.stdout + result.stderr


def test_the_legacy_profiler_is_named(tmp_path):
    path = tmp_path / "legacy.json"
    path.write_text('[{"name": "add", "ph": "X", "ts": 1, "dur": 2, "tid": 1, "pid": "CPU functions", "args": {}}]')
    with pytest.raises(InputError, match="legacy profiler"):
        open_report(str(path))


@pytest.mark.parametrize("path", corpus("decoder/*.json"))
def test_totals_by_operator_equal_the_printed_key_averages(path):
    totals = Counter()
    for launch in open_report(path).launches():
        totals[launch.call.operator] += launch.duration_ns
    with open(path.replace(".json", ".txt")) as table:  # noqa: PTH123
        rows = [re.split(r"\s{2,}", line.strip()) for line in table]
    printed = {row[0]: row[6] for row in rows if row[0].startswith("aten::") and row[6] != "0.000us"}
    assert printed.keys() == {name for name in totals if name.startswith("aten::")}
    for name, time in printed.items():
        unit = {"us": 1e3, "ms": 1e6}[time[-2:]]
        assert f"{totals[name] / unit:.3f}" == time[:-2]


@pytest.mark.parametrize("path", [SAMPLES / "train.json.gz", DATA / "pytorch/train-compile.json.gz"])
def test_totals_by_operator_equal_key_averages(path):
    table = (DATA / "pytorch" / path.name.replace(".json.gz", ".tsv")).read_text()
    expected = {name: float(time) for name, _, time in (line.split("\t") for line in table.splitlines())}
    operators = rows("summary", "--by", "operator", path)
    found = {row["operator"]: row["duration_ns"] / 1000 for row in operators if row["operator"]}
    assert found == pytest.approx(expected, abs=0.002)


def test_what_checkpointing_runs_again_has_its_own_module(tmp_path):
    trace = Trace()
    trace.add("python_function", "nn.Module: Linear_0", 0, 20)
    trace.operator("aten::mm", 1, 10, args={"Sequence number": 5, "Fwd thread id": 0})
    trace.operator("MmBackward0", 100, 100, AUTOGRAD_THREAD, {"Sequence number": 5, "Fwd thread id": 1})
    trace.add("python_function", "nn.Module: Norm_0", 110, 20, AUTOGRAD_THREAD)
    for name, start in ("aten::pow", 112), ("aten::mm", 150):
        trace.operator(name, start, 10, AUTOGRAD_THREAD)
        trace.launch("k", start + 2, start + 5, 1, thread=AUTOGRAD_THREAD)
    assert [launch.call.module for launch in trace.open(tmp_path).launches()] == ["Norm_0", "Linear_0"]
