"""What to choose from when no report was named."""

import os
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple

from ncutui.model.text import inert
from ncutui.readers import is_report
from ncutui.render.numbers import brief
from ncutui.samples import SAMPLES, sample_path

from .widgets.dialogs import Choice, Chooser


class Picker(NamedTuple):
    """The ways to begin from one folder, and what to call for each."""

    folder: Path
    open_file: Callable[[Path], Awaitable[None]]
    browse: Callable[[Path], Awaitable[None]]
    profile: Callable[[], Awaitable[None]]

    def dialog(self) -> Chooser:
        entries = _visible_entries(self.folder)
        choices = [
            *self._reports(entries),
            Choice("Profile a program…", self.profile),
            *self._samples(),
            *self._folders(entries),
        ]
        return Chooser("Open: choose, or type a path", choices, self._typed)

    def _reports(self, entries: list[Path]) -> list[Choice]:
        """Return a choice for each report, the newest first."""
        stats = {}
        for entry in entries:
            with suppress(OSError):
                if (is_report(str(entry)) or entry.suffix == ".csv") and not entry.is_dir():
                    stats[entry] = entry.stat()
        choices = []
        for file in sorted(stats, key=lambda file: -stats[file].st_mtime):
            size = brief(stats[file].st_size, "byte")
            choices.append(Choice(inert(file.name), partial(self.open_file, file), size))
        return choices

    def _samples(self) -> list[Choice]:
        choices = []
        for name, about in SAMPLES.items():
            choices.append(Choice(f"Sample: {name}", partial(self.open_file, sample_path(name)), about))
        return choices

    def _folders(self, entries: list[Path]) -> list[Choice]:
        choices = [Choice("../", partial(self.browse, self.folder.absolute().parent))]
        for entry in filter(os.path.isdir, entries):
            choices.append(Choice(f"{inert(entry.name)}/", partial(self.browse, entry)))
        return choices

    def _typed(self, text: str) -> Choice:
        """Return the choice for a path that the user typed."""
        path = self.folder / os.path.expanduser(text)  # noqa: PTH111 (pathlib's raises for an unknown user)
        is_folder = os.path.isdir(path)  # noqa: PTH112 (pathlib's raises for too long a name)
        act = self.browse if is_folder else self.open_file
        return Choice(f"Open {inert(text)}", partial(act, path))


def _visible_entries(folder: Path) -> list[Path]:
    """Return what is in a folder, by name, or nothing if it cannot be listed."""
    try:
        return sorted(entry for entry in folder.iterdir() if not entry.name.startswith("."))
    except OSError:
        return []
