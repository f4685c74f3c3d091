"""What rules and the gain model know of one launch. What few rules need is worked out when it is first asked for."""

from functools import cached_property

from ...metrics.catalogue import code, compute, device, memory
from ...metrics.catalogue.launch import REGISTERS_PER_THREAD
from ...metrics.chips import WARP_SIZE, Chip, chip_of
from ...model import Launch, Value
from ...model.launch import capability
from . import instructions as opcodes
from . import units
from .excess import LOAD, STORE, Accesses, accesses_of
from .fp16_work import MOVE, fp16_mix
from .instructions import InstructionMix
from .library_math import Function, library_calls
from .shape import warp_count
from .stalls import stall_cycles
from .utilisation import memory_utilisation, whole_utilisation
from .waits import load_trips

_TENSOR_BUSY = 0.08
"""Without opcode counts, a tensor pipe this busy marks a tensor kernel. Hopper runs some moves on it too."""
_MATRIX_FMA_SHARE = 0.85
_MATRIX_REUSE = 8
"""A matrix product loads each operand at least this often, from wherever it is kept."""
_MOST_FMAS_PER_OPERAND = 16
"""No register tile uses an operand more often. Beyond that it is not a product, but a chain such as a polynomial."""
_BYTE_AGAINST_HALF = 0.5
"""Tensor cores take bytes at twice the rate of halves, but dp4a is already up to four times as fast as an FMA."""
_TILED_FMAS_PER_LOAD = 4
_REGISTER_TILE_REGISTERS = 64
_FEWEST_ROUNDS = 5
_FEWEST_TILE_BARRIERS = 4
"""Two turns of a loop, with a barrier after the copy and another after the arithmetic."""
_COPIES_PER_BARRIER = 0.4
"""One copy for a turn's two barriers, less the warps that a partial tile leaves out."""


class KernelFacts:
    def __init__(self, launch: Launch) -> None:
        self.launch = launch
        self.memory_utilisation = memory_utilisation(launch)
        self.utilisation = whole_utilisation(launch, self.memory_utilisation)
        """How busy each unit was, from 0 to 1. It is empty if that was not measured."""
        self.stalls = stall_cycles(launch)
        """The cycles that a warp waits for each instruction, by reason. It is empty if they were not measured."""
        self.mix = InstructionMix.of(launch)
        self.uses_tensor_cores = self._uses_tensor_cores()
        self.is_warp_specialised = self.uses_tensor_cores and self._uses_bulk_copies()
        """Whether it feeds tensor cores by bulk copies. Most of its warps then wait by design."""
        self.global_accesses = accesses_of(launch, code.GLOBAL_EXCESS, kind_of_copies=LOAD)

    def per_warp(self, *opcode_names: str) -> float:
        """Return how many instructions with these opcodes the average warp executed."""
        return self.mix.count(*opcode_names) / max(1, warp_count(self.launch))

    def stall_share(self, *reasons: str) -> float:
        """Return the share of a warp's time that goes on these reasons."""
        total = sum(self.stalls.values())
        return sum([self.stalls.get(reason, 0) for reason in reasons]) / total if total else 0

    @cached_property
    def chip(self) -> Chip | None:
        return chip_of(capability(self.launch.metrics))

    # Memory

    @cached_property
    def shared_accesses(self) -> Accesses | None:
        return accesses_of(self.launch, code.SHARED_EXCESS, kind_of_copies=STORE)

    @cached_property
    def load_trips(self) -> float | None:
        return load_trips(self.launch)

    @cached_property
    def local_sectors(self) -> float:
        return self.l1_sectors(memory.LOCAL, memory.LOAD) + self.l1_sectors(memory.LOCAL, memory.STORE)

    def l1_sectors(self, space: str, access: str) -> float:
        return self.launch.get(memory.L1_SECTORS[space, access]) or 0

    def other_sectors(self, access: str) -> float:
        """Return the sectors that only L2 counts: those of textures and bulk copies."""
        through_l1 = self.l1_sectors(memory.GLOBAL, access) + self.l1_sectors(memory.LOCAL, access)
        return max(0, (self.launch.get(memory.L2_SECTORS[access]) or 0) - through_l1)

    @cached_property
    def l1_cycles(self) -> float:
        """The cycles in which L1 served a wavefront, over all SMs."""
        cycles = (self.launch.get(memory.L1_ELAPSED_CYCLES) or 0) * (self.launch.get(memory.L1_DATA_THROUGHPUT) or 0)
        return max(cycles / 100, self.launch.get(memory.ALL_SHARED_WAVEFRONTS) or 0)

    # Arithmetic

    @cached_property
    def library_calls(self) -> dict[Function, float]:
        return library_calls(self.mix)

    @cached_property
    def fp64_slowdown(self) -> float:
        """FP32's rate over FP64's. The device's attribute says 32 on chips where it is 64."""
        single = self.launch.get(compute.PEAK_FP32_FMAS)
        double = self.launch.get(compute.PEAK_FP64_FMAS)
        if single and double:
            return single / double
        return max(self.launch.get(device.FP64_SLOWDOWN) or 2, self.chip.fp64_slowdown if self.chip else 2)

    @cached_property
    def multiply_adds(self) -> float:
        """The FMAs on the ordinary pipes, if they are nearly all of its arithmetic, or else 0."""
        mix = self.mix
        fmas = mix.count("FFMA", "IDP") + self._half_fmas
        others = mix.count("FADD", "FMUL", "HMUL2", *opcodes.DOUBLE, *opcodes.SPECIAL)
        return fmas if fmas >= _MATRIX_FMA_SHARE * (fmas + others) else 0

    @cached_property
    def is_matrix_product(self) -> bool:
        """Whether it multiplies and adds operands that it loads again and again, on the ordinary pipes."""
        fmas = self.multiply_adds
        operand_bytes = self.mix.bytes_per_lane(*opcodes.SHARED_LOADS, *opcodes.GLOBAL_LOADS)
        operands = operand_bytes / (2 if self.has_half_operands else 4)
        if not fmas or self.uses_tensor_cores:
            return False
        if not operands / 4 <= fmas <= _MOST_FMAS_PER_OPERAND * operands:
            return False
        return operand_bytes * WARP_SIZE >= _MATRIX_REUSE * (self.launch.get(memory.DRAM_BYTES) or 0)

    @cached_property
    def has_half_operands(self) -> bool:
        """Whether it multiplies 16-bit numbers, as they are or widened to floats first."""
        float_fmas = self.mix.count("FFMA")
        if self._half_fmas > float_fmas:
            return True
        widenings = self.mix.count_with("HADD2", "F32") + self.mix.count("PRMT")  # Of halves, and of bfloats.
        return 0 < float_fmas <= _MOST_FMAS_PER_OPERAND * widenings

    @cached_property
    def _half_fmas(self) -> float:
        """The HFMA2 instructions that do arithmetic, and do not just set a register."""
        count = self.mix.count("HFMA2")
        if self.mix.count_exactly(MOVE):
            return count * fp16_mix(self.launch).arithmetic_fraction("HFMA2")
        return count

    @cached_property
    def has_byte_operands(self) -> bool:
        return self.mix.count("IDP") > self.mix.count("FFMA") + self._half_fmas

    @cached_property
    def tensor_speedup(self) -> float:
        """How many times faster tensor cores would do its arithmetic: 1 unless it is a matrix product."""
        if not self.chip or not self.is_matrix_product:
            return 1
        if self.has_byte_operands:
            return max(1, self.chip.half_tensor_speedup * _BYTE_AGAINST_HALF)
        if self.has_half_operands:
            return self.chip.half_tensor_speedup
        return self.chip.tf32_tensor_speedup

    # How the kernel is built

    def _uses_tensor_cores(self) -> bool:
        if self.mix:
            return self.mix.count(*opcodes.MATRIX) > 0
        return self.utilisation.get(units.TENSOR, 0) >= _TENSOR_BUSY

    def _uses_bulk_copies(self) -> bool:
        return bool(self.mix.count(*opcodes.BULK_LOADS) or self.launch.get(compute.TMA_THROUGHPUT))

    @cached_property
    def is_register_tiled(self) -> bool:
        """Whether each thread keeps many results in registers, and so hides its waits without many warps."""
        if (self.launch.get(REGISTERS_PER_THREAD) or 0) < _REGISTER_TILE_REGISTERS:
            return False
        if self.mix:
            arithmetic = self.mix.count(*opcodes.MULTIPLY_ADDS, "DFMA")
            return arithmetic >= max(self.mix.total / 2, _TILED_FMAS_PER_LOAD * self.mix.count(*opcodes.LOAD_STORE))
        arithmetic = max(self.utilisation.get(units.FP32, 0), self.utilisation.get(units.FP64, 0))
        return arithmetic >= max(0.3, 0.75 * self.utilisation.get(units.ISSUE, 0))

    @cached_property
    def stages_tiles(self) -> bool:
        """Whether it loops over tiles: load one into shared memory, meet at a barrier, compute, and again."""
        barriers = self.mix.count(*opcodes.BARRIERS)
        stores = self.mix.count("STSM") + self._in_full_warps("STS")  # In a reduction, only one lane stores.
        copies = self.mix.count("LDGSTS") + min(self.mix.count("LDG", "LD"), 4 * stores)
        is_a_loop = self.per_warp(*opcodes.BARRIERS) >= _FEWEST_TILE_BARRIERS
        copies_each_turn = copies >= _COPIES_PER_BARRIER * barriers
        return is_a_loop and copies_each_turn and not self.has_barrier_tree

    @cached_property
    def has_barrier_tree(self) -> bool:
        """Whether it reduces or scans through shared memory, with a barrier for each halving."""
        if self.per_warp(*opcodes.BARRIERS) < _FEWEST_ROUNDS or self.uses_tensor_cores:
            return False
        barriers = self.mix.count(*opcodes.BARRIERS)
        # A round stores a value or two and loads one or two, in ever fewer lanes. A tile is read many times.
        lane_loads = self._in_full_warps("LDS")
        loads_little = barriers / 16 <= lane_loads <= 1.5 * barriers
        stores_little = self.mix.count("STS") <= 2 * barriers
        shuffles_already = self.mix.count(*opcodes.SHUFFLES) >= barriers
        return loads_little and stores_little and not shuffles_already

    def _in_full_warps(self, opcode: str) -> float:
        """Return the instructions with an opcode, each weighted by the share of its lanes that took part."""
        threads = self._threads_by_opcode.get(opcode)
        return self.mix.count(opcode) if threads is None else threads / WARP_SIZE

    @cached_property
    def _threads_by_opcode(self) -> dict[Value, float]:
        return compute.THREADS_BY_OPCODE.instances(self.launch.metrics).numbers()
