"""The registers that nvdisasm says each instruction writes and reads."""

import re
import subprocess
from typing import NamedTuple

_BANKS = {"GPR": "R", "PRED": "P", "UGPR": "UR", "UPRED": "UP"}
_INSTRUCTION = re.compile(r"\s*/\*[0-9a-f]+\*/\s+(.*?)\s*;")


class Use(NamedTuple):
    sass: str
    writes: frozenset
    reads: frozenset


def register_uses(nvdisasm, binary, folder):
    """Empty for a cubin of another major version than nvdisasm's."""
    cubin = folder / "module.cubin"
    cubin.write_bytes(binary.cubin)
    command = [nvdisasm, "-c", "-plr", "-lrm", "narrow", "-fun", str(binary.symbol), cubin]
    output = subprocess.run(command, capture_output=True, text=True).stdout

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
