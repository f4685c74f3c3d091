"""The gate as a CI job runs it, and the comment that it leaves."""

import json
import re

import pytest
from benchmarks import gate as benchmark
from click.testing import CliRunner

from ncutui.cli import main
from support import DATA, ROOT, sample

SLOW, FAST, BASIC = sample("before"), sample("after"), sample("basic")
CASES = DATA / "cases"
HEADER = '"ID","Kernel Name","Block Size","Grid Size","Section Name","Metric Name","Metric Unit","Metric Value"\n'


def invoke(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


def case(name):
    return [CASES / f"gate-{name}-{side}.csv" for side in ("before", "after")]


def comment(*arguments):
    """What a pull request shows at once, and what it folds."""
    shown, _, folded = invoke("diff", *arguments, "--format", "markdown").stdout.partition("<details>")
    return shown, folded


def export(path, launches):
    lines = [
        f'"{number}","{name}","(32, 1, 1)","({blocks}, 1, 1)","Metrics","gpu__time_duration.sum","ns","{time}"\n'
        for number, (name, blocks, time) in enumerate(launches)
    ]
    path.parent.mkdir(exist_ok=True)
    path.write_text(HEADER + "".join(lines))
    return path


@pytest.fixture(scope="module")
def recorded(tmp_path_factory):
    return benchmark.unpack(benchmark.ARCHIVE, tmp_path_factory.mktemp("runs"))


def test_the_manuals_recipe_on_real_runs(recorded):
    assert benchmark.RECIPE in (ROOT / "docs" / "comparing.md").read_text(encoding="utf-8")
    assert benchmark.tally(recorded, 3, benchmark.RECIPE, draws=3) == (0, 6, 21, 21)


def test_repeated_runs_give_intervals(recorded):
    solver = recorded["solver"]
    result = benchmark.compare(solver["unchanged"][:5], solver["react"][:3], "")
    rows = {row["kernel"]: row for row in json.loads(result.stdout)}
    assert 8 < rows["react"]["change_low_pct"] < rows["react"]["change_pct"] < rows["react"]["change_high_pct"] < 11
    assert (rows["react"]["beyond_noise"], rows["smooth"]["beyond_noise"]) == (True, False)


def test_the_page_of_repeated_runs_is_per_run(tmp_path):
    for side, times in {"before": (990, 1000, 1010), "after": (2000, 2000)}.items():
        for run, time in enumerate(times):
            export(tmp_path / side / f"{run}.csv", [("k", 1, time), ("k", 1, time), ("other", 1, 1000)])
    shown = " ".join(invoke("diff", tmp_path / "before", tmp_path / "after").stdout.split())
    assert shown.startswith("before (3 reports) → after (2 reports)")
    assert "Total time of a run: 3.00 µs → 5.00 µs ✗ +66.7% (95% interval" in shown
    assert "k (2 launches a run) 1.00 µs 2.00 µs ✗ +100.0% +95.0 to +105.0%" in shown


def test_the_comment_starts_with_the_verdict_and_its_causes():
    shown, folded = comment(FAST, SLOW, "--fail-above", 400)
    assert shown.splitlines()[0] == "## ✗ Performance gate failed"
    assert shown.splitlines()[2].startswith("✗ brighten is 589")
    assert "Uncoalesced global access" in shown and "rotate" not in shown
    assert "rotate" in folded and folded.endswith("</details>\n")


def test_the_comment_leaves_out_what_ncu_says_of_every_kernel():
    shown, _ = comment(FAST, SLOW, "--fail-above", 5)
    assert "new   Small grid" in shown and "Imbalance" not in shown and "Stalls" not in shown


def test_the_manuals_budgets_can_be_checked():
    manual = (ROOT / "docs" / "comparing.md").read_text(encoding="utf-8")
    budgets = re.findall(r"\| `'(.+)'` \|", manual)
    result = invoke("summary", FAST, *(f"--fail-if={budget.replace('gemm', 'rotate')}" for budget in budgets))
    assert (len(budgets), result.exit_code, result.stderr) == (4, 0, "")


def test_the_comment_names_a_new_kernel_that_broke_the_total():
    shown, _ = comment(*case("replaced"), "--fail-total-above", 5)
    assert "| gather_rows | 1 | 507 µs |" in shown and "92.2 µs → 549 µs" in shown
    assert "Limits: 5% for the total." in shown
    assert "| gather_rows |" in comment(*case("replaced"))[0]


def test_the_comment_on_one_kernel_folds_its_metrics():
    shown, folded = comment(SLOW, FAST, "--kernel", "rotate")
    assert "What moved most" in folded and "What moved most" not in shown


def test_a_least_change_without_its_limit_is_warned_of():
    assert "does nothing without --fail-above" in invoke("diff", BASIC, BASIC, "--ignore-below=1us").stderr


def test_the_comment_of_a_pass_folds_every_kernel():
    shown, folded = comment(SLOW, FAST, "--fail-total-above", 5)
    assert shown.startswith("## ✓ Performance gate passed\n") and "brighten" not in shown and "brighten" in folded
    assert comment(SLOW, FAST)[0].startswith("## 3 kernels paired: 3 faster\n")
    assert comment(SLOW, FAST, "--fail-if", "brighten")[0].startswith("## ✗ Performance gate failed\n")


def test_an_unreadable_run_is_no_pass(tmp_path):
    before = export(tmp_path / "before.csv", [("k", 1, 1000)])
    export(tmp_path / "after" / "1.csv", [("k", 1, 1000)])
    (tmp_path / "after" / "2.csv").touch()
    result = invoke("diff", before, tmp_path / "after", "--fail-above", 5, "--format", "markdown")
    assert result.exit_code == 2 and result.stdout.startswith("## ✗ Performance gate undecided")
    result = invoke("diff", before, tmp_path / "after", "--fail-above=-1", "--format", "markdown")
    assert result.exit_code == 1 and result.stdout.startswith("## ✗ Performance gate failed")


def test_a_comment_on_hundreds_of_kernels_can_be_posted(tmp_path):
    def launches(time):
        name = "</details>@everyone_in_a_long_name_for_a_kernel_that_a_compiler_made"
        return [(f"{name}{kernel}", blocks, time) for kernel in range(200) for blocks in range(1, 9)]

    paths = export(tmp_path / "before.csv", launches(1000)), export(tmp_path / "after.csv", launches(2000))
    shown, folded = comment(*paths, "--fail-above", 5)
    assert len(shown) < 4000 and len(shown + folded) < 65_536
    assert "@everyone" not in shown + folded and folded.count("</details>") == 2


@pytest.mark.parametrize(
    ("options", "reason"),
    [
        (["--fail-if=launch__grid_size<2"], "tiny_grid matches 'launch__grid_size<2' in launch 8, with 1"),
        (["--fail-if=time>1s", "--fail-if=time>400us"], "tiny_grid matches 'time>400us' in launch 8"),
        (["--fail-if=time<33us", "--top=1", "--format=json"], "advance_aos matches"),
        (["--fail-if=launch__absent>1"], "no launch has a value for launch__absent"),
        (["--fail-if=time>1s", "--kernel=absent"], "no launch is selected"),
        (["--fail-if=launch__grid_size<1"], None),
        (["--fail-if=time>400us", "--filter=-tiny_grid"], None),
    ],
)
def test_budgets_of_one_report(options, reason):
    result = invoke("summary", sample("zoo"), *options)
    assert result.exit_code == (1 if reason else 0) and result.stdout
    assert f"failed: {reason}" in result.stderr if reason else not result.stderr


def test_the_total_of_two_kernels_in_one_report():
    def status(pair):
        return invoke("diff", BASIC, BASIC, "--pair", pair, "--fail-total-above", 100).exit_code

    assert (status("coalesced=strided"), status("strided=coalesced")) == (1, 0)


@pytest.mark.parametrize(("least", "status"), [("130ns", 1), ("0.14us", 0), ("1 µs", 0), ("0", 1)])
def test_the_least_change_takes_a_unit(least, status):
    assert invoke("diff", *case("tiny-kernel"), "--fail-above", 5, "--ignore-below", least).exit_code == status


@pytest.mark.parametrize(
    ("option", "cause"),
    [
        ("--ignore-below=5", "as in 1us"),
        ("--ignore-below=-1us", "as in 1us"),
        ("--fail-total-above=inf", "must be a number"),
        ("--fail-if=", "takes a filter"),
        ("--fail-if=regs>64", "cannot compare 'regs'"),
    ],
)
def test_bad_limits_are_explained(option, cause):
    result = invoke("diff", BASIC, BASIC, option)
    assert result.exit_code == 2 and cause in result.stderr


@pytest.mark.parametrize("options", [[], ["--format=json"], ["--format=markdown"], ["--fields=kernel"]])
def test_every_format_warns_of_times_that_were_measured_differently(options):
    result = invoke("diff", sample("triton"), DATA / "proton" / "pcsampling.hatchet", *options)
    assert result.output.count("Times are measured differently") == 1


@pytest.mark.parametrize(
    ("budget", "status"),
    [
        ("rotat_e time>1s", 1),
        ("nvtx:absent time>1s", 1),
        ("rotate time>1s", 0),
        ("verdict:absent time>1us", 0),
        ("absent", 0),
    ],
)
def test_a_limit_for_what_did_not_run_is_no_pass(budget, status):
    result = invoke("summary", FAST, "--fail-if", budget)
    assert (result.exit_code, "was not checked" in result.stderr) == (status, bool(status))


def test_a_limit_needs_the_metric_of_its_own_kernel(tmp_path):
    path = export(tmp_path / "run.csv", [("timed", 1, 1000), ("crashed", 1, "nan")])
    result = invoke("summary", path, "--fail-if", "crashed time>1ms")
    assert result.exit_code == 1 and "no such launch has a value for time" in result.stderr
