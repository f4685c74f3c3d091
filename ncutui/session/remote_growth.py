"""Brings over what ncu adds to reports on other machines, so that they are followed as local ones are."""

import threading
import time

from ..errors import InputError
from ..model import Report
from .run_reader import RunReader

POLL_SECONDS = 2.0


class RemoteGrowth:
    def __init__(self) -> None:
        self._due = 0.0
        self._thread: threading.Thread | None = None
        self._given_up: dict[Report, str] = {}
        """Why each is no longer followed."""

    def look(self, reader: RunReader) -> None:
        """Start to ask for new bytes, if it is time. That is a thread's work, as a dying link keeps it waiting."""
        for report, cause in list(self._given_up.items()):
            if report in reader.reports:
                reader.note_warning(f"{report.name} {cause}; O opens it again")
        is_busy = self._thread is not None and self._thread.is_alive()
        if is_busy or time.monotonic() < self._due:
            return
        growing = [report for report in reader.reports if report.grows and report.remote and report.remote.cached]
        followed = [report for report in growing if report not in self._given_up]
        if followed:
            self._thread = threading.Thread(target=self._catch_up, args=[followed], name="following", daemon=True)
            self._thread.start()

    def _catch_up(self, reports: list[Report]) -> None:
        from ..hosts.mirror import Mirror, Replaced  # Slow to import, and most reports are local.
        from ..hosts.ssh import ssh_host

        for report in reports:
            assert report.remote
            host, path, copy, _ = report.remote
            try:
                if copy and copy.exists():  # The cache may have dropped it.
                    Mirror(ssh_host(host), path, copy).catch_up()
            except Replaced:
                self._given_up[report] = "has changed there, and this is the old one"
            except (InputError, OSError) as error:
                self._given_up[report] = f"is no longer followed: {error}"
        self._due = time.monotonic() + POLL_SECONDS
