"""The strided copy moves 2**24 floats, a thread each, and each load touches a sector of its own."""

import math

import pytest
from runs import launch, recorded

from ncutui.analysis.kernel import traffic
from ncutui.analysis.kernel.memory_tables import dram_table, l1_table
from ncutui.model import Launch

THREADS = 2**24


def test_links_give_numbers_by_route():
    links = {link.route: link for link in traffic.links(recorded("zoo").rows[1].launch())}
    assert links[traffic.GLOBAL_LOAD].amount == THREADS // 32
    assert links[traffic.L2_WRITE].amount == 4 * THREADS
    assert traffic.busiest_link(links.values()).route == traffic.DRAM_READ


def test_a_rate_that_was_not_collected_follows_from_the_duration():
    copy = Launch(0, **launch("copy", 2000, metrics={"dram__bytes_read.sum": 1000}))
    (link,) = (link for link in traffic.links(copy) if link.amount is not None)
    assert (link.route, link.per_second, link.of_peak) == (traffic.DRAM_READ, pytest.approx(5e8), None)


def test_table_rows_name_their_figures():
    load = l1_table(recorded("zoo").rows[1].launch())["Global load"]
    assert (load.sectors.number, load.sectors_per_request.number, load.bytes.number) == (THREADS, 32, 32 * THREADS)


def test_a_failed_counter_spoils_a_total_and_a_missing_one_does_not():
    counters = {"dram__bytes_read.sum": 64, "dram__bytes_write.sum": math.nan, "dram__sectors_read.sum": 2}
    whole = dram_table(Launch(0, **launch("copy", 1, metrics=counters)))["Total"]
    assert math.isnan(whole.bytes.value)
    assert whole.sectors.value == 2
