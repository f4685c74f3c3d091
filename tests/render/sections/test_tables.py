import math
import re

from ncutui.model import Instruction, Launch, Metric, MetricRef, MetricTable, Section
from ncutui.model.section import BuiltIn, Ordering, SuffixTable, Table
from ncutui.render.layout import lay_out
from ncutui.render.page import ToCode, ToMetric
from ncutui.render.sections import outline, section_page

DURATION_METRIC = MetricRef("gpu__time_duration.sum", "Duration", description="How long it ran.")


def words(lines):
    return [line.split() for line in lines]


def test_a_header_row_has_label_value_and_scaled_unit(invented, page):
    launch = invented(header=[DURATION_METRIC], values={DURATION_METRIC.name: 296_224})
    (line,) = lay_out(page(launch, "Custom"), 80)
    assert line.text.plain.split() == ["Duration", "296.22", "µs"]
    assert line.target == ToMetric(DURATION_METRIC.name, "How long it ran.")


def test_the_baseline_has_its_own_scale(invented, shown):
    after, before = (
        invented(header=[DURATION_METRIC], values={DURATION_METRIC.name: ns}) for ns in (500_000, 2_000_000)
    )
    assert words(shown(after, "Custom", baseline=before))[1] == ["Duration", "500", "µs", "2", "ms", "✓", "-75.0%"]


def test_an_export_decides_its_own_units():
    launch = Launch(0, "kernel", MetricTable([Metric("Memory Throughput", 3.5e12, "byte/s")]))
    page = section_page(launch, Section("Memory", "Memory", (MetricRef("Memory Throughput"),)))
    assert lay_out(page, 80)[0].text.plain.split() == ["Memory", "Throughput", "3.50", "TB/s"]


def test_a_missing_metric_is_shown_unless_it_is_optional(invented, shown):
    launch = invented(header=[MetricRef("wanted"), MetricRef("only_for_ranges", optional=True)])
    assert words(shown(launch, "Custom")) == [["wanted", "–", "not", "collected"]]


def test_a_range_omits_what_is_collected_only_for_kernels(recorded, shown):
    assert "Branch Efficiency" in "".join(shown(recorded("zoo", 0), "SourceCounters"))
    assert "Branch Efficiency" not in "".join(shown(recorded("range", 0), "SourceCounters"))


def test_a_range_tells_its_kernels_apart(recorded, shown):
    launch = recorded("range", 0)
    assert ["Grid", "Size", f"{2**24 // 256:,}", f"{2**24 // 1024:,}"] in words(shown(launch, "LaunchStats"))
    assert {line[:4] for line in shown(launch, "SourceCounters") if "+0x" in line} == {"fn 1", "fn 2"}


def test_related_header_rows_stay_together(recorded, shown):
    labels = [re.split("  +", line)[0] for line in shown(recorded("zoo", 0), "SpeedOfLight")[:10]]
    assert [label.endswith("Throughput") for label in labels] == [True] * 5 + [False] * 5


def test_patterns_expand_and_nan_sorts_last(invented, shown):
    for descending, order in ((True, "bac"), (False, "abc")):
        table = Table("", (MetricRef(r"regex:x__.*\.sum$"),), Ordering("value", descending))
        launch = invented(table, values={"x__c.sum": math.nan, "x__a.sum": -1, "x__b.sum": 2, "x__b.avg": 9})
        assert [row[0] for row in words(shown(launch, "Custom"))] == [f"x__{letter}.sum" for letter in order]


def test_instances_are_listed_on_request(invented, shown):
    launch = invented(
        header=[MetricRef("a", "Size", show_instances=True)], values={"a": 7}, instances={"a": {0: 3, 1: 4}}
    )
    assert ["Size", "3;", "4"] in words(shown(launch, "Custom"))


def test_a_suffix_table_compares_each_cell(invented, shown):
    table = SuffixTable(
        "", (MetricRef("a", "A"), MetricRef("b", "B")), (MetricRef(".min", "Min"), MetricRef(".max", "Max"))
    )
    after, before = (invented(table, values={"a.min": 1, "a.max": top, "b.min": 0, "b.max": 0}) for top in (6, 4))
    assert words(shown(after, "Custom", baseline=before)) == [
        ["Min", "Max"],
        ["A", "1", "6"],
        ["baseline", "1", "4"],
        ["change", "=", "+50.0%"],
        ["All", "zero:", "B."],
    ]


def test_an_item_that_cannot_be_drawn_is_named_with_its_metrics(invented, shown):
    launch = invented(BuiltIn("graphics", "Raster [b]units", (MetricRef("a", "Pixels"),)), values={"a": 5})
    title, excuse, row = shown(launch, "Custom")
    assert (title, "cannot draw" in excuse, row.split()) == ("Raster [b]units", True, ["Pixels", "5"])


def test_an_empty_section_names_the_option_that_fills_it(invented, shown):
    for launch in (invented(), invented(BuiltIn("memory_chart", "Chart"))):
        assert "--section Custom" in " ".join(shown(launch, "Custom"))


def test_hot_spots_lead_to_their_instructions(recorded, page):
    launch = recorded("zoo", 1)
    samples = launch.metrics.instances("smsp__pcsamp_sample_count").numbers()
    worst = max(samples, key=samples.get)
    known = {worst: Instruction(worst, "STG.E desc[UR6][R2.64],  R7", file="C:\\src\\zoo.cu", line=21)}
    offset = f"0x{worst - launch.function_starts[0]:04x}"
    for width in (48, 200):
        for instructions, place in (({}, [offset]), (known, ["zoo.cu:21", offset])):
            lines = lay_out(page(launch, "SourceCounters", instructions=instructions), width)
            first = next(line for line in lines if isinstance(line.target, ToCode))
            share = 100 * samples[worst] / sum(samples.values())
            assert first.target == ToCode(worst)
            assert first.text.plain.split()[: len(place) + 2] == [*place, f"{samples[worst]:,.0f}", f"{share:.1f}%"]
            text = " ".join(line.text.plain for line in lines if line.target == ToCode(worst))
            assert "waiting for global memory" in text
            assert ("STG.E desc[UR6][R2.64], R7" in text) == bool(instructions)


def test_hot_spots_compare_by_offset_only_in_the_same_code(recorded, shown):
    again = shown(recorded("before", 3), "SourceCounters", baseline=recorded("before", 0))
    assert [row for row in words(again) if row and row[0].startswith("0x") and row[3] == "–"] == []
    other = shown(recorded("zoo", 1), "SourceCounters", baseline=recorded("zoo", 0))
    assert {row[3] for row in words(other) if row and row[0].startswith("0x")} == {"–"}


def test_nvlinks_are_listed(invented, shown):
    facts = {
        "bandwidth": 3e11,
        "dev0Id": 0,
        "dev1Id": 1,
        "dev0type": 1,
        "dev1type": 2,
        "peer_access": 1,
        "peer_atomic": 0,
    }
    instances = {f"nvlink__{name}": {0: value} for name, value in facts.items()}
    launch = invented(BuiltIn("nvlink_properties", ""), instances=instances)
    assert re.fullmatch(r" *0 +GPU 0 ─ CPU 1 +300 GB/s .* peer access", shown(launch, "Custom")[1])


def test_the_outline_nests_extensions_under_short_titles(recorded):
    launch = recorded("zoo", 0)
    tree = {branch.title: [child.title for child in branch.children] for branch in outline(launch)}
    assert next(iter(tree)) == "Speed of light"
    assert tree["Memory"] == ["Chart", "Tables"]
    assert max(map(len, tree)) <= 20


def test_the_outline_leaves_out_what_neither_the_launch_nor_a_baseline_has(recorded):
    def left_out(launch, *baselines):
        shown = {each.section.id for branch in outline(launch, baselines) for each in (branch, *branch.children)}
        return {section.id.removeprefix("SpeedOfLight_") for section in launch.sections if section.id not in shown}

    launches = {launch.function_name: launch for launch in (recorded("zoo", id) for id in range(9))}
    copy, doubles = launches["copy_coalesced"], launches["double_math"]
    one_gpu = {"Nvlink_Topology", "Nvlink_Tables", "NumaAffinity"}
    rooflines = {f"Hierarchical{kind}RooflineChart" for kind in ("Double", "Single", "Half", "Tensor")}
    assert left_out(copy) == one_gpu | rooflines | {"RooflineChart"}
    assert left_out(copy, doubles) == left_out(doubles)
    assert not left_out(doubles) & {"RooflineChart", "HierarchicalDoubleRooflineChart"}


def test_the_outline_keeps_every_section_whatever_it_extends():
    links = {"a": "b", "b": "a", "c": "c", "d": "", "e": "d", "f": "e", "": ""}
    sections = tuple(Section(name, f"Own {name}", extends=parent) for name, parent in links.items())
    branches = outline(Launch(0, "kernel", MetricTable(), load_sections=lambda: sections))
    titles = [each.title for branch in branches for each in (branch, *branch.children)]
    assert titles == [f"Own {name}" for name in links]
