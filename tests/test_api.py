import json

import pytest

import ncutui
from support import DATA, needs_ncu_report, rows, sample, unpacked


def as_json(frame):
    known = frame.astype(object).where(frame.notna(), None)
    return json.loads(json.dumps(known.to_dict("records")))


def test_frames_hold_what_the_commands_print():
    with ncutui.open(sample("before")) as profile:
        assert profile.kernels().to_dict("records") == rows("summary", sample("before"))
        assert profile.launches(where="rotate").launch.tolist() == [1, 4]
        assert profile.metrics(2).set_index("name").value["launch__grid_size"] == 32
        assert set(profile.findings(0).origin) == {"report", "ncutui"}
        assert profile.findings(where="absent").speedup_pct.empty
        with pytest.raises(ncutui.InputError, match="no launch 6"):
            profile.metrics(6)


@needs_ncu_report
def test_source_frames():
    with ncutui.open(sample("before")) as profile:
        lines, instructions = profile.source(1), profile.source(1, sass=True)
    assert "tile[threadIdx.x][row]" in lines.text[lines.excessive_wavefronts.idxmax()]
    assert lines.samples.sum() == instructions.samples.sum()


def test_damage_is_a_warning_and_a_bad_file_an_error(tmp_path):
    (tmp_path / "cut.ncu-rep").write_bytes(unpacked("basic")[:300_000])
    with pytest.warns(UserWarning, match="cut short"):
        ncutui.open(tmp_path / "cut.ncu-rep").close()
    with pytest.raises(ncutui.InputError, match="No such file"):
        ncutui.open(tmp_path / "absent.ncu-rep")


def test_a_list_of_paths_opens_and_misuse_is_explained():
    with ncutui.open([sample("before"), sample("after")]) as profile:
        assert len(profile.launches()) == 12
    for misuse, cause in ((profile.metrics, "closed"), (ncutui.open, "name a report")):
        with pytest.raises(ncutui.InputError, match=cause):
            misuse()


def test_groups_and_advice_hold_what_the_commands_print():
    with ncutui.open(sample("basic")) as profile:
        for frame, by in ((profile.ranges(), "nvtx"), (profile.operators(), "operator")):
            assert as_json(frame) == rows("summary", sample("basic"), "--by", by)
        assert as_json(profile.advise()) == rows("advise", sample("basic"))


def test_the_metric_table_has_a_row_for_each_launch_and_numeric_columns():
    with ncutui.open(sample("before"), sample("basic")) as profile:
        table = profile.metric_table("launch__grid_dim_?", ["dram__bytes_read.sum", "device__attribute_display_name"])
        grids = profile.launches().grid.tolist()
        with pytest.warns(UserWarning, match="no metric matches 'absent'"):
            assert list(profile.metric_table("absent")) == ["report", "launch", "kernel"]
        with pytest.raises(ncutui.InputError, match="name a metric"):
            profile.metric_table()
    assert table.iloc[:, 3:6].to_numpy().tolist() == grids
    assert set(table.dtypes.iloc[3:7].astype(str)) == {"float64"}
    assert table["dram__bytes_read.sum"].notna().tolist() == (table.report == sample("before")).tolist()
    assert table.device__attribute_display_name[0] == "NVIDIA H200"
    assert table.attrs["units"]["dram__bytes_read.sum"] == "byte"


def test_the_roofline_agrees_with_the_counters():
    with ncutui.open(sample("zoo")) as profile:
        roofline = profile.roofline().set_index("kernel")
        traffic = profile.metric_table("dram__bytes.sum.per_second").iloc[:, 3]
    assert roofline.bytes_per_s.tolist() == pytest.approx(traffic.tolist())
    point = roofline.loc["double_math"]
    roof = min(point.peak_flop_per_s, point.flop_per_byte * point.peak_bytes_per_s)
    assert point.arithmetic == "FP64" and point.of_roof_pct == pytest.approx(100 * point.flop_per_s / roof)
    assert roofline.flop_per_s["copy_coalesced"] == 0
    with ncutui.open(sample("basic")) as profile:
        assert (profile.roofline().flop_per_s > 0).tolist() == [False] * len(profile.launches())


def test_diff_holds_what_the_command_prints():
    printed = rows("diff", sample("before"), sample("after"))
    assert as_json(ncutui.diff(sample("before"), [sample("after")])) == printed
    with ncutui.open(sample("before")) as before:
        assert ncutui.diff(before, sample("after"), where="rotate").kernel.tolist() == ["rotate"]
    (change,) = ncutui.diff(sample("basic"), sample("basic"), pairs={"coalesced": "strided"}).change_pct
    assert change > 100


def test_diff_warns_and_explains_misuse():
    with pytest.warns(UserWarning, match="measured differently"):
        ncutui.diff(sample("triton"), DATA / "proton" / "pcsampling.hatchet")
    with pytest.raises(ncutui.InputError, match="on each side"):
        ncutui.diff([], sample("basic"))


def test_a_notebook_shows_the_summary():
    with ncutui.open(sample("before")) as profile:
        shown = profile._repr_markdown_()
    assert "| brighten | 2 |" in shown and "Uncoalesced global access" in shown
    assert repr(profile) == "<Profile before.ncu-repz · H200 · 6 launches · 1.30 ms (closed)>"
    assert profile._repr_markdown_() == shown


def export(path, duration):
    path.parent.mkdir(exist_ok=True)
    path.write_text(
        f'"ID","Kernel Name","gpu__time_duration.sum","x__y.sum"\n"","","us",""\n"0","k","{duration}","1"\n'
    )
    return path


def test_a_profile_is_compared_as_it_was_opened(tmp_path, monkeypatch):
    export(tmp_path / "old" / "run.csv", "1.500")
    export(tmp_path / "new" / "run.csv", "3.000")
    monkeypatch.chdir(tmp_path / "old")
    with ncutui.open("run.csv", decimal="point") as before:
        monkeypatch.chdir(tmp_path / "new")
        assert ncutui.diff(before, "run.csv").change_pct.tolist() == [100]


def test_a_path_may_start_at_home(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    export(tmp_path / "run.csv", "2")
    with ncutui.open("~/run.csv") as profile:
        assert ncutui.diff(profile, "~/run.csv").after_ns.tolist() == [2000]


def test_an_unknown_decimal_mark_is_refused():
    with pytest.raises(ncutui.InputError, match="'point' or 'comma'"):
        ncutui.open(sample("basic"), decimal=",")
    with pytest.raises(ncutui.InputError, match="'point' or 'comma'"):
        ncutui.diff(sample("basic"), sample("basic"), decimal=",")


def test_an_empty_table_blames_the_filter():
    with ncutui.open(sample("basic")) as profile, pytest.warns(UserWarning, match="no launch matches"):
        assert profile.metric_table("launch__grid_size", where="absent").empty
