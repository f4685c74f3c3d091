"""Traces that are cut, damaged or saved again by other tools. NCUTUI_FUZZ_CASES makes the random tests longer."""

import gzip
import json
import os
import random
import re

import pytest

from ncutui.errors import InputError
from ncutui.readers import chrome_trace, open_report
from ncutui.render.kernel.facts import launch_facts_page
from ncutui.render.layout import lay_out
from ncutui.render.summary.overview import kernels_page, operators_page
from ncutui.render.summary.step import step_records
from ncutui.render.summary.timeline import timeline_page
from ncutui.session import Session
from support import DATA, SAMPLES, run, sample

CASES = int(os.environ.get("NCUTUI_FUZZ_CASES", "20"))
TEXT = gzip.decompress((SAMPLES / "train.json.gz").read_bytes())
DOCUMENT = json.loads(TEXT)
GPU_CATEGORIES = ("kernel", "gpu_memcpy", "gpu_memset")
ODD_VALUES = [
    *(0, -1, 1e300, 1e16, 1e-300, float("nan"), 1 << 63, 1 << 200, None, True, "", "\x1b[2J", "\ud800", "[bold", "²"),
    *([], {}, [[]], [0, 0, 0], [[1 << 62] * 40], [[[1]], 2], ["x"], [[-1]], "ProfilerStep#", "nn.Module: "),
]


def gpu_times(events):
    return sorted(round(1000 * event["dur"]) for event in events if event.get("cat") in GPU_CATEGORIES)


def read(folder, data):
    path = folder / "trace"
    path.write_bytes(data)
    return open_report(str(path))


def times(report):
    return sorted(launch.duration_ns for launch in report.launches())


def described(report):
    return [(each.full_name, each.start_ns, each.call.operator if each.call else "") for each in report.launches()]


def show_everything(path):
    with Session() as session:
        try:
            session.open([str(path)] + [sample("train")] * (path.stat().st_size % 2))
        except InputError as error:
            assert str(error).isprintable()
            return
        summary = session.read().summary
        page = [*kernels_page(summary), *operators_page(summary), *timeline_page(summary)]
        for row in summary.rows:
            page += launch_facts_page(row.launch())
        assert all(line.text.plain.isprintable() for line in lay_out(page, 100))
        assert not [warning for warning in summary.warnings if warning.startswith("rule ")]
        json.dumps(list(step_records(summary)), allow_nan=False)


@pytest.mark.parametrize(
    "data",
    [
        pytest.param(json.dumps(DOCUMENT, separators=(",", ":")).encode(), id="compact"),
        pytest.param(json.dumps(DOCUMENT, sort_keys=True, indent=4).encode(), id="sorted keys"),
        pytest.param(json.dumps(dict(reversed(DOCUMENT.items()))).encode(), id="events first"),
        pytest.param(json.dumps({"patch": {"ph": 16}, **DOCUMENT, "after": {"ph": 4}}).encode(), id="own metadata"),
        pytest.param(json.dumps(DOCUMENT["traceEvents"]).encode(), id="bare list"),
        pytest.param(TEXT.replace(b"\n", b"\r\n").decode().encode("utf-8-sig"), id="Notepad"),
        pytest.param(TEXT.decode().encode("utf-16"), id="PowerShell"),
    ],
)
@pytest.mark.parametrize("chunk_bytes", [1 << 20, 5001])
def test_a_trace_saved_again_reads_the_same(data, chunk_bytes, tmp_path, monkeypatch):
    expected = described(read(tmp_path, TEXT))
    monkeypatch.setattr(chrome_trace, "_CHUNK_BYTES", chunk_bytes)
    report = read(tmp_path, data)
    assert (described(report), report.warnings) == (expected, [])
    assert times(report) == gpu_times(DOCUMENT["traceEvents"])


@pytest.mark.parametrize("seed", range(CASES))
def test_a_cut_keeps_exactly_the_whole_events_before_it(seed, tmp_path):
    first, last = TEXT.index(b'"cat": "kernel"'), TEXT.rindex(b'"cat": "kernel"')
    kept = TEXT[: random.Random(seed).randrange(first, last)]
    whole = kept[: [*re.finditer(rb"\n  \}", kept)][-1].end()] + b"]}"
    report = read(tmp_path, kept)
    assert times(report) == gpu_times(json.loads(whole)["traceEvents"])
    assert report.incomplete and "cut short" in report.warnings[0]


def test_a_cut_gzip_keeps_its_events(tmp_path):
    report = read(tmp_path, gzip.compress(TEXT)[:-3000])
    assert 0 < len(times(report)) < 90 and "cut short" in report.warnings[0]


def test_a_cut_before_the_gpus_events_says_so(tmp_path):
    (tmp_path / "early.json").write_bytes(TEXT[:50_000])
    result = run("summary", tmp_path / "early.json")
    assert result.returncode != 0 and "cut short before its GPU activity" in result.stderr


def test_an_export_after_the_schedule_began_again_names_the_cause():
    result = run("summary", DATA / "pytorch" / "empty-cycle.json.gz")
    assert "no GPU activity" in result.stderr and "repeat=1" in result.stderr


def test_a_damaged_event_costs_only_itself(tmp_path):
    report = read(tmp_path, TEXT.replace(b'"cat": "kernel", "name": "to_rows"', b'"cat": "kernel", "name": to_rows', 1))
    assert (len(times(report)), report.warnings) == (89, ["damaged events were left out: at least 1"])


def test_a_stray_bracket_is_not_taken_for_the_end(tmp_path):
    """The start of an operator is lost, up to the end of a list inside it."""
    inside = TEXT.index(b"]", TEXT.index(b'"Input Dims"'))
    report = read(tmp_path, TEXT[: TEXT.rindex(b"\n  {", 0, inside)] + TEXT[inside:])
    assert times(report) == gpu_times(DOCUMENT["traceEvents"])
    assert report.incomplete and "damaged events" in report.warnings[0]


@pytest.mark.parametrize("seed", range(CASES))
def test_odd_values_give_clean_output(seed, tmp_path):
    rng = random.Random(seed)
    document = json.loads(TEXT)
    events = [event for event in document["traceEvents"] if event["ph"] == "X"]
    telling = [event for event in events if event["cat"] != "python_function"]
    holders = [document, *document["deviceProperties"]] * 5 + telling + [event["args"] for event in telling]
    for holder in rng.sample(holders, 60) + rng.sample(events, 10):
        key = rng.choice([key for key in holder if key != "traceEvents"])
        holder[key] = rng.choice(ODD_VALUES)
    (tmp_path / "odd.json").write_text(json.dumps(document))
    show_everything(tmp_path / "odd.json")


@pytest.mark.parametrize("seed", range(CASES))
def test_damaged_bytes_give_clean_output_or_a_one_line_error(seed, tmp_path):
    rng = random.Random(seed)
    data = gzip.compress(TEXT, 1, mtime=0) if seed % 4 == 0 else TEXT
    for _ in range(rng.randint(1, 8)):
        start = rng.randrange(rng.choice([1000, len(data)]))
        data = data[:start] + rng.randbytes(rng.randrange(3)) + data[start + rng.randrange(300) :]
    (tmp_path / "damaged.json").write_bytes(data)
    show_everything(tmp_path / "damaged.json")
