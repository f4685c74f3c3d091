"""The little that we read of a module's cubin: where a kernel lies in it, its source, and how it was compiled.

A cubin is a 64-bit ELF file. A library's has thousands of sections and a summary looks at each module, so the two
tables are unpacked directly.
"""

import struct
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import NamedTuple

from ...model import Binary, Build, Provenance
from ...model.text import inert
from .line_table import LineTable

_MAGIC = b"\x7fELF\x02\x01"
_FILE_HEADER = struct.Struct("<40xQ12xHH")
"""Where the section headers start, how many there are, and which section holds their names."""
_SECTION_HEADER = struct.Struct("<I20xQQ24x")
"""A section's name, start and size."""
_SYMBOL = struct.Struct("<IBxHQ8x")
"""A symbol's name, type, section and value."""
_FUNCTION_TYPE = 2
_RELOCATION = struct.Struct("<Q4xI")
"""Where it applies, and its symbol."""
_RELOCATION_WITH_ADDEND = struct.Struct("<Q4xIq")
_ATTRIBUTE_HEADER = struct.Struct("<BBH")
"""An attribute's format, kind, and size or value."""

# Only `ptxas -g` says where each variable lives. -lineinfo, and -G with -dopt on, give line tables alone.
_DEBUG_SECTION = b".nv_debug_info_reg_sass"

_MOST_TRITON_FUNCTIONS = 16
"""Triton makes a module of each kernel, with the few functions that it does not inline."""
_SIZED_FORMAT = 4
_REQUIRED_BLOCK_SIZE = 0x10
_PARAMETER = 0x17
_GLOBAL_POINTER = b"\x00\xf4\x21\x00"
"""How the attribute of a parameter ends that the PTX declares as `.u64 .ptr .global .align 1`."""

_INSTRUCTION_LISTS = {0x1C: "<I", 0x28: "<I", 0x31: "<I", 0x39: "<I12x", 0x46: "<I"}
"""The attributes that list exits, warp-wide instructions, mbarriers and system calls, with the form of an entry."""
_ABI_VERSION = 8
"""Where the file header has it."""
_FIRST_ABI_WITH_LABELS = 8
"""That of CUDA 13. Older cubins have those lists too, but nvdisasm makes no labels of them."""
_BRANCH_TABLES = 0x34
_BRANCH_TABLE_HEADER = struct.Struct("<I4xI")
"""An indirect branch's offset, and how many targets follow."""
_ANNOTATIONS = 0x55
_ANNOTATION = struct.Struct("<II")
"""Its kind, and the offset of its instruction."""
_SPILL = 1

_MOST_OVERLAP = 16
"""A linker may store a name as the end of a longer one, as `k` in `.text.k`."""

_DAMAGE = (struct.error, ValueError, LookupError, ArithmeticError)


class _Symbol(NamedTuple):
    name: bytes
    is_function: bool
    section: int
    offset: int


def find_kernel(cubin: bytes, mangled_name: str) -> Binary | None:
    """Return what the cubin holds of a kernel, or None if it lacks it or is damaged."""
    name = mangled_name.encode()
    try:
        sections = _sections(cubin)
        machine_code = sections[b".text." + name]
        symbols = _symbols(sections)
        kernel = [symbol.name for symbol in symbols].index(name)
    except _DAMAGE:
        return None
    in_its_code = {index: each for index, each in enumerate(symbols) if each.section == symbols[kernel].section}
    subroutines = {each.offset: _text(each.name) for each in in_its_code.values() if each.is_function and each.offset}
    binary = Binary(cubin, kernel, bytes(machine_code), _provenances(sections, in_its_code), subroutines)
    with suppress(*_DAMAGE):
        binary = _with_named_instructions(binary, sections[b".nv.info." + name])
    return binary


def build_of(cubins: Iterable[bytes]) -> Build:
    """Return what holds for all these cubins: a range may run several. Nothing holds for a damaged one."""
    try:
        modules = [_sections(cubin) for cubin in cubins]
        if not modules:
            return Build()
        return Build(
            is_debug=all(_DEBUG_SECTION in sections for sections in modules),
            is_triton=all(_is_triton(sections) for sections in modules),
        )
    except _DAMAGE:
        return Build()


def _sections(cubin: bytes) -> dict[bytes, memoryview]:
    """Return the contents of each section, by its name."""
    if not cubin.startswith(_MAGIC):
        return {}
    whole = memoryview(cubin)
    table_start, count, names_section = _FILE_HEADER.unpack_from(cubin)
    table = whole[table_start : table_start + count * _SECTION_HEADER.size]
    headers = list(_SECTION_HEADER.iter_unpack(table))
    _, names_start, _ = headers[names_section]
    names = _strings_at(cubin, [names_start + name for name, _, _ in headers])
    return {name: whole[start : start + size] for name, (_, start, size) in zip(names, headers, strict=True)}


def _symbols(sections: dict[bytes, memoryview]) -> list[_Symbol]:
    entries = list(_SYMBOL.iter_unpack(sections[b".symtab"]))
    names = _strings_at(bytes(sections[b".strtab"]), [name for name, _, _, _ in entries])
    return [
        _Symbol(name, kind & 0xF == _FUNCTION_TYPE, section, offset)
        for name, (_, kind, section, offset) in zip(names, entries, strict=True)
    ]


def _text(name: bytes) -> str:
    return inert(name.decode(errors="replace"))


def _provenances(sections: dict[bytes, memoryview], symbols: dict[int, _Symbol]) -> dict[int, Provenance]:
    """Return the source of the code of these symbols, or nothing if the line table is missing or damaged."""
    try:
        relocations = [(*entry, 0) for entry in _RELOCATION.iter_unpack(sections.get(b".rel.debug_line", b""))]
        relocations += _RELOCATION_WITH_ADDEND.iter_unpack(sections.get(b".rela.debug_line", b""))
        ours = [(at, symbols[symbol].offset + addend) for at, symbol, addend in relocations if symbol in symbols]
        table = LineTable(bytes(sections[b".debug_line"]), bytes(sections.get(b".debug_str", b"")))
        return table.provenances(ours)
    except _DAMAGE:
        return {}


def _with_named_instructions(binary: Binary, function: memoryview) -> Binary:
    """Return a kernel with the labels, spills and branch tables that its attributes give."""
    labels: set[int] = set()
    spills: set[int] = set()
    branch_tables: dict[int, tuple[int, ...]] = {}
    for kind, value in _attributes(function):
        if kind in _INSTRUCTION_LISTS:
            labels.update(offset for (offset,) in struct.iter_unpack(_INSTRUCTION_LISTS[kind], value))
        elif kind == _ANNOTATIONS:
            spills.update(offset for note, offset in _ANNOTATION.iter_unpack(value) if note == _SPILL)
        elif kind == _BRANCH_TABLES:
            branch_tables.update(_branch_tables(value))
    labels |= spills
    if binary.cubin[_ABI_VERSION] < _FIRST_ABI_WITH_LABELS:
        labels.clear()
    return binary._replace(labels=frozenset(labels), spills=frozenset(spills), branch_tables=branch_tables)


def _branch_tables(value: bytes) -> Iterator[tuple[int, tuple[int, ...]]]:
    start = 0
    while start < len(value):
        branch, count = _BRANCH_TABLE_HEADER.unpack_from(value, start)
        targets = struct.Struct(f"<{count}I")
        yield branch, targets.unpack_from(value, start + _BRANCH_TABLE_HEADER.size)
        start += _BRANCH_TABLE_HEADER.size + targets.size


def _strings_at(table: bytes, starts: list[int]) -> list[bytes]:
    """Return the strings that start at these offsets. Raises ValueError if they overlap more than names do."""
    room = _MOST_OVERLAP * len(table)
    strings = []
    for start in starts:
        end = table.index(0, start, start + room)
        room -= end - start
        strings.append(table[start:end])
    return strings


def _is_triton(sections: dict[bytes, memoryview]) -> bool:
    functions = [contents for name, contents in sections.items() if name.startswith(b".nv.info.")]
    if len(functions) > _MOST_TRITON_FUNCTIONS:
        return False
    return any(_has_triton_signature(function) for function in functions) or _is_old_triton(sections)


def _has_triton_signature(function: memoryview) -> bool:
    """Return whether a kernel fixes its block size and declares pointers as global, as Triton's do since 3.2."""
    attributes = list(_attributes(function))
    fixes_block_size = any(kind == _REQUIRED_BLOCK_SIZE for kind, _ in attributes)
    has_global_pointer = any(kind == _PARAMETER and value.endswith(_GLOBAL_POINTER) for kind, value in attributes)
    return fixes_block_size and has_global_pointer


def _is_old_triton(sections: dict[bytes, memoryview]) -> bool:
    """Return whether the code comes from Python lines, and has Triton's name for its shared memory."""
    line_table = bytes(sections.get(b".debug_line", b""))
    ptx = bytes(sections.get(b".nv_debug_ptx_txt", b""))
    return b".py\0" in line_table and b" global_smem[]" in ptx


def _attributes(function: memoryview) -> Iterator[tuple[int, bytes]]:
    """Yield the kind and value of those attributes of a function that have a size."""
    start = 0
    while start < len(function):
        form, kind, size = _ATTRIBUTE_HEADER.unpack_from(function, start)
        start += _ATTRIBUTE_HEADER.size
        if form == _SIZED_FORMAT:
            yield kind, bytes(function[start : start + size])
            start += size
