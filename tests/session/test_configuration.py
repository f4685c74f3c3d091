"""The user's configuration file, which must never lose what they wrote in it."""

import pytest

from ncutui.errors import InputError
from ncutui.session.configuration import configuration_path, forget_column, save_column, saved_columns

BY_HAND = """\
# My settings.
version = 1
theme = "from a later release"

[overview]
columns = [
    "a.sum",  # The first.
]

[other]
kept = true
"""


def test_a_new_file_has_a_version_and_gives_back_its_columns():
    assert saved_columns() == [] and not configuration_path().exists()
    for name in ("b.sum", 'odd "name"\\', "b.sum"):
        save_column(name)
    assert saved_columns() == ["b.sum", 'odd "name"\\']
    assert configuration_path().read_text().startswith("version = 1\n")


def test_a_change_and_its_undoing_leave_the_file_as_it_was():
    configuration_path().write_text(BY_HAND)
    save_column("b.sum")
    assert saved_columns() == ["a.sum", "b.sum"]
    forget_column("b.sum")
    assert configuration_path().read_text() == BY_HAND


@pytest.mark.parametrize("text", ["overview.a = 1\noverview.b = 2\n", "[overview.a]\n[other]\n[overview.b]\n"])
def test_a_first_column_is_saved_in_a_table_that_is_written_in_two_places(text):
    configuration_path().write_text(text)
    save_column("a.sum")
    assert saved_columns() == ["a.sum"]


@pytest.mark.parametrize(
    "saved",
    [
        BY_HAND.replace("\n", "\r\n").encode("utf-8-sig"),
        b'[overview]\ncolumns = ["a.sum"]',
        b'overview.columns = ["a.sum", "a.sum"]\n',
        b'overview = {columns = ["a.sum"]}\n',
    ],
)
def test_other_spellings_mean_the_same(saved):
    configuration_path().write_bytes(saved)
    save_column("b.sum")
    assert saved_columns() == ["a.sum", "b.sum"]
    assert configuration_path().read_text().partition("[overview]")[0].count("version = 1") == 1


def test_a_link_stays_a_link_and_a_private_file_private(tmp_path):
    dotfile = tmp_path / "dotfile.toml"
    dotfile.write_text(BY_HAND)
    dotfile.chmod(0o600)
    configuration_path().symlink_to(dotfile)
    save_column("b.sum")
    assert configuration_path().is_symlink() and "b.sum" in dotfile.read_text()
    assert dotfile.stat().st_mode & 0o777 == 0o600
    assert list(tmp_path.iterdir()) == [dotfile]


@pytest.mark.parametrize(
    ("saved", "cause"),
    [
        (b"version = 2\n", "has version 2"),
        (b"version = 1\n[overview\n", "not valid TOML.*line 2"),
        (b"a = 1\na = 2\n", "not valid TOML"),
        (b"overview = 3\n", "needs a list"),
        (b"[overview]\ncolumns = 'a.sum'\n", "needs a list"),
        (b"[overview]\ncolumns = [1]\n", "needs a list"),
        (BY_HAND.encode("utf-16"), "not UTF-8"),
    ],
)
def test_a_file_that_cannot_be_used_is_named_and_left_alone(saved, cause):
    configuration_path().write_bytes(saved)
    for attempt in (saved_columns, lambda: save_column("b.sum"), lambda: forget_column("a.sum")):
        with pytest.raises(InputError, match=f"config.toml .*{cause}"):
            attempt()
    assert configuration_path().read_bytes() == saved


def test_a_place_that_cannot_be_used_is_named(tmp_path, monkeypatch):
    (tmp_path / "file").write_text("mine")
    monkeypatch.setenv("NCUTUI_CONFIG", str(tmp_path / "file" / "config.toml"))
    with pytest.raises(InputError, match="Not a directory"):
        save_column("a.sum")
