"""A section against several baselines."""

from ncutui.analysis.compare.baselines import Baselines
from ncutui.model import MetricRef
from ncutui.model.section import Axis, BarChart
from ncutui.render.layout import lay_out
from ncutui.render.sections import section_page

NAME = "smsp__inst_executed.sum"


def words(launch, section, baselines):
    return [line.text.plain.split() for line in lay_out(section_page(launch, section, baselines), 100)]


def test_tables_and_bars_show_each_and_the_change_from_the_step_before(invented):
    refs = (MetricRef(NAME, "Work"),)
    a, b, now = (invented(BarChart("", refs, Axis()), header=refs, values={NAME: count}) for count in (800, 400, 100))
    header, row, _, _, bar_a, bar_b, *_ = words(now, now.sections[0], Baselines({"A": a, "B": b}, "B"))
    assert header == ["Metric", "Value", "vs", "B", "A", "B"]
    assert row[-5:] == ["100", "✓", "-75.0%", "800", "400"]
    assert (bar_a[:2], bar_b[:4]) == (["A", "800"], ["✓", "-75.0%", "B", "400"])

    header, *_ = words(a, a.sections[0], Baselines({"B": b}, own_letter="A"))
    assert header == ["Metric", "Value", "B"]


def test_every_section_fits_and_the_roofline_has_their_letters(recorded):
    launch = recorded("zoo", 6)
    baselines = Baselines({"A": recorded("zoo", 5), "B": recorded("basic", 0), "D": recorded("zoo", 7)}, "B", "C")
    for section in launch.sections:
        for width in (30, 52, 110):
            assert all(line.text.cell_len <= width for line in lay_out(section_page(launch, section, baselines), width))
    (roofline,) = [section for section in launch.sections if section.id == "SpeedOfLight_RooflineChart"]
    plot = "".join(
        word for line in words(launch, roofline, Baselines({"A": launch, "B": launch}, "B"))[:30] for word in line
    )
    assert "B" in plot.partition("FLOP/byte")[0].replace("TB/s", "")
