import math

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ncutui.model import DURATION_METRIC
from ncutui.render.change import change_text

OCCUPANCY = "sm__warps_active.avg.pct_of_peak_sustained_active"


@pytest.mark.parametrize(
    ("name", "before", "after", "text"),
    [
        (DURATION_METRIC, 200, 50, "✓ -75.0%"),
        (DURATION_METRIC, 200, 250, "✗ +25.0%"),
        (DURATION_METRIC, 10, 123, "✗ ×12.3"),
        (DURATION_METRIC, 1000, 1005, "+0.5%"),
        (DURATION_METRIC, 1e6, 1e6 + 1, "≈"),
        (DURATION_METRIC, 1e6, 1, "✓ -99.9%"),
        (DURATION_METRIC, 5, 5.0, "="),
        (DURATION_METRIC, 0, 0, "="),
        (DURATION_METRIC, 0, 5, "✗ from 0"),
        (DURATION_METRIC, 5, 0, "✓ -100%"),
        (DURATION_METRIC, None, 5, "–"),
        (DURATION_METRIC, math.nan, math.nan, "–"),
        (DURATION_METRIC, 5, "n/a", "–"),
        (OCCUPANCY, 25, 50, "✓ +25.0 pp"),
        ("unheard__of", 2, 3, "+50.0%"),
        ("unheard__of", -2, -1, "+1"),
        ("launch__func_cache_config", "a", "[/b]", "changed"),
        ("launch__func_cache_config", "a", "a", "="),
    ],
)
def test_change(name, before, after, text):
    assert change_text(name, before, after).plain == text


@pytest.mark.parametrize(
    ("name", "mark"),
    [
        ("gpc__cycles_elapsed.max", "✗"),
        ("proton__cycles.sum", "✗"),
        ("dram__bytes_read.sum", "✗"),
        ("smsp__inst_executed.sum", "✗"),
        ("l1tex__data_bank_conflicts_pipe_lsu_mem_shared.sum", "✗"),
        ("smsp__average_warps_issue_stalled_barrier_per_issue_active.ratio", "✗"),
        ("smsp__issue_inst0.avg.pct_of_peak_sustained_active", "✗"),
        ("sm__inst_executed.avg.per_cycle_active", "✓"),
        ("smsp__thread_inst_executed_per_inst_executed.ratio", "✓"),
        ("lts__t_sector_hit_rate.pct", "✓"),
        ("dram__bytes.sum.per_second", "✓"),
        ("gpc__cycles_elapsed.avg.per_second", "+"),
        ("dram__bytes.sum.peak_sustained", "+"),
        ("l1tex__throughput.avg.pct_of_peak_sustained_active", "+"),
        ("smsp__average_warps_issue_stalled_not_selected_per_issue_active.ratio", "+"),
        ("launch__registers_per_thread", "+"),
    ],
)
def test_a_rise_is_judged_only_where_that_is_known(name, mark):
    assert change_text(name, 10, 20).plain[0] == mark


VALUES = st.none() | st.floats() | st.integers(-(2**63), 2**64) | st.text(max_size=20)


@settings(derandomize=True, max_examples=300, database=None, deadline=None)
@given(st.sampled_from([DURATION_METRIC, OCCUPANCY]), VALUES, VALUES)
def test_any_change_is_compact(name, before, after):
    assert 0 < change_text(name, before, after).cell_len <= 12
