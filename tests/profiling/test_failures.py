import random

import pytest
from stand_in import LOGS

from ncutui.profiling.failures import explain_ncu, explain_proton
from ncutui.profiling.transcript import MAX_LINE_LENGTH, MAX_LINES, Progress, Transcript
from support import corpus


def heard(text):
    transcript = Transcript()
    transcript.feed(text.encode())
    return transcript


def log(name):
    return (LOGS / f"{name}.log").read_text()


def explained(text, status=1):
    transcript = heard(text)
    return explain_ncu(status, transcript.messages, transcript.lines())


@pytest.mark.parametrize(
    ("text", "told"),
    [
        (log("crash"), "compute-sanitizer"),
        (log("no-driver"), "srun"),
        (log("no-program"), "./missing does not exist"),
        (log("bad-section"), "--section Nope"),
        (log("bad-option"), "unrecognised option '--bogus'"),
        ("==ERROR== a driver resource was unavailable, or ERR_NVGPUCTRPERM\n", "dcgmi profile --pause"),
        ("==ERROR== An error occurred\n==ERROR== ERR_NVGPUCTRPERM - x\n", "--via sudo"),
        ("==ERROR== x already exists. Use '-f'\n", "overwrites nothing"),
        ("==ERROR== x is not compatible with Nsight Compute\n", "newer than the GPU's driver"),
        ("==ERROR== Insufficient driver version\n", "newer than the GPU's driver"),
        ("==ERROR== x is not supported on device 0\n", "Volta"),
        ("==ERROR== Cannot lock GPU clock frequencies on MIG\n", "--clock-control none"),
        ("==ERROR== InterprocessLockFailed\n", "TMPDIR"),
        ("==ERROR== Failed to open/create lock file\n", "TMPDIR"),
        (
            "my LaunchFailed\n==ERROR== The application returned an error code (3).\n",
            "program failed with error code 3",
        ),
        ("==ERROR== Something new.\n", "ncu failed: Something new."),
        ("sudo: a password is required\n", "sudo -v"),
        ("srun: error: no such partition\n", "ended with status 1"),
    ],
)
def test_ncus_failures_are_explained(text, told):
    failure = explained(text)
    assert told in f"{failure.cause} {failure.advice}"


@pytest.mark.parametrize("name", ["zoo", "triton", "range", "graph", "app-replay"])
def test_a_good_run_is_no_failure(name):
    assert explained(log(name), status=0) is None


@pytest.mark.parametrize(
    ("name", "told"),
    [
        ("raises", "raised ValueError: boom"),
        ("semantic", "enable_semantic"),
        ("granularity", "only `granularity=warp`"),
        ("flush", "only `buffer_strategy=circular`"),
        ("odd-buffer", "must be power of 2"),
        ("tiny-buffer", "tiny buffer_size"),
    ],
)
def test_what_triton_refuses_is_explained(name, told):
    failure = explain_proton(1, log(f"proton-{name}").splitlines())
    assert told in f"{failure.cause} {failure.advice}"


@pytest.mark.parametrize(
    "path", [*(pytest.param(str(p), id=p.stem) for p in sorted(LOGS.iterdir())), *corpus("logs/*")]
)
def test_launches_are_counted_however_the_output_is_cut_up(path):
    with open(path, "rb") as file:  # noqa: PTH123
        data = file.read()
    transcript, chance, offset = Transcript(), random.Random(1), 0
    while offset < len(data):
        size = chance.randint(1, 40)
        transcript.feed(data[offset : offset + size])
        offset += size
    assert transcript.progress.launches_done == data.count(b"100% - ")
    assert len(transcript.lines()) == data.count(b"\n")


def test_progress_shows_before_its_line_ends():
    first = '==PROF== Profiling "a" - 0 (1/2): 0%....50%....100% - 38 passes\n'
    assert heard(first + '==PROF== Profiling "b" - 1 (2/2): 0%....50%..').progress == Progress("b", 50, 38, 1)
    assert heard(log("app-replay")).progress == Progress("fill(float *, int)", None, 10, 0)


def test_the_programs_output_may_land_inside_ncus():
    text = 'x==PROF== Profiling "a": 0%..loss 100%\n..50%..hello\n..100% - 9 passes\nloading....100%\n'
    assert heard(text).progress == Progress("a", 100, 9, 1)


def test_output_is_inert_and_bounded_but_errors_stay():
    assert heard("\x1b[31mred\x1b[0m\x1b]0;x\x07\r\n10%\r20%").lines() == [r"red\x1b]0;x\x07", "20%"]
    transcript = heard("==ERROR== LaunchFailed\n" + "noise\n" * 2 * MAX_LINES + "x" * 10 * MAX_LINE_LENGTH)
    assert (len(transcript.lines()), len(transcript.lines()[-1])) == (MAX_LINES + 1, MAX_LINE_LENGTH)
    assert transcript.messages == ["==ERROR== LaunchFailed"]


def test_ranks_that_print_into_each_other_s_lines_are_each_counted():
    transcript = Transcript()
    start, end = b'==PROF== Profiling "a" - 0: 0%', b"....50%....100% - 9 passes\n"
    transcript.feed(start + start + end + end)
    assert transcript.progress.launches_done == 2
