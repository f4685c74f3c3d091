"""Metrics as columns of the overview, and of `summary`."""

import re

import pytest
from terminal import Terminal

from ncutui.metrics.titles import short_titles
from ncutui.screens.widgets.fuzzy import looseness
from ncutui.session.configuration import configuration_path, save_column, saved_columns
from support import needs_ncu_report, rows, run, sample, unpacked

REGISTERS = "launch__registers_per_thread"


@pytest.fixture
def registers(tmp_path):
    """Those of each launch of the zoo, as ncu-report reads them."""
    import ncu_report

    (tmp_path / "zoo.ncu-rep").write_bytes(unpacked("zoo"))
    launches = ncu_report.load_report(str(tmp_path / "zoo.ncu-rep")).range_by_idx(0)
    return [launch[REGISTERS].value() for launch in launches]


def last_column(terminal):
    return [int(value) for value in re.findall(r"^.{2} +#\d+ .* (\d+) *┃?$", terminal.text, re.MULTILINE)]


@needs_ncu_report
def test_a_metric_is_picked_sorted_kept_and_removed(registers):
    with Terminal(sample("zoo")) as terminal:
        terminal.wait_for("9 launches", gone=["reading"])
        terminal.type("2cregthr")
        terminal.wait_until(lambda: re.search(rf"›{REGISTERS} +Registers Per Thread", terminal.text))
        terminal.type("\roregisters\r")
        terminal.wait_until(lambda: last_column(terminal) == sorted(registers, reverse=True))
    assert saved_columns() == [REGISTERS]

    with Terminal(sample("zoo")) as terminal:
        terminal.wait_for("9 launches", gone=["reading"])
        terminal.press("2")
        terminal.wait_until(lambda: last_column(terminal) == registers)
        terminal.type(">>>>")
        terminal.wait_for("Verdict", "memory-bound")
        terminal.type("c\r")
        terminal.wait_until(lambda: saved_columns() == [])


def test_a_broken_configuration_costs_only_the_saving():
    configuration_path().write_text("[overview")
    with Terminal(sample("zoo"), size=(200, 24)) as terminal:
        terminal.wait_for("9 launches", "is not valid TOML", gone=["reading"])
        terminal.type("claunch__grid_size\r")
        terminal.wait_for("the columns are not saved", "launch__grid_size")
    assert configuration_path().read_text() == "[overview"


@needs_ncu_report
def test_summary_adds_each_metric_under_its_name(registers):
    options = "--metric", REGISTERS, "--metric", "launch__func_cache_config", "--metric", "absent"
    launches = rows("summary", sample("zoo"), "--by", "launch", *options)
    assert [row[REGISTERS] for row in launches] == registers
    assert {(row["launch__func_cache_config"], row["absent"]) for row in launches} == {("CachePreferNone", None)}

    result = run("summary", sample("zoo"), "--launch", 3, *options)
    header, row = result.stdout.splitlines()[1:3]
    assert (header.split()[-3], row.split()[-3]) == (REGISTERS, str(registers[3]))
    assert result.stderr.count("no launch has a value for") == 1


@pytest.mark.parametrize(
    ("options", "cause"), [(["--by=nvtx"], "--by kernel or launch"), (["--metric=kernel"], "has a key")]
)
def test_summary_refuses_what_has_no_place(options, cause):
    result = run("summary", sample("basic"), "--metric", REGISTERS, *options)
    assert result.returncode == 2 and cause in result.stderr


def test_whole_words_come_before_their_starts_and_those_before_any_letters():
    whole, starts, letters = (looseness(["regthr"], text) for text in ("regthr", "registers_thread", "texture_gather"))
    assert whole < starts < letters
    assert looseness(["regthr"], "thread_registers") is None


def test_columns_of_long_names_can_be_told_apart_at_80_columns():
    for reason in ("long_scoreboard", "short_scoreboard"):
        save_column(f"smsp__average_warps_issue_stalled_{reason}_per_issue_active.ratio")
    with Terminal(sample("zoo")) as terminal:
        terminal.wait_for("9 launches", gone=["reading"])
        terminal.wait_until(lambda: re.search(r" lon\S*board +sho\S*board", terminal.text))


def test_a_short_title_keeps_what_is_counted_and_what_tells_two_apart():
    sectors = "l1tex__t_sectors_pipe_lsu_mem_global_op_ld.sum"
    rollups = ["dram__bytes.sum", "dram__bytes.avg"]
    assert short_titles([REGISTERS, sectors, *rollups]) == ["registers_per_thread", "l1tex sectors_global_ld", *rollups]
