import json
import re

import pytest
from runs import summarised
from tracing import Trace

from ncutui.analysis.summary.calls import has_calls
from ncutui.readers import open_report
from ncutui.render.layout import lay_out
from ncutui.render.numbers import brief, duration
from ncutui.render.summary.calls import calls_page
from support import DATA, run, sample


def read(*paths):
    return summarised(*(open_report(str(path)) for path in paths))


def drawn(summary, rows=None, width=120):
    lines = lay_out(calls_page(summary if rows is None else summary.selecting(rows)), width)
    return [" ".join(line.text.plain.replace("█", "").split()) for line in lines]


def node(name, *children, **metrics):
    return {"frame": {"name": name}, "metrics": metrics, "children": children}


def kernel(name, time, count):
    return node(name, **{"time (ns)": time, "count": count})


@pytest.fixture
def step(tmp_path):
    attention = node("attention", kernel("softmax", 1000, 1), kernel("matmul", 5000, 2), flops16=12e6, bytes=3000)
    (tmp_path / "step").write_text(json.dumps([node("ROOT", node("step", kernel("add", 4000, 4), attention)), {}]))
    return read(tmp_path / "step")


def test_the_tree_adds_up(step):
    assert drawn(step)[1:] == [
        "Name Total Self Share Count FLOP/s Bytes/s",
        "step 10.0 µs 100.0% 7",
        "├ attention 6.00 µs 60.0% 3 2.00 TFLOP/s 500 MB/s",
        "│ ├ matmul 5.00 µs 5.00 µs 50.0% 2",
        "│ └ softmax 1.00 µs 1.00 µs 10.0% 1",
        "└ add 4.00 µs 4.00 µs 40.0% 4",
    ]


def test_a_filter_hides_kernels_but_keeps_the_rates_true(step):
    kept = [row for row in step.rows if row.full_name == "softmax"]
    assert drawn(step, kept)[3:] == [
        "└ attention 6.00 µs 60.0% 3 2.00 TFLOP/s 500 MB/s",
        "└ softmax 1.00 µs 1.00 µs 10.0% 1",
    ]
    assert drawn(step, [])[1:] == ["No launch matches."]


def test_kernels_lead_to_their_launch(step):
    targets = [line.target for line in lay_out(calls_page(step), 80)[2:]]
    assert [target and target.row.full_name for target in targets] == [None, None, "matmul", "softmax", "add"]


@pytest.mark.parametrize("width", [50, 80, 200])
def test_no_figure_is_cut(width):
    summary = read(DATA / "proton" / "tree.hatchet")
    lines = [line.text for line in lay_out(calls_page(summary), width)]
    assert max(line.cell_len for line in lines) <= width
    matmul = next(row for row in summary.rows if row.full_name == "matmul")
    assert lines[2].plain.endswith(brief(2 * 4096**3 / matmul.duration_ns * 1e9, "FLOP/s"))


def test_cycles_are_labelled_and_give_no_rate():
    lines = drawn(read(DATA / "proton" / "scopes.hatchet"))
    assert lines[1] == "Name Cycles Self Share"
    assert lines[4].startswith("├ reduce ")


def test_launches_of_a_kernel_in_one_range_fold_together():
    summary = read(sample("zoo"))
    inside = [row for row in summary.rows if row.ranges == ("memory", "copies")]
    once = sum(row.duration_ns for row in inside)
    lines = drawn(summary, inside * 2)
    assert has_calls(summary)
    assert [line.split()[-1] for line in lines[2:]] == ["4", "4", "2", "2"]
    assert lines[3].startswith(f"└ copies {duration(2 * once)}")


def test_without_ranges_it_says_how_to_get_them():
    summary = read(DATA / "exports" / "basic.csv")
    assert not has_calls(summary)
    assert "pass --nvtx" in " ".join(drawn(summary))


def test_a_trace_s_ranges_are_not_said_to_be_nvtx_s(tmp_path):
    trace = Trace()
    trace.launch("a", 5, 10, 50)
    assert "torch.profiler.record_function" in " ".join(drawn(read(trace.write(tmp_path))))
    trace.add("user_annotation", "forward", 0, 20)
    assert drawn(read(trace.write(tmp_path)))[0].startswith("Ranges")


@pytest.fixture
def many_steps(tmp_path):
    """Step n runs kernel `a` for n µs and `b` twice for 1 µs in all."""
    steps = [node(f"step{n}", kernel("a", 1000 * n, 1), kernel("b", 1000, 2)) for n in range(2, 12)]
    (tmp_path / "steps.hatchet").write_text(json.dumps([node("ROOT", *steps)]))
    return tmp_path / "steps.hatchet"


def names_and_counts(page):
    rows = page[1].data.rows
    return [(row[1], row[2], row[-1]) for row in rows]


def test_a_tree_that_is_too_long_keeps_its_longest_branches_and_its_total(many_steps):
    assert names_and_counts(calls_page(read(many_steps), most_rows=8)) == [
        *[("step11", duration(12_000), "3"), ("a", duration(11_000), "1"), ("b", duration(1000), "2")],
        *[("step10", duration(11_000), "3"), ("a", duration(10_000), "1"), ("b", duration(1000), "2")],
        ("(8 more)", duration(1000 * sum(range(3, 11))), "24"),
    ]


def test_a_tree_that_just_fits_is_whole(many_steps):
    assert len(names_and_counts(calls_page(read(many_steps), most_rows=30))) == 30


def test_top_limits_each_level_of_the_tree(many_steps):
    _, _, tree = run("summary", many_steps, "--top", 1).stdout.partition("Call tree")
    assert re.findall(r"step\d+|\b[ab]\b|\(\d+ more\)", tree) == ["step11", "a", "b", "(9 more)"]
