"""Our figures against what `ncu --import` prints."""

import csv
import itertools
import os
import shutil
import subprocess
from pathlib import Path

import pytest

from ncutui.model.section import BarChart, Table
from ncutui.readers import open_report
from ncutui.render.page import Drawing, Grid
from ncutui.render.sections import section_page
from support import corpus, unpacked
from support import rows as records

NCU = os.environ.get("NCUTUI_NCU") or shutil.which("ncu")
pytestmark = pytest.mark.skipif(not NCU, reason="ncu is not on PATH, and NCUTUI_NCU is not set")
SCALES = {"µs": 1e3, "ms": 1e6, "s": 1e9} | {
    prefix + unit: 1000**power for power, prefix in enumerate("KMGT", 1) for unit in ("B", "Hz", "inst", "sector")
}
REPORTS = ["zoo", "range", "graph", *corpus("h200/zoo-full*", "h200/triton*", "public/*.ncu-rep")]


@pytest.fixture(params=REPORTS)
def path(request, tmp_path):
    if Path(request.param).is_absolute():
        return request.param
    report = tmp_path / f"{request.param}.ncu-rep"
    report.write_bytes(unpacked(request.param))
    return str(report)


def printed(path, details):
    """The first launch's rows."""
    options = ["--csv", "--print-units", "base", "--print-details", details, "--launch-count", "1"]
    command = [NCU, "--config-file", "off", "--import", path, *options]
    result = subprocess.run(command, capture_output=True, text=True, env={**os.environ, "LC_ALL": "C"}, check=True)
    lines = itertools.dropwhile(lambda line: not line.startswith('"ID"'), result.stdout.splitlines())
    return [row for row in csv.DictReader(lines) if row["ID"] == "0" and row["Metric Name"]]


def same(digits, unit, theirs):
    theirs = theirs.partition(" (")[0].replace("no data", "–")
    try:
        scale = SCALES.get(unit.partition("/")[0], 1)
        return float(digits.replace(",", "")) * scale == pytest.approx(float(theirs), abs=0.0101 * scale)
    except ValueError:
        return digits == theirs


def test_header_tables_have_the_same_rows_and_values(path):
    launch, rows = open_report(path).launch(0), printed(path, "header")
    replayed_as_ranges = Path(path).stem in ("range", "graph")
    assert rows
    for section in (section for section in launch.sections if section.header):
        theirs = [row for row in rows if row["Section Name"] == section.title and "n/a" not in row["Metric Value"]]
        ours = [row for row in section_page(launch, section)[0].rows if str(row[2]) != "not collected"]
        if replayed_as_ranges:  # ncu then hides some metrics that it stored. We show them.
            ours = [row for row in ours if row[0] in {row["Metric Name"] for row in theirs}]
        assert sorted(label for label, _, _ in ours) == sorted(row["Metric Name"] for row in theirs)
        for label, digits, unit in ours:
            values = [row["Metric Value"] for row in theirs if row["Metric Name"] == label]
            assert any(same(digits, str(unit), value) for value in values), (label, digits, values)


def test_bars_and_breakdowns_have_the_same_labels_and_values(path):
    launch, rows = open_report(path).launch(0), printed(path, "all")
    compared = 0
    for section in launch.sections:
        for item in section.body:
            if isinstance(item, BarChart | Table) and not item.metrics[0].show_instances:
                page = section_page(launch, section._replace(header=(), body=(item,)))
                grid = next(
                    block.data if isinstance(block, Drawing) else block
                    for block in page
                    if isinstance(block, Drawing | Grid)
                )
                theirs = {
                    row["Metric Name"].removeprefix("Stall "): row["Metric Value"]
                    for row in rows
                    if row["Body Item Label"] == item.label and "n/a" not in row["Metric Value"]
                }
                ours = {label: digits for label, digits, _ in grid.rows if digits != "–"}
                assert sorted(ours) == sorted(theirs)
                assert [label for label in ours if not same(ours[label], "", theirs[label])] == []
                compared += len(ours)
    assert compared


def test_details_as_json_has_the_body_tables_that_ncu_prints(path):
    body = [record for record in records("details", path, "--launch", 0) if record["table"]]
    ours = {(record["table"], record["label"]): record["value"] for record in body if record["column"] is None}
    theirs = {(row["Body Item Label"], row["Metric Name"]): row["Metric Value"] for row in printed(path, "all")}
    breakdowns = [place for place in theirs if "Breakdown" in place[0] and "n/a" not in theirs[place]]
    assert set(breakdowns) <= ours.keys()
    shared = [place for place in ours.keys() & theirs.keys() if ours[place] is not None]
    assert shared and [place for place in shared if not same(str(ours[place]), "", theirs[place])] == []

    metrics = open_report(path).launch(0).metrics
    for cell in (record for record in body if record["table"] == "L1/TEX Cache" and record["name"]):
        assert cell["value"] == metrics.number(cell["name"])
