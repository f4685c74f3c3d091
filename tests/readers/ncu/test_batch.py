"""Quantities that are read in one go, against the same read one by one."""

import pytest

from ncutui.analysis.engine.rulebook import RuleBook
from ncutui.metrics.catalogue import compute, launch, memory, timing
from ncutui.metrics.quantity import Quantity
from ncutui.readers import open_report
from support import sample

QUANTITIES = [
    each for module in (compute, launch, memory, timing) for each in vars(module).values() if isinstance(each, Quantity)
]


@pytest.mark.parametrize("name", ["zoo", "basic"])
def test_later_launches_give_their_own_values_for_what_earlier_ones_were_asked(name):
    launches = list(open_report(sample(name)).launches())
    assert len(launches) > 1
    for each in launches:
        assert [each.get(quantity) for quantity in QUANTITIES] == [one.read(each.metrics) for one in QUANTITIES]


def test_findings_do_not_depend_on_which_launches_were_read_before():
    def findings(order):
        report = open_report(sample("zoo"))
        return {each.id: RuleBook().assess(report, each, None).own for each in order(list(report.launches()))}

    assert findings(iter) == findings(reversed)
