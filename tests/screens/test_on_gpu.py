"""The whole loop in the explorer, with the real ncu and Triton on a real GPU. Run with -s to see the screens."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from importlib.util import find_spec

import pytest
from sshd import HOST, running_sshd
from terminal import Terminal

from ncutui.readers import open_report
from support import SAMPLES, needs_gpu

pytestmark = needs_gpu
NVCC = "nvcc -arch=native -O3 -lineinfo"
UNLOCKED = "--clock-control none"  # The GPU may be shared.
SIZE = (100, 30)
needs_torch = pytest.mark.skipif(not find_spec("torch"), reason="needs PyTorch")


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = shutil.copytree(SAMPLES / "programs", tmp_path_factory.mktemp("gpu") / "programs")
    subprocess.run([*NVCC.split(), "zoo.cu", "-o", "zoo"], cwd=folder, check=True)
    return folder


def see(terminal, *texts, **options):
    terminal.wait_for(*texts, **options)
    print(re.sub(r" +\n", "\n", terminal.text))


def profile(folder, *words, **options):
    return Terminal("profile", *UNLOCKED.split(), *words, cwd=folder, size=SIZE, **options)


def test_profile_from_the_form_browse_early_and_stop(folder):
    with Terminal(cwd=folder, size=SIZE) as terminal:
        terminal.wait_for("Profile a program")
        terminal.type(f"profile a\r./zoo\t\t\t\t\t\t\t2\t\t{UNLOCKED}")
        terminal.wait_for(f"--target-processes all {UNLOCKED}")  # It is in the command, and so in the right field.
        terminal.press("enter")
        see(terminal, "copy_strided ", "1 launch ", "profiling")
        terminal.press("enter", "enter")
        see(terminal, "index.cuh:5", "87.5%", "profiling")
        terminal.press("x")
        see(terminal, "Stopped")
        terminal.press("q")
        assert terminal.exit_status() == 0
    report = open_report(str(folder / "zoo-1.ncu-rep"))
    assert 1 <= len([*report.launches()]) < 8 and not report.incomplete
    assert subprocess.run(["pgrep", "-x", "zoo|ncu"]).returncode == 1


def test_a_crash_and_an_empty_filter_are_explained(folder):
    with profile(folder, "--set", "basic", "--", "./zoo", "crash") as terminal:
        see(terminal, "compute-sanitizer", "4 launches")
    with profile(folder, "-k", "nothing", "--", "./zoo") as terminal:
        terminal.wait_for("✗")
        terminal.press("L")
        see(terminal, "The program launches", "copy_strided")


def test_a_fix_made_by_key_shows_as_a_gain(folder):
    editor = 'sh -c \'sed -i "s/PAD = 0/PAD = 1/" "$2"\' editor'
    build = f"{NVCC} image.cu -o image"
    with profile(
        folder, "--build", build, "-k", "rotate", "-c", "1", "--", "./image", env={"VISUAL": editor}
    ) as terminal:
        terminal.wait_for("Profiled in", "rotate")
        terminal.press("enter", "enter")
        see(terminal, "96.9%", "image.cu:29")
        terminal.press("e")
        terminal.wait_for("Press r")
        terminal.press("r")
        see(terminal, "vs image-1", "Profiled in", "✓ -")
        assert float(re.search(r"rotate .*✓ -([\d.]+)%", terminal.text)[1]) > 40


@pytest.mark.skipif(not find_spec("triton"), reason="needs Triton")
@pytest.mark.parametrize(("mode", "shown"), [("", "matmul"), ("pcsampling", "matmul"), ("default", "main_loop")])
def test_proton_then_ncu(folder, mode, shown):
    options = ["--mode", mode] if mode else []
    ncu = folder / "unlocked-ncu"
    ncu.write_text(f'#!/bin/sh\nexec ncu {UNLOCKED} "$@"\n')
    ncu.chmod(0o755)
    with Terminal("proton", "--ncu", ncu, *options, "--", "tiles.py", cwd=folder, size=SIZE) as terminal:
        see(terminal, "Profiled in", shown)
        if mode == "pcsampling":
            terminal.type("fmatmul\rs")
            see(terminal, "tl.dot", "of all samples")
        if not mode:
            terminal.type("fcolumn_sum\rz")
            see(terminal, "1 launch ", "Profiled in", "Uncoalesced global access")
            terminal.press("enter", "enter")
            see(terminal, "tl.load(src", "excessive")


@pytest.fixture
def host(tmp_path):
    """This machine again, through ssh."""
    with running_sshd(tmp_path / "sshd") as server:
        needed = {name: os.environ.get(name, "") for name in ("PATH", "LD_LIBRARY_PATH")}
        server.login_script.write_text(shlex.join(["export", *map("=".join, needed.items())]))
        yield server


def record_trace(folder, mode):
    trace = folder / f"{mode}.json"
    subprocess.run([sys.executable, "train.py", mode, "trace", trace], cwd=folder, check=True, capture_output=True)
    return trace


@needs_torch
@pytest.mark.parametrize(
    ("mode", "kernel", "code"),
    [("eager", "sigmoid_backward", "SASS"), ("compile", "triton_poi_fused_mul_sigmoid", "tl.load(in_ptr0")],
)
def test_a_trace_then_ncu(folder, mode, kernel, code):
    trace = record_trace(folder, mode)
    recorded = trace.read_bytes()
    with Terminal(trace, cwd=folder, size=SIZE) as terminal:
        see(terminal, "Bound by")
        terminal.type(f"f{kernel}\rz")
        terminal.wait_for("Which command made this trace?")
        terminal.type(f"\t {mode} trace {trace.name}\t\t\t\t\t{UNLOCKED}")
        see(terminal, f"--target-processes all {UNLOCKED}")
        terminal.press("enter")
        see(terminal, "1 launch ", "Profiled in")
        terminal.press("escape")
        see(terminal, "cold caches")
        terminal.press("s")
        see(terminal, code, "Samples")
    assert trace.read_bytes() == recorded


@needs_torch
def test_a_trace_then_ncu_on_a_host(folder, host, tmp_path):
    trace = record_trace(folder, "eager")
    with Terminal(f"{HOST}:{trace}", cwd=tmp_path, size=SIZE, env=host.env) as terminal:
        terminal.wait_for("Bound by")
        terminal.type("fto_rows\rz")
        see(terminal, "Which command made this trace?")
        terminal.type(f"\t\t\t\t\t\t{UNLOCKED}")
        see(terminal, f"--target-processes all {UNLOCKED}", HOST)
        terminal.press("enter")
        see(terminal, "1 launch ", "Profiled in", "Uncoalesced global access")
        terminal.press("escape")
        see(terminal, "cold caches")
        terminal.press("enter", "enter")
        see(terminal, "tl.load(columns", "excessive")


@needs_torch
def test_proton_on_a_host(folder, host, tmp_path):
    with Terminal(
        "proton", "--host", HOST, "--cwd", folder, "tiles.py", cwd=tmp_path, size=SIZE, env=host.env
    ) as terminal:
        see(terminal, "Profiled in", "matmul", "column_sum")
