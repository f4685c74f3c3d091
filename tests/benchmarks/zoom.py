"""Zooms from a trace in on each of its kernels, as the `z` key does: zoom.py TRACE COMMAND... It needs a GPU.

A zoom counts as right if its launch gives its counters to the very launch that it started from.
"""

import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from ncutui.profiling import NcuRequest, Run
from ncutui.session import Session
from ncutui.session.trace_zoom import TraceZoom

AT_ONCE = 8
"""Most of a zoom is the program's start. Only one at a time can hold the counters, so the others try again."""


def zoom(trace, row, program):
    """Return the report that ncu wrote of one launch, or None."""
    request = TraceZoom(trace, row).request(program)
    path = Path(f"{Path(row.report.name).name.split('.')[0]}-{row.id}.ncu-rep")
    start = time.monotonic()
    with closing(Run(replace(request, options=(*request.options, "-o", str(path))))) as run:
        run.start()
        run.wait(120)
        failure = run.status().failure
    if failure and "Another tool holds" in failure.cause:
        return zoom(trace, row, program)
    print(f"#{row.id} {time.monotonic() - start:.0f} s {row.operator} {failure.cause if failure else ''}", flush=True)
    return path if path.exists() else None


def is_joined(trace_path, row, report_path):
    with Session() as both:
        both.open([trace_path, str(report_path)])
        return any(each.counters for each in both.read().summary.all_rows if each.id == row.id)


if __name__ == "__main__":
    trace_path, *command = sys.argv[1:]
    program = NcuRequest(tuple(command), preset="survey", options=("--clock-control", "none"))
    with Session() as trace, ThreadPoolExecutor(AT_ONCE) as pool:
        trace.open([trace_path])
        # The last launch of each has the most others to be mistaken for.
        rows = list({row.full_name: row for row in trace.read().summary.all_rows if row.kind == "kernel"}.values())
        reports = list(pool.map(lambda row: zoom(trace, row, program), rows))
    wrong = [row for row, path in zip(rows, reports, strict=True) if not (path and is_joined(trace_path, row, path))]
    for row in wrong:
        print(f"wrong: #{row.id} {row.operator} {row.full_name}")
    print(f"{len(rows) - len(wrong)} of {len(rows)} kernels")
