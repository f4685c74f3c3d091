import pytest

from ncutui.analysis.kernel.owner import is_library, owner_of


@pytest.mark.parametrize(
    ("owner", "name"),
    [
        ("aten", "void at::native::(anonymous namespace)::fused_dropout_kernel_vec<c10::Half>(int)"),
        ("aten", "std::enable_if<true, void>::type at::native::scan<float>(float*)"),
        ("aten", "void (anonymous namespace)::softmax_warp_forward<float, float, 10>(float*)"),
        ("aten", "vectorized_elementwise_kernel"),
        ("cublas", "nvjet_sm90_tst_256x128_64x4_1x2_h_bz_coopA_NNT"),
        ("cublas", "ampere_fp16_s16816gemm_fp16_128x128_ldg8_f2f_stages_32x5_tn"),
        ("cublas", "volta_sgemm_128x64_nn"),
        ("cudnn", "volta_scudnn_128x64_relu_interior_nn_v1"),
        ("cudnn", "void cudnn::bn_fw_tr_1C11_kernel_NCHW<float>(int)"),
        ("cutlass", "void cutlass::Kernel2<cutlass_80_simt_sgemm_256x128_8x4_nn_align1>(T1::Params)"),
        ("cutlass", "_ZN7cutlass13device_kernelINS_4gemm6kernel13GemmUniversalI"),
        ("cudnn", "_ZN17cutlass__5x_cudnn6KernelINS_4conv6kernel23ImplicitGemmConvolutionI"),
        ("cudnn", "void cutlass__5x_cudnn::Kernel<cutlass__5x_cudnn::reduction::kernel::ReduceSplitK<int>>(Params)"),
        ("inductor", "triton_per_fused_add_mean_3"),
        ("nccl", "ncclDevKernel_AllReduce_Sum_bf16_RING_LL(ncclDevKernelArgsStorage<4096ul>)"),
        ("rocblas", "Cijk_Ailk_Bljk_HHS_BH_MT128x128x32"),
        ("miopen", "igemm_wrw_gtcx3_nhwc_bf16_bx0_ex1_bt64x32x32"),
        ("miopen", "SubTensorOpWithScalar1d"),
        ("cub", "void cub::DeviceRadixSortOnesweepKernel<int>(int)"),
        ("thrust", "void cub::CUB_200_SM_900::detail::for_each::static_kernel<int, Mine>(int, Mine)"),
        # The user's own, whatever types they take and whichever library they are named after.
        ("user", "void gelu<c10::BFloat16>(at::PhiloxCudaState, cutlass::half_t *)"),
        ("user", "sgemm_like_cublas(float *)"),
        ("user", "flash_fwd_kernel(float *)"),
        ("user", "void reduce_kernel<256>(float *)"),
        ("user", "triton_softmax"),
        ("user", "void Kokkos::Impl::cuda_parallel_launch_constant_memory<Mine>()"),
        ("user", ""),
    ],
)
def test_by_name(owner, name):
    assert owner_of(name) == owner
    assert is_library(owner) == (owner not in ("user", "thrust"))


def test_an_unknown_kernel_belongs_to_whoever_wrote_its_operator():
    operators = ["aten::addmm", "aten::cudnn_convolution", "aten::sort", "mine::rope"]
    assert [owner_of("k", operator) for operator in operators] == ["cublas", "cudnn", "aten", "user"]


def test_of_triton_s_kernels_only_inductor_s_are_a_library_s():
    assert owner_of("matmul", is_triton=True) == "triton"
    assert owner_of("triton_poi_fused_add_0", is_triton=True) == "inductor"
