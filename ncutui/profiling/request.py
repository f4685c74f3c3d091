"""What the user asks to have profiled. Commands are tuples of words, and never pass through a shell."""

import shlex
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Literal

from ..errors import InputError
from ..hosts.host import Host
from ..hosts.local import LOCAL
from ..model.text import inert
from .modes import Mode

SURVEY = "survey"
# All but the survey are section sets of ncu.
PRESETS = {
    "full": "every section, with source",
    "detailed": "the main sections, with source",
    "basic": "speed of light, launch and occupancy",
    "roofline": "the roofline charts",
    "pmsampling": "counters over the kernel's time",
    "nvlink": "NVLink traffic and topology",
    SURVEY: "only times every launch; the quickest",
}


@dataclass(frozen=True)
class NcuRequest:
    """A program to profile with ncu."""

    program: tuple[str, ...]
    folder: str = ""
    """Where the build and the program run, and where the report goes. By default, the current folder."""
    environment: Mapping[str, str] = field(default_factory=dict)
    """Added to the one that ncutui has."""
    preset: str = "full"
    groups: tuple[str, ...] = ()
    """Metric groups to collect instead of the preset."""
    kernel: str = ""
    """A regular expression for the function names to profile."""
    skip: int = 0
    count: int | None = None
    options: tuple[str, ...] = ()
    """For ncu itself. They win over the preset."""
    via: tuple[str, ...] = ()
    """A launcher to put in front, such as sudo or srun."""
    ncu: str = ""
    build: tuple[str, ...] = ()
    host: Host = LOCAL
    """Where it runs. The folder, the programs and every other path are that machine's."""


@dataclass(frozen=True)
class ProtonRequest:
    """A Python script to profile with Proton. The fields that it shares with NcuRequest mean the same."""

    program: tuple[str, ...]
    """A script, or `-m` and a module, with its arguments."""
    folder: str = ""
    environment: Mapping[str, str] = field(default_factory=dict)
    mode: Mode | None = None
    data: Literal["tree", "trace"] = "tree"
    context: str = ""
    """What kernels are grouped by. By default, as the script's own `proton.start` says, or else by scopes."""
    hook: str = ""
    python: str = ""
    via: tuple[str, ...] = ()
    ncu: str = ""
    """For when one of its kernels is profiled with ncu afterwards."""
    build: tuple[str, ...] = ()
    host: Host = LOCAL


Request = NcuRequest | ProtonRequest


def split_words(text: str) -> tuple[str, ...]:
    """Return the words of a command. Spaces and quotes work as in a shell, but nothing is expanded."""
    try:
        return tuple(shlex.split(text))
    except ValueError as error:
        raise InputError(f"{str(error).lower()} in: {inert(text)}") from error


def parse_environment(assignments: Iterable[str]) -> dict[str, str]:
    """Return the variables that words of the form NAME=VALUE set."""
    environment = {}
    for assignment in assignments:
        name, equals, value = assignment.partition("=")
        if not (name and equals):
            raise InputError(f"an environment variable is written NAME=VALUE, not: {inert(assignment)}")
        environment[name] = value
    return environment
