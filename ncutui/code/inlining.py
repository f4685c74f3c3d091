"""The calls that each instruction was inlined at. Of NVIDIA's tools, only nvdisasm tells."""

import posixpath
import re
import shutil
import sys
from functools import lru_cache
from pathlib import Path

from ..model import Place
from ..model.text import inert

_IN_WHEEL = "nvidia/cu13/bin/nvdisasm"
_FRAME = re.compile(r'\s*//## File "(?P<file>[^"]*)", line (?P<line>\d{1,10})')
_INSTRUCTION = re.compile(r"\s*/\*(?P<offset>[0-9a-f]+)\*/")


def find_nvdisasm() -> str | None:
    """Return the path of the nvdisasm that was installed with ncutui, or else of one on PATH."""
    for folder in sys.path:
        if bundled := shutil.which(Path(folder, _IN_WHEEL)):
            return str(bundled)
    return shutil.which("nvdisasm")


def command(nvdisasm: str, cubin: Path, symbol: int) -> list[str]:
    return [nvdisasm, "--print-code", "--print-line-info-inline", "--cuda-function-index", str(symbol), str(cubin)]


def parse_chains(output: str) -> dict[int, tuple[Place, ...]]:
    """Return the calls that each instruction was inlined at, by its offset.

    Above a run of instructions nvdisasm prints their line, and then the line of each call from the innermost outwards.
    """
    chains = {}
    chain: tuple[Place, ...] = ()
    frames: list[Place] = []
    for line in output.splitlines():
        if frame := _FRAME.match(line):
            frames.append(Place(_as_in_reports(frame["file"]), int(frame["line"])))
        elif instruction := _INSTRUCTION.match(line):
            if frames:
                chain = tuple(frames[1:])
                frames = []
            chains[int(instruction["offset"], 16)] = chain
    return chains


@lru_cache(maxsize=1024)
def _as_in_reports(path: str) -> str:
    """Return a path as ncu writes it: with forward slashes, and without detours such as `bin/..`."""
    return inert(posixpath.normpath(re.sub(r"[\\/]+", "/", path)))
