"""The copies move 2**24 floats, a thread each, so most figures follow from arithmetic."""

import re

import pytest

from ncutui.model.section import BuiltIn
from ncutui.render.page import Drawing, Grid, Heading

CHART, TABLES = "MemoryWorkloadAnalysis_Chart", "MemoryWorkloadAnalysis_Tables"
THREADS = 2**24
WARPS = THREADS // 32
OF_PEAK = ".pct_of_peak_sustained_elapsed"


def amounts(page):
    drawing = next(block for block in page if isinstance(block, Drawing))
    return {row[0]: float(row[1].replace(",", "")) for row in drawing.data.rows}


def table(page, title):
    grid = page[page.index(Heading(title)) + 1]
    assert isinstance(grid, Grid)
    return {str(row[0]): dict(zip(grid.headers[1:], map(str, row[1:]), strict=True)) for row in grid.rows}


@pytest.mark.parametrize(("launch_id", "bytes_per_thread"), [(0, 4), (1, 32)])
def test_links_carry_what_the_kernel_moves(recorded, page, launch_id, bytes_per_thread):
    launch = recorded("zoo", launch_id)
    links = amounts(page(launch, CHART))
    assert links["L1/TEX → Kernel: Global load"] == links["Kernel → L1/TEX: Global store"] == WARPS
    assert links["L2 → L1/TEX: Read"] == pytest.approx(THREADS * bytes_per_thread, rel=0.001)
    assert links["L1/TEX → L2: Write"] == THREADS * 4
    assert links["DRAM → L2: Read"] == 32 * launch.metrics.number("dram__sectors_read.sum")


@pytest.mark.parametrize(("width", "heavy"), [(48, "┃"), (80, "━"), (200, "━")])
def test_the_busiest_link_stands_out_without_colour(recorded, shown, width, heavy):
    launch = recorded("zoo", 1)
    number, lines = launch.metrics.number, shown(launch, CHART, width)
    text, share = " ".join(lines), f"{number('dram__bytes_read.sum' + OF_PEAK):.0f}%"
    assert f"Busiest link: DRAM → L2 (read), at {share}" in text
    (marked,) = (line for line in lines if heavy in line)
    assert (f"{number('dram__bytes_read.sum') / 1e9:.2f} GB" if width == 48 else share) in marked
    assert f"hit {100 * number('lts__t_sectors_lookup_hit.sum') / number('lts__t_sectors.sum'):.0f}%" in text


def test_the_chart_shows_the_baseline(recorded, shown):
    for width in (48, 120):
        assert "was 537 MB" in "".join(shown(recorded("zoo", 0), CHART, width, recorded("zoo", 1)))


def test_other_memories_and_async_copies_get_links_of_their_own(invented, page, shown):
    values = {
        "l1tex__m_xbar2l1tex_read_bytes.sum": 1000,
        "l1tex__m_xbar2l1tex_read_bytes.sum" + OF_PEAK: 50,
        "l1tex__m_xbar2l1tex_read_bytes_mem_global_op_tma_ld.sum": 800,
        "lts__t_sectors_srcunit_tex_aperture_sysmem_op_read_lookup_miss.sum": 3,
        "lts__t_sectors_srcunit_tex_aperture_peer_op_write.sum": 2,
    }
    launch = invented(BuiltIn("memory_chart", ""), values=values)
    for width in (48, 120):
        text = " ".join(shown(launch, "Custom", width))
        assert all(part in text for part in ("200 B", "800 B", "96 B", "64 B", "System", "Peer"))
        assert "L2 → Shared (async read), at 40%" in text


def test_the_l1_and_l2_tables_show_a_strided_load(recorded, page):
    tables = page(recorded("zoo", 1), TABLES)
    l1, l2 = table(tables, "L1/TEX Cache"), table(tables, "L2 Cache")
    load = l1["Global load"]
    assert [load[name] for name in ("Requests", "Sectors", "Sectors /req")] == [f"{WARPS:,}", f"{THREADS:,}", "32"]
    assert l1["Global store"]["Sectors /req"] == "4"
    assert l1["Total"]["Bytes"] == f"{THREADS * 36 / 1e6:.2f} MB"
    assert l2["L1 store"]["Bytes"] == f"{THREADS * 4 / 1e6:.2f} MB"


def test_hit_rates_equal_the_profilers_own(recorded, page):
    launch = recorded("zoo", 7)
    l1 = table(page(launch, TABLES), "L1/TEX Cache")
    for label, name in (
        ("Local load", "l1tex__t_sector_pipe_lsu_mem_local_op_ld_hit_rate.pct"),
        ("Total", "l1tex__t_sector_hit_rate.pct"),
    ):
        assert float(l1[label]["Hit rate"][:-1]) == pytest.approx(launch.metrics.number(name), abs=0.01)


def test_the_shared_table_shows_bank_conflicts(recorded, page):
    """Reading a column of an unpadded 32 by 32 tile takes 32 wavefronts where one would do."""
    load = table(page(recorded("zoo", 3), TABLES), "Shared Memory")["Load"]
    counts = [int(re.sub(",", "", load[name])) for name in ("Instr.", "Wavefronts", "Bank conflicts")]
    assert counts == pytest.approx([WARPS, 32 * WARPS, 31 * WARPS], rel=0.01)


def test_dram_totals_add_up(recorded, page):
    launch = recorded("zoo", 1)
    whole = table(page(launch, TABLES), "Device Memory")["Total"]
    assert whole["Throughput"] == f"{launch.metrics.number('dram__bytes.sum.per_second') / 1e12:.2f} TB/s"
