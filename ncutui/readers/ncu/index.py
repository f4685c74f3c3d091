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

_MAX_LOST_LAUNCHES = 1 << 20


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
        self.warnings: list[str] = []
        self.damaged = False
        self.cut_short = False
        self.slots: list[Slot | None] = []
        """By launch ID. A launch lost to damage keeps its ID."""
        self._storage = storage
        self._events = scan(storage)
        self._lock = threading.Lock()
        self._modules: defaultdict[tuple[Process, int], list[Entry]] = defaultdict(list)
        """By process and reference."""
        self._processes: dict[bytes, Process] = {}
        self._process = Process()
        """That of the block being scanned."""

    def reach(self, launch_id: int) -> bool:
        """Scan until that launch is indexed, and return whether the file has it yet."""
        with self._lock:
            while len(self.slots) <= launch_id:
                event = next(self._events, None)
                if event is None:  # Damage has ended the scan.
                    self.cut_short = False
                    return False
                if isinstance(event, Pause):
                    self.cut_short = not event.between_blocks
                    return False
                self._add(event)
            return True

    def modules(self, process: Process, reference: int) -> list[Entry]:
        """Return a module's first entry and the later ones that extend it."""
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
            self._add_damage(event)
        elif event.version > KNOWN_VERSION:
            self.warnings.append(f"format version {event.version} is newer than ncutui knows; parts may be missing")

    def _add_entry(self, entry: Entry) -> None:
        if entry.kind != "module":
            self.slots.append(Slot(entry.kind, entry.offset, entry.size, self._process))
            return
        try:
            module = schema.Module.FromString(self._storage.read(entry.offset, entry.size))
        except DecodeError:
            self.warnings.append(f"the module at byte {entry.offset:,} is damaged; its code cannot be shown")
        else:
            self._modules[self._process, module.reference].append(entry)

    def _add_block(self, header: schema.BlockHeader) -> None:
        if header.HasField("string_table"):
            self.names.extend(header.string_table.strings[:])
        try:
            if header.process not in self._processes:
                self._processes[header.process] = _decode_process(header.process)
            self._process = self._processes[header.process]
            if header.session:
                details = schema.SessionDetails.FromString(header.session)
                self.session = session.extended(self.session, details)
        except DecodeError:
            self.warnings.append("some session details are damaged and are left out")

    def _add_damage(self, damage: Damage) -> None:
        place = f"damaged at byte {damage.offset:,}, where {damage.cause}"
        if damage.lost is None:
            self.note_damage(f"{place}; nothing after it can be read")
            return
        self.note_damage(f"{place}; the rest of that block is skipped")
        if damage.lost < _MAX_LOST_LAUNCHES:  # The count may be damaged too.
            self.slots += [None] * damage.lost


def _decode_process(raw: bytes) -> Process:
    stored = schema.Process.FromString(raw)
    return Process(stored.pid, text(stored.name), text(stored.host))
