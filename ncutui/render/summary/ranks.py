"""A parallel job's ranks: the straggler, each kernel's spread, and each rank's totals."""

from collections import Counter
from collections.abc import Iterator

from rich.text import Text

from ...analysis.kernel.arithmetic import share
from ...analysis.summary.ranks import NOTABLE_LAG, Ranks, Spread, is_collective
from ...analysis.summary.rows import LaunchRow
from ...analysis.summary.summary import Summary
from .. import style
from ..documents import Record
from ..labels import headline
from ..numbers import UNKNOWN, counted, duration, percent
from ..page import Cells, Grid, Heading, Page, Prose, ToLaunch, blank_line, note

RANK_KEYS = ("rank", "kernel", "full_name", "launches", "duration_ns", "median_ns", "lag_ns", "is_straggler")

NO_RANKS = "No launch here has a rank. Open a report for each rank, named like job-rank3.ncu-rep, or a job's traces."


def rank_records(summary: Summary) -> Iterator[Record]:
    """Yield a record for each kernel on each rank that ran it."""
    ranks = Ranks(summary.kernels)
    straggler = ranks.straggler
    for kernel, spread in ranks.kernels:
        median_ns = spread.median_ns
        for rank, time_ns in spread.times_ns.items():
            yield {
                "rank": rank,
                "kernel": kernel.kernel,
                "full_name": kernel.full_name,
                "launches": spread.launches(rank),
                "duration_ns": time_ns,
                "median_ns": median_ns,
                "lag_ns": time_ns - median_ns,
                "is_straggler": rank == straggler,
            }


def ranks_page(summary: Summary) -> Page:
    return [Heading(headline(summary), 1), *ranks_view(summary)]


def ranks_view(summary: Summary) -> Page:
    """Return the verdict, then the table of kernels and the table of ranks."""
    ranks = Ranks(summary.kernels)
    if not ranks.kernels:
        return [note(NO_RANKS)]
    return [
        Prose(_verdict(ranks)),
        *map(note, _caveats(summary, ranks)),
        blank_line(),
        _kernels_grid(ranks),
        Heading("Each rank"),
        _ranks_grid(ranks),
    ]


def _verdict(ranks: Ranks) -> Text:
    work = ranks.own_work
    if len(work.rows) < 2:
        return Text("There are no two ranks with work of their own to compare.")
    straggler = ranks.straggler
    if straggler is None:
        within = f" · no rank's work takes {percent(100 * NOTABLE_LAG, 0)} longer than the median"
        return Text.assemble(("No straggler", style.HEADING), within)
    kernel, lost_ns = ranks.worst_kernel(straggler)
    lag = f"{duration(work.lag_ns(straggler))} over the median"
    return Text.assemble(
        (f"Rank {straggler} is the straggler", style.HEADING), f" · {lag} · {duration(lost_ns)} in {kernel.kernel}"
    )


def _caveats(summary: Summary, ranks: Ranks) -> Iterator[str]:
    """Yield what makes the ranks' totals a poor guide."""
    work = ranks.all_work
    counts = [work.launches(rank) for rank in work.rows]
    if min(counts) < max(counts):
        yield f"Ranks have from {min(counts):,} to {max(counts):,} launches: uneven work, or a profile cut short."
    files = Counter(report.rank for report in summary.reports if report.rank is not None)
    if repeated := [rank for rank, count in files.items() if count > 1]:
        yield f"Rank {min(repeated)} has several reports, which are added up. Are these several runs?"
    if ranks.unranked:
        yield f"Left out for want of a rank: {counted(ranks.unranked, 'launch')}."


def _kernels_grid(ranks: Ranks) -> Grid:
    """Return a row for each kernel, which leads to its longest launch on its slowest rank."""
    rows: list[Cells] = []
    targets = []
    for kernel, spread in ranks.kernels:
        times = spread.times_ns.values()
        figures = map(duration, (min(times), spread.median_ns, max(times)))
        slowest = f"rank {spread.slowest}" if max(times) > min(times) else UNKNOWN
        lag = "waits" if is_collective(kernel.full_name) else _lag(spread, spread.slowest)
        rows.append([kernel.kernel, str(len(times)), *figures, slowest, lag])
        targets.append(ToLaunch(_longest(spread, spread.slowest)))
    return Grid(("Kernel", "Ranks", "Least", "Median", "Most", "Slowest", "Lag"), rows, "lrrrrrr", targets, names=0)


def _ranks_grid(ranks: Ranks) -> Grid:
    """Return a row for each rank, the one with most work of its own first."""
    everything, own = ranks.all_work, ranks.own_work
    rows: list[Cells] = []
    targets = []
    for rank in sorted(everything.rows, key=lambda rank: -own.times_ns.get(rank, 0)):
        own_ns = own.times_ns.get(rank, 0)
        collective_ns = sum(row.duration_ns or 0 for row in everything.rows[rank] if is_collective(row.full_name))
        collectives = duration(collective_ns) if collective_ns else UNKNOWN
        rows.append([str(rank), f"{everything.launches(rank):,}", duration(own_ns), _lag(own, rank), collectives])
        targets.append(ToLaunch(_longest(everything, rank)))
    return Grid(("Rank", "Launches", "Own work", "Lag", "Collectives"), rows, "rrrrr", targets)


def _lag(spread: Spread, rank: int) -> str:
    lag_pct = share(spread.lag_ns(rank), spread.median_ns) if rank in spread.rows else None
    return f"{lag_pct:+,.1f}%" if lag_pct else UNKNOWN


def _longest(spread: Spread, rank: int) -> LaunchRow:
    return max(spread.rows[rank], key=lambda row: row.duration_ns or 0)
