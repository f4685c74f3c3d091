"""The profile form's fields, to and from a request."""

import shlex
from typing import Literal, NamedTuple

from ncutui.errors import InputError
from ncutui.metrics.groups import GROUPS
from ncutui.model.text import inert
from ncutui.profiling import PRESETS, NcuRequest, ProtonRequest, Request, parse_environment, parse_mode, split_words

NCU, PROTON = "ncu", "proton"


class Field(NamedTuple):
    label: str
    hint: str
    only_for: str = ""


FIELDS = {
    "program": Field("Program", "./app; for Proton, a script"),
    "arguments": Field("Arguments", "quoted as in a shell, but nothing is expanded"),
    "folder": Field("Folder", "where it runs and the report goes"),
    "environment": Field("Environment", "NAME=VALUE …"),
    "build": Field("Build first", "make"),
    "collect": Field("Collect", f"full, or: {' '.join(list(PRESETS)[1:])}; or groups: {' '.join(GROUPS)}", NCU),
    "kernel": Field("Kernels", "a regular expression; all by default", NCU),
    "skip": Field("Skip", "0 launches", NCU),
    "count": Field("Count", "all launches", NCU),
    "options": Field("ncu options", "--clock-control none", NCU),
    "mode": Field("Mode", "none, or pcsampling, default, mma; NAME:KEY=VALUE", PROTON),
    "data": Field("Data", "tree, or trace", PROTON),
    "python": Field("Python", "the interpreter that has Triton", PROTON),
    "via": Field("Launcher", "sudo, or srun -G1"),
    "ncu": Field("Path of ncu", "found by itself"),
}


def to_fields(request: Request) -> dict[str, str]:
    fields = {
        "program": shlex.join(request.program[:1]),
        "arguments": shlex.join(request.program[1:]),
        "folder": request.folder,
        "environment": shlex.join(f"{name}={value}" for name, value in request.environment.items()),
        "build": shlex.join(request.build),
        "via": shlex.join(request.via),
        "ncu": request.ncu,
    }
    if isinstance(request, ProtonRequest):
        return fields | {"mode": str(request.mode or ""), "data": request.data, "python": request.python}
    return fields | {
        "collect": " ".join(request.groups) or request.preset,
        "kernel": request.kernel,
        "skip": str(request.skip or ""),
        "count": str(request.count or ""),
        "options": shlex.join(request.options),
    }


def to_request(profiler: str, fields: dict[str, str]) -> Request:
    if not fields["program"]:
        raise InputError("name the program to profile")
    program = split_words(fields["program"]) + split_words(fields["arguments"])
    folder, ncu, via, build = fields["folder"], fields["ncu"], split_words(fields["via"]), split_words(fields["build"])
    environment = parse_environment(split_words(fields["environment"]))
    if profiler == PROTON:
        if fields["data"] not in ("", "tree", "trace"):
            raise InputError("Data is tree or trace")
        mode = parse_mode(fields["mode"]) if fields["mode"] not in ("", "none") else None
        data: Literal["tree", "trace"] = "trace" if fields["data"] == "trace" else "tree"
        return ProtonRequest(program, folder, environment, mode, data, fields["python"], via, ncu, build)
    preset, groups = _collection(fields["collect"])
    skip, count, options = _whole(fields, "skip") or 0, _whole(fields, "count"), split_words(fields["options"])
    return NcuRequest(
        program, folder, environment, preset, groups, fields["kernel"], skip, count, options, via, ncu, build
    )


def _collection(text: str) -> tuple[str, tuple[str, ...]]:
    words = tuple(text.replace(",", " ").split()) or ("full",)
    if len(words) == 1 and words[0] in PRESETS:
        return words[0], ()
    if not set(words) <= set(GROUPS):
        raise InputError(f"Collect is one of {', '.join(PRESETS)}; or any of {', '.join(GROUPS)}")
    return "full", words


def _whole(fields: dict[str, str], name: str) -> int | None:
    text = fields[name]
    if text and not (text.isascii() and text.isdigit()):
        raise InputError(f"{FIELDS[name].label} is a whole number, not '{inert(text)}'")
    return int(text) if text else None
