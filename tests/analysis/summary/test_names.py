import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from runs import folder_of, launch, made_up, paired

from ncutui.analysis.summary.names import short_names

ELEMENTWISE = (
    "void at::native::elementwise<(int)4, at::native::{}<c10::BFloat16>, std::array<char *, (unsigned long)3>>(int, T2)"
)


@pytest.mark.parametrize(
    "expected",
    [
        {"copy(const float *, int)": "copy"},
        {"void transpose<(int)0>(float *)": "transpose<0>", "void transpose<(int)1>(float *)": "transpose<1>"},
        {"void cutlass::Kernel2<cutlass_80_simt_sgemm_256x128_nn>(T1)": "Kernel2<cutlass_80_simt_sgemm_256x128_nn>"},
        {
            ELEMENTWISE.format("AddFunctor"): "elementwise<AddFunctor>",
            ELEMENTWISE.format("FillFunctor"): "elementwise<FillFunctor>",
        },
        {"scale(float *)": "scale [float]", "scale(double *)": "scale [double]"},
        {"a::run(int)": "run [a]", "b::run(int)": "run [b]"},
        {"void (anonymous namespace)::hidden(int)": "hidden"},
        {name: name for name in ("kernel<float[4]>[/b]", "desc[UR4][bold]", "=1+1", "核函数_é")},
    ],
)
def test_examples(expected):
    assert short_names(expected) == expected


def test_long_names_that_differ_only_at_the_end():
    names = short_names(f"long<{'Nested<int, 128>, ' * 600}{last}>" for last in (1, 2))
    assert [*names.values()] == ["long<Nested, 1>", "long<Nested, 2>"]


@settings(derandomize=True, max_examples=200, database=None)
@given(
    st.lists(st.lists(st.sampled_from([*"ab1<>(),[] ", "::", "void ", "x" * 40]), max_size=12).map("".join), max_size=8)
)
def test_different_kernels_never_share_a_name(full_names):
    assert len(set(short_names(full_names).values())) == len(set(full_names))


REDUCE = (
    "void at::native::reduce_kernel<512, 1, at::native::ReduceOp<{0}, at::native::func_wrapper_t<{0}, at::native::"
    "sum_functor<{0}, float, {0}>::operator()(at::TensorIterator&)::{{lambda(float, float)#1}}>, unsigned int, 4> >(T3)"
)
CUTLASS_2 = (
    "void cutlass::Kernel<cutlass::gemm::kernel::Gemm<cutlass::gemm::threadblock::MmaPipelined<cutlass::gemm::"
    "GemmShape<(int)128, (int)256, (int)32>, cutlass::half_t, cutlass::OutputTileOptimalThreadMap<int>>>>(T1::Params)"
)
CUTLASS_3 = (
    "void cutlass::device_kernel<cutlass::gemm::kernel::GemmUniversal<cute::tuple<int, int, int>, cutlass::Mainloop<4, "
    "cute::tuple<cute::C<2>, cute::C<1>, cute::C<1> > >, cute::tuple<cute::C<128>, cute::C<64>, cute::C<64> >, "
    "cutlass::bfloat16_t> >(Params)"
)
CUTLASS_SYMBOL = (
    "_ZN17cutlass__5x_cudnn6KernelINS_4conv6kernel23ImplicitGemmConvolutionINS_9GemmShapeILi64ELi128ELi32EEE"
    "NS_19Conv2dWgradIteratorINS_10bfloat16_tEEEEEEEvNT_6ParamsE"
)
CUTLASS_SUM = "void cutlass__5x_cudnn::Kernel<ReduceSplitK<MatrixShape<4, 256>, LinearCombination<float, 4> > >(Params)"
ATTENTION = "cudnn_generated_fort_native_sdpa_sm90_flash_{}_wgmma_f16_knob_7_64x128x64_4x1x1_cga1x1x1_kernel0_{}"
TENSILE = "Cijk_Alik_Bljk_BBS_BH_Bias_UserArgs_MT256x128x64_MI16x16x1_GSU{}" + "_LBSPPA512" * 40
CONVOLUTION = (
    "sm90_xmma_dgrad_implicit_gemm_bf16bf16_bf16f32_f32_nhwckrsc_nhwc_tilesize128x64x64_warpgroupsize1x1x1_g1_cudnn"
)


@pytest.mark.parametrize(
    "expected",
    [
        {REDUCE.format("float"): "reduce_kernel<sum_functor>"},
        {
            REDUCE.format("float"): "reduce_kernel<sum_functor, float>",
            REDUCE.format("c10::Half"): "reduce_kernel<sum_functor, Half>",
        },
        {CUTLASS_2: "Kernel<Gemm, half_t, 128x256x32>"},
        {CUTLASS_3: "device_kernel<GemmUniversal, bfloat16_t, 128x64x64>"},
        {CUTLASS_SYMBOL: "Kernel<Wgrad, bfloat16_t, 64x128x32>"},
        {"Memcpy HtoD (Pinned -> Device)": "Memcpy HtoD"},
        {CUTLASS_SUM: "Kernel<ReduceSplitK, float>"},
        {ATTENTION.format(way, 0): f"cudnn_sdpa_{way}_f16_64x128x64" for way in ("fprop", "bprop")},
        {ATTENTION.format("fprop", part): ATTENTION.format("fprop", part) for part in (0, 1)},
        {CONVOLUTION: "xmma_dgrad_bf16bf16_128x64x64"},
        {TENSILE.format(1): "Cijk_Alik_Bljk_BBS_MT256x128x64"},
        {TENSILE.format(split): f"Cijk_Alik_Bljk_BBS_MT256x128x64 [GSU{split}]" for split in (1, 4)},
    ],
)
def test_a_library_s_kernel_is_named_for_its_operation(expected):
    assert short_names(expected) == expected


@pytest.mark.parametrize("cast", ["(int)", "(bool)", "(unsigned long)", "(ns::Mode)", "(<unnamed>::Mode)"])
def test_a_reports_kernel_is_that_of_its_export(cast):
    in_report = [launch(f"void k<float, {cast}{value}>(T1 *)", 10) for value in (0, 1)]
    in_export = [launch(f"void k<float, {value}>(T1 *)", 10) for value in (1, 0)]
    for run in (folder_of(in_report, in_export), folder_of(in_export, in_report)):
        assert [kernel.launches for kernel in run.kernels] == [2, 2]
    assert {(pair.before.rows[0].id, pair.after.rows[0].id) for pair in paired(in_report, in_export)} == {
        (0, 1),
        (1, 0),
    }


def test_constants_of_different_types_make_different_kernels():
    assert len(made_up(launch("k<(int)0>()", 1), launch("k<(long)0>()", 1)).kernels) == 2
