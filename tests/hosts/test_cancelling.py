"""Opening a file can be given up, however silent its source is."""

import os
import subprocess
import sys
import threading
from concurrent.futures import Future

import pytest
from stalling import HangingSsh, wait_until
from terminal import Terminal

from ncutui.cancellation import Cancellation, Cancelled
from ncutui.hosts.transfer import Transfer
from ncutui.readers import open_report
from support import run, sample, unpacked

PROMPTLY_SECONDS = 10


def opening(path, cancellation, may_prompt=True):
    """The report, as a future. Its thread is a daemon, so that one that hangs fails only its test."""
    future = Future()

    def work():
        try:
            transfer = Transfer(cancellation=cancellation, may_prompt=may_prompt)
            future.set_result(open_report(str(path), transfer=transfer))
        except Exception as error:
            future.set_exception(error)

    threading.Thread(target=work, daemon=True).start()
    return future


@pytest.fixture
def fifo(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    return tmp_path / "pipe"


@pytest.mark.parametrize(("may_prompt", "with_child"), [(True, False), (False, False), (False, True)])
def test_a_hanging_ssh_is_ended(tmp_path, monkeypatch, may_prompt, with_child):
    ssh = HangingSsh(tmp_path / "bin", with_child=with_child)
    for name, value in ssh.env.items():
        monkeypatch.setenv(name, value)
    cancellation = Cancellation()
    report = opening("box:a", cancellation, may_prompt)
    wait_until(ssh.has_started)
    assert not ssh.has_gone()
    cancellation.request()
    assert isinstance(report.exception(PROMPTLY_SECONDS), Cancelled)
    wait_until(ssh.has_gone)


def test_ctrl_c_ends_a_command_that_waits_for_ssh(tmp_path):
    ssh = HangingSsh(tmp_path / "bin", with_child=True)
    with Terminal("summary", "box:a", env=ssh.env) as terminal:
        terminal.wait_until(ssh.has_started)
        terminal.press("ctrl+c")
        assert terminal.exit_status() == 130
    wait_until(ssh.has_gone)


def test_the_wait_for_a_fifos_writer_is_ended(fifo):
    cancellation = Cancellation()
    report = opening(fifo, cancellation)
    threading.Timer(0.3, cancellation.request).start()
    assert isinstance(report.exception(PROMPTLY_SECONDS), Cancelled)


def test_the_wait_for_the_rest_of_a_fifo_is_ended(fifo):
    cancellation = Cancellation()
    report = opening(fifo, cancellation)
    with fifo.open("wb", buffering=0) as writer:
        writer.write(bytes(200_000))  # More than a pipe holds, so the copy has begun.
        cancellation.request()
        assert isinstance(report.exception(PROMPTLY_SECONDS), Cancelled)


def test_a_fifo_whose_writer_comes_late_is_read_whole(fifo):
    report = opening(fifo, Cancellation())
    threading.Timer(0.3, fifo.write_bytes, [unpacked("basic")]).start()
    assert len(report.result(60).launch_ids()) == 10
    report.result().close()


def test_a_pipe_whose_writer_has_left_is_read():
    reading, writing = os.pipe()
    os.close(writing)
    result = run("summary", f"/dev/fd/{reading}", pass_fds=[reading])
    os.close(reading)
    assert "the file is empty" in result.stderr


def test_a_shells_process_substitution_is_read():
    script = '"$0" -m ncutui summary <(cat "$1")'
    assert b"copy_strided" in subprocess.check_output(["bash", "-c", script, sys.executable, sample("basic")])
