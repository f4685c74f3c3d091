"""Writes the command that runs a script under Proton, in the user's own Python."""

import re
from os.path import exists, expanduser
from pathlib import Path

from ..errors import InputError
from ..model.text import inert
from . import sudo
from .plan import FreshName, Plan, find_program, folder_of, report_stem
from .request import ProtonRequest

LAUNCHER = Path(__file__).with_name("scripts") / "proton_launcher.py"
_SUFFIXES = {"tree": ".hatchet", "trace": ".chrome_trace"}


def python_and_script(request: ProtonRequest) -> tuple[str, tuple[str, ...]]:
    """The interpreter, and the words that follow it. The program may name the interpreter itself."""
    first, *rest = request.program
    names_python = re.fullmatch(r"python[0-9.]*", Path(first).name)
    script = tuple(rest) if names_python else request.program
    if script in ((), ("-m",)) or (script[0].startswith("-") and script[0] != "-m"):
        raise InputError("Proton runs a script, or `-m MODULE`; options for Python itself cannot be passed")
    wanted = request.python or (first if names_python else "")
    for candidate in (wanted,) if wanted else ("python", "python3"):
        if found := find_program(candidate, request):
            return found, script
    if request.via and not sudo.is_sudo(request.via):
        return wanted or "python3", script
    raise InputError(f"{inert(wanted or 'python')} was not found; give the Python that has Triton with --python")


def plan(request: ProtonRequest) -> Plan:
    if request.data not in _SUFFIXES:
        raise InputError(f"the data cannot be '{inert(request.data)}'; it is {' or '.join(_SUFFIXES)}")
    python, (script, *arguments) = python_and_script(request)
    folder, script = folder_of(request), expanduser(script)  # noqa: PTH111
    if script != "-m" and not (request.via or request.build or exists(folder / script)):  # noqa: PTH110
        raise InputError(f"there is no script {inert(script)} in {inert(str(folder))}; for a module, write -m NAME")
    name = FreshName(folder / (report_stem((script, *arguments)) + _SUFFIXES[request.data]), numbered=True)
    settings = str(name.path), str(request.mode or "plain")
    return Plan((python, "-u", str(LAUNCHER), *settings, script, *arguments), name)
