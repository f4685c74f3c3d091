"""Where each launch and module lies in a report, learned only as far as it is asked for."""

import threading
from collections import defaultdict
from typing import NamedTuple

from google.protobuf.message import DecodeError

from ...model import Process, SessionInfo
from ...model.launch import Workload
from . import schema, session
from .container import KNOWN_VERSION, Damage, Entry, Header, Pause, scan
from .metrics import Names
from .storage import Storage
from .values import text


class Slot(NamedTuple):
    """The place of one launch."""

    kind: Workload
    offset: int
    size: int
    process: Process


class Index:
    def __init__(self, storage: Storage) -> None:
        self.names = Names()
        self.session = SessionInfo()
        self.warnings: list[str] = []
        self.damaged = False
        self.cut_short = False
        self.slots: list[Slot | None] = []
        """By launch ID. A launch lost to damage keeps its ID."""
        self._storage = storage
        self._events = scan(storage)
        self._lock = threading.Lock()
        self._modules: defaultdict[tuple[Process, int], list[Entry]] = defaultdict(list)
        self._processes: dict[bytes, Process] = {}
        self._process = Process()

    def reach(self, launch_id: int) -> bool:
        """Scans until that launch is indexed, and says whether the file has it yet."""
        with self._lock:
            while len(self.slots) <= launch_id:
                event = next(self._events, None)
                if event is None or isinstance(event, Pause):
                    self.cut_short = event is not None and not event.between_blocks
                    return False
                self._add(event)
            return True

    def modules(self, process: Process, reference: int) -> list[Entry]:
        """A module's first entry and the later ones that extend it."""
        return list(self._modules.get((process, reference), ()))

    def note_damage(self, warning: str) -> None:
        self.damaged = True
        if warning not in self.warnings:
            self.warnings.append(warning)

    def _add(self, event: Header | Entry | Damage) -> None:
        if isinstance(event, Entry):
            self._add_entry(event)
        elif isinstance(event, schema.BlockHeader):
            self._add_block(event)
        elif isinstance(event, Damage):
            lost = "nothing after it can be read" if event.lost is None else "the rest of that block is skipped"
            self.note_damage(f"damaged at byte {event.offset:,}, where {event.cause}; {lost}")
            if event.lost and event.lost < 1 << 20:
                self.slots += [None] * event.lost
        elif event.version > KNOWN_VERSION:
            self.warnings.append(f"format version {event.version} is newer than ncutui knows; parts may be missing")

    def _add_entry(self, entry: Entry) -> None:
        if entry.kind != "module":
            self.slots.append(Slot(entry.kind, entry.offset, entry.size, self._process))
            return
        try:
            reference = schema.Module.FromString(self._storage.read(entry.offset, entry.size)).reference
        except DecodeError:
            self.warnings.append(f"the module at byte {entry.offset:,} is damaged; its code cannot be shown")
        else:
            self._modules[self._process, reference].append(entry)

    def _add_block(self, header: schema.BlockHeader) -> None:
        if header.HasField("string_table"):
            self.names.extend(header.string_table.strings[:])
        try:
            if header.process not in self._processes:
                stored = schema.Process.FromString(header.process)
                self._processes[header.process] = Process(stored.pid, text(stored.name), text(stored.host))
            self._process = self._processes[header.process]
            if header.session:
                self.session = session.extended(self.session, schema.SessionDetails.FromString(header.session))
        except DecodeError:
            self.warnings.append("some session details are damaged and are left out")
