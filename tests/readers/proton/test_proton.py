"""Proton profiles against sums over their own JSON."""

import json
import re
from itertools import product
from pathlib import Path

import msgpack
import pytest
from runs import INSPECTOR, summarised

from ncutui.analysis.summary.rows import launch_row
from ncutui.errors import InputError
from ncutui.model import Span
from ncutui.readers import decoding, open_report
from ncutui.readers.kernel_names import demangled, function_name
from ncutui.readers.proton.fields import MAX_DEPTH
from support import DATA, corpus, rows, sample

PROFILES = DATA / "proton"


def opened(name):
    return open_report(str(PROFILES / name))


def node(name, *children, **metrics):
    return {"frame": {"name": name}, "metrics": metrics, "children": children}


def kernel(name, time):
    return node(name, **{"time (ns)": time, "count": 1})


def event(name, start, length, stack=(), **fields):
    arguments = {"call_stack": ["ROOT", *stack]}
    return {"name": name, "cat": "kernel", "ph": "X", "ts": start, "dur": length, "tid": 7, "args": arguments} | fields


@pytest.fixture
def profile(tmp_path):
    def open_documents(*documents):
        parts = [part if isinstance(part, str | bytes) else json.dumps(part) for part in documents]
        data = b"\n".join(part.encode() if isinstance(part, str) else part for part in parts)
        (tmp_path / "profile").write_bytes(data)
        return open_report(str(tmp_path / "profile"))

    return open_documents


def tree_total(call):
    return (call.time or 0) + sum(map(tree_total, call.children))


@pytest.mark.parametrize(
    "path", [*map(str, sorted(PROFILES.iterdir())), *corpus("proton/*")], ids=lambda x: Path(x).name
)
def test_totals_equal_an_independent_sum(path):
    def stated(key):
        return sum(map(float, re.findall(rf'"{re.escape(key)}": ?([\d.]+)', Path(path).read_text())))

    report = open_report(path)
    launches = list(report.launches())
    total = pytest.approx(stated("time (ns)") + stated("cycles") + 1000 * stated("dur"))
    metric = "proton__cycles.sum" if report.time_unit == "cycle" else "gpu__time_duration.sum"
    assert sum(launch.metrics.number(metric) for launch in launches) == total
    assert tree_total(report.calls) == total
    assert sum(launch.metrics.number("smsp__pcsamp_sample_count") or 0 for launch in launches) == stated("num_samples")
    assert not stated("count") or sum(launch.count for launch in launches) == stated("count")
    assert bool(report.warnings) == (not launches)


def test_kernels_become_launches():
    noise, matmul, _ = opened("tree.hatchet").launches()
    assert noise.mangled_name.startswith("_ZN2at6native")
    assert noise.full_name.startswith("void at::native::(anonymous namespace)::distribution_elementwise_grid")
    assert (noise.function_name, noise.count) == ("distribution_elementwise_grid_stride_kernel", 2)
    assert (matmul.full_name, matmul.ranges, matmul.device) == ("matmul", ("product",), "sm_90")
    assert matmul.metrics.value("device__attribute_multiprocessor_count") == 132


def test_function_names_are_ncus():
    for launch in open_report(sample("basic")).launches():
        assert function_name(demangled(launch.mangled_name)) == launch.function_name
    assert demangled("_Znot_valid") == "_Znot_valid"


def test_summary_has_a_reports_keys():
    assert rows("summary", PROFILES / "tree.hatchet")[0].keys() == rows("summary", sample("basic"))[0].keys()


@pytest.mark.parametrize("name", ["scopes.hatchet", "warps.chrome_trace"])
def test_cycles_are_not_taken_for_time(name):
    report = opened(name)
    assert report.time_unit == "cycle"
    assert {(x.full_name, x.ranges, x.duration_ns) for x in report.launches()} == {
        ("matmul", ("product",), None),
        ("column_sum", ("sums",), None),
    }


def test_samples_sit_on_their_source_lines():
    report = opened("pcsampling.hatchet")
    matmul = next(launch for launch in report.launches() if launch.full_name == "matmul")
    root, _ = json.loads((PROFILES / "pcsampling.hatchet").read_text())
    [stored] = next(scope for scope in root["children"] if scope["frame"]["name"] == "product")["children"]
    places = {line.address: f"{line.file}:{line.line}" for line in report.code(matmul).instructions}
    for theirs, ours in (
        ("long_scoreboard",) * 2,
        ("not_Selected", "not_selected"),
        ("no_instruction", "no_instructions"),
    ):
        parts = matmul.metrics.instances(f"smsp__pcsamp_warps_issue_stalled_{ours}").numbers()
        assert {places[address]: count for address, count in parts.items()} == {
            line["frame"]["name"].partition("@")[0]: line["metrics"][f"stalled_{theirs}"] for line in stored["children"]
        }


def test_the_stall_chart_accounts_for_every_sample():
    for launch in opened("pcsampling.hatchet").launches():
        [chart] = launch.sections[0].body
        drawn = sum(launch.metrics.number(ref.name) for ref in chart.metrics)
        assert drawn == launch.metrics.number("smsp__pcsamp_sample_count")


def test_early_versions_capitalise_their_metrics(profile):
    launch = profile([node("ROOT", node("k", **{"Time (ns)": 9, "Count": 3}))]).launch(0)
    assert (launch.duration_ns, launch.count) == (9, 3)


def test_a_scopes_cycles_include_those_inside_it(profile):
    from_tree = profile([node("ROOT", node("k", node("loop", node("load", cycles=30), cycles=100))), {}])
    on_warp = {"pid": "k Core0 CTA0", "tid": "warp 0 (line 0)", "cat": "k"}
    events = [event("load", 0.01, 0.03, ["k"], **on_warp), event("loop", 0, 0.1, ["k"], **on_warp)]
    for report in (from_tree, profile({"traceEvents": events})):
        [loop] = report.calls.children[0].children
        assert (loop.time, loop.children[0].time) == (70, 30)
        assert report.launch(0).metrics.value("proton__cycles.sum") == 100


def test_a_trace_may_have_a_line_for_each_stream(profile):
    report = profile(
        {"traceEvents": [event("b", 5, 1.5, ["step", "b"], tid=13)]}, {"traceEvents": [event("a", 0, 2, ["a"])]}
    )
    assert [(x.full_name, x.stream, x.duration_ns, x.ranges) for x in report.launches()] == [
        ("a", 7, 2000, ()),
        ("b", 13, 1500, ("step",)),
    ]
    assert report.spans == [Span("stream 7", "a", 0, 2000, 0), Span("stream 13", "b", 5000, 1500, 1)]


@pytest.mark.parametrize("indent", [None, 2])
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
@pytest.mark.parametrize("name", ["tree.hatchet", "pcsampling.hatchet", "warps.chrome_trace"])
def test_a_resaved_copy_reads_the_same(name, encoding, indent, tmp_path):
    text = json.dumps(json.loads((PROFILES / name).read_text()), indent=indent)
    (tmp_path / "copy").write_text(text, encoding, newline="\r\n")
    assert whole(open_report(str(tmp_path / "copy"))) == whole(opened(name))


def whole(report):
    launches = [(x.full_name, x.ranges, x.count, dict(x.metrics), report.code(x)) for x in report.launches()]
    return launches, report.calls, report.spans, report.session, report.warnings


@pytest.mark.parametrize("path", sorted(PROFILES.glob("*.hatchet")), ids=lambda path: path.name)
def test_messagepack_reads_as_json_does(path, profile):
    assert whole(profile(msgpack.packb(json.loads(path.read_text())))) == whole(open_report(str(path)))


@pytest.mark.parametrize(
    ("frame", "file"),
    [
        ("/src/a.py:12@f", "/src/a.py"),
        ("/src/a.py:f@12", "/src/a.py"),
        ("/src/a.py:@12", "/src/a.py"),
        ("/home/me@corp/a.cu:ns::f<3>@12", "/home/me@corp/a.cu"),
        ("C:\\src\\a.py:f@12", "C:\\src\\a.py"),
        ("C:\\src\\a.py:12@f", "C:\\src\\a.py"),
    ],
)
def test_line_frames_of_each_version(frame, file, profile):
    report = profile([node("ROOT", node("k", node(frame, num_samples=5), count=1))])
    [launch] = report.launches()
    assert [(line.file, line.line) for line in report.code(launch).instructions] == [(file, 12)]


@pytest.mark.parametrize("scope", ["__proton_launch_metadata", "__proton_launch_metadata:matmul"])
def test_protons_own_kernels_are_not_the_programs(scope, profile):
    own = [node(scope, node("inner", kernel("sum", 4000))), kernel("<metric>", 2000)]
    tree = [node("ROOT", node("step", *own, kernel("matmul", 9000)))]
    events = [
        event("sum", 0, 4, ["step", scope, "inner", "sum"]),
        event("<metric>", 4, 2, ["step", "matmul"]),
        event("matmul", 6, 9, ["step", "matmul"]),
    ]
    for report in (profile(tree), profile({"traceEvents": events})):
        assert [launch.full_name for launch in report.launches()] == ["matmul"]
        assert tree_total(report.calls) == 9000
        assert report.warnings[0].endswith("left out: 2")
        assert not report.incomplete


@pytest.mark.parametrize("tid", [13, "13", 200_013, "GPU Stream 13"])
def test_a_lane_names_its_stream(tid, profile):
    assert profile({"traceEvents": [event("k", 0, 1, ["k"], tid=tid)]}).launch(0).stream == 13


def test_scopes_have_tracks_and_are_not_launches(profile):
    events = [
        event("load", 0, 4, ["load"], cat="scope", tid=0),
        event("step: <flops16, 64>", 4, 1, ["step"], cat="metric", tid=1),
        event("layer", 5, 2, cat="scope", tid=100_007, args=None),
        event("k", 5, 2, ["step", "k"], tid=200_007),
    ]
    report = profile({"traceEvents": events})
    assert report.spans == [
        Span("CPU thread 0", "load", 0, 4000, None),
        Span("CPU thread 1", "step", 4000, 1000, None),
        Span("graph on stream 7", "layer", 5000, 2000, None),
        Span("stream 7", "k", 5000, 2000, 0),
    ]
    assert (list(report.launch_ids()), tree_total(report.calls), report.warnings) == ([0], 2000, [])


def test_shared_rows_are_those_that_the_rules_would_make(profile):
    lengths = [0.5, 3, 900, 250_000]
    events = [
        event(name, 0, length, [scope, name], tid=stream)
        for length, name, scope, stream in product(lengths, "ab", "st", [7, 9])
    ]
    report = profile({"traceEvents": events})
    one_by_one = [launch_row(report, INSPECTOR.assess(report, launch)) for launch in report.launches()]
    assert list(summarised(report).rows) == one_by_one


def test_events_that_were_not_read_are_counted(profile):
    events = [event("a", 0, 1, ["a"]), event("b", 1, 1, args={}), event("c", 2, 1, cat="memcpy")]
    report = profile({"traceEvents": events})
    assert [launch.full_name for launch in report.launches()] == ["a", "b"]
    assert report.warnings[0].endswith("left out: 1")


@pytest.mark.parametrize("document", [[node("ROOT"), {}], {"traceEvents": []}])
def test_an_empty_profile_says_so(document, profile):
    assert "is empty" in profile(document).warnings[0]


@pytest.mark.parametrize("time", [float("nan"), -1, "soon", None, 1e999])
def test_a_time_that_cannot_be_is_unknown(time, profile):
    assert profile([node("ROOT", kernel("k", time))]).launch(0).duration_ns is None


def test_names_are_inert(profile):
    launch = profile([node("ROOT", node("s\x1b[2J", kernel("k\x07\ud800", 1)))]).launch(0)
    assert (launch.full_name + launch.ranges[0]).isprintable()


def nested(depth):
    return "[" + '{"frame": {"name": "s"}, "children": [' * depth + json.dumps(kernel("k", 5)) + "]}" * depth + "]"


def test_the_deepest_profile_allowed(profile):
    assert len(profile(nested(MAX_DEPTH)).launch(0).ranges) == MAX_DEPTH - 1


@pytest.mark.parametrize(
    ("documents", "message"),
    [
        ([nested(MAX_DEPTH + 1)], "deeper than the limit of 200"),
        ([nested(100_000)], "deeper than the limit of 200"),
        ([{"traceEvents": [event("k", 0, 1, ["s"] * 999)]}], "deeper than the limit of 200"),
        ([nested(2)[:-9]], "damaged or cut short: its JSON breaks at line 1"),
        ([nested(1), nested(1)], "each profile in its own file"),
        ([msgpack.packb([kernel("k", 1)])[:-2]], "damaged or cut short"),
        ([msgpack.packb([kernel("k", 1)])] * 2, "each profile in its own file"),
        ([b"\x91\x81\xa8children" * 5000], "deeper than the limit of 200"),
        ([[{"frame": 3}]], "frame is missing or of the wrong type"),
        ([{"traceEvents": [{"ph": "X", "name": "aten::add"}]}], "not one by Proton"),
        (['{"displayTimeUnit": "us", "trace'], "cut short before its first event"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_profiles_name_the_cause(documents, message, profile):
    with pytest.raises(InputError, match=message):
        profile(*documents)


def test_a_file_past_the_limit_is_refused_unread(tmp_path):
    with (tmp_path / "huge").open("wb") as sparse:
        sparse.truncate(decoding.MAX_TEXT_BYTES + 1)
    with pytest.raises(InputError, match="limit of 1 GiB"):
        open_report(str(tmp_path / "huge"))
