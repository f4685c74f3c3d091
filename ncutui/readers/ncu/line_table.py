"""Reads a cubin's DWARF line table, with NVIDIA's two extra opcodes, which tell where code was inlined.

The table is a program for a small machine that emits rows (DWARF 2, section 6.2).
"""

import io
import posixpath
import re
import struct
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from ...model import Place, Provenance
from ...model.text import inert

_LENGTH = struct.Struct("<I")
_HEADER = struct.Struct("<4xHIBxbBB")
"""The version, the length of the rest of the header, the address step, and three numbers that special opcodes use."""
_BEFORE_REST_OF_HEADER = 10
_VERSIONS = (2, 3)
_ADDRESS_OPERAND = 3
"""How far a sequence's address lies from its start. That is where its relocation points."""

_EXTENDED, _COPY, _ADVANCE_ADDRESS, _ADVANCE_LINE, _SET_FILE = range(5)
_ADVANCE_BY_CONSTANT, _ADVANCE_BY_FIXED = 8, 9
_END_SEQUENCE, _SET_ADDRESS, _INLINED_CALL, _SET_FUNCTION = 1, 2, 0x90, 0x91

_DEEPEST_CHAIN = 200
_LONGEST_NUMBER = 10
_LONGEST_NAME = 1 << 16
_ABSOLUTE = re.compile(r"[\\/]|[A-Za-z]:")


class _Bytes(io.BytesIO):
    def byte(self) -> int:
        return self.read(1)[0]

    def unsigned(self) -> int:
        return self._leb128()[0]

    def signed(self) -> int:
        value, bits = self._leb128()
        if value >> (bits - 1):
            return value - (1 << bits)
        return value

    def text(self) -> str:
        return bytes(iter(self.byte, 0)).decode(errors="replace")

    def _leb128(self) -> tuple[int, int]:
        """Return a number that is stored 7 bits a byte, and how many bits it has."""
        value = 0
        for bits in range(0, 7 * _LONGEST_NUMBER, 7):
            byte = self.byte()
            value |= (byte & 0x7F) << bits
            if byte < 0x80:
                return value, bits + 7
        raise ValueError("a number without end")


class _Unit(NamedTuple):
    """The header that the sequences of one compilation share."""

    address_step: int
    line_base: int
    line_range: int
    first_special: int
    operand_counts: bytes
    files: list[str]
    names_start: int


class LineTable:
    """Its methods raise ValueError, LookupError, ArithmeticError or struct.error where the table is damaged."""

    def __init__(self, table: bytes, names: bytes) -> None:
        self._table = table
        self._stream = _Bytes(table)
        self._names = names
        self._known_names: dict[int, str] = {}
        self._unit_starts = list(_unit_starts(table))
        self._units: dict[int, _Unit] = {}

    def provenances(self, relocations: Iterable[tuple[int, int]]) -> dict[int, Provenance]:
        """Return the provenance of the code from each offset on. A relocation is a position and an offset."""
        provenances: dict[int, Provenance] = {}
        read_up_to = 0
        for position, base in sorted(relocations):
            start = position - _ADDRESS_OPERAND
            if start < read_up_to:
                continue
            unit = self._unit_at(start)
            self._stream.seek(start)
            provenances.update((base + offset, provenance) for offset, provenance in self._sequence(unit))
            read_up_to = self._stream.tell()
        return provenances

    def _sequence(self, unit: _Unit) -> Iterator[tuple[int, Provenance]]:
        """Run the program to the end of a function, and yield its rows."""
        stream = self._stream
        rows: list[Provenance] = []
        address, file, line = 0, 1, 1
        caller, function = 0, 0  # The caller is an earlier row, counted from 1.
        while True:
            opcode = stream.byte()
            if opcode >= unit.first_special:
                steps, lines = divmod(opcode - unit.first_special, unit.line_range)
                address += steps * unit.address_step
                line += unit.line_base + lines
            elif opcode == _EXTENDED:
                operands = _Bytes(stream.read(stream.unsigned()))
                extended = operands.byte()
                if extended == _END_SEQUENCE:
                    return
                if extended == _SET_ADDRESS:
                    address = int.from_bytes(operands.read(), "little")
                elif extended == _INLINED_CALL:
                    caller, function = operands.unsigned(), operands.unsigned()
                elif extended == _SET_FUNCTION:
                    function = operands.unsigned()
            elif opcode == _ADVANCE_LINE:
                line += stream.signed()
            elif opcode == _SET_FILE:
                file = stream.unsigned()
            else:
                address += _advance(opcode, stream, unit)

            if opcode == _COPY or opcode >= unit.first_special:
                provenance = Provenance(Place(unit.files[file - 1], line))
                if caller:
                    provenance = _inlined(provenance.place, self._name(unit.names_start + function), rows[caller - 1])
                rows.append(provenance)
                yield address, provenance

    def _name(self, start: int) -> str:
        if start not in self._known_names:
            name, _, _ = self._names[start : start + _LONGEST_NAME].partition(b"\0")
            self._known_names[start] = inert(name.decode(errors="replace"))
        return self._known_names[start]

    def _unit_at(self, position: int) -> _Unit:
        start = self._unit_starts[bisect_right(self._unit_starts, position) - 1]
        if start not in self._units:
            self._units[start] = self._read_unit(start)
        return self._units[start]

    def _read_unit(self, start: int) -> _Unit:
        version, rest, address_step, line_base, line_range, first_special = _HEADER.unpack_from(self._table, start)
        if version not in _VERSIONS:
            raise ValueError(f"DWARF {version}")
        header = _Bytes(self._table[start + _HEADER.size : start + _BEFORE_REST_OF_HEADER + rest])
        operand_counts = header.read(first_special - 1)
        folders = ["", *iter(header.text, "")]
        files = []
        for name in iter(header.text, ""):
            folder, _time, _size = header.unsigned(), header.unsigned(), header.unsigned()
            files.append(_as_in_reports(folders[folder], name))
        names_start = int.from_bytes(header.read(4), "little")  # Only a table with inlined calls has it.
        return _Unit(address_step, line_base, line_range, first_special, operand_counts, files, names_start)


def _unit_starts(table: bytes) -> Iterator[int]:
    start = 0
    while start + _HEADER.size <= len(table):
        yield start
        (length,) = _LENGTH.unpack_from(table, start)
        start += _LENGTH.size + length


def _advance(opcode: int, stream: _Bytes, unit: _Unit) -> int:
    """Read a standard opcode's operands, and return how far it moves the address."""
    if opcode == _ADVANCE_ADDRESS:
        return stream.unsigned() * unit.address_step
    if opcode == _ADVANCE_BY_CONSTANT:
        return (255 - unit.first_special) // unit.line_range * unit.address_step
    if opcode == _ADVANCE_BY_FIXED:
        return int.from_bytes(stream.read(2), "little")
    for _ in range(unit.operand_counts[opcode - 1]):
        stream.unsigned()
    return 0


def _inlined(place: Place, function: str, call: Provenance) -> Provenance:
    if len(call.inlined_at) >= _DEEPEST_CHAIN:
        raise ValueError("calls are inlined too deeply")
    return Provenance(place, (call.place, *call.inlined_at), (function, *call.functions))


def _as_in_reports(folder: str, name: str) -> str:
    """Return a path as ncu writes it: with forward slashes, and without detours such as `bin/..`."""
    path = name
    if folder and not _ABSOLUTE.match(name):
        path = f"{folder}/{name}"
    return inert(posixpath.normpath(re.sub(r"[\\/]+", "/", path)))
