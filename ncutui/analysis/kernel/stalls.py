"""Why a warp could not issue its next instruction, in plain words."""

import re
from typing import NamedTuple

from ...metrics.catalogue import scheduler
from ...model import Launch


class Stall(NamedTuple):
    phrase: str
    sentence: str
    cause: str
    """The phrase in two words or so, for the verdict."""


STALLS = {
    "long_scoreboard": Stall(
        "waiting for global memory",
        "The warp needs the result of a global, local or texture load; issue loads earlier, or keep more in flight.",
        "global memory",
    ),
    "short_scoreboard": Stall(
        "waiting for shared memory or special math",
        "The warp needs the result of a shared load, a shuffle or a function such as rsqrt; look for bank conflicts.",
        "shared memory/SFU",
    ),
    "lg_throttle": Stall(
        "global memory queue is full",
        "Global and local accesses arrive faster than L1 takes them; use fewer, wider and coalesced ones.",
        "load/store queue",
    ),
    "mio_throttle": Stall(
        "shared memory queue is full",
        "Shared accesses, shuffles or special math arrive faster than they are served; use fewer and wider ones.",
        "shared memory queue",
    ),
    "tex_throttle": Stall(
        "texture queue is full",
        "Texture and surface accesses (and FP64, on consumer GPUs) arrive faster than they are served; use fewer.",
        "texture queue",
    ),
    "math_pipe_throttle": Stall(
        "math pipe is busy",
        "The pipe that the instruction needs is serving other warps; do less of that arithmetic, or mix in other work.",
        "busy math pipe",
    ),
    "wait": Stall(
        "waiting for the previous instruction",
        "A result takes a fixed few cycles to appear; give each thread independent work, or run more warps.",
        "dependent math",
    ),
    "barrier": Stall(
        "waiting at a barrier",
        "The warp reached __syncthreads() before the rest of its block; even out the work, or use smaller blocks.",
        "barriers",
    ),
    "membar": Stall(
        "waiting at a memory fence",
        "A fence holds the warp until its earlier writes are visible; use fewer fences, or a narrower scope.",
        "memory fences",
    ),
    "branch_resolving": Stall(
        "working out a branch",
        "The warp does not yet know where a branch leads; unroll short loops, and branch less.",
        "branches",
    ),
    "no_instruction": Stall(
        "fetching instructions",
        "The next instruction is not yet in the cache, as is usual in very short kernels and in very long code.",
        "instruction fetch",
    ),
    "imc_miss": Stall(
        "waiting for constants",
        "A constant or kernel argument missed its cache, which each does once at the start of a launch.",
        "constant cache",
    ),
    "drain": Stall(
        "finishing stores before exit",
        "The warp has ended but its stores have not; coalesce them, or give each thread more to do.",
        "final stores",
    ),
    "dispatch_stall": Stall(
        "held back by the dispatcher",
        "The instruction was chosen but had to wait, mostly for a register port; source code has little hold on this.",
        "dispatch",
    ),
    "sleeping": Stall(
        "asleep",
        "Every thread of the warp is in __nanosleep(), has yielded or is blocked; sleep less, or for less long.",
        "sleeping warps",
    ),
    "gmma": Stall(
        "waiting for tensor cores",
        "The warp waits for its warpgroup's matrix multiply; keep more of them in flight before waiting.",
        "tensor cores",
    ),
    "warpgroup_arrive": Stall(
        "waiting for its warpgroup",
        "The four warps of a warpgroup meet around each matrix multiply; even out the work that comes before it.",
        "warpgroup sync",
    ),
    "misc": Stall("other hardware reasons", "The hardware gives no more exact reason.", "other stalls"),
    "not_selected": Stall(
        "ready, but not chosen",
        "The warp could have issued, but another did; this is a sign that there are enough warps.",
        "scheduling",
    ),
    "selected": Stall("issuing", "This is no stall: the warp issued an instruction.", "issuing"),
}
_SPELLINGS = {"no_instructions": "no_instruction", "no_inst": "no_instruction", "dispatch": "dispatch_stall"}
_ACRONYMS = ("lg", "mio", "imc", "gmma")
_STALL_CYCLES = {reason: scheduler.stall_cycles(reason) for reason in STALLS}
_AROUND_REASON = re.compile(r"^.*?stalled_|^stall_|(_not_issued|_per_issue_active|_per_warp_active)?(\..*)?$")


def explain_stall(reason: str) -> Stall:
    """Return what a stall means, given its reason (`long_scoreboard`) or the whole name of its metric."""
    name = _AROUND_REASON.sub("", reason)
    words = name.replace("_", " ")
    unknown = Stall(words, f"The profiler calls this stall {name}; its manual says what that means.", words)
    return STALLS.get(_SPELLINGS.get(name, name), unknown)


def ncu_name(reason: str) -> str:
    """Return what Nsight Compute calls a reason or its metric, such as `Long Scoreboard` or `MIO Throttle`."""
    name = _AROUND_REASON.sub("", reason)
    words = _SPELLINGS.get(name, name).split("_")
    return " ".join(word.upper() if word in _ACRONYMS else word.capitalize() for word in words)


def stall_cycles(launch: Launch) -> dict[str, float]:
    """Return the cycles that a warp spends on each reason, per instruction, or nothing if they were not measured."""
    if launch.get(_STALL_CYCLES["long_scoreboard"]) is None:
        return {}
    cycles = {reason: launch.get(quantity) for reason, quantity in _STALL_CYCLES.items()}
    return {reason: count for reason, count in cycles.items() if count is not None}
