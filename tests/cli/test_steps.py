"""`ncutui diff A B C` and `diff --step`."""

import csv

import pytest

from support import CORPUS, needs_corpus, rows, run, sample

BEFORE, AFTER, ZOO = sample("before"), sample("after"), sample("zoo")
HEADER = "ID,Process ID,Kernel Name,Section Name,Metric Name,Metric Unit,Metric Value"


def exports(folder, *runs):
    """An export for each run, which is its kernels' times by name."""
    paths = []
    for number, times in enumerate(runs, 1):
        lines = [f'{id},1,"{name}",Times,gpu__time_duration.sum,ns,{ns}' for id, (name, ns) in enumerate(times.items())]
        paths.append(folder / f"v{number}.csv")
        paths[-1].write_text("\n".join([HEADER, *lines, ""]))
    return paths


def changes(steps):
    return [(step["step"], step["duration_ns"], step["change_pct"], step["total_change_pct"]) for step in steps]


def test_reports_of_one_kernel_each_are_its_steps_whatever_its_names(tmp_path):
    paths = exports(tmp_path, {"naive": 8000}, {"tiled": 2000}, {"padded": 1000})
    assert changes(rows("diff", *paths)) == [("A", 8000, None, None), ("B", 2000, -75, -75), ("C", 1000, -50, -87.5)]
    last_row = run("diff", *paths).stdout.splitlines()[-1]
    assert last_row.split()[:8] == ["C", "v3.csv", "padded", "1.00", "µs", "✓", "-50.0%", "8.00×"]
    assert run(paths[2], "--baseline", paths[0], "--baseline", paths[1]).stdout == run("diff", *paths).stdout


def test_two_such_reports_stay_unpaired_and_get_the_option_to_paste(tmp_path):
    result = run("diff", *exports(tmp_path, {"naive": 8000}, {"tiled<4, 2>": 2000}))
    assert "--pair 'naive=tiled<4, 2>'" in result.stderr
    assert "No kernel is in both runs" in result.stdout


def test_renamed_kernels_among_others_are_paired_by_name(tmp_path):
    paths = exports(tmp_path, {"v1": 800, "fill": 5}, {"v2": 400, "fill": 5}, {"v3": 100, "fill": 5})
    steps = rows("diff", *paths, "--pair", "v1=v2", "--pair", "v2=v3", "--top", 1)
    assert changes(steps) == [("A", 800, None, None), ("B", 400, -50, -50), ("C", 100, -75, -87.5)]


def test_a_step_and_its_undoing_mirror_each_other():
    _, fix, undoing = rows("diff", BEFORE, AFTER, BEFORE, "--kernel", "rotate")
    assert fix["findings_gone"] == undoing["findings_new"] == ["Shared load bank conflicts"]
    assert undoing["total_change_pct"] == pytest.approx(0, abs=1e-9)
    table = run("diff", BEFORE, AFTER, BEFORE, "--kernel", "rotate", "--format", "markdown").stdout
    assert "| Speedup | Registers | What changed |" in table


@needs_corpus
def test_the_gemm_steps_gain_what_was_measured():
    with (CORPUS / "ladders" / "ladders.tsv").open() as table:
        ladder = [row for row in csv.DictReader(table, delimiter="\t") if row["before"].startswith("sgemm")]
    kernels = [ladder[0]["before"], *(row["after"] for row in ladder)]
    _, *steps = rows("diff", CORPUS / "ladders" / "ladders.ncu-rep", *(f"--step={kernel}" for kernel in kernels))
    measured = [float(row["measured_gain_pct"]) for row in ladder]
    assert [-step["change_pct"] for step in steps] == pytest.approx(measured, abs=0.5)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([ZOO], "name a second profile"),
        ([ZOO, "--step=diverge"], "two or more kernels of one profile"),
        ([ZOO, ZOO, "--step=diverge", "--step=tiny"], "two or more kernels of one profile"),
        ([ZOO, "--step=diverge", "--step=absent"], "no kernel is named 'absent'"),
        ([BEFORE, AFTER, AFTER, "--fail-above=5"], "a gate takes two profiles"),
    ],
)
def test_mistakes_are_named(arguments, cause):
    result = run("diff", *arguments)
    assert result.returncode == 2 and cause in result.stderr


def test_a_stall_that_moved_has_ncus_name():
    for paths in ([BEFORE, AFTER], [BEFORE, BEFORE, AFTER]):
        assert "global memory (Long Scoreboard)" in run("diff", *paths, "--kernel", "brighten").stdout
