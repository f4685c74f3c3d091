"""Lets thousands of open reports share a few descriptors and buffers."""

import threading
from collections.abc import Callable
from typing import Generic, TypeVar
from weakref import WeakKeyDictionary, ref

Holder = TypeVar("Holder")


class Rota(Generic[Holder]):
    """Those that hold something scarce. When they are too many, the longest idle are asked to let go."""

    def __init__(self, places: int, let_go: Callable[[Holder], bool]) -> None:
        """`let_go` returns whether the holder did. It must not wait: a holder that is busy keeps its place."""
        self._places = places
        self._let_go = let_go
        self._holders: WeakKeyDictionary[Holder, None] = WeakKeyDictionary()
        self._latest: ref[Holder] | None = None
        self._lock = threading.RLock()

    def use(self, holder: Holder) -> None:
        latest = self._latest
        if latest and latest() is holder:  # Nearly always, as one report is read many times in a row.
            return
        with self._lock:
            self.leave(holder)
            self._holders[holder] = None
            self._latest = ref(holder)
            excess = len(self._holders) - self._places
            if excess <= 0:
                return
            for idle in list(self._holders)[:excess]:
                if self._let_go(idle):
                    self.leave(idle)

    def leave(self, holder: Holder) -> None:
        with self._lock:
            self._holders.pop(holder, None)
            if self._latest and self._latest() is holder:
                self._latest = None
