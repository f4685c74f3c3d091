import sys

import click
import pytest

from ncutui.cli.loading import open_session
from ncutui.cli.options import Reading
from ncutui.errors import InputError
from ncutui.hosts import ssh
from support import DATA


def opened(path):
    with click.Context(click.Command("any")):
        return open_session([path], Reading()).snapshot.summary.reports[0]


@pytest.fixture
def fetched(monkeypatch):
    def fetch(_host, path, name, transfer):
        if path == "missing":
            raise InputError("No such file or directory")
        transfer.on_progress(name, 1_500_000, 3_000_000)
        return DATA / "exports" / "basic.csv"

    monkeypatch.setenv("PATH", "")  # So that no real ssh can start.
    monkeypatch.setattr(ssh.SshHost, "log_in", lambda *_: None)
    monkeypatch.setattr(ssh.SshHost, "find_folder", lambda *_: None)
    monkeypatch.setattr(ssh, "fetch", fetch)


@pytest.mark.parametrize("is_terminal", [True, False])
def test_a_remote_report_keeps_its_name_and_shows_progress_only_on_a_terminal(
    fetched, capsys, monkeypatch, is_terminal
):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: is_terminal)
    assert opened("box:run.csv").name == "box:run.csv"
    assert ("Copying box:run.csv: 1.50 MB of 3.00 MB" in capsys.readouterr().err) == is_terminal


def test_a_failed_transfer_names_the_path(fetched):
    with pytest.raises(InputError, match=r"^box:missing: No such file"):
        opened("box:missing")
