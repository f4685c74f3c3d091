"""The mistakes that any request can have, found before anything is started."""

from ..errors import InputError
from ..model.text import inert
from .plan import find_program
from .request import NcuRequest, Request

_SHELL_SYNTAX = frozenset(["&&", "||", "|", ";", ">", ">>", "<", "2>&1"])


def validate(request: Request) -> None:
    """Raise InputError if the request's program, build or launcher cannot be run."""
    if not request.program or not request.program[0]:
        raise InputError("there is no program to profile")
    if any("\0" in word for word in _all_words(request)):
        raise InputError("a command cannot hold a NUL character")
    _validate_command("build", request.build, request)
    _validate_command("launcher", request.via, request)


def _all_words(request: Request) -> list[str]:
    words = [*request.program, *request.via, *request.build, str(request.folder), request.ncu]
    words += request.environment.keys()
    words += request.environment.values()
    if isinstance(request, NcuRequest):
        return [*words, *request.options, request.kernel]
    return [*words, request.python]


def _validate_command(role: str, words: tuple[str, ...], request: Request) -> None:
    if syntax := _SHELL_SYNTAX.intersection(words):
        raise InputError(f"the {role} runs without a shell, so `{min(syntax)}` means nothing; use sh -c '...'")
    if words and not find_program(words[0], request):
        raise InputError(f"the {role} command {inert(words[0])} was not found, or is not executable")
