"""Runs rules on a launch."""

from collections.abc import Iterator, Sequence
from graphlib import CycleError, TopologicalSorter
from importlib import import_module
from itertools import repeat
from operator import is_
from typing import NamedTuple

from ...code.disassembler import Disassembler
from ...errors import InputError
from ...metrics.catalogue.compute import INSTRUCTIONS_BY_VARIANT
from ...metrics.quantity import Quantity
from ...model import Contents, Finding, Kind, Launch, Report, Severity
from ..kernel.owner import is_library, owner_of_launch
from ..kernel.verdict import verdict
from ..rule import MetricKey, MissingMetrics, Rule, Subject
from ..sequence.dispatch import Dispatch
from ..sequence.program import Program
from .assessment import KEEP_THE_REPORT, Assessment, Skipped
from .faults import describe
from .sequence_rules import Advice, OnFailure, advise, in_running_order

_DESCRIPTIVE_RULES = ("compute-vs-memory", "unmeasured")


class _Plan(NamedTuple):
    rules: Sequence[Rule]
    skipped: tuple[Skipped, ...]
    kinds: frozenset[Kind]
    """Those that the rules look for."""


class RuleBook:
    """The built-in rules, with any of the user's."""

    def __init__(self, user_rules: Sequence[Rule] = ()) -> None:
        # The built-in rules lie outside this package, as the user's do, and use the same interface.
        built_in = import_module("ncutui.rules")
        self.rules = _parents_first([*built_in.RULES, *user_rules])
        self.sequence_rules = in_running_order(built_in.SEQUENCE_RULES)
        self._about_code = {rule.name for rule in built_in.RULES if _is_about_code(rule)}
        self.has_user_rules = bool(user_rules)
        self._required = list({metric: None for rule in self.rules for metric in rule.requires})
        self._plans: dict[tuple[bool, ...], _Plan] = {}

    def assess(
        self, report: Report, launch: Launch, disassembler: Disassembler, *, with_remarks: bool = True
    ) -> Assessment:
        subject = Subject(report, launch, disassembler)
        findings: list[Finding] = []
        failures: list[Finding] = []
        owner = owner_of_launch(report, launch)
        plan = self._plan(subject, of_library=is_library(owner))
        skipped = plan.skipped
        checked_kinds = plan.kinds
        for rule in plan.rules:
            if rule.is_remark and not with_remarks:
                continue
            subject.rule = rule
            try:
                findings += list(rule.check(subject) or ())  # All of them, or none.
            except MissingMetrics as error:
                skipped += (_skipped(rule, error.args),)
                checked_kinds -= {rule.kind}
            except (Exception, SystemExit) as error:
                failure = subject.finding(f"Rule {rule.name} failed", describe(error), Severity.ERROR, kind=Kind.OTHER)
                failures.append(failure)
                checked_kinds -= {rule.kind}
        if skipped and not _can_collect_more(report, launch):
            skipped = ()
        return Assessment(
            launch,
            own=(*findings, *failures),
            skipped=skipped,
            verdict=verdict(subject.kernel),
            own_markers=tuple(subject.markers),
            failures=tuple(failures),
            is_modelled=bool(subject.kernel.utilisation and launch.duration_ns) and not subject.build.is_debug,
            floor=subject.prospects.floor,
            checked_kinds=checked_kinds,
            owner=owner,
        )

    def advise(self, report: Report, launches: Sequence[Dispatch], on_failure: OnFailure) -> Iterator[Advice]:
        """Yield what the sequence rules say of a report's launches, which are given in order."""
        return advise(self.sequence_rules, Program(report, launches), on_failure)

    def _plan(self, subject: Subject, *, of_library: bool) -> _Plan:
        """Return which rules can run on a launch. That is the same for all launches with the same metrics."""
        launch = subject.launch
        is_kernel = launch.kind == "kernel"
        has_only_totals = bool(launch.get(INSTRUCTIONS_BY_VARIANT)) and not subject.kernel.mix
        lacking = map(is_, map(launch.get, self._required), repeat(None))
        key = (is_kernel, of_library, has_only_totals, *lacking)
        if key not in self._plans:
            suited = [rule for rule in self.rules if is_kernel or not rule.kernels_only]
            if of_library:
                suited = [rule for rule in suited if rule.name not in self._about_code]
            self._plans[key] = _plan_for(launch, suited, has_only_totals=has_only_totals)
        return self._plans[key]


def _plan_for(launch: Launch, rules: Sequence[Rule], *, has_only_totals: bool) -> _Plan:
    able = []
    skipped = []
    for rule in rules:
        if None in map(launch.get, rule.requires):
            skipped.append(_skipped(rule))
        elif has_only_totals and INSTRUCTIONS_BY_VARIANT in rule.requires:
            skipped.append(Skipped(rule.name, KEEP_THE_REPORT))
        else:
            able.append(rule)
    kinds = frozenset(rule.kind for rule in able) - {Kind.OTHER}
    return _Plan(able, tuple(skipped), kinds)


def _is_about_code(rule: Rule) -> bool:
    """Return whether acting on a rule's findings means editing the kernel."""
    return rule.kind not in (Kind.FLOOR, Kind.CAPTURE, Kind.DEBUG_BUILD) and rule.name not in _DESCRIPTIVE_RULES


def _can_collect_more(report: Report, launch: Launch) -> bool:
    """Return whether another ncu option would give the metrics that a rule lacks."""
    return Contents.COUNTERS in report.contents and not launch.is_unmeasured


def _skipped(rule: Rule, undeclared: Sequence[MetricKey] = ()) -> Skipped:
    if rule.ncu_option:
        return Skipped(rule.name, rule.ncu_option)
    wanted = [*rule.requires, *undeclared, *rule.optional]
    names = [metric.name if isinstance(metric, Quantity) else metric for metric in wanted]
    return Skipped(rule.name, "--metrics " + ",".join(dict.fromkeys(names)))


def _parents_first(rules: Sequence[Rule]) -> list[Rule]:
    by_name: dict[str, Rule] = {}
    for rule in rules:
        if rule.name in by_name:
            raise InputError(f"two rules are called {rule.name}; rename one")
        by_name[rule.name] = rule
    parents = {rule.name: rule.parents for rule in rules}
    try:
        names = list(TopologicalSorter(parents).static_order())
    except CycleError as error:
        raise InputError(f"rules are each other's parents: {' -> '.join(error.args[1])}") from error
    return [by_name[name] for name in names if name in by_name]
