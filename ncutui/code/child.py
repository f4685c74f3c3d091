"""Runs in a child process: prints what NVIDIA's ncu-report knows of a one-launch report, as JSON.

Usage: child.py REPORT [START_ADDRESS ...]. It imports nothing of ours, so that it starts quickly.
"""

import json
import sys
from collections.abc import Iterator
from typing import Any

NO_NCU_REPORT = 3


def instructions(launch: Any, starts: list[int]) -> Iterator[tuple[int, str, str, str, int | None]]:
    capability = launch.metric_by_name("device__attribute_compute_capability_major")
    size = 16 if capability is None or capability.as_uint64() >= 7 else 8
    executed = launch.metric_by_name("inst_executed")
    if executed is not None and executed.has_correlation_ids():
        # Functions that the kernel calls may lie anywhere.
        keys = executed.correlation_ids()
        starts = starts + [keys.as_uint64(index) for index in range(keys.num_instances())]
    end = 0
    for address in sorted(starts):
        while address >= end and (sass := launch.sass_by_pc(address)):
            place = launch.source_info(address)
            file, line = (place.file_name(), place.line()) if place else ("", None)
            yield address, sass, launch.ptx_by_pc(address), file, line
            address = end = address + size


def main(path: str, *starts: str) -> int:
    try:
        import ncu_report
    except ImportError:
        return NO_NCU_REPORT
    report = ncu_report.load_report(path)
    launch = report.range_by_idx(0).action_by_idx(0)
    descriptions = {name: launch[name].description() for name in launch.metric_names()}
    json.dump({"instructions": [*instructions(launch, [*map(int, starts)])], "descriptions": descriptions}, sys.stdout)
    return 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
