"""What an export holds that was not read, or lacks that it should hold, as warnings."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from ...model import DURATION_METRIC, Launch
from ...model.text import inert
from .others import first_error
from .printed import Printout

# With application replay, each launch is announced once in every pass.
_PROFILED = re.compile(r'==PROF== Profiling "(?!.*replay pass (?!1\b))')
_KEEP_APART = "label them (srun --label, mpirun --tag-output), or give each process its own --log-file"


def losses(printout: Printout, lines: Sequence[str]) -> list[str]:
    """Return a warning for each reason why launches or values are missing."""
    warnings = list(unread_launches(printout))
    if printout.lost_lines:
        first, *others = sorted(printout.lost_lines)
        more = f", as are {len(others):,} more" if others else ""
        warnings.append(f"line {first} is cut short or damaged and is left out{more}")
    if error := first_error(lines):
        warnings.append(f"ncu reported an error, so launches may be missing or unmeasured: {inert(error)}")
    if not any("==PROF== Report:" in line for line in lines):
        warnings += unprinted_launches(printout, lines)
    return warnings


def unread_launches(printout: Printout) -> Iterator[str]:
    if starts := printout.mixed_launches:
        yield f"{_counted(starts)} left out, as the lines of several processes are mixed; {_KEEP_APART}"
    if starts := printout.unread_launches:
        yield f"{_counted(starts)} left out, as the values are missing, damaged, or without their header"


def unprinted_launches(printout: Printout, lines: Sequence[str]) -> Iterator[str]:
    """Yield a warning if ncu said that it profiled more launches than the file has."""
    profiled = sum(1 for line in lines if "==PROF== Profiling" in line and _PROFILED.search(line[:20_000]))
    found = sum(launch.count for launch in printout.launches)
    found += len(printout.unread_launches) + len(printout.mixed_launches)
    if profiled > found:
        yield f"ncu profiled {profiled:,} launches, but the values of {profiled - found:,} are not in this file"


def remarks(printout: Printout, launches: Sequence[Launch], lines: Sequence[str]) -> Iterator[str]:
    """Yield what should be known of the launches that were read."""
    if starts := printout.nameless_rows:
        yield f"{_counted(starts)} called unnamed_ID, as the Kernel Name column is empty"
    headless = [launch.line for launch in printout.launches if not launch.name]
    if len(headless) > len(printout.nameless_rows):
        yield f"{_counted(headless)} called unnamed_ID, as the line that names the kernel is missing"
    if untimed := _lacking_a_duration(launches):
        first = f"the first is launch {untimed[0]}"
        yield f"launches that lack the duration which the others have count for no time: {len(untimed):,} ({first})"
    if repeated := _printed_twice(printout, launches):
        yield f"{repeated:,} launches seem to be printed twice, on different pages of one run, and are counted twice"
    if any(launch.count > 1 for launch in printout.launches):
        yield "--print-summary keeps only averages, so each launch has the average of those with its kernel and shape"
    if any("==PROF== Report:" in line for line in lines):
        for warning in unprinted_launches(printout, lines):
            yield f"{warning}; they may be in the report that it wrote"


def _lacking_a_duration(launches: Sequence[Launch]) -> list[int]:
    """Return the IDs of the launches for which no duration was printed, unless none has one."""
    untimed = [launch.id for launch in launches if DURATION_METRIC not in launch.metrics]
    return untimed if len(untimed) < len(launches) else []


def _printed_twice(printout: Printout, launches: Sequence[Launch]) -> int:
    """Return how many launches stand on two kinds of page with the same process, kernel and duration."""
    if len({printed.page for printed in printout.launches}) < 2:
        return 0
    pages = [printed.page for printed in printout.launches for _ in range(printed.count)]
    counts: defaultdict[object, Counter[str]] = defaultdict(Counter)
    for page, launch in zip(pages, launches, strict=True):
        if launch.duration_ns:
            counts[launch.process.pid, launch.full_name, _as_printed(launch.duration_ns)][page] += 1
    return sum(by_page.total() - max(by_page.values()) for by_page in counts.values())


def _as_printed(duration_ns: float) -> str:
    """Return a duration with two decimals of the unit that ncu scales it to."""
    while duration_ns >= 1000:
        duration_ns /= 1000
    return f"{duration_ns:.2f}"


def _counted(starts: Sequence[int]) -> str:
    if len(starts) == 1:
        return f"1 launch, on line {starts[0]}, is"
    return f"{len(starts):,} launches, the first on line {min(starts)}, are"
