import os

import pytest

from ncutui.code.sources import MAX_SOURCE_BYTES, load_source


def test_the_longest_matching_tail_wins_also_for_windows_paths(tmp_path):
    (tmp_path / "src").mkdir()
    (tmp_path / "k.cu").write_text("wrong")
    (tmp_path / "src" / "k.cu").write_bytes(b"\xef\xbb\xbfright\r\n\tnext \xe9 \x1b[2J\r\n")
    file = load_source(r"C:\work\src\k.cu", {}, [str(tmp_path)])
    assert (file.name, file.lines) == ("k.cu", ("right", "    next \ufffd \\x1b[2J"))


def test_embedded_text_wins_over_the_disk(tmp_path):
    (tmp_path / "k.cu").write_text("edited since")
    file = load_source("/old/k.cu", {"/old/k.cu": "as profiled\n"}, [str(tmp_path)])
    assert (file.lines, file.on_disk, file.note) == (("as profiled",), tmp_path / "k.cu", "")


@pytest.mark.parametrize("name", ["/dev/zero", "/proc/self/status", "pipe", "huge", "folder", "absent", "x" * 5000])
def test_only_small_plain_files_are_read(tmp_path, name):
    os.mkfifo(tmp_path / "pipe")
    (tmp_path / "folder").mkdir()
    with (tmp_path / "huge").open("wb") as huge:
        huge.truncate(MAX_SOURCE_BYTES + 1)
    file = load_source(str(tmp_path / name), {}, [])
    assert file.lines == () and "--source-dir" in file.note
