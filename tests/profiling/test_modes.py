import pytest

from ncutui.errors import InputError
from ncutui.profiling import Instrumentation, PcSampling, parse_mode


@pytest.mark.parametrize(
    ("text", "mode"),
    [
        ("pcsampling", PcSampling()),
        ("pcsampling:interval=500", PcSampling(interval=500)),
        ("default", Instrumentation()),
        (
            "mma:granularity=warp_group_2:buffer_size=4096",
            Instrumentation("mma", granularity="warp_group_2", buffer_size=4096),
        ),
        ("default:optimizations=clock32,time_shift", Instrumentation(optimizations=("clock32", "time_shift"))),
        (
            "default:sampling_strategy=selective:sampling_options=0,2",
            Instrumentation(sampling_strategy="selective", sampling_options=(0, 2)),
        ),
    ],
)
def test_a_mode_parses_from_and_prints_to_the_same_text(text, mode):
    assert (parse_mode(text), str(mode)) == (mode, text)


def test_no_text_is_no_mode_and_defaults_are_not_printed():
    assert parse_mode(" ") is None
    assert str(parse_mode("default: granularity = warp :optimizations=")) == "default"


@pytest.mark.parametrize(
    ("text", "told"),
    [
        ("sampling", "pcsampling, default, mma"),
        ("pcsampling:granularity=warp", "it has interval"),
        ("default:name=mma", "it has metric_type, sampling_strategy"),
        ("pcsampling:interval=0", "whole number from 1"),
        ("pcsampling:interval=1e3", "whole number"),
        ("default:buffer_size=-1", "whole number from 0"),
        ("default:buffer_type=local", "shared, global"),
        ("default:optimizations=clock32,fast", "time_shift, sched_stores, sched_barriers, clock32"),
        ("default:buffer_type", "one value"),
        ("pcsampling:interval=1:interval=2", "one value"),
        ("default:sampling_strategy=selective", "sampling_options=0,1"),
    ],
)
def test_a_wrong_mode_is_refused_with_the_valid_choices(text, told):
    with pytest.raises(InputError, match=told):
        parse_mode(text)
