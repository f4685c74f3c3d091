"""Proton's traces in pieces, cut and damaged, against the events that were written."""

import json
import random
from collections import Counter

import pytest

from ncutui.errors import InputError
from ncutui.readers import chrome_trace, open_report
from support import DATA, run

SEEDS = range(12)
DAMAGES = {  # How many characters are replaced, and by what.
    "a bracket": (1, "]"),
    "a letter": (1, "x"),
    "lost": (40, ""),
    "zeroed": (40, "\0" * 40),
    "a zeroed stream": (400, "\0" * 400),
}


def launch(name, start_ns, duration_ns, scope="step", stream=7):
    times = {"ts": start_ns / 1000, "dur": duration_ns / 1000}
    return {
        "args": {"call_stack": ["ROOT", scope, name]},
        "cat": "kernel",
        "name": name,
        "ph": "X",
        "tid": stream,
    } | times


def streams(seed):
    """The events of each stream. Some names look like the JSON around them."""
    draw = random.Random(seed)
    names = ["add", "mül", '},{"args":', '"traceEvents":[', "traceEvents", "]}"]
    starts = iter(draw.sample(range(10**9), 400))
    return [
        [
            launch(draw.choice(names), next(starts), draw.randrange(1, 10**6), draw.choice("ab"), stream)
            for _ in range(draw.choice([0, 1, 30, 80]))
        ]
        + [launch("last", next(starts), 5, stream=stream)]
        for stream in range(4)
    ]


def document(events):
    return json.dumps({"displayTimeUnit": "us", "traceEvents": events}, separators=(",", ":"), ensure_ascii=False)


def read(tmp_path, text):
    (tmp_path / "a.chrome_trace").write_text(text, "utf-8")
    return open_report(str(tmp_path / "a.chrome_trace"))


def launches_in(report):
    return [(x.full_name, x.ranges, x.stream, x.duration_ns) for x in report.launches()]


def launches_of(events):
    in_order = sorted(events, key=lambda event: event["ts"])
    return [(x["name"], (x["args"]["call_stack"][1],), x["tid"], round(x["dur"] * 1000)) for x in in_order]


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("chunk_bytes", [7, 1001, 1 << 18])
def test_where_the_pieces_end_does_not_matter(seed, chunk_bytes, tmp_path, monkeypatch):
    monkeypatch.setattr(chrome_trace, "_CHUNK_BYTES", chunk_bytes)
    report = read(tmp_path, "\n".join(map(document, streams(seed))) + "\n")
    expected = launches_of([event for events in streams(seed) for event in events])
    assert (launches_in(report), report.warnings, report.incomplete) == (expected, [], False)

    totals = Counter()
    for name, (scope,), _, duration_ns in expected:
        totals[scope, name] += duration_ns
    assert {(scope.name, x.name): x.time for scope in report.calls.children for x in scope.children} == totals


@pytest.mark.parametrize("seed", SEEDS)
def test_a_cut_keeps_exactly_the_whole_events_before_it(seed, tmp_path):
    *whole, last = streams(seed)
    count = random.Random(seed).randrange(len(last))
    kept = document(last)[: len(document(last[:count])) + 20]
    report = read(tmp_path, "\n".join([*map(document, whole), kept]))
    assert launches_in(report) == launches_of([event for events in (*whole, last[:count]) for event in events])
    assert report.incomplete and "cut short" in report.warnings[0]


@pytest.mark.parametrize("rest", ["{", '{"displayTimeUnit":"u', '{"traceEvents":[', '{"traceEvents": [}'])
def test_a_cut_at_the_start_of_a_stream_is_noticed(rest, tmp_path):
    report = read(tmp_path, f"{document([launch('a', 0, 5)])}\n{rest}")
    assert len(report.launch_ids()) == 1
    assert report.incomplete and "cut short" in report.warnings[0]


@pytest.mark.parametrize(
    "damage",
    [
        *({"name": 5}, {"name": None}, {"ph": None}, {"ts": 1e300}),
        *({"dur": "long"}, {"dur": None}, {"dur": -1}, {"dur": float("nan")}),
        *({"args": 1}, {"args": {"call_stack": None}}, {"args": {"call_stack": 5}}),
    ],
    ids=str,
)
def test_a_damaged_event_costs_only_itself(damage, tmp_path):
    intact = [launch("a", 0, 5), launch("c", 20, 7)]
    report = read(tmp_path, document([intact[0], launch("b", 10, 6) | damage, intact[1]]))
    assert launches_in(report) == launches_of(intact)
    assert (report.incomplete, report.warnings) == (True, ["damaged events were left out: at least 1"])


def is_still_json(text):
    try:
        return all(map(json.loads, text.splitlines()))
    except ValueError:
        return False


@pytest.mark.parametrize("chunk_bytes", [50, 1 << 18])
@pytest.mark.parametrize(("length", "damage"), DAMAGES.values(), ids=DAMAGES)
def test_damage_anywhere_is_told_and_costs_only_the_events_near_it(length, damage, chunk_bytes, tmp_path, monkeypatch):
    monkeypatch.setattr(chrome_trace, "_CHUNK_BYTES", chunk_bytes)
    written = [[launch("k", 100 * n + stream, 5, stream=stream) for n in range(3)] for stream in range(3)]
    events = [json.dumps(event, separators=(",", ":")) for stream in written for event in stream]
    text = "\n".join(map(document, written))
    for start in range(len('{"displayTimeUnit"'), len(text) - length):
        damaged = text[:start] + damage + text[start + length :]
        report = read(tmp_path, damaged)
        intact = sum(event in damaged for event in events)
        assert len(report.launch_ids()) >= intact - 1, damaged
        assert len(report.launch_ids()) == 9 or report.warnings or is_still_json(damaged), damaged


@pytest.mark.parametrize(
    "trace",
    [
        {"traceEvents": [{"name": "a", "ph": "B", "ts": 1}, {"name": "a", "ph": "E", "ts": 2}]},
        [{"name": "a", "ph": "X", "ts": 1, "dur": 2}],
    ],
)
def test_another_tools_trace_is_named(trace, tmp_path):
    with pytest.raises(InputError, match="open it in Perfetto"):
        read(tmp_path, json.dumps(trace))


def test_a_key_that_a_script_put_first_does_not_matter(tmp_path):
    events = [launch("a", 0, 5)]
    assert launches_in(read(tmp_path, json.dumps({"commit": "abc", "traceEvents": events}))) == launches_of(events)


def test_a_trace_with_no_intact_event_is_refused(tmp_path):
    with pytest.raises(InputError, match="no launch can be read: the trace is cut short"):
        read(tmp_path, document([launch("a", 0, 5)])[:-20]).check_readable()


def test_a_cut_trace_does_not_pass_the_gate(tmp_path):
    text = document([launch("a", 0, 5000), launch("a", 9000, 5000)])
    (tmp_path / "whole").write_text(text)
    (tmp_path / "cut").write_text(text[:-20])
    assert run("diff", tmp_path / "whole", tmp_path / "whole", "--fail-above", 5).returncode == 0
    assert run("diff", tmp_path / "whole", tmp_path / "cut", "--fail-above", 5).returncode == 1


@pytest.mark.parametrize("extra", [{}, {"name": "mine", "ph": "B", "ts": 1}], ids=["an empty end", "a beginning"])
def test_what_a_script_added_is_no_damage(extra, tmp_path):
    report = read(tmp_path, document([launch("a", 0, 5), extra]))
    assert (len(report.launch_ids()), report.warnings, report.incomplete) == (1, [], False)


@pytest.mark.parametrize("printed", ['[{"ph": 16, "pw": 16}]', '{"size": 16}\nsaving "traceEvents"'])
def test_a_log_that_starts_with_other_json_is_no_trace(printed, tmp_path):
    log = DATA / "cases" / "wrapped-header.txt"
    report = read(tmp_path, f"{printed}\n{log.read_text()}")
    assert launches_in(report) == launches_in(open_report(str(log)))
