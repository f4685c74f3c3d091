"""Seeded damage to exports and Proton profiles. Set NCUTUI_FUZZ_CASES for a longer run."""

import os
import random
import re

import pytest
from runs import summarised

from ncutui.errors import InputError
from ncutui.readers import open_report
from ncutui.render.layout import lay_out
from ncutui.render.summary.calls import calls_page
from ncutui.render.summary.overview import kernels_page
from ncutui.render.summary.timeline import timeline_page
from support import DATA

ROUNDS = int(os.environ.get("NCUTUI_FUZZ_CASES", "20"))
EXPORTS = [DATA / "exports" / name for name in ("basic.csv", "basic.txt", "basic-raw.csv", "tables.txt", "range.csv")]
LOGS = [
    DATA / "cases" / name
    for name in (
        *("two-ranks-text.log", "two-ranks-csv.log", "prefix-iso-text.log", "text-and-csv.log", "wrapped-header.txt"),
        *("tables-only-two.txt", "summary-per-kernel.txt", "summary-per-kernel.csv", "gui-raw.csv"),
        *("gui-raw-transposed.csv", "notebook-text.ipynb"),
    )
]
PROFILES = sorted((DATA / "proton").iterdir()) + [
    DATA / "cases" / name
    for name in ("old-frames.hatchet", "launch-metadata.hatchet", "cpu-lanes.chrome_trace", "tree.hatchet_msgpack")
]
TOKEN = re.compile(rb'"[^"\n]*"|[\d.]+|\[\]|\{\}')
ODD_TOKENS = [
    *(b"0", b"-1", b"1e999", b"1e29", b"1e-300", b"NaN", b"9" * 5000, b"null", b"true", b"[]", b"{}", b'""', b'"'),
    *(b'"\\u001b[2J"', b'"\x1b[2J"', b'"1,234"', b'"_Z1"', b'"nan"', b'"1e999"', '"²٣"'.encode(), b"\n", b"\0"),
    *(b"\r", b"\t", b" " * 500, b"--- --- ---", b'"\\ud800"', b"\xc1", b"\xdd\xff\xff\xff\xff", b"\xc4\x01a"),
]


def damaged(data, rng):
    for _ in range(rng.randint(1, 3)):
        start = rng.randrange(len(data) + 1)
        end = start + rng.randrange(200)
        token = TOKEN.search(data, start)
        kind = rng.randrange(8)
        if kind == 0:
            data = data[:start]
        elif kind == 1:
            data = data[:start] + rng.randbytes(1) + data[start + 1 :]
        elif kind == 2:
            data = data[:start] + data[end:]
        elif kind == 3:
            data = data[:end] + data[start:]
        elif token:
            data = data[: token.start()] + rng.choice(ODD_TOKENS) + data[token.end() :]
    return data


@pytest.mark.parametrize("original", EXPORTS + LOGS + PROFILES, ids=lambda path: path.name)
def test_damage_gives_clean_output_or_a_one_line_error(original, tmp_path):
    path = tmp_path / "damaged"
    for seed in range(ROUNDS):
        rng = random.Random(seed)
        path.write_bytes(damaged(original.read_bytes(), rng))
        try:
            summary = summarised(open_report(str(path)))
        except InputError as error:
            assert str(error).isprintable(), seed
            continue
        width = rng.randint(1, 200)
        lines = lay_out([*calls_page(summary), *timeline_page(summary)], width)
        assert width < 30 or all(line.text.cell_len <= width for line in lines), seed
        lines += lay_out(kernels_page(summary), width)
        texts = [*summary.warnings, *(line.text.plain for line in lines)]
        texts += [section.title for launch in summary.reports[0].launches() for section in launch.sections]
        assert not re.search("[\0-\x1f\x7f-\x9f]", "".join(texts)), seed


def with_lines_damaged(data, rng):
    """As a log is: lines are lost, repeated, broken, joined, or come late."""
    lines = data.splitlines(keepends=True)
    for _ in range(rng.randint(1, 4)):
        line = lines.pop(at := rng.randrange(len(lines)))
        cut = rng.randrange(len(line) or 1)
        changes = [[], [line, line], [line[:cut] + b"\n", line[cut:]], [line.rstrip()], [b"step 12 loss 0.25\n", line]]
        lines[at:at] = rng.choice(changes)
    return b"".join(lines)


@pytest.mark.parametrize("original", EXPORTS[:3] + LOGS[:5], ids=lambda path: path.name)
def test_damaged_lines_give_no_kernel_anothers_time_in_silence(original, tmp_path):
    def times(report):
        return [(launch.full_name, launch.duration_ns) for launch in report.launches() if launch.duration_ns]

    true_times = set(times(open_report(str(original))))
    unwarned = 0
    for seed in range(2 * ROUNDS):
        (tmp_path / "damaged").write_bytes(with_lines_damaged(original.read_bytes(), random.Random(seed)))
        try:
            report = open_report(str(tmp_path / "damaged"))
        except InputError:
            continue
        if not report.warnings:
            assert {time for _, time in times(report)} <= {time for _, time in true_times}, seed
            for name, time in times(report):
                assert all(time == true_time for true_name, true_time in true_times if true_name == name), seed
            unwarned += 1
    assert unwarned


@pytest.mark.parametrize("original", EXPORTS[:3], ids=lambda path: path.name)
def test_a_cut_export_never_gives_a_wrong_value(original, tmp_path):
    data, path, whole = original.read_bytes(), tmp_path / "cut", open_report(str(original))
    compared = 0
    for size in random.Random(0).sample(range(len(data)), min(len(data), 3 * ROUNDS)):
        path.write_bytes(data[:size])
        try:
            launches = list(open_report(str(path)).launches())
        except InputError:
            continue
        for launch in launches:
            assert launch.full_name == whole.launch(launch.id).full_name, size
            assert launch.metrics.items() <= whole.launch(launch.id).metrics.items(), size
            compared += 1
    assert compared


@pytest.mark.parametrize("cut", range(1, 5))
def test_a_value_that_a_line_break_parts_is_read_whole(cut, tmp_path):
    text = (DATA / "exports/basic.txt").read_text()
    (tmp_path / "broken").write_text(text.replace(" 41.25\n", f" {'41.25'[:cut]}\n{'41.25'[cut:]}\n", 1))
    assert open_report(str(tmp_path / "broken")).launch(0).duration_ns == 41_250
