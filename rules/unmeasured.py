"""ncu stores NaN for a launch that it could not finish, and its own rules may then praise it."""

from collections.abc import Iterator

from ncutui.analysis.rule import Finding, Severity, Subject, rule


@rule("unmeasured", section="SpeedOfLight")
def unmeasured(subject: Subject) -> Iterator[Finding]:
    if subject.launch.is_unmeasured:
        yield subject.finding(
            "The launch was not measured",
            "Its counters are NaN, so no other finding on it can be trusted. This happens when the kernel crashes "
            "or profiling is cut off. Run the program under compute-sanitizer, then profile it again.",
            Severity.WARNING,
        )
