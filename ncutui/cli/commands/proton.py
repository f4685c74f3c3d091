"""`ncutui proton`: runs a script under Proton."""

from typing import Literal

import click

from ..options import Printing, Reading, printing_options, reading_options, source_dir_option
from .running import Running, run_request, running_options


@click.command("proton", context_settings={"allow_interspersed_args": False})
@click.argument("script", nargs=-1, required=True, type=click.UNPROCESSED, metavar="-- SCRIPT [ARGUMENTS]...")
@click.option(
    "--mode",
    default="",
    metavar="MODE",
    help="pcsampling, default or mma, with options as in default:buffer_type=global. Without it, kernels are timed.",
)
@click.option("--data", type=click.Choice(["tree", "trace"]), default="tree", help="A call tree, or a timeline.")
@click.option("--context", type=click.Choice(["shadow", "python"]), help="Group kernels by scopes, or by Python calls.")
@click.option("--hook", type=click.Choice(["triton"]), help="Record each kernel's launch_metadata: flops and bytes.")
@click.option("--python", default="", type=click.Path(), help="The Python that has Triton, if not the one on PATH.")
@running_options
@source_dir_option
@reading_options
@printing_options
def command(
    script: tuple[str, ...],
    mode: str,
    data: Literal["tree", "trace"],
    context: str | None,
    hook: str | None,
    python: str,
    running: Running,
    source_dirs: tuple[str, ...],
    reading: Reading,
    printing: Printing,
) -> None:
    """Profile a Python script with Triton's Proton.

    SCRIPT may also be `-m MODULE`. With no terminal, its output goes to stderr and the summary to stdout.

    Example: ncutui proton --mode pcsampling -- train.py --steps 10
    """
    from ...profiling import ProtonRequest, parse_mode

    request = ProtonRequest(
        script,
        mode=parse_mode(mode),
        data=data,
        context=context or "",
        hook=hook or "",
        python=python,
        **running.request_fields(),
    )
    run_request(request, running.baseline, source_dirs, reading, printing)
