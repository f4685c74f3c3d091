"""The request that leads from a launch of a trace to ncu, and the hook that has PyTorch mark its operators."""

import os
import re
import subprocess
import sys

import pytest
import zstandard
from tracing import Trace

from ncutui.errors import InputError
from ncutui.profiling import NcuRequest
from ncutui.profiling.from_trace import HOOK_FOLDER, check_can_zoom, lookalikes_before, zoom_from_trace
from ncutui.readers import open_report
from support import DATA, SAMPLES

NCU = os.environ.get("NCUTUI_NCU")
PROGRAM = NcuRequest(("python", "train.py"))

TORCH = """
import types
events = []
class emit_nvtx:
    def __init__(self, record_shapes): events.append(f"shapes {record_shapes}")
    def __enter__(self): cuda.synchronize(); events.append("marking")
    def __exit__(self, *exception): cuda.synchronize()
class profile:
    def start_trace(self): events.append("tracing")
    def export_chrome_trace(self, path): open(path, "w").close()
cuda = types.SimpleNamespace(synchronize=lambda: events.append("waiting"))
profiler = types.SimpleNamespace(profile=profile)
autograd = types.SimpleNamespace(profiler=types.SimpleNamespace(emit_nvtx=emit_nvtx, profile=type("old", (), {})))
"""


@pytest.mark.skipif(not NCU, reason="NCUTUI_NCU is not set")
@pytest.mark.parametrize("launch_id", range(0, 45, 4))
def test_ncu_picks_the_same_launch_out_of_its_report_of_the_step(launch_id, tmp_path):
    trace = open_report(str(SAMPLES / "train.json.gz"))
    launch = next(launch for launch in trace.launches(launch_id) if launch.kind == "kernel")
    request = zoom_from_trace(PROGRAM, launch, lookalikes_before(launch, trace.launches()))
    step = tmp_path / "step.ncu-rep"
    with (DATA / "pytorch/train-step.ncu-repz").open("rb") as packed:
        step.write_bytes(zstandard.ZstdDecompressor().stream_reader(packed).readall())
    filters = [word for word in request.options if word not in ("--kill", "yes")]
    command = [NCU, "--import", step, *filters, "--launch-skip", str(request.skip), "--launch-count", "1"]
    printed = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    assert re.search(rf"{launch.function_name}.* {re.escape(f'{launch.grid}x{launch.block}')}", printed)
    if launch.call:
        assert re.search(rf"{launch.call.operator}, .*sizes = \[", printed)


def test_without_shapes_earlier_launches_of_other_sizes_are_skipped(tmp_path):
    trace = Trace()
    for step, blocks in enumerate([4, 8, 16, 16]):
        trace.operator("aten::mul", 10 * step, 8)
        trace.launch("mul", 10 * step + 1, 10 * step + 5, 1, grid=[blocks, 1, 1], block=[32, 1, 1])
    report = trace.open(tmp_path)
    assert [lookalikes_before(launch, report.launches()) for launch in report.launches()] == [0, 1, 2, 2]


def test_a_hostile_name_gives_only_words_and_the_users_choices_stay(tmp_path):
    trace = Trace()
    trace.operator("x/y,z]@(", 0, 8)
    trace.launch("void k<$(reboot)|.*>()", 1, 5, 1)
    given = NcuRequest(("a",), environment={"PYTHONPATH": "mine"}, options=("-k", "old", "--clock-control", "none"))
    request = zoom_from_trace(given, trace.open(tmp_path).launch(0), 0)
    options = dict(zip(request.options[::2], request.options[1::2], strict=True))
    assert (options["--kernel-name"], options["--nvtx-include"]) == (r"regex:\bk\b", "regex:x.y.z.... .*/")
    assert options["--clock-control"] == "none" and "-k" not in options
    assert request.environment["PYTHONPATH"] == f"{HOOK_FOLDER}:mine"


@pytest.mark.parametrize(
    ("name", "kind", "gpu", "reason"),
    [
        ("Memset (Device)", "gpu_memset", "NVIDIA H200", "only kernels"),
        ("ncclDevKernel_AllReduce", "kernel", "NVIDIA H200", "other ranks"),
        ("Cijk_Ailk", "kernel", "AMD Instinct MI300X", "AMD"),
    ],
)
def test_what_ncu_cannot_profile_is_refused(tmp_path, name, kind, gpu, reason):
    trace = Trace(deviceProperties=[{"id": 0, "name": gpu}])
    trace.launch(name, 0, 5, 1, kind=kind)
    with pytest.raises(InputError, match=reason):
        check_can_zoom(trace.open(tmp_path).launch(0))


def test_the_hook_marks_operators_and_spares_the_users_trace(tmp_path):
    (tmp_path / "torch.py").write_text(TORCH)
    (tmp_path / "sitecustomize.py").write_text("print('own hook')")
    (tmp_path / "trace.json").write_text("precious")
    program = "import torch; p = torch.profiler.profile(); p.start_trace(); p.export_chrome_trace('trace.json')"
    environment = {**os.environ, "PYTHONPATH": f"{HOOK_FOLDER}:{tmp_path}"}
    command = [sys.executable, "-c", f"{program}; print(torch.events)"]
    printed = subprocess.check_output(command, cwd=tmp_path, env=environment, text=True)
    assert printed.splitlines() == ["own hook", "['shapes True', 'marking']"]
    assert (tmp_path / "trace.json").read_text() == "precious"


def test_the_hook_leaves_inductors_trials_unmarked(tmp_path):
    runtime = tmp_path / "torch/_inductor/runtime"
    runtime.mkdir(parents=True)
    (tmp_path / "torch/__init__.py").write_text(
        f"{TORCH}\nimport sys\nsys.modules['torch.autograd.profiler'] = autograd.profiler\n"
        "autograd.profiler._is_profiler_enabled = True"
    )
    (runtime / "triton_heuristics.py").write_text(
        "import torch\nclass CachingAutotuner:\n"
        "    def run(self): return torch.autograd.profiler._is_profiler_enabled\n    bench = run"
    )
    program = (
        "from torch._inductor.runtime.triton_heuristics import CachingAutotuner as T; print(T().bench(), T().run())"
    )
    environment = {**os.environ, "PYTHONPATH": f"{HOOK_FOLDER}:{tmp_path}"}
    assert subprocess.check_output([sys.executable, "-c", program], env=environment, text=True) == "False True\n"


def test_a_name_that_stays_mangled_is_looked_for_as_a_symbol(tmp_path):
    symbol = "_Z4fold" + "I" * 10
    trace = Trace()
    trace.launch(symbol, 1, 5, 1)
    request = zoom_from_trace(PROGRAM, trace.open(tmp_path).launch(0), 0)
    assert request.options[:4] == ("--kernel-name-base", "mangled", "--kernel-name", rf"regex:\b{symbol}\b")
