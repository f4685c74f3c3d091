"""Guesses from the few counters of ncu's default set."""

import pytest
from advising import found, kernel, made_up, only

from ncutui.analysis.kernel.units import ALU, DRAM, FP32, ISSUE, L1, L2, LSU, TENSOR
from ncutui.metrics.catalogue.launch import ACHIEVED_OCCUPANCY, STATIC_SHARED_MEMORY
from ncutui.model import Kind

IDLE = {DRAM: 5, L2: 5, L1: 5, LSU: 5, ISSUE: 5}
SHARED = {STATIC_SHARED_MEMORY: 4096}
FULL = {ACHIEVED_OCCUPANCY: 80}


@pytest.mark.parametrize(
    ("busy", "values", "kind"),
    [
        ({L1: 90, LSU: 20}, {}, Kind.COALESCING),
        ({L1: 90, LSU: 20}, SHARED, Kind.BANK_CONFLICTS),
        ({L1: 90, LSU: 20, L2: 70}, SHARED, Kind.COALESCING),
        ({L1: 90, LSU: 25}, {}, None),  # Accesses of 16 bytes a thread take four cycles each.
        ({L1: 55}, {}, None),
        ({L1: 90, LSU: 20, TENSOR: 30}, {}, None),
        ({L2: 90, DRAM: 25}, {}, Kind.COALESCING),
        ({L2: 90, DRAM: 35}, {}, None),
        ({L2: 90, DRAM: 25, LSU: 15}, {}, None),
        ({L1: 90, LSU: 90, FP32: 20, ALU: 10}, {}, Kind.REUSE),
        ({L1: 90, LSU: 90, FP32: 10, ALU: 20}, {}, None),
        ({L1: 90, LSU: 90, FP32: 20, DRAM: 50}, {}, None),
        ({DRAM: 40}, FULL, Kind.VECTORIZE),
        ({DRAM: 40}, {ACHIEVED_OCCUPANCY: 50}, None),
        ({DRAM: 40, ISSUE: 65}, FULL, None),
        ({DRAM: 5}, FULL, None),
    ],
)
def test_a_pattern_of_busy_units_names_a_suspect(busy, values, kind):
    findings = found(made_up(IDLE | busy, values), "suspects")
    assert [finding.kind for finding in findings] == ([kind] if kind else [])
    assert all("--set full" in finding.message for finding in findings)


def test_nothing_is_guessed_where_opcodes_were_counted():
    assert not found(made_up(IDLE | {L1: 90, LSU: 20}, opcodes={"LDG": 1000}), "suspects")


@pytest.mark.parametrize(("name", "kind"), [("transpose", Kind.BANK_CONFLICTS), ("fill", Kind.VECTORIZE)])
def test_the_guesses_fit_real_kernels(name, kind):
    assert only(kernel("basic", name), "suspects").kind is kind
