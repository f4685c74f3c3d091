"""Seeded fuzzing that keeps a report's framing whole, so that the damage reaches the code behind the decoder.

NCUTUI_FUZZ_CASES makes it longer.
"""

import io
import math
import os
import random
import struct
from functools import cache

import pytest
import zstandard
from google.protobuf.empty_pb2 import Empty
from google.protobuf.message import DecodeError
from google.protobuf.unknown_fields import UnknownFieldSet
from runs import INSPECTOR

from ncutui.errors import InputError
from ncutui.model import Build
from ncutui.readers.ncu import container, cubin, schema
from ncutui.render import documents
from ncutui.render.kernel.details import details_page
from ncutui.render.layout import lay_out
from ncutui.session import Session
from support import DATA, unpacked

CASES = int(os.environ.get("NCUTUI_FUZZ_CASES", "20"))

VARINT, FIXED64, BYTES, FIXED32 = 0, 1, 2, 5
INTEGERS = [0, 1, 2, 255, 2**16, 2**31, 2**32 - 1, 2**53, 2**63, 2**64 - 1]
FLOATS = [0.0, -1.0, 1e-38, 1e38, math.inf, -math.inf, math.nan]
EXTREMES = {
    VARINT: INTEGERS,
    FIXED64: [int.from_bytes(struct.pack("<d", value), "little") for value in (*FLOATS, 5e-324, 1e308)],
    FIXED32: [int.from_bytes(struct.pack("<f", value), "little") for value in FLOATS],
    BYTES: [b"", b"\xff\x00", b"\x1b[2J\n", b"[/b]", b"regex:(", b"@url:", b"9" * 5000, b"{0} %s"],
}


def varint(value):
    if value < 0x80:
        return bytes([value])
    return bytes([value & 0x7F | 0x80]) + varint(value >> 7)


def encoded(number, kind, value):
    tag = varint(number << 3 | kind)
    if kind == VARINT:
        return tag + varint(value)
    if kind == BYTES:
        return tag + varint(len(value)) + value
    return tag + value.to_bytes(8 if kind == FIXED64 else 4, "little")


def fields_of(message):
    """Its fields without any schema, or none if these bytes are no message."""
    try:
        fields = [(f.field_number, f.wire_type, f.data) for f in UnknownFieldSet(Empty.FromString(message))]
    except DecodeError:
        return []
    return fields if all(kind in EXTREMES for _, kind, _ in fields) else []


def mutated(message, chance, changes):
    """The message with so many of its fields, at any depth, dropped, repeated or given an extreme value."""
    fields = fields_of(message)
    if not fields:
        return chance.choice(EXTREMES[BYTES])
    for _ in range(changes):
        # By number first, or the thousands of metrics would leave the other fields alone.
        number = chance.choice([*{number: None for number, _, _ in fields}])
        place = chance.choice([place for place, field in enumerate(fields) if field[0] == number])
        _, kind, value = fields[place]
        if kind == BYTES and chance.random() < 0.9:
            fields[place] = (number, kind, mutated(value, chance, 1))
        elif chance.random() < 0.7:
            fields[place] = (number, kind, chance.choice(EXTREMES[kind]))
        elif len(fields) > 1:
            fields[place : place + 1] *= chance.choice([0, 2])
    return b"".join(encoded(*field) for field in fields)


def framed(part):
    return struct.pack("<I", len(part)) + part


@cache
def blocks_of(name):
    """Each block's header and entries, as far as the second launch."""
    file = io.BytesIO(unpacked(name)[len(container.MAGIC) :])

    def next_part():
        return file.read(int.from_bytes(file.read(4), "little"))

    next_part()
    blocks, launches = [], 0
    while launches < 2 and (raw := next_part()):
        header = schema.BlockHeader.FromString(raw)
        count = sum(getattr(header, counter) for counter in container.COUNTERS.values())
        blocks.append((raw, [next_part() for _ in range(count)]))
        launches += count - header.modules
    return blocks


def report_of(blocks):
    parts = [container.file_start()]
    for header, entries in blocks:
        payload = b"".join(map(framed, entries))
        size = schema.BlockHeader(payload_size=len(payload)).SerializeToString()  # A field's last value counts.
        parts += [framed(header + size), payload]
    return b"".join(parts)


def launches_shown(path):
    """How many launches could be shown. Anything else must end in a message of one line."""
    try:
        with Session() as session:
            session.open([str(path)])
            summary = session.read().summary
            assert all(warning.isprintable() for warning in session.snapshot.warnings)
            for row in summary.rows[-1:]:
                code = row.report.code(row.launch())
                code.binary()
                page = list(details_page(summary, row, INSPECTOR.assessment(row), None))
                assert all(line.text.plain.isprintable() for line in lay_out(page, 80))
                assert "\x1b" not in documents.markdown(page)
            return len(summary.rows)
    except InputError as error:
        assert str(error).isprintable()
        return 0


@pytest.mark.parametrize("name", ["zoo", "basic", "range", "graph"])
def test_odd_fields_give_pages_or_a_message(name, tmp_path):
    path, shown = tmp_path / "a.ncu-rep", 0
    for seed in range(CASES):
        chance = random.Random(f"{name} {seed}")
        blocks = [
            (
                mutated(header, chance, 1) if chance.random() < 0.1 else header,
                [mutated(entry, chance, chance.choice([1, 5, 40])) for entry in entries],
            )
            for header, entries in blocks_of(name)
        ]
        path.write_bytes(report_of(blocks))
        print("seed", seed)
        shown += bool(launches_shown(path))
    assert shown >= CASES // 4


@pytest.mark.parametrize("is_packed", [False, True])
def test_odd_lengths_and_blocks_in_any_order(is_packed, tmp_path):
    path, shown = tmp_path / "a.ncu-rep", 0
    for seed in range(CASES):
        chance = random.Random(seed)
        blocks = chance.choices(blocks_of("basic"), k=chance.randrange(1, 6))
        data = bytearray(report_of(blocks))
        part = chance.choice([part for _, entries in blocks for part in entries] or [b""])
        place = data.find(framed(part))
        length = chance.choice([0, 1, len(part) - 1, len(part), len(part) + 1, 2**31, 2**32 - 1])
        data[place : place + 4] = struct.pack("<I", length % 2**32)
        if is_packed:
            data = bytearray(zstandard.compress(data, 1))
            data[chance.randrange(len(data))] ^= chance.choice([0, 1, 0x80])
        path.write_bytes(data)
        print("seed", seed)
        shown += bool(launches_shown(path))
    assert shown


@pytest.mark.parametrize(("name", "kernel"), [("debug", "triton_scale"), ("triton-3.1", "scale")])
def test_odd_offsets_and_sizes_in_a_cubin_s_tables(name, kernel):
    whole = (DATA / "cubins" / f"{name}.cubin").read_bytes()
    (table,) = struct.unpack_from("<Q", whole, 40)
    places = [40, 56, 60, *range(table, len(whole) - 8, 8)]
    chance, found = random.Random(name), 0
    for _ in range(30 * CASES):
        damaged = bytearray(whole)
        for place in chance.sample(places, chance.choice([1, 3, 10])):
            struct.pack_into("<Q", damaged, place, chance.choice([*INTEGERS, len(whole), chance.randrange(len(whole))]))
        assert isinstance(cubin.build_of([bytes(damaged)]), Build)
        if binary := cubin.find_kernel(bytes(damaged), kernel):
            assert binary.machine_code in damaged
            found += 1
    assert found
