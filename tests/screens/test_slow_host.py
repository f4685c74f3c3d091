"""A host that never answers does not hold up the explorer."""

import signal

import pytest
from stalling import HangingSsh, wait_until
from terminal import Terminal

from support import sample

WAITING = "opening box:run.ncu-rep is taking long"


@pytest.fixture
def ssh(tmp_path):
    return HangingSsh(tmp_path / "bin", with_child=True)


@pytest.fixture
def terminal(ssh, tmp_path):
    """The explorer, while it waits for the host."""
    with Terminal(sample("basic"), env=ssh.env, cwd=tmp_path) as terminal:
        terminal.wait_for("10 launches")
        terminal.press("O")
        terminal.wait_for("type a path")
        terminal.type("box:run.ncu-rep\r")
        terminal.wait_for(WAITING)
        terminal.wait_until(ssh.has_started)
        assert not ssh.has_gone()
        yield terminal


def test_keys_work_meanwhile_and_x_gives_up(terminal, ssh):
    first_row = terminal.cursor_rows
    terminal.press("down")
    terminal.wait_until(lambda: terminal.cursor_rows != first_row)
    assert WAITING in terminal.text
    terminal.press("x")
    terminal.wait_for("10 launches", gone=[WAITING])
    wait_until(ssh.has_gone)
    terminal.wait_for("Stopped opening box:run.ncu-rep.")  # Giving up is no error.
    terminal.press("q")
    assert terminal.exit_status() == 0


def test_quitting_leaves_no_ssh(terminal, ssh):
    terminal.press("q")
    assert terminal.exit_status() == 0
    wait_until(ssh.has_gone)


def test_sigterm_leaves_no_ssh(terminal, ssh):
    terminal.send_signal(signal.SIGTERM)
    assert terminal.exit_status() == 128 + signal.SIGTERM
    wait_until(ssh.has_gone)


def test_a_closed_terminal_leaves_no_ssh(terminal, ssh):
    terminal.hang_up()
    wait_until(ssh.has_gone)
