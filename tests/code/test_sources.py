import os

import pytest

from ncutui.code.sources import MAX_LINE_LENGTH, MAX_SOURCE_BYTES, MAX_SOURCE_LINES, load_source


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


@pytest.fixture
def home(tmp_path, monkeypatch):
    """Secrets, beside a working folder that has links to them."""
    for name in ("work/k.cu", "work/.env", "work-2/k.cu", "private/id_rsa", "private/keys.py", "cuda/include/mma.h"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(name)
    (tmp_path / "work/key.cu").symlink_to("../private/id_rsa")
    (tmp_path / "work/env.cu").symlink_to(".env")
    (tmp_path / "work/keys.py").symlink_to("../private/keys.py")
    (tmp_path / "work/door").symlink_to("../private")
    monkeypatch.chdir(tmp_path / "work")
    return tmp_path


@pytest.mark.parametrize(
    "path",
    [
        *(".env", "env.cu", "key.cu", "../private/id_rsa", "keys.py", "door/keys.py", "../private/keys.py"),
        *("{home}/private/keys.py", "{home}/work/../private/keys.py", "../work-2/k.cu", "{home}/cuda/include/mma.h"),
    ],
)
def test_a_report_cannot_have_other_files_read(home, path):
    path = path.format(home=home)
    file = load_source(path, {}, [], home / "work")
    assert (file.lines, file.on_disk) == ((), None)
    assert path in file.note and "--source-dir" in file.note


@pytest.mark.parametrize("path", ["../private/keys.py", r"..\private\keys.py", "/a/b/door/keys.py", "/a/.env"])
def test_a_source_dir_is_no_way_out_of_it(home, path):
    assert load_source(path, {}, [str(home / "work")]).lines == ()


def test_source_is_read_from_the_four_kinds_of_folder(home, monkeypatch):
    assert load_source(str(home / "work/k.cu"), {}, []).lines == ("work/k.cu",)
    assert load_source("keys.py", {}, [str(home / "private")]).lines == ("private/keys.py",)
    assert load_source("include/mma.h", {}, [], home / "cuda").lines == ("cuda/include/mma.h",)
    monkeypatch.setenv("CUDA_HOME", str(home / "cuda"))
    assert load_source(str(home / "cuda/include/mma.h"), {}, []).lines == ("cuda/include/mma.h",)


def test_the_option_that_a_refusal_names_allows_the_file(home):
    assert f"--source-dir {(home / 'private').resolve()} allows" in load_source("door/keys.py", {}, []).note
    assert load_source("door/keys.py", {}, [str(home / "private")]).lines == ("private/keys.py",)


def test_the_editor_is_offered_only_source_files(home):
    assert load_source("key.cu", {"key.cu": "int a;"}, []).on_disk is None


@pytest.mark.parametrize(
    "name",
    [
        "/dev/zero",
        "/proc/self/status",
        "zero.cu",
        "pipe.cu",
        "loop.cu",
        "folder.cu",
        "absent.cu",
        "a\0.cu",
        "x/" * 50_000,
    ],
    ids=lambda name: ascii(name[:20]),
)
def test_only_plain_files_are_read(tmp_path, name):
    os.mkfifo(tmp_path / "pipe.cu")
    (tmp_path / "folder.cu").mkdir()
    (tmp_path / "zero.cu").symlink_to("/dev/zero")
    (tmp_path / "loop.cu").symlink_to("loop.cu")
    file = load_source(name, {}, [str(tmp_path), "/"])
    assert file.lines == () and "--source-dir" in file.note


def test_the_limits_of_size(tmp_path):
    with (tmp_path / "huge.cu").open("wb") as huge:
        huge.truncate(MAX_SOURCE_BYTES + 1)
    assert "limit of 8 MiB" in load_source("huge.cu", {}, [str(tmp_path)]).note
    tall = load_source("k.cu", {"k.cu": "\n" * (MAX_SOURCE_LINES + 1)}, [])
    assert tall.lines == () and "limit of 200,000 lines" in tall.note
    assert load_source("k.cu", {"k.cu": "a" * 10**6}, []).lines == ("a" * MAX_LINE_LENGTH + "…",)
