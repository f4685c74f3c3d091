"""Runs to fuse: which launches belong to one, and what it saves."""

import random

import pytest
from benchmarks.fusion import score
from stepping import COLUMN_SUM, COPY, FILL, GEMM, PLAIN, ROW_SUM, STRIDED, Step, advice, half, tensor

from support import CORPUS, DATA, SAMPLES, needs_corpus, rows, run

ROWS, WIDTH = 10_000, 1000
WHOLE = tensor(ROWS, WIDTH)
"""40 MB."""
EACH_ROW = tensor(ROWS, 1)
BACKWARD = "autograd::engine::evaluate_function: {}"


def fused_ns(megabytes, kernels=1):
    return 1500 * kernels + megabytes * 1000 / 0.75


@pytest.fixture
def step():
    step = Step()
    step.stream_at_1000_gb_per_s()  # Launches 0 and 1.
    return step


def rms_norm(step):
    step.call("pow", 80, WHOLE)
    step.call("mean", 40, WHOLE, kernel=ROW_SUM)
    step.call("rsqrt", 2, EACH_ROW)
    step.call("mul", 100, WHOLE, EACH_ROW, kernel=STRIDED.format("MulFunctor"))


def test_a_norm_needs_one_read_and_one_write(step, tmp_path):
    rms_norm(step)
    (found,) = advice(step, tmp_path)
    assert (found["title"], found["kind"], found["launch_ids"]) == ("Fuse the norm", "fusion", [2, 3, 4, 5])
    assert found["saved_ns"] == pytest.approx(222_000 - fused_ns(80))
    assert found["likely_gain_low_pct"] < found["likely_gain_pct"] < found["likely_gain_high_pct"] < 100
    assert "4 launches, #2–5" in found["message"]
    assert "pow, mean, rsqrt, mul" in found["message"]


def test_a_kernel_too_short_for_an_old_trace_s_clock_does_not_part_its_run(step, tmp_path):
    rms_norm(step)
    (rsqrt,) = [event for event in step.events if event["cat"] == "kernel" and event["dur"] == 2]
    rsqrt["dur"] = 0
    (found,) = advice(step, tmp_path)
    assert (found["title"], found["launch_ids"]) == ("Fuse the norm", [2, 3, 4, 5])
    assert found["saved_ns"] == pytest.approx(220_000 - fused_ns(80))


def test_a_gated_activation_reads_two_tensors(step, tmp_path):
    step.call("silu", 80, WHOLE)
    step.call("mul", 120, WHOLE, WHOLE)
    (found,) = advice(step, tmp_path)
    assert (found["title"], found["saved_ns"]) == ("Fuse the gated activation", pytest.approx(200_000 - fused_ns(120)))


def test_a_residual_sum_is_written_too(step, tmp_path):
    step.call("add", 120, WHOLE, WHOLE)
    rms_norm(step)
    assert advice(step, tmp_path)[0]["saved_ns"] == pytest.approx(342_000 - fused_ns(160))


def test_casts_inside_a_run_cost_nothing(step, tmp_path):
    step.call("copy_", 60, WHOLE, half(ROWS, WIDTH), kernel=COPY)
    step.call("exp", 80, WHOLE)
    step.call("copy_", 60, half(ROWS, WIDTH), WHOLE, kernel=COPY)
    (found,) = advice(step, tmp_path)
    assert found["saved_ns"] == pytest.approx(200_000 - fused_ns(40))


def test_a_batch_norm_reads_its_input_twice(step, tmp_path):
    step.call("cudnn_batch_norm", 150, WHOLE, kernel="void cudnn::bn_fw_tr_1C11_kernel_NCHW<float>(int)")
    step.call("clamp_min_", 80, WHOLE)
    assert advice(step, tmp_path)[0]["saved_ns"] == pytest.approx(230_000 - fused_ns(120, kernels=2))


def test_a_batch_norm_in_inference_reads_it_once_and_its_helper_tells_no_rate(step, tmp_path):
    helper = PLAIN.format("batch_norm_calc_invstd")
    step.call("native_batch_norm", 2, WHOLE, kernel=helper, grid=[1, 1, 1], block=[128, 1, 1])
    step.launch("void at::native::batch_norm_transform_input_kernel<float>(int)", step.host_time - 5, step.gpu_time, 98)
    step.gpu_time += 98
    step.call("clamp_min_", 80, WHOLE, grid=[10_000, 1, 1], block=[128, 1, 1])
    assert advice(step, tmp_path)[0]["saved_ns"] == pytest.approx(180_000 - fused_ns(80))
    rates = [row["gb_per_s"] for row in rows("summary", step.write(tmp_path), "--by", "launch")]
    assert rates[2:] == [None, pytest.approx(80_000 / 98), 1000]


@pytest.mark.parametrize(("depth", "chains"), [(250, [[2, 4]]), (WIDTH, []), (ROWS, [])])
def test_a_gate_is_fused_across_the_product_that_makes_the_other_factor(step, depth, chains, tmp_path):
    step.call("silu", 80, WHOLE)
    step.call("mm", 100, tensor(ROWS, depth), tensor(depth, WIDTH), kernel=GEMM)
    step.call("mul", 120, WHOLE, WHOLE)
    found = advice(step, tmp_path, "fusion")
    assert [each["launch_ids"] for each in found] == chains
    assert all(each["saved_ns"] == pytest.approx(200_000 - fused_ns(120)) for each in found)


def test_a_sum_across_rows_keeps_its_kernel(step, tmp_path):
    step.call("exp", 80, WHOLE)
    step.call("sum", 50, WHOLE, kernel=COLUMN_SUM)
    step.call("cos", 80, WHOLE)
    step.call("sin", 80, WHOLE)
    assert advice(step, tmp_path)[0]["launch_ids"] == [2, 4, 5]


def test_neighbours_that_share_no_tensor_are_no_run(step, tmp_path):
    step.call("exp", 80, WHOLE)
    step.call("cos", 40, tensor(5_000_000))
    assert advice(step, tmp_path) == []


@pytest.mark.parametrize(
    "second", [{"stream": 9}, {"device": 1}, {"inside": BACKWARD.format("CosBackward0")}, {"kernel": "mine"}]
)
def test_a_run_ends_at_another_stream_pass_or_kind_of_kernel(step, tmp_path, second):
    step.call("exp", 80, WHOLE)
    step.call("cos", 80, WHOLE, **second)
    assert advice(step, tmp_path) == []


def test_what_the_compiler_left_is_not_to_be_compiled(step, tmp_path):
    for operator in ("exp", "cos"):
        step.call(operator, 80, WHOLE, inside="Torch-Compiled Region: 0/0")
    assert advice(step, tmp_path) == []


def test_without_shapes_the_longest_kernel_remains(tmp_path):
    step = Step()
    for operator, duration in (("exp", 30), ("cos", 50), ("sin", 20)):
        step.call(operator, duration)
    (found,) = advice(step, tmp_path)
    assert found["saved_ns"] == 50_000
    assert "guess" in found["likely_reason"]


def test_one_fix_adds_up_its_runs_and_any_launch_leads_to_its_own(step, tmp_path):
    for _ in range(3):
        rms_norm(step)
        step.barrier()
    path = step.write(tmp_path)
    each_ns = 222_000 - fused_ns(80)
    assert "µs  51%  #2–5 and 2 more  Fuse the norm" in run("summary", path).stdout
    assert [found["launch_ids"] for found in rows("findings", path, "--launch", 9)] == [[7, 8, 9, 10]]
    assert [found["launch_ids"][0] for found in rows("findings", path, "--top", 2)] == [2, 7]
    assert rows("advise", path)[0]["fixes"][0]["saved_ns"] == round(3 * each_ns)


def test_a_kernels_gain_counts_the_launches_outside_any_run(step, tmp_path):
    step.call("neg", 80, WHOLE)
    step.call("exp", 80, WHOLE)
    (neg,) = rows("summary", step.write(tmp_path), "--filter", "operator:neg")
    assert neg["likely_gain_pct"] == pytest.approx(100 * (160_000 - fused_ns(80)) / 160_000 / 2)


def test_a_modules_name_is_not_a_link(step, tmp_path):
    step.add("python_function", "nn.Module: @url:x:http://a@_0", step.host_time, 40)
    rms_norm(step)
    assert "in @ url:x:http://a@." in advice(step, tmp_path)[0]["message"]


@pytest.mark.parametrize("seed", range(10))
def test_no_launch_counts_twice_and_none_saves_more_than_its_time(seed, tmp_path):
    chance = random.Random(seed)
    tensors = [WHOLE, EACH_ROW, half(ROWS, WIDTH), tensor(0), tensor(7, dtype="?"), tensor(3, 5, strides=[0, 0])]
    operators = ["add", "copy_", "mul", "cat", "native_dropout", "mm", "nll_loss_backward", "sum"]
    step = Step()
    durations = [chance.choice([0, 1, 1, 2, 30, 400]) for _ in range(300)]
    for duration in durations:
        kernel = chance.choice([None, None, COPY, FILL, GEMM, PLAIN, ROW_SUM, COLUMN_SUM, "ampere_sgemm_32x32_nn"])
        inputs = chance.choices(tensors, k=chance.randrange(4))
        step.call(chance.choice(operators), duration, *inputs, kernel=kernel, grid=[chance.randint(1, 300), 1, 1])
    found = advice(step, tmp_path)
    ids = [each for finding in found for each in finding["launch_ids"]]
    assert ids and len(ids) == len(set(ids))
    for finding in found:
        assert 0 < finding["saved_ns"] <= 1000 * sum(durations[each] for each in finding["launch_ids"])
        assert 0 <= finding["likely_gain_low_pct"] <= finding["likely_gain_pct"] <= finding["likely_gain_high_pct"]


def test_the_sample_is_promised_about_what_compiling_saves():
    saved_pct, predicted_pct = score(SAMPLES / "train.json.gz", DATA / "pytorch/train-compile.json.gz")
    assert saved_pct > 20
    assert predicted_pct == pytest.approx(saved_pct, abs=10)


@needs_corpus
def test_the_decoder_is_promised_about_what_compiling_saves():
    eager, compiled = CORPUS / "decoder/decoder-eager.json", CORPUS / "decoder/decoder-compile.json"
    saved_pct, predicted_pct = score(eager, compiled)
    assert saved_pct == pytest.approx(100 * (1 - 3117 / 4740), abs=0.1)
    assert predicted_pct == pytest.approx(saved_pct, abs=10)
    fixes = run("summary", eager).stdout.partition("Fixes that save most time")[2]
    assert all(f"Fuse the {what}" in fixes for what in ("norm", "gated activation", "loss"))


@needs_corpus
def test_a_report_without_operators_has_runs_and_no_advice_on_a_librarys_code():
    found = [each for each in rows("findings", CORPUS / "h200/torch-block.ncu-rep") if each["saved_ns"]]
    spans = {(each["rule"], each["launch_ids"][0], each["launch_ids"][-1]) for each in found}
    assert {("fusion", 47, 52), ("tiny-launches", 55, 75)} <= spans
    assert {each["kind"] for each in found} <= {"fusion", "copies", "shape", "launch-overhead"}
