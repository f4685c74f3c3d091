"""The way in from the command line."""

import gc
import signal

from ncutui.session import Session
from ncutui.signal_handlers import handlers_replaced

from .app import Explorer
from .widgets.workarounds import outlive_the_terminal


def explore(session: Session, *, ascii_only: bool = False) -> int:
    """Show the session until the user quits, and return the exit status."""
    outlive_the_terminal()
    app = Explorer(session, ascii_only=ascii_only)
    gc.freeze()  # Or a collection would walk every imported module while a key waits.
    try:
        # Only in place of Python's own handler does asyncio put its own, which ends the tasks in order.
        with handlers_replaced({signal.SIGINT: signal.default_int_handler}):
            app.run()
    finally:
        app.shut_down()
    return app.return_code or 0
