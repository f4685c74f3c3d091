from dataclasses import replace

import pytest
from click.testing import CliRunner

from ncutui.analysis.kernel.stalls import explain_stall
from ncutui.cli.commands.metrics import GROUP_NAMES
from ncutui.cli.main import main
from ncutui.metrics.groups import GROUPS, with_groups
from ncutui.model import DURATION_METRIC, Launch, Metric, MetricTable, Section
from ncutui.readers import open_report
from support import rows, sample


@pytest.fixture(scope="module")
def strided():
    return open_report(sample("no-rules")).launch(0)


def test_derived_metrics_are_added_and_real_sections_kept(strided):
    launch, stored = with_groups(strided), strided.metrics.number
    assert launch.metrics["dram__bytes.sum"][1:] == (
        stored("dram__bytes_read.sum") + stored("dram__bytes_write.sum"),
        "byte",
    )
    assert launch.metrics.number("ncutui__global_load_sectors_per_request") == 32
    assert launch.metrics.number("ncutui__local_load_sectors_per_request") is None
    assert launch.sections == strided.sections


def test_groups_stand_in_for_a_lone_catch_all_section(strided):
    launch = with_groups(replace(strided, load_sections=lambda: (Section("section0", "All"),)))
    assert [section.id for section in launch.sections] == [*GROUP_NAMES, "section0"] == [*GROUPS, "section0"]
    assert launch.metrics["smsp__sass_inst_executed_op_memory_8b.sum"].value is None


def test_a_duration_alone_makes_no_group():
    assert with_groups(Launch(0, "k", MetricTable([Metric(DURATION_METRIC, 1, "ns")]))).sections == ()


def test_the_command_lists_what_is_stored(strided):
    result = CliRunner().invoke(main, ["metrics", sample("no-rules"), "--launch", "0"])
    assert [line.split()[0] for line in result.stdout.splitlines()[1:]] == sorted(strided.metrics)


def test_the_command_gives_a_group_with_null_for_what_is_missing():
    values = {
        row["name"]: row["value"] for row in rows("metrics", sample("no-rules"), "--launch", 0, "--group", "memory")
    }
    assert values["l1tex__t_requests_pipe_lsu_mem_global_op_ld.sum"] == 2**24 / 32
    assert values["smsp__sass_inst_executed_op_memory_8b.sum"] is None


def test_every_stall_of_a_report_is_explained(strided):
    names = [name for name in strided.metrics if "warps_issue_stalled_" in name and not name.startswith("group:")]
    assert len(names) > 40
    assert [name for name in names if "manual" in explain_stall(name).sentence] == []
    assert explain_stall("long_scoreboard").phrase == "waiting for global memory"
    assert explain_stall("new_reason").phrase == "new reason"
