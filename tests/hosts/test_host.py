"""What holds for every host: this machine, and one behind a real sshd."""

import subprocess
from pathlib import Path

import pytest
from sshd import HOST

from ncutui.hosts.host import Answer, Command
from ncutui.hosts.local import LOCAL
from ncutui.hosts.ssh import ssh_host

ODD_TEXT = "a 'b' \"c\" $(touch made) `x` * \\ ; é\n-n"


@pytest.fixture(params=["local", "ssh"])
def host(request):
    if request.param == "local":
        return LOCAL
    request.getfixturevalue("server")
    return ssh_host(HOST)


def test_words_reach_the_program_as_they_are(host):
    assert host.run(Command(["printf", "%s|", ODD_TEXT, "", "~"])) == Answer(0, f"{ODD_TEXT}||~|")


def test_the_answer_has_the_status_and_the_errors_and_the_input_is_empty(host):
    assert host.run(Command(["sh", "-c", "cat; echo no >&2; exit 3"])) == Answer(3, "no\n")


def test_a_command_runs_in_its_folder_with_its_variables_added(host, tmp_path):
    folder = tmp_path.resolve() / "it's a folder"
    folder.mkdir()
    script = 'pwd -P; printf %s "$ADDED"; test -n "$HOME"'
    command = Command(["sh", "-c", script], folder=str(folder), environment={"ADDED": ODD_TEXT})
    assert host.run(command) == Answer(0, f"{folder}\n{ODD_TEXT}")


def test_output_comes_while_the_command_runs(host, tmp_path):
    script = 'echo first; until [ -e "$0" ]; do sleep 0.02; done; echo last'
    with host.start(Command(["sh", "-c", script, str(tmp_path / "go")])) as process:
        first = process.stdout.readline()
        (tmp_path / "go").touch()
        assert (first, process.stdout.read(), process.wait()) == (b"first\n", b"last\n", 0)


def test_a_command_that_goes_on_too_long_is_given_up(host):
    with pytest.raises(subprocess.TimeoutExpired):
        host.run(Command(["sh", "-c", "while echo; do sleep 0.05; done"]), timeout=0.5)


def test_a_file_is_read_at_random(host, tmp_path):
    (tmp_path / "a file").write_bytes(b"0123456789")
    with host.open(str(tmp_path / "a file")) as file:
        file.seek(7)
        assert file.read() == b"789"


def test_files_are_made_listed_read_and_removed(host, tmp_path):
    folder = tmp_path / "it's *"
    folder.mkdir()
    (folder / ".hidden").write_bytes(b"\0\xff345")
    file = str(folder / ODD_TEXT)
    host.create(file)
    with pytest.raises(FileExistsError):
        host.create(file)
    assert (host.exists(file), sorted(host.list_folder(str(folder)))) == (True, [".hidden", ODD_TEXT])
    assert host.read(str(folder / ".hidden"), 3) == b"\0\xff3"
    host.remove(file)
    host.remove(file)
    assert not host.exists(file)
    assert (host.find_folder(str(folder)), host.find_folder(file)) == (str(folder), None)
    with pytest.raises(OSError):
        host.create(f"{file}/a")


def test_programs_are_found_by_path_and_by_pattern(host, tmp_path):
    (tmp_path / "a b").mkdir()
    program = tmp_path / "a b" / "it's"
    program.touch(0o755)
    (tmp_path / "it's").touch(0o644)
    assert host.programs_among([f"{tmp_path}/it's", str(tmp_path), str(program)]) == [str(program)]
    assert host.programs_among([]) == []
    assert host.matching([f"{tmp_path}/*/it*", "$NCUTUI_UNSET/bin/sh"]) == [[str(program)], []]


def test_home_is_the_hosts_own(host):
    home = host.variable("HOME")
    assert [host.expand_home(path) for path in ("~/a b", "a/~", "~ x")] == [f"{home}/a b", "a/~", "~ x"]


def test_a_script_of_ours_arrives_whole(host, tmp_path):
    script = tmp_path / "script.py"
    script.write_bytes(b"-" + bytes(range(256)) + b"\\0%s7")
    assert Path(host.provide(script)).read_bytes() == script.read_bytes()
