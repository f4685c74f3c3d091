"""A trace and ncu's reports as one run. The trace says how long and how often a kernel ran, and ncu says why."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Sequence, Set
from typing import NamedTuple

from ...model import Contents, Report
from ...model.call import Call
from ...model.launch import Shape
from ...readers.kernel_names import is_mangled
from .advised import advised_row
from .rows import LaunchRow
from .signatures import signature

_Shapes = tuple[tuple[int, ...], ...]
_Setup = tuple[tuple[str, ...], Shape | None, Shape | None]


class Joined(NamedTuple):
    rows: Sequence[LaunchRow]
    reports: tuple[Report, ...] = ()
    """ncu's reports whose launches have gone into the trace's rows, and are no longer rows of their own."""
    warnings: tuple[str, ...] = ()


def join(reports: Sequence[Report], rows: Sequence[LaunchRow]) -> Joined:
    """Return the rows, with each traced launch given the counters of one like it. Without a trace nothing changes."""
    traces = [report for report in reports if Contents.HOST in report.contents]
    by_ncu = [report for report in reports if Contents.COUNTERS in report.contents]
    if not traces or not by_ncu:
        return Joined(rows)

    traced_names = {row.full_name for row in rows if row.report in traces}
    profiled = _Profiled((row for row in rows if row.report in by_ncu), set(filter(is_mangled, traced_names)))
    rows = [_with_counters(row, profiled.most_like(row)) if row.report in traces else row for row in rows]

    strays: defaultdict[Report, int] = defaultdict(int)
    for row in rows:
        if row.report in by_ncu and row.key not in profiled.matched:
            strays[row.report] += 1
    # A report that has nothing to do with the trace keeps its rows. Any other's would add to the trace's totals.
    traced_kernels = set(map(signature, traced_names))
    related = {report for report, _ in profiled.matched}
    related |= {row.report for row in rows if row.report in by_ncu and signature(row.full_name) in traced_kernels}
    joined = tuple(report for report in by_ncu if report in related or report not in strays)
    warnings = [_about_strays(report, count, is_joined=report in joined) for report, count in strays.items()]
    warnings += [_about_devices(report) for report in joined if not _share_a_device(report, traces)]
    return Joined([row for row in rows if row.report not in joined], joined, tuple(warnings))


class _Profiled:
    """ncu's launches, to be looked up by a traced one."""

    def __init__(self, rows: Iterable[LaunchRow], symbols: Set[str]) -> None:
        """`symbols` are the names that the trace has only in mangled form."""
        self.matched: set[tuple[Report, int]] = set()
        """The keys of those that are like some launch that was looked up."""
        self._by_setup: defaultdict[_Setup, list[LaunchRow]] = defaultdict(list)
        traced_names: dict[str, str] = {}
        for row in rows:
            if row.full_name not in traced_names:
                symbol = row.launch().mangled_name if symbols else ""
                traced_names[row.full_name] = symbol if symbol in symbols else row.full_name
            if row.duration_ns is not None:
                self._by_setup[_setup(traced_names[row.full_name], row)].append(row)
        self._candidates: dict[tuple[_Setup, _Shapes], list[LaunchRow]] = {}

    def most_like(self, traced: LaunchRow) -> LaunchRow | None:
        """Return a launch of the same kernel at the same shape. Of several, it is the nearest in duration."""
        setup = _setup(traced.full_name, traced)
        if setup not in self._by_setup:
            return None
        key = (setup, _leading_shapes(traced.call))
        if key not in self._candidates:
            self._candidates[key] = self._find_candidates(*key)
        candidates = self._candidates[key]
        place = bisect_left(candidates, _duration(traced), key=_duration)
        neighbours = candidates[max(0, place - 1) : place + 1]
        return min(neighbours, key=lambda row: abs(_duration(row) - _duration(traced)), default=None)

    def _find_candidates(self, setup: _Setup, shapes: _Shapes) -> list[LaunchRow]:
        """Return the fitting launches of the last report that has any, the shortest first."""
        # A persistent kernel has the same grid whatever its tensors, so the grid alone does not tell.
        fitting = [row for row in self._by_setup[setup] if _agree(shapes, _leading_shapes(row.call))]
        self.matched.update(row.key for row in fitting)
        return sorted((row for row in fitting if row.report is fitting[-1].report), key=_duration)


def _setup(name: str, row: LaunchRow) -> _Setup:
    return signature(name), row.grid, row.block


def _duration(row: LaunchRow) -> float:
    return row.duration_ns or 0


def _leading_shapes(call: Call | None) -> _Shapes:
    """Return the shapes of a call's tensors up to its first list of them, which a range and a trace write apart."""
    shapes = []
    for argument in call.inputs if call else ():
        if argument.tensors:
            break
        if argument.shape:
            shapes.append(argument.shape)
    return tuple(shapes)


def _agree(one: _Shapes, other: _Shapes) -> bool:
    """Return whether the shapes are the same, as far as both are known."""
    return all(left == right for left, right in zip(one, other, strict=False))


def _with_counters(traced: LaunchRow, profiled: LaunchRow | None) -> LaunchRow:
    if profiled is None:
        return traced
    profiled = advised_row(profiled, ())  # Advice on a sequence of launches is the trace's to give.
    floor_ns = None
    if profiled.floor_ns and profiled.duration_ns and traced.duration_ns:
        floor_ns = profiled.floor_ns * traced.duration_ns / profiled.duration_ns
    joined = traced._replace(
        advice=(),
        counters=profiled,
        speedup_pct=profiled.speedup_pct,
        likely_gain_pct=profiled.likely_gain_pct,
        likely_range_pct=profiled.likely_range_pct,
        compute_pct=profiled.compute_pct,
        memory_pct=profiled.memory_pct,
        verdict=profiled.verdict,
        severity=max(traced.severity, profiled.severity),
        gains=profiled.gains,
        lacks_metrics=profiled.lacks_metrics,
        is_analysed=profiled.is_analysed,
        floor_ns=floor_ns,
        floor_reason=profiled.floor_reason,
        owner=traced.owner if traced.call else profiled.owner,  # Only its code tells that a kernel is Triton's.
    )
    return advised_row(joined, traced.advice)


def _share_a_device(report: Report, traces: Iterable[Report]) -> bool:
    """Return whether the report's GPU is of a kind that a trace names, or that cannot be told."""
    traced = {device.name for trace in traces for device in trace.session.devices}
    profiled = {device.name for device in report.session.devices}
    return not traced or not profiled or bool(traced & profiled)


def _about_strays(report: Report, count: int, *, is_joined: bool) -> str:
    if is_joined:
        return f"{report.name}: launches whose grid, block or shapes the trace lacks are left out: {count:,}"
    return f"{report.name}: the trace has none of its kernels, so they are listed apart"


def _about_devices(report: Report) -> str:
    return f"{report.name}: its counters are from another kind of GPU than the trace's times"
