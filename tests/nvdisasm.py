"""What NVIDIA's nvdisasm says of a kernel: the oracle for registers and inlining."""

import posixpath
import re
import shutil
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

import pytest

_BANKS = {"GPR": "R", "PRED": "P", "UGPR": "UR", "UPRED": "UP"}
_INSTRUCTION = re.compile(r"\s*/\*[0-9a-f]+\*/\s+(.*?)\s*;")

# Each version gives life ranges only for its own cubins, so put CUDA 12's on PATH to check those too.
_FOUND = [*(shutil.which(Path(folder, "nvidia/cu13/bin/nvdisasm")) for folder in sys.path), shutil.which("nvdisasm")]
PROGRAMS = list(dict.fromkeys(map(str, filter(None, _FOUND))))
needs_nvdisasm = pytest.mark.skipif(not PROGRAMS, reason="needs nvdisasm")


class Use(NamedTuple):
    sass: str
    writes: frozenset
    reads: frozenset


def _output(program, binary, folder, *options):
    cubin = folder / "module.cubin"
    cubin.write_bytes(binary.cubin)
    command = [program, "-c", *options, "-fun", str(binary.symbol), cubin]
    return subprocess.run(command, capture_output=True, text=True).stdout


def live_registers(binary, folder):
    """By offset. Empty for a cubin of another major version than any nvdisasm's."""
    for program in PROGRAMS:
        output = _output(program, binary, folder, "-plr", "-lrm", "count")
        if counts := re.findall(r"/\*([0-9a-f]+)\*/.*// \|\s*(\d+)", output):
            return {int(offset, 16): int(count) for offset, count in counts}
    return {}


def source_frames(binary, folder):
    """By offset: an instruction's line, and then that of each call. They are printed above a run of instructions."""
    frames, latest, found = [], (), {}
    for line in _output(PROGRAMS[0], binary, folder, "-gi").splitlines():
        if frame := re.match(r'\s*//## File "([^"]*)", line (\d+)', line):
            frames.append((posixpath.normpath(frame[1]), int(frame[2])))
        elif instruction := re.match(r"\s*/\*([0-9a-f]+)\*/", line):
            latest, frames = tuple(frames) or latest, []
            found[int(instruction[1], 16)] = latest
    return found


def register_uses(program, binary, folder):
    """Empty for a cubin of another major version than nvdisasm's."""
    output = _output(program, binary, folder, "-plr", "-lrm", "narrow")
    uses, heading, columns = set(), [], {}
    for line in output.splitlines():
        code, _, table = line.partition("// |")
        instruction = _INSTRUCTION.match(code)
        if "GPR" in table or (heading and table):
            heading.append(table)
        elif heading:
            columns, heading = _columns(heading), []
        elif instruction and table:
            writes = frozenset(register for at, register in columns.items() if table[at] in "^x")
            reads = frozenset(register for at, register in columns.items() if table[at] in "vx")
            uses.add(Use(" ".join(instruction[1].split()), writes, reads))
    return uses


def _columns(heading):
    """A column's register: its bank is on the first line, and its number is written downwards."""
    columns = {}
    for bank in re.finditer(r"[^|]+", heading[0]):
        for at in range(*bank.span()):
            number = "".join(line[at] for line in heading[1:]).strip()
            if number.isdigit():
                columns[at] = f"{_BANKS[bank[0].strip()]}{int(number)}"
    return columns
