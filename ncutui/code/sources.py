"""Finds the text of the source files that a report names.

A report can come from anyone and name any file, and what is read here may be pasted into a pull request. So a file that
is not embedded is read only if it is source code, in a folder that the user has in some way pointed at.
"""

import io
import os
import shutil
import stat
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path, PureWindowsPath
from typing import NamedTuple

from ..errors import InputError
from ..hosts.paths import host_named
from ..model.report import RemoteFile
from ..model.text import inert, inert_lines

MAX_SOURCE_BYTES = 8 << 20
MAX_SOURCE_LINES = 200_000
MAX_LINE_LENGTH = 2_000
SOURCE_SUFFIXES = (
    *(".cu", ".cuh", ".c", ".cc", ".cpp", ".cxx", ".c++", ".cppm", ".hip", ".cl"),
    *(".h", ".hh", ".hpp", ".hxx", ".h++", ".inc", ".inl", ".ipp", ".tcc", ".tpp", ".txx"),
    *(".cuf", ".f", ".for", ".f90", ".f95", ".f03", ".f08"),
    *(".py", ".jl", ".rs", ".mojo", ".slang", ".zig"),
    *(".ptx", ".ll", ".llir", ".mlir", ".ttir", ".ttgir"),
)

_TOO_LARGE = f"it is past the limit of {MAX_SOURCE_BYTES >> 20} MiB"
_LONGEST_PATH = 4096
"""Linux opens none that is longer."""
_KERNEL_FOLDERS = ("/proc", "/sys", "/dev")
"""Their files look regular, but reading one can block or have effects."""
_TOOLKITS = ("usr/local/cuda*", "opt/cuda", "opt/nvidia/hpc_sdk/*/*/cuda/*")


class RemoteSources(NamedTuple):
    """Where to look on the host that a report came from."""

    host: str
    folders: tuple[str, ...]
    """The user's --source-dir there."""
    report_folders: tuple[str, ...]
    """The report's own, and the one that it was profiled in."""

    @classmethod
    def of(cls, report: RemoteFile, source_dirs: Sequence[str]) -> "RemoteSources":
        prefix = f"{report.host}:"
        folders = [folder.removeprefix(prefix) for folder in source_dirs if folder.startswith(prefix)]
        own = [report.working_folder, str(Path(report.path).parent)]
        return cls(report.host, tuple(folders), tuple(filter(None, own)))

    def find(self, path: str) -> tuple[Path, bool] | None:
        """Return the source file's real path there, and whether it may be read. Raises InputError."""
        from .remote_sources import look_on  # Slow to import, and most reports are local.

        candidates = [*_candidates(path, self.folders, None), *(Path(folder, path) for folder in self.report_folders)]
        found = look_on(self.host, candidates, [*self.folders, *self.report_folders])
        sources = [file for file in found.files if file.suffix.lower() in SOURCE_SUFFIXES]
        for file in sources:
            if any(file.is_relative_to(folder) for folder in found.folders):
                return file, True
        return (sources[0], False) if sources else None


class SourceFile(NamedTuple):
    """A source file's text, which is empty if it was not read, and where that came from."""

    path: str
    """As the report gives it."""
    lines: tuple[str, ...] = ()
    embedded: bool = False
    on_disk: Path | None = None
    refusal: str = ""
    """Why it is not shown, though it is there."""
    remote: RemoteSources | None = None
    """Where it is read and edited, if not on this machine."""

    @property
    def name(self) -> str:
        return base_name(self.path)

    @property
    def note(self) -> str:
        """A warning for a file that is not shown as the report embeds it."""
        if self.refusal:
            return f"{self.path} is not shown: {self.refusal}."
        if self.embedded:
            return ""
        if self.remote and self.lines:
            return f"{self.path} was read from {inert(self.remote.host)}, and may have changed since it was profiled."
        if self.on_disk:
            return f"{inert(str(self.on_disk))} was read from disk, and may have changed since it was profiled."
        return f"{self.name} was not found: pass --source-dir FOLDER, or profile with ncu --import-source yes."


def base_name(path: str) -> str:
    return PureWindowsPath(path).name  # This flavour splits at both kinds of slash.


def load_source(
    path: str,
    embedded: Mapping[str, str],
    folders: Sequence[str],
    report_folder: Path | None = None,
    remote: RemoteFile | None = None,
) -> SourceFile:
    """Return a file as the report embeds it, or else as it is on disk. `folders` are the user's --source-dir.

    A `remote` report's file is taken from its host, unless it is in one of the user's folders here.
    """
    here = _load_here(path, embedded, folders, report_folder)
    on_disk = here.on_disk
    if remote is None or (on_disk and any(on_disk.is_relative_to(folder) for folder in folders)):
        return here
    sources = RemoteSources.of(remote, folders)
    if here.embedded:
        return here._replace(remote=sources)
    return _load_there(path, sources) or here


def _load_there(path: str, sources: RemoteSources) -> SourceFile | None:
    host = host_named(sources.host)
    try:
        found = sources.find(path)
        if found is None:
            return None
        file, is_allowed = found
        if not is_allowed:
            folder = inert(host.label(file.parent))
            return SourceFile(path, refusal=f"it is outside the report's folder; --source-dir {folder} allows it")
        data = host.read(str(file), MAX_SOURCE_BYTES + 1)
    except InputError as error:
        return SourceFile(path, refusal=f"it cannot be read from {inert(host.name)} ({error})")
    except OSError as error:
        return SourceFile(path, refusal=f"it cannot be read ({error.strerror})")
    if len(data) > MAX_SOURCE_BYTES:
        return SourceFile(path, remote=sources, refusal=_TOO_LARGE)
    text = io.TextIOWrapper(io.BytesIO(data), encoding="utf-8-sig", errors="replace").read()
    return _with_text(SourceFile(path, remote=sources), text)


def _load_here(
    path: str, embedded: Mapping[str, str], folders: Sequence[str], report_folder: Path | None
) -> SourceFile:
    found = [file for file in _candidates(path, folders, report_folder) if _is_plain_file(file)]
    sources = [file for file in found if _has_source_suffix(file)]
    if path in embedded:  # The file on disk is not read. It is only what the user's editor opens.
        return _with_text(SourceFile(path, embedded=True, on_disk=next(iter(sources), None)), embedded[path])
    for file in sources:
        if any(file.resolve().is_relative_to(folder) for folder in _allowed_folders(folders, report_folder)):
            return _read(path, file)
    if sources:
        folder = inert(str(sources[0].resolve().parent))
        return SourceFile(path, refusal=f"it is outside the working folder; --source-dir {folder} allows it")
    if found:
        return SourceFile(path, refusal="only source files are read, even with --source-dir, and its suffix is another")
    return SourceFile(path)


def _read(path: str, file: Path) -> SourceFile:
    try:
        if file.stat().st_size > MAX_SOURCE_BYTES:
            return SourceFile(path, on_disk=file, refusal=_TOO_LARGE)
        text = file.read_text(encoding="utf-8-sig", errors="replace")
    except OSError as error:
        return SourceFile(path, refusal=f"it cannot be read ({error.strerror})")
    return _with_text(SourceFile(path, on_disk=file), text)


def _with_text(file: SourceFile, text: str) -> SourceFile:
    if text.count("\n") > MAX_SOURCE_LINES:
        return file._replace(refusal=f"it is past the limit of {MAX_SOURCE_LINES:,} lines")
    if not text:
        return file
    lines = text.removesuffix("\n").split("\n")
    return file._replace(lines=tuple(inert_lines(_shortened(line)) for line in lines))


def _shortened(line: str) -> str:
    if len(line) <= MAX_LINE_LENGTH:
        return line
    return line[:MAX_LINE_LENGTH] + "…"


def _candidates(path: str, folders: Sequence[str], report_folder: Path | None) -> Iterator[Path]:
    """Yield the user's folders with ever shorter tails of the path, then the path itself."""
    if len(path) > _LONGEST_PATH:
        return
    windows_path = PureWindowsPath(path)
    parts = windows_path.parts
    if windows_path.anchor:
        parts = parts[1:]
    for start in range(len(parts)):
        for folder in folders:
            yield Path(folder, *parts[start:])
    yield Path(path)
    if report_folder:
        yield report_folder / path


def _is_plain_file(path: Path) -> bool:
    try:
        status = path.stat()
        real_path = path.resolve()
    except (OSError, ValueError):
        return False
    if any(real_path.is_relative_to(folder) for folder in _KERNEL_FOLDERS):
        return False
    return stat.S_ISREG(status.st_mode) and status.st_size > 0


def _has_source_suffix(path: Path) -> bool:
    """Return whether a file is named as source code is. A link goes by the name of what it leads to."""
    return path.resolve().suffix.lower() in SOURCE_SUFFIXES


def _allowed_folders(folders: Sequence[str], report_folder: Path | None) -> Iterator[Path]:
    """Yield the real path of each folder under which source may be read."""
    for folder in folders:
        yield Path(folder).resolve()
    if report_folder:
        yield report_folder.resolve()
    with suppress(FileNotFoundError):  # It may have been removed.
        yield Path.cwd()
    for toolkit in _toolkits():
        for headers in (toolkit / "include", *toolkit.glob("targets/*/include")):
            yield headers.resolve()


def _toolkits() -> Iterator[Path]:
    """Yield the folder of each CUDA toolkit on this machine."""
    for variable in ("CUDA_HOME", "CUDA_PATH"):
        if folder := os.environ.get(variable):
            yield Path(folder)
    if nvcc := shutil.which("nvcc"):
        yield Path(nvcc).resolve().parent.parent
    for pattern in _TOOLKITS:
        yield from Path("/").glob(pattern)
