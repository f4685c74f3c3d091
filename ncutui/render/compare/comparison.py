"""The answer to "did the fix work?": two runs kernel by kernel, and one launch against its baseline."""

from collections.abc import Callable, Iterator, Sequence

from rich.text import Text

from ...analysis.compare.comparison import Diff, Outcome
from ...analysis.compare.pairing import same_signature
from ...analysis.compare.pairs import Match, Pair
from ...analysis.engine.assessment import Assessment
from ...analysis.summary.rows import LaunchRow
from ...analysis.summary.summary import Summary
from ...metrics.catalogue.timing import DURATION
from ...model import DURATION_METRIC, Severity
from ...session import Inspector
from .. import style
from ..change import change_text
from ..labels import file_name, launch_shape
from ..numbers import UNKNOWN, counted, percent, shape
from ..page import Block, Grid, Heading, Page, Prose, Target, ToLaunch
from .code_changes import code_changes
from .launch_changes import findings_list, launch_changes, metrics_table, time_text, verdict_change

EXPLAINED_KERNELS = 3
_MOST_SHAPES = 6
_FEW_METRICS = 5
_FEW_FINDINGS = 4


def comparison_page(diff: Diff, assess: Callable[[LaunchRow], Assessment], explained: int = EXPLAINED_KERNELS) -> Page:
    """Only the `explained` kernels that changed most are decoded again, so it is quick at any size."""
    paired = diff.with_status("paired")
    page: Page = [Heading(" → ".join(_run_names(diff.before, diff.after)), 1)]
    for warning in diff.differing_settings():
        page.append(Prose(Text.assemble(style.severity_tag(Severity.WARNING), " ", warning)))
    if paired:
        page += [Prose(_outcome(diff.outcome(), len(paired))), Heading("Time per launch", 2), _paired_grid(paired)]
    elif not diff.pairs:
        page.append(Prose("No kernel matches."))
    else:
        page.append(Prose("No kernel is in both runs. Pair two of different names to compare them."))
    for status in ("new", "vanished"):
        if lone := diff.with_status(status):
            page += [Heading(f"{status.capitalize()} kernels", 2), _lone_grid(lone)]
    for pair in [pair for pair in paired if pair.is_beyond_noise][:explained]:
        old, new = pair.typical
        title = Text.assemble(f"{pair.kernel}  ", _time_change(pair))
        assessments = assess(old), assess(new)
        details = [*verdict_change(*assessments), *metrics_table(*assessments, _FEW_METRICS)]
        details += findings_list(*assessments, _FEW_FINDINGS, ToLaunch(new))
        page += [Heading(title, 2, ToLaunch(new)), *details] if details else []
    return page


def diff_page(diff: Diff, inspector: Inspector) -> Iterator[Block]:
    """The comparison, and where it is of one kernel, that kernel down to its source lines."""
    pairs = diff.pairs
    if len(pairs) != 1 or pairs[0].status != "paired":
        yield from comparison_page(diff, inspector.assessment)
        return
    old, new = pairs[0].typical
    yield from comparison_page(diff, inspector.assessment, explained=0)
    yield Heading(f"{pairs[0].kernel} #{old.id} → #{new.id}", 2)
    yield from launch_changes(inspector.assessment(old), inspector.assessment(new))
    yield from code_changes(inspector.listing(old), inspector.listing(new))


def _run_names(*runs: Summary) -> list[str]:
    reports = [report for run in runs for report in run.reports]
    names = [[file_name(report, reports) for report in run.reports] for run in runs]
    return [files[0] if len(files) == 1 else counted(len(files), "report") for files in names]


def _time_change(timed: Pair | Match) -> Text:
    if timed.change_pct is None:
        return Text(UNKNOWN, style.MUTED)
    if timed.is_beyond_noise:
        return change_text(DURATION_METRIC, timed.old.time, timed.new.time)
    return Text(change_text("", timed.old.time, timed.new.time).plain, style.MUTED)


def _outcome(outcome: Outcome, paired: int) -> Text:
    """Return `3 kernels paired: 2 faster, 1 unchanged.` and their time in all."""
    counts = {
        "faster": outcome.faster,
        "slower": outcome.slower,
        "unchanged": outcome.unchanged,
        "with no time to compare": outcome.untimed,
    }
    tally = ", ".join(f"{count:,} {kind}" for kind, count in counts.items() if count)
    text = Text(f"{counted(paired, 'kernel')} paired: {tally}.")
    if outcome.total:
        old, new = outcome.total.old, outcome.total.new
        text.append("\nIn all" if outcome.has_same_counts else "\nIn all, at the later run's launch counts")
        text.append(f": {time_text(old.time, old.unit)} → {time_text(new.time, new.unit)}  ")
        text.append(change_text(DURATION.name, old.time, new.time))
    return text


def _paired_grid(paired: Sequence[Pair]) -> Grid:
    rows: list[list[str | Text]] = []
    targets: list[Target | None] = []
    for pair in paired:
        rows.append([_label(pair.kernel, _renaming(pair) + _notes(pair)), *_figures(pair)])
        targets.append(ToLaunch(pair.typical[1]))
        shapes = _telling_shapes(pair)
        for match in shapes[:_MOST_SHAPES]:
            rows.append([Text(f"  {_shape_change(match)}", style.MUTED), *_figures(match)])
            targets.append(ToLaunch(match.after[0]) if match.after else None)
        if len(shapes) > _MOST_SHAPES:
            rows.append([Text(f"  {counted(len(shapes) - _MOST_SHAPES, 'more shape')}", style.MUTED), "", "", "", ""])
            targets.append(None)
    columns = 5 if any(row[-1] for row in rows) else 4
    headers = ("Kernel", "Before", "After", "Change", "Spread")[:columns]
    return Grid(headers, [row[:columns] for row in rows], "lrrrr"[:columns], targets)


def _telling_shapes(pair: Pair) -> list[Match]:
    """All of a kernel's shapes, the most changed first, unless they would only repeat its own row."""
    is_telling = any(match.is_beyond_noise or not (match.before and match.after) for match in pair.shapes)
    if len(pair.shapes) == 1 or not is_telling:
        return []
    return sorted(pair.shapes, key=lambda match: -abs(match.change_pct or 0))


def _label(kernel: str, notes: Sequence[str]) -> Text:
    return Text.assemble(kernel, (f" ({'; '.join(notes)})" if notes else "", style.MUTED))


def _figures(timed: Pair | Match) -> list[str | Text]:
    spreads = [side.spread_pct for side in (timed.old, timed.new) if side.spread_pct is not None]
    return [
        *(time_text(side.time, side.unit) if side.launches else "" for side in (timed.old, timed.new)),
        _time_change(timed) if timed.before and timed.after else "new" if timed.after else "gone",
        f"±{percent(max(spreads))}" if spreads else "",
    ]


def _renaming(pair: Pair) -> list[str]:
    if not pair.before or not pair.after or same_signature(pair.before, pair.after):
        return []
    return ["signature changed" if pair.before.kernel == pair.kernel else f"was {pair.before.kernel}"]


def _notes(pair: Pair) -> list[str]:
    old, new = pair.old, pair.new
    notes = []
    if old.launches != new.launches:
        notes.append(f"{old.launches:,} → {counted(new.launches, 'launch')}")
    elif new.launches > 1:
        notes.append(counted(new.launches, "launch"))
    if pair.change_pct is not None:
        notes += [
            f"{side.untimed:,} untimed {when}" for side, when in ((old, "before"), (new, "after")) if side.untimed
        ]
    if len(pair.shapes) == 1:
        notes += _reshaping(pair.shapes[0].before, pair.shapes[0].after)
    else:
        notes.append(counted(len(pair.shapes), "shape"))
    return notes


def _reshaping(before: Sequence[LaunchRow], after: Sequence[LaunchRow]) -> Iterator[str]:
    for part in ("grid", "block"):
        old, new = ({getattr(row, part) for row in rows} - {None, (0, 0, 0)} for rows in (before, after))
        if old and new and old != new:
            was, now = (shape(*side) if len(side) == 1 else f"{len(side)} sizes" for side in (old, new))
            yield f"{part} {was} → {now}"


def _shape_change(match: Match) -> str:
    sides = [{*map(launch_shape, rows)} for rows in (match.before, match.after) if rows]
    return " → ".join(dict.fromkeys(min(side) if len(side) == 1 else counted(len(side), "shape") for side in sides))


def _lone_grid(pairs: Sequence[Pair]) -> Grid:
    timings = [pair.new if pair.after else pair.old for pair in pairs]
    rows = [
        [pair.kernel, f"{timing.launches:,}", time_text(timing.time, timing.unit)]
        for pair, timing in zip(pairs, timings, strict=True)
    ]
    targets = [ToLaunch(pair.after.longest) if pair.after else None for pair in pairs]
    return Grid(("Kernel", "Launches", "Per launch"), rows, "lrr", targets)
