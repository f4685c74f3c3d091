"""`ncutui doctor`: whether a machine can profile."""

import sys
from contextlib import suppress
from typing import TYPE_CHECKING

import click

from ...errors import RunError
from ..options import Printing, printing_options
from .running import host_option, ncu_option, via_option

if TYPE_CHECKING:
    from ...profiling.checks import Check
    from ...render.page import Page


@click.command("doctor")
@host_option
@via_option
@ncu_option
@printing_options
def command(host: str, via: str, ncu: str, printing: Printing) -> None:
    """Check ncu, the driver, the GPU and the right to read its counters.

    It profiles one empty kernel, and exits 1 if profiling would not work.
    """
    from ...hosts.paths import host_named
    from ...profiling import NcuRequest, ask_for_password, needs_password, split_words
    from ...profiling.checks import Check, check_machine
    from ..output import emit

    request = NcuRequest((), via=split_words(via), host=host_named(host))
    if needs_password(request):
        ask_for_password(request)
    checks = list(check_machine(ncu, request.via, request.host))
    records = [check._asdict() for check in checks]
    with suppress(BrokenPipeError):  # As in `| head -1`, which must not lose the status.
        emit(printing, Check._fields, lambda: records, lambda: _page(checks))
    if any(check.status == "failed" for check in checks):
        sys.exit(RunError.exit_status)


def _page(checks: list["Check"]) -> "Page":
    from rich.text import Text

    from ...render.page import Grid
    from ...render.style import ATTENTION, BAD, GOOD, MUTED

    colours = {"ok": GOOD, "warning": ATTENTION, "failed": BAD, "skipped": MUTED}
    rows: list[list[str | Text]] = []
    for check in checks:
        rows.append([check.subject, Text(check.status, colours[check.status]), check.detail])
        if check.advice:
            rows.append(["", "", check.advice])
    return [Grid((), rows, "lll")]
