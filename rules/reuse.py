"""Data that is loaded again and again costs a load each time. A tile in shared memory or registers pays once."""

from collections.abc import Iterator

from ncutui.analysis.kernel import instructions as opcodes
from ncutui.analysis.kernel.excess import LOAD
from ncutui.analysis.kernel.facts import KernelFacts
from ncutui.analysis.kernel.instructions import GLOBAL_LOADS, SHARED_LOADS, SHARED_STORES, remaining
from ncutui.analysis.kernel.shape import block_size
from ncutui.analysis.kernel.spared_traffic import remaining_traffic
from ncutui.analysis.kernel.units import ALU, DRAM, L1, L2, LSU
from ncutui.analysis.rule import Doubt, Finding, Kind, Relief, Subject, rule
from ncutui.metrics.catalogue import code, compute, memory
from ncutui.metrics.catalogue.launch import REGISTERS_PER_THREAD

FIRES_AT = 1.5
"""Loads of each byte."""
SHARED_TILE = 32
REGISTER_TILE = 4
NEEDS_SHARED_TILE = 8
"""From so many loads of each byte on, other threads' loads are among them, and registers cannot hold the data."""
TILE_READS = 0.65
"""Reads of a shared tile for each global load that they replace: a warp's common operand comes four at a time."""
MOSTLY_STAGED = 0.75
"""Of the bytes that are loaded. A kernel may load a bias or a few factors directly."""
ADDRESS_INSTRUCTIONS = 1
"""For each global load. Shared memory is addressed by constants once a loop is unrolled."""
LARGE_TILE = 128
"""The side of a block's tile in a library's matrix product. Each of its results takes a register."""

TILE_ADVICE = (
    "Let each block load a tile into shared memory once, and work from there. "
    f"The gain assumes a tile of {SHARED_TILE} × {SHARED_TILE}."
)
LARGER_TILE_ADVICE = f"Its shared tiles are small. The gain assumes {LARGE_TILE} × {LARGE_TILE} results a block."
TRITON_TILE_ADVICE = f"Let each load serve more results. The gain assumes blocks of {LARGE_TILE} × {LARGE_TILE}."


@rule(
    "reuse",
    requires=[
        compute.INSTRUCTIONS_BY_VARIANT,
        code.IDEAL_GLOBAL_SECTORS,
        memory.DRAM_SECTORS[LOAD],
        memory.L2_SECTORS[LOAD],
    ],
    kind=Kind.REUSE,
    section="MemoryWorkloadAnalysis",
    ncu_option="--set full",
    kernels_only=True,
)
def reuse(subject: Subject) -> Iterator[Finding]:
    kernel = subject.kernel
    if not kernel.global_accesses or kernel.is_warp_specialised:
        return
    if kernel.mix.count(*SHARED_LOADS) > 2 * kernel.mix.count(*GLOBAL_LOADS):
        yield from _from_shared_memory(subject)
    elif not _fills_shared_tiles(kernel) or _has_room_for_larger_tiles(subject):
        yield from _from_global_memory(subject)


def _fills_shared_tiles(kernel: KernelFacts) -> bool:
    """Return whether most of what it loads goes into shared memory, so that it has its tiles already."""
    staged = kernel.mix.bytes_per_lane(*SHARED_STORES, "LDGSTS")
    return staged >= MOSTLY_STAGED * kernel.mix.bytes_per_lane(*GLOBAL_LOADS)


def _has_room_for_larger_tiles(subject: Subject) -> bool:
    registers = (subject.get(REGISTERS_PER_THREAD) or 0) * block_size(subject.launch)
    return registers < LARGE_TILE**2


def _from_global_memory(subject: Subject) -> Iterator[Finding]:
    kernel = subject.kernel
    mix = kernel.mix
    assert kernel.global_accesses
    asked = kernel.global_accesses.needed(LOAD)
    # With cold caches DRAM reads each byte once. With warm ones it may read none, and only L1's hits prove reuse.
    distinct = subject[memory.DRAM_SECTORS[LOAD] if subject.has_cold_caches else memory.L2_SECTORS[LOAD]]
    times = asked / max(1, distinct)
    has_tiles = _fills_shared_tiles(kernel)
    if times < (NEEDS_SHARED_TILE if has_tiles else FIRES_AT):  # Tiles overlap a little at their edges.
        return
    loads = mix.count(*GLOBAL_LOADS)
    kept = min(times, SHARED_TILE)
    spared_loads = loads * (1 - 1 / kept)
    if times >= NEEDS_SHARED_TILE:
        new_reads = spared_loads * TILE_READS
        advice = subject.advice(LARGER_TILE_ADVICE if has_tiles else TILE_ADVICE, TRITON_TILE_ADVICE)
    else:
        new_reads = spared_loads * TILE_READS / 2
        advice = subject.advice(
            "Keep the values in registers between their uses, or in a shared tile if other threads need them. "
            "The gain assumes a tile that holds them all.",
            "Load the block once and keep it, in place of several passes over it. The gain assumes that it fits.",
        )
    removed = spared_loads - new_reads
    addressing = min(spared_loads * ADDRESS_INSTRUCTIONS, mix.count(*opcodes.ADDRESSING))
    accesses = remaining(mix.count(*opcodes.LOAD_STORE), removed)
    waste = kernel.global_accesses.excessive(LOAD) / max(1, kernel.global_accesses.actual(LOAD))
    traffic = remaining_traffic(kernel, {LOAD: asked * (1 - 1 / kept)})
    left = remaining(mix.total, removed + addressing)
    work = {L2: traffic[L2], DRAM: 1, L1: waste + (1 - waste) * accesses, LSU: accesses, ALU: left}
    yield subject.finding(
        "Global data is loaded again and again",
        f"The average byte is loaded {times:,.1f} times. {advice}",
        gain=subject.gain(Relief(work, left, loads=max(1 / kept, 0.4))),
        hot_spots=code.GLOBAL_SECTORS.name,
        opcodes=GLOBAL_LOADS,
    )


def _from_shared_memory(subject: Subject) -> Iterator[Finding]:
    kernel = subject.kernel
    mix = kernel.mix
    loads = mix.count(*SHARED_LOADS)
    stored = mix.bytes_per_lane(*SHARED_STORES, "LDGSTS")
    times = mix.bytes_per_lane(*SHARED_LOADS) / max(1, stored)
    if times < REGISTER_TILE or kernel.is_register_tiled or kernel.uses_tensor_cores or not kernel.shared_accesses:
        return
    spared = 1 - 1 / REGISTER_TILE
    wavefronts = kernel.shared_accesses.needed(LOAD) * spared
    left = remaining(mix.total, loads * spared)
    work = {L1: remaining(kernel.l1_cycles, wavefronts), LSU: remaining(mix.count(*opcodes.LOAD_STORE), loads * spared)}
    advice = subject.advice(
        "Give each thread several results, so that a value in a register serves them all. "
        f"The gain assumes {REGISTER_TILE} × {REGISTER_TILE} results a thread.",
        f"Use larger blocks or fewer num_warps. The gain assumes {REGISTER_TILE} uses of each value that is read.",
    )
    yield subject.finding(
        "Shared data is loaded again and again",
        f"The average byte in shared memory is read {times:,.0f} times, each time for little arithmetic. {advice}",
        gain=subject.gain(Relief(work, left), Doubt.ASSUMED),
        hot_spots=code.SHARED_WAVEFRONTS.name,
        opcodes=SHARED_LOADS,
    )
