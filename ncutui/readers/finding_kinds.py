"""Says what each of ncu's findings is about. ncu tells a rule's messages apart by their titles alone."""

from functools import lru_cache
from typing import NamedTuple

from ..model import Finding, Kind

# By ncu's rule: the word of the title that marks each of its messages, and the kind. An empty word marks any title.
_KINDS = {
    "UncoalescedGlobalAccess": {"": Kind.COALESCING},
    "MemoryCacheAccessPattern": {"Local": Kind.LOCAL_MEMORY, "Global": Kind.COALESCING, "": Kind.COALESCING},
    "LocalMemoryUsage": {"": Kind.LOCAL_MEMORY},
    "SharedMemoryConflicts": {"Load": Kind.BANK_CONFLICTS, "Store": Kind.BANK_CONFLICTS, "": Kind.BANK_CONFLICTS},
    "UncoalescedSharedAccess": {"": Kind.BANK_CONFLICTS},
    "ThreadDivergence": {"": Kind.DIVERGENCE},
    "LaunchConfiguration": {"Small Grid": Kind.GRID, "Tail Effect": Kind.GRID, "Block Size": Kind.DIVERGENCE},
    "TheoreticalOccupancy": {"": Kind.OCCUPANCY},
    "AchievedOccupancy": {"": Kind.OCCUPANCY},
    "Occupancy": {"": Kind.OCCUPANCY},
    "SOLFPRoofline": {"FP64": Kind.FP64},
    "FPInstructions": {"FP64": Kind.FP64},
    "MemoryL2Compression": {"": Kind.COMPRESSION},
    "CPIStall": {"Barrier": Kind.STALL, "": Kind.STALL},
    "PMSamplingData": {"": Kind.CAPTURE},
    "PCSamplingData": {"": Kind.CAPTURE},
}


class Classification(NamedTuple):
    """The fields of the same names in a finding."""

    kind: Kind
    topic: str
    stall: str = ""


@lru_cache(maxsize=1024)
def classify(rule: str, title: str) -> Classification:
    """Return what the message with this title, from this rule of ncu's, is about."""
    for word, kind in _KINDS.get(rule, {}).items():
        if word in title:
            topic = f"{rule}:{word}" if word else rule
            stall = _stall_reason(title) if kind is Kind.STALL else ""
            return Classification(kind, topic, stall)
    return Classification(Kind.OTHER, f"{rule}:{title}")


def classified(finding: Finding) -> Finding:
    """Return one of ncu's findings with its kind and topic filled in."""
    kind, topic, stall = classify(finding.rule, finding.title)
    return finding._replace(kind=kind, topic=topic, stall=stall)


def _stall_reason(title: str) -> str:
    """Return `long_scoreboard` for `Long Scoreboard Stalls`."""
    return title.lower().removesuffix(" stalls").replace(" ", "_")
