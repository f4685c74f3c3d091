"""Rule messages as findings. No export prints a message's title, and text does not name its rule either."""

import re
from functools import lru_cache

from ...model import Finding, Scope, Severity
from ...model.text import inert, inert_lines
from ..finding_kinds import classified
from .labels import section_id
from .printed import Message

_SEVERITIES = {"OK": Severity.OK, "OPT": Severity.OPTIMIZATION, "WRN": Severity.WARNING, "ERR": Severity.ERROR}
_SCOPES: dict[str, Scope] = {"global": "global", "local": "local"}
_PERCENT = re.compile(r"([0-9]{1,3}(?:[.,][0-9]{1,20})?(?:[eE]-[0-9]{1,3})?) ?%?")
_TELLING_LENGTH = 600
_UNTITLED_WORDS = 6

# A rule, its title, and words that only this message has. The first match counts, and its groups fill in the title.
_KNOWN = [
    (rule, title, re.compile(words))
    for rule, title, words in (
        ("SOLBottleneck", "Latency Issue", "low compute throughput and memory"),
        ("SOLBottleneck", "Small Grid", "grid is too small"),
        ("SOLBottleneck", "High Throughput", "utilizing greater than"),
        ("SOLBottleneck", "High Compute Throughput", "^Compute is more heavily"),
        ("SOLBottleneck", "High Memory Throughput", "^Memory is more heavily"),
        ("SOLBottleneck", "Balanced Throughput", "are well-balanced"),
        ("SOLFPRoofline", "FP64/32 Utilization", "(?i)peak float.*fp64.bound"),
        ("SOLFPRoofline", "Roofline Analysis", "peak float"),
        ("PMSamplingData", "PM Sampling Data", "^Sampling interval is"),
        ("PCSamplingData", "No Samples", "^Sampling metrics were enabled"),
        ("HighPipeUtilization", "Low Utilization", "pipelines are under-utilized"),
        ("HighPipeUtilization", "Very High Utilization", "highest-utilized.*over-utilized"),
        ("HighPipeUtilization", "Balanced", "highest-utilized.*should not be a bottleneck"),
        ("HighPipeUtilization", "High Utilization", "highest-utilized pipeline"),
        ("MemoryL2Compression", "Access Pattern", "writes to compressible memory"),
        ("MemoryL2Compression", "Low Compression Rate", "L2 Compression unit"),
        ("SharedMemoryConflicts", "Shared {} Bank Conflicts", r"pattern for shared (load|store)s"),
        ("MemoryCacheAccessPattern", "{2} {0} {1} Access Pattern", r"pattern for (\w+) (load|store)s \w+ (\w+)"),
        ("IssueSlotUtilization", "Issue Slot Utilization", "^Every scheduler is capable"),
        ("CPIStall", "Warp Stall", "^Check the (?:Warp Stall Sampling|Source Counters)"),
        ("CPIStall", "Warp Stalls", "^On average,? each warp"),
        ("ThreadDivergence", "Thread Divergence", "^Instructions are executed in warps"),
        ("FPInstructions", "{} Non-Fused Instructions", r"non-fused (FP\d+)"),
        ("LaunchConfiguration", "Block Size", "^Threads are executed in groups"),
        ("LaunchConfiguration", "Small Grid", "^The grid for this launch|^If you execute __syncthreads"),
        ("LaunchConfiguration", "Tail Effect", "^A wave of thread blocks"),
        ("AchievedOccupancy", "Achieved Occupancy", "^The (?:large )?difference between (?:the )?calculated"),
        ("TheoreticalOccupancy", "Theoretical Occupancy", r"^The \S+ theoretical warps per scheduler"),
        ("Occupancy", "Occupancy Limiters", "^This kernel's theoretical occupancy"),
        ("WorkloadImbalance", "{} Workload Imbalance", r"^One or more (\w+(?: Slices)?) have"),
        ("UncoalescedGlobalAccess", "Uncoalesced Global Accesses", "[Uu]ncoalesced global access"),
        ("UncoalescedSharedAccess", "Uncoalesced Shared Accesses", "[Uu]ncoalesced shared access"),
    )
]
# The stall that a CPIStall message is about, by words of its explanation.
_STALLS = {
    "scoreboard dependency on a L1TEX": "Long Scoreboard",
    "scoreboard dependency on a MIO": "Short Scoreboard",
    "instruction queue for local and global": "Lg Throttle",
    "for the MIO (memory input/output) instruction queue": "Mio Throttle",
    "execution pipe": "Math Pipe Throttle",
    "EXIT": "Drain",
    "micro scheduler": "Not Selected",
    "CTA barrier": "Barrier",
    "fixed latency": "Wait",
    "immediate constant cache": "Imc Miss",
    "branch target": "Branch Resolving",
    "fetch an instruction": "No Instruction",
}


def to_finding(message: Message) -> Finding:
    rule, title = _identify(message.text[:_TELLING_LENGTH], message.rule)
    section = section_id(message.section)
    estimate = percentage(message.estimate)
    scope = None
    if estimate is not None:
        scope = _SCOPES.get(message.scope.lower())
    finding = Finding(
        origin="report",
        rule=inert(rule or section),
        title=inert(title),
        severity=_SEVERITIES.get(message.tag.upper(), Severity.INFO),
        message=inert_lines(message.text),
        section=inert(section),
        speedup_pct=estimate,
        speedup_scope=scope,
    )
    return classified(finding)


def percentage(estimate: str) -> float | None:
    """Return a printed estimate as a number, or None if it is not one from 0 to 100."""
    match = _PERCENT.fullmatch(estimate)
    if not match:
        return None
    # No estimate is over 100, so whatever a spreadsheet has made of its mark, that is a decimal one.
    number = float(match[1].replace(",", "."))
    return number if number <= 100 else None


@lru_cache(maxsize=4096)
def _identify(text: str, printed_rule: str) -> tuple[str, str]:
    """Return the rule and the title of the message with this text. The rule is empty if it is not known."""
    for rule, title, words in _KNOWN:
        if printed_rule and printed_rule != rule:
            continue
        match = words.search(text)
        if not match:
            continue
        if title == "Warp Stalls":
            return rule, _stall_title(text) or title
        capitalised = [word[0].upper() + word[1:] for word in match.groups()]
        return rule, title.format(*capitalised)
    return printed_rule, printed_rule or _opening_words(text)


def _stall_title(text: str) -> str | None:
    for words, stall in _STALLS.items():
        if words in text:
            return f"{stall} Stalls"
    return None


def _opening_words(text: str) -> str:
    words = text.split()
    opening = " ".join(words[:_UNTITLED_WORDS])
    if len(words) > _UNTITLED_WORDS:
        return opening + "…"
    return opening
