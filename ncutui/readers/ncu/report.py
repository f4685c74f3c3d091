"""An ncu report, read a launch at a time so that memory does not grow with the file."""

import sys
import zlib
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from itertools import count
from typing import BinaryIO

from google.protobuf.message import DecodeError

from ...errors import InputError
from ...model import Build, Code, Contents, Launch, NvtxDomain, Process, Report
from ...model.ranks import ranks_started_by
from . import container, schema
from .cubin import build_of, find_kernel
from .index import Index, Slot
from .labels import Labels
from .nvtx import domains_of
from .results import module_references, parse_result, to_launch
from .storage import ZSTD_MAGIC, Storage, UnpackingStorage
from .values import lines, text

_FINGERPRINT_BYTES = 1024
_READ_ERRORS = (InputError, OSError, ValueError)


def recognises(start: bytes) -> bool:
    return start.startswith((container.MAGIC, ZSTD_MAGIC))


def read(file: BinaryIO, name: str) -> Report:
    if file.read(len(ZSTD_MAGIC)) != ZSTD_MAGIC:
        return NcuReport(name, Storage(file))
    storage = UnpackingStorage(file)
    if not storage.starts_with(container.MAGIC):
        storage.close()
        raise InputError(storage.fault or "it is a zstd file, but holds no Nsight Compute report")
    return NcuReport(name, storage)


class NcuReport(Report):
    def __init__(self, name: str, storage: Storage) -> None:
        super().__init__(name, contents=Contents.COUNTERS | Contents.CODE)
        self.grows = not isinstance(storage, UnpackingStorage)
        self._storage = storage
        self._index = Index(storage)
        self._fingerprints: dict[int, int] = {}
        """A checksum of the start of each launch that has been read, by which an overwritten file is noticed."""
        self._module_references: dict[int, tuple[int, ...]] = {}
        """The modules of each launch that has been decoded."""
        self._builds: dict[tuple[Process, tuple[int, ...]], Build] = {}
        self._labels = Labels()
        self._furthest_offset = 0

    def launches(self, start: int = 0) -> Iterator[Launch]:
        for launch_id in count(start):
            if not self._reach(launch_id):
                return
            if launch := self._decode(launch_id):
                yield launch

    def launch_ids(self) -> Sequence[int]:
        self._reach(sys.maxsize)
        return [launch_id for launch_id, slot in enumerate(self._index.slots) if slot]

    def launch(self, launch_id: int) -> Launch:
        if launch_id < 0 or not self._reach(launch_id):
            return super().launch(launch_id)
        launch = self._decode(launch_id)
        if launch is None:
            raise InputError(f"launch {launch_id} of {self.name} is damaged")
        return launch

    def rank_of(self, launch_id: int) -> int | None:
        """Launchers start their ranks in order, so if a report has every one, the process IDs tell which is which."""
        processes = self._index.active_processes
        slot = self._index.slots[launch_id]
        if self.rank is None and slot and len(processes) == ranks_started_by(self.session.command):
            return sum(process.pid < slot.process.pid for process in tuple(processes))
        return self.rank

    def code(self, launch: Launch) -> Code:
        slot = self._index.slots[launch.id]
        assert slot
        result = self._read(launch.id, slot)
        references = module_references(parse_result(slot.kind, result))
        modules = self._read_modules(slot, references)
        return Code(
            sources=_embedded_sources(modules),
            standalone=partial(self._standalone, slot, modules, result) if modules else None,
            key=(self, slot.process, references, launch.mangled_name, launch.function_starts),
            binary=lambda: find_kernel(_cubin(modules), launch.mangled_name),
        )

    def nvtx_domains(self, launch: Launch) -> Mapping[int, NvtxDomain]:
        slot = self._index.slots[launch.id]
        assert slot
        return domains_of(parse_result(slot.kind, self._read(launch.id, slot)))

    def build(self, launch: Launch) -> Build:
        slot = self._index.slots[launch.id]
        assert slot
        references = self._module_references[launch.id]
        key = (slot.process, references)
        if key not in self._builds:
            if not self._modules_fit(slot, references):
                return Build()
            self._read(launch.id, slot)  # It raises a clear error if the file is gone or overwritten.
            cubins = [_cubin(self._read_modules(slot, [reference])) for reference in references]
            self._builds[key] = build_of(cubins)
        return self._builds[key]

    @property
    def warnings(self) -> Sequence[str]:
        if self._storage.fault:
            return [*self._index.warnings, f"{self._storage.fault}; nothing after that can be read"]
        if self._index.cut_short:
            return [*self._index.warnings, "it is cut short, or still being written; the last launch is not whole"]
        return self._index.warnings

    @property
    def incomplete(self) -> bool:
        return self._index.damaged or self._index.cut_short or bool(self._storage.fault)

    @property
    def progress(self) -> float:
        return self._storage.progress(self._furthest_offset)

    def close(self) -> None:
        self._storage.close()

    def _reach(self, launch_id: int) -> bool:
        """Index the file as far as this launch, and return whether it has it."""
        try:
            reached = self._index.reach(launch_id)
        except _READ_ERRORS as error:
            raise self._explained(error) from error
        self.session = self._index.session
        return reached

    def _read(self, launch_id: int, slot: Slot) -> bytes:
        """Return a launch's bytes. Raises InputError if the file no longer has them."""
        raw = self._bytes(slot.offset, slot.size)
        fingerprint = zlib.crc32(raw[:_FINGERPRINT_BYTES])
        first_fingerprint = self._fingerprints.setdefault(launch_id, fingerprint)
        if len(raw) < slot.size or fingerprint != first_fingerprint:
            raise InputError(f"{self.name} was overwritten after it was opened; open it again")
        self._furthest_offset = max(self._furthest_offset, slot.offset + slot.size)
        return raw

    def _decode(self, launch_id: int) -> Launch | None:
        """Return a launch that has been indexed, or None if it is damaged."""
        slot = self._index.slots[launch_id]
        if slot is None:
            return None
        try:
            result = parse_result(slot.kind, self._read(launch_id, slot))
        except DecodeError:
            self._index.note_damage(f"launch {launch_id} is damaged and is left out")
            return None
        self._module_references[launch_id] = module_references(result)
        launch = to_launch(result, launch_id, slot.kind, slot.process, self._index.names)
        if not self._labels.admit(launch, room=self._storage.limits.entry_bytes):
            self._index.note_damage(f"launch {launch_id} is left out: its name or NVTX ranges are past the limit")
            return None
        return launch

    def _read_modules(self, slot: Slot, references: Sequence[int]) -> list[bytes]:
        """Return the entries of these modules, or none if they are past the limit."""
        if not self._modules_fit(slot, references):
            return []
        return [self._bytes(entry.offset, entry.size) for entry in self._module_entries(slot, references)]

    def _modules_fit(self, slot: Slot, references: Sequence[int]) -> bool:
        limit = self._storage.limits.entry_bytes
        size = sum(entry.size for entry in self._module_entries(slot, references))
        if size > limit:
            self._index.warn(f"a launch's modules are past the limit of {limit:,} bytes; its code cannot be shown")
        return size <= limit

    def _module_entries(self, slot: Slot, references: Sequence[int]) -> list[container.Entry]:
        return [entry for reference in references for entry in self._index.modules(slot.process, reference)]

    def _bytes(self, offset: int, size: int) -> bytes:
        try:
            return self._storage.read(offset, size)
        except _READ_ERRORS as error:
            raise self._explained(error) from error

    def _explained(self, error: Exception) -> InputError:
        """Return a failure to read the file as an error that names the report."""
        if isinstance(error, InputError):
            return InputError(f"{self.name}: {error}")
        if isinstance(error, OSError):
            return InputError(f"{self.name} can no longer be read: {error.strerror}")
        return InputError(f"{self.name} has been closed")

    def _standalone(self, slot: Slot, modules: list[bytes], result: bytes) -> bytes:
        """Return a whole report of just this launch and its modules."""
        module_blocks = [container.block("module", module) for module in modules]
        launch_block = container.block(slot.kind, result, self._index.names.stored)
        return b"".join([container.file_start(), *module_blocks, launch_block])


def _embedded_sources(modules: Sequence[bytes]) -> dict[str, str]:
    """Return the text of each source file that the modules hold, by its path."""
    sources = {}
    for module in modules:
        for file in schema.Module.FromString(module).sources.files:
            if file.text:
                sources[text(file.path)] = lines(file.text)
    return sources


def _cubin(entries: Sequence[bytes]) -> bytes:
    """Return the cubin of a module, from the first of its entries that has it."""
    for entry in entries:
        if cubin := schema.Module.FromString(entry).cubin:
            return cubin
    return b""
