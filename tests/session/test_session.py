"""The session, with no screen."""

import queue
import subprocess
import sys
import time

import pytest
from runs import launch

from ncutui.errors import InputError
from ncutui.model import Launch, Report
from ncutui.session import Listener, Session, Settings
from ncutui.session import session as session_module
from support import rows, sample

RULE = """
from ncutui.analysis.rule import Gain, Marker, rule

@rule("mine")
def mine(subject):
    {body}
    yield subject.finding("Mine", "", gain=Gain({gain}, "so"))
"""
JOURNEY = """
import sys
from pathlib import Path
from ncutui.session import Session, Settings

before, after, rule = sys.argv[1:]
with Session(Settings(rule_paths=[rule])) as session:
    session.open([after])
    session.open_baseline([before])
    whole = session.read()
    session.set_filter("rotate")
    narrowed = session.snapshot
    (pair,) = narrowed.comparison.diff.pairs
    print(len(whole.summary.rows), len(narrowed.summary.rows), pair.kernel, pair.change_pct < -50)

    Path(rule).write_text(Path(rule).read_text().replace("98", "99"))
    session.reload_rules()
    reloaded = session.read()
    print(*(snapshot.summary.rows[0].likely_gain_pct for snapshot in (narrowed, reloaded)), reloaded.filter_text)
print("textual" in sys.modules)
"""


class Ears(Listener):
    def __init__(self):
        self.errors = queue.SimpleQueue()

    def on_error(self, error):
        self.errors.put(str(error))


def rule_file(folder, body="pass", gain=98):
    (folder / "mine.py").write_text(RULE.format(body=body, gain=gain))
    return str(folder / "mine.py")


def eventually(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def made_up_session(*names):
    session = Session()
    session.set_reports([Report("run", [Launch(number, **launch(name, 1)) for number, name in enumerate(names)])])
    return session


@pytest.fixture(autouse=True)
def impatient(monkeypatch):
    monkeypatch.setattr(session_module, "SLOW_SECONDS", 0.05)


def test_opening_filtering_comparing_and_reloading_need_no_screen(tmp_path):
    command = [sys.executable, "-c", JOURNEY, sample("before"), sample("after"), rule_file(tmp_path)]
    lines = subprocess.check_output(command, text=True).splitlines()
    assert lines == ["6 2 rotate True", "98.0 99.0 rotate", "False"]


@pytest.mark.parametrize("query", ["", "time>100us", "launch=1", "likely>30", "invert"])
def test_a_filter_gives_the_pairs_that_diff_prints(query):
    with Session() as session:
        session.open([sample("after")])
        session.open_baseline([sample("before")])
        session.read()
        session.set_filter(query)
        pairs = [(pair.kernel, pair.change_pct) for pair in session.snapshot.comparison.diff.pairs]
    printed = rows("diff", sample("before"), sample("after"), "--filter", query)
    assert pairs == [(row["kernel"], row["change_pct"]) for row in printed]


def test_each_baseline_has_its_own_counterpart_and_a_pinned_launch_comes_last():
    with Session() as session:
        session.open([sample("after")])
        session.open_baseline([sample("before")])
        session.open_baseline([sample("zoo")])
        first, second, *_ = session.read().summary.rows
        session.pin(second)
        comparison = session.snapshot.comparison
        baselines = comparison.baselines(first)
        places = {letter: (row.report.name, row.id) for letter, row in baselines.by_letter.items()}
        assert places == {"A": (sample("before"), 0), "C": (sample("after"), 1)}  # The zoo has no such kernel.
        assert baselines.previous is second
        assert comparison.change_of(second).status == "baseline"
        assert comparison.change_of(first)[:3] == ("compared", second.duration_ns, first.duration_ns)


def test_a_mistaken_filter_leaves_the_old_one_in_force():
    with made_up_session("a" * 60 + "!", "b") as session:
        session.read()
        session.set_filter("b")
        for mistake, cause in (("time>x", "needs a number"), ("name~^(a|aa)+$", "no answer in 2 s")):
            with pytest.raises(InputError, match=cause):
                session.set_filter(mistake)
            assert (session.snapshot.filter_text, len(session.snapshot.summary.rows)) == ("b", 1)


def test_a_filter_that_fails_on_launches_read_later_is_dropped_with_a_word():
    with made_up_session("a" * 60 + "!") as session:
        session.set_filter("name~^(a|aa)+$")
        session.follow(ears := Ears())
        assert "no answer" in ears.errors.get(timeout=60)
        eventually(lambda: session.snapshot.summary.rows)
        assert session.snapshot.filter_text == ""


def test_any_error_in_a_worker_reaches_the_listener():
    with Session() as session:
        session.follow(ears := Ears())
        session.submit("slot", "dividing", lambda _: 1 / 0)
        assert ears.errors.get(timeout=60).endswith("ZeroDivisionError: division by zero")


def test_newer_work_cancels_older_work_in_its_slot():
    def wait(cancellation):
        eventually(lambda: cancellation.is_requested)
        cancellation.check()

    with Session() as session:
        older = session.submit("slot", "waiting", wait)
        eventually(lambda: session.slow_work() == ["waiting"])
        sums = []
        newer = session.submit("slot", "adding", lambda _: sums.append(1 + 1))
        assert older.ended.wait(60) and newer.ended.wait(60)
        assert (older.cancellation.is_requested, sums, session.slow_work()) == (True, [2], [])


@pytest.mark.parametrize("body", ["while True: pass", "import time; time.sleep(600)"])
def test_a_rule_that_never_returns_is_named_and_can_be_stopped(tmp_path, body):
    with Session(Settings([rule_file(tmp_path, body)])) as session:
        session.open([sample("before")])
        session.follow(Ears())
        eventually(lambda: session.slow_work() == ["rule mine"])
        assert session.stop_slow_work() == ["rule mine"]
        eventually(lambda: not session.snapshot.is_loading)
        assert len(session.snapshot.summary.rows) == 6
        assert session.snapshot.warnings == ["rule mine failed: it was stopped before it finished"]

        rule_file(tmp_path, gain=97)
        session.reload_rules()
        eventually(lambda: not session.snapshot.is_loading)
        assert {row.likely_gain_pct for row in session.snapshot.summary.rows} == {97}
        assert session.snapshot.warnings == []


def test_a_screen_gets_a_stand_in_while_a_slow_rule_runs(tmp_path):
    gate = tmp_path / "go"
    gate.touch()
    body = f"while not __import__('os').path.exists({str(gate)!r}): __import__('time').sleep(0.01)"
    with Session(Settings([rule_file(tmp_path, body)])) as session:
        session.open([sample("before")])
        row = session.read().summary.rows[0]
        gate.unlink()
        stand_in = session.inspections.assessment(row)
        assert stand_in.awaits_user_rules and stand_in.own and "mine" not in {found.rule for found in stand_in.own}
        gate.touch()
        eventually(lambda: not session.inspections.assessment(row).awaits_user_rules)
        assert "mine" in {found.rule for found in session.inspections.assessment(row).own}


def test_rules_that_no_longer_load_leave_the_old_ones_reading(tmp_path):
    with Session(Settings([rule_file(tmp_path)])) as session:
        session.open([sample("before")])
        session.follow(Ears())
        (tmp_path / "mine.py").write_text("def (")
        with pytest.raises(InputError, match="SyntaxError"):
            session.reload_rules()
        eventually(lambda: not session.snapshot.is_loading)
        assert [row.id for row in session.snapshot.summary.rows] == [*range(6)]


@pytest.mark.parametrize("marker", ['Marker("m", line="5", file="a.cu")', 'Marker("m", address="0x10")'])
def test_a_marker_with_text_for_a_number_fails_its_rule(tmp_path, marker):
    body = f"yield subject.finding('t', 'm', markers=[{marker}])"
    with Session(Settings([rule_file(tmp_path, body)])) as session:
        session.open([sample("basic")])
        (warning,) = session.read().warnings
    assert "must be a whole number, not '" in warning


def test_a_baseline_outlives_the_session_that_it_came_from_and_other_files_close():
    first = Session()
    first.open([sample("before")])
    first.open_baseline([sample("zoo")])
    was = first.read()
    with Session(beside=first) as second:
        second.open([sample("after")])
        second.inherit_baseline(first)
        first.close()
        diff = second.read().comparison.diff
        assert diff.before.rows == was.summary.rows and diff.before.rows[0].launch().duration_ns
        with pytest.raises(InputError, match="closed"):
            was.comparison.diff.before.rows[0].launch()


def test_a_baseline_that_is_added_while_following_is_read_too():
    with Session() as session:
        session.open([sample("after")])
        session.follow(Ears())
        eventually(lambda: not session.snapshot.is_loading)
        session.open_baseline([sample("before")])
        eventually(lambda: not session.snapshot.is_loading)
        assert len(session.snapshot.comparison.diff.with_status("paired")) == 3


def test_a_failed_reload_spares_a_rule_that_is_at_work(tmp_path, monkeypatch):
    monkeypatch.setattr(session_module, "SLOW_SECONDS", 60)
    began = tmp_path / "began"
    body = f"open({str(began)!r}, 'w').close(); __import__('time').sleep(0.1)"
    with Session(Settings([rule_file(tmp_path, body)])) as session:
        session.open([sample("before")])
        session.follow(Ears())
        eventually(began.exists)
        (tmp_path / "mine.py").write_text("def (")
        with pytest.raises(InputError, match="SyntaxError"):
            session.reload_rules()
        eventually(lambda: not session.snapshot.is_loading)
        assert [row.likely_gain_pct for row in session.snapshot.summary.rows] == [98] * 6


def test_an_error_while_reading_stays_in_the_snapshot_with_the_rows_before_it(tmp_path):
    body = "if subject.launch.id == 2: raise KeyboardInterrupt"
    with Session(Settings([rule_file(tmp_path, body)])) as session:
        session.open([sample("before")])
        session.follow(Ears())
        eventually(lambda: not session.snapshot.is_loading)
        assert len(session.snapshot.summary.rows) == 2
        assert session.snapshot.errors == ["unexpected failure at mine.py:6: KeyboardInterrupt"]


def test_a_closed_session_starts_no_work():
    session = Session()
    session.close()
    done = []
    assert session.submit("slot", "", done.append).ended.wait(60) and not done


def test_an_inherited_baseline_keeps_the_failures_of_its_rules(tmp_path):
    with Session(Settings([rule_file(tmp_path, "1 / 0")])) as first, Session(beside=first) as second:
        first.open([sample("before")])
        (failure,) = first.read().warnings
        second.inherit_baseline(first)
        assert second.read().warnings == [failure]


def test_rows_show_while_a_rule_loops(tmp_path):
    with Session(Settings(rule_paths=[rule_file(tmp_path, "while True: pass")])) as session:
        session.open([sample("after")])
        session.follow(Listener())
        eventually(lambda: len(session.snapshot.summary.rows) == 6)
        assert session.snapshot.is_loading


def test_a_reload_keeps_the_pinned_launch_and_reaches_the_sessions_beside(tmp_path):
    with Session(Settings(rule_paths=[rule_file(tmp_path)])) as parent, Session(beside=parent) as child:
        parent.open([sample("after")])
        first = parent.read().summary.rows[0]
        parent.pin(first)
        rule_file(tmp_path, gain=99)
        child.reload_rules()
        snapshot = parent.read()
        assert snapshot.summary.rows[0].likely_gain_pct == 99
        assert snapshot.comparison.change_of(snapshot.summary.rows[0]).status == "baseline"


def test_a_report_that_cannot_be_read_does_not_hold_up_the_next():
    class Gone(Report):
        def launches(self, start=0):
            raise InputError("it is gone")

    with Session() as session:
        session.set_reports([Gone("gone"), Report("run", [Launch(0, **launch("a", 1))])])
        session.follow(Listener())
        eventually(lambda: not session.snapshot.is_loading)
        assert (len(session.snapshot.summary.rows), session.snapshot.summary.errors) == (1, ("it is gone",))
