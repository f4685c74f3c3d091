"""One run of a profiler, after an optional build, on a thread of its own."""

import re
import shlex
import subprocess
import threading
import time
from collections.abc import Callable
from contextlib import nullcontext, suppress
from pathlib import Path
from typing import Literal, NamedTuple

from ..errors import InputError
from ..hosts.login import LinkLost
from ..hosts.ssh import SshHost
from ..model.report import RemoteFile
from ..model.text import inert
from ..signal_handlers import signals_postponed, wait_interruptibly
from . import ncu, proton, sudo
from .bringing_back import ReportCopies
from .failures import Failure, explain_build, explain_crash, explain_guard, explain_lost_link
from .hints import hint_for
from .launchers import launcher_words
from .logging_in import log_in
from .outcome import judge
from .plan import Plan, folder_of
from .process import Job, Lifeline, run_guarded
from .remote_process import run_remotely
from .request import NcuRequest, Request
from .transcript import Transcript
from .validation import validate

Phase = Literal["building", "profiling", "stopping", "finished"]

# How long an interrupted profiler may take to end. Proton writes its whole profile only then.
NCU_GRACE_SECONDS = 5.0
PROTON_GRACE_SECONDS = 20.0
_MOST_LOG_BYTES = 64 << 20


class Status(NamedTuple):
    """How a run is going."""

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

    @property
    def is_going(self) -> bool:
        return self.phase != "finished"


class Run:
    """A request that is ready to start. Any thread may watch it or stop it."""

    def __init__(
        self, request: Request, *, on_line: Callable[[str], None] = lambda _line: None, stdin: int = subprocess.DEVNULL
    ) -> None:
        """Raises InputError if it cannot be run. `on_line` is called on the run's thread with each line of output."""
        log_in(request.host)
        validate(request)
        self.request = request
        self._folder = folder_of(request)
        self._plan = _plan_for(request)
        self._profiler = _profiler_job(request, self._plan, self._folder, stdin)
        self.command = (*self._profiler.via, *self._profiler.words)
        self._copies = _copies_for(request, self._plan)
        self._name_here = self._copies.name if self._copies else self._plan.name
        self.report_path = self._name_here.path
        """Where the report goes. With macros in its name, see `report_paths`."""
        self._reports_by_rank: list[Path] = []
        self.grows = self._plan.grows
        """Whether the report can be read before the end."""
        self._transcript = Transcript(on_line)
        self._phase: Phase = "building" if request.build else "profiling"
        self._failure: Failure | None = None
        self._stopped = False
        self._lifeline: Lifeline | None = None
        self._began_at = 0.0
        self._progressed_at = 0.0
        self._ended_at = 0.0
        self._finished = threading.Event()

    @property
    def command_line(self) -> str:
        """What to type in a shell for the same run."""
        parts = []
        host = self.request.host.name
        if self.request.folder or host:
            parts.append(f"cd {shlex.quote(str(self._folder))} &&")
        if not self.request.via:  # Behind a launcher, the command itself sets them.
            parts += [f"{name}={shlex.quote(value)}" for name, value in self.request.environment.items()]
        parts.append(shlex.join(self.command))
        if host:
            return inert(f"ssh {shlex.quote(host)} {_quoted_again(' '.join(parts))}")
        return inert(" ".join(parts))

    def original_of(self, report: Path) -> RemoteFile | None:
        """Return the file on the other host that one of `report_paths` is a copy of, if it is one."""
        if self._copies is None:
            return None
        original = self._copies.original_of(report)
        return RemoteFile(self.request.host.name, str(original), working_folder=str(self._folder))

    def report_paths(self) -> list[Path]:
        """Return the reports that it has written so far: one, or one for each rank."""
        name = self._name_here
        if not name.has_macros:
            return [self.report_path] if self.report_path.exists() else []
        if self._finished.is_set():  # By now, other runs' files might fit the name.
            return self._reports_by_rank
        with suppress(OSError):
            return name.files()
        return []

    @signals_postponed()  # Cut short, it would leave a lifeline that no thread removes, and `close` waiting.
    def start(self) -> None:
        """Start the run's thread, unless it has been started or stopped already."""
        if self._began_at or self._stopped:
            return
        try:
            self._lifeline = Lifeline()
        except OSError as error:
            raise InputError(f"cannot write in the temporary folder: {error.strerror}; set TMPDIR") from error
        self._progressed_at = time.monotonic()
        self._began_at = self._progressed_at
        threading.Thread(target=self._work, args=[self._lifeline], name="profiler", daemon=True).start()

    def status(self) -> Status:
        phase = self._current_phase()
        is_finished = phase == "finished"
        progress = self._transcript.progress
        now = self._ended_at if is_finished else time.monotonic()
        hint = ""
        if self._began_at and phase == "profiling" and isinstance(self.request, NcuRequest):
            hint = hint_for(self.request, progress, quiet_seconds=now - self._progressed_at)
        return Status(
            phase,
            **progress._asdict(),
            elapsed=now - self._began_at if self._began_at else 0.0,
            stopped=self._stopped,
            failure=self._failure if is_finished else None,
            hint=hint,
        )

    def output(self) -> list[str]:
        """Return the last lines of the build, the program and the profiler, with the one still being written."""
        return self._transcript.lines()

    def errors(self) -> list[str]:
        """Return ncu's own error messages, which stay however much the program prints after them."""
        return [message for message in self._transcript.messages if message.startswith("==ERROR==")]

    def stop(self) -> None:
        """Interrupt it, and return at once. It is ended more firmly if that is not enough."""
        if self._finished.is_set():
            return
        self._stopped = True
        if self._lifeline:
            self._lifeline.cut()
        else:
            self._finish()

    def wait(self, timeout: float | None = None) -> bool:
        """Wait for its end, and return whether that has come."""
        return wait_interruptibly(self._finished, timeout)

    def close(self) -> None:
        """Stop it and wait for its end, unless its host falls silent: the guard there then ends it."""
        self.stop()
        if not self.request.host.wait_for(self._finished):
            self._finish()

    def _current_phase(self) -> Phase:
        if self._finished.is_set():
            return "finished"
        if self._stopped:
            return "stopping"
        return self._phase

    def _work(self, lifeline: Lifeline) -> None:
        """Build and profile. Whatever goes wrong on this thread becomes the run's failure."""
        try:
            self._failure = self._build(lifeline) or self._profile(lifeline)
        except LinkLost:
            self._failure = explain_lost_link(self.request.host.name, self._plan.name.path)
            self._reports_by_rank = self.report_paths()
        except BaseException as error:
            self._failure = explain_crash(error)
        finally:
            self._finish()

    def _build(self, lifeline: Lifeline) -> Failure | None:
        request = self.request
        if not request.build:
            return None
        build = Job(request.build, self._folder, request.environment, NCU_GRACE_SECONDS, is_build=True)
        status = self._execute(build, lifeline)
        if status == 0 or self._stopped:
            return None
        return explain_build(status, self.output())

    def _profile(self, lifeline: Lifeline) -> Failure | None:
        if self._stopped:
            return None
        self._progressed_at = time.monotonic()
        self._phase = "profiling"
        with self._copies.following() if self._copies and self.grows else nullcontext():
            status = self._execute(self._profiler, lifeline)
        self._read_log()
        if self._copies:
            self._copies.complete()
        if self._copies or self._plan.name.has_macros:
            self._reports_by_rank = self._name_here.files()
            self.report_path = next(iter(self._reports_by_rank), self.report_path)
        elif self._transcript.report and not self.grows:  # ncu may have added a suffix.
            self.report_path = self._folder / self._transcript.report
        if failure := explain_guard(self.output()):
            return failure
        if self._stopped:
            return None
        return judge(self.request, status, self._transcript, self.report_path)

    def _read_log(self) -> None:
        host = self.request.host
        log = self._plan.log
        if log and host.exists(str(log.path)):
            self._transcript.feed(host.read(str(log.path), _MOST_LOG_BYTES))

    def _execute(self, job: Job, lifeline: Lifeline) -> int:
        host = self.request.host
        try:
            if isinstance(host, SshHost):
                markers = tuple(name.marker for name in self._plan.names)
                return run_remotely(host, job._replace(reservations=markers), lifeline, self._on_output)
            return run_guarded(host, job, lifeline, self._on_output)
        finally:
            self._transcript.end_line()

    def _on_output(self, chunk: bytes) -> None:
        before = self._transcript.progress
        self._transcript.feed(chunk)
        if self._transcript.progress != before:
            self._progressed_at = time.monotonic()
        name = self._name_here
        if name.is_reserved and self.report_path.exists():  # From here on the report itself holds its name.
            name.release()

    def _finish(self) -> None:
        """Tidy up, and let those who wait go on, even if tidying fails."""
        try:
            if self._lifeline:
                self._lifeline.remove()
            for name in (*self._plan.names, self._name_here):
                name.release()
        except BaseException as error:
            self._failure = self._failure or explain_crash(error)
        finally:
            self._ended_at = time.monotonic()
            self._finished.set()


def _quoted_again(line: str) -> str:
    """Return a command line as one word, in double quotes where that reads better."""
    if re.search(r'["$`\\!]', line):
        return shlex.quote(line)
    return f'"{line}"'


def _plan_for(request: Request) -> Plan:
    if isinstance(request, NcuRequest):
        return ncu.plan(request)
    return proton.plan(request)


def _copies_for(request: Request, plan: Plan) -> ReportCopies | None:
    if not isinstance(request.host, SshHost):
        return None
    try:
        return ReportCopies(request.host, plan.name)
    except InputError:
        for name in plan.names:
            name.release()
        raise


def _profiler_job(request: Request, plan: Plan, folder: Path, stdin: int) -> Job:
    words = plan.command
    if request.via and request.environment:  # A launcher need not pass its environment on, and sudo does not.
        settings = [f"{name}={value}" for name, value in request.environment.items()]
        words = ("env", *settings, *words)
    grace_seconds = NCU_GRACE_SECONDS if isinstance(request, NcuRequest) else PROTON_GRACE_SECONDS
    via = sudo.never_asking(launcher_words(request))
    return Job(words, folder, request.environment, grace_seconds, via, stdin=stdin)
