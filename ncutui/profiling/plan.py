"""A request made concrete: the command to run and the file that it will write."""

import os
import re
import shutil
import weakref
from collections.abc import Mapping
from itertools import count
from pathlib import Path
from typing import NamedTuple

from ..errors import InputError
from ..model.text import inert
from .request import Request


class FreshName:
    """A path that nothing has. A profiler creates its file late, so until then a hidden marker keeps other runs off."""

    def __init__(self, wanted: Path, *, numbered: bool = False) -> None:
        """Takes `wanted` if it is free and need not be `numbered`; else the number after the highest in use."""
        try:
            sibling = re.compile(rf"{re.escape(wanted.stem)}-([0-9]{{1,9}})\..*")
            used = [int(match[1]) for file in wanted.parent.iterdir() if (match := sibling.fullmatch(file.name))]
            if not numbered and self._claim(wanted):
                return
            for number in count(max(used, default=0 if numbered else 1) + 1):
                if self._claim(wanted.with_stem(f"{wanted.stem}-{number}")):
                    return
        except OSError as error:
            raise InputError(f"cannot write a report in {inert(str(wanted.parent))}: {error.strerror}") from error

    def _claim(self, path: Path) -> bool:
        marker = path.with_name(f".{path.name}.reserved")
        try:
            marker.touch(exist_ok=False)
        except FileExistsError:
            return False
        self.path = path
        self.release = weakref.finalize(self, marker.unlink, missing_ok=True)
        # An ncu that does not know .ncu-repz adds its own suffix to such a name.
        if taken := os.path.lexists(path) or os.path.lexists(f"{path}.ncu-rep"):
            self.release()
        return not taken


class Plan(NamedTuple):
    command: tuple[str, ...]
    """Without the launcher."""
    name: FreshName
    grows: bool = False
    log: FreshName | None = None
    """Where the profiler was told to write its messages, if not to us."""


def folder_of(request: Request) -> Path:
    folder = Path(os.path.expanduser(request.folder)).absolute()  # noqa: PTH111 (Path raises for an unknown ~user)
    if not os.path.isdir(folder):  # noqa: PTH112 (Path raises for a name too long)
        raise InputError(f"there is no folder {inert(str(folder))}")
    return folder


def environment_of(request: Request) -> Mapping[str, str]:
    return {**os.environ, **request.environment}


def find_program(name: str, request: Request) -> str | None:
    """Its absolute path, as it would be found in the request's folder and environment."""
    name = os.path.expanduser(name)  # noqa: PTH111
    if "/" in name:
        return shutil.which(str(folder_of(request) / name))
    found = shutil.which(name, path=environment_of(request).get("PATH"))
    return found and str(Path(found).absolute())


def report_stem(program: tuple[str, ...]) -> str:
    """What to call a program's reports: after its script or module, where it runs one."""
    scripts = [word for word in program if word.endswith((".py", ".jl", ".sh"))]
    modules = program[program.index("-m") + 1 :] if "-m" in program[:2] else ()
    return re.sub(r"[^\w+-]+", "_", Path((*scripts, *modules, program[0])[0]).stem)[:60].strip("_-") or "report"
