"""Findings and listings for a caller that must not wait. What is slow is made by a worker, and announced."""

import threading
from collections import OrderedDict
from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING

from ..analysis.engine.assessment import Assessment
from ..analysis.engine.rulebook import RuleBook
from ..analysis.summary.rows import LaunchKey, LaunchRow
from ..cancellation import Cancellation
from ..errors import InputError
from .inspector import Inspector
from .workers import Task, Workers, as_input_error

if TYPE_CHECKING:
    from ..code.listing import Listing

PATIENCE_SECONDS = 0.1
"""Most users' rules take less, and their findings then show at once."""

_KEPT_LISTINGS = 3
_KEPT_ASSESSMENTS = 16


class Inspections:
    def __init__(self, inspector: Inspector, workers: Workers, on_ready: Callable[[], object]) -> None:
        """`on_ready` is called, on a worker, when something that was asked for can be had."""
        self._inspector = inspector
        self._workers = workers
        self._on_ready = on_ready
        self._assessments: OrderedDict[LaunchKey, Task[Assessment]] = OrderedDict()
        self._listings: OrderedDict[LaunchKey, Listing | InputError] = OrderedDict()
        self._lock = threading.Lock()
        self._building = threading.Lock()

    def assessment(self, row: LaunchRow) -> Assessment:
        """Return a launch's assessment, or a stand-in without the user's rules while those keep it waiting."""
        if not self._inspector.rules.has_user_rules:
            return self._inspector.assessment(row)
        task = self._assessments.get(row.key) or self._start_assessing(row)
        if task.error:
            raise task.error
        if task.result:
            return task.result
        built_in = replace(self._inspector, rules=RuleBook())
        return built_in.assessment(row)._replace(awaits_user_rules=True)

    def listing(self, row: LaunchRow) -> "Listing | None":
        """Return a launch's listing if it is ready. Raises InputError if it could not be made."""
        found = self._listings.get(row.key)
        if isinstance(found, InputError):
            raise found
        return found

    def want_listings(self, *rows: LaunchRow) -> None:
        """Have these listings made, in place of any that were wanted and not yet begun: the user has moved on."""
        with self._lock:
            for row in rows:
                if row.key in self._listings:
                    self._listings.move_to_end(row.key)

        def build_all(cancellation: Cancellation) -> None:
            for row in rows:
                with self._building:
                    cancellation.check()
                    if row.key not in self._listings:
                        self._keep_listing(row, self._build_listing(row))

        self._workers.start("listings", "", build_all, lambda _: None)

    def _start_assessing(self, row: LaunchRow) -> Task[Assessment]:
        is_queued = any(not task.ended.is_set() for task in self._assessments.values())
        task = self._workers.start(
            (self, row.key), "", lambda _: self._inspector.assessment(row), lambda _: self._on_ready()
        )
        self._assessments[row.key] = task
        if len(self._assessments) > _KEPT_ASSESSMENTS:
            self._assessments.popitem(last=False)
        if not is_queued:
            task.ended.wait(PATIENCE_SECONDS)
        return task

    def _build_listing(self, row: LaunchRow) -> "Listing | InputError":
        try:
            listing = self._inspector.listing(row)
            listing.warm_up()
        except Exception as error:
            return as_input_error(error)
        return listing

    def _keep_listing(self, row: LaunchRow, listing: "Listing | InputError") -> None:
        with self._lock:
            self._listings[row.key] = listing
            if len(self._listings) > _KEPT_LISTINGS:
                self._listings.popitem(last=False)
        self._on_ready()
