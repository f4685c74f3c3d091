"""Runs a script under Triton's Proton, and saves the profile however the script ends.

    proton_launcher.py PROFILE plain|MODE SCRIPT|-m MODULE [ARGUMENT...]

It runs in the user's Python, which need not have ncutui and may be older than ncutui needs.
"""

from __future__ import annotations

import importlib
import runpy
import signal
import sys
import traceback
from pathlib import Path
from types import FrameType
from typing import Any


def _start(proton: Any, profile: Path, mode: str) -> Any:
    """Start Proton, and return its session."""
    name, *settings = mode.split(":")
    options: dict[str, Any] = dict(setting.split("=") for setting in settings)
    chosen: dict[str, Any] = {}
    if name == "pcsampling":
        chosen = {"backend": "cupti", "mode": mode}
    elif name != "plain":
        # Proton's runtime refuses options in a string that it accepts in an object.
        options["buffer_size"] = int(options.get("buffer_size", 0))
        kind = {"default": proton.mode.Default, "mma": proton.mode.MMA}[name]
        chosen = {"backend": "instrumentation", "mode": kind(**options)}
    data = "tree" if profile.suffix == ".hatchet" else "trace"
    return proton.start(str(profile.with_suffix("")), data=data, **chosen)


def _share_session(proton: Any, session: Any) -> None:
    """Give our session to a script that starts Proton by itself, and keep the script from ending it."""

    def start(*_arguments: Any, **_options: Any) -> Any:
        proton.activate(session)
        return session

    def finalize(*_arguments: Any, **_options: Any) -> None:
        pass

    for module in (proton, importlib.import_module("triton.profiler.profile")):
        vars(module).update(start=start, finalize=finalize)


def _run(script: str, *arguments: str) -> None:
    if script == "-m":
        sys.argv = list(arguments)
        runpy.run_module(arguments[0], run_name="__main__", alter_sys=True)
    else:
        sys.argv = [script, *arguments]
        runpy.run_path(str(Path(script).absolute()), run_name="__main__")


def _print_without_our_frames(error: BaseException) -> None:
    frames = error.__traceback__
    while frames and _is_ours(frames.tb_frame):
        frames = frames.tb_next
    traceback.print_exception(type(error), error, frames)


def _is_ours(frame: FrameType) -> bool:
    return frame.f_globals is globals() or frame.f_globals is vars(runpy)


def main(profile: str, mode: str, script: str, *arguments: str) -> int:
    if sys.path[0] == str(Path(__file__).resolve().parent):  # As Python would have set it for the script.
        script_folder = Path.cwd() if script == "-m" else Path(script).resolve().parent
        sys.path[0] = str(script_folder)
    signal.signal(signal.SIGTERM, lambda number, _frame: sys.exit(128 + number))
    try:
        proton = __import__("triton.profiler").profiler
        session = _start(proton, Path(profile), mode)
    except Exception as error:
        _print_without_our_frames(error)
        print("ncutui: Proton did not start", file=sys.stderr)
        return 1
    finalize = proton.finalize
    _share_session(proton, session)
    try:
        _run(script, *arguments)
    except (Exception, KeyboardInterrupt) as error:
        _print_without_our_frames(error)
        return 1
    finally:
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, signal.SIG_IGN)
        finalize()
    return 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
