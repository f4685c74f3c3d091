"""Kernels that a compiler numbered, and launches that an autotuner tried."""

import pytest
from runs import diffed, folder_of, launch, made_up, paired

ADD = "triton_poi_fused_add_"


def numbers(before, after):
    """Each side gives the size of a kernel's grid by its number."""
    sides = ([launch(f"{ADD}{number}", 1, blocks) for number, blocks in side.items()] for side in (before, after))
    return {
        tuple(kernel and int(kernel.full_name.removeprefix(ADD)) for kernel in (pair.before, pair.after))
        for pair in paired(*sides)
    }


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        ({3: 8}, {4: 16}, {(3, 4)}),
        ({9: 8, 10: 8}, {10: 8, 11: 8}, {(9, 10), (10, 11)}),
        ({9: 8, 10: 8}, {11: 8, 12: 8}, {(9, 11), (10, 12)}),
        ({3: 8, 4: 64}, {3: 2, 4: 8, 5: 64}, {(None, 3), (3, 4), (4, 5)}),
        ({3: 2, 4: 8, 5: 64}, {3: 8, 4: 64}, {(3, None), (4, 3), (5, 4)}),
        ({3: 8, 7: 8}, {3: 8, 5: 8, 7: 8}, {(3, 3), (None, 5), (7, 7)}),
        ({3: 8, 5: 8, 7: 8}, {3: 8, 7: 8}, {(3, 3), (5, None), (7, 7)}),
        ({3: 8, 4: 64}, {3: 64, 4: 512}, {(3, 3), (4, 4)}),
        ({3: 8}, {4: 16, 5: 32}, {(3, None), (None, 4), (None, 5)}),
    ],
    ids=["one", "onto another's name", "past 9", "one came", "one went", "kept", "kept too", "other grids", "unclear"],
)
def test_renumbered_kernels_pair_in_order(before, after, expected):
    assert numbers(before, after) == expected


@pytest.mark.parametrize(
    ("was", "now", "pairs"),
    [
        ("loop_add_fusion_3", "loop_add_fusion_12", True),
        ("triton_red_fused_sum_1", "triton_red_fused_sum_2", True),
        ("fusion.7", "fusion.8", True),
        ("loop_add_fusion", "loop_add_fusion_1", True),
        ("gemm_fusion_dot_12_0", "gemm_fusion_dot_14_0", True),
        ("wrapped_transpose_1", "wrapped_transpose_2", True),
        ("triton_3", "triton_4", True),
        (f"{ADD}3_0d1d2de", f"{ADD}4_0d1d2de", True),
        ("triton_poi_fused_conv2d_add_9", "triton_poi_fused_conv2d_add_10", True),
        ("nvfuser_pointwise_f0_c1_r0_g0", "nvfuser_pointwise_f2_c1_r0_g0", True),
        ("nvfuser_pointwise_f0_c1_r0_g0", "nvfuser_pointwise_f2_c1_r0_g1", False),
        ("wrapped_transpose_1", "wrapped_slice_2", False),
        (f"{ADD}3", "triton_poi_fused_mul_4", False),
        ("gemm_128(float *)", "gemm_256(float *)", False),
    ],
)
def test_only_a_compilers_numbers_are_passed_over(was, now, pairs):
    assert (paired([launch(was, 1)], [launch(now, 1)])[0].status == "paired") == pairs


def test_blocks_tell_renumbered_kernels_apart():
    small, large = (32, 1, 1), (256, 1, 1)
    before = [launch(f"{ADD}3", 1, block=large)]
    after = [launch(f"{ADD}3", 1, block=small), launch(f"{ADD}4", 1, block=large)]
    assert [(pair.kernel, pair.status) for pair in paired(before, after)] == [(f"{ADD}4", "paired"), (f"{ADD}3", "new")]


def launched(shapes):
    return [launch("matmul", 100, ord(shape)) for shape in shapes]


@pytest.mark.parametrize(
    ("shapes", "first_of_work"),
    [
        ("ABCBB", 3),
        ("AABBCCB", 6),
        ("ABCCC", 2),
        ("AABBAACCBBBB", 8),
        ("ABBB", None),
        ("ABCC", None),
        ("ABCA", None),
        ("AAABBBCCC", None),
        ("ABCABCAA", None),
        ("ABCBA", None),
    ],
)
def test_trials_are_told_from_loops_and_layers(shapes, first_of_work):
    warnings = diffed(launched(shapes), launched(shapes)).warnings()
    if first_of_work is None:
        assert warnings == []
    else:
        (warning,) = warnings
        assert "matmul look like an autotuner's trials" in warning and f"'launch>={first_of_work}'" in warning


def test_the_filter_leaves_out_the_trials_of_every_run_and_ends_the_warning():
    before, after = folder_of(launched("ABCBBBB"), launched("ABCBBBB")), made_up(*launched("ABCDBBB"))
    (warning,) = diffed(before, after).warnings()
    assert "'launch>=4'" in warning
    later = (run.selecting([row for row in run.rows if row.id >= 4]) for run in (before, after))
    assert diffed(*later).warnings() == []


def test_no_filter_is_offered_that_would_lose_a_kernel():
    run = [launch("first", 9), *launched("ABCBB")]
    (warning,) = diffed(run, run).warnings()
    assert "--filter" not in warning and "warm-up" in warning


def test_trials_of_block_sizes_on_either_side_are_found():
    tuned = [launch("matmul", 100, block=(threads, 1, 1)) for threads in (64, 128, 256, 128, 128)]
    for sides in ((tuned, tuned[-2:]), (tuned[-2:], tuned)):
        assert "autotuner's trials" in diffed(*sides).warnings()[0]
