"""`ncutui diff`: two profiles compared, the steps through several, and the gate for CI."""

import shlex
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import click

from ..budgets import Budgets, budgets_option
from ..messages import fail_gate, warn
from ..options import Printing, Reading, percentage, printing_options, reading_options, source_dir_option, time_in_ns

if TYPE_CHECKING:
    from ...analysis.compare.comparison import Diff
    from ...analysis.compare.gate import Gate

NamePair = tuple[str, str]
"""A kernel's name before and after, as the user typed them."""


def _name_pairs(_context: click.Context, _option: click.Parameter, texts: Sequence[str]) -> list[NamePair]:
    pairs = []
    for text in texts:
        old, _, new = map(str.strip, text.partition("="))
        if not old or not new:
            raise click.BadParameter("it takes two kernel names, as in copy_v1=copy_v2")
        pairs.append((old, new))
    return pairs


@click.command("diff")
@click.argument("paths", metavar="BEFORE AFTER [LATER]...", nargs=-1, required=True, type=click.Path(allow_dash=True))
@click.option(
    "--pair",
    "name_pairs",
    callback=_name_pairs,
    multiple=True,
    metavar="OLD=NEW",
    help="Pair kernels of different names; may repeat.",
)
@click.option(
    "--step",
    "steps",
    multiple=True,
    metavar="KERNEL",
    help="With one path: a version of the kernel; repeat it for each.",
)
@click.option("--sass", is_flag=True, help="Print the instructions side by side; --top gives the largest changes.")
@click.option(
    "--fail-above",
    callback=percentage,
    metavar="PCT",
    help="Exit 1 if a kernel got slower by more than this, or if the reports cannot show that none did.",
)
@click.option(
    "--fail-total-above",
    callback=percentage,
    metavar="PCT",
    help="Exit 1 if the total time grew by more than this, whichever kernels pair.",
)
@click.option(
    "--ignore-below",
    callback=time_in_ns,
    metavar="TIME",
    help="Let no kernel fail for a change per launch of less than this, as in 1us.",
)
@budgets_option
@source_dir_option
@reading_options
@printing_options
def command(
    paths: tuple[str, ...],
    name_pairs: list[NamePair],
    steps: tuple[str, ...],
    sass: bool,
    fail_above: float | None,
    fail_total_above: float | None,
    ignore_below: float,
    budgets: Budgets,
    source_dirs: tuple[str, ...],
    reading: Reading,
    printing: Printing,
) -> None:
    """Compare two profiles, or two folders of repeated runs, kernel by kernel.

    Times are per launch. With one kernel or launch chosen, source lines are compared too. --fail-if checks AFTER.
    With three or more profiles, or with --step, it prints what each step changed.

    \b
    Example:
    ncutui diff before after --fail-above 5 --ignore-below 1us --fail-total-above 5
    """
    from ...analysis.compare.gate import Gate

    if steps and (len(paths) > 1 or len(steps) < 2 or name_pairs):
        raise click.UsageError("--step names two or more kernels of one profile, and needs no --pair")
    if len(paths) == 1 and not steps:
        raise click.UsageError("name a second profile, or the versions of a kernel in this one with --step")
    if len(paths) != 2:
        if fail_above is not None or fail_total_above is not None or budgets:
            raise click.UsageError("a gate takes two profiles, BEFORE and AFTER")
        print_steps([[path] for path in paths], reading, printing, name_pairs, steps, sass=sass)
        return

    before, after = paths
    if ignore_below and fail_above is None:
        warn("--ignore-below does nothing without --fail-above")
    gate = Gate(fail_above, fail_total_above, ignore_below, budgets)
    print_diff((before,), (after,), source_dirs, reading, printing, name_pairs, gate, sass=sass)


def print_diff(
    before: Sequence[str],
    after: Sequence[str],
    source_dirs: Sequence[str],
    reading: Reading,
    printing: Printing,
    name_pairs: Sequence[NamePair] = (),
    gate: "Gate | None" = None,
    *,
    sass: bool = False,
) -> None:
    """Print the comparison of two runs. If they fail the gate, so does the command at its end."""
    from ...analysis.compare.gate import Gate, gate_failures
    from ...render.compare.comparison import diff_page
    from ...render.compare.pull_request import pull_request_comment
    from ...render.compare.records import PAIR_KEYS, pair_records
    from ...session.named_pairs import diff_with_pairs
    from ..loading import load
    from ..output import emit, print_markdown, print_page

    gate = gate or Gate()
    session = load(after, reading, source_dirs, baselines=[before])
    diff = diff_with_pairs(session, name_pairs, is_one_report=before == after)
    inspector = session.snapshot.inspector
    failures = gate_failures(diff, gate, session.snapshot.metric_columns)
    fail_gate(failure.reason for failure in failures)
    _warn_of_unpaired(diff, gate)

    if sass:
        from ...analysis.compare.steps import step_of
        from ..sass_diff import print_sass_diff  # It needs numpy.

        print_sass_diff([step_of(pair) for pair in diff.with_status("paired")], diff.warnings(), inspector, printing)
    elif printing.fields or not printing.is_for_people:
        for warning in diff.warnings():  # A page has them at its top.
            warn(warning)
        emit(printing, PAIR_KEYS, lambda: pair_records(diff.pairs), list)
    elif printing.format == "markdown":
        print_markdown(printing, pull_request_comment(diff, inspector, gate, failures, printing.top))
    else:
        print_page(printing, diff_page(diff, inspector, printing.top))


def print_steps(
    runs: Sequence[Sequence[str]],
    reading: Reading,
    printing: Printing,
    name_pairs: Sequence[NamePair] = (),
    kernels: Sequence[str] = (),
    *,
    sass: bool = False,
) -> None:
    """Print what each step changed: from run to run, or given their names, from kernel to kernel of one run."""
    from ...analysis.compare.steps import trail_through_kernels
    from ...render.compare.step_records import STEP_KEYS, step_records
    from ...render.compare.steps import step_warnings, steps_page, trail_page
    from ...session.named_pairs import pair_along_runs
    from ..loading import load
    from ..output import emit, print_page

    *earlier, last = runs
    session = load(last, reading, baselines=earlier)
    pair_along_runs(session, name_pairs)
    snapshot = session.snapshot
    assess = snapshot.inspector.assessment
    trails = [trail_through_kernels(snapshot.summary, kernels)] if kernels else snapshot.comparison.trails

    if sass:
        from ..sass_diff import print_sass_diff  # It needs numpy.

        steps = [step for trail in trails for step in trail]
        print_sass_diff(steps, step_warnings(snapshot.comparison.runs), snapshot.inspector, printing)
    elif printing.fields or not printing.is_for_people:
        for warning in step_warnings(snapshot.comparison.runs):  # A page has them at its top.
            warn(warning)
        records = step_records(trails[: printing.top], assess)
        emit(replace(printing, top=None), STEP_KEYS, lambda: records, list)
    elif kernels:
        print_page(printing, trail_page(trails[0], assess))
    else:
        print_page(printing, steps_page(snapshot.comparison, assess, printing.top))


def _warn_of_unpaired(diff: "Diff", gate: "Gate") -> None:
    statuses = {pair.status for pair in diff.pairs}
    if not statuses:
        warn("no kernel matches")
    elif gate.kernel_pct is not None:
        consequence = "not compared" if gate.total_pct is None else "compared only in the total"
        for status in ("new", "vanished"):
            if names := [pair.kernel for pair in diff.with_status(status)]:
                warn(f"{status}, so {consequence}: {', '.join(names)}")
    elif statuses == {"new", "vanished"}:
        warn(f"no kernel is in both reports; --pair {_pair_to_suggest(diff)} pairs two of different names")


def _pair_to_suggest(diff: "Diff") -> str:
    """Return the value for --pair, ready to paste if there is just one kernel on each side."""
    if len(diff.pairs) > 2:
        return "OLD=NEW"
    new, vanished = diff.pairs
    return shlex.quote(f"{vanished.kernel}={new.kernel}")
