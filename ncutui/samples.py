"""The bundled reports."""

from importlib.resources import files
from pathlib import Path

SAMPLES = {
    "zoo": "nine kernels, most with one problem",
    "before": "an image pipeline with three mistakes",
    "after": "the same pipeline, mended",
    "basic": "the zoo with ncu's default sections",
}


def sample_path(name: str) -> Path:
    return Path(str(files("ncutui.sample_reports") / f"{name}.ncu-repz"))
