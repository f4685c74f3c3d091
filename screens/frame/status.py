"""The words at the top of every screen: what is open, and how a run is going."""

from typing import TYPE_CHECKING

from rich.text import Text

from ncutui.render import style
from ncutui.render.numbers import bar, counted
from ncutui.render.overview import file_name, launch_label
from ncutui.render.page import Heading, Page, Prose

from ..exploration import Exploration

if TYPE_CHECKING:
    from ncutui.profiling import Run, Status

_BAR_WIDTH = 10


def modes(exploration: Exploration) -> Text:
    """The right end of the top line: progress, baseline and filter."""
    workspace, baseline, right = exploration.workspace, exploration.baseline, []
    if exploration.is_loading and workspace.reports and not exploration.run:
        done = sum(report.progress for report in workspace.reports) / len(workspace.reports)
        right.append(Text.assemble("reading ", _progress_bar(done)))
    if pinned := exploration.pinned:
        right.append(
            Text(f"vs {workspace.names[pinned.full_name][:20]} {launch_label(workspace, pinned)}", style.ACCENT)
        )
    elif baseline and baseline.reports:
        right.append(Text(f"vs {file_name(baseline.reports[0], workspace.reports)[-24:]}", style.ACCENT))
    if exploration.filter_text:
        right.append(Text(f"filter: {exploration.filter_text[:30]}", f"bold {style.ATTENTION}"))
    return Text("  ").join(right)


def notices(exploration: Exploration) -> list[Text]:
    """What stays in view under the top line."""
    run = exploration.run
    lines = _run_lines(run.status()) if run else []
    if run and exploration.is_running and not exploration.workspace.rows:
        lines.append(Text(f"$ {run.command_line}", style.MUTED))
    if warnings := exploration.warnings:
        more = f" (and {len(warnings) - 1} more under Session)" if len(warnings) > 1 else ""
        lines.append(Text(f"! {warnings[0]}{more}", style.BAD))
    return lines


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
