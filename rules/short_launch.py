"""Warns that the way of measuring weighs heavily on a very short launch."""

from collections.abc import Iterator

from ncutui.analysis.rule import Finding, Severity, Subject, rule
from ncutui.model import Contents, Kind

SHORT_NS = 10_000


@rule("short-launch", kind=Kind.CAPTURE, section="SpeedOfLight", is_remark=True)
def short_launch(subject: Subject) -> Iterator[Finding]:
    duration = subject.launch.duration_ns
    if duration and duration < SHORT_NS and Contents.COUNTERS in subject.report.contents:
        yield subject.finding(
            "Short launch",
            f"This launch takes only {duration / 1000:.1f} µs. By default ncu flushes the caches before each pass and "
            "fixes the clocks, which colours the figures of so short a kernel. Compare with --cache-control none "
            "--clock-control none. If there are many such launches, fuse them or put them in a CUDA graph.",
            Severity.INFO,
        )
