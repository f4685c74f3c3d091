"""Measures `ncutui summary` on Proton traces, call tree included, beside `json.load`. Linux only; takes a minute.

Usage: python tests/benchmarks/proton.py
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

# Processor time, with that of any forked process, so that a busy machine gives the same figure.
TIMER = """
import resource, subprocess, sys
subprocess.run([sys.executable, *sys.argv[1:]], stdout=subprocess.DEVNULL, check=True)
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print(used.ru_utime + used.ru_stime, used.ru_maxrss / 1000)
"""
PEER = "import json, sys; json.load(open(sys.argv[1]))"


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
    events = [
        event(number) | {"ph": "X", "ts": 15.0 * number, "dur": 3 + number % 997 / 100} for number in range(count)
    ]
    path.write_text(json.dumps({"displayTimeUnit": "us", "traceEvents": events}))


def measure(*command):
    seconds, megabytes = map(float, subprocess.check_output([sys.executable, "-c", TIMER, *command]).split())
    return f"{seconds:.1f} s, {megabytes:.0f} MB"


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        trace = Path(folder, "large.chrome_trace")
        for event in (launch, warp_scope):
            for count in (20_000, 200_000):
                write_trace(trace, event, count)
                ours = measure("-m", "ncutui", "summary", trace)
                print(f"{count:,} of {event.__name__}: {ours}; json.load {measure('-c', PEER, trace)}")
