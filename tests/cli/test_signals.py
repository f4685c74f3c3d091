"""A command that is told to end tidies up first."""

import os
import signal
import subprocess
import sys
import time

import losing
import pytest

from support import needs_ncu_report, sample

ENDINGS = [signal.SIGTERM, signal.SIGHUP, signal.SIGINT]


def end_when_it_has_files(pattern, arguments, folder, number):
    """Its exit status and messages. It is signalled once it has made such files in the folder."""
    command = [sys.executable, "-m", "ncutui", *map(str, arguments)]
    environment = {**os.environ, "TMPDIR": str(folder)}
    with subprocess.Popen(
        command, cwd=folder, env=environment, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE
    ) as job:
        while not any(folder.glob(pattern)):
            assert job.poll() is None
            time.sleep(0.005)
        job.send_signal(number)
        _, messages = job.communicate(timeout=120)
    return job.returncode, messages


@needs_ncu_report
@pytest.mark.parametrize("number", ENDINGS)
def test_while_it_disassembles(tmp_path, number):
    status, messages = end_when_it_has_files("ncutui-*", ["source", sample("zoo")], tmp_path, number)
    assert (status, list(tmp_path.iterdir())) == (128 + number, [])
    assert b"Traceback" not in messages


@pytest.mark.parametrize("number", ENDINGS)
def test_while_the_doctor_waits_for_ncu(tmp_path, number):
    ncu = tmp_path / "ncu"
    ncu.write_text('#!/bin/sh\n[ "$1" = --version ] && exec echo Version 2025.3\nexec sleep 600\n')
    ncu.chmod(0o755)
    folder = tmp_path / "work"
    folder.mkdir()
    status, messages = end_when_it_has_files("*ncutui-*/*", ["doctor", "--ncu", ncu], folder, number)
    assert (status, list(folder.iterdir())) == (128 + number, [])
    assert b"Traceback" not in messages


@pytest.mark.parametrize("number", ENDINGS)
@pytest.mark.parametrize("way", losing.WAYS)
def test_a_signal_whose_exception_is_lost_still_ends_it(way, number):
    command = [*losing.program(way, number, "ncutui.session.session"), "summary", "-"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stderr=subprocess.PIPE) as job:  # Its input never ends.
        try:
            assert job.wait(timeout=60) == 128 + number
        finally:
            job.kill()
        assert b"Traceback" not in job.stderr.read()


def test_sigint_in_generated_code_gives_the_usual_status(tmp_path):
    """As while a dataclass is made. Only under `python -m` does Python look back at such an interrupt."""
    (tmp_path / "interrupted.py").write_text(
        "import signal\n"
        "from ncutui.cli import loading, main\n"
        "loading.load = lambda *_: exec('signal.raise_signal(signal.SIGINT)')\n"
        "main(['summary', '-'])\n"
    )
    ended = subprocess.run([sys.executable, "-m", "interrupted"], cwd=tmp_path, capture_output=True, timeout=60)
    assert (ended.returncode, ended.stderr) == (128 + signal.SIGINT, b"ncutui: interrupted\n")
