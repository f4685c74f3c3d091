"""The words at the top of every screen: what is open, and how a run is going."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from rich.text import Text

from ncutui.render import style
from ncutui.render.labels import file_name, launch_label
from ncutui.render.numbers import bar, counted
from ncutui.render.page import Heading, Page, Prose
from ncutui.session import Snapshot

if TYPE_CHECKING:
    from ncutui.profiling import Run, Status

_BAR_WIDTH = 10


def modes(snapshot: Snapshot) -> Text:
    """Return the right end of the top line: progress, baseline and filter."""
    summary = snapshot.summary
    parts = []
    if snapshot.is_loading and summary.reports and not snapshot.run_status:
        parts.append(Text.assemble("reading ", _progress_bar(summary.progress)))
    if snapshot.comparison:
        parts.append(Text(f"vs {_compared_with(snapshot)}", style.ACCENT))
    if snapshot.filter_text:
        parts.append(Text(f"filter: {snapshot.filter_text[:30]}", f"bold {style.ATTENTION}"))
    return Text("  ").join(parts)


def notices(snapshot: Snapshot, run: "Run | None", slow_work: Sequence[str]) -> list[Text]:
    """Return what stays in view under the top line."""
    lines = [Text(f"● {label} is taking long; x stops it", f"bold {style.ATTENTION}") for label in slow_work[:1]]
    if snapshot.run_status:
        lines += _run_lines(snapshot.run_status)
    if run and snapshot.is_running and not snapshot.summary.all_rows:
        lines.append(Text(f"$ {run.command_line}", style.MUTED))
    if snapshot.warnings:
        first, *others = snapshot.warnings
        more = f" (and {len(others)} more under Session)" if others else ""
        lines.append(Text(f"! {first}{more}", style.BAD))
    return lines


def _compared_with(snapshot: Snapshot) -> str:
    """Return a short name for the first baseline."""
    summary = snapshot.summary
    comparison = snapshot.comparison
    if comparison.pinned:
        pinned = comparison.pinned[0]
        return f"{summary.names[pinned.full_name][:20]} {launch_label(summary, pinned)}"
    return file_name(comparison.diffs[0].before.reports[0], summary.reports)[-24:]


def run_page(run: "Run") -> Page:
    """What the program and the profiler printed, then the exact command, and why it failed if it did."""
    status = run.status()
    page: Page = [*map(Prose, run.output()), Heading("Command"), Prose(run.command_line)]
    if failure := status.failure:
        page += [Heading(Text(failure.cause, style.BAD)), Prose(failure.advice)]
        page += [Prose(Text(error, style.MUTED)) for error in run.errors()]
    return page


def _run_lines(status: "Status") -> list[Text]:
    minutes, seconds = divmod(int(status.elapsed), 60)
    clock = f"{minutes}:{seconds:02d}"
    if failure := status.failure:
        return [Text.assemble((f"✗ {failure.cause} ", f"bold {style.BAD}"), failure.advice, ("  L log", style.MUTED))]
    if status.phase == "finished":
        ending = "Stopped" if status.stopped else "✓ Profiled"
        return [Text.assemble((f"{ending} after {clock}" if status.stopped else f"{ending} in {clock}", style.GOOD))]
    line = Text.assemble((f"● {status.phase} {clock}", f"bold {style.ATTENTION}"))
    if status.phase == "profiling" and status.kernel:
        passes = f", {counted(status.passes, 'pass')} each" if status.passes else ""
        line.append(f"  {status.launches_done:,} done{passes}  ").append(_progress_bar((status.percent or 0) / 100))
        line.append(f" {status.kernel[:28]}")
    return [line, *([Text(status.hint, style.MUTED)] if status.hint else [])]


def _progress_bar(fraction: float) -> Text:
    filled = bar(fraction, _BAR_WIDTH).rstrip()
    return Text.assemble((filled, style.ACCENT), ("░" * (_BAR_WIDTH - len(filled)), style.MUTED))
