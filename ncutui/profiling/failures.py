"""Why a run failed and what to do about it, from what was printed. Wording shifts, so only fragments are matched."""

import re
import signal
from collections.abc import Iterable, Sequence
from typing import NamedTuple

_LAST_LINES = 30
_NAMED_KERNELS = 12


class Failure(NamedTuple):
    cause: str
    advice: str


class Known(NamedTuple):
    pattern: str
    cause: str
    """May refer to the pattern's groups."""
    advice: str


# Within one line the first that matches wins: the busy counters' message also names ERR_NVGPUCTRPERM.
_NCU = (
    Known(
        "driver resource was unavailable",
        "Another tool holds the GPU's performance counters.",
        "End the other profiler, or pause DCGM with `dcgmi profile --pause`.",
    ),
    Known(
        "ERR_NVGPUCTRPERM",
        "On this machine only administrators may read the GPU's performance counters.",
        "Run with `--via sudo`, start the container with `--cap-add=SYS_ADMIN`, "
        "or have the driver loaded with `NVreg_RestrictProfilingToAdminUsers=0`.",
    ),
    Known(
        "LaunchFailed",
        "A kernel faulted, or cannot be replayed.",
        "Look for a bad memory access with `compute-sanitizer PROGRAM`. If it finds none, add "
        "`--replay-mode application`.",
    ),
    Known(
        "'(.*?)' does not exist or is not an executable",
        r"\1 does not exist, or is not executable.",
        "Check the path and the folder. A script needs its interpreter in front, as in `python script.py`.",
    ),
    Known(
        "'(.*?)' did not match any section",
        r"ncu has no section for `\1`.",
        "`ncu --list-sections` lists them.",
    ),
    Known(
        "No metrics to collect found in sections",
        "The chosen set or sections hold no metrics.",
        "`ncu --list-sets` lists the sets of this ncu.",
    ),
    Known(
        "Failed to find metric (?:regex:)?\\^?([\\w.]+)",
        r"This GPU has no metric \1.",
        "`ncu --query-metrics` lists its metrics.",
    ),
    Known(
        "already exists",
        "The report's name is taken, and ncutui overwrites nothing.",
        "Give another name with `-o`, or leave it out to get a fresh one.",
    ),
    Known(
        "Unable to write to file",
        "ncu cannot write the report.",
        "Give `-o` a folder that is writable, and has room, where ncu runs.",
    ),
    Known(
        "not compatible with Nsight Compute|Insufficient driver version",
        "This ncu is newer than the GPU's driver.",
        "Choose an older Nsight Compute with `--ncu`, or update the driver.",
    ),
    Known(
        "not supported on device",
        "This ncu does not know this GPU.",
        "Choose another version with `--ncu`: a newer one for a new GPU, and one from before 2026 for Volta.",
    ),
    Known(
        "failed to connect to the CUDA driver",
        "There is no CUDA driver here, or a stub of it comes first on the library path.",
        "On a login node, add `--via 'srun -G1'`. Otherwise take any `stubs` folder out of LD_LIBRARY_PATH.",
    ),
    Known(
        "Cannot lock GPU clock frequencies",
        "ncu cannot lock the clocks of this GPU, as happens under MIG.",
        "Add `--clock-control none`.",
    ),
    Known(
        "InterprocessLockFailed|Failed to open/create lock",
        "ncu's lock file belongs to another user.",
        "Have them remove nsight-compute-lock from the temporary folder, or set TMPDIR to a folder of your own.",
    ),
    Known(
        "LibraryNotLoaded",
        "ncu cannot load the driver's profiling library.",
        "Check that ncu suits the driver, and that this container or sandbox allows GPU profiling.",
    ),
    Known(
        r"==ERROR== (.*?)\.? Use --help for further details",
        r"ncu refused its options: \1.",
        "`ncu --help` lists its options, and `ncutui profile --help` ours.",
    ),
    Known(
        "Invalid regex provided", "The kernel filter is not a regular expression.", "Escape `(`, `[` and `+` with `\\`."
    ),
)
_LAUNCHERS = (
    Known(
        "sudo: .*(password is required|terminal is required|authentication is required)",
        "sudo needs a password, and cannot ask for it here.",
        "Run `sudo -v` in this terminal, then try again.",
    ),
    Known(
        "is not in the sudoers file|is not allowed to (execute|run sudo)",
        "sudo does not allow you this command.",
        "`sudo -l` lists what it allows; name that ncu with `--ncu`.",
    ),
    Known("^ncutui: cannot run (.*)", r"Cannot run \1.", "Check its name, and that it is on PATH."),
    Known(
        r"execve\(\): (.*): No such file",
        r"\1 does not exist where the launcher runs it.",
        "Give its path on that machine with `--ncu` or `--python`.",
    ),
)
_PROTON = (
    Known(
        "No module named '(triton|triton.profiler|triton._C.libproton)'",
        "This Python has no Triton, or one built without Proton.",
        "Give the Python that runs your script with `--python`.",
    ),
    Known(
        r"\b0 active drivers|Found no NVIDIA driver|No CUDA GPUs are available|libcuda.so cannot found",
        "Triton finds no GPU here.",
        "On a login node, add `--via 'srun -G1'`. `ncutui doctor` checks the driver.",
    ),
    Known(
        "Only warp granularity is supported|granularity must be warp",
        "The installed Triton records only `granularity=warp`.",
        "Leave granularity out of the mode.",
    ),
    Known(
        "error: buffer-strategy .* is not supported",
        "The installed Triton supports only `buffer_strategy=circular`.",
        "Leave buffer_strategy out of the mode.",
    ),
    Known(
        "error: (buffer-size .*)",
        r"The installed Triton refuses this buffer_size: \1.",
        "Give a power of 2, such as 4096, or leave it out.",
    ),
    Known(
        r"Failed to execute cu\w+ with error 7\d\d",
        "A kernel faulted, and Proton could not read its results.",
        "Try without the mode's options: a tiny buffer_size does this. Then try `compute-sanitizer python SCRIPT`.",
    ),
    Known(
        "Unsupported semantic type",
        "Triton instruments only Gluon kernels unless it is told otherwise.",
        'Call `triton.profiler.language.enable_semantic("triton")` before the kernel runs.',
    ),
    Known(
        "unexpected keyword argument '(mode|backend)'|'triton.profiler' has no attribute 'mode'",
        "The installed Triton is too old for this mode.",
        "Update Triton, or leave the mode out.",
    ),
    Known(
        r"cupti\w+ with error 35\b|CUPTI_ERROR_INSUFFICIENT_PRIVILEGES",
        "On this machine only administrators may sample the GPU.",
        "Run with `--via sudo`, or have the driver loaded with `NVreg_RestrictProfilingToAdminUsers=0`.",
    ),
)
_EXCEPTION = re.compile(r"[\w.]*(Error|Exception)\b.*")
_PROGRAM_FAILED = re.compile(r"returned an error code \((\d+)\)")


def explain_ncu(status: int, messages: Sequence[str], lines: Sequence[str]) -> Failure | None:
    """The first specific error, since general ones trail it. None if ncu saw nothing wrong."""
    errors = [message for message in messages if message.startswith("==ERROR==")]
    failed = bool(status or errors)
    telling = [*errors, *(message for message in messages if failed or "No metrics to collect" in message)]
    if failure := _first_known(_NCU, telling):
        return failure
    if not failed:
        return None
    if not errors:
        return _first_known(_LAUNCHERS, lines) or Failure(
            f"ncu or its launcher {_ending(status)}.", "Its output may say why; so may `ncutui doctor`."
        )
    if program := _PROGRAM_FAILED.search(errors[0]):
        return Failure(
            f"The program failed with error code {program[1]}.",
            "Read its output, and check that it runs without the profiler.",
        )
    cause = errors[0].removeprefix("==ERROR==").strip().rstrip(".")
    return Failure(f"ncu failed: {cause}.", "`ncutui doctor` checks the set-up.")


def explain_proton(status: int, lines: Sequence[str]) -> Failure | None:
    if not status:
        return None
    if failure := _first_known((*_PROTON, *_LAUNCHERS), lines):
        return failure
    raised = next((line for line in reversed(lines[-_LAST_LINES:]) if _EXCEPTION.fullmatch(line)), "")
    if "ncutui: Proton did not start" in lines:
        return Failure(f"Proton did not start: {raised}", "Try without the mode, or with another Triton.")
    cause = f"The script raised {raised}" if raised else f"The script {_ending(status)}."
    return Failure(cause, "Read its output, and check that it runs without the profiler.")


def explain_build(status: int, lines: Sequence[str]) -> Failure:
    error = next((line for line in lines if re.search(r"\berror\b.*:", line)), "")
    return _first_known(_LAUNCHERS, lines) or Failure(
        f"The build {_ending(status)}, so nothing was profiled.",
        f"Its first error: {error.strip()}" if error else "Read its output.",
    )


def explain_survivors(lines: Sequence[str]) -> Failure | None:
    known = Known(
        "^ncutui: these processes could not be ended: (.*)",
        r"Some processes are still running: \1.",
        "They belong to another user, or are stuck in the driver. End them with `sudo kill`.",
    )
    return _first_known([known], lines[-_LAST_LINES:])


def nothing_profiled(kernels: Sequence[str], *, filtered: bool) -> Failure:
    if kernels:
        more = f" and {len(kernels) - _NAMED_KERNELS} more" if len(kernels) > _NAMED_KERNELS else ""
        advice = f"The program launches {', '.join(kernels[:_NAMED_KERNELS])}{more}."
        return Failure("No kernel matched the filter.", advice)
    if filtered:
        return Failure(
            "No kernel was profiled: none matched the filter, or all were skipped.",
            "A run with the survey preset and no filter lists every launch.",
        )
    return Failure(
        "No kernel was profiled: the program launched none.",
        "Check its arguments and its output; it may have found no GPU.",
    )


def _first_known(table: Sequence[Known], lines: Iterable[str]) -> Failure | None:
    for line in lines:
        for known in table:
            if match := re.search(known.pattern, line):
                return Failure(match.expand(known.cause), known.advice)
    return None


def _ending(status: int) -> str:
    number = -status if status < 0 else status - 128
    if 0 < number < 32:
        return f"was ended by {signal.Signals(number).name}"
    return f"ended with status {status}"
