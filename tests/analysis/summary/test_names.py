import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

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
