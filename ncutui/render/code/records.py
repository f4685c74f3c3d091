"""The rows of `ncutui source`. Their keys are public, so they may be added to but never changed."""

from collections.abc import Iterator, Sequence

from ...analysis.kernel.arithmetic import share
from ...analysis.kernel.code_view import CodeView
from ...code import counters, totals
from ...code.kinds import is_kind, kinds_of
from ...code.listing import Listing
from ...metrics.catalogue.code import SAMPLES
from ..documents import Record
from .outline import function_label

COUNTS = {
    "samples": counters.SAMPLES,
    "executed": counters.EXECUTED,
    "excessive_sectors": counters.EXCESS_SECTORS,
    "excessive_wavefronts": counters.EXCESS_WAVEFRONTS,
}


def code_records(view: CodeView, metrics: Sequence[str] = ()) -> Iterator[Record]:
    """Yield a record for each line that has code or calls some, or for each instruction."""
    listing = view.listing
    charged = view._replace(with_inlined=True)
    for index in charged.rows_with_code():
        record = _source_line(listing, index if view.by_line else listing.line_of(index))
        if not view.by_line:
            record["offset"] = listing.offset(index)
            record["sass"] = listing.sass(index) or None
        for key, name in COUNTS.items():
            record[key] = _whole(view.value(name, index))
        record["markers"] = [marker.text for marker in view.markers.get(index, ())]
        record["live_registers"] = _whole(view.value(counters.LIVE_REGISTERS, index)) or None
        record["stalls"] = _stalls(view, index)
        if view.by_line:
            record["samples_with_inlined"] = _whole(charged.value(counters.SAMPLES, index))
        else:
            record |= _surroundings(listing, index)
        for name in metrics:
            record.setdefault(name, _chosen_value(view, name, index))
        yield record


def function_records(listing: Listing) -> Iterator[Record]:
    for part in totals.by_function(listing):
        yield {"function": function_label(part.name), "full_name": part.name, **_part_figures(listing, part)}


def file_records(listing: Listing) -> Iterator[Record]:
    for part in totals.by_file(listing):
        yield {"file": part.name, **_part_figures(listing, part)}


def loop_records(listing: Listing) -> Iterator[Record]:
    for loop in listing.loops:
        yield {
            **_source_line(listing, listing.own_line_of(loop.latch)),
            "offset": listing.offset(loop.head),
            "depth": loop.depth,
            "trips": loop.trips,
            **_figures(listing, loop.body),
        }


TOTALS = {"function": function_records, "file": file_records, "loop": loop_records}


def _chosen_value(view: CodeView, name: str, index: int) -> float | str | None:
    if name not in view.listing.counters.names:
        return None
    if is_kind(name):
        return kinds_of(view.listing, name, view.instructions_of(index)) or None
    return view.value(name, index)


def _source_line(listing: Listing, line_index: int | None) -> dict[str, object]:
    if line_index is None:
        return {"file": None, "line": None, "text": None}
    line = listing.lines[line_index]
    return {"file": line.file.path, "line": line.number, "text": line.text}


def _stalls(view: CodeView, index: int) -> list[dict[str, object]]:
    return [
        {"reason": reason, "samples": _whole(view.value(counters.STALL_PREFIX + reason, index))}
        for reason, _ in view.stall_shares(index)
    ]


def _surroundings(listing: Listing, index: int) -> dict[str, object]:
    """Return the function, calls and loop that an instruction lies in, and whether it is a spill."""
    instruction = listing.instructions[index]
    own = _source_line(listing, listing.own_line_of(index))
    loop = listing.loop_of(index)
    return {
        "function": function_label(totals.functions_around(listing, index)[0]),
        "inlined_at": [call._asdict() for call in instruction.inlined_at],
        "own_file": own["file"],
        "own_line": own["line"],
        "own_line_inferred": listing.is_own_line_inferred(index),
        "loop": listing.offset(loop.head) if loop else None,
        "spill": instruction.is_spill,
    }


def _part_figures(listing: Listing, part: totals.Part) -> dict[str, object]:
    with_inlined = totals.figures_of(listing, part.with_inlined)
    return {**_figures(listing, part.own), "samples_with_inlined": _whole(with_inlined.samples)}


def _figures(listing: Listing, instructions: Sequence[int]) -> dict[str, object]:
    figures = totals.figures_of(listing, instructions)
    counts = {key: _whole(value) for key, value in figures._asdict().items()}
    return {**counts, "share_pct": share(figures.samples, listing.launch.get(SAMPLES))}


def _whole(count: float | None) -> int | None:
    if count is None:
        return None
    return round(count)
