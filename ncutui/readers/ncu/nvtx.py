"""A launch's NVTX ranges by domain, which only scripts for Nsight Compute ask for."""

from collections.abc import Iterable

from ...model import NvtxDomain
from . import schema
from .results import Result
from .values import text


def domains_of(result: Result) -> dict[int, NvtxDomain]:
    """Return the domains by ID, each with the ranges that the launching thread had open."""
    state = result.nvtx
    stacks = [stack for thread in state.threads if thread.id == result.thread for stack in thread.stacks]
    return {
        domain.id: NvtxDomain(text(domain.name), _names_in(domain.id, stacks), _names_in(domain.id, state.started))
        for domain in state.domains
    }


def _names_in(domain: int, groups: Iterable[schema.NvtxStack | schema.NvtxStartedRanges]) -> tuple[str, ...]:
    return tuple(text(span.name) for group in groups if group.domain == domain for span in group.ranges)
