"""Runs a script under Triton's Proton, and saves the profile however the script ends.

    proton_launcher.py PROFILE plain|MODE [--context=NAME] [--hook=NAME] SCRIPT|-m MODULE [ARGUMENT...]

It runs in the user's Python, which need not have ncutui and may be older than ncutui needs.
"""

from __future__ import annotations

import importlib
import os
import re
import runpy
import signal
import sys
import traceback
from functools import partial
from itertools import takewhile
from pathlib import Path
from types import FrameType
from typing import Any

_START_OPTIONS = {"context": "shadow", "hook": None}
"""Those that a script may choose too, with Proton's defaults."""


class Session:
    """Our session, which a script that starts Proton by itself joins and cannot end."""

    def __init__(self, proton: Any, profile: Path, mode: str, chosen: dict[str, Any]) -> None:
        data = "tree" if profile.suffix == ".hatchet" else "trace"
        self._start = partial(proton.start, str(profile.with_suffix("")), data=data, **_backend(proton, mode))
        self._activate = proton.activate
        self.finalize = proton.finalize
        self._chosen = chosen
        self._is_joined = False
        self._id = self._start(**chosen)
        for module in (proton, importlib.import_module("triton.profiler.profile")):
            vars(module).update(start=self._join, finalize=lambda *_arguments, **_options: None)

    def _join(self, *_arguments: Any, **options: Any) -> Any:
        """Stand in for `proton.start`. Its first call sets whatever the command line left open."""
        asked = {name: options[name] for name, usual in _START_OPTIONS.items() if options.get(name, usual) != usual}
        if asked.keys() - self._chosen.keys() and not self._is_joined:  # They can only be set at a session's start.
            self.finalize()
            self._id = self._start(**{**asked, **self._chosen})
        self._is_joined = True
        self._activate(self._id)
        return self._id


def _backend(proton: Any, mode: str) -> dict[str, Any]:
    """Return the arguments of `proton.start` that a mode stands for."""
    name, *settings = mode.split(":")
    options: dict[str, Any] = dict(setting.split("=") for setting in settings)
    if name == "plain":
        return {}
    if name == "pcsampling":
        if "interval" in options:
            print("ncutui: Triton, up to 3.9 at least, takes this interval but ignores it", file=sys.stderr)
        return {"backend": "cupti", "mode": mode}
    # Proton's runtime refuses options in a string that it accepts in an object.
    options["buffer_size"] = int(options.get("buffer_size", 0))
    kind = {"default": proton.mode.Default, "mma": proton.mode.MMA}[name]
    return {"backend": "instrumentation", "mode": kind(**options)}


def _for_this_rank(profile: Path) -> Path:
    """Return the path with each %q{VARIABLE} in its name replaced, as ncu would."""
    return profile.with_name(re.sub(r"%q\{(\w+)\}", lambda macro: os.environ[macro[1]], profile.name))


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


def main(profile: str, mode: str, *words: str) -> int:
    options = list(takewhile(lambda word: word.startswith("--"), words))
    chosen = dict(option[2:].split("=") for option in options)
    script, *arguments = words[len(options) :]
    if sys.path[0] == str(Path(__file__).resolve().parent):  # As Python would have set it for the script.
        script_folder = Path.cwd() if script == "-m" else Path(script).resolve().parent
        sys.path[0] = str(script_folder)
    signal.signal(signal.SIGTERM, lambda number, _frame: sys.exit(128 + number))
    try:
        proton = __import__("triton.profiler").profiler
        session = Session(proton, _for_this_rank(Path(profile)), mode, chosen)
    except Exception as error:
        _print_without_our_frames(error)
        print("ncutui: Proton did not start", file=sys.stderr)
        return 1
    try:
        _run(script, *arguments)
    except (Exception, KeyboardInterrupt) as error:
        _print_without_our_frames(error)
        return 1
    finally:
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, signal.SIG_IGN)
        session.finalize()
    return 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
