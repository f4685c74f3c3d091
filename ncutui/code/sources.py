"""Finds the text of the source files that a report names."""

import os
import stat
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path, PureWindowsPath
from typing import NamedTuple

from ..model.text import inert, inert_lines

MAX_SOURCE_BYTES = 8 << 20
# Their files look regular, but reading one can block or have effects.
_KERNEL_FOLDERS = ("/proc", "/sys", "/dev")


class SourceFile(NamedTuple):
    """A source file's text, which is empty if it was not found, and where that came from."""

    path: str
    """As the report gives it."""
    lines: tuple[str, ...] = ()
    embedded: bool = False
    on_disk: Path | None = None

    @property
    def name(self) -> str:
        return base_name(self.path)

    @property
    def note(self) -> str:
        """A warning for a file that the report does not embed."""
        if self.embedded:
            return ""
        if self.on_disk:
            return f"{inert(str(self.on_disk))} was read from disk, and may have changed since it was profiled."
        return f"{self.name} was not found: pass --source-dir FOLDER, or profile with --import-source yes."


def base_name(path: str) -> str:
    return PureWindowsPath(path).name  # This flavour splits at both kinds of slash.


def load_source(path: str, embedded: Mapping[str, str], folders: Sequence[str]) -> SourceFile:
    """Return a file as the report embeds it, or else as it is on disk."""
    on_disk = _find_on_disk(path, folders)
    if path in embedded:
        return SourceFile(path, _split(embedded[path]), embedded=True, on_disk=on_disk)
    if on_disk is None:
        return SourceFile(path)
    try:
        text = on_disk.read_text(encoding="utf-8-sig", errors="replace")
    except OSError:
        return SourceFile(path)
    return SourceFile(path, _split(inert_lines(text)), on_disk=on_disk)


def _split(text: str) -> tuple[str, ...]:
    if not text:
        return ()
    return tuple(text.removesuffix("\n").split("\n"))


def _find_on_disk(path: str, folders: Sequence[str]) -> Path | None:
    for candidate in _candidates(path, folders):
        if _is_plain_file(candidate):
            return candidate
    return None


def _candidates(path: str, folders: Sequence[str]) -> Iterator[Path]:
    """Yield the user's folders with ever shorter tails of the path, then the path itself."""
    windows_path = PureWindowsPath(path)
    parts = windows_path.parts
    if windows_path.anchor:
        parts = parts[1:]
    for start in range(len(parts)):
        for folder in folders:
            yield Path(folder, *parts[start:])
    yield Path(path)


def _is_plain_file(path: Path) -> bool:
    try:
        status = path.stat()
    except (OSError, ValueError):
        return False
    is_small_file = stat.S_ISREG(status.st_mode) and 0 < status.st_size <= MAX_SOURCE_BYTES
    if not is_small_file or not os.access(path, os.R_OK):
        return False
    real_path = path.resolve()
    return not any(real_path.is_relative_to(folder) for folder in _KERNEL_FOLDERS)
