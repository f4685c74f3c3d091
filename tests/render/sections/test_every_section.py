"""What holds for every section, whatever is in it."""

import dataclasses
import itertools
import math
import random
import re

import pytest

from ncutui.model import Instances, Metric, MetricTable
from ncutui.readers import open_report
from ncutui.render.ascii import to_ascii
from ncutui.render.documents import markdown, page_rows
from ncutui.render.layout import lay_out
from ncutui.render.page import Grid
from ncutui.render.sections import report_roofline, section_page
from support import corpus, only, sample

WIDTHS = (48, 80, 120, 200)
OWN = [pytest.param(sample(name), id=name) for name in ("zoo", "basic", "triton", "range", "graph", "crash")]


def check(page, widths):
    figures = {
        str(cell)
        for block in page
        if isinstance(block, Grid)
        for row in block.rows
        for cell, side in zip(row, block.align, strict=True)
        if side == "r" and re.fullmatch(r"[-\d,.]{1,26}( ?\S{1,5})?", str(cell))
    }
    assert page
    for width in widths:
        lines = [line.text for line in lay_out(page, width)]
        assert [line.plain for line in lines if line.cell_len > width] == []
        text = "\n".join(line.plain for line in lines)
        assert width < 48 or [figure for figure in figures if figure not in text] == []
        assert to_ascii(text).count("?") == text.count("?")


@pytest.mark.parametrize("path", OWN + corpus("h200/*.ncu-rep*", "public/*", "odd/nan-*", "odd/odd-*", "exports/d*"))
def test_fits_with_no_number_clipped_and_no_item_dropped(path):
    launches = list(itertools.islice(open_report(path).launches(), 2))
    for launch, baseline in ((launches[0], None), (launches[-1], launches[0])):
        for section in launch.sections:
            page = section_page(launch, section, only(baseline))
            check(page, WIDTHS)
            assert markdown(page)
            text = " ".join(line.text.plain for line in lay_out(page, 200))
            assert "no data for this section's curves" in text or all(item.label in text for item in section.body)
    check(report_roofline((launch.function_name, launch) for launch in launches), WIDTHS)


@pytest.mark.parametrize("seed", range(12))
def test_survives_any_values(recorded, seed):
    chance = random.Random(seed)
    odd = [math.nan, math.inf, -math.inf, 0, -1, -2.5e9, 1e-300, 1e300, 2**64 - 1, None, "n/a"]
    share = (0.02, 0.3, 1)[seed % 3]
    choices = odd if seed < 9 else [[math.nan], [0], [-1]][seed - 9]
    share = share if seed < 9 else 1

    def spoilt(value):
        return chance.choice(choices) if chance.random() < share and not isinstance(value, str) else value

    def damaged(launch):
        kept = [metric for metric in launch.metrics.values() if seed >= 9 or chance.random() > share / 5]
        parts = {metric.name: launch.metrics.instances(metric.name) for metric in kept}
        instances = {
            name: Instances(tuple(map(spoilt, keys)) if seed % 2 else keys, tuple(map(spoilt, values)))
            for name, (keys, values) in parts.items()
            if keys
        }
        metrics = [Metric(name, spoilt(value), unit) for name, value, unit in kept]
        return dataclasses.replace(launch, metrics=MetricTable(metrics, instances))

    launch = damaged(recorded("triton", 0) if seed % 2 else recorded("zoo", 6))
    baseline = (None, launch, recorded("zoo", 2), recorded("basic", 0))[seed % 4]
    widths = (chance.randrange(12, 48), chance.randrange(48, 200))
    for section in launch.sections:
        page = section_page(launch, section, only(baseline))
        check(page, widths)
        assert list(page_rows(page))
    check(report_roofline([("damaged", launch), ("whole", recorded("zoo", 2))]), widths)


def test_failed_counters_are_never_zero(recorded):
    whole = recorded("zoo", 6)
    failed = [
        metric._replace(value=math.nan) if not isinstance(metric.value, str) else metric
        for metric in whole.metrics.values()
    ]
    launch = dataclasses.replace(whole, metrics=MetricTable(failed))
    for section in launch.sections:
        text = "\n".join(line.text.plain for line in lay_out(section_page(launch, section), 200))
        text = re.sub(r"(?m)^ +0 +\d+$", "", text)  # A bar chart's scale.
        assert not re.search(r"(?<!\S)0(\.0+)?%?(?!\S)|[Zz]ero|█", text), text
