"""Opens a folder of 2,000 compressed reports with 256 file descriptors, and prints the peak memory. Linux only."""

import re
import resource
import shutil
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent.parent))

from capped import measure
from terminal import Terminal

from support import DATA

COPIES = 2000
DESCRIPTORS = 256
PATIENCE_SECONDS = 900
REPORTS = {"basic": "one-launch", "full": "no-source-path"}


def explorer_peak(folder):
    with Terminal(folder) as terminal:
        terminal.wait_for(f"{COPIES:,} launches", gone=["reading"], timeout=PATIENCE_SECONDS)
        status = Path(f"/proc/{terminal.pid}/status").read_text()
    return int(re.search(r"VmHWM:\s*(\d+) kB", status)[1]) * 1024


def main():
    resource.setrlimit(resource.RLIMIT_NOFILE, (DESCRIPTORS, DESCRIPTORS))
    for section_set, name in REPORTS.items():
        with tempfile.TemporaryDirectory() as folder:
            for number in range(COPIES):
                shutil.copy(DATA / "cases" / f"{name}.ncu-repz", Path(folder, f"{number}.ncu-repz"))
            summary = measure("summary", folder, seconds=PATIENCE_SECONDS)
            assert (summary.status, summary.stderr) == (0, "")
            explorer = explorer_peak(folder)
            print(f"--set {section_set}: summary {summary.peak_bytes / 1e6:.0f} MB, explorer {explorer / 1e6:.0f} MB")


if __name__ == "__main__":
    main()
