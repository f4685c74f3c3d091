"""What to choose from when no report was named."""

import os
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial
from pathlib import Path

from ncutui.model.text import inert
from ncutui.readers import REPORT_SUFFIXES
from ncutui.render.numbers import brief
from ncutui.samples import SAMPLES, sample_path

from .widgets.dialogs import Choice

Act = Callable[[Path], Awaitable[None]]


def choices_in(folder: Path, open_file: Act, browse: Act, profile: Callable[[], Awaitable[None]]) -> list[Choice]:
    """The folder's reports, newest first, then the other ways to begin, then its folders."""
    entries: list[Path] = []
    with suppress(OSError):
        entries = sorted(entry for entry in folder.iterdir() if not entry.name.startswith("."))
    reports, folders = [], []
    for entry in entries:
        with suppress(OSError):
            if entry.is_dir():
                folders.append(entry)
            elif entry.suffix in (*REPORT_SUFFIXES, ".csv"):
                reports.append((entry.stat(), entry))
    reports.sort(key=lambda report: -report[0].st_mtime)
    return [
        *(
            Choice(inert(file.name), partial(open_file, file), brief(status.st_size, "byte"))
            for status, file in reports
        ),
        Choice("Profile a program…", profile),
        *(Choice(f"Sample: {name}", partial(open_file, sample_path(name)), about) for name, about in SAMPLES.items()),
        Choice("../", partial(browse, folder.absolute().parent)),
        *(Choice(f"{inert(entry.name)}/", partial(browse, entry)) for entry in folders),
    ]


def typed_choice(folder: Path, open_file: Act, browse: Act, text: str) -> Choice:
    path = folder / os.path.expanduser(text)  # noqa: PTH111 (pathlib's raises for an unknown user)
    act = browse if os.path.isdir(path) else open_file  # noqa: PTH112 (pathlib's raises for too long a name)
    return Choice(f"Open {inert(text)}", partial(act, path))
