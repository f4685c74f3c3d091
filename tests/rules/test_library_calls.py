"""Advice on the calls to a library, other than fusion."""

from dataclasses import replace

import pytest
from advising import BOOK
from runs import launch, made_up
from stepping import COPY, FILL, GEMM, ROW_SUM, Step, advice, half, tensor
from tracing import H200, Trace

from ncutui.analysis.summary.advised import with_advice
from ncutui.model import Report, SessionInfo, Severity
from ncutui.readers import open_report
from support import SAMPLES, rows

SGEMM = "sm80_xmma_gemm_f32f32_f32f32_f32_tn_n_tilesize128x128x8_stage3_warpsize2x2x1_ffma_execute_kernel__5x_cublas"
BACKWARD = "autograd::engine::evaluate_function: MulBackward0"
FULL = {"grid": [132, 1, 1]}


def only(trace, folder):
    (found,) = advice(trace, folder)
    return found


@pytest.mark.parametrize(
    ("kernel", "capability", "title", "ratio"),
    [
        (SGEMM, (9, 0), "Use TF32 in place of FP32", 8),
        ("ampere_sgemm_128x64_tn", (8, 0), "Use TF32 in place of FP32", 8),
        ("ampere_sgemm_128x64_tn", (8, 9), "Use BF16 in place of FP32", 2),
        ("volta_sgemm_128x64_nn", (7, 0), "Use FP16 in place of FP32", 8),
        ("sm90_xmma_gemm_f32f32_tf32f32_f32_tn_n_tilesize128x128x32", (9, 0), "Use BF16 in place of TF32", 2),
        ("void cutlass::Kernel2<cutlass_80_tensorop_s1688gemm_64x64_align4>", (8, 0), "Use BF16 in place of TF32", 2),
    ],
)
def test_precision_follows_the_chip(kernel, capability, title, ratio, tmp_path):
    step = Step(deviceProperties=[H200 | {"computeMajor": capability[0], "computeMinor": capability[1]}])
    step.call("mm", 1001.5, kernel=kernel, **FULL)
    found = only(step, tmp_path)
    assert (found["title"], found["saved_ns"]) == (title, pytest.approx(1e6 * (1 - ratio**-0.75)))
    assert "in cuBLAS" in found["message"] and "in PyTorch" in found["message"]


def test_a_product_that_memory_limits_gains_nothing_from_precision(tmp_path):
    step = Step()
    step.stream_at_1000_gb_per_s()
    step.call("mm", 65, tensor(4, 4096), tensor(4096, 4096), kernel=SGEMM, **FULL)
    assert advice(step, tmp_path) == []


@pytest.mark.parametrize("kernel", [GEMM, "volta_fp16_sgemm_fp16_128x64_nn", "my_sgemm"])
def test_no_advice_on_half_precision_or_on_the_users_own_product(kernel, tmp_path):
    trace = Trace()
    trace.launch(kernel, 0, 10, 500, **FULL)
    assert advice(trace, tmp_path) == []


def test_a_misaligned_product_could_match_the_aligned_ones(tmp_path):
    step = Step()
    step.call("mm", 100, half(8448, 1024), half(1024, 4096), kernel=GEMM, **FULL)
    step.call("mm", 401.5, half(8448, 1024), half(1024, 4095, strides=[1, 1024]), kernel=GEMM, **FULL)
    found = only(step, tmp_path)
    speedup = (4096 / 100) / (4095 / 401.5)
    assert (found["launch"], found["saved_ns"]) == (1, pytest.approx(400_000 * (1 - 1 / speedup)))
    assert "A row of 4,095 bfloat16 values" in found["message"]


def test_only_the_rows_in_memory_need_be_aligned(tmp_path):
    step = Step()
    step.call("mm", 100, half(8447, 1024), half(1024, 4096), kernel=GEMM, **FULL)
    step.call("mm", 100, half(4096, 8447, strides=[1, 4096]), half(8447, 1024), kernel=GEMM, **FULL)
    assert advice(step, tmp_path) == []


def test_without_shapes_the_kernels_name_tells_its_alignment(tmp_path):
    step = Step()
    for align in (2, 8):
        name = f"void cutlass::Kernel2<cutlass_80_tensorop_bf16_s16816gemm_bf16_128x64_32x6_tn_align{align}>(Params)"
        step.call("mm", 101.5, kernel=name, **FULL)
    found = only(step, tmp_path)
    assert (found["launch"], found["saved_ns"]) == (0, 50_000)


@pytest.mark.parametrize(("rows", "tiles"), [(128 * 34, 136), (128 * 33, None)])
def test_a_persistent_kernels_waves_come_from_its_shapes(rows, tiles, tmp_path):
    step = Step()
    step.call("mm", 101.5, half(rows, 1024), half(1024, 1024), kernel=GEMM, **FULL)
    expected = [pytest.approx(100_000 * (1 - tiles / 264) / 2)] if tiles else []
    assert [found["saved_ns"] for found in advice(step, tmp_path, "waves")] == expected


@pytest.mark.parametrize(
    ("operator", "kernel", "inputs", "title", "saved_ns"),
    [
        ("copy_", COPY, [half(99, 99), tensor(99, 99)], "Avoid the cast", 20_000),
        ("copy_", COPY, [half(99, 99), half(99, 99, strides=[1, 99])], "Avoid the layout copy", 20_000),
        ("copy_", COPY, [], "Avoid the cast or copy", 20_000),
        ("cat", "void at::native::CatArrayBatchedCopy<float>(int)", [], "Avoid the concatenation", 20_000),
        ("cudnn_convolution", "void cudnn::nchwToNhwcKernel<float>(int)", [], "Use channels_last", 40_000),
    ],
)
def test_a_lone_copy(operator, kernel, inputs, title, saved_ns, tmp_path):
    step = Step()
    step.call(operator, 40, *inputs, kernel=kernel)
    found = only(step, tmp_path)
    assert (found["title"], found["kind"], found["saved_ns"]) == (title, "copies", saved_ns)


@pytest.mark.parametrize(("name", "saved_ns"), [("AdamW", [110_000]), (None, [110_000]), ("NAdam", [])])
def test_adam_is_told_to_fuse_itself(name, saved_ns, tmp_path):
    step = Step()
    if name:
        step.add("user_annotation", f"Optimizer.step#{name}.step", 0, 30)
    for operation in ("lerp_", "sqrt", "addcdiv_"):
        step.call(f"_foreach_{operation}", 60, kernel="void at::native::multi_tensor_apply_kernel<float>(int)")
    assert [found["saved_ns"] for found in advice(step, tmp_path)] == pytest.approx(saved_ns)


@pytest.mark.parametrize(("count", "saved_ns"), [(9, []), (12, [11 * 1500])])
def test_tiny_launches_pay_the_fixed_cost_once(count, saved_ns, tmp_path):
    step = Step()
    for size in range(count):
        step.call("fill_", 2, tensor(size + 1), kernel=FILL)
    assert [found["saved_ns"] for found in advice(step, tmp_path)] == saved_ns


@pytest.mark.parametrize("sizes", [[1000] * 12, range(1000, 1012)])
def test_a_loop_that_updates_tensors_is_no_chain_to_fuse(sizes, tmp_path):
    step = Step()
    for size in sizes:
        step.call("mul_", 2, tensor(size))
        step.call("add_", 2, tensor(size), tensor(size))
    found = only(step, tmp_path)
    assert (found["rule"], found["saved_ns"]) == ("tensor-loop", (24 - 2 * 5) * 1500)
    assert "applies mul_, add_ to one tensor at a time" in found["message"]


def test_a_loop_over_large_tensors_gains_more_from_fusion(tmp_path):
    step = Step()
    for operator in ["mul_", "add_"] * 10:
        step.call(operator, 30, tensor(10_000_000))
    found = only(step, tmp_path)
    assert (found["title"], found["saved_ns"]) == ("Fuse the loop over tensors", pytest.approx(200_000))


def test_a_sum_of_a_few_tensors_is_a_chain(tmp_path):
    step = Step()
    for _ in range(3):
        step.call("add", 120, tensor(10_000_000), tensor(10_000_000))
    assert only(step, tmp_path)["rule"] == "fusion"


@pytest.mark.parametrize(("operators", "inside"), [(["mul", "add"], None), (["mul_", "add_"], BACKWARD)])
def test_a_long_formula_is_no_loop_over_tensors(operators, inside, tmp_path):
    step = Step()
    for operator in operators * 12:
        step.call(operator, 40, tensor(1_000_000), inside=inside)
    assert only(step, tmp_path)["rule"] == "fusion"


def test_a_loop_that_sums_tensors_of_one_size_is_no_chain_to_fuse(tmp_path):
    step = Step()
    for _ in range(12):
        step.call("linalg_vector_norm", 2, tensor(1000), kernel=ROW_SUM)
    assert only(step, tmp_path)["rule"] == "tiny-launches"


def test_the_tiny_kernels_of_one_operator_are_not_the_callers_to_batch(tmp_path):
    trace = Trace()
    trace.operator("aten::sort", 0, 100)
    for index in range(20):
        trace.launch("void at::native::step(int)", 1 + 3 * index, 1000 + index, 1)
    assert advice(trace, tmp_path) == []


@pytest.mark.parametrize(("period", "saved_us"), [(100, [19 * (100 / 1.8 - 10) - 1]), (14, [])])
def test_a_slow_host_is_blamed_only_for_what_profiling_does_not_explain(period, saved_us, tmp_path):
    trace = Trace()
    for index in range(20):
        trace.launch("mine", period * index, period * index + 3, 10)
    found = advice(trace, tmp_path)
    assert [each["saved_ns"] / 1000 for each in found] == pytest.approx(saved_us)
    assert all("CUDA graph" in each["title"] for each in found)


def slow_host():
    trace = Trace()
    for index in range(20):
        trace.launch("mine", 100 * index, 100 * index + 2, 10)
    return trace


@pytest.mark.parametrize(
    ("operator", "title", "caveat"),
    [
        ("aten::item", "Launch with a CUDA graph", "leave aten::item outside it"),
        ("aten::nonzero", "Make shapes static for a CUDA graph", "First replace aten::nonzero"),
    ],
)
def test_a_graph_is_advised_with_what_stands_in_its_way(operator, title, caveat, tmp_path):
    trace = slow_host()
    trace.operator(operator, 950, 10)
    trace.sync(952, 4)
    (found,) = advice(trace, tmp_path, "launch-bound")
    assert found["title"] == title and caveat in found["message"]


def test_no_graph_is_advised_where_graphs_do_most_of_the_work(tmp_path):
    trace = slow_host()
    trace.add("cuda_runtime", "cudaGraphLaunch", 2000, 10, args={"correlation": 50})
    trace.add("kernel", "mine", 2010, 300, 7, {"correlation": 50, "device": 0}, pid=0)
    assert advice(trace, tmp_path) == []


def test_no_graph_is_advised_for_the_programs_own_work_between_launches(tmp_path):
    trace = Trace()
    for index in range(20):
        trace.launch("mine", 400 * index, 400 * index + 2, 10)
    assert advice(trace, tmp_path) == []


@pytest.mark.parametrize(
    ("iterator", "title"),
    [("SingleProcess", "Load data in worker processes"), ("MultiProcessing", "Load data faster")],
)
def test_a_gpu_that_waits_for_the_loader(iterator, title, tmp_path):
    trace = Trace()
    trace.launch("mine", 0, 2, 1000)
    trace.add("user_annotation", f"enumerate(DataLoader)#_{iterator}DataLoaderIter.__next__", 2, 9990)
    trace.operator("aten::stack", 2, 9990)
    trace.launch("mine", 9990, 9992, 1000)
    found = only(trace, tmp_path)
    assert (found["title"], found["saved_ns"]) == (title, pytest.approx(1000 * (150 / 1.8 + 9840 - 1000)))


def test_the_loader_is_promised_only_its_own_time_and_before_a_wait(tmp_path):
    trace = Trace()
    trace.launch("mine", 0, 2, 5000)
    trace.sync(2, 5000)
    trace.add("user_annotation", "enumerate(DataLoader)#_SingleProcessDataLoaderIter.__next__", 5002, 3000)
    trace.launch("mine", 16_000, 16_002, 5000)
    found = {each["rule"]: each["saved_ns"] / 1000 for each in advice(trace, tmp_path)}
    assert found == pytest.approx({"data-loading": 150 / 1.8 + 2850, "synchronisation": 5000 + 5})


def test_no_graph_is_advised_for_a_quick_loader(tmp_path):
    trace = Trace()
    for start in range(0, 2000, 100):
        trace.add("user_annotation", "enumerate(DataLoader)#_SingleProcessDataLoaderIter.__next__", start, 90)
        trace.launch("mine", start + 90, start + 92, 10)
    assert only(trace, tmp_path)["rule"] == "data-loading"


def test_what_is_left_of_the_warm_up_gets_no_advice(tmp_path):
    trace = Trace()
    trace.add("user_annotation", "ProfilerStep#1", 0, 50)
    trace.add("kernel", SGEMM, 0, 500, 7, {"correlation": 0, "device": 0, **FULL}, pid=0)
    trace.launch(SGEMM, 10, 500, 500, **FULL)
    assert only(trace, tmp_path)["launch"] == 1


def test_a_wait_is_named_by_the_operator_that_the_user_called(tmp_path):
    trace = Trace()
    trace.launch("mine", 0, 2, 1000)
    trace.operator("aten::item", 10, 1000)
    trace.operator("aten::_local_scalar_dense", 11, 998)
    trace.sync(12, 995)
    trace.operator("aten::mul", 1130, 110)
    trace.launch("mine", 1356, 1358, 300)
    found = only(trace, tmp_path)
    idle_us = 5 + (1358 - 1007) / 1.8  # The host wakes, and works at its own speed.
    assert (found["title"], found["launch"]) == ("Do not wait in aten::item", 1)
    assert found["saved_ns"] == pytest.approx(1000 * idle_us)
    assert found["likely_gain_pct"] == pytest.approx(100 * 200 / 1500)
    assert found["likely_gain_low_pct"] == pytest.approx(100 * 100 / 1400)
    assert found["likely_gain_high_pct"] == pytest.approx(100 * 400 / 1700)
    assert "left idle before this launch" in found["message"]


@pytest.mark.parametrize(("command", "count"), [("ncu ./app", 1), ("ncu -k fill ./app", 0)])
def test_launches_that_ncu_picked_out_are_no_neighbours(command, count):
    report = Report("report", session=SessionInfo(command=command))
    rows = made_up(*[launch("mine", 2000)] * 12).rows
    assert len(list(BOOK.advise(report, rows, pytest.fail))) == count


def test_advice_that_is_withdrawn_takes_its_gain_and_its_range_along():
    rows = made_up(*[launch("mine", 2000)] * 12).rows
    assert all(row.likely_gain_pct and row.likely_range_pct for row in rows)
    assert {(row.likely_gain_pct, row.likely_range_pct) for row in with_advice(rows, [])} == {(None, None)}


def test_the_same_counters_give_no_advice_on_code_under_a_librarys_name():
    report = open_report(str(SAMPLES / "before.ncu-repz"))
    mine = max(report.launches(), key=lambda each: BOOK.assess(report, each, None).potential().likely_gain_pct)
    assert BOOK.assess(report, mine, None).potential().likely_gain_pct > 10
    theirs = BOOK.assess(report, replace(mine, full_name=COPY), None)
    assert theirs.potential().likely_gain_pct is None
    stored = [problem for problem in theirs.problems() if problem.lead.severity is Severity.OPTIMIZATION]
    assert stored and all(problem.is_minor for problem in stored)
    unfolded = [problem for problem in theirs.problems() if not (problem.is_minor or problem.is_capture_note)]
    assert [(problem.lead.rule, problem.severity) for problem in unfolded] == [("compute-vs-memory", Severity.INFO)]
    assert unfolded[0].lead.message.endswith("only its call can change.")
    report.close()


def test_the_kernel_that_sums_a_split_product_on_rocm_is_not_credited_with_its_arithmetic(tmp_path):
    step = Step()
    for kernel in ("Cijk_Alik_Bljk_BBS_BH_MT128x128x32_GSU16", "Cijk_SB_BiasS_PostGSU16_VW4"):
        step.call("mm", 100, half(1000, 1000), half(1000, 1000), kernel=kernel)
    assert [row["tflop_per_s"] for row in rows("summary", step.write(tmp_path), "--by", "launch")] == [20, None]
