"""A request made concrete: the command to run and the file that it will write."""

import os
import re
import weakref
from collections.abc import Iterable
from contextlib import suppress
from itertools import count, pairwise
from pathlib import Path
from typing import NamedTuple

from ..errors import InputError
from ..hosts.host import Host
from ..model.ranks import MACRO, names_from
from ..model.text import inert
from .request import Request

_MAX_STEM_LENGTH = 60
# From the word with the first macro on, as in `-rank%q{RANK}`. A run's number goes before that.
_MACRO_TAIL = re.compile(rf"[-_.][a-zA-Z]*{MACRO.pattern}.*")


class FreshName:
    """A path that nothing has. A profiler creates its file late, so until then a hidden marker keeps other runs off.

    With ncu's macros in its name it stands for many files, such as one for each rank, and none of them exists.
    """

    path: Path
    marker: str

    def __init__(self, host: Host, wanted: Path, *, numbered: bool = False) -> None:
        """Take `wanted` if it is free and need not be `numbered`; else the number after the highest in use."""
        self._host = host
        try:
            used = _numbers_in_use(host, wanted)
            if not numbered and self._reserve(wanted):
                return
            highest = max(used, default=0 if numbered else 1)
            for number in count(highest + 1):
                if self._reserve(_numbered(wanted, number)):
                    return
        except OSError as error:
            folder = inert(host.label(wanted.parent))
            raise InputError(f"cannot write a report in {folder}: {error.strerror}") from error

    @property
    def is_reserved(self) -> bool:
        return self._remove_marker.alive

    @property
    def has_macros(self) -> bool:
        return bool(MACRO.search(self.path.name))

    def files(self) -> list[Path]:
        """Return the files that have this name now, those of lower ranks first."""
        # An ncu that does not know .ncu-repz adds its own suffix to such a name.
        names = re.compile(names_from(self.path.name) + r"(?:\.ncu-rep)?")
        folder = self.path.parent
        found = [folder / name for name in self._host.list_folder(str(folder)) if names.fullmatch(name)]
        return sorted(found, key=lambda file: (len(file.name), file.name))

    def release(self) -> None:
        self._remove_marker()

    def _reserve(self, path: Path) -> bool:
        """Take the path if it is free, and return whether it was."""
        marker = str(path.with_name(f".{path.name}.reserved"))
        try:
            self._host.create(marker)
        except FileExistsError:
            return False
        self.path = path
        self.marker = marker
        # Garbage may be collected in the middle of a question to another host, which is no time to ask a second.
        owner = self._host if self._host.name else self
        self._remove_marker = weakref.finalize(owner, _remove, self._host, marker)
        if self.files():
            self.release()
            return False
        return True


def _head_and_tail(wanted: Path) -> tuple[str, str]:
    """Return what comes before a run's number in a name, and what comes after it."""
    tail = _MACRO_TAIL.search(wanted.stem)
    place = tail.start() if tail else len(wanted.stem)
    return wanted.name[:place], wanted.name[place:]


def _numbered(wanted: Path, number: int) -> Path:
    head, tail = _head_and_tail(wanted)
    return wanted.with_name(f"{head}-{number}{tail}")


def _remove(host: Host, marker: str) -> None:
    with suppress(InputError):  # The link is lost, and the guard there removes it.
        host.remove(marker)


def _numbers_in_use(host: Host, wanted: Path) -> list[int]:
    """Return the numbers of the files beside it that are named like it, such as 7 for `app-7.ncu-rep`."""
    head, _ = _head_and_tail(wanted)
    numbered = re.compile(rf"{re.escape(head)}-([0-9]{{1,9}})(?:\.|-rank).*")
    matches = [numbered.fullmatch(name) for name in host.list_folder(str(wanted.parent))]
    return [int(match[1]) for match in matches if match]


class Plan(NamedTuple):
    command: tuple[str, ...]
    """The profiler and the program, without the launcher."""
    name: FreshName
    """Where the report goes."""
    grows: bool = False
    """Whether the report can be read before the end."""
    log: FreshName | None = None
    """Where the profiler was told to write its messages, if not to us."""

    @property
    def names(self) -> list[FreshName]:
        return [name for name in (self.name, self.log) if name]


def folder_of(request: Request) -> Path:
    """Return the absolute folder that the request runs in. Raises InputError if there is none."""
    folder = request.host.find_folder(request.folder)
    if folder is None:
        raise InputError(f"there is no folder {inert(request.host.label(request.folder))}")
    return Path(folder)


def find_program(name: str, request: Request) -> str | None:
    """Return a program's absolute path, as it would be found in the request's folder and environment."""
    return next(iter(find_programs([name], request)), None)


def find_programs(names: Iterable[str], request: Request) -> list[str]:
    """Return the absolute path of every program that has one of these names or paths, in order."""
    host = request.host
    folder = folder_of(request)
    search_path = request.environment.get("PATH") or host.variable("PATH") or os.defpath
    paths = []
    for name in map(host.expand_home, names):
        if "/" in name:
            paths.append(folder / name)
        else:
            paths += [folder / searched / name for searched in search_path.split(":")]
    return host.programs_among(list(dict.fromkeys(map(str, paths))))


def provided(host: Host, script: Path) -> str:
    """Return the path on the host of one of ncutui's scripts. Raises InputError if it cannot be put there."""
    try:
        return host.provide(script)
    except OSError as error:
        raise InputError(f"cannot write in {inert(host.label('~/.cache/ncutui'))}: {error.strerror}") from error


def report_stem(program: tuple[str, ...]) -> str:
    """Return what to call a program's reports."""
    stem = Path(_telling_word(program)).stem
    plain = re.sub(r"[^\w+-]+", "_", stem)
    return plain[:_MAX_STEM_LENGTH].strip("_-") or "report"


def _telling_word(program: tuple[str, ...]) -> str:
    """Return the script or module that the program runs, or else the program's own name."""
    for word in program:
        if word.endswith((".py", ".jl", ".sh")):
            return word
    for option, module in pairwise(program[:3]):
        if option == "-m":
            return module
    return program[0]
