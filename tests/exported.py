"""What the tests of exports share."""

import csv
import io
import re

from ncutui.readers import open_report
from support import DATA

EXPORTS = DATA / "exports"


def text_of(name):
    return (EXPORTS / name).read_text(encoding="utf-8")


def launches(path, **options):
    return list(open_report(str(path), **options).launches())


def contents(path):
    report = open_report(str(path))
    found = [(x.id, x.full_name, x.grid, x.stream, x.ranges, dict(x.metrics), x.findings) for x in report.launches()]
    return repr(found), report.warnings


def resaved(text, delimiter, point):
    """As a spreadsheet does: few quotes, rows of one length, no trailing zeros."""
    table = list(csv.reader(io.StringIO(text)))
    out = io.StringIO()
    for row in table:
        cells = [f"{float(x):.15g}".replace(".", point) if re.fullmatch(r"\d+\.\d+", x) else x for x in row]
        csv.writer(out, delimiter=delimiter).writerow(cells + [""] * (len(table[0]) - len(row)))
    return out.getvalue()
