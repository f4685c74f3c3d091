"""What tests of the advice share: recorded kernels, made-up launches, and ways to ask the rules about either."""

from dataclasses import replace
from functools import cache

from ncutui.analysis.engine.rulebook import RuleBook
from ncutui.analysis.kernel import units
from ncutui.metrics.catalogue import code, compute, device, memory, scheduler, timing
from ncutui.model import Instances, Launch, Metric, MetricTable, Report
from ncutui.model.code import Build
from ncutui.readers import open_report
from support import ROOT, sample

BOOK = RuleBook()
LADDERS = ("learning", "learning-triton", "simulation", "simulation-triton", "signals", "signals-triton")
MILLISECOND = 1e6
HOPPER = {"device__attribute_compute_capability_major": 9, "device__attribute_compute_capability_minor": 0}

_THROUGHPUTS = {
    units.DRAM: memory.DRAM_THROUGHPUT,
    units.L2: memory.L2_THROUGHPUT,
    units.L1: memory.L1_THROUGHPUT,
    units.ISSUE: compute.ISSUE_THROUGHPUT,
    units.FP32: compute.FP32_THROUGHPUT,
    units.FP64: compute.FP64_THROUGHPUT,
    units.TENSOR: compute.TENSOR_THROUGHPUT,
    units.ALU: compute.ALU_THROUGHPUT,
    units.SFU: compute.SFU_THROUGHPUT,
    units.LSU: compute.LSU_THROUGHPUT,
}


class Codeless(Report):
    def __init__(self, **build):
        super().__init__("report")
        self._build = Build(**build)

    def build(self, launch):
        return self._build

    def code(self, launch):
        raise AssertionError("a built-in rule asked for code")


def assess(launch, **build):
    return BOOK.assess(Codeless(**build), launch, None)


def found(launch, rule, **build):
    return [finding for finding in assess(launch, **build).own if finding.rule == rule]


def only(launch, rule, **build):
    (finding,) = found(launch, rule, **build)
    return finding


def ladder_report(name):
    return str(ROOT / "tests/benchmarks/ladders/reports" / f"{name}.ncu-repz")


@cache
def launches(name):
    path = ladder_report(name) if name.removesuffix("-basic") in LADDERS else sample(name)
    return list(open_report(path).launches())


def kernel(report, name):
    return next(launch for launch in launches(report) if name in launch.full_name)


def rung(name, suffix=""):
    """A kernel of the ladders."""
    return next(each for report in LADDERS for each in launches(report + suffix) if each.function_name == name)


class _Altered(MetricTable):
    def __init__(self, original, values, instances):
        values = {getattr(key, "name", key): value for key, value in values.items()}
        metrics = {**original, **{name: Metric(name, value, "") for name, value in values.items()}}
        super().__init__(metric for metric in metrics.values() if metric.name not in values or metric.value is not None)
        self._original = original
        self._parts = {key.name: Instances(tuple(parts), tuple(parts.values())) for key, parts in instances.items()}

    def instances(self, name):
        if name not in self:
            return Instances()
        return self._parts.get(name) or self._original.instances(name)


def altered(launch, values):
    """A copy with other values, by quantity or name. None removes a metric, and a dict gives it those instances."""
    instances = {key: parts for key, parts in values.items() if isinstance(parts, dict)}
    totals = {key: sum(parts.values()) for key, parts in instances.items()}
    return replace(launch, metrics=_Altered(launch.metrics, {**values, **totals}, instances))


def made_up(busy=None, values=None, *, opcodes=None, stalls=None, grid=1000, block=256):
    """A launch of a millisecond on a Hopper of 100 SMs. `busy` is in percent, by unit."""
    busy = {units.DRAM: 0, **(busy or {})}
    metrics = {timing.DURATION: MILLISECOND, device.SM_COUNT: 100, **HOPPER}
    metrics |= {_THROUGHPUTS[unit]: pct for unit, pct in busy.items()}
    metrics[compute.COMPUTE_THROUGHPUT] = max(busy.get(pipe, 0) for pipe in units.PIPES)
    if opcodes:
        metrics |= {compute.INSTRUCTIONS_BY_VARIANT: opcodes, compute.INSTRUCTIONS: sum(opcodes.values())}
    if stalls:
        metrics |= {scheduler.stall_cycles(reason): n for reason, n in {"long_scoreboard": 0, **stalls}.items()}
    empty = Launch(0, "kernel", MetricTable(), grid=(grid, 1, 1), block=(block, 1, 1))
    return altered(empty, metrics | (values or {}))


def _accesses(actual, ideal, by_kind):
    types = {"load": code.READ, "store": code.WRITE, "atomic": 0}
    addresses = {kind: 16 * (1 + index) for index, kind in enumerate(types)}
    return {
        actual: {addresses[kind]: counts[0] for kind, counts in by_kind.items()},
        ideal: {addresses[kind]: counts[1] for kind, counts in by_kind.items()},
        code.ACCESS_TYPE: {addresses[kind]: number for kind, number in types.items()},
    }


def global_accesses(**by_kind):
    """The metrics of one instruction of each kind (load, store, atomic), given its actual and its ideal sectors."""
    metrics = _accesses(code.GLOBAL_SECTORS, code.IDEAL_GLOBAL_SECTORS, by_kind)
    asked = {memory.L1_SECTORS["global", kind]: by_kind[kind][0] for kind in ("load", "store") if kind in by_kind}
    return metrics | asked


def shared_accesses(**by_kind):
    """Likewise, given wavefronts."""
    return _accesses(code.SHARED_WAVEFRONTS, code.IDEAL_SHARED_WAVEFRONTS, by_kind)


def traffic(loaded, stored=0):
    """The metrics of sectors that pass through both L2 and DRAM."""
    sectors = {"load": loaded, "store": stored}
    return {level[kind]: n for level in (memory.L2_SECTORS, memory.DRAM_SECTORS) for kind, n in sectors.items()}


def waits_for_loads(times):
    """The metrics of one instruction that waits for a load so many times."""
    return {code.stall_samples("long_scoreboard"): {16: 1000}, code.EXECUTED: {16: times}}
