"""`--top`, `--fields` and `metrics --name`."""

import json
import shutil

import pytest
from click.testing import CliRunner

from ncutui.cli import main
from support import needs_ncu_report, sample

ZOO = sample("zoo")
COMMANDS = [
    ["summary", ZOO],
    ["summary", ZOO, "--by", "launch"],
    ["explore", ZOO],
    ["advise", sample("basic")],
    ["details", ZOO, "--launch", "1"],
    ["findings", ZOO, "--launch", "1"],
    ["metrics", ZOO],
    ["metrics", ZOO, "--group", "memory"],
    ["metrics", ZOO, "--name", "launch__*"],
    pytest.param(["source", ZOO, "--launch", "1"], marks=needs_ncu_report),
    ["diff", sample("before"), sample("after")],
]


def invoke(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


def printed(*arguments):
    result = invoke(*arguments)
    assert result.exit_code == 0, result.stderr
    return result.stdout


def rows(*arguments):
    return json.loads(printed(*arguments, "--format", "json"))


@pytest.mark.parametrize("command", COMMANDS)
def test_every_format_has_just_the_chosen_rows_and_fields(command):
    whole = rows(*command, "--top", 2)
    last = list(whole[0])[-1]
    narrowed = [*command, "--top", 2, "--fields", f"{last},kernel"]
    assert len(whole) == 2
    assert [list(row.items()) for row in rows(*narrowed)] == [
        [(last, row[last]), ("kernel", row["kernel"])] for row in whole
    ]
    assert printed(*narrowed, "--format", "csv").splitlines()[0] == f"{last},kernel"
    header, *lines = printed(*narrowed).splitlines()
    assert header.split() == [last, "kernel"] and len(lines) == 2
    assert len(printed(*narrowed, "--format", "markdown").splitlines()) == 4


@pytest.mark.parametrize("command", COMMANDS)
def test_top_shortens_the_text(command):
    assert 0 < len(printed(*command, "--top", 1)) < len(printed(*command))


@pytest.mark.parametrize("command", ["details", "metrics", pytest.param("source", marks=needs_ncu_report)])
def test_the_top_rows_of_several_reports_name_their_report(command, tmp_path):
    shutil.copy(sample("before"), tmp_path)
    assert "before.ncu-repz" not in printed(command, tmp_path, "--top", 1)
    shutil.copy(sample("after"), tmp_path)
    assert ".ncu-repz" in printed(command, tmp_path, "--top", 1)


def test_an_unknown_field_is_answered_with_the_known_ones():
    result = invoke("summary", ZOO, "--fields", "kernel,time")
    assert (result.exit_code, result.stdout) == (2, "")
    assert "no field 'time'" in result.stderr and "duration_ns" in result.stderr


@needs_ncu_report
@pytest.mark.parametrize(
    ("command", "key"),
    [
        (["summary", ZOO], "duration_ns"),
        (["summary", ZOO, "--by", "launch"], "duration_ns"),
        (["findings", ZOO], "saved_ns"),
        (["source", ZOO, "--launch", 1], "samples"),
    ],
)
def test_the_top_rows_are_the_largest(command, key):
    largest = sorted((row[key] or 0 for row in rows(*command)), reverse=True)
    assert [row[key] for row in rows(*command, "--top", 3)] == largest[:3]


def test_the_top_findings_of_a_launch_share_its_heading():
    text = printed("findings", ZOO, "--kernel", "tiny_grid|copy_strided", "--top", 4)
    assert (text.count("tiny_grid #8"), text.count("copy_strided #1"), text.count("OPT  ")) == (1, 1, 4)


def test_metrics_by_name():
    every = rows("metrics", ZOO, "--launch", 1)
    named = rows("metrics", ZOO, "--launch", 1, "--name", "launch__grid_dim_?", "--name", "gpu__time_duration.sum")
    assert [row["name"] for row in named] == [*(f"launch__grid_dim_{axis}" for axis in "xyz"), "gpu__time_duration.sum"]
    assert all(row in every for row in named)
    result = invoke("metrics", ZOO, "--name", "launch__grid_size,absent*")
    assert result.stderr == "ncutui: warning: no metric matches 'absent*'\n"
