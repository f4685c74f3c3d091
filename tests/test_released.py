"""What releases have promised. Entries may be added here, but never changed or removed."""

import inspect

import click
import pytest

import ncutui
from ncutui.analysis import rule as rule_api
from ncutui.cli import main
from support import needs_ncu_report, rows, run, sample

# `=` takes a value, and `*` may repeat.
PRINTING = "--format= --ascii"
READING = f"--launch=* --kernel= --min-speedup= --filter= --rules=* --decimal= {PRINTING}"
RUNNING = f"--folder= --env=* --build= --via= --ncu= --baseline= --source-dir=* {READING}"
FLAGS = {
    "explore": f"--sample= --baseline=* --source-dir=* {READING}",
    "summary": f"--by= {READING}",
    "details": f"--source-dir=* {READING}",
    "findings": f"--source-dir=* {READING}",
    "metrics": f"--group=* {READING}",
    "source": f"--sass --source-dir=* {READING}",
    "diff": f"--pair=* --fail-above= --source-dir=* {READING}",
    "profile": f"--preset= --group=* {RUNNING}",
    "proton": f"--mode= --data= --python= {RUNNING}",
    "doctor": f"--via= --ncu= {PRINTING}",
}
CHOICES = {
    ("explore", "--sample"): "zoo before after basic",
    ("summary", "--by"): "kernel launch",
    ("summary", "--format"): "text json csv markdown",
    ("summary", "--decimal"): "point comma",
    ("metrics", "--group"): "compute roofline memory occupancy instruction scheduler branch",
    ("proton", "--data"): "tree trace",
}

FIGURES = "duration_ns share_pct speedup_pct likely_gain_pct compute_pct memory_pct verdict"
LIMITS = "likely_gain_low_pct likely_gain_high_pct floor_ns floor_reason"
LAUNCH = "report launch kernel"
COUNTS = "samples executed excessive_sectors excessive_wavefronts markers"
KEYS = {
    "summary": f"kernel full_name launches {FIGURES} {LIMITS}",
    "summary --by launch": f"{LAUNCH} full_name {FIGURES} grid block nvtx {LIMITS}",
    "details": f"{LAUNCH} section label name value unit",
    "metrics": f"{LAUNCH} name value unit",
    "metrics --group memory": f"{LAUNCH} name value unit group label",
    "findings": f"{LAUNCH} origin rule title severity message speedup_pct speedup_scope likely_gain_pct "
    "likely_reason focus_metrics kind likely_gain_low_pct likely_gain_high_pct saved_ns file line offset",
    "source": f"{LAUNCH} file line text {COUNTS}",
    "source --sass": f"{LAUNCH} file line text offset sass {COUNTS}",
}
DIFF_KEYS = (
    "kernel status before_ns after_ns change_pct before_launches after_launches before_spread_pct after_spread_pct "
    "before_cycles after_cycles before_full_name after_full_name shapes"
)
SHAPE_KEYS = "before_grid before_block after_grid after_block before_ns after_ns change_pct"
RULES = "compute-vs-memory uncoalesced-global bank-conflicts divergence small-grid occupancy fp64 local-memory"
KINDS = (
    "coalescing bank-conflicts divergence grid occupancy fp64 local-memory reuse vectorize atomics barriers pipelining "
    "math tensor-cores debug-build floor compression stall capture other"
)

# Types that rules may build by position, so their fields keep this order.
FIELDS = {
    "Finding": "origin rule title severity message section speedup_pct speedup_scope focus_metrics tables markers",
    "FindingTable": "title columns rows addresses",
    "FocusMetric": "name value severity hint",
    "Gain": "pct reason",
    "Marker": "text severity address file line",
    "Relief": "work instructions loads warps evens_out barriers",
}
A_RULE = """
from ncutui.analysis.rule import FindingTable, FocusMetric, Gain, Marker, Relief, Severity, rule

@rule("first", requires=["launch__grid_size"], optional=["no__such.sum"], ncu_option="--set basic", kernels_only=True)
def first(subject):
    subject.share({"blocks": subject["launch__grid_size"], "absent": subject.get("no__such.sum")})
    yield subject.finding("Given", "", gain=Gain(20, "so"))

@rule("second", parents=["first"], section="LaunchStats")
def second(subject):
    launch = subject.launch
    units = ["DRAM", "L2", "L1", "FP32", "FP64", "ALU", "SFU", "LSU", "tensor"]
    yield subject.finding(
        f"{launch.function_name} {launch.full_name} {launch.grid} {launch.block}",
        f"{subject.parent('first')} {len(launch.metrics.instances('inst_executed').values) > 0}",
        Severity.WARNING,
        gain=subject.gain(Relief(dict.fromkeys(units, 0.5), 0.5, 0.5, 2)),
        speedup_pct=12,
        speedup_scope="global",
        focus_metrics=[FocusMetric("launch__grid_size", 1, "high", "hint")],
        tables=[FindingTable("title", ("column",), ((1,),))],
        markers=[Marker("text", Severity.INFO, None, "a.cu", 1)],
    )
"""


def options_of(command):
    return [each for each in main.get_command(None, command).params if isinstance(each, click.Option)]


def parameters_of(function):
    return [name for name in inspect.signature(function).parameters if name != "self"]


@pytest.mark.parametrize("command", FLAGS)
def test_flags(command):
    offered = {
        name + "=" * (not option.is_flag) + "*" * option.multiple
        for option in options_of(command)
        for name in option.opts
    }
    offered |= {flag.removesuffix("*") for flag in offered}  # One that may repeat may still be given once.
    assert set(FLAGS[command].split()) <= offered


@pytest.mark.parametrize(("command", "flag"), CHOICES)
def test_choices(command, flag):
    (option,) = [option for option in options_of(command) if flag in option.opts]
    assert set(CHOICES[command, flag].split()) <= set(option.type.choices)


@needs_ncu_report
@pytest.mark.parametrize("command", KEYS)
def test_json_keys_and_the_order_of_csv_columns(command):
    promised = KEYS[command].split()
    arguments = [*command.split(), sample("no-rules"), "--launch", 0]
    assert set(promised) <= set(rows(*arguments)[0])
    header = run(*arguments, "--format", "csv").stdout.splitlines()[0].split(",")
    assert header[: len(promised)] == promised


def test_json_keys_of_diff_and_doctor():
    pair = rows("diff", sample("before"), sample("after"))[0]
    assert list(pair)[: len(DIFF_KEYS.split())] == DIFF_KEYS.split()
    assert set(SHAPE_KEYS.split()) <= set(pair["shapes"][0])
    checks = run("doctor", "--ncu", "/absent/ncu", "--format", "csv").stdout
    assert checks.startswith("subject,status,detail,advice")


def test_the_names_of_rules():
    found = {row["rule"] for name in ("zoo", "pairs") for row in rows("findings", sample(name))}
    assert set(RULES.split()) <= found


def test_python_names():
    assert issubclass(ncutui.InputError, Exception)
    assert parameters_of(ncutui.open)[:4] == ["paths", "rules", "source_dirs", "decimal"]
    with ncutui.open(sample("basic")) as profile:
        methods = {
            "kernels": "where",
            "launches": "where",
            "metrics": "launch where",
            "findings": "launch where",
            "source": "launch where sass",
            "close": "",
        }
        for name, parameters in methods.items():
            assert parameters_of(getattr(profile, name))[: len(parameters.split())] == parameters.split()


@pytest.mark.parametrize("name", FIELDS)
def test_types_for_rules(name):
    promised = FIELDS[name].split()
    assert list(getattr(rule_api, name)._fields[: len(promised)]) == promised


def test_a_rule_that_uses_all_that_is_documented(tmp_path):
    assert set(rule_api.Severity.__members__) >= {"INFO", "OK", "OPTIMIZATION", "WARNING", "ERROR"}
    assert inspect.isclass(rule_api.Subject)
    (tmp_path / "mine.py").write_text(A_RULE)
    found = rows("findings", sample("zoo"), "--launch", 1, "--rules", tmp_path / "mine.py")
    first, second = (next(row for row in found if row["rule"] == name) for name in ("first", "second"))
    assert (first["likely_gain_pct"], first["likely_reason"]) == (20, "so")
    assert second["title"].startswith("copy_strided copy_strided") and second["severity"] == "warning"
    assert second["message"].endswith("'absent': None} True")
    assert 40 < second["likely_gain_pct"] < 80  # Every unit's work is halved, and the latency quartered.
    assert (second["speedup_pct"], second["speedup_scope"]) == (12, "global")
    assert second["focus_metrics"] == [{"name": "launch__grid_size", "value": 1, "severity": "high", "hint": "hint"}]


def test_kinds_of_finding():
    assert set(KINDS.split()) <= {kind.value for kind in rule_api.Kind}
