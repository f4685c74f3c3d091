"""A profile, whatever file it came from."""

import re
from collections.abc import Collection, Hashable, Iterator, Mapping, Sequence
from enum import Flag, auto
from pathlib import Path
from typing import Literal, NamedTuple

from ..errors import InputError
from .code import Build, Code
from .launch import Launch, NvtxDomain
from .metric import Value
from .ranks import rank_in_name
from .timeline import CallNode, Gap, Replay, Span, Sync


class Contents(Flag):
    """What a report has besides launches and their times. Views and rules ask this, and never who made it."""

    COUNTERS = auto()
    """Hardware counters, collected by replaying each launch."""
    CODE = auto()
    CALL_TREE = auto()
    TIMELINE = auto()
    HOST = auto()
    """What the host did meanwhile, and so why the GPU was idle."""


class Device(NamedTuple):
    name: str
    attributes: Mapping[str, Value]


class SessionInfo(NamedTuple):
    """How the profile was taken. The environment is left out, as it may hold secrets."""

    facts: Mapping[str, str] = {}
    devices: tuple[Device, ...] = ()
    command: str = ""
    """The profiler's command line, where the report has it."""
    rank: int | None = None
    """As the profiler recorded it."""

    def option(self, name: str) -> str:
        """Return the value of an option on that command line, or an empty string."""
        given = re.search(rf"\s--{name}[\s=]+[\"']?([\w-]+)", self.command)
        return given[1].lower() if given else ""


class RemoteFile(NamedTuple):
    """A report's place on another machine."""

    host: str
    path: str
    cached: Path | None = None
    """The copy that is read, if it is to be kept abreast of the file."""
    working_folder: str = ""
    """The one that it was profiled in, if we did that."""


class Report:
    """A profile whose launches are in memory. Readers of large files override the methods to read on demand."""

    def __init__(
        self,
        name: str,
        launches: Sequence[Launch] = (),
        *,
        contents: Contents = Contents.COUNTERS,
        session: SessionInfo | None = None,
        code: Mapping[int, Code] | None = None,
        calls: CallNode | None = None,
        spans: Sequence[Span] = (),
        time_unit: Literal["ns", "cycle"] = "ns",
        warnings: Sequence[str] = (),
        incomplete: bool = False,
    ) -> None:
        self.name = name
        self.path: Path | None = None
        """Where the file is, if it is a regular file on this machine."""
        self.remote: RemoteFile | None = None
        """Where the file is, if on another machine."""
        self.grows = False
        """Whether `launches` also finds what is appended to the file after it was opened."""
        self.has_only_times = False
        """Whether a launch has no metric but its duration, so that `timings` tells all about it."""
        self.contents = contents
        self.session = session or SessionInfo()
        self.calls = calls
        self.time_unit = time_unit
        self._spans = spans
        self._launches = {launch.id: launch for launch in launches}
        self._code = code or {}
        self._warnings = list(warnings)
        self._incomplete = incomplete

    def launches(self, start: int = 0) -> Iterator[Launch]:
        """Yield the intact launches from ID `start` on, as far as the file goes now. Ask again if it may have grown."""
        return (launch for launch in self._launches.values() if launch.id >= start)

    def launch_ids(self) -> Sequence[int]:
        """Return the IDs of all launches. None is decoded, so some may yet prove damaged."""
        return list(self._launches)

    def launch(self, launch_id: int) -> Launch:
        if launch_id not in self._launches:
            raise InputError(f"{self.name} has no launch {launch_id}")
        return self._launches[launch_id]

    @property
    def rank(self) -> int | None:
        """The rank in a parallel job that the whole file is of."""
        if self.session.rank is not None:
            return self.session.rank
        return rank_in_name(self.name, self.session.command)

    def rank_of(self, launch_id: int) -> int | None:
        """Return the rank that made a launch. A file may hold several."""
        launch = self._launches.get(launch_id)
        if launch and launch.process.rank is not None:
            return launch.process.rank
        return self.rank

    def timings(self, start: int = 0) -> Iterator[tuple[Hashable, float]]:
        """Yield, from ID `start` on, a key that launches share if they differ only in time, and the duration."""
        return iter(())

    def check_readable(self) -> None:
        """Raises InputError if the report is damaged before its first launch."""
        if next(self.launches(), None) is None and self.incomplete:
            raise InputError(f"{self.name}: no launch can be read: {'; '.join(self.warnings)}")

    def code(self, launch: Launch) -> Code:
        return self._code.get(launch.id, Code())

    def nvtx_domains(self, launch: Launch) -> Mapping[int, NvtxDomain]:
        """Return a launch's ranges by their domain's ID. Where a file tells no domains, all are in the default."""
        return {0: NvtxDomain("<default domain>", launch.ranges)} if launch.ranges else {}

    def build(self, launch: Launch) -> Build:
        """Return how a launch's module was compiled, as far as the report tells. Nothing is disassembled."""
        return Build()

    @property
    def spans(self) -> Sequence[Span]:
        """What ran on each track of the timeline."""
        return self._spans

    @property
    def syncs(self) -> Sequence[Sync]:
        """When the host waited for the GPU, in order."""
        return ()

    @property
    def gaps(self) -> Sequence[Gap]:
        """When a GPU was idle between its launches, in order."""
        return ()

    @property
    def replay(self) -> Replay | None:
        """How it would have gone without the profiler, if it is a trace of the host that has lost no launch."""
        return None

    @property
    def leftovers(self) -> Collection[int]:
        """The launches that were issued before its first step, and belong to none."""
        return ()

    @property
    def steps(self) -> int:
        """How many steps of the program it covers, or 0 if they were not marked."""
        return 0

    @property
    def warnings(self) -> Sequence[str]:
        """What was wrong with the part read so far."""
        return self._warnings

    @property
    def incomplete(self) -> bool:
        """Whether launches are known to be missing."""
        return self._incomplete

    @property
    def progress(self) -> float:
        """How much of the file has been read, from 0 to 1."""
        return 1.0

    def close(self) -> None:
        """Releases the file, if one is held."""
