"""A kernel whose necessary bytes or arithmetic fill nearly all of its time is done. This says when to stop."""

from collections.abc import Iterator

from ncutui.analysis.kernel.units import DRAM
from ncutui.analysis.rule import Finding, Kind, Severity, Subject, rule

FEWER_BYTES = "Use a narrower type, or fuse it with the kernel before or after it."
FEWER_OPERATIONS = "Use a cheaper method, or a narrower type."
UNSURE = "This report does not say whether all of those bytes are needed; ncu --set full does."


@rule("near-floor", kind=Kind.FLOOR, section="SpeedOfLight")
def near_floor(subject: Subject) -> Iterator[Finding]:
    floor = subject.prospects.floor
    if not floor or not floor.is_near or subject.build.is_debug:
        return
    remedy, advice = ("bytes", FEWER_BYTES) if floor.unit == DRAM else ("operations", FEWER_OPERATIONS)
    message = f"No change to how this kernel runs can gain much, as the hardware is the limit. {advice}"
    if not floor.is_exact:
        message = f"DRAM can move little more than it does. {advice} {UNSURE}"
    yield subject.finding(
        f"At {floor.share:.0%} of {floor.reason}: only fewer {remedy} will help", message, Severity.OK
    )
