"""The words at the top of every screen: what is open, and how a run is going."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from rich.text import Text

from ncutui.render import style
from ncutui.render.labels import launch_label, run_name
from ncutui.render.numbers import bar, counted
from ncutui.render.page import Heading, Page, Prose
from ncutui.render.text import shorten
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
        parts.append(Text(f"filter: {shorten(snapshot.filter_text, 30)}", f"bold {style.ATTENTION}"))
    return Text("  ").join(parts)


def notices(snapshot: Snapshot, run: "Run | None", slow_work: Sequence[str]) -> list[Text]:
    """Return what stays in view under the top line."""
    lines = []
    if slow_work:
        lines.append(Text(f"● {slow_work[0]} is taking long; x stops it", f"bold {style.ATTENTION}"))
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
    """Return a short name for the baseline, or how many there are."""
    summary = snapshot.summary
    comparison = snapshot.comparison
    count = len(comparison.diffs) + len(comparison.pinned)
    if count > 1:
        return counted(count, "baseline")
    if comparison.pinned:
        (pinned,) = comparison.pinned
        return f"{shorten(comparison.kernel_name(pinned), 20)} {launch_label(summary, pinned)}"
    return shorten(run_name(comparison.diffs[0].before.reports, summary.reports), 24)


def run_page(run: "Run") -> Page:
    """Return what the program and the profiler printed, then the exact command, and why it failed if it did."""
    status = run.status()
    page: Page = [Prose(line) for line in run.output()]
    page += [Heading("Command"), Prose(run.command_line)]
    if failure := status.failure:
        page += [Heading(Text(failure.cause, style.BAD)), Prose(failure.advice)]
        page += [Prose(Text(error, style.MUTED)) for error in run.errors()]
    return page


def _run_lines(status: "Status") -> list[Text]:
    """Return how the run is going, or how it ended."""
    if failure := status.failure:
        cause = (f"✗ {failure.cause} ", f"bold {style.BAD}")
        return [Text.assemble(cause, failure.advice, ("  L log", style.MUTED))]
    minutes, seconds = divmod(int(status.elapsed), 60)
    clock = f"{minutes}:{seconds:02d}"
    if status.phase == "finished":
        ending = f"Stopped after {clock}" if status.stopped else f"✓ Profiled in {clock}"
        return [Text.assemble((ending, style.GOOD))]
    line = Text.assemble((f"● {status.phase} {clock}", f"bold {style.ATTENTION}"))
    if status.phase == "profiling" and status.kernel:
        line.append(_kernel_progress(status))
    if status.hint:
        return [line, Text(status.hint, style.MUTED)]
    return [line]


def _kernel_progress(status: "Status") -> Text:
    """Return how many launches are done, and how far the current one has got."""
    done = f"{status.launches_done:,} done"
    if status.passes:
        done += f", {counted(status.passes, 'pass')} each"
    fraction = (status.percent or 0) / 100
    return Text.assemble(f"  {done}  ", _progress_bar(fraction), f" {shorten(status.kernel, 28)}")


def _progress_bar(fraction: float) -> Text:
    filled = bar(fraction, _BAR_WIDTH).rstrip()
    rest = "░" * (_BAR_WIDTH - len(filled))
    return Text.assemble((filled, style.ACCENT), (rest, style.MUTED))
