"""Runs the rules that see many launches at once, and makes findings of what they propose."""

import re
from collections.abc import Callable, Iterator, Sequence
from graphlib import TopologicalSorter
from typing import NamedTuple

from ...model import Finding, Severity
from ..rule import WORTH_FIXING_PCT
from ..sequence.dispatch import time_of
from ..sequence.places import place_of, span_of
from ..sequence.program import Program
from ..sequence.rule import Proposal, SequenceRule
from .faults import describe

OnFailure = Callable[[str, str], object]
"""Hears the name of a rule that raised, and why."""

_LINK_START = re.compile(r"@(?=\w+:)")


class Advice(NamedTuple):
    """A sequence rule's finding, which all of its launches share."""

    finding: Finding
    place: str
    """The module or function to make the fix in, if the report tells."""
    base_ns: float
    """The time that its gain is a percentage of."""
    saves_idle_time: bool = False
    """If so, its launch only shows where the GPU was idle, and gets no shorter."""

    @property
    def saved_ns(self) -> float:
        return self.finding.saved_ns or 0

    @property
    def fix(self) -> tuple[str, str]:
        """Its title and place, which are the same for all advice that one change follows."""
        return self.finding.title, self.place


def in_running_order(rules: Sequence[SequenceRule]) -> list[SequenceRule]:
    by_name = {rule.name: rule for rule in rules}
    names = TopologicalSorter({rule.name: rule.after for rule in rules}).static_order()
    return [by_name[name] for name in names]


def advise(rules: Sequence[SequenceRule], program: Program, on_failure: OnFailure) -> Iterator[Advice]:
    """Yield the advice that is worth acting on. No launch's time counts in two pieces of it."""
    for rule in rules:
        try:
            proposals = list(rule.check(program))
        except Exception as error:  # The other rules, and the rows, are still worth having.
            on_failure(rule.name, describe(error))
            continue
        for proposal in proposals:
            base_ns = proposal.elapsed_ns or time_of(proposal.launches)
            if not proposal.launches or not base_ns or 100 * proposal.saving.likely < WORTH_FIXING_PCT * base_ns:
                continue
            advice = _advice(rule, proposal, base_ns)
            if not advice.saves_idle_time:
                program.taken.update(advice.finding.launches)
            yield advice


def _advice(rule: SequenceRule, proposal: Proposal, base_ns: float) -> Advice:
    ids = tuple([launch.id for launch in proposal.launches])
    saves_idle_time = proposal.elapsed_ns is not None
    place = proposal.place if saves_idle_time else place_of(proposal.launches)
    likely_pct, low_pct, high_pct = (100 * saved / base_ns for saved in proposal.saving)
    finding = Finding(
        "ncutui",
        rule.name,
        proposal.title,
        Severity.OPTIMIZATION,
        _LINK_START.sub("@ ", _whereabouts(ids, place) + proposal.message),  # It quotes names from the report.
        likely_gain_pct=likely_pct,
        likely_reason=proposal.reason,
        kind=rule.kind,
        likely_gain_low_pct=low_pct,
        likely_gain_high_pct=high_pct,
        launches=ids,
        saved_ns=proposal.saving.likely,
    )
    return Advice(finding, place, base_ns, saves_idle_time)


def _whereabouts(ids: Sequence[int], place: str) -> str:
    """Return a sentence that says which launches a message is about."""
    if len(ids) == 1:
        return f"In {place}. " if place else ""
    launches = f"{len(ids):,} launches, {span_of(ids)}"
    return f"{launches}, in {place}. " if place else f"{launches}. "
