"""Writes the command that runs a script under Proton, in the user's own Python."""

import re
from pathlib import Path

from ..errors import InputError
from ..model.text import inert
from . import sudo
from .launchers import rank_suffix
from .plan import FreshName, Plan, find_program, folder_of, provided, report_stem
from .request import ProtonRequest

LAUNCHER = Path(__file__).with_name("scripts") / "proton_launcher.py"
_SUFFIXES = {"tree": ".hatchet", "trace": ".chrome_trace"}
_START_OPTIONS = {"context": ("shadow", "python"), "hook": ("triton",)}
_PYTHON = re.compile(r"python[0-9.]*")


def plan(request: ProtonRequest) -> Plan:
    """Return the command for the request, with a name reserved for its profile."""
    if request.data not in _SUFFIXES:
        raise InputError(f"the data cannot be '{inert(request.data)}'; it is {' or '.join(_SUFFIXES)}")
    start_options = _start_options(request)
    python, (script, *arguments) = python_and_script(request)
    host = request.host
    script = host.expand_home(script)
    folder = folder_of(request)
    # A launcher may see other files, and a build may make it.
    must_exist = script != "-m" and not request.via and not request.build
    if must_exist and not host.exists(str(folder / script)):
        where = inert(host.label(folder))
        raise InputError(f"there is no script {inert(script)} in {where}; for a module, write -m NAME")
    stem = report_stem((script, *arguments)) + rank_suffix(request)
    name = FreshName(host, folder / (stem + _SUFFIXES[request.data]), numbered=True)
    mode = str(request.mode or "plain")
    return Plan(
        (python, "-u", provided(host, LAUNCHER), str(name.path), mode, *start_options, script, *arguments), name
    )


def _start_options(request: ProtonRequest) -> list[str]:
    """Return the context and the hook, where they are chosen, as the launcher takes them."""
    words = []
    for name, choices in _START_OPTIONS.items():
        value = getattr(request, name)
        if value in choices:
            words.append(f"--{name}={value}")
        elif value:
            raise InputError(f"the {name} cannot be '{inert(value)}'; it is {' or '.join(choices)}")
    return words


def python_and_script(request: ProtonRequest) -> tuple[str, tuple[str, ...]]:
    """Return the interpreter, and the words that follow it. The program may name the interpreter itself."""
    script = request.program
    wanted = request.python
    if _PYTHON.fullmatch(Path(script[0]).name):
        wanted = wanted or script[0]
        script = script[1:]
    if not _is_script_or_module(script):
        raise InputError("Proton runs a script, or `-m MODULE`; options for Python itself cannot be passed")
    return _find_python(wanted, request), script


def _is_script_or_module(words: tuple[str, ...]) -> bool:
    if not words:
        return False
    if words[0] == "-m":
        return len(words) > 1
    return not words[0].startswith("-")


def _find_python(wanted: str, request: ProtonRequest) -> str:
    candidates = [wanted] if wanted else ["python", "python3"]
    for candidate in candidates:
        if found := find_program(candidate, request):
            return found
    if sudo.may_leave_the_host(request.via):
        return wanted or "python3"
    raise InputError(f"{inert(wanted or 'python')} was not found; give the Python that has Triton with --python")
