"""The command line that ncu is given."""

import re
import shlex
from pathlib import Path
from subprocess import check_output

import pytest

from ncutui.errors import InputError
from ncutui.profiling import NcuRequest, Run, ncu, parse_environment, split_words
from ncutui.profiling.ncu_options import split_command
from support import NCU, needs_ncu


@pytest.fixture
def prepare(script):
    path = script("bin/ncu", "")
    return lambda options="", program=("./app",), **fields: Run(
        NcuRequest(program, options=split_words(options), **{"ncu": path, **fields})
    )


def settings(run):
    words = shlex.join(run.command[1 : run.command.index("-o")])
    return words.replace("--target-processes all", "").replace("  ", " ").strip()


@pytest.mark.parametrize(
    ("options", "fields", "expected"),
    [
        ("", {}, "--set full --import-source yes --nvtx"),
        ("", {"preset": "survey"}, "--metrics gpu__time_duration.sum --nvtx"),
        ("--set=basic --nvtx", {}, "--import-source yes --set=basic --nvtx"),
        ("--section Occupancy --import-source no", {}, "--nvtx --section Occupancy --import-source no"),
        ("--metric a.sum", {"preset": "survey"}, "--import-source yes --nvtx --metric a.sum"),
        ("-f --force -kfoo", {}, "--set full --import-source yes --nvtx -kfoo"),
        ("--import-sass yes", {}, "--set full --import-source yes --nvtx --import-sass yes"),
        ("--import-sa=off", {}, "--set full --nvtx --import-sa=off"),
        ("--replay-mode app-range", {}, "--set full --nvtx --replay-mode app-range"),  # ncu refuses source there.
        (
            "",
            {"preset": "basic", "kernel": "a|b", "skip": 2, "count": 3},
            "--set basic --import-source yes --nvtx --kernel-name 'regex:a|b' --launch-skip 2 --launch-count 3",
        ),
        (
            "--metrics a.sum",
            {"groups": ("branch",)},
            "--metrics gpu__time_duration.sum,smsp__inst_executed_op_branch.sum,"
            "smsp__sass_average_branch_targets_threads_uniform.pct,a.sum --import-source yes --nvtx",
        ),
    ],
)
def test_the_users_options_win_over_ours(prepare, options, fields, expected):
    assert settings(prepare(options, **fields)) == expected


def test_child_processes_are_followed_unless_the_user_says_otherwise(prepare):
    assert "--target-processes all" in shlex.join(prepare().command)
    assert "all" not in prepare("--target-processes=application-only").command


def test_abbreviated_options_are_known():
    options, program = split_command(["--nvtx-inc", "step/", "--prof=off", "--kernel-name-b", "mangled", "--qui", "a"])
    assert [option.name for option in options] == ["nvtx-include", "profile-from-start", "kernel-name-base", "quiet"]
    assert program == ("a",)


@needs_ncu
def test_every_option_of_the_real_ncu_is_read_as_its_help_has_it():
    listed = re.findall(r"^  (?:-\w \[ )?--([\w-]+)(?: \])?( arg)?", check_output([NCU, "--help"], text=True), re.M)
    names = [name for name, _ in listed]
    assert len(names) > 50
    for name, takes_value in listed:
        starts = [name[:end] for end in range(1, len(name))]
        unambiguous = [start for start in starts if sum(other.startswith(start) for other in names) == 1]
        for spelling in (name, *unambiguous):
            _, program = split_command([f"--{spelling}", "word"])
            assert program == (() if takes_value else ("word",)), spelling


def test_a_response_file_s_options_count_as_given(prepare):
    Path("more").write_text("--set basic\n--nvtx -f\t-o out\n")
    run = prepare("@more -c 2")
    assert (settings(run), run.report_path.name) == ("--import-source yes --set basic --nvtx -c 2", "out.ncu-rep")


CONFIGURATION = """
[Import]
--page = raw
[Launch-and-attach, import]
; A comment
-c = 1
--section = LaunchStats, Occupancy
--import-sass=no
--nvtx
"""


@pytest.mark.parametrize(
    ("path", "options"),
    [
        ("config.ncu-cfg", ""),
        ("home/.config/NVIDIA Corporation/config.ncu-cfg", ""),
        ("mine", "--config-file-path mine"),
    ],
)
def test_a_configuration_file_wins_over_ours_but_not_over_the_user_s(prepare, monkeypatch, path, options):
    monkeypatch.setenv("HOME", str(Path("home").absolute()))
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_text(CONFIGURATION)
    assert settings(prepare(f"{options} --section SpeedOfLight", count=3)) == (
        "--config-file off --section LaunchStats --section Occupancy --import-sass no --nvtx "
        "--section SpeedOfLight --launch-count 3"
    )
    assert settings(prepare("--config-file 0")) == "--set full --import-source yes --nvtx --config-file 0"


def test_a_broken_ncu_hides_no_working_one(script, tmp_path, monkeypatch):
    monkeypatch.setattr(ncu, "INSTALL_FOLDERS", ())
    broken = script("first/ncu", "echo 'nsight-compute directory is not found'; exit 1")
    script("npm/ncu", "echo 17.1.0")
    working = script("last/ncu", "echo 'Version 2025.3.1.0'")

    def found(*folders):
        path = ":".join(str(tmp_path / folder) for folder in folders)
        return Run(NcuRequest(("./app",), environment={"PATH": path})).command[0]

    assert (found("first", "npm", "last"), found("first", "npm")) == (working, broken)


def test_ncu_is_not_asked_for_metrics_that_we_derive(prepare):
    assert "ncutui__" not in settings(prepare(groups=("memory", "roofline")))


@pytest.mark.parametrize("options", ["-o out", "-fo out", "-oout", "--export=out.ncu-rep -f", "--exp out"])
def test_a_taken_name_gets_a_fresh_one(prepare, options):
    Path("out.ncu-rep").write_text("mine")
    run = prepare(options)
    assert settings(run) == settings(prepare())
    assert run.command[-3:] == ("-o", str(Path.cwd() / "out-2.ncu-rep"), "./app")


def test_reports_are_numbered_upward_and_runs_at_once_differ(prepare):
    Path("app-7.ncu-repz").touch()
    runs = [prepare(), prepare(), prepare(program=("python", "-u", "my train.py")), prepare("-o new")]
    assert [run.report_path.stem for run in runs] == ["app-8", "app-9", "my_train-1", "new"]
    for run in runs:
        run.close()
    assert [path.name for path in Path().iterdir()] == ["app-7.ncu-repz"]


def test_a_log_file_is_not_overwritten_either(prepare):
    Path("ncu.log").touch()
    assert settings(prepare("--log-file ncu.log")).endswith("/ncu-2.log")


def test_a_percent_sign_in_the_folder_is_no_macro(prepare):
    Path("100%p").mkdir()
    assert prepare(folder="100%p").command[-2].endswith("/100%%p/app-1.ncu-rep")


@pytest.mark.parametrize(
    ("options", "grows"),
    [
        ("", True),
        ("--replay-mode application", False),
        ("--replay-mode application --app-replay-buffer memory", True),
        ("-o a.ncu-repz", False),
        ("-o a%p", True),
    ],
)
def test_whether_the_report_grows(prepare, options, grows):
    assert prepare(options).grows == grows


def test_the_command_line_is_quoted_and_inert(prepare):
    run = prepare(program=("./app", "a b;c", "\x1b[2J"), folder=".", environment={"A": "1 2"})
    assert run.command_line.startswith(f"cd {Path.cwd()} && A='1 2' /")
    assert run.command_line.endswith(r"./app 'a b;c' '\x1b[2J'")


def test_the_newest_installed_ncu_is_found_after_the_one_on_path(script, tmp_path, monkeypatch):
    monkeypatch.setattr(ncu, "INSTALL_FOLDERS", (f"{tmp_path}/cuda-*/bin",))
    request = NcuRequest(("./app",), environment={"PATH": str(tmp_path / "bin")})
    with pytest.raises(InputError, match=r"ncu is not on PATH.*--ncu"):
        Run(request)
    script("cuda-9.2/bin/ncu", "")
    newest = script("cuda-12.4/bin/ncu", "")
    assert Run(request).command[0] == newest
    on_path = script("bin/ncu", "")
    assert Run(request).command[0] == on_path


def test_ncu_may_exist_only_beyond_the_launcher(prepare):
    assert prepare(ncu="/far/ncu", via=("env",)).command[:2] == ("env", "/far/ncu")


@pytest.mark.parametrize(
    ("fields", "told"),
    [
        ({"program": ()}, "no program"),
        ({"program": ("a\0",)}, "NUL"),
        ({"folder": "absent"}, "no folder"),
        ({"options": "-o absent/report"}, "cannot write a report in"),
        ({"options": "@absent"}, "absent, which cannot be read"),
        ({"options": "-o"}, "needs a name"),
        ({"options": "--nvtx stray"}, "'stray' is among the ncu options"),
        ({"options": "-i old.ncu-rep"}, "ncutui REPORT"),
        ({"options": "-k a", "kernel": "b"}, "given twice"),
        ({"count": 0}, "fewer than 1"),
        ({"preset": "all"}, "full, detailed"),
        ({"groups": ("speed",)}, "compute, roofline"),
        ({"ncu": "absent"}, "neither the ncu program"),
        ({"via": ("no-such-launcher",)}, "launcher command no-such-launcher was not found"),
        ({"build": ("true", "&&", "true")}, "without a shell"),
    ],
)
def test_a_bad_request_is_refused_before_anything_starts(prepare, fields, told):
    with pytest.raises(InputError, match=told):
        prepare(**fields)


def test_form_fields_split_like_a_shell_but_expand_nothing():
    assert split_words("""a 'b c' "$HOME" * #""") == ("a", "b c", "$HOME", "*", "#")
    assert parse_environment(["A=b=c", "D="]) == {"A": "b=c", "D": ""}
    with pytest.raises(InputError, match="no closing quotation"):
        split_words("a 'b")
    with pytest.raises(InputError, match="NAME=VALUE"):
        parse_environment(["A"])
