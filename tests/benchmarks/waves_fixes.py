"""Compares what `waves` promises with the speed of a product 16 times as tall, from waves.py: waves_fixes.py FOLDER."""

import sys
from contextlib import closing
from pathlib import Path

import pandas as pd

import ncutui
from ncutui.readers import open_report

LARGER = 16


def products(name):
    """Return the time and the promised saving of each product's second run."""
    path = Path(sys.argv[1], f"{name}.json.gz")
    with closing(open_report(str(path))) as report, ncutui.open(path) as profile:
        promised = profile.findings().query("rule == 'waves'").set_index("launch").saved_ns
        launches = pd.DataFrame(
            {"call": launch.call.id, "time": launch.duration_ns, "promised": promised.get(launch.id, 0)}
            for launch in report.launches()
            if launch.call and launch.call.operator == "aten::mm"
        )
    return launches.groupby("call").sum().iloc[1::2].reset_index()


if __name__ == "__main__":
    before, after = products("waves-before"), products("waves-after")
    shares = pd.DataFrame({"saved": 1 - after.time / LARGER / before.time, "predicted": before.promised / before.time})
    print((100 * shares).groupby(before.promised > 0).agg(["count", "min", "median", "max"]).round(1))
