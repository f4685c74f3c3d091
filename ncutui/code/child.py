"""Runs in a child process: tells what NVIDIA's ncu-report knows of reports of one launch.

A request is a line of JSON, `[REPORT, [START_ADDRESS, ...]]`, and so is its answer.
It imports nothing of ours, so that it starts quickly.
"""

import json
import os
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, NoReturn, TypedDict

NO_NCU_REPORT = 3
"""The exit status where the package is not installed."""

_MOST_BYTES = 400 << 20
"""ncu-report keeps some of each report that it loads, so a child that has grown to this size starts afresh."""

Row = tuple[int, str, str, str, int | None]
"""An instruction's address, SASS, PTX, file and line."""


class Answer(TypedDict):
    instructions: list[Row]
    descriptions: dict[str, str]
    """Those of the launch's metrics that no earlier answer gave."""


def main(*rehearsal: str) -> int:
    """`rehearsal` is a request to work through unasked, so that the first real one is quick."""
    answers = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)  # What ncu-report itself prints is no answer.
    try:
        import ncu_report
    except ImportError:
        return NO_NCU_REPORT
    for request in rehearsal:
        path, starts = json.loads(request)
        _answer(ncu_report.load_report(path), starts, set())
        os.close(int(Path(path).name))

    described: set[str] = set()
    for request in sys.stdin:
        path, starts = json.loads(request)
        with Path(path).open("rb") as report:  # It is removed once we have answered.
            print(json.dumps(_answer(ncu_report.load_report(path), starts, described)), file=answers, flush=True)
            if _resident_bytes() > _MOST_BYTES:
                _start_afresh(answers.fileno(), report.fileno(), starts)
    return 0


def _start_afresh(answers: int, report: int, starts: list[int]) -> NoReturn:
    """Become a new process on the same pipes, which rehearses with this open report."""
    os.dup2(answers, 1)
    os.set_inheritable(report, True)
    os.execv(sys.executable, [sys.executable, __file__, json.dumps([f"/proc/self/fd/{report}", starts])])


def _answer(report: Any, starts: list[int], described: set[str]) -> Answer:
    launch = report.range_by_idx(0).action_by_idx(0)
    # A metric has no name yet if that is stored further on in the report than has been read.
    names = set(filter(None, launch.metric_names())) - described
    described |= names
    return {
        "instructions": list(_instructions(launch, starts)),
        "descriptions": {name: launch[name].description() for name in names},
    }


def _resident_bytes() -> int:
    with suppress(OSError):
        return int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE")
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
