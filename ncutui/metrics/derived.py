"""Metrics worked out from others: ncu's own where it did not collect them, and ratios that it never does."""

from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from operator import add, truediv
from typing import NamedTuple

from ..model import DURATION, Instances, Metric, Metrics, Value
from ..model.units import unit_of


class Formula(NamedTuple):
    name: str
    function: Callable[..., float]
    inputs: tuple[str, ...]
    unit: str = ""


def _percent(part: float, whole: float) -> float:
    return 100 * part / whole


def _sectors_per_request(name: str, access: str) -> Formula:
    inputs = f"l1tex__t_sectors_pipe_lsu_mem_{access}.sum", f"l1tex__t_requests_pipe_lsu_mem_{access}.sum"
    return Formula(f"ncutui__{name}_sectors_per_request", truediv, inputs, "sector/request")


_L2_READS = "lts__t_sectors_srcunit_tex_op_read"
_ISSUING = "smsp__issue_active.avg.pct_of_peak_sustained_active"
_WARP_SLOTS = "device__attribute_max_warps_per_multiprocessor"

# A formula may use those above it. Of two for one name, the first whose inputs are known counts.
FORMULAS = (
    Formula("dram__bytes.sum", add, ("dram__bytes_read.sum", "dram__bytes_write.sum")),
    Formula("dram__bytes.sum", lambda rate, ns: round(rate * ns / 1e9), ("dram__bytes.sum.per_second", DURATION)),
    Formula("smsp__issue_inst0.avg.pct_of_peak_sustained_active", lambda issuing: 100 - issuing, (_ISSUING,)),
    Formula("smsp__issue_active.avg.per_cycle_active", lambda issuing: issuing / 100, (_ISSUING,)),
    Formula(
        "sm__maximum_warps_per_active_cycle_pct", _percent, ("sm__maximum_warps_avg_per_active_cycle", _WARP_SLOTS)
    ),
    Formula(
        f"{_L2_READS}_lookup_miss.sum",
        lambda sectors, hits: max(0, sectors - hits),
        (f"{_L2_READS}.sum", f"{_L2_READS}_lookup_hit.sum"),
    ),
    _sectors_per_request("global_load", "global_op_ld"),
    _sectors_per_request("global_store", "global_op_st"),
    _sectors_per_request("local_load", "local_op_ld"),
    _sectors_per_request("local_store", "local_op_st"),
    Formula(
        "ncutui__l2_load_hit_rate",
        lambda hits, misses: _percent(hits, hits + misses),
        (f"{_L2_READS}_lookup_hit.sum", f"{_L2_READS}_lookup_miss.sum"),
        "%",
    ),
    Formula("ncutui__instructions_per_byte", truediv, ("smsp__inst_executed.sum", "dram__bytes.sum"), "inst/byte"),
)
DERIVED = frozenset(formula.name for formula in FORMULAS)


class ExtendedMetrics(Metrics):
    """A launch's own metrics, followed by some that it lacks."""

    def __init__(self, stored: Metrics, added: Iterable[Metric] = ()) -> None:
        self.stored = stored
        self.added = {metric.name: metric for metric in added}

    def value(self, name: str) -> Value:
        return self.added[name].value if name in self.added else self.stored.value(name)

    def instances(self, name: str) -> Instances:
        return self.stored.instances(name)

    def __getitem__(self, name: str) -> Metric:
        return self.added.get(name) or self.stored[name]

    def __contains__(self, name: object) -> bool:
        return name in self.added or name in self.stored

    def __iter__(self) -> Iterator[str]:
        return chain(self.stored, self.added)

    def __len__(self) -> int:
        return len(self.stored) + len(self.added)


def with_derived(stored: Metrics) -> ExtendedMetrics:
    metrics = ExtendedMetrics(stored)
    for name, function, inputs, unit in FORMULAS:
        numbers = [metrics.number(source) for source in inputs]
        if name not in metrics and None not in numbers:
            try:
                metrics.added[name] = Metric(name, function(*numbers), unit or unit_of(name))
            except ZeroDivisionError:  # No such access was made, so it has no ratio.
                metrics.added[name] = Metric(name, None, unit or unit_of(name))
    return metrics
