"""Builds listings on a thread, so that no key waits for the disassembler."""

import threading
from collections import OrderedDict
from collections.abc import Callable
from typing import TYPE_CHECKING

from ncutui.analysis.summary.rows import LaunchRow
from ncutui.errors import InputError
from ncutui.model import Report
from ncutui.session.workspace import Workspace

if TYPE_CHECKING:
    from ncutui.code.listing import Listing

_KEPT = 3


class Listings:
    def __init__(self, notify: Callable[[], object]) -> None:
        """`notify` is called, on the thread, when a listing is ready."""
        self._notify = notify
        self._ready: OrderedDict[tuple[Report, int], Listing | InputError] = OrderedDict()
        self._wanted: list[tuple[Workspace, LaunchRow]] = []
        self._change = threading.Condition()
        threading.Thread(target=self._work, name="listings", daemon=True).start()

    def get(self, row: LaunchRow) -> "Listing | None":
        """The listing if it is ready. Raises InputError if the report could not be read for it."""
        found = self._ready.get((row.report, row.id))
        if isinstance(found, InputError):
            raise found
        return found

    def want(self, *launches: tuple[Workspace, LaunchRow]) -> None:
        """Replaces whatever was wanted and not yet begun: the user has moved on."""
        with self._change:
            for _, row in launches:
                if (row.report, row.id) in self._ready:
                    self._ready.move_to_end((row.report, row.id))
            self._wanted = list(launches)
            self._change.notify()

    def forget(self) -> None:
        with self._change:
            self._wanted.clear()
            self._ready.clear()

    def _work(self) -> None:
        while True:
            with self._change:
                self._change.wait_for(lambda: self._wanted)
                workspace, row = self._wanted.pop(0)
            if (row.report, row.id) not in self._ready:
                built = _build(workspace, row)
                with self._change:
                    self._ready[row.report, row.id] = built
                    if len(self._ready) > _KEPT:
                        self._ready.popitem(last=False)
                self._notify()


def _build(workspace: Workspace, row: LaunchRow) -> "Listing | InputError":
    from ncutui.render.code_columns import warm_up  # Importing numpy here keeps that off the first frame.

    try:
        listing = workspace.listing(row)
    except InputError as error:
        return error
    warm_up(listing)
    return listing
