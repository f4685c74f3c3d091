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
PROFILES = sorted((DATA / "proton").iterdir())
TOKEN = re.compile(rb'"[^"\n]*"|[\d.]+|\[\]|\{\}')
ODD_TOKENS = [
    *(b"0", b"-1", b"1e999", b"1e29", b"1e-300", b"NaN", b"9" * 5000, b"null", b"true", b"[]", b"{}", b'""', b'"'),
    *(b'"\\u001b[2J"', b'"\x1b[2J"', b'"1,234"', b'"_Z1"', b'"nan"', b'"1e999"', '"²٣"'.encode(), b"\n", b"\0"),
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


@pytest.mark.parametrize("original", EXPORTS + PROFILES, ids=lambda path: path.name)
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
