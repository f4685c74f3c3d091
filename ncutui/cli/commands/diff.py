import sys
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import click

from ..messages import say, warn
from ..options import Printing, Reading, percentage, printing_options, reading_options, source_dir_option

if TYPE_CHECKING:
    from ...analysis.compare.comparison import Diff
    from ...session import Session

EXIT_FAILED_GATE = 1


def _name_pairs(_context: click.Context, _option: click.Parameter, wishes: Sequence[str]) -> list[tuple[str, str]]:
    pairs = [(was.strip(), now.strip()) for was, _, now in (wish.partition("=") for wish in wishes)]
    if not all(map(all, pairs)):
        raise click.BadParameter("it takes two kernel names, as in copy_v1=copy_v2")
    return pairs


@click.command("diff")
@click.argument("before", type=click.Path(allow_dash=True))
@click.argument("after", type=click.Path(allow_dash=True))
@click.option(
    "--pair",
    "wishes",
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
    wishes: list[tuple[str, str]],
    fail_above: float | None,
    source_dirs: tuple[str, ...],
    reading: Reading,
    printing: Printing,
) -> None:
    """Compare two profiles, kernel by kernel.

    Times are per launch. With one kernel or launch chosen, source lines are compared too.

    Example: ncutui diff before.ncu-rep after.ncu-rep --fail-above 5
    """
    print_diff((before,), (after,), source_dirs, reading, printing, wishes, fail_above)


def print_diff(
    before: Sequence[str],
    after: Sequence[str],
    source_dirs: Sequence[str],
    reading: Reading,
    printing: Printing,
    wishes: Sequence[tuple[str, str]] = (),
    fail_above: float | None = None,
) -> None:
    from ...analysis.compare.gate import gate_failures
    from ...render.compare.comparison import diff_page
    from ...render.compare.records import PAIR_KEYS, pair_records
    from ..loading import load
    from ..output import emit

    session = load(after, reading, source_dirs, baseline=before)
    diff = _diff_with_pairs(session, wishes, is_one_report=before == after)
    statuses = {pair.status for pair in diff.pairs}
    if not statuses:
        warn("no kernel matches")
    elif fail_above is None and statuses == {"new", "vanished"}:
        warn("no kernel is in both reports; --pair OLD=NEW pairs two of different names")
    if printing.format in ("json", "csv"):  # A page has them at its top.
        for warning in diff.differing_settings():
            warn(warning)
    failures = [] if fail_above is None else list(gate_failures(diff, fail_above))
    try:
        emit(printing, PAIR_KEYS, lambda: pair_records(diff.pairs), lambda: diff_page(diff, session.snapshot.inspector))
        sys.stdout.flush()
    except BrokenPipeError:
        if not failures:  # `| head` must not turn a failed gate into a pass.
            raise
        sys.stdout = None
    if fail_above is not None:
        _end_gate(diff, failures)


def _diff_with_pairs(session: "Session", wishes: Sequence[tuple[str, str]], *, is_one_report: bool) -> "Diff":
    """Return the session's diff, once the kernels that the user named are paired."""
    from ...analysis.summary.names import full_name_of

    (diff,) = session.snapshot.comparison.diffs
    if not wishes:
        return diff
    chosen = {}
    for was, now in wishes:
        after = full_name_of(now, diff.after.names, "AFTER")
        chosen[after] = full_name_of(was, diff.before.names, "BEFORE")
    session.set_pairs(chosen)
    (diff,) = session.snapshot.comparison.diffs
    if not is_one_report:
        return diff
    # Every other kernel would be compared with itself.
    return replace(diff, pairs=[pair for pair in diff.pairs if pair.after and pair.after.full_name in chosen])


def _end_gate(diff: "Diff", failures: Sequence[str]) -> None:
    for status in ("new", "vanished"):
        if names := [pair.kernel for pair in diff.with_status(status)]:
            warn(f"{status}, so not compared: {', '.join(names)}")
    for failure in failures:
        say(f"failed: {failure}")
    if failures:
        sys.exit(EXIT_FAILED_GATE)
