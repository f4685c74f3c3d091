"""`ncutui diff`: two profiles compared, and the gate for CI."""

import sys
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import click

from ..messages import say, warn
from ..options import Printing, Reading, percentage, printing_options, reading_options, source_dir_option
from ..terminal import discard_stdout

if TYPE_CHECKING:
    from ...analysis.compare.comparison import Diff
    from ...session import Session

EXIT_FAILED_GATE = 1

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
@click.argument("before", type=click.Path(allow_dash=True))
@click.argument("after", type=click.Path(allow_dash=True))
@click.option(
    "--pair",
    "name_pairs",
    callback=_name_pairs,
    multiple=True,
    metavar="OLD=NEW",
    help="Pair kernels of different names; may repeat.",
)
@click.option(
    "--fail-above",
    callback=percentage,
    metavar="PCT",
    help="Exit 1 if a kernel got slower by more than this, or if the reports cannot show that none did.",
)
@source_dir_option
@reading_options
@printing_options
def command(
    before: str,
    after: str,
    name_pairs: list[NamePair],
    fail_above: float | None,
    source_dirs: tuple[str, ...],
    reading: Reading,
    printing: Printing,
) -> None:
    """Compare two profiles, kernel by kernel.

    Times are per launch. With one kernel or launch chosen, source lines are compared too.

    Example: ncutui diff before.ncu-rep after.ncu-rep --fail-above 5
    """
    print_diff((before,), (after,), source_dirs, reading, printing, name_pairs, fail_above)


def print_diff(
    before: Sequence[str],
    after: Sequence[str],
    source_dirs: Sequence[str],
    reading: Reading,
    printing: Printing,
    name_pairs: Sequence[NamePair] = (),
    fail_above: float | None = None,
) -> None:
    """Print the comparison of two runs. With `fail_above`, exit 1 if the gate fails."""
    from ...analysis.compare.gate import gate_failures
    from ...render.compare.comparison import diff_page
    from ...render.compare.records import PAIR_KEYS, pair_records
    from ..loading import load
    from ..output import emit

    session = load(after, reading, source_dirs, baseline=before)
    diff = _diff_with_pairs(session, name_pairs, is_one_report=before == after)
    statuses = {pair.status for pair in diff.pairs}
    if not statuses:
        warn("no kernel matches")
    elif fail_above is None and statuses == {"new", "vanished"}:
        warn("no kernel is in both reports; --pair OLD=NEW pairs two of different names")
    if printing.format in ("json", "csv"):  # A page has them at its top.
        for warning in diff.differing_settings():
            warn(warning)

    failures = []
    if fail_above is not None:
        failures = list(gate_failures(diff, fail_above))
    inspector = session.snapshot.inspector
    try:
        emit(printing, PAIR_KEYS, lambda: pair_records(diff.pairs), lambda: diff_page(diff, inspector))
        sys.stdout.flush()
    except BrokenPipeError:
        if not failures:  # `| head` must not turn a failed gate into a pass.
            raise
        discard_stdout()
    if fail_above is not None:
        _end_gate(diff, failures)


def _diff_with_pairs(session: "Session", name_pairs: Sequence[NamePair], *, is_one_report: bool) -> "Diff":
    """Return the session's diff, once the kernels that the user named are paired."""
    from ...analysis.summary.names import full_name_of

    (diff,) = session.snapshot.comparison.diffs
    if not name_pairs:
        return diff
    chosen = {}
    for old, new in name_pairs:
        after = full_name_of(new, diff.after.names, "AFTER")
        chosen[after] = full_name_of(old, diff.before.names, "BEFORE")
    session.set_pairs(chosen)
    (diff,) = session.snapshot.comparison.diffs
    if not is_one_report:
        return diff
    # Every other kernel would be compared with itself.
    named = [pair for pair in diff.pairs if pair.after and pair.after.full_name in chosen]
    return replace(diff, pairs=named)


def _end_gate(diff: "Diff", failures: Sequence[str]) -> None:
    """Say what the gate could not compare and why it failed, and exit if it did."""
    for status in ("new", "vanished"):
        names = [pair.kernel for pair in diff.with_status(status)]
        if names:
            warn(f"{status}, so not compared: {', '.join(names)}")
    for failure in failures:
        say(f"failed: {failure}")
    if failures:
        sys.exit(EXIT_FAILED_GATE)
