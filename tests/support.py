"""What tests share: the reports they read, and ways to run the program."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import zstandard

from ncutui.analysis.compare.baselines import Baselines

ROOT = Path(__file__).parent.parent
SAMPLES = ROOT / "sample_reports"
DATA = ROOT / "tests" / "data"
CORPUS = Path(os.environ["NCUTUI_CORPUS"]) if os.environ.get("NCUTUI_CORPUS") else None

NCU = os.environ.get("NCUTUI_NCU") or shutil.which("ncu")
needs_ncu = pytest.mark.skipif(not NCU, reason="ncu is not on PATH, and NCUTUI_NCU is not set")
needs_corpus = pytest.mark.skipif(CORPUS is None, reason="NCUTUI_CORPUS is not set")
needs_gpu = [
    pytest.mark.gpu,
    pytest.mark.skipif(not all(map(shutil.which, ("nvidia-smi", "nvcc", "ncu"))), reason="needs a GPU, nvcc and ncu"),
]
needs_ncu_report = pytest.mark.skipif(sys.platform != "linux", reason="ncu-report is for Linux")


def sample(name):
    """The path of one of our own reports, bundled or not."""
    bundled = SAMPLES / f"{name}.ncu-repz"
    return str(bundled if bundled.exists() else DATA / f"{name}.ncu-repz")


def unpacked(name):
    with Path(sample(name)).open("rb") as packed:
        return zstandard.ZstdDecompressor().stream_reader(packed).readall()


def only(baseline):
    """One baseline, or none."""
    return Baselines({"A": baseline}, "A") if baseline else Baselines()


def corpus(*patterns):
    """Test parameters for the corpus files that match. There are none without a corpus."""
    paths = sorted(path for pattern in patterns for path in CORPUS.glob(pattern)) if CORPUS else []
    return [pytest.param(str(path), id=path.name) for path in paths]


def run(*arguments, env=None, **options):
    """Runs the real program."""
    environment = {**os.environ, "LC_ALL": "C.UTF-8", **(env or {})}
    command = [sys.executable, "-m", "ncutui", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, encoding="utf-8", env=environment, timeout=300, **options)


def rows(*arguments, **options):
    """What a command prints as JSON."""
    result = run(*arguments, "--format", "json", **options)
    assert result.returncode == 0, result.stderr
    return json.loads(result.stdout)
