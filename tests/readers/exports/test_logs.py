"""ncu's output as it comes out of CI jobs, clusters, terminals and notebooks."""

import json
import random
import re
import textwrap

import pytest
from exported import EXPORTS, contents, launches, text_of

from ncutui.errors import InputError
from ncutui.readers import open_report
from support import sample

PAGES = ["basic.txt", "basic.csv", "basic-raw.csv", "basic-raw.txt", "zoo.txt", "zoo.csv", "summary.csv"]
STORED = launches(sample("basic"))[:3]
NAMES = [launch.full_name for launch in STORED]
DURATIONS = pytest.approx([launch.duration_ns for launch in STORED], abs=5)


def clock(n):
    return f"{9 + (3590 + n) // 3600:02}:{(3590 + n) // 60 % 60:02}:{(3590 + n) % 60:02}"


# Each takes a line's number and the rank that wrote it.
RANKED = {
    "srun": lambda n, rank: f"{rank:2}: ",
    "open-mpi": lambda n, rank: f"[1,{rank}]<stdout>:",
    "mpich": lambda n, rank: f"[{rank}] ",
    "torchrun": lambda n, rank: f"[default{rank}]:",
    "pdsh": lambda n, rank: f"gpu-node{rank:03}.cluster: ",
    "compose": lambda n, rank: f"{'trainer' if rank % 2 else 'db'}-{rank}".ljust(11) + "| ",
    "ray": lambda n, rank: f"\x1b[36m(Worker pid={4000 + rank}, ip=10.0.0.{rank})\x1b[0m ",
    "kubectl": lambda n, rank: f"[pod/job-{'xqzw'[rank % 4]}7k{rank}/main] 2026-03-04T{clock(n)}.{n * 7919}Z ",
    "time-and-rank": lambda n, rank: f"[{clock(n + 3 * rank)}] {rank}: ",
    "syslog": lambda n, rank: f"{'Mar 31' if n < 20 else 'Apr  1'} {clock(n)} node app[{700 + rank}]: ",
    "address": lambda n, rank: f"10.0.0.{rank}: ",
    "compact-time": lambda n, rank: f"20260304-{clock(n // 9).replace(':', '')} {rank}: ",
    "numbered": lambda n, rank: f"{n:6}\t{rank}: ",
}
PREFIXES = RANKED | {
    "iso": lambda n, rank: f"2026-03-04T{clock(n)}+01:00 ",
    "jenkins": lambda n, rank: f"[2026-03-04T{clock(n)}.123Z] ",
    "gh-run-view": lambda n, rank: f"bench (cuda, 12.4)\tRun ncu\t2026-03-04T{clock(n)}.1234567Z ",
    "gitlab": lambda n, rank: f"2026-03-04T{clock(n)}.123456Z 01O ",
    "buildkite": lambda n, rank: f"\x1b_bk;t={1700000000000 + n}\x07",
    "docker-build": lambda n, rank: f"#12 {9.5 + n / 7:.4g} " if n % 7 else f"#12 {9.5 + n / 7:.2f} ",
    "kaggle": lambda n, rank: f"{n / 3:.1f}s {n} ",
    "logging": lambda n, rank: f"2026-03-04 {clock(n)},{n % 1000:03} - bench - INFO - ",
    "twelve-hours": lambda n, rank: f"3/4/2026 {clock(n)} {'AM' if n < 30 else 'PM'} ",
    "elapsed": lambda n, rank: f"[+{n * 37 % 91}ms] ",
    "minutes": lambda n, rank: f"[{n // 60}m{n % 60}s] " if n >= 60 else f"[{n}s] ",
    "chinese": lambda n, rank: "2026年3月4日 {}时{}分{}秒 ".format(*clock(n).split(":")),
    "midnight": lambda n, rank: f"{'20260131-235959' if n < 20 else '20260201-000000'} ",
    "mail": lambda n, rank: "> ",
    "comment": lambda n, rank: "// ",
    "indent": lambda n, rank: "\t",
}


def prefixed(lines, prefix):
    return "".join(f"{prefix(number, rank)}{line}\n" for number, (rank, line) in enumerate(lines))


def interleaved(texts_by_rank, seed):
    rng = random.Random(seed)
    lines = {rank: iter(text.splitlines()) for rank, text in texts_by_rank.items()}
    turns = [rank for rank, text in texts_by_rank.items() for _ in text.splitlines()]
    rng.shuffle(turns)
    return [(rank, next(lines[rank])) for rank in turns]


def as_another_process(text):
    """The same kernels, in a process where each takes ten times as long."""
    text = text.replace(str(STORED[0].process.pid), "4242")
    return re.sub(r'(Duration.*?[ "])(\d+)\.(\d)(\d)', r"\1\2\3.\4", text)


def timed(path):
    return sorted((launch.process.pid, launch.full_name, launch.duration_ns) for launch in launches(path))


@pytest.mark.parametrize("export", ["basic.txt", "basic.csv"])
@pytest.mark.parametrize("prefix", PREFIXES)
def test_a_prefix_on_every_line(export, prefix, saved):
    lines = [(0, line) for line in ["starting", *text_of(export).splitlines(), "done"]]
    assert contents(saved(prefixed(lines, PREFIXES[prefix]))) == contents(EXPORTS / export)


@pytest.mark.parametrize("export", PAGES)
def test_every_page_may_have_a_prefix_and_trimmed_lines(export, saved):
    text = prefixed([(3, line) for line in text_of(export).splitlines()], RANKED["time-and-rank"])
    assert contents(saved(re.sub("(?m) +$", "", text))) == contents(EXPORTS / export)


@pytest.mark.parametrize("prefix", RANKED)
def test_ranks_whose_lines_interleave(prefix, saved):
    texts = {0: text_of("basic.txt"), 9: as_another_process(text_of("basic.txt")), 10: text_of("basic.csv")}
    expected = timed(saved("".join(texts.values())))
    assert len(expected) == 9
    path = saved(prefixed(interleaved(texts, prefix), RANKED[prefix]))
    assert timed(path) == expected
    report = open_report(path)
    assert not report.incomplete
    names_ranks = prefix in ("srun", "open-mpi", "mpich", "torchrun", "time-and-rank", "compact-time", "numbered")
    ranks = [rank if names_ranks else None for rank in texts for _ in range(3)]
    assert list(map(report.rank_of, report.launch_ids())) == ranks


@pytest.mark.parametrize("separator", ";\t")
@pytest.mark.parametrize("export", ["basic.csv", "basic-raw.csv", "zoo.csv"])
def test_a_prefix_before_another_separator(export, separator, saved):
    lines = [(0, line.replace('","', f'"{separator}"').removesuffix(",")) for line in text_of(export).splitlines()]
    assert contents(saved(prefixed(lines, RANKED["time-and-rank"]))) == contents(EXPORTS / export)


def test_ranks_come_in_their_order_however_they_interleave(saved):
    texts = {10: as_another_process(text_of("basic.txt")), 9: text_of("basic.txt")}
    found = {contents(saved(prefixed(interleaved(texts, seed), RANKED["srun"])))[0] for seed in range(4)}
    assert found == {contents(saved(texts[9] + texts[10]))[0]}


@pytest.mark.parametrize("seed", range(10))
def test_text_of_ranks_without_labels_is_not_guessed_apart(seed, saved):
    texts = {0: text_of("basic.txt"), 1: as_another_process(text_of("basic.txt"))}
    with pytest.raises(InputError, match=r"6 launches.* several processes are mixed.*--label"):
        open_report(saved("".join(f"{line}\n" for _, line in interleaved(texts, seed))))


@pytest.mark.parametrize("other", ["basic.csv", "zoo.csv"])
@pytest.mark.parametrize("seed", range(6))
def test_csv_of_ranks_needs_no_labels(other, seed, saved):
    texts = {0: text_of("basic.csv"), 1: as_another_process(text_of(other))}
    expected = timed(saved("".join(texts.values())))
    assert timed(saved("".join(f"{line}\n" for _, line in interleaved(texts, seed)))) == expected


@pytest.mark.parametrize("order", ["hu0HU1", "hHuU01", "huHU01"])
def test_raw_rows_never_take_another_ranks_units(order, saved):
    header = '"ID","Process ID","Kernel Name","gpu__time_duration.sum"'
    lines = {"h": header, "H": header, "u": '"","","","us"', "U": '"","","","ms"'}
    lines |= {"0": '"0","7","a","2.5"', "1": '"0","8","b","1.5"'}
    path = saved("".join(f"{lines[key]}\n" for key in order))
    if order == "hu0HU1":
        assert [launch.duration_ns for launch in launches(path)] == [2500, 1_500_000]
    else:
        with pytest.raises(InputError, match="mixed"):
            open_report(path)


def test_text_and_csv_keep_their_order(saved):
    found = launches(saved(text_of("zoo.csv") + text_of("basic.txt") + text_of("range.csv") + text_of("crash.txt")))
    expected = [x for name in ("zoo.csv", "basic.txt", "range.csv", "crash.txt") for x in launches(EXPORTS / name)]
    assert [(x.full_name, x.duration_ns) for x in found] == [(x.full_name, x.duration_ns) for x in expected]


def test_a_run_printed_twice_is_remarked(saved):
    report = open_report(saved(text_of("basic.txt") + text_of("basic-raw.csv")))
    assert "3 launches" in report.warnings[0]
    assert "twice" in report.warnings[0]


def cut_at(line, width):
    return "\n".join(line[start : start + width] for start in range(0, len(line), width))


@pytest.mark.parametrize("export", ["basic.txt", "basic.csv", "basic-raw.csv", "basic-raw.txt"])
@pytest.mark.parametrize("width", [60, 80, 100, 120, 132])
def test_output_cut_at_a_terminals_width(export, width, saved):
    text = "\n".join(cut_at(line, width) for line in text_of(export).split("\n"))
    assert contents(saved(text)) == contents(EXPORTS / export)


LONG_NAME = "void at::native::elementwise_kernel<128, 2, at::native::gpu_kernel_impl<Add<float>>>(const int, T3 *)"
TABLE = "\n".join(text_of("basic.txt").splitlines()[3:20]) + "\n"


@pytest.mark.parametrize(
    "name", [LONG_NAME, "fill(float *, int)", "triton_poi_fused_add_mul_native_layer_norm_view_12"]
)
def test_a_heading_wrapped_anywhere(name, saved):
    heading = f"  {name} (65536, 1, 1)x(256, 1, 1), Context 1, Stream 13, Device 0, CC 9.0"
    for width in range(40, len(heading)):
        by_words = textwrap.fill(heading, width, subsequent_indent="  ", break_long_words=False, drop_whitespace=True)
        for wrapped in (cut_at(heading, width), by_words):
            found = launches(saved(f"[1] app@host\n{wrapped}\n{TABLE}\n{wrapped}\n{TABLE}"))
            facts = [(x.full_name, x.grid, x.block, x.stream, x.duration_ns) for x in found]
            assert facts == 2 * [(name, (65536, 1, 1), (256, 1, 1), 13, pytest.approx(STORED[0].duration_ns, abs=5))], (
                wrapped
            )


def only(pattern):
    return lambda text: "".join(line for line in text.splitlines(keepends=True) if re.search(pattern, line))


def without(pattern):
    return only(f"^(?!.*(?:{pattern}))")


PASTED = {
    "no-indent": lambda text: re.sub("(?m)^ +", "", text),
    "squeezed": lambda text: re.sub(" +", " ", text),
    "tabs": lambda text: re.sub("(?<=[^ \n])  +", "\t", text),
    "web-page": lambda text: text.replace(" ", "\u00a0"),
    "double-spaced": lambda text: text.replace("\n", "\n\n"),
    "fenced": lambda text: f"Why is this slow?\n```\n{text.strip()}\n```\nThanks",
    "no-borders": without("---"),
    "no-sections": without("Section:"),
    "grep": only("Context|Duration"),
}


@pytest.mark.parametrize("change", PASTED)
def test_text_as_people_paste_it(change, saved):
    found = launches(saved(PASTED[change](text_of("basic.txt"))))
    assert [launch.full_name for launch in found] == NAMES
    assert [launch.duration_ns for launch in found] == DURATIONS


@pytest.mark.parametrize("change", [None, *PASTED])
def test_the_tables_alone(change, saved):
    text = without("Context|@|Warning")(text_of("basic.txt"))
    report = open_report(saved(PASTED[change](text) if change else text))
    assert [launch.full_name for launch in report.launches()] == ["unnamed_0", "unnamed_1", "unnamed_2"]
    assert [launch.duration_ns for launch in report.launches()] == DURATIONS
    assert "3 launches" in report.warnings[0]
    assert "names the kernel is missing" in report.warnings[0]


def test_tables_without_sections_keep_their_metrics_names(saved):
    stored = launches(EXPORTS / "zoo.txt")[0].metrics
    found = launches(saved(without("Section:")(text_of("zoo.txt"))))[0].metrics
    for name in ("dram__bytes.sum.per_second", "gpu__compute_memory_throughput.avg.pct_of_peak_sustained_elapsed"):
        assert found[name] == stored[name]


@pytest.mark.parametrize("damage", [lambda line: line[:30], lambda line: line + " junk", lambda line: ""])
def test_a_lost_heading_gives_no_kernel_anothers_values(damage, saved):
    lines = [damage(line) if NAMES[1] in line else line for line in text_of("basic.txt").split("\n")]
    report = open_report(saved("\n".join(lines)))
    assert [launch.full_name for launch in report.launches()] == [NAMES[0], "unnamed_1", NAMES[2]]
    assert [launch.duration_ns for launch in report.launches()] == DURATIONS
    assert "1 launch" in report.warnings[0]


def test_the_programs_own_tables_and_figures_are_not_launches(saved):
    own = "Threads 256\nGrid Size   64\nDuration ms 12\n---- ---- ----\nstep time loss\n1    0.25 3.50\n\n"
    assert contents(saved(own + text_of("basic.txt") + own)) == contents(EXPORTS / "basic.txt")
    assert contents(saved(own + text_of("basic.csv") + own)) == contents(EXPORTS / "basic.csv")


UNREADABLE = {
    "headings": only(", Context")(text_of("basic.txt")),
    "rows-without-header": text_of("basic.csv").replace(str(STORED[0].process.pid), "77").split("\n", 1)[1],
    "text-as-json": "".join(json.dumps({"msg": line}) + "\n" for line in text_of("basic.txt").splitlines()),
    "csv-as-json": "".join(json.dumps({"msg": line}) + "\n" for line in text_of("basic.csv").splitlines()),
}


@pytest.mark.parametrize("kind", UNREADABLE)
def test_what_looks_like_a_launch_is_counted(kind, saved):
    with pytest.raises(InputError, match=r"3 launches, the first on line \d+, are left out"):
        open_report(saved(UNREADABLE[kind]))
    report = open_report(saved(UNREADABLE[kind] + text_of("zoo.txt")))
    assert len(report.launch_ids()) == 2
    assert report.incomplete
    assert "3 launches" in report.warnings[0]


def test_launches_that_ncu_announced_and_did_not_print_are_counted(saved):
    def announced(count, ending):
        return "".join(f'==PROF== Profiling "k" - {n}{ending}\n' for n in range(count))

    report = open_report(saved(announced(5, ": 0%....50%....100% - 9 passes") + text_of("basic.txt")))
    assert report.warnings == ["ncu profiled 5 launches, but the values of 2 are not in this file"]
    assert report.incomplete
    replayed = "".join(announced(3, f" (1/3): Application replay pass {n}") for n in range(1, 13))
    assert not open_report(saved(replayed + text_of("basic.txt"))).warnings


@pytest.mark.parametrize("export", ["basic.csv", "basic-raw.csv"])
@pytest.mark.parametrize("emptied", [1, 3])
def test_an_empty_kernel_name_column_is_named(export, emptied, saved):
    text = text_of(export)
    for name in NAMES[:emptied]:
        text = text.replace(name, "")
    report = open_report(saved(text))
    assert [launch.duration_ns for launch in report.launches()] == DURATIONS
    [warning] = report.warnings
    assert warning.startswith(f"{emptied} launch")
    assert "Kernel Name column is empty" in warning


@pytest.mark.parametrize("export", ["basic.csv", "basic-raw.csv"])
def test_runs_appended_without_their_headers(export, saved):
    text = text_of(export)
    found = launches(saved(text + only('^"[0-9]')(text)))
    assert [launch.full_name for launch in found] == 2 * NAMES


def test_a_raw_page_without_its_units_gives_no_wrong_time(saved):
    report = open_report(saved(without('^"",')(text_of("basic-raw.csv"))))
    assert [launch.duration_ns for launch in report.launches()] == 3 * [None]
    assert "without a unit of time are left unknown (3, the first on line 2)" in report.warnings[0]


@pytest.mark.parametrize(
    ("unit", "duration_ns"),
    [("us", 2500), ("US", 2500), ("μs", 2500), ("usec", 2500), ("Ms", 2_500_000), ("", None), ("min", None)],
)
def test_a_durations_unit_is_understood_or_reported(unit, duration_ns, saved):
    report = open_report(saved(f"ID,Function Name,gpu__time_duration.sum [{unit}]\n0,k,2.50\n"))
    assert report.launch(0).duration_ns == duration_ns
    assert bool(report.warnings) == (duration_ns is None)


@pytest.mark.parametrize("export", ["basic.txt", "basic.csv"])
def test_a_launch_that_lost_its_duration_is_reported(export, saved):
    [warning] = open_report(saved(without(r"Duration.*50\.78")(text_of(export)))).warnings
    assert warning.endswith("count for no time: 1 (the first is launch 1)")


@pytest.mark.parametrize("broken", ["127\n.0.0.1", "fill(flo\nat", "Dura\ntion"])
def test_a_row_broken_inside_a_cell_is_joined(broken, saved):
    text = text_of("basic.csv").replace(broken.replace("\n", ""), broken, 1)
    assert contents(saved(text)) == contents(EXPORTS / "basic.csv")


def notebook(*outputs):
    cells = [{"cell_type": "markdown", "source": [text_of("zoo.txt")]}, {"cell_type": "code", "outputs": outputs}]
    return json.dumps({"cells": cells, "nbformat": 4}, indent=1)


def stream(text, name="stdout"):
    return {"output_type": "stream", "name": name, "text": text}


@pytest.mark.parametrize("export", ["basic.txt", "basic.csv"])
def test_a_notebooks_output(export, saved):
    text = text_of(export)
    in_pieces = [stream(text[:999].splitlines(keepends=True)), stream("careful", "stderr"), stream(text[999:])]
    as_a_value = [{"output_type": "execute_result", "data": {"text/plain": text}}]
    for outputs in (in_pieces, as_a_value):
        assert contents(saved(notebook(*outputs))) == contents(EXPORTS / export)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (notebook(), "holds no output of ncu"),
        (notebook(stream("==ERROR== ERR_NVGPUCTRPERM\n")), "ERR_NVGPUCTRPERM"),
        (notebook()[:-5], "notebook is damaged or cut short"),
    ],
    ids=["empty", "failed", "cut"],
)
def test_a_notebook_without_launches_says_why(text, message, saved):
    with pytest.raises(InputError, match=message):
        open_report(saved(text))


def test_a_prefix_may_end_in_a_comma(saved):
    lines = [(0, line) for line in text_of("basic.txt").splitlines()]
    assert contents(saved(prefixed(lines, lambda n, rank: f"{1700000000000 + n},"))) == contents(EXPORTS / "basic.txt")


@pytest.mark.parametrize(("blanks", "left"), [("(?m)^ +", ""), (" +", " ")], ids=["unindented", "squeezed"])
def test_a_paste_that_lost_its_blanks_keeps_its_findings(blanks, left, saved):
    def messages(path):
        return [[" ".join(finding.message.split()) for finding in launch.findings] for launch in launches(path)]

    expected = messages(EXPORTS / "basic.txt")
    assert all(expected) and messages(saved(re.sub(blanks, left, text_of("basic.txt")))) == expected


def with_tabs(line):
    """As `unexpand -a` writes it."""
    stops = [line[start : start + 8] for start in range(0, len(line), 8)]
    return "".join(re.sub("  +$", "\t", stop) if len(stop) == 8 else stop for stop in stops)


@pytest.mark.parametrize("export", ["basic.txt", "basic-raw.txt"])
@pytest.mark.parametrize("change", [with_tabs, lambda line: f"{line}\n"], ids=["tabs", "double-spaced"])
def test_text_that_an_editor_laid_out_again(export, change, saved):
    text = "".join(f"{change(line)}\n" for line in text_of(export).splitlines())
    assert contents(saved(text)) == contents(EXPORTS / export)
