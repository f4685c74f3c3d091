"""A request made concrete: the command to run and the file that it will write."""

import os
import re
import shutil
import weakref
from itertools import count, pairwise
from pathlib import Path
from typing import NamedTuple

from ..errors import InputError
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

    def __init__(self, wanted: Path, *, numbered: bool = False) -> None:
        """Take `wanted` if it is free and need not be `numbered`; else the number after the highest in use."""
        try:
            used = _numbers_in_use(wanted)
            if not numbered and self._reserve(wanted):
                return
            highest = max(used, default=0 if numbered else 1)
            for number in count(highest + 1):
                if self._reserve(_numbered(wanted, number)):
                    return
        except OSError as error:
            raise InputError(f"cannot write a report in {inert(str(wanted.parent))}: {error.strerror}") from error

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
        found = [file for file in self.path.parent.iterdir() if names.fullmatch(file.name)]
        return sorted(found, key=lambda file: (len(file.name), file.name))

    def release(self) -> None:
        self._remove_marker()

    def _reserve(self, path: Path) -> bool:
        """Take the path if it is free, and return whether it was."""
        marker = path.with_name(f".{path.name}.reserved")
        try:
            marker.touch(exist_ok=False)
        except FileExistsError:
            return False
        self.path = path
        self._remove_marker = weakref.finalize(self, marker.unlink, missing_ok=True)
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


def _numbers_in_use(wanted: Path) -> list[int]:
    """Return the numbers of the files beside it that are named like it, such as 7 for `app-7.ncu-rep`."""
    head, _ = _head_and_tail(wanted)
    numbered = re.compile(rf"{re.escape(head)}-([0-9]{{1,9}})(?:\.|-rank).*")
    matches = [numbered.fullmatch(file.name) for file in wanted.parent.iterdir()]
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

    def release_names(self) -> None:
        self.name.release()
        if self.log:
            self.log.release()


def folder_of(request: Request) -> Path:
    """Return the absolute folder that the request runs in. Raises InputError if there is none."""
    folder = Path(expand_home(request.folder)).absolute()
    if not os.path.isdir(folder):  # noqa: PTH112 (Path raises for a name too long)
        raise InputError(f"there is no folder {inert(str(folder))}")
    return folder


def expand_home(path: str) -> str:
    """Return the path with a leading `~` or `~user` replaced, where there is such a user."""
    return os.path.expanduser(path)  # noqa: PTH111 (Path raises for an unknown ~user)


def find_program(name: str, request: Request) -> str | None:
    """Return a program's absolute path, as it would be found in the request's folder and environment."""
    name = expand_home(name)
    if "/" in name:
        return shutil.which(str(folder_of(request) / name))
    found = shutil.which(name, path=request.environment.get("PATH"))
    if found is None:
        return None
    return str(Path(found).absolute())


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
