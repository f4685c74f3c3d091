"""The rows of `ncutui source`. Their keys are public, so they may be added to but never changed."""

from collections.abc import Iterator

from ...analysis.kernel.code_view import CodeView
from ...code import counters
from ..documents import Record

_COUNTS = {
    "samples": counters.SAMPLES,
    "executed": counters.EXECUTED,
    "excessive_sectors": counters.EXCESS_SECTORS,
    "excessive_wavefronts": counters.EXCESS_WAVEFRONTS,
}


def code_records(view: CodeView) -> Iterator[Record]:
    """Yield a record for each line that has code, or for each instruction."""
    for index in view.rows_with_code():
        record = _source_line(view, index)
        if not view.by_line:
            record["offset"] = view.listing.offset(index)
            record["sass"] = view.listing.sass(index)
        for key, name in _COUNTS.items():
            count = view.value(name, index)
            record[key] = None if count is None else round(count)
        record["markers"] = [marker.text for marker in view.markers.get(index, ())]
        yield record


def _source_line(view: CodeView, index: int) -> dict[str, object]:
    line_index = index if view.by_line else view.listing.line_of(index)
    if line_index is None:
        return {"file": None, "line": None, "text": None}
    line = view.listing.lines[line_index]
    return {"file": line.file.path, "line": line.number, "text": line.text}
