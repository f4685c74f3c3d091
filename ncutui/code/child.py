"""Runs in a child process: prints what NVIDIA's ncu-report knows of a one-launch report, as JSON.

Usage: child.py REPORT [START_ADDRESS ...]. It imports nothing of ours, so that it starts quickly.
"""

import json
import sys
from collections.abc import Iterator
from typing import Any

NO_NCU_REPORT = 3
"""The exit status where the package is not installed."""

Row = tuple[int, str, str, str, int | None]
"""An instruction's address, SASS, PTX, file and line."""


def main(path: str, *starts: str) -> int:
    try:
        import ncu_report
    except ImportError:
        return NO_NCU_REPORT
    report = ncu_report.load_report(path)
    launch = report.range_by_idx(0).action_by_idx(0)
    # A metric has no name yet if that is stored further on in the report than has been read.
    names = filter(None, launch.metric_names())
    answer = {
        "instructions": list(_instructions(launch, [int(start) for start in starts])),
        "descriptions": {name: launch[name].description() for name in names},
    }
    json.dump(answer, sys.stdout)
    return 0


def _instructions(launch: Any, starts: list[int]) -> Iterator[Row]:
    """Yield the instructions from each start to the end of its function, each once."""
    size = _instruction_bytes(launch)
    end = 0
    # Functions that the kernel calls may lie anywhere, so any address that ran is a start too.
    for address in sorted(starts + _executed_addresses(launch)):
        if address < end:
            continue
        while sass := launch.sass_by_pc(address):
            yield address, sass, launch.ptx_by_pc(address), *_file_and_line(launch, address)
            address += size
            end = address


def _instruction_bytes(launch: Any) -> int:
    major = launch.metric_by_name("device__attribute_compute_capability_major")
    if major is not None and major.as_uint64() < 7:
        return 8
    return 16


def _executed_addresses(launch: Any) -> list[int]:
    executed = launch.metric_by_name("inst_executed")
    if executed is None or not executed.has_correlation_ids():
        return []
    addresses = executed.correlation_ids()
    return [addresses.as_uint64(index) for index in range(addresses.num_instances())]


def _file_and_line(launch: Any, address: int) -> tuple[str, int | None]:
    place = launch.source_info(address)
    if not place:
        return "", None
    return place.file_name(), place.line()


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
