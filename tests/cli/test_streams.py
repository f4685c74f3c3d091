"""A closed stream, or a pipe that nobody reads, brings no traceback and changes no verdict."""

import os
import subprocess
import sys

import pytest

from support import DATA, run

EXPORT = str(DATA / "exports" / "basic.csv")
STATUSES = [
    (["summary", EXPORT], 0),
    (["summary", EXPORT, "absent.csv", "--format", "json"], 2),
    (["diff", EXPORT, EXPORT, "--fail-above=-1"], 1),
    (["summary", EXPORT, "--fail-if=time>0ns"], 1),
    (["summary", "--no-such-option"], 2),
]


def status_of(arguments, redirections="", **streams):
    command = ["sh", "-c", f'exec "$@" {redirections}', "sh", sys.executable, "-m", "ncutui", *arguments]
    streams = {"stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE, **streams}
    result = subprocess.run(command, text=True, timeout=120, **streams)
    assert "Traceback" not in (result.stderr or "") and "Exception" not in (result.stderr or "")
    return result.returncode


@pytest.mark.parametrize("redirections", ["<&- >&-", "2>&-"])
@pytest.mark.parametrize(("arguments", "status"), STATUSES)
def test_closed_streams(arguments, status, redirections):
    assert status_of(arguments, redirections) == status


@pytest.mark.parametrize("stream", ["stdout", "stderr"])
@pytest.mark.parametrize(("arguments", "status"), STATUSES)
def test_pipes_that_nobody_reads(arguments, status, stream):
    reader, writer = os.pipe()
    os.close(reader)
    try:
        assert status_of(arguments, **{stream: writer}) == status
    finally:
        os.close(writer)


def test_a_closed_stdin_is_no_report():
    assert status_of(["summary", "-"], "<&-") == 2


@pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full")
@pytest.mark.parametrize("arguments", [["--help"], ["summary", EXPORT]])
def test_output_that_cannot_be_written_is_an_error(arguments):
    assert status_of(arguments, ">/dev/full") == 2


@pytest.mark.parametrize(
    ("settings", "is_ascii"),
    [({"LANG": "C"}, True), ({"LANG": "POSIX"}, True), ({"LC_ALL": "C"}, True), ({"LANG": "C.UTF-8"}, False)],
)
def test_the_locale_chooses_between_ascii_and_unicode(settings, is_ascii):
    result = run("summary", EXPORT, env={"LC_ALL": "", "LC_CTYPE": "", "LANG": "", **settings})
    assert "copy_strided" in result.stdout and result.stdout.isascii() == is_ascii
