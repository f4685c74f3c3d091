"""What differs between two runs besides the code, and so may explain a change by itself."""

import re
from collections.abc import Callable, Iterator, Sequence

from ...model import Report
from ...model.launch import capability
from .pairs import Pair

CLOCKS = {"SM": "gpc__cycles_elapsed.avg.per_second", "memory": "dram__cycles_elapsed.avg.per_second"}
BOOST_BY_DEFAULT_SINCE = 2026
_CLOCK_TOLERANCE = 0.05
# A clock is cycles over time, which reads low in a short launch.
_LONG_ENOUGH_NS = 20_000
_SAMPLED_PAIRS = 5


def differing_conditions(before: Sequence[Report], after: Sequence[Report], pairs: Sequence[Pair]) -> list[str]:
    """A sentence for each. What either run does not record is passed over."""
    are_named = not any(_gpu(report).startswith("sm_") for report in (*before, *after))
    settings: list[tuple[str, Callable[[Report], str]]] = [
        ("The GPUs differ", _gpu if are_named else _architecture),
        ("Clock control differs", _clock_control),
        ("Cache control differs", lambda report: _option(report, "cache-control") or _default(report, "all")),
        ("The replay mode differs", lambda report: _option(report, "replay-mode") or _default(report, "kernel")),
        ("The unit of time differs", lambda report: report.time_unit),
    ]
    warnings = []
    for sentence, read in settings:
        old, new = (sorted({read(report) for report in reports} - {""}) for reports in (before, after))
        if old and new and old != new:
            hint = _changed_default([*before, *after]) if read is _clock_control else ""
            warnings.append(f"{sentence}: {', '.join(old)} before, {', '.join(new)} after.{hint}")
    return [*warnings, *_measured_clocks(pairs)]


def _gpu(report: Report) -> str:
    """The one that ran the first launch: the session also lists those that stood idle."""
    first = next(report.launches(), None)
    return (first.device if first else "") or "".join(device.name for device in report.session.devices[:1])


def _architecture(report: Report) -> str:
    """All that most exports and Proton profiles know of their GPU."""
    first = next(report.launches(), None)
    version = first and capability(first.metrics)
    return f"sm_{version[0]}{version[1]}" if version else _gpu(report)


def _option(report: Report, name: str) -> str:
    given = re.search(rf"\s--{name}[\s=]+[\"']?([\w-]+)", report.session.command)
    return given[1].lower() if given else ""


def _default(report: Report, value: str) -> str:
    return value if report.session.command and _ncu_year(report) else ""


def _ncu_year(report: Report) -> int:
    year = re.match(r"\d{4}", report.session.facts.get("Nsight Compute Target", ""))
    return int(year[0]) if year else 0


def _clock_control(report: Report) -> str:
    default = "boost" if _ncu_year(report) >= BOOST_BY_DEFAULT_SINCE else "base"
    stated = _option(report, "clock-control") or report.session.facts.get("Clock control", "").lower()
    return stated or _default(report, default)


def _changed_default(reports: Sequence[Report]) -> str:
    by_default = [report for report in reports if _ncu_year(report) and not _option(report, "clock-control")]
    if len({_ncu_year(report) >= BOOST_BY_DEFAULT_SINCE for report in by_default}) < 2:
        return ""
    return " ncu 2026.1 changed its default; give both runs the same --clock-control."


def _measured_clocks(pairs: Sequence[Pair]) -> Iterator[str]:
    """These show what no setting does, such as a hot GPU, and exports have nothing else."""
    long = [pair for pair in pairs if min(pair.before_ns or 0, pair.after_ns or 0) >= _LONG_ENOUGH_NS]
    launches = [[row.report.launch(row.id) for row in pair.typical] for pair in long[:_SAMPLED_PAIRS]]
    for label, name in CLOCKS.items():
        readings = [(old.metrics.number(name), new.metrics.number(name)) for old, new in launches]
        known = sorted((new / old, old, new) for old, new in readings if old and new)
        if known:
            ratio, old, new = known[len(known) // 2]
            if abs(ratio - 1) > _CLOCK_TOLERANCE:
                yield f"The {label} clock differs: {old / 1e9:.2f} GHz before, {new / 1e9:.2f} GHz after."
