"""The GUI's CSV and ncu's summaries, against the reports that they are of."""

import csv
import io
import os
import subprocess
from collections import defaultdict

import pytest
from exported import EXPORTS, contents, launches

from ncutui.errors import InputError
from ncutui.readers import open_report
from support import DATA, sample

NCU = os.environ.get("NCUTUI_NCU")
STORED = launches(sample("basic"))[:3]


def grouped(number, separator, sizes):
    digits = str(int(number))
    groups = []
    while digits:
        size = sizes[min(len(groups), len(sizes) - 1)]
        groups.insert(0, digits[-size:])
        digits = digits[:-size]
    return separator.join(groups)


LOCALES = {"c": ("", ".", [3]), "us": (",", ".", [3]), "india": (",", ".", [3, 2])}
LOCALES |= {"germany": (".", ",", [3]), "france": ("\u202f", ",", [3])}


def gui_rows(locale):
    separator, point, sizes = LOCALES[locale]
    header = ["ID", "Estimated Speedup [%]", "Function Name", "Demangled Name", "Process", "Device Name", "Grid Size"]
    yield [*header, "Block Size [block]", "gpu__time_duration.sum [usecond]", "launch__thread_count [thread]"]
    for x in STORED:
        grid, block = (
            ", ".join(f"{grouped(size, separator, sizes):>4}" for size in shape) for shape in (x.grid, x.block)
        )
        duration = f"{x.duration_ns / 1000:.2f}".replace(".", point)
        threads = grouped(x.get("launch__thread_count"), separator, sizes) + " {1}"
        yield [
            x.id,
            "0",
            x.function_name,
            x.full_name,
            f"[{x.process.pid}] zoo",
            x.device,
            grid,
            block,
            duration,
            threads,
        ]


def as_csv(rows, delimiter=","):
    out = io.StringIO()
    csv.writer(out, delimiter=delimiter).writerows(rows)
    return out.getvalue()


def facts(launch):
    return (
        launch.full_name,
        launch.grid,
        launch.block,
        launch.process.pid,
        launch.device,
        launch.get("launch__thread_count"),
    )


@pytest.mark.parametrize("locale", LOCALES)
@pytest.mark.parametrize("delimiter", ",;\t")
@pytest.mark.parametrize("is_transposed", [False, True])
def test_the_guis_raw_export(locale, delimiter, is_transposed, saved):
    rows = list(gui_rows(locale))
    report = open_report(saved("\ufeff" + as_csv(zip(*rows, strict=True) if is_transposed else rows, delimiter)))
    assert [*map(facts, report.launches())] == [*map(facts, STORED)]
    assert [x.duration_ns for x in report.launches()] == pytest.approx([x.duration_ns for x in STORED], abs=5)
    assert not report.warnings


def test_the_guis_summary_page_has_labels(saved):
    header = (
        "ID,Function Name,Demangled Name,Duration [us] (3.50 us),Memory Throughput [%],# Registers [register/thread]"
    )
    [launch] = launches(saved(f"{header}\n4,scale,scale(const fl..,3.50,41.25,32\n"))
    assert (launch.id, launch.full_name, launch.duration_ns) == (4, "scale", 3500)
    assert launch.get("gpu__compute_memory_throughput.avg.pct_of_peak_sustained_elapsed") == 41.25
    assert launch.get("launch__registers_per_thread") == 32


@pytest.mark.parametrize("text", ["Function Name,gpu__time_duration.sum [us]\na,1.50\n", "ID,Function Name,x__y\n"])
def test_a_gui_export_without_ids_or_rows_says_what_it_is(text, saved):
    with pytest.raises(InputError, match="CSV by ncu's GUI"):
        open_report(saved(text))


def test_a_duration_in_words_is_reported(saved):
    [warning] = open_report(saved("ID,Function Name,gpu__time_duration.sum\n0,a,1.5 [us]\n")).warnings
    assert "'1.5 [us]' on line 2" in warning


def test_a_damaged_row_of_a_transposed_export_is_reported(saved):
    text = "ID,0,1\nFunction Name,a,b\ngpu__time_duration.sum [us],2.50,soon\nsm__inst_executed.sum [inst],5"
    unreadable, lost = open_report(saved(text)).warnings
    assert "'soon' on line 3" in unreadable
    assert "line 4 is cut short" in lost


@pytest.mark.parametrize("name", ["summary-per-kernel.txt", "summary-per-kernel.csv"])
def test_a_summary_gives_each_launch_its_kernels_average(name):
    report = open_report(str(DATA / "cases" / name))
    first = 2560 if name.endswith("txt") else 3730
    assert [(x.id, x.duration_ns) for x in report.launches()] == [*enumerate(3 * [first] + 2 * [4510])]
    assert "keeps only averages" in report.warnings[0]


def test_a_summary_past_the_limit_is_refused(saved):
    text = (DATA / "cases" / "summary-per-kernel.txt").read_text().replace("Invocations 3", "Invocations 3000000000")
    with pytest.raises(InputError, match="limit of 200,000 launches"):
        open_report(saved(text))


def test_a_summary_holds_what_its_report_does():
    stored = {launch.full_name: launch for launch in launches(sample("basic"))}
    for launch in launches(EXPORTS / "summary.csv"):
        assert launch.grid == stored[launch.full_name].grid
        assert launch.duration_ns in (None, pytest.approx(stored[launch.full_name].duration_ns, abs=5))


def printed_by_ncu(report, *options):
    command = [NCU, "--config-file", "off", "--import", sample(report), *options]
    return subprocess.run(command, capture_output=True, text=True, check=True, env=os.environ | {"LC_ALL": "C"}).stdout


def totals(found, with_ranges):
    durations = defaultdict(list)
    for launch in found:
        name = launch.full_name.replace("(int)", "")  # ncu leaves out the types of a template's arguments.
        durations[name, launch.grid, launch.ranges if with_ranges else ()].append(launch.duration_ns)
    return {key: len(group) for key, group in durations.items()}, {key: sum(group) for key, group in durations.items()}


@pytest.mark.skipif(not NCU, reason="NCUTUI_NCU is not set")
@pytest.mark.parametrize("form", [[], ["--csv"], ["--page", "raw"], ["--page", "raw", "--csv"]], ids=" ".join)
@pytest.mark.parametrize("mode", ["per-kernel", "per-gpu", "per-nvtx"])
def test_ncus_summaries_add_up_to_the_report(mode, form, saved):
    by_range = mode == "per-nvtx"
    stored = [launch for launch in launches(sample("zoo")) if launch.ranges or not by_range]
    path = saved(printed_by_ncu("zoo", "--print-summary", mode, *form))
    if mode == "per-gpu" and len(form) == 3:
        with pytest.raises(InputError, match="wrong columns"):
            open_report(path)
        return
    report = open_report(path)
    counts, times = totals(report.launches(), by_range)
    stored_counts, stored_times = totals(stored, by_range)
    assert counts == stored_counts
    assert times == pytest.approx(stored_times, abs=5)
    assert not report.warnings


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
@pytest.mark.parametrize(
    "name",
    [
        "two-ranks-text.log",
        "two-ranks-csv.log",
        "text-and-csv.log",
        "wrapped-header.txt",
        "tables-only-two.txt",
        "summary-per-kernel.txt",
        "summary-per-kernel.csv",
        "gui-raw.csv",
        "gui-raw-transposed.csv",
        "notebook-csv.ipynb",
    ],
)
def test_a_copy_saved_on_windows_reads_the_same(name, encoding, saved):
    original = DATA / "cases" / name
    assert contents(saved(original.read_text("utf-8-sig").replace("\n", "\r\n"), encoding)) == contents(original)
