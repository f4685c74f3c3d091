"""The short answer as a page. It says what the records say, and no more."""

from collections.abc import Iterator, Sequence

from rich.text import Text

from ...analysis.kernel.arithmetic import share
from ...analysis.summary.rows import KernelRow, total_time
from ...analysis.summary.summary import Summary
from ...session import Inspector
from .. import style
from ..labels import headline
from ..numbers import counted, duration, is_wide, percent, percent_range
from ..page import Block, Heading, Prose, blank_line, note
from ..text import joined
from .advice_records import AdviceRecord, FixRecord, advice_record
from .step import verdict_lines

_INDENT = 2


def advice_page(summary: Summary, kernels: Sequence[KernelRow], inspector: Inspector) -> Iterator[Block]:
    """Yield a few lines for each of these kernels, and one for all others."""
    yield Prose(headline(summary))
    yield from map(Prose, verdict_lines(summary))
    records = [advice_record(summary, kernel, inspector) for kernel in kernels]
    notes = {record["note"] for record in records}
    shared_note = notes.pop() if len(records) > 1 and len(notes) == 1 else None

    said: list[FixRecord] = []
    for record in records:
        yield Heading(_title(record, names_report=len(summary.reports) > 1))
        if limits := _limits(record):
            yield Prose(limits)
        for fix in record["fixes"]:
            if fix in said:  # Kernels that would be fused share their fix.
                yield Prose(f"• {fix['title']}, as above")
            else:
                yield from _fix(fix)
            said.append(fix)
        if record["note"] and not shared_note:
            yield note(record["note"])

    endings = [ending for ending in (shared_note, _left_out(summary, kernels)) if ending]
    if endings:
        yield blank_line()
        yield from map(note, endings)


def _title(record: AdviceRecord, *, names_report: bool) -> str:
    """Return `copy #1 · 592 µs in 2 launches · 22.3% of the time`."""
    title = f"{record['kernel']} #{record['launch']}"
    if names_report:
        title += f" of {record['report']}"
    if record["duration_ns"] is not None:
        title += f" · {duration(record['duration_ns'])}"
        if record["launches"] > 1:
            title += f" in {counted(record['launches'], 'launch')}"
    if record["share_pct"] is not None:
        title += f" · {percent(record['share_pct'])} of the time"
    return title


def _limits(record: AdviceRecord) -> str:
    """Return what bounds a kernel, and how far it is from its floor."""
    parts = [record["verdict"]] if record["verdict"] else []
    if record["floor_ns"] and record["duration_ns"]:
        share_pct = 100 * record["floor_ns"] / record["duration_ns"]
        part = percent(share_pct, 0) if share_pct >= 1 else "under 1%"
        parts.append(f"floor: {duration(record['floor_ns'])} at {record['floor_reason']}, or {part} of its time")
    return " · ".join(parts)


def _fix(fix: FixRecord) -> Iterator[Prose]:
    title = Text.assemble("• ", (fix["title"], style.HEADING))
    gain_pct = fix["likely_gain_pct"]
    if gain_pct is not None:
        title.append(f": {_gain(fix)}", style.gain(gain_pct))
    yield Prose(title)
    yield Prose(fix["message"], _INDENT)
    if fix["file"]:
        yield Prose(joined((f"{fix['file']}:{fix['line']}", style.LINK), "  ", fix["text"] or ""), _INDENT)


def _gain(fix: FixRecord) -> str:
    """Return `likely 82% (67–90%), saves 242 µs`."""
    gain = f"likely {percent(fix['likely_gain_pct'], 0)}"
    low, high = fix["likely_gain_low_pct"], fix["likely_gain_high_pct"]
    if low is not None and high is not None and is_wide((low, high)):
        gain += f" ({percent_range((low, high))})"
    if fix["saved_ns"]:
        gain += f", saves {duration(fix['saved_ns'])}"
    return gain


def _left_out(summary: Summary, shown: Sequence[KernelRow]) -> str:
    names = {kernel.full_name for kernel in shown}
    others = [kernel for kernel in summary.kernels if kernel.full_name not in names]
    if not others:
        return ""
    text = f"Not shown: {counted(len(others), 'kernel')}"
    share_pct = share(total_time(others), summary.total_ns)
    if share_pct is not None:
        text += f" with {percent(share_pct)} of the time"
    return f"{text}; see --top and --kernel."
