"""Asks ncu-report and nvdisasm for a launch's instructions, in child processes, so that a crash costs one pane."""

import json
import signal
import subprocess
import sys
import tempfile
import threading
from collections import OrderedDict
from collections.abc import Hashable
from pathlib import Path
from typing import NamedTuple

from ..model import Binary, Code, Instruction, Launch, Place
from ..model.text import inert, inert_lines
from . import child, inlining
from .libraries import is_library
from .scoreboards import scoreboards_at

TIMEOUT_SECONDS = 120
_CACHED_INSTRUCTIONS = 150_000
_UNDECODED = ("???", "N/A")
_NO_CODE = (
    "This profile holds no code. For source and SASS, use `ncutui profile`, or z on a trace; "
    "for a Triton kernel's Python lines alone, `ncutui proton --mode pcsampling`."
)
_NO_NCU_REPORT = "SASS and line numbers need NVIDIA's ncu-report package (Linux only): pip install ncu-report"


class Disassembly(NamedTuple):
    """A launch's instructions, in the order of their addresses."""

    instructions: tuple[Instruction, ...] = ()
    problem: str = ""
    """Why instructions are missing or unreadable, and what to do about it."""


class Disassembler:
    """Runs one child at a time, and remembers recent functions. Safe to call from any thread."""

    def __init__(self) -> None:
        self.descriptions: dict[str, str] = {}
        """The description of every metric seen so far, by name. Reports do not store them."""
        self._cache: OrderedDict[Hashable, Disassembly] = OrderedDict()
        self._turn = threading.Lock()
        self._child: subprocess.Popen[bytes] | None = None

    def disassemble(self, launch: Launch, code: Code) -> Disassembly:
        """Return a launch's instructions, or why there are none."""
        if code.instructions:
            return Disassembly(code.instructions)
        if code.standalone is None:
            return Disassembly(problem=_NO_CODE)
        known = self._cache.get(code.key)
        if known is not None:
            return known
        with self._turn:
            if code.key in self._cache:  # Another thread asked for it meanwhile.
                return self._cache[code.key]
            try:
                disassembly = self._ask_child(code.standalone(), launch.function_starts)
            except OSError as error:  # Not remembered: the next try may work.
                return Disassembly(problem=f"The disassembler failed: {error.strerror or error}.")
            disassembly = self._complete(disassembly, launch, code)
            self._remember(code.key, disassembly)
            return disassembly

    def stop(self) -> None:
        """End the child that is running, if any."""
        if running := self._child:
            running.kill()

    def _remember(self, key: Hashable, disassembly: Disassembly) -> None:
        room = _CACHED_INSTRUCTIONS - len(disassembly.instructions)
        while self._cache and self._cached_instructions() > room:
            self._cache.popitem(last=False)
        self._cache[key] = disassembly

    def _cached_instructions(self) -> int:
        return sum(len(kept.instructions) for kept in self._cache.values())

    def _ask_child(self, report: bytes, starts: tuple[int, ...]) -> Disassembly:
        with tempfile.TemporaryDirectory(prefix="ncutui-") as folder:
            path = Path(folder, "launch.ncu-rep")
            path.write_bytes(report)
            status, output = self._run([sys.executable, child.__file__, str(path), *map(str, starts)])
        if status == child.NO_NCU_REPORT:
            return Disassembly(problem=_NO_NCU_REPORT)
        if status < 0:
            raise ChildProcessError(f"it died ({signal.strsignal(-status)})")
        if status > 0:
            raise ChildProcessError("it cannot read this launch")
        answer = json.loads(output)
        self.descriptions |= {name: inert_lines(text) for name, text in answer["descriptions"].items() if text}
        instructions = tuple(_instruction(row) for row in answer["instructions"])
        return Disassembly(instructions, _problem_with(instructions))

    def _complete(self, disassembly: Disassembly, launch: Launch, code: Code) -> Disassembly:
        """Return the instructions with what only the cubin tells: their scoreboards, and where they were inlined."""
        binary = code.binary()
        if binary is None or disassembly.problem:
            return disassembly
        chains = {}
        if any(is_library(instruction.file) for instruction in disassembly.instructions):
            chains = self._inline_chains(binary)
        start = min(launch.function_starts, default=disassembly.instructions[0].address)
        completed = []
        for instruction in disassembly.instructions:
            offset = instruction.address - start
            scoreboards = scoreboards_at(binary.machine_code, offset)
            completed.append(instruction._replace(inlined_at=chains.get(offset, ()), scoreboards=scoreboards))
        return Disassembly(tuple(completed))

    def _inline_chains(self, binary: Binary) -> dict[int, tuple[Place, ...]]:
        """Return where each instruction was inlined, by its offset, or nothing if nvdisasm is missing or fails."""
        nvdisasm = inlining.find_nvdisasm()
        if nvdisasm is None:
            return {}
        try:
            with tempfile.TemporaryDirectory(prefix="ncutui-") as folder:
                path = Path(folder, "module.cubin")
                path.write_bytes(binary.cubin)
                status, output = self._run(inlining.command(nvdisasm, path, binary.symbol))
        except OSError:
            return {}
        if status != 0:
            return {}
        return inlining.parse_chains(output.decode(errors="replace"))

    def _run(self, command: list[str]) -> tuple[int, bytes]:
        """Return a command's exit status and output."""
        process = subprocess.Popen(
            command,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            start_new_session=True,  # Ctrl-C in the user's editor is not for it.
        )
        self._child = process
        with process:
            try:
                output, _ = process.communicate(timeout=TIMEOUT_SECONDS)
            except subprocess.TimeoutExpired:
                raise ChildProcessError(f"no answer in {TIMEOUT_SECONDS} s") from None
            finally:
                process.kill()
        return process.returncode, output


def _instruction(row: child.Row) -> Instruction:
    address, sass, ptx, file, line = row
    return Instruction(address, _one_line(sass), _one_line(ptx), sys.intern(inert(file)), line)


def _one_line(text: str) -> str:
    return inert(" ".join(text.split()))


def _problem_with(instructions: tuple[Instruction, ...]) -> str:
    if not instructions:
        return "The report holds no readable code for this launch."
    if all(instruction.sass.startswith(_UNDECODED) for instruction in instructions):
        return "This ncu-report cannot decode SASS older than Turing. Use the Nsight Compute that made the report."
    return ""
