"""One run of a profiler, after an optional build, on a thread of its own."""

import shlex
import subprocess
import threading
import time
from collections.abc import Callable
from typing import Literal, NamedTuple

from ..errors import InputError
from ..model.text import inert
from . import ncu, proton, sudo
from .failures import Failure, explain_build, explain_survivors
from .outcome import judge
from .plan import environment_of, find_program, folder_of
from .process import Lifeline, run_guarded
from .request import SURVEY, NcuRequest, Request
from .transcript import Progress, Transcript

Phase = Literal["building", "profiling", "stopping", "finished"]

# How long an interrupted profiler may take to end. Proton writes its whole profile only then.
NCU_GRACE_SECONDS = 5.0
PROTON_GRACE_SECONDS = 20.0
_SHELL_SYNTAX = frozenset(["&&", "||", "|", ";", ">", ">>", "<", "2>&1"])
_STUCK_SECONDS = 10
_QUIET_SECONDS = 45
_MANY_LAUNCHES = 50


class Status(NamedTuple):
    phase: Phase
    kernel: str = ""
    """The one being profiled, as ncu prints it. Proton tells nothing until it ends."""
    launches_done: int = 0
    percent: int | None = None
    passes: int | None = None
    """Of the last launch that ncu finished."""
    elapsed: float = 0.0
    """In seconds, the build included."""
    stopped: bool = False
    failure: Failure | None = None
    """Set when it has finished. A stop is no failure, and a failed run may still leave a report."""
    hint: str = ""


class Run:
    def __init__(
        self, request: Request, *, on_line: Callable[[str], None] = lambda _line: None, stdin: int = subprocess.DEVNULL
    ) -> None:
        """Raises InputError if it cannot be run. `on_line` is called on the run's thread with each line of output."""
        _check(request)
        self.request = request
        self._folder = folder_of(request)
        self._plan = ncu.plan(request) if isinstance(request, NcuRequest) else proton.plan(request)
        self._via = sudo.never_asking(request.via)
        # A launcher need not pass its environment on, and sudo does not.
        settings = [f"{name}={value}" for name, value in request.environment.items()] if request.via else []
        self._profiler = ("env", *settings, *self._plan.command) if settings else self._plan.command
        self.command = (*self._via, *self._profiler)
        self.report_path = self._plan.name.path
        self.grows = self._plan.grows
        """Whether the report can be read before the end."""
        self._stdin = stdin
        self._transcript = Transcript(on_line)
        self._phase: Phase = "building" if request.build else "profiling"
        self._failure: Failure | None = None
        self._stopped = False
        self._lifeline: Lifeline | None = None
        self._began = self._ended = self._progressed = 0.0
        self._finished = threading.Event()

    @property
    def command_line(self) -> str:
        """What to type in a shell for the same run."""
        request = self.request
        folder = f"cd {shlex.quote(str(self._folder))} && " if request.folder else ""
        settings = [f"{name}={shlex.quote(value)}" for name, value in request.environment.items() if not request.via]
        return inert(folder + " ".join([*settings, shlex.join(self.command)]))

    def start(self) -> None:
        if self._began or self._stopped:
            return
        try:
            self._lifeline = Lifeline()
        except OSError as error:
            raise InputError(f"cannot write in the temporary folder: {error.strerror}; set TMPDIR") from error
        self._began = self._progressed = time.monotonic()
        threading.Thread(target=self._work, args=[self._lifeline], name="profiler", daemon=True).start()

    def status(self) -> Status:
        finished, progress = self._finished.is_set(), self._transcript.progress
        phase: Phase = "finished" if finished else "stopping" if self._stopped else self._phase
        return Status(
            phase,
            **progress._asdict(),
            elapsed=self._began and (self._ended if finished else time.monotonic()) - self._began,
            stopped=self._stopped,
            failure=self._failure if finished else None,
            hint=self._hint(progress) if phase == "profiling" and self._began else "",
        )

    def output(self) -> list[str]:
        """The last lines of the build, the program and the profiler, with the one still being written."""
        return self._transcript.lines()

    def errors(self) -> list[str]:
        """ncu's own, which stay however much the program prints after them."""
        return [message for message in self._transcript.messages if message.startswith("==ERROR==")]

    def stop(self) -> None:
        """Interrupts it, and ends it more firmly if that is not enough. Returns at once."""
        if self._finished.is_set():
            return
        self._stopped = True
        if self._lifeline:
            self._lifeline.cut()
        else:
            self._finish()

    def wait(self, timeout: float | None = None) -> bool:
        """Whether it has finished."""
        return self._finished.wait(timeout)

    def close(self) -> None:
        self.stop()
        self.wait()

    def _work(self, lifeline: Lifeline) -> None:
        try:
            self._failure = self._build(lifeline) or self._profile(lifeline)
        except (OSError, InputError) as error:
            self._failure = Failure(f"The run broke off: {inert(str(error))}.", "Check the folder, and try again.")
        finally:
            lifeline.remove()
            self._finish()

    def _build(self, lifeline: Lifeline) -> Failure | None:
        if not self.request.build:
            return None
        status = self._execute(self.request.build, lifeline, is_build=True)
        return explain_build(status, self.output()) if status and not self._stopped else None

    def _profile(self, lifeline: Lifeline) -> Failure | None:
        if self._stopped:
            return None
        self._phase, self._progressed = "profiling", time.monotonic()
        status = self._execute(self._profiler, lifeline, is_build=False)
        if self._plan.log and self._plan.log.path.exists():
            self._transcript.feed(self._plan.log.path.read_bytes())
        if self._transcript.report and not self.grows:  # ncu may have expanded macros, or added a suffix.
            self.report_path = self._folder / self._transcript.report
        if survivors := explain_survivors(self.output()):
            return survivors
        return None if self._stopped else judge(self.request, status, self._transcript, self.report_path)

    def _execute(self, command: tuple[str, ...], lifeline: Lifeline, *, is_build: bool) -> int:
        status = run_guarded(
            command,
            lifeline,
            self._on_output,
            folder=self._folder,
            environment=environment_of(self.request),
            grace_seconds=NCU_GRACE_SECONDS if is_build or self._uses_ncu else PROTON_GRACE_SECONDS,
            via=() if is_build else self._via,
            is_build=is_build,
            stdin=subprocess.DEVNULL if is_build else self._stdin,
        )
        self._transcript.end_line()
        return status

    def _on_output(self, chunk: bytes) -> None:
        before = self._transcript.progress
        self._transcript.feed(chunk)
        if self._transcript.progress != before:
            self._progressed = time.monotonic()
        if self._plan.name.release.alive and self.report_path.exists():
            self._plan.name.release()

    def _finish(self) -> None:
        for name in filter(None, [self._plan.name, self._plan.log]):
            name.release()
        self._ended = time.monotonic()
        self._finished.set()

    @property
    def _uses_ncu(self) -> bool:
        return isinstance(self.request, NcuRequest)

    def _hint(self, progress: Progress) -> str:
        if not isinstance(self.request, NcuRequest):
            return ""
        quiet = time.monotonic() - self._progressed
        if progress.percent == 0 and "nccl" in progress.kernel.lower() and quiet > _STUCK_SECONDS:
            return (
                "NCCL kernels must run together, but ncu replays them one at a time, so this may never end. "
                "Filter them out with `-k 'regex:^(?!nccl)'`, or use `--replay-mode range`."
            )
        if not progress.kernel and quiet > _QUIET_SECONDS:
            return "ncu has reported no kernel yet. The program may still be starting, or the filter may match none."
        if progress.launches_done >= _MANY_LAUNCHES and (progress.passes or 0) > 1 and self.request.preset != SURVEY:
            return "Each launch is replayed many times. For a long program, survey it first and then zoom on a kernel."
        return ""


def _check(request: Request) -> None:
    if not request.program or not request.program[0]:
        raise InputError("there is no program to profile")
    environment = [*request.environment, *request.environment.values()]
    options = (*request.options, request.kernel) if isinstance(request, NcuRequest) else (request.python,)
    words = (*request.program, *request.via, *request.build, *options, *environment, str(request.folder), request.ncu)
    if any("\0" in word for word in words):
        raise InputError("a command cannot hold a NUL character")
    for role, command in (("build", request.build), ("launcher", request.via)):
        if syntax := _SHELL_SYNTAX.intersection(command):
            raise InputError(f"the {role} runs without a shell, so `{min(syntax)}` means nothing; use sh -c '...'")
        if command and not find_program(command[0], request):
            raise InputError(f"the {role} command {inert(command[0])} was not found, or is not executable")
