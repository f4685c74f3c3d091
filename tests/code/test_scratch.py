"""Temporary files go with the program, whatever its threads are doing then."""

import os
import subprocess
import sys

BUSY_THREADS = """
import threading
from ncutui.code.scratch import scratch_file

def churn(has_begun):
    while True:
        with scratch_file(b"report", ".ncu-rep"):
            has_begun.set()

for _ in range(8):
    has_begun = threading.Event()
    threading.Thread(target=churn, args=[has_begun], daemon=True).start()
    has_begun.wait()
"""
FORK = """
import atexit, os
from ncutui.code.scratch import scratch_file

held = scratch_file(b"report", ".ncu-rep")
path = held.__enter__()
if not os.fork():
    with scratch_file(b"other", ".ncu-rep"):
        pass
    atexit._run_exitfuncs()
    os._exit(0)
assert os.wait()[1] == 0
assert path.read_bytes() == b"report"
"""


def run(program, folder):
    subprocess.run([sys.executable, "-c", program], env={**os.environ, "TMPDIR": str(folder)}, check=True, timeout=60)


def test_an_exit_among_busy_threads_leaves_no_file(tmp_path):
    for _ in range(3):
        run(BUSY_THREADS, tmp_path)
    assert not list(tmp_path.iterdir())


def test_a_forked_child_leaves_its_parents_file_alone(tmp_path):
    run(FORK, tmp_path)
    assert not list(tmp_path.iterdir())
