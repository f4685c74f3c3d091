"""Where NVIDIA's package has no wheel, the user's own Nsight Compute stands in for it."""

import os
import re
import shutil
from pathlib import Path

import pytest

from ncutui.code import nsight
from ncutui.code.disassembler import Disassembler
from ncutui.profiling import NcuRequest
from ncutui.profiling.ncu import find_ncu
from ncutui.readers import open_report
from support import sample

CHECKOUT = Path(__file__).parents[2]


@pytest.fixture(autouse=True)
def looking_afresh():
    nsight.nsights_ncu_report.cache_clear()
    yield
    nsight.nsights_ncu_report.cache_clear()


def make(file):
    file.parent.mkdir(parents=True, exist_ok=True)
    file.touch(0o755)
    return file


def test_the_list_without_nvidia_has_every_other_dependency():
    dependencies = re.search(r"^dependencies = \[(.*?)^\]", (CHECKOUT / "pyproject.toml").read_text(), re.M | re.S)
    others = [name for name in re.findall(r'"(.*)"', dependencies[1]) if not name.startswith("ncu-report")]
    assert (CHECKOUT / "requirements-without-nvidia.txt").read_text().splitlines()[1:] == others


def test_a_toolkits_ncu_leads_to_its_newest_nsight_compute(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(make(tmp_path / "bin/ncu").parent))
    make(tmp_path / "nsight-compute-2025.9/extras/python/ncu_report.py")
    newest = make(tmp_path / "nsight-compute-2025.10/extras/python/ncu_report.py")
    assert nsight.nsights_ncu_report() == newest.parent


def test_a_toolkit_that_is_not_on_the_path_is_found_by_its_variable(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setenv("CUDA_HOME", str(tmp_path))
    module = make(tmp_path / "nsight-compute-9999.1/extras/python/ncu_report.py")
    assert nsight.nsights_ncu_report() == module.parent


def test_profiling_finds_the_same_nsight_compute(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setenv("CUDA_HOME", str(tmp_path))
    ncu = make(tmp_path / "nsight-compute-9999.1/ncu")
    module = make(ncu.parent / "extras/python/ncu_report.py")
    assert (find_ncu(NcuRequest(("./app",))), nsight.nsights_ncu_report()) == (str(ncu), module.parent)


def test_nsight_computes_copy_gives_the_same_sass_as_the_package(monkeypatch):
    ncu = os.environ.get("NCUTUI_NCU") or shutil.which("ncu")
    if not ncu or not nsight.has_ncu_report_package():
        pytest.skip("needs Nsight Compute and ncu-report")
    report = open_report(sample("zoo"))
    launch = report.launch(1)
    expected = Disassembler().disassemble(launch, report.code(launch))
    monkeypatch.setenv("PATH", f"{Path(ncu).parent}:{os.environ['PATH']}")
    monkeypatch.setattr(nsight, "has_ncu_report_package", lambda: False)
    assert "extras/python" in nsight.environment_with_ncu_report()["PYTHONPATH"]
    assert expected.instructions and Disassembler().disassemble(launch, report.code(launch)) == expected
    report.close()
