"""With the real ncu and Triton, on a real GPU."""

import json
import subprocess
from contextlib import closing
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path

import pytest

import support
from ncutui.metrics.groups import GROUPS
from ncutui.profiling import NcuRequest, ProtonRequest, zoom
from ncutui.readers import open_report

pytestmark = support.needs_gpu
needs_triton = pytest.mark.skipif(not (find_spec("triton") and find_spec("torch")), reason="needs Triton and PyTorch")
PROGRAMS = support.SAMPLES / "programs"
UNLOCKED = ("--clock-control", "none")  # The GPU may be shared.


@pytest.fixture(scope="module")
def zoo(tmp_path_factory):
    path = tmp_path_factory.mktemp("zoo") / "zoo"
    subprocess.run(["nvcc", "-arch=native", "-O3", "-lineinfo", PROGRAMS / "zoo.cu", "-o", path], check=True)
    return lambda *arguments, options=(), **fields: NcuRequest(
        (str(path), *arguments), options=(*UNLOCKED, *options), **fields
    )


def launches(run):
    with closing(open_report(str(run.report_path))) as report:
        found = list(report.launches())
        assert not report.incomplete
        return found


def test_doctor():
    assert {check["status"] for check in support.rows("doctor") if check["subject"] != "ncu-report"} == {"ok"}


def test_a_report_grows_and_a_stop_keeps_it(zoo, start, until):
    run = start(zoo())
    until(lambda: run.status().launches_done == 2)
    early = run.report_path.read_bytes()
    until(lambda: run.status().kernel == "copy_strided")
    run.close()
    assert run.report_path.read_bytes().startswith(early)
    assert [launch.function_name for launch in launches(run)] == ["fill", "copy_coalesced"]
    assert subprocess.run(["pgrep", "-f", run.request.program[0]]).returncode == 1


def test_a_crash_and_an_empty_filter_are_explained(zoo, finish):
    assert "faulted" in finish(zoo("crash", preset="basic")).status().failure.cause
    assert "transpose" in finish(zoo(kernel="nothing")).status().failure.advice


def test_survey_then_zoom_on_a_template(zoo, finish):
    survey = finish(zoo(preset="survey", skip=1))
    wanted = launches(survey)[4]
    (zoomed,) = launches(finish(zoom(survey.request, wanted, 0)))
    assert zoomed.mangled_name == wanted.mangled_name == "_Z9transposeILi1EEvPKfPfi"
    assert "SourceCounters" in [section.id for section in zoomed.sections]


@pytest.mark.parametrize(
    ("mode", "fields"),
    [
        ("pair", {"groups": tuple(GROUPS)}),
        ("range", {"preset": "basic", "options": ("--replay-mode", "range")}),
        ("graph", {"preset": "basic", "options": ("--graph-profiling", "graph")}),
        ("pair", {"preset": "survey", "options": ("-o", "packed.ncu-repz", "--log-file", "ncu.log")}),
        ("pair", {"preset": "survey", "via": ("nice",), "environment": {"A": "b"}}),
    ],
)
def test_ncu_accepts_our_defaults_beside_other_options(zoo, finish, mode, fields):
    run = finish(zoo(mode, **fields))
    assert run.status().failure is None
    assert launches(run)[-1].duration_ns > 0


@needs_triton
@pytest.mark.parametrize("mode", ["", "pcsampling", "default:buffer_type=global:optimizations=clock32"])
def test_proton(mode):
    result = support.run("proton", "--mode", mode, "--format", "json", "--", PROGRAMS / "tiles.py")
    assert result.returncode == 0, result.stderr
    assert {"column_sum", "matmul"} <= {row["kernel"] for row in json.loads(result.stdout)}


@needs_triton
def test_a_script_that_raises_is_saved_and_leads_on_to_ncu(finish):
    Path("tiles.py").write_text((PROGRAMS / "tiles.py").read_text() + "raise ValueError('boom')\n")
    run = finish(ProtonRequest(("tiles.py",)))
    assert "boom" in run.status().failure.cause
    request = zoom(run.request, next(launch for launch in launches(run) if launch.function_name == "matmul"), 0)
    zoomed = finish(replace(request, options=(*request.options, *UNLOCKED)))
    assert [launch.function_name for launch in launches(zoomed)] == ["matmul"]
