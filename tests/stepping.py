"""Writes the trace of a made-up PyTorch step, one operator at a time. Times are in microseconds."""

import warnings

from tracing import Trace

import ncutui

PLAIN = "void at::native::vectorized_elementwise_kernel<4, at::native::{}>(int)"
STRIDED = "void at::native::elementwise_kernel<128, 2, at::native::{}>(int)"
ROW_SUM = "void at::native::reduce_kernel<512, 1, at::native::ReduceOp<float>>(int)"
COLUMN_SUM = "void at::native::reduce_kernel<128, 4, at::native::ReduceOp<float>>(int)"
COPY = STRIDED.format("direct_copy_kernel_cuda")
FILL = PLAIN.format("FillFunctor<float>")
GEMM = "nvjet_sm90_tst_256x128_64x4_1x2_h_bz_coopA_NNT"


def tensor(*shape, dtype="float", strides=None):
    contiguous = [1]
    for size in reversed(shape[1:]):
        contiguous.insert(0, contiguous[0] * size)
    return list(shape), dtype, strides or contiguous


def half(*shape, strides=None):
    return tensor(*shape, dtype="c10::BFloat16", strides=strides)


class Step(Trace):
    """The host runs far ahead of the GPU, so the kernels follow each other without a gap."""

    def __init__(self, **header):
        super().__init__(**header)
        self.host_time = 0
        self.gpu_time = 100_000

    def call(self, operator, duration, *tensors, kernel=None, inside=None, **launch):
        if inside:
            self.operator(inside, self.host_time, 9)
        inputs = dict(zip(("Input Dims", "Input type", "Input Strides"), zip(*tensors, strict=True), strict=False))
        self.operator(f"aten::{operator}", self.host_time + 1, 7, args=inputs)
        self.launch(kernel or PLAIN.format(operator), self.host_time + 2, self.gpu_time, duration, **launch)
        self.host_time += 10
        self.gpu_time += duration

    def barrier(self):
        """Add a kernel that nothing can be fused with, or said of."""
        self.call("sort", 50, kernel="void at::native::bitonicSortKVInPlace<float>(int)")

    def stream_at_1000_gb_per_s(self):
        """Add a plain pass, to give the GPU's rate."""
        self.call("neg", 80, tensor(10_000_000))
        self.barrier()


def advice(trace, folder, rule=None):
    """Return the findings of a trace as records. No rule may fail."""
    with warnings.catch_warnings():
        warnings.filterwarnings("error", "rule ")
        with ncutui.open(trace.write(folder)) as profile:
            return [each for each in profile.findings().to_dict("records") if rule in (None, each["rule"])]
