"""Brings a remote run's reports to the working folder here, as they are written."""

import re
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path

from ..errors import InputError
from ..hosts.local import LOCAL
from ..hosts.mirror import Mirror, Replaced
from ..hosts.ssh import SshHost
from .plan import FreshName

_POLL_SECONDS = 0.5


class ReportCopies:
    """Each copy is named as its original is, after the host's name: `gpu-box-app-1.ncu-rep`."""

    def __init__(self, host: SshHost, originals: FreshName) -> None:
        """Raises InputError if nothing can be written here."""
        self._host = host
        self._originals = originals
        _, _, machine = host.name.rpartition("@")
        plain = re.sub(r"[^\w.-]+", "_", machine).strip("_.-")
        for number in count(1):
            self._prefix = f"{plain}-{number}-" if number > 1 else f"{plain}-"
            wanted = Path(self._prefix + originals.path.name).absolute()
            self.name = FreshName(LOCAL, wanted)
            if self.name.path == wanted:
                return
            self.name.release()

    def original_of(self, copy: Path) -> Path:
        return self._originals.path.with_name(copy.name.removeprefix(self._prefix))

    @contextmanager
    def following(self) -> Iterator[None]:
        """Keep adding to the copies for as long as the block lasts."""
        has_ended = threading.Event()
        follower = threading.Thread(target=self._follow, args=[has_ended], name="copying", daemon=True)
        follower.start()
        try:
            yield
        finally:
            has_ended.set()
            follower.join()

    def complete(self) -> None:
        """Add the rest of each report. Raises InputError or OSError."""
        for original in self._originals.files():
            try:
                self._catch_up(original)
            except Replaced:
                self._copy_of(original).unlink()
                self._catch_up(original)

    def _follow(self, has_ended: threading.Event) -> None:
        originals = self._originals
        with suppress(InputError, OSError, Replaced):  # `complete` meets the same, and then it is told.
            while not has_ended.wait(_POLL_SECONDS):
                for original in originals.files() if originals.has_macros else [originals.path]:
                    self._catch_up(original)

    def _catch_up(self, original: Path) -> None:
        Mirror(self._host, str(original), self._copy_of(original)).catch_up()

    def _copy_of(self, original: Path) -> Path:
        return self.name.path.with_name(self._prefix + original.name)
