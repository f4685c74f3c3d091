"""Why a run failed and what to do about it, from what was printed."""

import re
import signal
import traceback
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from ..errors import InputError
from ..model.text import inert
from .known_failures import LAUNCHERS, NCU, PROTON, SILENCE, SURVIVORS, Known

_LAST_LINES = 30
_NAMED_KERNELS = 12
_EXCEPTION = re.compile(r"[\w.]*(Error|Exception)\b.*")
_PROGRAM_FAILED = re.compile(r"returned an error code \((\d+)\)")
_COMPILER_ERROR = re.compile(r"\berror\b.*:")
_TRY_IT_ALONE = "Read its output, and check that it runs without the profiler."


class Failure(NamedTuple):
    cause: str
    advice: str


def explain_ncu(status: int, messages: Sequence[str], lines: Sequence[str]) -> Failure | None:
    """Return why ncu failed, from its errors and warnings and all the output, or None if it saw nothing wrong."""
    errors = [message for message in messages if message.startswith("==ERROR==")]
    if not status and not errors:
        return _first_known(NCU, [message for message in messages if "No metrics to collect" in message])
    # The first specific error is the cause, and general ones trail it.
    if failure := _first_known(NCU, [*errors, *messages]):
        return failure
    if errors:
        return _explain_other_ncu_error(errors[0])
    if failure := _first_known(LAUNCHERS, lines):
        return failure
    return Failure(f"ncu or its launcher {_ending(status)}.", "Its output may say why; so may `ncutui doctor`.")


def _explain_other_ncu_error(error: str) -> Failure:
    if program := _PROGRAM_FAILED.search(error):
        return Failure(f"The program failed with error code {program[1]}.", _TRY_IT_ALONE)
    cause = error.removeprefix("==ERROR==").strip().rstrip(".")
    return Failure(f"ncu failed: {cause}.", "`ncutui doctor` checks the set-up.")


def explain_proton(status: int, lines: Sequence[str]) -> Failure | None:
    """Return why a script failed under Proton, or None if it did not."""
    if not status:
        return None
    if failure := _first_known((*PROTON, *LAUNCHERS), lines):
        return failure
    raised = _last_exception(lines)
    if "ncutui: Proton did not start" in lines:
        return Failure(f"Proton did not start: {raised}", "Try without the mode, or with another Triton.")
    if raised:
        return Failure(f"The script raised {raised}", _TRY_IT_ALONE)
    return Failure(f"The script {_ending(status)}.", _TRY_IT_ALONE)


def _last_exception(lines: Sequence[str]) -> str:
    """Return the last line of a traceback near the end of the output, or nothing."""
    for line in reversed(lines[-_LAST_LINES:]):
        if _EXCEPTION.fullmatch(line):
            return line
    return ""


def explain_build(status: int, lines: Sequence[str]) -> Failure:
    """Return why a build failed."""
    if failure := _first_known(LAUNCHERS, lines):
        return failure
    cause = f"The build {_ending(status)}, so nothing was profiled."
    for line in lines:
        if _COMPILER_ERROR.search(line):
            return Failure(cause, f"Its first error: {line.strip()}")
    return Failure(cause, "Read its output.")


def explain_guard(lines: Sequence[str]) -> Failure | None:
    """Return a failure if the guard says that it could not end every process, or that it gave ncutui up."""
    return _first_known([SURVIVORS], lines[-_LAST_LINES:]) or _first_known([SILENCE], lines[-_LAST_LINES:])


def explain_lost_link(host: str, report: Path) -> Failure:
    """Return the failure of a run on a host that can no longer be reached."""
    return Failure(
        f"The connection to {inert(host)} was lost.",
        f"The run there stops by itself. What had arrived is kept; {inert(f'{host}:{report}')} may hold more.",
    )


def explain_crash(error: BaseException) -> Failure:
    """Return an exception from the run's own thread as a failure."""
    if isinstance(error, OSError | InputError):
        return Failure(f"The run broke off: {inert(str(error))}.", "Check the folder, and try again.")
    frame = traceback.extract_tb(error.__traceback__)[-1]
    place = f"{Path(frame.filename).name}:{frame.lineno}"
    cause = f"ncutui itself failed, at {place}: {type(error).__name__}: {error}"
    return Failure(inert(cause), "The run has ended, and what it collected is kept. Please report this.")


def nothing_profiled(kernels: Sequence[str], *, filtered: bool) -> Failure:
    """Return the failure of a run without launches. `kernels` are those that ncu says the program has."""
    if kernels:
        names = ", ".join(kernels[:_NAMED_KERNELS])
        if len(kernels) > _NAMED_KERNELS:
            names += f" and {len(kernels) - _NAMED_KERNELS} more"
        return Failure("No kernel matched the filter.", f"The program launches {names}.")
    if filtered:
        return Failure(
            "No kernel was profiled: none matched the filter, or all were skipped.",
            "A run with the survey preset and no filter lists every launch.",
        )
    return Failure(
        "No kernel was profiled: the program launched none.",
        "Check its arguments and its output; it may have found no GPU.",
    )


def _first_known(table: Sequence[Known], lines: Iterable[str]) -> Failure | None:
    """Return the explanation of the first line that the table knows."""
    for line in lines:
        for known in table:
            if match := re.search(known.pattern, line):
                return Failure(match.expand(known.cause), known.advice)
    return None


def _ending(status: int) -> str:
    """Return how a process ended, as in `was ended by SIGKILL`."""
    # Python gives a signal as a negative status, and a shell adds 128 to it.
    number = -status if status < 0 else status - 128
    if 0 < number < 32:
        return f"was ended by {signal.Signals(number).name}"
    return f"ended with status {status}"
