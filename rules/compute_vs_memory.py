"""Says whether the SMs or the memory system is nearer to its peak, and how far from it."""

from collections.abc import Iterator

from ncutui.analysis.kernel.owner import is_library, owner_of_launch
from ncutui.analysis.kernel.verdict import BOUND
from ncutui.analysis.rule import Finding, Severity, Subject, rule
from ncutui.metrics.catalogue.compute import COMPUTE_THROUGHPUT
from ncutui.metrics.catalogue.memory import MEMORY_THROUGHPUT

BALANCED_WITHIN_PCT = 10


@rule(
    "compute-vs-memory",
    requires=[COMPUTE_THROUGHPUT, MEMORY_THROUGHPUT],
    section="SpeedOfLight",
    is_remark=True,
    ncu_option="--set basic",
)
def compute_vs_memory(subject: Subject) -> Iterator[Finding]:
    compute = subject[COMPUTE_THROUGHPUT]
    memory = subject[MEMORY_THROUGHPUT]
    figures = f"Compute runs at {compute:.1f}% of its peak and memory at {memory:.1f}%"
    busiest_memory = memory
    for unit, busy in subject.kernel.memory_utilisation.items():
        # ncu's figure for memory leaves out some parts of the caches, which the verdict counts.
        if memory < 100 * BOUND <= 100 * busy:
            figures += f", but {unit} at {busy:.0%}"
            busiest_memory = max(busiest_memory, 100 * busy)
    title, advice = _reading(subject, compute, busiest_memory)
    # A library's code cannot be changed. Only a tensor pipeline's advice is about the call.
    is_librarys = is_library(owner_of_launch(subject.report, subject.launch))
    if is_librarys and not subject.kernel.is_warp_specialised:
        advice = "The kernel is a library's, so only its call can change."
    yield subject.finding(
        title,
        f"{figures}. {advice}",
        Severity.INFO,
        speedup_pct=100 - max(compute, memory),
        speedup_scope="global",
        is_headroom=True,
        focus_metrics=(
            subject.focus(COMPUTE_THROUGHPUT, "The busiest SM pipe", "high" if compute > memory else "low"),
            subject.focus(MEMORY_THROUGHPUT, "The busiest memory unit", "low" if compute > memory else "high"),
        ),
        same_as=() if is_librarys else ("SOLBottleneck",),
    )


def _reading(subject: Subject, compute: float, memory: float) -> tuple[str, str]:
    """Return a title, and what follows from the two figures."""
    if subject.kernel.is_warp_specialised:
        return (
            "A tensor pipeline",
            "Some warps copy tiles while others multiply, so long waits and few warps are by design. The tensor pipe "
            "idles as the pipeline fills and drains: larger matrices, or fewer and fused launches, keep it busier.",
        )
    title = "Compute dominates" if compute > memory else "Memory dominates"
    if max(compute, memory) < 100 * BOUND:
        return (
            f"{title}, but neither is busy",
            "Neither is near its peak, so warps mostly wait. Run more of them, or give each independent work.",
        )
    if abs(compute - memory) < BALANCED_WITHIN_PCT:
        return "Compute and memory are both busy", "They are close, so cut both the instructions and the bytes moved."
    if compute > memory:
        return title, "Execute fewer or cheaper instructions."
    return title, "Move fewer bytes: coalesce accesses, reuse data on chip, or fuse kernels."
