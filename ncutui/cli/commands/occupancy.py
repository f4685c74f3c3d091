"""`ncutui occupancy`: the occupancy calculator."""

from collections.abc import Iterator
from dataclasses import replace

import click

from ...errors import InputError
from ..options import Printing, Reading, printing_options, reading_options


def _amount(_context: click.Context, _option: click.Parameter, text: str | None) -> int | None:
    if text is None:
        return None
    from ...analysis.kernel.block_settings import parse_amount

    try:
        return parse_amount(text)
    except InputError as error:
        raise click.BadParameter(str(error)) from None


@click.command("occupancy")
@click.argument("path", type=click.Path(allow_dash=True))
@click.option("--block-size", callback=_amount, metavar="N", help="What if a block had so many threads?")
@click.option("--registers", callback=_amount, metavar="N", help="What if a thread had so many registers?")
@click.option("--shared-memory", callback=_amount, metavar="BYTES", help="What if a block had so much, as in 48K?")
@reading_options
@printing_options
def command(
    path: str,
    block_size: int | None,
    registers: int | None,
    shared_memory: int | None,
    reading: Reading,
    printing: Printing,
) -> None:
    """Print what limits occupancy, and what other blocks would gain.

    Example: ncutui occupancy run.ncu-rep --launch 3 --block-size 256
    """
    from ...analysis.kernel.block_settings import REGISTERS, SHARED_MEMORY, THREADS
    from ...analysis.kernel.what_if import Calculator, Fit
    from ...analysis.summary.rows import LaunchRow
    from ...analysis.summary.top import longest_launches
    from ...render.documents import Record
    from ...render.kernel.what_if import WHAT_IF_KEYS, what_if_page, what_if_record
    from ...render.labels import launch_title
    from ...render.page import Block, Heading
    from ...render.records import identity
    from ..loading import load
    from ..messages import warn
    from ..output import emit

    snapshot = load([path], reading).snapshot
    summary = snapshot.summary
    wanted = {THREADS: block_size, REGISTERS: registers, SHARED_MEMORY: shared_memory}

    fits: list[tuple[LaunchRow, Calculator, Fit]] = []
    obstacles = []
    for row in (longest_launches(summary) if printing.top else summary).rows:
        try:
            calculator = snapshot.inspector.calculator(row)
        except InputError as error:
            obstacles.append(str(error))
            continue
        block = calculator.now.block
        for setting, value in wanted.items():
            if value is not None:
                block = setting.set(block, value)
        fits.append((row, calculator, calculator.fit(block)))
        if len(fits) == printing.top:
            break
    if obstacles and not fits:
        raise InputError(obstacles[0])
    for obstacle in dict.fromkeys(obstacles):
        warn(f"left out {obstacles.count(obstacle):,} of the launches, as {obstacle}")

    def page() -> Iterator[Block]:
        for row, calculator, fit in fits:
            yield Heading(launch_title(summary, row), 1)
            yield from what_if_page(calculator, fit)

    def records() -> Iterator[Record]:
        for row, calculator, fit in fits:
            yield {**identity(summary, row), **what_if_record(calculator, fit)}

    emit(replace(printing, top=None), ("report", "launch", "kernel", *WHAT_IF_KEYS), records, page)
