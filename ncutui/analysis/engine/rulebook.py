"""Runs rules on a launch."""

from collections.abc import Callable, Sequence
from graphlib import CycleError, TopologicalSorter
from importlib import import_module

from ...code.disassembler import Disassembly
from ...errors import InputError
from ...model import Code, Finding, Launch, Severity
from ..kernel.verdict import verdict
from ..rule import MissingMetrics, Rule, Subject
from .assessment import Assessment, Skipped
from .user_rules import describe, load_rules


class RuleBook:
    """The built-in rules, and those in the user's files and folders as they are now."""

    def __init__(self, paths: Sequence[str] = ()) -> None:
        self.paths = tuple(paths)
        self.rules = _parents_first([*import_module("ncutui.rules").RULES, *load_rules(self.paths)])

    def assess(self, launch: Launch, code: Callable[[], Code], disassembly: Callable[[], Disassembly]) -> Assessment:
        subject = Subject(launch, code, disassembly)
        findings: list[Finding] = []
        failures: list[Finding] = []
        skipped: list[Skipped] = []
        number = subject.get
        for rule in self.rules:
            if rule.kernels_only and launch.kind != "kernel":
                continue
            if missing := [name for name in rule.requires if number(name) is None]:
                skipped.append(_skipped(rule, tuple(missing)))
                continue
            subject.rule = rule
            try:
                findings += list(rule.check(subject) or ())  # All of them, or none.
            except MissingMetrics as error:
                skipped.append(_skipped(rule, error.args))
            except (Exception, SystemExit) as error:
                failures.append(subject.finding(f"Rule {rule.name} failed", describe(error), Severity.ERROR))
        phrase = verdict(launch, subject.memory_load)
        return Assessment(
            launch, (*findings, *failures), tuple(skipped), phrase, tuple(subject.markers), tuple(failures)
        )


def _skipped(rule: Rule, missing: tuple[str, ...]) -> Skipped:
    option = rule.ncu_option or "--metrics " + ",".join(dict.fromkeys([*rule.requires, *missing, *rule.optional]))
    return Skipped(rule.name, missing, option)


def _parents_first(rules: Sequence[Rule]) -> list[Rule]:
    by_name: dict[str, Rule] = {}
    for rule in rules:
        if by_name.setdefault(rule.name, rule) is not rule:
            raise InputError(f"two rules are called {rule.name}; rename one")
    try:
        names = list(TopologicalSorter({rule.name: rule.parents for rule in rules}).static_order())
    except CycleError as error:
        raise InputError(f"rules are each other's parents: {' -> '.join(error.args[1])}") from error
    return [by_name[name] for name in names if name in by_name]
