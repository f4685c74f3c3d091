"""Runs to look at and compare: made-up ones with chosen times and shapes, and our recorded ones."""

from functools import cache

from ncutui.analysis.compare.comparison import Diff
from ncutui.analysis.compare.gate import Gate, gate_failures
from ncutui.analysis.summary.metric_columns import MetricColumns
from ncutui.model import DURATION_METRIC, Launch, Metric, MetricTable, Report
from ncutui.model.units import unit_of
from ncutui.readers import open_report
from ncutui.session import Session
from support import sample

INSPECTOR = Session().snapshot.inspector


def launch(name, time, blocks=1, *, metrics=(), **fields):
    values = {DURATION_METRIC: time, **dict(metrics)}
    table = MetricTable(Metric(key, value, unit_of(key)) for key, value in values.items() if value is not None)
    return {"full_name": name, "metrics": table, "grid": (blocks, 1, 1), "block": (32, 1, 1), **fields}


def summarised(*reports):
    session = Session()
    session.set_reports(reports)
    return session.read().summary


def report_of(launches, name="run", **details):
    return Report(name, [Launch(number, **fields) for number, fields in enumerate(launches)], **details)


def made_up(*launches, **details):
    return summarised(report_of(launches, **details))


def folder_of(*runs):
    """A report for each list of launches."""
    return summarised(*(report_of(launches, f"run{number}") for number, launches in enumerate(runs)))


@cache
def recorded(name):
    return summarised(open_report(sample(name)))


def diffed(before, after, chosen=None):
    """Each side is a summary or a list of launches."""
    before, after = (made_up(*side) if isinstance(side, list) else side for side in (before, after))
    return Diff.of(before, after, chosen or {})


def failures(before, after, **limits):
    return [failure.reason for failure in gate_failures(diffed(before, after), Gate(**limits), MetricColumns())]


def paired(before, after, chosen=None):
    return diffed(before, after, chosen).pairs
