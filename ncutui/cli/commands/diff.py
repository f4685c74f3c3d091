import sys
from collections.abc import Sequence

import click

from ..options import Printing, Reading, percentage, printing_options, reading_options, source_dir_option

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
    from ...analysis.compare.pairs import compare_selected
    from ...analysis.compare.run_settings import differing_conditions
    from ...analysis.summary.names import full_name_of
    from ...render.comparison import diff_page
    from ...render.comparison_records import PAIR_KEYS, pair_records
    from ..loading import load_and_select, warn
    from ..output import emit

    (old, old_rows), (new, new_rows) = (load_and_select(paths, reading, source_dirs) for paths in (before, after))
    chosen = {full_name_of(now, new.names, "AFTER"): full_name_of(was, old.names, "BEFORE") for was, now in wishes}
    pairs = compare_selected((old.kernels(), new.kernels()), (old.kernels(old_rows), new.kernels(new_rows)), chosen)
    if chosen and before == after:  # Every other kernel would be compared with itself.
        pairs = [pair for pair in pairs if pair.after and pair.after.full_name in chosen]
    if not pairs:
        warn("no kernel matches")
    elif fail_above is None and {pair.status for pair in pairs} == {"new", "vanished"}:
        warn("no kernel is in both reports; --pair OLD=NEW pairs two of different names")
    if printing.format in ("json", "csv"):  # A page has them at its top.
        for warning in differing_conditions(old.reports, new.reports, pairs):
            warn(warning)

    failures = [] if fail_above is None else [*gate_failures([*old.reports, *new.reports], pairs, fail_above)]
    try:
        emit(printing, PAIR_KEYS, lambda: pair_records(pairs), lambda: diff_page(old, new, pairs))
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
