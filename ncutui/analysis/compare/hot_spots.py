"""What a baseline counted on the instructions of a later launch."""

from collections.abc import Iterable
from typing import NamedTuple

from ...metrics.catalogue.capture import OPCODES_WITH_MODIFIERS
from ...metrics.catalogue.code import EXECUTED
from ...model import Launch, MetricRef
from ..kernel.hot_spots import instruction_counts


class BaselineCounts(NamedTuple):
    by_offset: dict[int, float] | None
    """None where it ran other code, since an offset then means another instruction."""
    total: float | None
    """None where it counted nothing."""

    def at(self, offset: int) -> float | None:
        if self.by_offset is None:
            return None
        return self.by_offset.get(offset, 0)


def baseline_counts(launch: Launch, baseline: Launch, refs: Iterable[MetricRef]) -> BaselineCounts:
    counts = instruction_counts(baseline, refs)
    if not counts.by_address:
        return BaselineCounts(None, None)
    if not _ran_same_code(launch, baseline):
        return BaselineCounts(None, counts.total)
    by_offset = {baseline.offset(address): count for address, count in counts.by_address.items()}
    return BaselineCounts(by_offset, counts.total)


def _ran_same_code(launch: Launch, baseline: Launch) -> bool:
    return len(launch.function_starts) == 1 and _fingerprint(launch) == _fingerprint(baseline)


def _fingerprint(launch: Launch) -> tuple[object, ...]:
    """Return the kernel's name, the opcodes that it ran, and which of its instructions ran."""
    opcodes = OPCODES_WITH_MODIFIERS.instances(launch.metrics).keys
    executed = EXECUTED.instances(launch.metrics).values
    return launch.full_name, set(opcodes), [bool(count) for count in executed]
