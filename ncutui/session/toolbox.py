"""What sessions beside each other share: a rerun has the same rules and disassembler as the run before it."""

from typing import TYPE_CHECKING

from ..analysis.engine.rule_thread import RuleThread
from ..analysis.engine.rulebook import RuleBook
from ..cancellation import Cancellation
from ..code.disassembler import Disassembler
from ..errors import InputError
from .inspector import Inspector
from .settings import Settings

if TYPE_CHECKING:
    from ..profiling import Run


class Toolbox:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.rule_thread = RuleThread()
        self.runs: list[Run] = []
        self._disassembler = Disassembler()
        self._users = 0
        self.inspector = self._load_inspector()

    def reload_rules(self, cancellation: Cancellation) -> Inspector:
        """Return an inspector with the user's rules as they are now. Raises InputError if one cannot be loaded."""
        self.rule_thread.stop()
        with cancellation.interrupting(self.rule_thread.stop):
            self.inspector = self._load_inspector()
        return self.inspector

    def start(self, run: "Run") -> None:
        run.start()
        self.runs.append(run)

    def check_no_run_is_going(self) -> None:
        """Raise InputError if one is: two profilers cannot have the GPU's counters at once."""
        if any(run.status().phase != "finished" for run in self.runs):
            raise InputError("a run is still going; x stops it")

    def acquire(self) -> None:
        self._users += 1

    def release(self) -> None:
        """End all that is running, if this was the last session to use it."""
        self._users -= 1
        if self._users:
            return
        self.rule_thread.stop()
        self._disassembler.stop()
        for run in self.runs:
            run.close()

    def _load_inspector(self) -> Inspector:
        rules = RuleBook()
        if self.settings.rule_paths:
            from ..analysis.engine.user_rules import load_rules  # Few runs need NVIDIA's rule API.

            rules = RuleBook(load_rules(self.settings.rule_paths, self.rule_thread))
        return Inspector(rules, self._disassembler, self.settings.source_dirs)
