"""The bundled reports."""

from importlib.resources import files
from pathlib import Path

SAMPLES = {
    "zoo": "nine kernels, most with one problem",
    "before": "an image pipeline with three mistakes",
    "after": "the same pipeline, mended",
    "basic": "the zoo with ncu's default sections",
    "gemm": "five versions of a matrix product, each faster than the last",
    "train": "two training steps, traced by torch.profiler",
}
_TRACES = ("train",)


def sample_path(name: str) -> Path:
    suffix = ".json.gz" if name in _TRACES else ".ncu-repz"
    return Path(str(files("ncutui.sample_reports") / f"{name}{suffix}"))
