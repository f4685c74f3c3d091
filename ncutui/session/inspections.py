"""Findings and listings for a caller that must not wait. What is slow is made by a worker, and announced."""

import threading
from collections import OrderedDict
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from functools import partial
from typing import TYPE_CHECKING, Generic, TypeVar

from ..analysis.engine.assessment import Assessment
from ..analysis.summary.rows import LaunchKey, LaunchRow
from ..cancellation import Cancellation
from ..errors import InputError
from .inspector import Inspector
from .workers import Workers, as_input_error

if TYPE_CHECKING:
    from ..analysis.compare.sides import Sides
    from ..code.listing import Listing

Made = TypeVar("Made")

PATIENCE_SECONDS = 0.1
"""Most users' rules take less, and their findings then show at once."""

_KEPT_LISTINGS = 4
"""A pair for the screen that shows them side by side, and another for the one beneath it."""
_KEPT_ASSESSMENTS = 16
"""More than one page needs, or making its last would drop its first."""


class _Recent(Generic[Made]):
    """What was made of the last few launches, or why it could not be made."""

    def __init__(self, size: int) -> None:
        self._size = size
        self._kept: OrderedDict[LaunchKey, Made | InputError] = OrderedDict()
        self._lock = threading.Lock()

    def has(self, row: LaunchRow) -> bool:
        """Return whether the launch is here, and if so keep it for longer."""
        with self._lock:
            if row.key not in self._kept:
                return False
            self._kept.move_to_end(row.key)
            return True

    def get(self, row: LaunchRow) -> Made | None:
        """Return what was made of a launch, if anything. Raises InputError if making it failed."""
        with self._lock:
            found = self._kept.get(row.key)
        if isinstance(found, InputError):
            raise found
        return found

    def make(self, row: LaunchRow, maker: Callable[[LaunchRow], Made]) -> None:
        made: Made | InputError
        try:
            made = maker(row)
        except BaseException as error:
            made = as_input_error(error)
        with self._lock:
            self._kept[row.key] = made
            if len(self._kept) > self._size:
                self._kept.popitem(last=False)


class Inspections:
    def __init__(self, inspector: Inspector, workers: Workers, on_ready: Callable[[], object]) -> None:
        """`on_ready` is called, on a worker, when something that was asked for can be had."""
        self._inspector = inspector
        self._workers = workers
        self._on_ready = on_ready
        self._assessments: _Recent[Assessment] = _Recent(_KEPT_ASSESSMENTS)
        self._being_assessed: set[LaunchKey] = set()
        self._listings: _Recent[Listing] = _Recent(_KEPT_LISTINGS)
        self._making_listing = threading.Lock()

    def assessment(self, row: LaunchRow) -> Assessment:
        """Return a launch's assessment, or a stand-in without the user's rules while those keep it waiting."""
        if not self._inspector.rules.has_user_rules:
            return self._inspector.assessment(row)
        if row.key not in self._being_assessed and not self._assessments.has(row):
            self._start_assessing(row)
        if assessment := self._assessments.get(row):
            return assessment
        built_in = self._inspector.without_user_rules()
        return built_in.assessment(row)._replace(awaits_user_rules=True)

    def listing(self, row: LaunchRow) -> "Listing | None":
        """Return a launch's listing if it is ready. Raises InputError if it could not be made."""
        return self._listings.get(row)

    def want_listings(self, *rows: LaunchRow) -> None:
        """Have these listings made, in place of any that were wanted and not yet begun: the user has moved on."""
        missing = [row for row in rows if not self._listings.has(row)]
        self._workers.start("listings", "", partial(self._make_listings, missing))

    def align(self, before: "Listing", after: "Listing") -> "Future[list[Sides]]":
        """Have two listings laid side by side. If that fails, the result raises InputError."""
        from ..analysis.compare.sides import possible_sides  # It needs numpy, which came with the listings.

        aligned: Future[list[Sides]] = Future()

        def work(_cancellation: Cancellation) -> None:
            try:
                found = possible_sides(before, after)
                for sides in found:
                    sides.warm_up()
                aligned.set_result(found)
            except Exception as error:
                aligned.set_exception(as_input_error(error))
            self._on_ready()

        self._workers.start(aligned, "", work)
        return aligned

    def _start_assessing(self, row: LaunchRow) -> None:
        """Give a launch to the user's rules, and wait a moment for them unless they are busy."""
        is_next = not self._being_assessed
        self._being_assessed.add(row.key)
        task = self._workers.start((self, row.key), "", lambda _: self._assess(row))
        if is_next:
            task.ended.wait(PATIENCE_SECONDS)

    def _assess(self, row: LaunchRow) -> None:
        self._assessments.make(row, self._inspector.assessment)
        self._being_assessed.discard(row.key)
        self._on_ready()

    def _make_listings(self, rows: Sequence[LaunchRow], cancellation: Cancellation) -> None:
        for row in rows:
            with self._making_listing:
                cancellation.check()
                if not self._listings.has(row):
                    self._listings.make(row, self._warm_listing)
                    self._on_ready()

    def _warm_listing(self, row: LaunchRow) -> "Listing":
        listing = self._inspector.listing(row)
        listing.warm_up()
        return listing
