"""Writes small traces in torch.profiler's format. Times are in microseconds."""

import itertools
import json

from ncutui.readers import open_report

H200 = {"id": 0, "name": "NVIDIA H200", "computeMajor": 9, "computeMinor": 0, "numSms": 132}
PID = 100
MAIN_THREAD = 100
AUTOGRAD_THREAD = 101
EPOCH = 7_000_000


class Trace:
    def __init__(self, **header):
        self.header = {"schemaVersion": 1, "deviceProperties": [H200], **header}
        self.events = []
        self._correlations = itertools.count(1)

    def add(self, category, name, start, duration, thread=MAIN_THREAD, args=None, pid=PID):
        event = {"ph": "X", "cat": category, "name": name, "pid": pid, "tid": thread}
        self.events.append({**event, "ts": EPOCH + start, "dur": duration, "args": args or {}})

    def operator(self, name, start, duration, thread=MAIN_THREAD, args=None):
        self.add("cpu_op", name, start, duration, thread, args)

    def launch(self, name, issued, start, duration, *, thread=MAIN_THREAD, stream=7, device=0, kind="kernel", **args):
        """Add work on the GPU, and the call of 2 µs that issued it."""
        correlation = next(self._correlations)
        self.add("cuda_runtime", "cudaLaunchKernel", issued, 2, thread, {"correlation": correlation})
        details = {"correlation": correlation, "device": device, "stream": stream, **args}
        self.add(kind, name, start, duration, stream, details, pid=device)

    def sync(self, start, duration, thread=MAIN_THREAD):
        self.add("cuda_runtime", "cudaStreamSynchronize", start, duration, thread)

    def write(self, folder, name="trace.json"):
        path = folder / name
        path.write_text(json.dumps({**self.header, "traceEvents": self.events}, indent=1))
        return path

    def open(self, folder, name="trace.json"):
        return open_report(str(self.write(folder, name)))
