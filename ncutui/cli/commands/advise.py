"""`ncutui advise`: the short answer."""

import click

from ..options import Printing, Reading, printing_options, reading_options, source_dir_option


@click.command("advise")
@click.argument("paths", nargs=-1, required=True, type=click.Path(allow_dash=True))
@source_dir_option
@reading_options
@printing_options
def command(paths: tuple[str, ...], source_dirs: tuple[str, ...], reading: Reading, printing: Printing) -> None:
    """Say what to fix, in a few lines a kernel.

    It takes the three longest kernels and those with the three best fixes. --top gives the N longest instead.

    Example: ncutui advise run.ncu-rep --kernel matmul --format json
    """
    from ...analysis.summary.advice import kernels_that_matter
    from ...render.summary.advice import advice_page
    from ...render.summary.advice_records import ADVICE_KEYS, advice_record
    from ..loading import load
    from ..output import emit

    snapshot = load(paths, reading, source_dirs).snapshot
    summary, inspector = snapshot.summary, snapshot.inspector
    kernels = summary.kernels[: printing.top] if printing.top else kernels_that_matter(summary)
    emit(
        printing,
        ADVICE_KEYS,
        lambda: (advice_record(summary, kernel, inspector) for kernel in kernels),
        lambda: advice_page(summary, kernels, inspector),
    )
