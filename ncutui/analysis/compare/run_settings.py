"""What differs between two runs besides the code, and so may explain a change by itself."""

import re
from collections.abc import Callable, Iterator, Sequence

from ...metrics.catalogue.timing import MEMORY_CLOCK, SM_CLOCK
from ...model import Contents, Report
from ...model.launch import capability
from .pairs import Pair

BOOST_BY_DEFAULT_SINCE = 2026

_CLOCK_TOLERANCE = 0.05
_LONG_ENOUGH_NS = 20_000
"""A clock is cycles over time, which reads low in a short launch."""
_SAMPLED_PAIRS = 5
_REPLAY_HINT = " A replayed launch runs alone, and by default with cold caches and a locked clock."


def differing_settings(before: Sequence[Report], after: Sequence[Report], pairs: Sequence[Pair]) -> list[str]:
    """Return a sentence for each difference. What either run does not record is passed over."""
    reports = [*before, *after]
    are_named = not any(_gpu(report).startswith("sm_") for report in reports)

    def difference(subject: str, read: Callable[[Report], str], hint: str = "") -> str:
        old = _known_values(before, read)
        new = _known_values(after, read)
        if old and new and old != new:
            return f"{subject}: {old} before, {new} after.{hint}"
        return ""

    sentences = [
        difference("Times are measured differently", _timing_method, _REPLAY_HINT),
        difference("The GPUs differ", _gpu if are_named else _architecture),
        difference("Clock control differs", _clock_control, _changed_default(reports)),
        difference("Cache control differs", lambda report: _setting(report, "cache-control", "all")),
        difference("The replay mode differs", lambda report: _setting(report, "replay-mode", "kernel")),
        difference("The unit of time differs", lambda report: report.time_unit),
        *_differing_clocks(pairs),
    ]
    return [sentence for sentence in sentences if sentence]


def _known_values(reports: Sequence[Report], read: Callable[[Report], str]) -> str:
    values = {read(report) for report in reports}
    return ", ".join(sorted(values - {""}))


def _timing_method(report: Report) -> str:
    return "replayed by ncu" if Contents.COUNTERS in report.contents else "as the program ran"


def _gpu(report: Report) -> str:
    """Return the GPU that ran the first launch. The session also lists those that stood idle."""
    first = next(report.launches(), None)
    if first and first.device:
        return first.device
    devices = report.session.devices
    return devices[0].name if devices else ""


def _architecture(report: Report) -> str:
    """Return `sm_90` or the like, which is all that most exports and Proton profiles know of their GPU."""
    first = next(report.launches(), None)
    version = first and capability(first.metrics)
    if not version:
        return _gpu(report)
    major, minor = version
    return f"sm_{major}{minor}"


def _setting(report: Report, name: str, default: str) -> str:
    """Return an option's value or default, or an empty string if the report does not have ncu's command line."""
    if given := report.session.option(name):
        return given
    return default if report.session.command and _ncu_year(report) else ""


def _ncu_year(report: Report) -> int:
    year = re.match(r"\d{4}", report.session.facts.get("Nsight Compute Target", ""))
    return int(year[0]) if year else 0


def _boosts_by_default(report: Report) -> bool:
    return _ncu_year(report) >= BOOST_BY_DEFAULT_SINCE


def _clock_control(report: Report) -> str:
    stated = report.session.option("clock-control") or report.session.facts.get("Clock control", "").lower()
    default = "boost" if _boosts_by_default(report) else "base"
    return stated or _setting(report, "clock-control", default)


def _changed_default(reports: Sequence[Report]) -> str:
    """Return a hint if the reports rely on different defaults for the clock."""
    by_default = [report for report in reports if _ncu_year(report) and not report.session.option("clock-control")]
    if len(set(map(_boosts_by_default, by_default))) < 2:
        return ""
    return " ncu 2026.1 changed its default; give both runs the same --clock-control."


def _differing_clocks(pairs: Sequence[Pair]) -> Iterator[str]:
    """Yield the measured clocks that differ. They show what no setting does, such as a hot GPU."""
    long_pairs = [pair for pair in pairs if min(pair.old.ns or 0, pair.new.ns or 0) >= _LONG_ENOUGH_NS]
    rows = [pair.typical for pair in long_pairs[:_SAMPLED_PAIRS]]
    launches = [(before.launch(), after.launch()) for before, after in rows]
    for clock in (SM_CLOCK, MEMORY_CLOCK):
        readings = [(before.get(clock), after.get(clock)) for before, after in launches]
        by_ratio = sorted((new / old, old, new) for old, new in readings if old and new)
        if not by_ratio:
            continue
        ratio, old, new = by_ratio[len(by_ratio) // 2]
        if abs(ratio - 1) > _CLOCK_TOLERANCE:
            yield f"The {clock.label} differs: {old / 1e9:.2f} GHz before, {new / 1e9:.2f} GHz after."
