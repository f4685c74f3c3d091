"""The advice against what fixes gained on a GPU. tests/benchmarks/advice.py prints the same scores."""

import pytest
from advising import assess, rung
from benchmarks import advice

from support import CORPUS, needs_corpus, needs_ncu_report

SETS = advice.available_sets()


def steps(name):
    if name not in SETS:
        pytest.skip("needs NCUTUI_CORPUS or NCUTUI_NCU")
    return SETS[name]()


def totals(name):
    """Without lines, which take a disassembly of each kernel."""
    return advice.totals([advice.score(step._replace(lines=())) for step in steps(name)])


@pytest.mark.parametrize("name", ["simulation", "learning", "signals", "corpus-ladders"])
def test_the_advice_leads_up_the_ladders(name):
    result = totals(name)
    assert result.found >= 0.85
    assert result.error <= 12
    assert result.in_range >= 0.8
    assert result.width <= 30


def test_the_advice_leads_up_the_textbook_s_ladders():
    result = totals("textbook")
    assert result.found >= 0.85
    assert result.error <= 12


@needs_ncu_report
@pytest.mark.parametrize("name", ["simulation", "corpus-ladders"])
def test_findings_are_at_the_lines_that_the_fix_changed(name):
    assert advice.totals([advice.score(step) for step in steps(name)]).found >= 0.85


@pytest.mark.parametrize("name", ["pairs", "corpus-pairs", "ncu-samples"])
def test_likely_gains_come_true_for_single_faults(name):
    assert totals(name).error <= 5


@pytest.mark.parametrize("name", ["adam_quads", "gradnorm_blocks", "dot_float4", "energy_aos"])
def test_kernels_at_dram_s_bandwidth_are_promised_nothing(name):
    assert assess(rung(name)).potential().likely_gain_pct == 0


@needs_corpus
def test_the_healthy_kernels_of_the_corpus_are_promised_nothing():
    kernels = advice.kernels(CORPUS / "ladders/ladders.ncu-rep")
    for name in (CORPUS / "ladders/healthy.txt").read_text().split():
        assert kernels[name].row.likely_gain_pct <= 10, name


@needs_corpus
def test_library_gemms_are_promised_only_what_their_idle_sms_would_do():
    gemms = [
        row for row in advice.snapshot(CORPUS / "h200/torch-block.ncu-rep").summary.rows if "nvjet" in row.full_name
    ]
    assert len(gemms) == 11
    for row in gemms:
        x, y, z = row.grid
        assert (row.likely_gain_pct or 0) <= max(10, 100 * (1 - x * y * z / 132)), row.id
        assert not row.verdict.startswith("latency")


@needs_corpus
@needs_ncu_report
def test_a_stall_leads_to_the_instruction_with_most_samples_of_that_reason():
    """ncu marks 0xab0, which has most samples of all reasons together."""
    opened = advice.snapshot(CORPUS / "h200/torch-block.ncu-rep")
    row = opened.summary.rows[10]
    locations = opened.inspector.locations(row, opened.inspector.assessment(row))
    assert [place.offset for finding, place in locations.items() if finding.stall == "long_scoreboard"] == [0x4670]
