"""What a kernel is: its operator, owner and rates, and the totals by operator and by range."""

import pytest
from runs import launch, made_up, recorded

from ncutui.analysis.summary.calls import call_tree
from ncutui.analysis.summary.metric_columns import MetricColumns
from ncutui.analysis.summary.query_syntax import parse_query
from ncutui.metrics.catalogue.memory import DRAM_BYTES
from ncutui.model import Process
from ncutui.render import records
from support import corpus, rows

LINEAR = "aten::linear, seq = 3, op_id = 1, sizes = [[8, 64, 256], [1024, 256], []]"
MM = "aten::mm, seq = 3, op_id = {}, sizes = [[512, 256], [256, 1024]], input_op_ids = [(0,-1), (4,0)]"
BACKWARD = "autograd::engine::evaluate_function: MmBackward0, op_id = 8"
RUN = made_up(
    launch("nvjet_a", 2000, ranges=("forward", LINEAR, MM.format(2)), stream=7, process=Process(11)),
    launch("nvjet_b", 6000, ranges=(BACKWARD, MM.format(9)), stream=7, process=Process(12)),
    launch("mine", 1000, ranges=("forward", "Solver::step"), stream=13, metrics={"dram__bytes.sum": 5e5}),
    launch("mine", 1000, metrics={"device__attribute_device_index": 1}),
)


def test_the_operator_is_the_innermost_by_its_bare_name():
    assert [row.operator for row in RUN.rows] == ["aten::mm", "aten::mm", "", ""]
    assert [row.call.is_backward for row in RUN.rows[:2]] == [False, True]
    assert RUN.rows[0].call.outer.inputs[0].shape == (8, 64, 256)


def test_rates_come_from_counters_or_else_from_shapes():
    assert RUN.rows[0].tflop_per_s == pytest.approx(2 * 512 * 256 * 1024 / 2e-6 / 1e12)
    assert [row.gb_per_s for row in RUN.rows] == [None, None, 500, None]


def test_groups_add_up_to_the_whole():
    by_operator = [(each["operator"], each["kernels"], each["share_pct"]) for each in records.operators(RUN)]
    assert by_operator == [("aten::mm", 2, 80), (None, 1, 20)]
    assert [(each["nvtx"], each["share_pct"]) for each in records.ranges(RUN)] == [
        (["autograd::engine::evaluate_function: MmBackward0"], 60),
        (["forward"], 20),
        (["forward", "Solver::step"], 10),
        ([], 10),
    ]


@pytest.mark.parametrize(
    ("text", "ids"),
    [
        ("operator:mm", [0, 1]),
        ("operator=aten::m", []),
        ("operator=aten::mm pid=12", [1]),
        ("-owner:cublas", [2, 3]),
        ("stream=13,14", [2]),
        ("stream:7", [0, 1]),
        ("device=1", [3]),
        ("gb_per_s>400", [2]),
        ("tflop_per_s>100", [0]),
    ],
)
def test_filters(text, ids):
    assert [row.id for row in parse_query(text).select(RUN.rows, RUN.names, MetricColumns())] == ids


def test_the_default_set_gives_the_bandwidth_that_was_counted():
    for row in recorded("zoo").rows:
        counted = row.launch()
        names = ["gpu__dram_throughput.avg.pct_of_peak_sustained_elapsed", "dram__cycles_elapsed.avg.per_second"]
        metrics = {name: counted.get(name) for name in [*names, "device__attribute_global_memory_bus_width"]}
        (basic,) = made_up(launch("k", row.duration_ns, metrics=metrics)).rows
        assert basic.gb_per_s == pytest.approx(counted.get(DRAM_BYTES) / row.duration_ns, rel=0.01)


@pytest.mark.parametrize("path", corpus("h200/torch-block.ncu-rep"))
def test_a_product_s_counted_arithmetic_is_what_its_shape_needs(path):
    (first_linear,) = rows("summary", path, "--by", "launch", "--launch", 10)
    flops = first_linear["tflop_per_s"] * first_linear["duration_ns"] * 1e3
    assert flops == pytest.approx(2 * 8 * 512 * 512 * 2048, rel=0.01)
    assert (first_linear["owner"], first_linear["device"], first_linear["stream"]) == ("cublas", 0, 7)


def test_the_tree_of_ranges_joins_an_operators_calls_and_shows_what_is_outside():
    tree = call_tree(RUN, RUN.reports[0])
    assert [(branch.name, branch.inclusive) for branch in tree.children] == [
        ("autograd::engine::evaluate_function: MmBackward0", 6000),
        ("forward", 3000),
        ("(outside any range)", 1000),
    ]
    assert tree.children[0].children[0].name == "aten::mm"
