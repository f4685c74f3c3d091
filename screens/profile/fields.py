"""The profile form's fields, to and from a request."""

import shlex
from typing import Any, Literal, NamedTuple

from ncutui.errors import InputError
from ncutui.hosts.paths import host_named
from ncutui.metrics.groups import GROUPS
from ncutui.model.text import inert
from ncutui.profiling import PRESETS, NcuRequest, ProtonRequest, Request, parse_environment, parse_mode, split_words

NCU = "ncu"
PROTON = "Proton"


class Field(NamedTuple):
    label: str
    hint: str
    only_for: str = ""
    """The profiler that has it, if only one does."""


_OTHER_PRESETS = " ".join(preset for preset in PRESETS if preset != "full")

FIELDS = {
    "program": Field("Program", "./app; for Proton, a script"),
    "arguments": Field("Arguments", "quoted as in a shell, but nothing is expanded"),
    "folder": Field("Folder", "where it runs and the report goes"),
    "environment": Field("Environment", "NAME=VALUE …"),
    "build": Field("Build first", "make"),
    "collect": Field("Collect", f"full, or: {_OTHER_PRESETS}; or groups: {' '.join(GROUPS)}", NCU),
    "kernel": Field("Kernels", "a regular expression; all by default", NCU),
    "skip": Field("Skip", "0 launches", NCU),
    "count": Field("Count", "all launches", NCU),
    "options": Field("ncu options", "--clock-control none", NCU),
    "mode": Field("Mode", "none, or pcsampling, default, mma; NAME:KEY=VALUE", PROTON),
    "data": Field("Data", "tree, or trace", PROTON),
    "context": Field("Context", "shadow, or python", PROTON),
    "hook": Field("Hook", "none, or triton", PROTON),
    "python": Field("Python", "the interpreter that has Triton", PROTON),
    "host": Field("Host", "this machine, or one that ssh reaches: gpu-box"),
    "via": Field("Launcher", "sudo, or srun -G1"),
    "ncu": Field("Path of ncu", "found by itself"),
}


def to_fields(request: Request) -> dict[str, str]:
    """Return the text of each field for a request."""
    fields = {
        "program": shlex.join(request.program[:1]),
        "arguments": shlex.join(request.program[1:]),
        "host": request.host.name,
        "folder": request.folder,
        "environment": shlex.join(f"{name}={value}" for name, value in request.environment.items()),
        "build": shlex.join(request.build),
        "via": shlex.join(request.via),
        "ncu": request.ncu,
    }
    if isinstance(request, ProtonRequest):
        return fields | {
            "mode": str(request.mode or ""),
            "data": request.data,
            "context": request.context,
            "hook": request.hook,
            "python": request.python,
        }
    return fields | {
        "collect": " ".join(request.groups) or request.preset,
        "kernel": request.kernel,
        "skip": str(request.skip or ""),
        "count": str(request.count or ""),
        "options": shlex.join(request.options),
    }


def to_request(profiler: str, fields: dict[str, str]) -> Request:
    """Return the request that the fields spell. Raises InputError if one has a mistake."""
    if not fields["program"]:
        raise InputError("name the program to profile")
    shared = {
        "program": split_words(fields["program"]) + split_words(fields["arguments"]),
        "host": host_named(fields["host"]),
        "folder": fields["folder"],
        "via": split_words(fields["via"]),
        "build": split_words(fields["build"]),
        "environment": parse_environment(split_words(fields["environment"])),
        "ncu": fields["ncu"],
    }
    if profiler == PROTON:
        return _proton_request(fields, shared)
    return _ncu_request(fields, shared)


def _proton_request(fields: dict[str, str], shared: dict[str, Any]) -> ProtonRequest:
    if fields["data"] not in ("", "tree", "trace"):
        raise InputError("Data is tree or trace")
    data: Literal["tree", "trace"] = "trace" if fields["data"] == "trace" else "tree"
    mode = None
    if fields["mode"] not in ("", "none"):
        mode = parse_mode(fields["mode"])
    hook = "" if fields["hook"] == "none" else fields["hook"]
    return ProtonRequest(mode=mode, data=data, context=fields["context"], hook=hook, python=fields["python"], **shared)


def _ncu_request(fields: dict[str, str], shared: dict[str, Any]) -> NcuRequest:
    preset, groups = _preset_and_groups(fields["collect"])
    return NcuRequest(
        preset=preset,
        groups=groups,
        kernel=fields["kernel"],
        skip=_whole_number(fields, "skip") or 0,
        count=_whole_number(fields, "count"),
        options=split_words(fields["options"]),
        **shared,
    )


def _preset_and_groups(text: str) -> tuple[str, tuple[str, ...]]:
    words = tuple(text.replace(",", " ").split())
    if len(words) == 1 and words[0] in PRESETS:
        return words[0], ()
    if any(word not in GROUPS for word in words):
        raise InputError(f"Collect is one of {', '.join(PRESETS)}; or any of {', '.join(GROUPS)}")
    return "full", words


def _whole_number(fields: dict[str, str], name: str) -> int | None:
    """Return a field's number, or None if it is empty."""
    text = fields[name]
    if not text:
        return None
    if not (text.isascii() and text.isdigit()):
        raise InputError(f"{FIELDS[name].label} is a whole number, not '{inert(text)}'")
    return int(text)
