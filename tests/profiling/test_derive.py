import sys
from contextlib import closing

import pytest

from ncutui.model import Launch, MetricTable, SessionInfo
from ncutui.profiling import NcuRequest, ProtonRequest, request_from, split_words, zoom
from ncutui.readers import open_report
from support import sample

MANGLED = "_Z9transposeILi1EEvPKfPfi"
TRANSPOSE = Launch(5, "transpose<1>", MetricTable(), function_name="transpose", mangled_name=MANGLED)
ONLY = f"--kernel-name-base mangled --kernel-name {MANGLED}"


@pytest.mark.parametrize(
    ("before", "options", "skip", "count"),
    [
        ("", ONLY, 2, 1),
        ("--metrics a -o x -k regex:t -c 9 --nvtx-include a/", f"--nvtx-include a/ {ONLY}", 2, 1),
        ("-s 10 --launch-skip-before-match 3", f"{ONLY} --launch-skip-before-match 13", 2, 1),
        ("-k regex:t -s 10", "-k regex:t", 10 + 5, 1),
        ("--kernel-id :::2", "--kernel-id :::2", 5, 1),
        ("--filter-mode per-launch-config -c 1", f"--filter-mode per-launch-config -c 1 {ONLY}", 0, None),
    ],
)
def test_zoom_leads_to_the_same_launch(before, options, skip, count):
    survey = NcuRequest(("./app",), preset="survey", options=split_words(before), via=("sudo",))
    expected = NcuRequest(("./app",), options=split_words(options), skip=skip, count=count, via=("sudo",))
    assert zoom(survey, TRANSPOSE, 2) == expected


def test_a_range_is_zoomed_on_by_its_place():
    survey = NcuRequest(("./app",), preset="survey", options=("--replay-mode", "range"))
    zoomed = zoom(survey, Launch(3, "range", MetricTable(), kind="range"), 3)
    assert (zoomed.options, zoomed.skip, zoomed.count) == (survey.options, 3, 1)


def test_zoom_jumps_from_proton_to_ncu():
    zoomed = zoom(ProtonRequest(("train.py", "-n", "3"), python=sys.executable, ncu="/my/ncu"), TRANSPOSE, 0)
    assert (zoomed.program, zoomed.ncu) == ((sys.executable, "train.py", "-n", "3"), "/my/ncu")
    assert (zoomed.options, zoomed.environment) == (split_words(ONLY), {"TRITON_PROTON_DISABLE": "1"})


def test_a_request_is_rebuilt_from_a_real_report():
    with closing(open_report(sample("zoo"))) as report:
        list(report.launches())
        request = request_from(report.session)
    # As in sample_reports/programs/record.sh.
    assert request == NcuRequest(("./zoo",), skip=1, options=split_words("--clock-control none"))


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("", None),
        ("ncu --metrics gpu__time_duration.sum --nvtx -o a ./a", NcuRequest(("./a",), preset="survey")),
        ("/bin/ncu --mode attach", None),
        ("/my tools/ncu -fo x ./a -o y", NcuRequest(("./a", "-o", "y"), preset="basic")),
        (r"ncu --set full -k regex:a\d|b -c2 ./a it's", NcuRequest(("./a", "it's"), kernel=r"a\d|b", count=2)),
        (r'"C:\N C\ncu.exe" --nvtx --set full "C:\my app.exe"', NcuRequest((r"C:\my app.exe",))),
        ('ncu --set full ./a x"y "z', NcuRequest(("./a", 'x"y', '"z'))),
    ],
)
def test_command_lines_of_other_kinds(command, expected):
    assert request_from(SessionInfo(command=command)) == expected
