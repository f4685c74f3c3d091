"""What a request would run, for the user to read first. Nothing is looked for or reserved."""

import shlex

from ..model.text import inert
from .launchers import launcher_words
from .ncu import ncu_words, options_of, typed_options
from .request import NcuRequest, Request


def commands_of(request: Request) -> list[str]:
    """Return its commands as they would be typed, less the report's name. Raises InputError if it has a mistake."""
    settings = [f"{name}={shlex.quote(value)}" for name, value in request.environment.items()]
    commands = []
    if request.host.name:
        commands.append(shlex.join(["ssh", request.host.name]))
    if request.folder:
        commands.append(shlex.join(["cd", request.folder]))
    if request.build:
        commands.append(" ".join([*settings, shlex.join(request.build)]))
    profiler = shlex.join([*_profiler_words(request), *request.program])
    commands.append(" ".join([*settings, profiler]))
    return [inert(command) for command in commands]


def _profiler_words(request: Request) -> list[str]:
    if isinstance(request, NcuRequest):
        # A preview is made at every key, so it asks no other host for ncu's option files.
        options = typed_options(request) if request.host.name else options_of(request)
        return [*launcher_words(request), request.ncu or "ncu", *ncu_words(request, options)]
    words = ["ncutui", "proton", "--data", request.data]
    if request.via:
        words += ["--via", shlex.join(request.via)]
    if request.mode:
        words += ["--mode", str(request.mode)]
    if request.context:
        words += ["--context", request.context]
    if request.hook:
        words += ["--hook", request.hook]
    if request.python:
        words += ["--python", request.python]
    return [*words, "--"]
