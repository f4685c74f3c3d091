"""Runs a job on another host under guard.sh, which sees to it that none outlives a stop, ncutui or the link.

The guard and the job each have an ssh session, so the job can have a terminal or the user's input, and an interrupt
for it does not reach the guard.
"""

import os
import re
import select
import shlex
import subprocess
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from ..errors import InputError
from ..hosts.host import Command, Process
from ..hosts.login import LinkLost
from ..hosts.shell_words import printing
from ..hosts.ssh import SshHost
from ..model.text import inert
from . import sudo
from .process import TERMINAL_COLUMNS, TERMINAL_ROWS, Job, Lifeline

GUARD = Path(__file__).with_name("scripts") / "guard.sh"
SILENCE_SECONDS = 60
"""A link that dies does not close, so the guard takes so long a silence for a stop."""
_BEAT_SECONDS = 1
_POLL_SECONDS = 0.05
_LAST_OUTPUT_SECONDS = 1
_CHUNK_BYTES = 1 << 16
_READY = b"ncutui-ready\n"
_STARTED = re.compile(rb"ncutui-started\r?\n")
_STATUS = re.compile(rb"(?P<remarks>(?:ncutui: .*\n)*)ncutui-status (?P<status>\d+)\n")

_JOB = """\
exec 2>&1 3<{scratch}/gate
trap '' HUP  # When the link drops, the guard interrupts it, so that it can still save.
stty rows {rows} cols {columns} 2>/dev/null
echo ncutui-started
echo $$ >{scratch}/pid
read -r _ <&3 || exit
(cd {folder} && {exports} exec {words}) 3<&- {no_input}
echo $? >{scratch}/status
read -r _ <&3  # The terminal stays for those that are still ending.
"""


def run_remotely(host: SshHost, job: Job, lifeline: Lifeline, on_output: Callable[[bytes], None]) -> int:
    """Run the job to its end, and return its exit status. Raises LinkLost if the link ends first.

    `on_output` is called often, with no bytes if none came.
    """
    # Its path goes through the login shell, so it must be one that needs no quoting.
    scratch = f"/tmp/ncutui-{uuid.uuid4().hex}"
    as_root = _as_root(host, job)
    _install(host, scratch, _job_script(job, scratch, as_root))
    with _ending(_start_guard(host, job, scratch, as_root)) as process:
        guard = _Guard(process, lifeline)
        try:
            guard.await_ready()
            if not guard.has_ended:
                _run_job(host, job, scratch, guard, on_output)
        except BaseException:  # The job must have ended by the time that the run is said to have failed.
            lifeline.cut()
            guard.await_end()
            raise
    ending = _STATUS.search(guard.said)
    if not ending:
        raise _why_the_guard_went(host, guard, scratch)
    if ending["remarks"]:
        on_output(b"\n" + ending["remarks"])
    return int(ending["status"])


def _why_the_guard_went(host: SshHost, guard: "_Guard", scratch: str) -> InputError:
    if _READY in guard.said:
        return LinkLost("the connection was lost")
    host.ask(f"rm -rf {scratch}")
    return _not_started(host)


def _not_started(host: SshHost) -> InputError:
    return InputError(f"{inert(host.name)} would not start it; its sshd may allow too few sessions (MaxSessions)")


class _Guard:
    """Our end of the guard: it passes the lifeline on, and keeps what the guard says."""

    def __init__(self, ssh: Process, lifeline: Lifeline) -> None:
        assert ssh.stdin and ssh.stdout
        self.said = b""
        self.has_ended = False
        self._input = ssh.stdin
        self._output = ssh.stdout.fileno()
        self._lifeline = lifeline
        self._next_beat = 0.0

    def attend(self, patience: float = 0.0) -> None:
        chunk = _read(self._output, patience)
        self.said += chunk or b""
        self.has_ended = chunk is None or bool(_STATUS.search(self.said))
        with suppress(OSError):
            if self._lifeline.is_cut:
                self._input.close()
            elif _READY in self.said and time.monotonic() > self._next_beat:
                os.write(self._input.fileno(), b"\n")
                self._next_beat = time.monotonic() + _BEAT_SECONDS

    def await_ready(self) -> None:
        while _READY not in self.said and not self.has_ended:
            self.attend(_POLL_SECONDS)

    def await_end(self) -> None:
        while not self.has_ended:
            self.attend(_POLL_SECONDS)


def _run_job(host: SshHost, job: Job, scratch: str, guard: _Guard, on_output: Callable[[bytes], None]) -> None:
    """Start the job, and pass its output on until the guard has ended."""
    on_terminal = not (job.via or job.is_build) and job.stdin == subprocess.DEVNULL
    for with_terminal in dict.fromkeys([on_terminal, False]):  # A server may refuse terminals.
        streams = Command((), stdin=job.stdin, stderr=subprocess.DEVNULL)
        with _ending(host.login.start(f"sh {scratch}/job", streams, on_terminal=with_terminal)) as ssh:
            assert ssh.stdout
            first_output = _await_start(ssh.stdout.fileno(), guard)
            if first_output is not None:
                on_output(first_output)
                _relay(ssh.stdout.fileno(), guard, on_output)
                return
        if guard.has_ended:
            return
    raise _not_started(host)


def _await_start(output: int, guard: _Guard) -> bytes | None:
    """Return the job's first output, past what the login scripts print, or None if it does not start."""
    printed = b""
    while not (started := _STARTED.search(printed)):
        chunk = _read(output, _LAST_OUTPUT_SECONDS if guard.has_ended else _POLL_SECONDS)
        if chunk is None or (guard.has_ended and not chunk):
            return None
        printed += chunk
        guard.attend()
    return printed[started.end() :]


def _relay(output: int, guard: _Guard, on_output: Callable[[bytes], None]) -> None:
    while not guard.has_ended:
        chunk = _read(output, _POLL_SECONDS)
        on_output(chunk or b"")
        guard.attend(_POLL_SECONDS if chunk is None else 0.0)
    deadline = time.monotonic() + 10 * _LAST_OUTPUT_SECONDS  # Bounded, as a build server may go on writing.
    while time.monotonic() < deadline and (chunk := _read(output, _LAST_OUTPUT_SECONDS)):
        on_output(chunk)


def _as_root(host: SshHost, job: Job) -> tuple[str, ...]:
    """Return the words that run the guard's ending as root, where the job is root's and sudo allows that."""
    if sudo.is_sudo(job.via) and sudo.allows(host, job.via, "sh", "-c", ":"):
        return job.via
    return ()


def _job_script(job: Job, scratch: str, as_root: tuple[str, ...]) -> str:
    mark = f"NCUTUI_JOB={scratch}"
    settings = [mark, *(f"{name}={value}" for name, value in job.environment.items())]
    behind_sudo = ("env", mark) if as_root else ()
    return _JOB.format(
        scratch=scratch,
        rows=TERMINAL_ROWS,
        columns=TERMINAL_COLUMNS,
        folder=shlex.quote(str(job.folder)),
        exports=f"export {shlex.join(settings)} &&",
        words=shlex.join([*job.via, *behind_sudo, *job.words]),
        no_input="</dev/null" if job.stdin == subprocess.DEVNULL else "",
    )


def _install(host: SshHost, scratch: str, job_script: str) -> None:
    """Make the job's private folder, with its script and the guard's."""
    job = printing(os.fsencode(job_script))
    guard = printing(GUARD.read_bytes())
    status, output = host.ask(f"mkdir -m 700 {scratch} && cd {scratch} && {job} >job && {guard} >guard")
    if status:
        raise InputError(f"cannot write in /tmp on {inert(host.name)}: {inert(output.decode(errors='replace'))}")


def _start_guard(host: SshHost, job: Job, scratch: str, as_root: tuple[str, ...]) -> Process:
    leftovers = "keep" if job.is_build else "sweep"
    times = (str(round(job.grace_seconds)), str(SILENCE_SECONDS))
    words = ("sh", f"{scratch}/guard", scratch, *times, leftovers, shlex.join(as_root), *job.reservations)
    return host.start(Command(words, stdin=subprocess.PIPE))


@contextmanager
def _ending(ssh: Process) -> Iterator[Process]:
    with ssh:
        try:
            yield ssh
        finally:
            ssh.kill()


def _read(descriptor: int, patience: float) -> bytes | None:
    """Return what arrives in so many seconds, which may be nothing, or None at the end."""
    readable, _, _ = select.select([descriptor], [], [], patience)
    if not readable:
        return b""
    return os.read(descriptor, _CHUNK_BYTES) or None
