"""Measures the reading of large Proton traces, beside json.load. Linux only; takes several minutes and 4 GB of memory.

Usage: python tests/benchmarks/proton.py
"""

import json
import tempfile
from pathlib import Path

from traces import CONTENDERS, compare

OPEN = ("-c", "import sys, ncutui.readers as r; r.open_report(sys.argv[1]).calls")


def launch(number):
    """One of 30 kernels, in one of 1,680 call stacks."""
    name = f"kernel_{number % 30}"
    stack = ["ROOT", "step", f"layer_{number % 48}", f"op_{number % 7}", name]
    return {"args": {"call_stack": stack}, "cat": "kernel", "name": name, "tid": 7}


def warp_scope(number):
    """One of 4 scopes, on one of 4 warps of one of 132 CTAs."""
    place = {"pid": f"matmul Core0 CTA{number % 132}", "tid": f"warp {number // 132 % 4} (line 0)"}
    return {"args": {"call_stack": ["ROOT", "matmul"]}, "cat": "matmul", "name": f"scope_{number // 528 % 4}", **place}


def write_trace(path, event, count):
    with path.open("w") as file:
        file.write('{"displayTimeUnit": "us", "traceEvents": [')
        for number in range(count):
            times = {"ph": "X", "ts": 15.0 * number, "dur": 3 + number % 997 / 100}
            file.write(", " * bool(number) + json.dumps(event(number) | times))
        file.write("]}")


if __name__ == "__main__":
    contenders = {"json.load": CONTENDERS["json.load"], "open, with tree": OPEN, "summary": CONTENDERS["summary"]}
    with tempfile.TemporaryDirectory(prefix="ncutui-benchmark-") as folder:
        trace = Path(folder, "large.chrome_trace")
        for event in (launch, warp_scope):
            for count in (200_000, 3_000_000):
                write_trace(trace, event, count)
                print(f"{count:,} of {event.__name__}, {trace.stat().st_size / 1e6:.0f} MB")
                compare(contenders, trace)
