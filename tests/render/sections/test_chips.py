"""Blackwell spells some counters otherwise. Under its spellings, a Hopper launch must show the same figures."""

import dataclasses
import re

import pytest

from ncutui.model import MetricTable

CHART, TABLES = "MemoryWorkloadAnalysis_Chart", "MemoryWorkloadAnalysis_Tables"
SYSTEM_L2 = {r"^lts__(t_sectors(_srcunit_tex|_srcunit_gcc)?_aperture_(sysmem|peer))": r"syslts__\1"}
SPELLINGS = {"10.0": SYSTEM_L2, "12.0": SYSTEM_L2 | {r"^dram__(bytes|sectors)_(read|write)": r"dram__\1_op_\2"}}
OFF_GPU_SECTORS = {
    "lts__t_sectors_srcunit_tex_aperture_sysmem_op_read_lookup_miss.sum": 3_000,
    "lts__t_sectors_srcunit_tex_aperture_peer_op_write.sum": 2_000,
    "lts__t_sectors_aperture_sysmem_lookup_miss.sum": 3_300,
}


def altered(launch, spellings):
    """A copy that also reads system memory and writes to a peer's, with its counters renamed."""
    assert all(name in launch.metrics for name in OFF_GPU_SECTORS)
    metrics = []
    for metric in launch.metrics.values():
        name = metric.name
        for usual, own in spellings.items():
            name = re.sub(usual, own, name)
        metrics.append(metric._replace(name=name, value=OFF_GPU_SECTORS.get(metric.name, metric.value)))
    return dataclasses.replace(launch, metrics=MetricTable(metrics))


@pytest.mark.parametrize("capability", SPELLINGS)
@pytest.mark.parametrize("section", [CHART, TABLES])
def test_memory_sections_are_the_same_under_other_spellings(recorded, shown, capability, section):
    hopper, blackwell = (altered(recorded("zoo", 1), spellings) for spellings in ({}, SPELLINGS[capability]))
    assert OFF_GPU_SECTORS.keys().isdisjoint(blackwell.metrics)
    assert shown(blackwell, section, 200) == shown(hopper, section, 200)


def test_the_figures_are_those_of_the_renamed_counters(recorded, shown):
    launch = altered(recorded("zoo", 1), SPELLINGS["12.0"])
    assert "dram__bytes_read.sum" not in launch.metrics

    chart = " ".join(shown(launch, CHART, 200))
    assert f"{launch.metrics.number('dram__bytes_op_read.sum') / 1e9:.2f} GB" in chart
    assert all(part in chart for part in ("Busiest link: DRAM → L2", "System", "96.0 KB", "Peer", "64.0 KB"))

    rows = {re.split("  +", line)[0]: line.split() for line in reversed(shown(launch, TABLES, 200))}
    assert rows["Write"][1] == f"{launch.metrics.number('dram__sectors_op_write.sum'):,.0f}"
    assert rows["L1 load"][-1] == "3,000"
    assert rows["GPU total"][-1] == "3,300"


def test_a_baseline_from_another_chip_is_compared(recorded, shown):
    hopper, blackwell = (altered(recorded("zoo", 1), spellings) for spellings in ({}, SPELLINGS["12.0"]))
    for section in (CHART, TABLES):
        assert shown(blackwell, section, 200, hopper) == shown(hopper, section, 200, hopper)
