"""Which launch each value of a text page belongs to. Headings may be missing, and processes may be mixed."""

from ...model import Process
from .labels import SECTION_TITLES, is_known, section_id
from .printed import Entry, Message, PrintedLaunch, Printout

_CHOSEN_METRICS = "Command line profiler metrics"


class TextLaunches:
    """Collects one stream's launches. A launch has each section and each value once, so a second starts another."""

    def __init__(self) -> None:
        self.current: PrintedLaunch | None = None
        self.process = Process()
        self._launches: list[PrintedLaunch] = []
        self._processes: set[Process] = set()
        self._seen: set[object] = set()
        self._has_repeats = False

    def start_process(self, process: Process) -> None:
        self.process = process
        self._processes.add(process)

    def start_launch(self, launch: PrintedLaunch) -> PrintedLaunch:
        launch.process = self.process
        self._launches.append(launch)
        self.current = launch
        self._seen = set()
        return launch

    def start_section(self, title: str, line: int) -> None:
        if title != _CHOSEN_METRICS and section_id(title) not in SECTION_TITLES:
            return
        self._launch_without(title, line)

    def add_entry(self, entry: Entry) -> None:
        section, table, label, unit = entry.caption
        if table or not is_known(label):  # Labels repeat in the tables of --print-details all.
            launch = self.current or self.start_launch(PrintedLaunch(entry.line))
        else:
            launch = self._launch_without((section, label, unit == "%"), entry.line)
        launch.entries.append(entry)

    def add_message(self, message: Message) -> None:
        if self.current:
            self.current.messages.append(message)

    def printout(self) -> Printout:
        read = [launch for launch in self._launches if launch.entries or launch.messages]
        unread = [launch for launch in self._launches if not (launch.entries or launch.messages)]
        # Values that arrive twice under one heading are another's, and the right one cannot be told.
        has_bare_headings = any(launch.name for launch in unread)
        if self._has_repeats and (len(self._processes) > 1 or has_bare_headings):
            return Printout(mixed_launches=[launch.line for launch in self._launches if launch.name])
        return Printout(read, unread_launches=[launch.line for launch in unread])

    def _launch_without(self, key: object, line: int) -> PrintedLaunch:
        """Return the current launch or, if that already has this section or value, a new one."""
        launch = self.current
        if launch and launch.name and key in self._seen:
            self._has_repeats = True
        if launch is None or key in self._seen:
            launch = self.start_launch(PrintedLaunch(line))
        self._seen.add(key)
        return launch
