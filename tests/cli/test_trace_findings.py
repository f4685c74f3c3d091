"""What the commands say of a trace, which has advice and no counters."""

import pytest
from stepping import Step, tensor
from tracing import H200, Trace

from support import run


def words(result):
    return " ".join(result.stdout.split())


def test_advice_is_printed_once_and_launches_without_any_are_counted(tmp_path):
    step = Step()
    step.stream_at_1000_gb_per_s()
    step.call("silu", 80, tensor(10_000, 1000))
    step.call("mul", 120, tensor(10_000, 1000), tensor(10_000, 1000))
    path = step.write(tmp_path)
    text = words(run("findings", path))
    assert text.count("Fuse the gated activation") == 1
    assert "Launches with no further finding: 3." in text
    assert "Fuse the gated activation" in words(run("findings", path, "--launch", "3"))


@pytest.mark.parametrize(
    ("name", "kind", "gpu", "expected"),
    [
        ("mine", "kernel", "NVIDIA H200", "z has ncu collect them"),
        ("Memset (Device)", "gpu_memset", "NVIDIA H200", "ncu profiles only kernels"),
        ("ncclDevKernel_AllReduce", "kernel", "NVIDIA H200", "cannot replay it alone"),
        ("mine", "kernel", "AMD Instinct MI300X", "which ncu cannot profile"),
    ],
)
def test_a_zoom_is_offered_only_where_it_can_work(tmp_path, name, kind, gpu, expected):
    trace = Trace(deviceProperties=[H200 | {"name": gpu}])
    trace.launch(name, 0, 10, 50, kind=kind)
    assert expected in words(run("findings", trace.write(tmp_path)))
