"""The way in from the command line."""

import gc
from collections.abc import Callable
from typing import TYPE_CHECKING

from ncutui.analysis.summary.query import parse_query
from ncutui.model import Report
from ncutui.session.workspace import Workspace

from .app import Explorer
from .exploration import Exploration
from .widgets.workarounds import outlive_the_terminal

if TYPE_CHECKING:
    from ncutui.profiling import Run


def explore(
    workspace: Workspace,
    *,
    baseline: Workspace | None,
    run: "Run | None",
    filter_text: str,
    open_report: Callable[[str], Report],
    ascii_only: bool,
) -> tuple[int, list["Run"]]:
    """Returns when the user quits, with the exit status and every run that was made."""
    first = Exploration(workspace, baseline, run, filter_text, parse_query(filter_text))
    outlive_the_terminal()
    app = Explorer(first, open_report, ascii_only=ascii_only)
    gc.freeze()  # Or a collection would walk every imported module while a key waits.
    try:
        app.run()
    finally:
        app.shut_down()
    return app.return_code or 0, app.runs.started
