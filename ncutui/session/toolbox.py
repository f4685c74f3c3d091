"""What sessions beside each other share: a rerun has the same rules and disassembler as the run before it."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from ..analysis.engine.rule_thread import RuleThread
from ..analysis.engine.rulebook import RuleBook
from ..cancellation import Cancellation
from ..code.disassembler import Disassembler
from ..errors import InputError
from ..hosts.host import Host
from .inspector import Inspector
from .settings import Settings

if TYPE_CHECKING:
    from ..profiling import Run


class Toolbox:
    def __init__(self, settings: Settings) -> None:
        """Raises InputError if the user's rules cannot be loaded."""
        self.settings = settings
        self.rule_thread = RuleThread()
        self.runs: list[Run] = []
        self._preparations: dict[threading.Event, Host] = {}
        self._disassembler = Disassembler()
        self._sessions: dict[object, Callable[[Inspector], object]] = {}
        self._reloading = threading.Lock()
        self.inspector = self._load_inspector()

    def reload_rules(self, cancellation: Cancellation) -> None:
        """Load the user's rules as they are now, one reload at a time. Raises InputError if one cannot be loaded."""
        with self._reloading:
            cancellation.check()
            inspector = self._load_inspector()
            cancellation.check()
            self.inspector = inspector
            for on_reload in list(self._sessions.values()):
                on_reload(inspector)

    @contextmanager
    def preparing(self, host: Host) -> Iterator[None]:
        """Guard a block that reserves names on a host. The last session waits for it, so that none stays reserved."""
        ended = threading.Event()
        self._preparations[ended] = host
        try:
            yield
        finally:
            ended.set()
            del self._preparations[ended]

    def start(self, run: "Run") -> None:
        run.start()
        self.runs.append(run)

    def check_no_run_is_going(self) -> None:
        """Raise InputError if a run is going: two profilers cannot have the GPU's counters at once."""
        if any(run.status().is_going for run in self.runs):
            raise InputError("a run is still going; x stops it")

    def acquire(self, session: object, on_reload: Callable[[Inspector], object]) -> None:
        self._sessions[session] = on_reload

    def release(self, session: object) -> None:
        """End all that is running, if this was the last session to use the toolbox."""
        self._sessions.pop(session, None)
        if self._sessions:
            return
        self.rule_thread.stop()
        self._disassembler.stop()
        for ended, host in self._preparations.copy().items():
            host.wait_for(ended)
        for run in self.runs:
            run.close()

    def _load_inspector(self) -> Inspector:
        rules = RuleBook()
        if self.settings.rule_paths:
            from ..analysis.engine.user_rules import load_rules  # Few runs need NVIDIA's rule API.

            rules = RuleBook(load_rules(self.settings.rule_paths, self.rule_thread))
        return Inspector(rules, self._disassembler, self.settings.source_dirs)
