"""The little that we read of a module's cubin: where a kernel lies in it, and how it was compiled.

A cubin is a 64-bit ELF file. A library's has thousands of sections and a summary looks at each module, so the two
tables are unpacked directly.
"""

import struct
from collections.abc import Iterable, Iterator

from ...model import Binary, Build

_MAGIC = b"\x7fELF\x02\x01"
_FILE_HEADER = struct.Struct("<40xQ12xHH")
"""Where the section headers start, how many there are, and which section holds their names."""
_SECTION_HEADER = struct.Struct("<I20xQQ24x")
"""A section's name, start and size."""
_SYMBOL = struct.Struct("<I20x")
"""A symbol's name."""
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

_MOST_OVERLAP = 16
"""A linker may store a name as the end of a longer one, as `k` in `.text.k`."""

_DAMAGE = (struct.error, ValueError, LookupError, OverflowError)


def find_kernel(cubin: bytes, mangled_name: str) -> Binary | None:
    """Return a kernel's symbol and machine code, or None if the cubin lacks it or is damaged."""
    name = mangled_name.encode()
    try:
        sections = _sections(cubin)
        machine_code = sections[b".text." + name]
        symbol = _symbol_names(sections).index(name)
    except _DAMAGE:
        return None
    return Binary(cubin, symbol, bytes(machine_code))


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


def _symbol_names(sections: dict[bytes, memoryview]) -> list[bytes]:
    strings = bytes(sections[b".strtab"])
    return _strings_at(strings, [name for (name,) in _SYMBOL.iter_unpack(sections[b".symtab"])])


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
