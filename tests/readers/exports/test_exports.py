"""Exports against the reports that ncu made them from."""

import csv
import io
import math
import re
from pathlib import Path

import pytest
from exported import EXPORTS, contents, launches, resaved, text_of

from ncutui.errors import InputError
from ncutui.model import Severity
from ncutui.model.units import unit_of
from ncutui.readers import open_report
from ncutui.render.links import plain_message
from support import CORPUS, corpus, needs_corpus, rows, run, sample

HEADER = '"ID","Process ID","Kernel Name","Section Name","Metric Name","Metric Unit","Metric Value"\n'
VARY_BY_VERSION = re.compile("compute_workload_analysis__|memory_workload_analysis__l2_compression")


def one_metric(*values, name="gpu__time_duration.sum", unit="us"):
    return HEADER + "".join(f'"{n}","1","k","","{name}","{unit}","{value}"\n' for n, value in enumerate(values))


def as_printed(value):
    """Two decimals, in a unit that keeps the value at 1 or more. Empty text prints as nothing."""
    return pytest.approx(value, rel=0.006, abs=0.006) if isinstance(value, int | float) else value or None


def assert_same_findings(exported, stored):
    def facts(finding):
        severity = Severity.INFO if finding.severity == Severity.OK else finding.severity  # Both print as INF.
        words = plain_message(finding.message).split()
        return finding.rule, finding.title, finding.section, severity, words, finding.speedup_scope

    ours, theirs = sorted(exported.findings, key=facts), sorted(stored.findings, key=facts)
    assert [*map(facts, ours)] == [*map(facts, theirs)]
    assert [x.speedup_pct for x in ours] == pytest.approx([x.speedup_pct for x in theirs], abs=0.005)


@pytest.mark.parametrize(
    ("export", "report", "count"),
    [
        ("basic.csv", "basic", 3),
        ("basic.txt", "basic", 3),
        ("basic-raw.csv", "basic", 3),
        ("basic-raw.txt", "basic", 1),
        ("names.txt", "basic", 1),
        ("zoo.csv", "zoo", 2),
        ("zoo.txt", "zoo", 2),
        ("range.csv", "range", 1),
    ],
)
def test_an_export_holds_what_its_report_does(export, report, count):
    exported, original = launches(EXPORTS / export), open_report(sample(report))
    assert len(exported) == count
    for ours in exported:
        theirs = original.launch(ours.id)
        for field in ("full_name", "function_name", "kind", "grid", "block", "stream", "ranges"):
            assert getattr(ours, field) == getattr(theirs, field)
        assert ours.process.pid == theirs.process.pid
        assert ours.duration_ns == pytest.approx(theirs.duration_ns, abs=5)
        for name, value, unit in ours.metrics.values():
            if not VARY_BY_VERSION.match(name):
                assert (value, unit) == (as_printed(theirs.metrics.value(name)), unit_of(name)), name
        if "raw" not in export:
            assert_same_findings(ours, theirs)


@pytest.mark.parametrize("export", ["zoo.csv", "zoo.txt", "basic-raw.csv"])
def test_sections_have_ncus_ids_titles_and_labels(export):
    stored = {section.id: section for section in open_report(sample("zoo")).launch(1).sections}
    sections = launches(EXPORTS / export)[1].sections
    assert {"SpeedOfLight", "LaunchStats", "Occupancy"} <= {section.id for section in sections}
    for section in sections:
        assert (section.title, section.extends) == (stored[section.id].title, stored[section.id].extends)
        assert {ref.label for ref in section.header} <= {ref.label for ref in stored[section.id].header}


def test_body_tables_keep_their_rows_and_name_the_stalls():
    [launch] = launches(EXPORTS / "tables.txt")
    stored = open_report(sample("zoo")).launch(0).metrics
    stalls = [name for name in launch.metrics if "issue_stalled" in name]
    assert len(stalls) > 15
    assert [*map(launch.metrics.value, stalls)] == pytest.approx([*map(stored.value, stalls)], abs=0.005)
    assert "Compute Throughput Breakdown" in [table.label for table in launch.sections[0].body]
    assert launch.findings[0].message.endswith("for potential reasons.")


def test_failed_counters_are_never_zero():
    failed = launches(EXPORTS / "crash.txt")[3]
    assert math.isnan(failed.metrics.value("gpu__time_duration.sum"))
    assert failed.duration_ns is None
    assert failed.metrics.value("launch__block_size") is None


def localised(text, point, thousands):
    def spell(match):
        return f"{int(match[1]):,}".replace(",", thousands) + (point + match[2] if match[2] else "")

    if text.startswith('"ID"'):
        return re.sub(r'(?<=")(\d+)(?:\.(\d+))?(?=",$)', spell, text, flags=re.MULTILINE)
    return re.sub(r"(?<=   )(\d+)(?:\.(\d+))?$", spell, text, flags=re.MULTILINE)


def with_noise(text):
    noise = ['say "hello', "1,2,3", "==PROF== Disconnected from process 7", "loss: 0.25"]
    return "step\n" * 20_000 + "".join(f"{line}\n{noise[n % 4]}\n" for n, line in enumerate(text.splitlines()))


SAVED_AS = {
    "us": lambda text: localised(text, ".", ","),
    "german": lambda text: localised(text, ",", "."),
    "french": lambda text: localised(text, ",", "\u202f"),
    "swiss": lambda text: localised(text, ".", "’"),
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "noise": with_noise,
    "ci-log": lambda text: re.sub("(?m)^", "2026-01-02T03:04:05.6789012Z ", text),
    "trimmed": lambda text: re.sub("(?m) +$", "", text).rstrip(),
}


@pytest.mark.parametrize("export", ["basic.csv", "basic.txt"])
@pytest.mark.parametrize("change", SAVED_AS)
def test_a_file_as_saved_reads_like_a_clean_one(export, change, saved):
    changed = SAVED_AS[change](text_of(export))
    assert changed != text_of(export)
    assert contents(saved(changed)) == contents(EXPORTS / export)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be"])
def test_a_byte_order_mark_names_the_encoding(encoding, saved):
    assert contents(saved("\ufeff" + text_of("basic.csv"), encoding)) == contents(EXPORTS / "basic.csv")


@pytest.mark.parametrize("export", ["zoo.csv", "basic-raw.csv"])
@pytest.mark.parametrize(("delimiter", "point"), [(",", "."), (";", ","), ("\t", ".")])
def test_a_csv_saved_again_by_a_spreadsheet(export, delimiter, point, saved):
    assert contents(saved(resaved(text_of(export), delimiter, point))) == contents(EXPORTS / export)


def test_output_that_runs_into_the_header(saved):
    assert contents(saved("working..." + text_of("basic.csv"))) == contents(EXPORTS / "basic.csv")


@pytest.mark.parametrize("export", ["basic.csv", "basic.txt", "basic-raw.csv"])
def test_appended_runs_follow_on(export, saved):
    assert [launch.id for launch in launches(saved(text_of(export) * 2))] == list(range(6))


def test_a_message_may_span_lines(saved):
    header = HEADER.rstrip() + ',"Rule Name","Rule Type","Rule Description"\n'
    [launch] = launches(saved(header + '"0","1","k","Mine","","","","MyRule","WRN","one\n\ntwo"\n'))
    [finding] = launch.findings
    assert (finding.rule, finding.severity, finding.message) == ("MyRule", Severity.WARNING, "one\n\ntwo")


@pytest.mark.parametrize("change", [str.upper, str.title])
def test_a_raw_header_may_have_changed_case(change, saved):
    header, rest = text_of("basic-raw.csv").split("\n", 1)
    durations = [launch.duration_ns for launch in launches(EXPORTS / "basic-raw.csv")]
    assert all(durations) and [x.duration_ns for x in launches(saved(f"{change(header)}\n{rest}"))] == durations


def test_columns_may_be_in_any_order(saved):
    out = io.StringIO()
    csv.writer(out).writerows(row[::-1] for row in csv.reader(io.StringIO(text_of("basic-raw.csv"))))
    assert [x.metrics for x in launches(saved(out.getvalue()))] == [
        x.metrics for x in launches(EXPORTS / "basic-raw.csv")
    ]


def test_unknown_labels_are_named_after_their_section_and_all_kept(saved):
    [launch] = launches(saved(HEADER + '"0","1","k","My Section","Hit %","%","5"\n' * 3))
    assert list(launch.metrics) == ["my_section__hit_pct", "my_section__hit_pct_2", "my_section__hit_pct_3"]


def test_a_folded_address_is_joined_again(saved):
    address = "(https://example.org/" + "a" * 100 + ")"
    lines = ["  k(), Context 1", "    Section: Mine", "    OPT   See", f"           {address[:109]}"]
    [launch] = launches(saved("\n".join([*lines, f"          {address[109:]} now", ""])))
    assert launch.findings[0].message == f"See {address} now"


def test_an_old_log(saved):
    rule = f"    {'-' * 20} {'-' * 15} {'-' * 12}"
    table = [
        ("Memory [%]", "%", "84,58"),
        ("SM Frequency", "cycle/nsecond", "1,25"),
        ("Duration", "msecond", "1 010,55"),
        ("l1tex__t_sectors_loo", "sector", "4 096"),
        ("kup_hit.sum", "", ""),
    ]
    lines = ["  scale(float*), 2020-Oct-30 17:40:42, Context 1, Stream 7", "    Section: GPU Speed Of Light", rule]
    lines += [f"    {label:<20} {unit:>15} {value:>12}" for label, unit, value in table]
    [launch] = launches(saved("\n".join([*lines, rule, "    WRN   Mind the", "          gap.", ""])))
    assert (launch.full_name, launch.grid, launch.stream) == ("scale(float*)", None, 7)
    assert [*launch.metrics.values()] == [
        ("gpu__compute_memory_throughput.avg.pct_of_peak_sustained_elapsed", 84.58, "%"),
        ("gpc__cycles_elapsed.avg.per_second", 1.25e9, "hz"),
        ("gpu__time_duration.sum", 1_010_550_000, "ns"),
        ("l1tex__t_sectors_lookup_hit.sum", 4096, "sector"),
    ]
    assert [(found.severity, found.message) for found in launch.findings] == [(Severity.WARNING, "Mind the gap.")]


@pytest.mark.parametrize(
    ("printed", "unit", "value", "base"),
    [
        ("23 111 929,56", "cycle", 23111929.56, "cycle"),
        ("1,23,456.50", "inst", 123456.5, "inst"),
        ("1,67772E+07", "thread", 16777200, "thread"),
        ("1.5", "second", 1.5e9, "ns"),
        ("2.27", "Tbyte/s", 2.27e12, "byte/s"),
        ("3.5", "Gbyte/second", 3.5e9, "byte/s"),
        ("4.25", "sector/ns", 4.25e9, "sector/s"),
        ("2.61", "%/Kbyte", 2610, "%/byte"),
        ("2.61 (0: 0.10; 512: 0.10)", "%", 2.61, "%"),
        ("(!) n/a", "%", None, "%"),
        ("19,840", "ns", 19840, "ns"),
        ("19.840", "ns", 19840, "ns"),
    ],
)
def test_values_come_in_base_units(printed, unit, value, base, saved):
    [launch] = launches(saved(one_metric(printed, name="some__metric.sum", unit=unit)))
    assert launch.metrics["some__metric.sum"][1:] == (value, base)


def test_a_number_that_reads_both_ways_is_not_guessed(saved):
    path = saved(one_metric("12", "1,234"))
    with pytest.raises(InputError, match=r"'1,234' on line 3 .* --decimal point or --decimal comma"):
        open_report(path)
    assert launches(path, decimal="comma")[1].duration_ns == 1234
    assert [row["duration_ns"] for row in rows("summary", path, "--decimal", "point")] == [1_246_000]


def test_the_files_own_numbers_outrank_the_flag(saved):
    assert launches(saved(one_metric("1,234", "2.50")), decimal="comma")[0].duration_ns == 1_234_000


def test_mixed_marks_are_named(saved):
    with pytest.raises(InputError, match=r"mixes '2\.50' on line 3 with '3,20' on line 4"):
        open_report(saved(one_metric("1,234", "2.50", "3,20")))


def test_a_number_turned_into_a_date_is_unknown_and_reported(saved):
    report = open_report(saved(one_metric("03. Feb")))
    assert report.launch(0).duration_ns is None
    assert "'03. Feb' on line 2" in report.warnings[0]


@pytest.mark.parametrize("export", ["basic.csv", "basic.txt"])
def test_a_cut_value_is_left_out_and_reported(export, saved):
    text = text_of(export)
    last_duration = [*re.finditer(r"Duration.*?\d+\.", text)][-1]
    report = open_report(saved(text[: last_duration.end() - 1]))
    assert [launch.duration_ns is None for launch in report.launches()] == [False, False, True]
    assert report.incomplete
    assert "cut short" in report.warnings[0]


def test_an_error_in_the_log_is_passed_on_as_damage(saved):
    report = open_report(saved("==ERROR== LaunchFailed\n" + text_of("basic.csv")))
    assert "LaunchFailed" in report.warnings[0]
    assert report.incomplete


def test_text_is_inert(saved):
    [launch] = launches(saved(HEADER + '"0","1","k\x1b]0;x\x07","S\x9b","L\x07","u\x07","5"\n'))
    [section] = launch.sections
    assert (launch.full_name + section.title + section.header[0].label + section.header[0].unit).isprintable()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (text_of("source.csv"), "ncu's source page"),
        (text_of("session.csv"), "ncu's session page"),
        (HEADER, "no whole row"),
        (
            "==PROF== Connected\n==ERROR== ERR_NVGPUCTRPERM - no\n==ERROR== Failed\n",
            r"failed \(ERR_NVGPUCTRPERM - no\)",
        ),
        ("==WARNING== No kernels were profiled.\n", "profiled no kernel"),
        ("==PROF== Connected\n==PROF== Report: /runs/a.ncu-rep\n", "went to /runs/a.ncu-rep"),
        ("==PROF== Connected to process 1\n", "ended before"),
        ("NVIDIA Tegra Profiler Report 2025@1", "Nsight Systems report"),
        ("Time (%),Total Time (ns),Instances\n", "nsys stats"),
        ("PK\x03\x04", "save the sheet as CSV"),
        ("name,age\nAda,36\n", "not a report"),
        ("\0\1\2" * 999, "not a report"),
    ],
    ids=lambda text: text[:20].encode("unicode_escape").decode(),
)
def test_other_files_are_named_for_what_they_are(text, message, saved):
    with pytest.raises(InputError, match=message):
        open_report(saved(text))


def test_a_pipe_from_ncu():
    result = run("summary", "-", "--format", "csv", input=with_noise(text_of("basic.txt")))
    assert result.returncode == 0
    assert "copy_strided" in result.stdout.splitlines()[1]


@pytest.mark.parametrize("path", corpus("exports/details*", "exports/raw*", "exports/full-*"))
def test_corpus_exports_match_their_report(path):
    stored = launches(CORPUS / "h200" / ("zoo-full.ncu-rep" if "full-" in path else "zoo-basic.ncu-rep"))
    exported = launches(path)
    assert [(x.id, x.function_name, x.grid) for x in exported] == [(x.id, x.function_name, x.grid) for x in stored]
    assert [x.duration_ns for x in exported] == pytest.approx([x.duration_ns for x in stored], abs=5)
    if "details" in Path(path).name:
        for ours, theirs in zip(exported, stored, strict=True):
            assert_same_findings(ours, theirs)


@needs_corpus
@pytest.mark.parametrize(
    ("name", "count", "first_ns"),
    [("chosen-metrics.csv", 48, 19_840), ("details.csv", 1, 21_058_944), ("log.txt", 3, 1_450_000)],
)
def test_other_peoples_exports(name, count, first_ns):
    found = launches(CORPUS / "exports" / f"public-{name}")
    assert (len(found), found[0].duration_ns) == (count, first_ns)
