import pytest
from runs import diffed, launch, made_up, recorded

from ncutui.model import Contents, Device, SessionInfo


def taken(options="", version="2025.3.1.0", gpu="H200", hertz=1.5e9, time=1e5):
    session = SessionInfo({"Nsight Compute Target": version}, command=f"ncu {options} ./app")
    metrics = {"device__attribute_display_name": gpu, "gpc__cycles_elapsed.avg.per_second": hertz}
    return made_up(launch("k", time, metrics=metrics), session=session)


def warnings(before, after):
    return diffed(before, after).differing_settings()


@pytest.mark.parametrize(
    ("after", "warning"),
    [
        ({"gpu": "A100"}, "The GPUs differ: H200 before, A100 after."),
        ({"options": "--clock-control none"}, "Clock control differs: base before, none after."),
        ({"options": "--cache-control=none"}, "Cache control differs: all before, none after."),
        ({"options": "--replay-mode application"}, "The replay mode differs: kernel before, application after."),
        ({"hertz": 1.98e9}, "The SM clock differs: 1.50 GHz before, 1.98 GHz after."),
        ({"version": "2026.1.0.0"}, "Clock control differs: base before, boost after. ncu 2026.1 changed its default"),
    ],
)
def test_a_difference_is_named(after, warning):
    (found,) = warnings(taken(), taken(**after))
    assert found.startswith(warning)


def test_the_same_conditions_raise_nothing():
    assert warnings(taken(), taken("--clock-control base --cache-control all", version="2026.1.0.0")) == []
    assert warnings(recorded("before"), recorded("after")) == []


def test_an_export_that_knows_only_the_architecture_is_compared_by_that():
    def export(major):
        metrics = {f"device__attribute_compute_capability_{part}": n for part, n in (("major", major), ("minor", 0))}
        return made_up(launch("k", 1, metrics=metrics), session=SessionInfo(devices=(Device(f"sm_{major}0", {}),)))

    assert warnings(export(9), recorded("basic")) == []
    assert warnings(export(8), recorded("basic")) == ["The GPUs differ: sm_80 before, sm_90 after."]


def test_what_is_unknown_or_too_short_to_measure_raises_nothing():
    assert warnings(taken("--clock-control none"), made_up(launch("k", 1e5))) == []
    assert warnings(taken(time=2000), taken(time=2000, hertz=1.2e9)) == []


def test_replayed_times_against_those_of_a_running_program():
    replayed, scopes, trace = (
        made_up(launch("k", 1), contents=contents)
        for contents in (Contents.COUNTERS | Contents.CODE, Contents.CALL_TREE, Contents.TIMELINE | Contents.HOST)
    )
    (found,) = warnings(replayed, trace)
    assert found.startswith("Times are measured differently: replayed by ncu before, as the program ran after.")
    assert warnings(scopes, trace) == []
