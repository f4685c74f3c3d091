"""Runs to compare: made-up ones with chosen times and shapes, and our recorded ones."""

from functools import cache

from ncutui.analysis.compare.pairs import compare
from ncutui.model import DURATION, Launch, Metric, MetricTable, Report
from ncutui.model.units import unit_of
from ncutui.readers import open_report
from ncutui.session.workspace import Workspace
from support import sample


def launch(name, time, blocks=1, *, metrics=(), **fields):
    values = {DURATION: time, **dict(metrics)}
    table = MetricTable(Metric(key, value, unit_of(key)) for key, value in values.items() if value is not None)
    return {"full_name": name, "metrics": table, "grid": (blocks, 1, 1), "block": (32, 1, 1), **fields}


def made_up(*launches, **details):
    return _read(Report("run", [Launch(number, **fields) for number, fields in enumerate(launches)], **details))


@cache
def recorded(name):
    return _read(open_report(sample(name)))


def paired(before, after, chosen=None):
    """Each side is a workspace or a list of launches."""
    before, after = (made_up(*side) if isinstance(side, list) else side for side in (before, after))
    return compare(before.kernels(), after.kernels(), chosen or {})


def _read(report):
    workspace = Workspace([report])
    workspace.read_all()
    return workspace
