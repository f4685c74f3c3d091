import math
import sys
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import click

from ..errors import InputError
from .options import Printing, Reading, printing_options, reading_options, source_dir_option

if TYPE_CHECKING:
    from ..analysis.compare import Pair
    from ..analysis.overview import LaunchRow
    from ..analysis.workspace import Workspace
    from ..render.page import Block

    Run = tuple[Workspace, list[LaunchRow]]

EXIT_FAILED_GATE = 1


def _percentage(_context: click.Context, _option: click.Parameter, text: str | None) -> float | None:
    percentage = None if text is None else click.FLOAT(text.removesuffix("%"))
    if percentage is not None and not math.isfinite(percentage):
        raise click.BadParameter("it must be a number, as in 5")
    return percentage


@click.command("diff")
@click.argument("before", type=click.Path(allow_dash=True))
@click.argument("after", type=click.Path(allow_dash=True))
@click.option("--pair", "wishes", multiple=True, metavar="OLD=NEW", help="Pair kernels of different names; may repeat.")
@click.option(
    "--fail-above",
    callback=_percentage,
    metavar="PCT",
    help="Exit 1 if a kernel got slower by more than this, or if the reports cannot show that none did.",
)
@source_dir_option
@reading_options
@printing_options
def command(
    before: str,
    after: str,
    wishes: tuple[str, ...],
    fail_above: float | None,
    source_dirs: tuple[str, ...],
    reading: Reading,
    printing: Printing,
) -> None:
    """Compare two profiles, kernel by kernel.

    Times are per launch. With one kernel or launch chosen, source lines are compared too.

    Example: ncutui diff before.ncu-rep after.ncu-rep --fail-above 5
    """
    from ..analysis.conditions import differing_conditions
    from ..analysis.gate import gate_failures
    from ..render.comparison_records import PAIR_KEYS, pair_records
    from .loading import load_and_select, warn
    from .output import emit

    runs = [load_and_select([path], replace(reading, kernel=None, min_speedup=None)) for path in (before, after)]
    (old, _), (new, _) = runs
    old.source_dirs = new.source_dirs = source_dirs
    pairs = _selected(runs, dict(_chosen(wish, old.names, new.names) for wish in wishes), reading)
    if not pairs:
        warn("no kernel matches")
    elif fail_above is None and {pair.status for pair in pairs} == {"new", "vanished"}:
        warn("no kernel is in both reports; --pair OLD=NEW pairs two of different names")
    if printing.format in ("json", "csv"):  # A page has them at its top.
        for warning in differing_conditions(old.reports, new.reports, pairs):
            warn(warning)

    failures = [] if fail_above is None else [*gate_failures([*old.reports, *new.reports], pairs, fail_above)]
    try:
        emit(printing, PAIR_KEYS, lambda: pair_records(pairs), lambda: _page(old, new, pairs))
        sys.stdout.flush()
    except BrokenPipeError:
        if not failures:  # `| head` must not turn a failed gate into a pass.
            raise
        sys.stdout = None
    for status in ("new", "vanished") if fail_above is not None else ():
        if names := [pair.kernel for pair in pairs if pair.status == status]:
            warn(f"{status}, so not compared: {', '.join(names)}")
    for failure in failures:
        click.echo(f"ncutui: failed: {failure}", err=True)
    if failures:
        sys.exit(EXIT_FAILED_GATE)


def _chosen(wish: str, old: Mapping[str, str], new: Mapping[str, str]) -> tuple[str, str]:
    """The full names after and before."""
    was, equals, now = wish.partition("=")
    if not (was and equals and now):
        raise click.BadParameter("it takes two kernel names, as in copy_v1=copy_v2", param_hint="--pair")
    return _named(now.strip(), new, "AFTER"), _named(was.strip(), old, "BEFORE")


def _named(name: str, names: Mapping[str, str], side: str) -> str:
    from ..model.text import inert

    exact = [full for full, short in names.items() if name in (full, short)]
    found = exact or [full for full, short in names.items() if name in short]
    if len(found) == 1:
        return found[0]
    candidates = [names[full] for full in found or names]
    listed = ", ".join(candidates[:8]) + (", ..." if len(candidates) > 8 else "")
    problem = "several kernels match" if found else "no kernel is named"
    raise InputError(f"--pair: {problem} '{inert(name)}' in {side}, which has: {listed}")


def _selected(runs: Sequence["Run"], chosen: Mapping[str, str], reading: Reading) -> list["Pair"]:
    """A pair stays if either side is asked for: a fix may change the very name or estimate that was filtered on."""
    from ..analysis.compare import compare

    def is_wanted(row: "LaunchRow", short_name: str) -> bool:
        pattern, least = reading.kernel, reading.min_speedup
        is_named = pattern is None or pattern.search(short_name) or pattern.search(row.full_name)
        return bool(is_named) and (least is None or (row.speedup_pct is not None and row.speedup_pct >= least))

    filtered = [{kernel.full_name: kernel for kernel in workspace.kernels(rows)} for workspace, rows in runs]
    pairs = []
    for pair in compare(runs[0][0].kernels(), runs[1][0].kernels(), chosen):
        whole = pair.before, pair.after
        parts = [kept.get(kernel.full_name) if kernel else None for kept, kernel in zip(filtered, whole, strict=True)]
        if any(is_wanted(row, part.kernel) for part in parts if part for row in part.rows):
            old, new = ([part or kernel] if kernel else [] for part, kernel in zip(parts, whole, strict=True))
            pairs += compare(old, new, {new[0].full_name: old[0].full_name} if old and new else {})
    return pairs


def _page(before: "Workspace", after: "Workspace", pairs: Sequence["Pair"]) -> Iterator["Block"]:
    from ..render.comparison import code_changes, comparison_page, launch_changes
    from ..render.page import Heading

    if len(pairs) != 1 or pairs[0].status != "paired":
        yield from comparison_page(before, after, pairs)
        return
    old, new = pairs[0].typical
    yield from comparison_page(before, after, pairs, explained=0)
    yield Heading(f"{pairs[0].kernel} #{old.id} → #{new.id}", 2)
    yield from launch_changes(before.assessment(old), after.assessment(new))
    yield from code_changes(before.listing(old), after.listing(new))
