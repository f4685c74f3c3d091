"""A report that changes on disk is told from one that grows."""

import pytest

from ncutui.session import Session
from support import DATA, unpacked

BASIC = unpacked("basic")
START = BASIC[:300_000]
LONGER = unpacked("zoo")


def replace(path):
    path.with_name("new").write_bytes(BASIC)
    path.with_name("new").replace(path)


def append(path):
    with path.open("ab") as file:
        file.write(BASIC[len(START) :])


@pytest.mark.parametrize(
    ("change", "launches", "is_named"),
    [
        (replace, 3, True),
        (lambda path: path.write_bytes(LONGER), 3, True),
        (lambda path: path.write_bytes(b""), 3, True),
        (append, 10, False),
        (lambda path: path.touch(), 3, False),
        (lambda path: path.unlink(), 3, False),
    ],
    ids=["replaced", "overwritten", "emptied", "appended to", "touched", "deleted"],
)
def test_a_report(tmp_path, change, launches, is_named):
    path = tmp_path / "a.ncu-rep"
    path.write_bytes(START)
    with Session() as session:
        session.open([str(path)])
        session.read()
        change(path)
        snapshot = session.read()
    assert len(snapshot.summary.rows) == launches
    assert any("changed on disk" in warning for warning in snapshot.warnings) == is_named


def test_an_export_that_is_a_baseline(tmp_path):
    export = DATA / "exports" / "basic.csv"
    path = tmp_path / "old.csv"
    path.write_bytes(export.read_bytes())
    with Session() as session:
        session.open([str(export)])
        session.open_baseline([str(path)])
        session.read()
        path.write_bytes(export.read_bytes() * 2)
        assert any("old.csv has changed on disk" in warning for warning in session.read().warnings)
