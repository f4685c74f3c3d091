"""`ncutui profile`: runs a program under ncu."""

import click

from ..options import Printing, Reading, printing_options, reading_options, source_dir_option
from .running import Running, run_request, running_options

_NCU_OPTIONS = "ncutui.ncu_options"


class SharedWithNcu(click.Command):
    """Takes our options by their whole names, and leaves every other to ncu. Click would take `-kfoo` apart."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        from ...profiling.ncu_options import split_command

        takes_value = self._takes_value(ctx)
        options, program = split_command(args, takes_value)
        for_us: list[str] = []
        for_ncu: list[str] = []
        for option in options:
            name = option.words[0].partition("=")[0]
            if name in takes_value:
                for_us += option.words
            else:
                for_ncu += option.words
        ctx.meta[_NCU_OPTIONS] = tuple(for_ncu)
        if program:
            for_us += ["--", *program]
        return super().parse_args(ctx, for_us)

    def _takes_value(self, ctx: click.Context) -> dict[str, bool]:
        """Return whether each of our own options takes a value, by its name."""
        options = [param for param in self.get_params(ctx) if isinstance(param, click.Option)]
        return {name: not option.is_flag for option in options for name in option.opts}

    def collect_usage_pieces(self, ctx: click.Context) -> list[str]:
        return ["[OPTIONS] [NCU OPTIONS] -- PROGRAM [ARGUMENTS]..."]


@click.command("profile", cls=SharedWithNcu)
@click.argument("program", nargs=-1, required=True, type=click.UNPROCESSED)
@click.option(
    "--preset",
    default="full",
    metavar="NAME",
    help="What to collect: full (the default), another of ncu's sets, or survey, which only times every launch.",
)
@click.option("--group", "groups", multiple=True, metavar="NAME", help="Collect a metric group instead; may repeat.")
@running_options
@source_dir_option
@reading_options
@printing_options
def command(
    program: tuple[str, ...],
    preset: str,
    groups: tuple[str, ...],
    running: Running,
    source_dirs: tuple[str, ...],
    reading: Reading,
    printing: Printing,
) -> None:
    """Profile a program with ncu, and explore it while it runs.

    Options not listed here go to ncu as they are. Its -k, -s and -c choose what is profiled; --kernel, --launch and
    --filter only choose what is shown. With no terminal, progress goes to stderr and the summary to stdout.

    Example: ncutui profile --build make -k regex:gemm -c 3 -- ./app 1024
    """
    from ...profiling import NcuRequest

    options = click.get_current_context().meta[_NCU_OPTIONS]
    request = NcuRequest(program, preset=preset, groups=groups, options=options, **running.request_fields())
    run_request(request, running.baseline, source_dirs, reading, printing)
