"""Measures speed, memory and bytes sent, beside a peer where there is one. Linux only; takes about ten minutes.

Usage: python tests/benchmarks/speed.py [commands] [start] [keys] [bytes] [sass] [browsing]

It needs 2 GB in the temporary folder, and the peer needs 9 GB of memory.
"""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from functools import cache
from pathlib import Path

HERE = Path(__file__).parent
sys.path.insert(0, str(HERE.parent))

from large_reports import stretch  # noqa: E402
from terminal import KEYS, Terminal  # noqa: E402

from support import sample, unpacked  # noqa: E402

FOLDER = tempfile.TemporaryDirectory(prefix="ncutui-benchmark-")
os.environ["NCUTUI_CONFIG"] = os.devnull  # The user's own columns would change what is measured.
SIZE = (120, 40)
EMPTY_APP = """
from textual.app import App
from textual.widgets import Label
class Empty(App):
    def compose(self):
        yield Label("first frame")
Empty().run()
"""
# A process counts its parent's memory towards its own peak, so a small one starts what is measured.
TIMER = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run([sys.executable, *sys.argv[1:]], stdout=subprocess.DEVNULL, check=True)
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1000)
"""


@cache
def large(name, launches, suffix=".ncu-rep"):
    small = Path(FOLDER.name, f"{name}.ncu-rep")
    small.write_bytes(unpacked(name))
    return stretch(small, launches, Path(FOLDER.name, f"{name}-{launches}{suffix}"))


def measure(*command, env=None):
    """Wall seconds, and the peak megabytes of the largest process."""
    os.sync()  # Or writing out the new reports would take a core.
    return [*map(float, subprocess.check_output([sys.executable, "-c", TIMER, *command], env=env).split())]


def summary(report, env=None):
    runs = [measure("-m", "ncutui", "summary", report, env=env) for _ in range(5)]
    return statistics.median(seconds for seconds, _ in runs), max(megabytes for _, megabytes in runs)


def commands():
    for name, launches in (("zoo", 1000), ("basic", 10_000)):
        report = large(name, launches)
        (ours, memory), (peer, peer_memory) = summary(report), measure(HERE / "peer.py", report)
        print(f"summary, {launches:,} launches of {name} ({report.stat().st_size / 1e6:,.0f} MB)")
        print(f"  {ours:.2f} s, {memory:.0f} MB; ncu-report {peer:.1f} s, {peer_memory:,.0f} MB: {peer / ours:.1f}x")
        print(f"  {ours / summary(large(name, launches // 10))[0]:.1f}x the time of a tenth of the launches")
        with tempfile.TemporaryDirectory() as scratch:
            seconds, memory = summary(large(name, launches, ".ncu-repz"), {**os.environ, "TMPDIR": scratch})
            print(f"  as .ncu-repz: {seconds:.2f} s, {memory:.0f} MB, {len([*Path(scratch).iterdir()])} files left")


def time_to(text, *arguments, **options):
    times = []
    for _ in range(7):
        start = time.perf_counter()
        with Terminal(*arguments, size=SIZE, **options) as terminal:
            while text.encode() not in terminal.received:
                assert terminal.read(60)
            times.append(time.perf_counter() - start)
    return statistics.median(times)


def start():
    empty = time_to("first frame", "-c", EMPTY_APP, program=[sys.executable])
    print(f"first frame of an empty Textual app: {empty:.2f} s")
    for report in (large("zoo", 1000), large("zoo", 1000, ".ncu-repz"), large("basic", 10_000)):
        ours = time_to("copy_coalesced", report)
        print(f"  first rows of {report.name}: {ours:.2f} s, {ours / empty:.1f}x")


def respond(terminal, key):
    """Milliseconds from a key to the last byte of its repaint, and the number of bytes."""
    before, sent = len(terminal.received), time.perf_counter()
    terminal.type(KEYS.get(key, key))
    last = sent
    while terminal.read(0.06 if last > sent else 0.5):
        last = time.perf_counter()
    return 1000 * (last - sent), len(terminal.received) - before


def report_keys(label, terminal, keys):
    times = sorted(respond(terminal, key)[0] for key in keys)
    median, slow = statistics.median(times), times[int(0.95 * (len(times) - 1))]
    print(f"  {label}: {median:.0f} ms at the median of {len(times)}, {slow:.0f} at the 95th percentile")


def all_launches():
    terminal = Terminal(large("basic", 10_000), size=SIZE)
    terminal.wait_for("10,000 launches", gone=["reading"])
    terminal.press("2")
    terminal.read_for(1)
    return terminal


def keys():
    moves = ["down"] * 80 + ["pagedown"] * 20 + ["G", "g"] * 5
    print("key to repaint")
    with all_launches() as terminal:
        report_keys("10,000 launches", terminal, moves)
        times = []
        for column in ("time", "kernel", "est", "verdict", "memory") * 2:
            terminal.type(f"o{column}")
            terminal.read_for(0.5)
            times.append(respond(terminal, "enter")[0])
        print(f"  sorting them: {statistics.median(times):.0f} ms at the median, {max(times):.0f} at most")
        terminal.press("f")
        terminal.read_for(0.5)
        report_keys("filtering them", terminal, [*"o speedup>20 -copy", *["backspace"] * 18])
    with Terminal(HERE / "long_listing.py", sample("zoo"), size=SIZE, program=[sys.executable]) as terminal:
        terminal.wait_for("copy_strided")
        terminal.press("s")
        terminal.wait_for("SASS")
        terminal.read_for(1)
        report_keys("the source of 50,000 instructions", terminal, ["down", "up", "up", "down"] * 10)
        terminal.press("tab")
        terminal.read_for(1)
        report_keys("their SASS", terminal, moves + ["n"] * 10)


def bytes_():
    print(f"bytes at {SIZE[0]}x{SIZE[1]}, in the table of launches")
    with all_launches() as terminal:
        print(f"  idle for 3 s: {terminal.read_for(3)}")
        print(f"  a cursor step: {statistics.median(respond(terminal, 'down')[1] for _ in range(20)):,.0f}")
        print(f"  a page: {max(respond(terminal, 'pagedown')[1] for _ in range(10)):,}")
        sent = 0
        for _ in range(150):
            terminal.press("down")
            sent += terminal.read_for(1 / 30)
        print(f"  an arrow held at 30 keys a second: {sent / 5:,.0f} a second")


def seconds_to_sass(terminal):
    before, start = len(terminal.received), time.perf_counter()
    terminal.press("s")
    while b"Offset" not in terminal.received[before:]:
        assert terminal.read(60)
    return time.perf_counter() - start


def sass():
    print("from s to the SASS of a kernel that has not been opened")
    times = []
    with Terminal(large("zoo", 9), size=SIZE) as terminal:
        terminal.wait_for("9 launches", gone=["reading"])
        for _ in range(9):
            terminal.read_for(0.5)
            times.append(seconds_to_sass(terminal))
            terminal.press("escape", "down")
    first, *later = (1000 * seconds for seconds in times)
    print(f"  the first: {first:,.0f} ms; each of the next {len(later)}: {min(later):.0f} to {max(later):.0f} ms")


def children(pid):
    return [child for task in Path(f"/proc/{pid}/task").glob("*/children") for child in task.read_text().split()]


def resident_megabytes(pid):
    return int(Path(f"/proc/{pid}/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE") / 1e6


def browsing():
    print("opening 200 full launches in a row, each down to its SASS")
    most_children = 0
    with Terminal(large("zoo", 1000), size=SIZE) as terminal:
        terminal.wait_for("1,000 launches", gone=["reading"])
        terminal.press("2")
        for count in range(1, 201):
            terminal.press("enter", "s")
            while "Offset" not in terminal.text:
                most_children = max(most_children, len(children(terminal.pid)))
                terminal.read(0.05)
            terminal.press("escape", "escape", "down")
            terminal.wait_for("2 Launches")
            if count % 50 == 0:
                print(f"  after {count}: {resident_megabytes(terminal.pid):.0f} MB")
    print(f"  most disassemblers at once: {most_children}")


if __name__ == "__main__":
    parts = {"commands": commands, "start": start, "keys": keys, "bytes": bytes_, "sass": sass, "browsing": browsing}
    with FOLDER:
        for part in sys.argv[1:] or parts:
            parts[part]()
