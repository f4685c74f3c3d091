"""The messages of ncu, Proton and launchers that we can explain. Wording shifts, so only fragments are matched."""

from typing import NamedTuple


class Known(NamedTuple):
    """A message, and what to tell the user who gets it."""

    pattern: str
    cause: str
    """May refer to the pattern's groups."""
    advice: str


# Within one line the first that matches wins: the busy counters' message also names ERR_NVGPUCTRPERM.
NCU = (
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
        "Choose another version with `--ncu`: a newer one for a new GPU, and one from before 2025.3 for Volta.",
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
LAUNCHERS = (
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
PROTON = (
    Known(
        "No module named '(triton|triton.profiler|triton._C.libproton)'",
        "This Python has no Triton, or one built without Proton.",
        "Give the Python that runs your script with `--python`.",
    ),
    Known(
        r"\b0 active drivers|Found no NVIDIA driver|No CUDA GPUs are available|libcuda.so cannot found",
        "Triton finds no GPU here.",
        "On a login node, add `--via 'srun -G1'`. Otherwise check the driver with `nvidia-smi`.",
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
SILENCE = Known(
    r"^ncutui: the link was silent for (\d+) seconds",
    r"The run was stopped there, as nothing came from ncutui for \1 seconds.",
    "What was collected is kept. The link must stay up, and ncutui must not be suspended.",
)
SURVIVORS = Known(
    "^ncutui: these processes could not be ended: (.*)",
    r"Some processes are still running: \1.",
    "They belong to another user, or are stuck in the driver. End them with `sudo kill`.",
)
