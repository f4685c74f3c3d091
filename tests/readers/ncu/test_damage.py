"""Damaged, growing and vanishing reports. NCUTUI_FUZZ_CASES makes the random tests longer."""

import os
import random
import struct
import subprocess
import sys
from pathlib import Path

import pytest
import zstandard
from runs import INSPECTOR, summarised

from ncutui.errors import InputError
from ncutui.readers import open_report
from ncutui.readers.ncu import limits
from ncutui.render.kernel.details import details_page
from ncutui.render.layout import lay_out
from ncutui.session import Session
from support import corpus, run, unpacked

CASES = int(os.environ.get("NCUTUI_FUZZ_CASES", "60"))
BASIC = unpacked("basic")


def launch_ends(data):
    """By the documented framing alone: a launch's entry is the one that holds its mangled name."""
    ends, at = [], 8 + struct.unpack_from("<I", data, 4)[0]
    while at < len(data):
        (size,) = struct.unpack_from("<I", data, at)
        at += 4 + size
        if b"*" in data[at - size : at - size + 40] and b"_Z" in data[at - size : at - size + 60]:
            ends.append(at)
    return ends


ENDS = launch_ends(BASIC)


@pytest.fixture
def write(tmp_path):
    def write(data):
        path = tmp_path / "report.ncu-rep"
        path.write_bytes(data)
        return str(path)

    return write


def test_a_cut_report_gives_exactly_its_whole_launches(write):
    assert len(ENDS) == 10
    chance = random.Random(1)
    cuts = [*range(4, 200, 7), *(end + step for end in ENDS for step in (-1, 0, 1))]
    for cut in cuts + [chance.randrange(4, len(BASIC)) for _ in range(CASES)]:
        report = open_report(write(BASIC[:cut]))
        assert [launch.id for launch in report.launches()] == [*range(sum(end <= cut for end in ENDS))], cut
        if cut + 1 in ENDS:
            assert report.incomplete and "cut short" in report.warnings[0]
        if cut in ENDS:
            assert not report.incomplete and not report.warnings
        report.close()


def test_a_growing_report_is_read_on(write):
    path = write(BASIC[: ENDS[1] + 100])
    session = Session()
    session.open([path])
    assert len(session.read().summary.rows) == 2
    with Path(path).open("ab") as file:
        file.write(BASIC[ENDS[1] + 100 :])
    assert [row.id for row in session.read().summary.rows] == [*range(10)]
    assert not session.snapshot.warnings


def test_a_bad_launch_is_left_out_and_the_others_keep_their_ids(write):
    damaged = bytearray(BASIC)
    damaged[ENDS[3] + 100 : ENDS[4]] = b"\xff" * (ENDS[4] - ENDS[3] - 100)
    report = open_report(write(damaged))
    assert [launch.id for launch in report.launches()] == [0, 1, 2, 3, 5, 6, 7, 8, 9]
    assert report.warnings == ["launch 4 is damaged and is left out"] and report.incomplete


def test_a_wrong_entry_length_costs_only_its_block(write):
    damaged = bytearray(BASIC)
    entry = ENDS[3] + 4 + struct.unpack_from("<I", BASIC, ENDS[3])[0]
    damaged[entry : entry + 4] = struct.pack("<I", 0xFFFFFFF0)
    report = open_report(write(damaged))
    assert [launch.id for launch in report.launches()] == [0, 1, 2, 3, 5, 6, 7, 8, 9]
    assert "4,294,967,280 bytes" in report.warnings[0]


@pytest.mark.parametrize("name", ["basic", "no-rules"])
def test_flipped_bytes_give_pages_or_a_message(write, name):
    whole, chance, opened = unpacked(name), random.Random(name), 0
    for _ in range(CASES // (2 if name == "basic" else 15)):
        damaged = bytearray(whole)
        reach = chance.choice([300, 100_000, len(whole)])
        for _ in range(chance.choice([1, 4, 30])):
            damaged[chance.randrange(4, reach)] = chance.choice([0, 1, 0x7F, 0xFF, chance.randrange(256)])
        report = open_report(write(damaged))
        try:
            summary = summarised(report)
        except InputError as error:
            assert "\n" not in str(error)
            continue
        for row in chance.sample(summary.rows, min(1, len(summary.rows))):
            assert row.report.code(row.report.launch(row.id)).key
            page = details_page(summary, row, INSPECTOR.assessment(row), None)
            assert all(line.text.plain.isprintable() for line in lay_out(page, 100))
            opened += 1
        summary.reports[0].close()
    assert opened


def test_a_cut_compressed_report_gives_its_first_launches(write):
    packed = zstandard.compress(BASIC, 1)
    report = open_report(write(packed[: len(packed) * 3 // 4]))
    assert 0 < len([*report.launches()]) < 10 and report.incomplete


def test_unpacking_stops_at_the_limit(write, monkeypatch):
    monkeypatch.setattr(limits, "MAX_UNPACKED_BYTES", 300_000)
    packer = zstandard.ZstdCompressor().compressobj()
    report = open_report(write(packer.compress(BASIC) + packer.flush()))
    assert len([*report.launches()]) < 10 and "limit" in report.warnings[0]


def test_a_declared_size_past_the_limit_is_refused_at_once(write):
    packer = zstandard.ZstdCompressor().compressobj(size=1 << 40)
    with pytest.raises(InputError, match=r"limit of \d+ MiB"):
        open_report(write(packer.compress(BASIC) + packer.flush(zstandard.COMPRESSOBJ_FLUSH_BLOCK)))


@pytest.mark.skipif(sys.platform != "linux", reason="the cap on memory is Linux's")
def test_a_bomb_is_refused_under_a_cap_on_memory_and_time(write):
    packer = zstandard.ZstdCompressor().compressobj()
    zeros = b"".join(packer.compress(bytes(1 << 24)) for _ in range(64))
    path = write(zstandard.compress(BASIC[:10]) + zeros + packer.flush())
    capped = ["sh", "-c", 'ulimit -v 600000; ulimit -t 20; exec "$@"', "sh"]
    result = subprocess.run([*capped, sys.executable, "-m", "ncutui", "summary", path], capture_output=True, text=True)
    assert (result.returncode, result.stderr.count("\n")) == (2, 1) and "claims to be 0 bytes" in result.stderr


def test_a_deleted_report_stays_readable_and_an_overwritten_one_says_so(write):
    path = write(BASIC)
    deleted = open_report(path)
    Path(path).unlink()
    assert deleted.launch(9).function_name == "tiny_grid"
    overwritten = open_report(write(BASIC))
    overwritten.launch(2)
    write(unpacked("before"))
    with pytest.raises(InputError, match="overwritten"):
        overwritten.launch(2)


OUTCOMES = {
    "cut-short": (0, "cut short"),
    "empty": (2, "empty"),
    "huge-length": (2, "damaged at byte 10"),
    "lfs-pointer": (2, "Git LFS pointer"),
    "nan-counters": (0, ""),
    "newer-format": (0, "version 8 is newer"),
    "no-header": (2, "not a report"),
    "odd-names": (0, ""),
    "one-bad-launch": (0, "launch 4 is damaged"),
}


@pytest.mark.parametrize("path", corpus("odd/*"))
def test_each_odd_file_opens_or_gets_one_line(path):
    status, words = OUTCOMES[Path(path).stem]
    result = run("summary", path)
    assert (result.returncode, result.stderr.count("\n")) == (status, bool(words)) and words in result.stderr
    assert "\x1b" not in result.stdout
