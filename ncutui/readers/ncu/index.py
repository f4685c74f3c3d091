"""Where each launch and module lies in a report, learned only as far as it is asked for."""

import threading
from collections import defaultdict
from typing import NamedTuple

from google.protobuf.message import DecodeError

from ...model import Process, SessionInfo
from ...model.launch import Workload
from . import schema, session
from .container import KNOWN_VERSION, Damage, Entry, Event, Header, Pause, scan
from .metrics import Names
from .storage import Storage
from .values import text

MOST_WARNINGS = 20


class Slot(NamedTuple):
    """The place of one launch."""

    kind: Workload
    offset: int
    size: int
    process: Process


class Index:
    """What the scan of a report has found so far. Any thread may make it go on."""

    def __init__(self, storage: Storage) -> None:
        self.names = Names()
        self.session = SessionInfo()
        self._warnings: dict[str, None] = {}
        self._has_more_warnings = False
        self.damaged = False
        self.cut_short = False
        self.slots: list[Slot | None] = []
        """By launch ID. A launch lost to damage keeps its ID."""
        self._storage = storage
        self._events = scan(storage)
        self._parts = 0
        self._header_bytes = 0
        """Of what is kept from the headers: names, processes and session details."""
        self._last_warning = ""
        """Why the scan has ended early."""
        self._lock = threading.Lock()
        self._modules: defaultdict[tuple[Process, int], list[Entry]] = defaultdict(list)
        """By process and reference."""
        self._processes: dict[bytes, Process] = {}
        self.active_processes: set[Process] = set()
        """The processes that have a launch."""
        self._process = Process()
        """That of the block being scanned."""

    @property
    def warnings(self) -> list[str]:
        warnings = list(self._warnings)
        if self._has_more_warnings:
            warnings.append("it has more faults than these")
        if self._last_warning:
            warnings.append(self._last_warning)
        return warnings

    def reach(self, launch_id: int) -> bool:
        """Scan until that launch is indexed, and return whether the file has it yet."""
        with self._lock:
            while len(self.slots) <= launch_id:
                event = self._next_event()
                if event is None:  # Damage has ended the scan.
                    self.cut_short = False
                    return False
                if isinstance(event, Pause):
                    self.cut_short = not event.between_blocks
                    return False
                self._add(event)
                self._check_limits()
            return True

    def modules(self, process: Process, reference: int) -> list[Entry]:
        """Return a module's first entry and the later ones that extend it."""
        return list(self._modules.get((process, reference), ()))

    def note_damage(self, warning: str) -> None:
        self.damaged = True
        self.warn(warning)

    def warn(self, warning: str) -> None:
        if len(self._warnings) < MOST_WARNINGS:
            self._warnings[warning] = None
        elif warning not in self._warnings:
            self._has_more_warnings = True

    def _next_event(self) -> Event | None:
        try:
            return next(self._events, None)
        except BaseException:  # It has ended the scan.
            self.damaged = True
            raise

    def _give_up(self, cause: str) -> None:
        self.damaged = True
        self._last_warning = f"{cause}; nothing after it can be read"
        self._events = iter(())

    def _check_limits(self) -> None:
        self._parts += 1
        limits = self._storage.limits
        if len(self.slots) > limits.launches:
            self._give_up(f"launch {limits.launches} is at the limit for a file of its size")
        elif self._parts > limits.parts:
            self._give_up(f"block or module {limits.parts:,} is at the limit for a file of its size")

    def _add(self, event: Header | Entry | Damage) -> None:
        if isinstance(event, Entry):
            self._add_entry(event)
        elif isinstance(event, schema.BlockHeader):
            self._add_block(event)
        elif isinstance(event, Damage):
            self._add_damage(event)
        elif event.version > KNOWN_VERSION:
            self.warn(f"format version {event.version} is newer than ncutui knows; parts may be missing")

    def _add_entry(self, entry: Entry) -> None:
        if entry.kind != "module":
            self.slots.append(Slot(entry.kind, entry.offset, entry.size, self._process))
            self.active_processes.add(self._process)
            return
        if entry.size > self._storage.limits.entry_bytes:
            self.warn(f"the module at byte {entry.offset:,} is past the limit on size; its code cannot be shown")
            return
        try:
            module = schema.Module.FromString(self._storage.read(entry.offset, entry.size))
        except DecodeError:
            self.warn(f"the module at byte {entry.offset:,} is damaged; its code cannot be shown")
        else:
            self._modules[self._process, module.reference].append(entry)

    def _add_block(self, header: schema.BlockHeader) -> None:
        strings = header.string_table.strings if header.HasField("string_table") else []
        is_new_process = header.process not in self._processes
        if strings or is_new_process or header.session:
            self._header_bytes += len(header.SerializeToString())
        if self._header_bytes > self._storage.limits.header_bytes or not self.names.has_room_for(len(strings)):
            self._give_up("a block's names or session details are past the limit")
            return
        if strings:
            self.names.extend(strings[:])
        try:
            if is_new_process:
                self._processes[header.process] = _decode_process(header.process)
            self._process = self._processes[header.process]
            if header.session:
                details = schema.SessionDetails.FromString(header.session)
                self.session = session.extended(self.session, details)
        except DecodeError:
            self.warn("some session details are damaged and are left out")

    def _add_damage(self, damage: Damage) -> None:
        place = f"damaged at byte {damage.offset:,}, where {damage.cause}"
        if damage.lost is None:
            self._give_up(place)
            return
        self.note_damage(f"{place}; the rest of that block is skipped")
        if damage.lost < self._storage.limits.launches:  # The count may be damaged too.
            self.slots += [None] * damage.lost


def _decode_process(raw: bytes) -> Process:
    stored = schema.Process.FromString(raw)
    return Process(stored.pid, text(stored.name), text(stored.host))
