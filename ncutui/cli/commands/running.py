"""What `profile` and `proton` share: their common options, and a run with or without the explorer."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import click

from ..options import Printing, Reading, bundled_options
from ..terminal import has_input, has_screen
from .explore import explore, print_instead

if TYPE_CHECKING:
    from ...profiling import Request


@dataclass(frozen=True)
class Running:
    """Where and how the program runs, as typed."""

    host: str
    folder: str
    env: tuple[str, ...]
    build: str
    via: str
    ncu: str
    baseline: str | None

    def request_fields(self) -> dict[str, Any]:
        """Return the fields that requests for either profiler have."""
        from ...hosts.paths import host_named
        from ...profiling import parse_environment, split_words

        return {
            "host": host_named(self.host),
            "folder": self.folder,
            "environment": parse_environment(self.env),
            "build": split_words(self.build),
            "via": split_words(self.via),
            "ncu": self.ncu,
        }


host_option = click.option("--host", default="", metavar="HOST", help="Do it there, over ssh. It needs no ncutui.")
via_option = click.option("--via", default="", metavar="COMMAND", help="A launcher to put in front: sudo, 'srun -G1'.")
ncu_option = click.option("--ncu", default="", type=click.Path(), help="The ncu to use, if not the one on PATH.")
running_options = bundled_options(
    Running,
    "running",
    host_option,
    click.option(
        "--folder",
        "--cwd",
        default="",
        type=click.Path(),
        help="Where to build, run and save; by default, here, or on a host at home.",
    ),
    click.option("--env", multiple=True, metavar="NAME=VALUE", help="Set a variable for the run; may repeat."),
    click.option("--build", default="", metavar="COMMAND", help="Run this before each profile, as in 'make -j'."),
    via_option,
    ncu_option,
    click.option("--baseline", type=click.Path(), help="An earlier profile to compare with."),
)


def run_request(
    request: "Request", baseline: str | None, source_dirs: tuple[str, ...], reading: Reading, printing: Printing
) -> None:
    """Profile, and show the report in the explorer or else print it."""
    from ...profiling import Run, ask_for_password, needs_password
    from ..headless import run_headless

    baselines = (baseline,) if baseline else ()

    def print_report(paths: tuple[str, ...]) -> None:
        print_instead(paths, baselines, source_dirs, reading, printing)

    Run(request).close()  # Mistakes show now, in the shell, and before sudo asks for anything.
    if needs_password(request):
        ask_for_password(request)
    # Input that was redirected is for the program, so the explorer cannot have it.
    if printing.allows_explorer and has_screen() and not has_input():
        explore(
            reading=reading, request=request, baselines=baselines, source_dirs=source_dirs, ascii_only=printing.ascii
        )
    else:
        _check_before_running(baseline, reading, printing)
        run_headless(request, print_report)


def _check_before_running(baseline: str | None, reading: Reading, printing: Printing) -> None:
    """Raise InputError for a bad baseline, filter, rule or field, which would else show after minutes of profiling."""
    from ...render.compare.records import PAIR_KEYS
    from ...render.records import KERNEL_KEYS
    from ..loading import open_session
    from ..output import check_fields

    check_fields(printing, PAIR_KEYS if baseline else KERNEL_KEYS)
    open_session([], reading, baselines=[[baseline]] if baseline else []).close()
