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
        app.run()
    finally:
        # The loop took its handlers with it, and a signal that asks for the end must not cut the tidying short.
        with handlers_replaced(dict.fromkeys((signal.SIGHUP, signal.SIGTERM), lambda *_: None)):
            app.shut_down()
    return app.return_code or 0
