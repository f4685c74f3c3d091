"""What a file is when it holds no launch, and what to do about it."""

import re
from collections.abc import Iterable, Sequence

from ...model.text import inert
from ..proton.fields import FOREIGN_TRACE

NOT_A_REPORT = "this is not a report: it has no Nsight Compute header, and is no ncu export or Proton profile"
NO_OUTPUT_IN_NOTEBOOK = "this notebook holds no output of ncu; run the cell that calls it, and save the notebook again"
_USE_NCU = "which ncutui does not read; profile the kernels with `ncutui profile -- PROGRAM`"
_EXPORT_AGAIN = "open the .ncu-rep itself, or export it again with `ncu --import REPORT --csv`"
_MAX_QUOTED = 200

_BINARY = {
    b"NVIDIA Tegra Profiler Report": f"this is an Nsight Systems report, {_USE_NCU}",
    b"SQLite format 3": f"this is an SQLite database, such as Nsight Systems and nvprof write, {_USE_NCU}",
    b"PK\x03\x04": "this is a zip archive or a spreadsheet; unpack it, or save the sheet as CSV",
    b"\x1f\x8b": "this is a gzip file; unpack it, as in `zcat FILE | ncutui summary -`",
}
_TEXT = [
    (re.compile(start), meaning)
    for start, meaning in (
        (
            r'"?(Address|Line No|#)"?[,;\s]+"?Source\b',
            f"this is ncu's source page, which has no launches; {_EXPORT_AGAIN}",
        ),
        (r'"?(Launch|Session) Attribute\b', f"this is ncu's session page, which has no launches; {_EXPORT_AGAIN}"),
        (
            r'"Domain","Range|\s*Note: The shown averages',
            "this is ncu's --print-summary output, with no kernel in it; per-nvtx lists only those inside a range",
        ),
        (r'[\s"]*Time ?\(%\)[",\s]+Total Time', f"this is a table by Nsight Systems (nsys stats), {_USE_NCU}"),
        (r'.{0,99}"(traceEvents|schemaVersion)":', FOREIGN_TRACE),
        (
            r'(.{0,200}[,;\t])?"?(Function|Demangled)[ _]Name"?[,;\t]',
            "this is a CSV by ncu's GUI with no whole row under its header, or its ID or metric columns are "
            "missing or renamed; open the .ncu-rep itself",
        ),
        (r"==\d+== (NVPROF|Profiling result)", f"this is the output of nvprof, {_USE_NCU}"),
        (
            r'"?(ID"?[,;\t]"?)?Process ID\b',
            "this is an ncu CSV with no whole row under its header, or its ID, Kernel Name or metric columns are "
            f"missing or renamed; {_EXPORT_AGAIN}",
        ),
    )
]


def describe_binary(start: bytes) -> str | None:
    """Return what a file that starts with these bytes is, if it is of a binary kind that we know."""
    for magic, meaning in _BINARY.items():
        if start.startswith(magic):
            return meaning
    return None


def describe_text(lines: Sequence[str]) -> str:
    """Return what a text that holds no launch is."""
    if error := first_error(lines):
        return (
            f"this is the log of an ncu run that failed ({inert(error).rstrip('.')}); "
            "`ncutui profile -- PROGRAM` runs ncu and explains its failures"
        )
    for start, meaning in _TEXT:
        if any(map(start.match, lines)):
            return meaning
    if report := _after("==PROF== Report:", lines):
        return f"this is only ncu's log; the measurements went to {inert(report)}, so open that"
    if _after("==WARNING== No kernels were", lines):
        return (
            "this is the log of an ncu run that profiled no kernel; check that one is launched and passes ncu's filters"
        )
    if _after("==PROF==", lines):
        return "this is the log of an ncu run that ended before it printed any measurements; run it again to the end"
    return NOT_A_REPORT


def first_error(lines: Iterable[str]) -> str:
    """Return ncu's first error, or nothing. It names the cause, and general ones trail it."""
    return _after("==ERROR==", lines)


def _after(marker: str, lines: Iterable[str]) -> str:
    """Return the first text that follows the marker on a line, or nothing."""
    for line in lines:
        if marker not in line:
            continue
        _, _, rest = line.partition(marker)
        if rest.strip():
            return rest.strip()[:_MAX_QUOTED]
    return ""
