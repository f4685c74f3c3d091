"""Says whether the SMs or the memory system is nearer to its peak, and how far from it."""

from collections.abc import Iterator

from ncutui.analysis.kernel.verdict import BOUND
from ncutui.analysis.rule import Finding, FocusMetric, Severity, Subject, rule
from ncutui.metrics.catalogue.compute import COMPUTE_THROUGHPUT
from ncutui.metrics.catalogue.memory import MEMORY_THROUGHPUT

BALANCED_WITHIN_PCT = 10


@rule(
    "compute-vs-memory",
    requires=[COMPUTE_THROUGHPUT, MEMORY_THROUGHPUT],
    section="SpeedOfLight",
    ncu_option="--set basic",
)
def compute_vs_memory(subject: Subject) -> Iterator[Finding]:
    compute, memory = subject[COMPUTE_THROUGHPUT], subject[MEMORY_THROUGHPUT]
    larger = max(compute, memory)
    title, advice = (
        ("Compute dominates", "Execute fewer or cheaper instructions.")
        if compute > memory
        else ("Memory dominates", "Move fewer bytes: coalesce accesses, reuse data on chip, or fuse kernels.")
    )
    if larger < 100 * BOUND:
        title += ", but neither is busy"
        advice = "Neither is near its peak, so warps mostly wait. Run more of them, or give each independent work."
    elif abs(compute - memory) < BALANCED_WITHIN_PCT:
        advice = "They are close, so cut both the instructions and the bytes moved."
    yield subject.finding(
        title,
        f"Compute runs at {compute:.1f}% of its peak and memory at {memory:.1f}%. {advice}",
        Severity.INFO,
        speedup_pct=100 - larger,
        speedup_scope="global",
        is_headroom=True,
        focus_metrics=(
            FocusMetric(COMPUTE_THROUGHPUT.name, compute, "high" if compute > memory else "low", "The busiest SM pipe"),
            FocusMetric(
                MEMORY_THROUGHPUT.name, memory, "low" if compute > memory else "high", "The busiest memory unit"
            ),
        ),
        same_as=("SOLBottleneck",),
    )
