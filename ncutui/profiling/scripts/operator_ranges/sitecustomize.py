"""Has PyTorch put an NVTX range, with its inputs' shapes, around every operator, so that ncu can pick one call.

Python imports this at start-up when its folder is on PYTHONPATH, whatever command starts the program. It runs in the
user's Python, which need not have ncutui and may be older than ncutui needs.
"""

from __future__ import annotations

import atexit
import importlib.util
import sys
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path
from typing import Any

_RECORDING_METHODS = ("prepare_trace", "start_trace", "stop_trace", "toggle_collection_dynamic")
_WRITING_METHODS = ("export_chrome_trace", "export_stacks", "export_memory_timeline")


class _AfterImport:
    """An import hook that finds nothing itself, and acts once one of PyTorch's modules has been imported."""

    def find_spec(self, name: str, path: Any = None, _target: object = None) -> ModuleSpec | None:
        if name not in _ACTIONS:
            return None
        others = [finder for finder in sys.meta_path if finder is not self]
        spec = next(filter(None, (finder.find_spec(name, path) for finder in others)), None)
        if spec is None or spec.loader is None:
            return None
        run_module = spec.loader.exec_module

        def run_and_act(module: Any) -> None:
            run_module(module)
            for action in _ACTIONS[name]:
                action(module)

        vars(spec.loader).update(exec_module=run_and_act)
        return spec


def _mark_operators(torch: Any) -> None:
    ranges = torch.autograd.profiler.emit_nvtx(record_shapes=True)

    def without_waiting(action: Any, *arguments: None) -> None:
        # Waiting for the GPU would start CUDA, before the program has chosen its device or forked its workers.
        synchronize = torch.cuda.synchronize
        torch.cuda.synchronize = _do_nothing
        try:
            action(*arguments)
        finally:
            torch.cuda.synchronize = synchronize

    without_waiting(ranges.__enter__)
    atexit.register(without_waiting, ranges.__exit__, None, None, None)


def _silence_profilers(torch: Any) -> None:
    """Keep the program's own profiler from contending with ncu, and from writing an empty trace over the user's."""

    def no_events(*_arguments: Any, **_options: Any) -> Any:
        return torch.autograd.profiler.EventList()

    for profiler in (torch.profiler.profile, torch.autograd.profiler.profile):
        for method in (*_RECORDING_METHODS, *_WRITING_METHODS):
            setattr(profiler, method, _do_nothing)
        profiler.key_averages = no_events
        profiler.events = no_events
    for context in (torch.autograd.profiler.profile, torch.autograd.profiler.emit_nvtx):
        context.__enter__ = lambda self: self
        context.__exit__ = _do_nothing


def _hide_autotuning(heuristics: Any) -> None:
    """Keep Inductor from marking its trials of a kernel's other block sizes, which ncu would take for the launch."""
    bench = getattr(getattr(heuristics, "CachingAutotuner", None), "bench", None)
    profiler = sys.modules["torch.autograd.profiler"]
    if bench is None or not hasattr(profiler, "_is_profiler_enabled"):
        return

    def unmarked_bench(*arguments: Any, **options: Any) -> Any:
        was_enabled = profiler._is_profiler_enabled
        vars(profiler).update(_is_profiler_enabled=False)
        try:
            return bench(*arguments, **options)
        finally:
            vars(profiler).update(_is_profiler_enabled=was_enabled)

    heuristics.CachingAutotuner.bench = unmarked_bench


_ACTIONS: dict[str, list[Any]] = {
    "torch": [_mark_operators, _silence_profilers],
    "torch._inductor.runtime.triton_heuristics": [_hide_autotuning],
}


def _do_nothing(*_arguments: Any, **_options: Any) -> None:
    pass


def _run_hidden_sitecustomize() -> None:
    """Run the installation's own sitecustomize, which this file hides."""
    here = Path(__file__).resolve().parent
    elsewhere = [folder for folder in sys.path if Path(folder).resolve() != here]
    spec = PathFinder.find_spec("sitecustomize", elsewhere)
    if spec and spec.loader:
        spec.loader.exec_module(importlib.util.module_from_spec(spec))


if __name__ == "sitecustomize":
    sys.meta_path.insert(0, _AfterImport())
    _run_hidden_sitecustomize()
