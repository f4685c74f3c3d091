import pytest

import ncutui
from support import needs_ncu_report, rows, sample, unpacked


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
