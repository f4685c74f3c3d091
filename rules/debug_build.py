"""nvcc -G turns optimisation off, so the profile describes code that nobody will ship."""

from collections.abc import Iterator

from ncutui.analysis.rule import Finding, Kind, Severity, Subject, rule


@rule("debug-build", kind=Kind.DEBUG_BUILD, section="SpeedOfLight")
def debug_build(subject: Subject) -> Iterator[Finding]:
    if subject.build.is_debug:
        yield subject.finding(
            "This is a debug build",
            "The kernel was compiled with -G, which turns optimisation off and often makes it several times slower. "
            "Compile with -O3 -lineinfo instead, which keeps source lines, and profile again. "
            "Until then no gain is predicted.",
            Severity.WARNING,
        )
