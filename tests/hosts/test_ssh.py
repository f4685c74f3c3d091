import os
import random
import shlex
import shutil
import stat
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from sshd import HOST
from stalling import running, wait_until
from terminal import Terminal

from ncutui.cancellation import Cancellation, Cancelled
from ncutui.errors import InputError
from ncutui.hosts import cache as remote_cache
from ncutui.hosts.local import LOCAL
from ncutui.hosts.paths import locate
from ncutui.hosts.ssh import ssh_host
from ncutui.hosts.transfer import Transfer
from support import rows, run, sample

NOISE = random.Random(0).randbytes(600_000)
POSIX_TOOLS = ("sh", "cat", "wc", "tr", "ls", "cksum")


@pytest.fixture
def server(server):
    (server.home / "a").write_bytes(NOISE)
    return server


def through(command):
    """A line for the login script that pipes what a transfer sends through a command."""
    return f'if [ "$SSH_ORIGINAL_COMMAND" = sh ]; then sh | {command}; exit 0; fi\n'


def far_tools(server, folder, *names, **scripts):
    """Leaves the far side with only these programs."""
    for name in (*POSIX_TOOLS, *names):
        if not shutil.which(name):
            pytest.skip(f"needs {name}")
        if name not in scripts:
            (folder / name).symlink_to(shutil.which(name))
    for name, script in scripts.items():
        (folder / name).write_text(f"#!/bin/sh\nPATH={os.defpath}\n{script}\n")
        (folder / name).chmod(0o755)
    server.login_script.write_text(f"PATH={folder}\n")


def cached(tmp_path):
    return sorted((tmp_path / "cache/ncutui/remote").iterdir())


def fetch(path, on_progress=lambda _done, _total: None, **steering):
    """The path of the local copy."""
    host, file = locate(path)
    with host.open(file, Transfer(lambda _name, done, total: on_progress(done, total), **steering)) as copy:
        return Path(copy.name)


def is_remote(path):
    return locate(path)[0] is not LOCAL


def transfer(path):
    """The copy's bytes, and whether they came over the link."""
    progress = []
    return fetch(path, lambda *figures: progress.append(figures)).read_bytes(), bool(progress)


def age(file, seconds):
    os.utime(file, (time.time() - seconds,) * 2)


@pytest.mark.parametrize("path", ["box:a", "me@box:/a/b:c", "box:", "[::1]:a", "me@[::1]:a", "-x:a", "box:a\nb"])
def test_a_colon_before_any_slash_is_remote(path):
    assert is_remote(path)


@pytest.mark.parametrize("path", ["a.ncu-rep", "./box:a", "runs/12:30.ncu-rep", "/a:b", ":a", "-", ""])
def test_other_paths_are_local(path):
    assert not is_remote(path)


def test_a_local_file_wins(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("12:30.ncu-rep").touch()
    assert not is_remote("12:30.ncu-rep")


def test_one_login_fetches_a_private_copy_with_progress(server):
    logins, progress = server.logins, []
    copy = fetch(f"{HOST}:a", lambda *figures: progress.append(figures))
    assert copy.read_bytes() == NOISE
    assert server.logins == logins + 1
    assert progress == sorted(progress) and len(progress) > 2
    assert (progress[0], progress[-1]) == ((0, len(NOISE)), (len(NOISE), len(NOISE)))
    assert [stat.S_IMODE(path.stat().st_mode) for path in (copy, copy.parent)] == [0o600, 0o700]


@pytest.mark.parametrize("tools", [("zstd", "stat"), ("gzip", "stat"), ()], ids=["zstd", "gzip", "posix"])
def test_a_copy_lasts_until_the_file_changes(server, tmp_path, tools):
    far_tools(server, tmp_path, *tools)
    assert transfer(f"{HOST}:a") == (NOISE, True)
    assert transfer(f"{HOST}:a") == (NOISE, False)
    file = server.home / "a"
    was = file.stat()
    file.write_bytes(NOISE[::-1])
    os.utime(file, ns=(was.st_atime_ns, was.st_mtime_ns))  # The same size and time, as `cp -p` may leave.
    assert transfer(f"{HOST}:a") == (NOISE[::-1], True)


def test_the_transfer_is_compressed(server, tmp_path):
    (server.home / "zeros").write_bytes(bytes(1_000_000))
    server.login_script.write_text(through(f"tee {tmp_path}/sent"))
    assert fetch(f"{HOST}:zeros").read_bytes() == bytes(1_000_000)
    assert (tmp_path / "sent").stat().st_size < 20_000


@pytest.mark.parametrize(
    "name",
    ["a b 'c' \"d\" *?[e] \\ !x", "$(touch made)`touch made`;touch made", "-rf", "-", "new\nline", "é\udcff", "~x y"],
)
def test_a_name_stays_text(server, name):
    (server.home / name).write_bytes(b"mine")
    assert fetch(f"{HOST}:{name}").read_bytes() == b"mine"
    assert not (server.home / "made").exists()


def test_a_host_with_a_dash_is_no_option(server, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(InputError):
        fetch("-oProxyCommand=touch made:absent")
    assert not Path("made").exists()


def test_home_absolute_paths_and_links(server):
    (server.home / "link to a").symlink_to("a")
    server.login_script.write_text("cd /\n")
    assert fetch(f"{HOST}:~/link to a").read_bytes() == NOISE
    assert fetch(f"[::1]:{server.home}/a").read_bytes() == NOISE


@pytest.mark.parametrize("tools", [("gzip",), ()], ids=["gzip", "posix"])
def test_login_scripts_may_print_and_the_host_may_be_set_up_for_terminals(server, tmp_path, tools):
    far_tools(server, tmp_path, *tools)
    with server.login_script.open("a") as script:
        script.write("printf 'Welcome\\n\\377 no line end'; echo quota >&2; trap 'echo bye' EXIT\n")
    server.ssh_config.write_text(server.ssh_config.read_text() + "RequestTTY force\nRemoteCommand tmux attach\n")
    assert fetch(f"{HOST}:a").read_bytes() == NOISE


@pytest.mark.parametrize(
    ("file", "cause"),
    [("absent", "No such file"), ("~", "is a folder"), ("", "is a folder"), ("/dev/null", "not a file")],
)
def test_what_is_no_file_is_named(server, file, cause):
    with pytest.raises(InputError, match=cause):
        fetch(f"{HOST}:{file}")


def test_ssh_is_quoted_when_it_fails(server):
    server.ssh_config.write_text("PubkeyAuthentication no\n" + server.ssh_config.read_text())
    with pytest.raises(InputError, match=r"^\S+ Permission denied \(publickey\)\.$"):
        fetch(f"{HOST}:a")


@pytest.fixture
def unknown_host(server):
    """ssh would ask whether to trust the server's key."""
    asking = "BatchMode no\nStrictHostKeyChecking ask\nUserKnownHostsFile /dev/null\n"
    server.ssh_config.write_text(asking + server.ssh_config.read_text())


@pytest.mark.parametrize("may_prompt", [True, False])
def test_ssh_asks_only_if_it_may(unknown_host, tmp_path, monkeypatch, may_prompt):
    asked = tmp_path / "asked"
    askpass = tmp_path / "askpass"
    askpass.write_text(f"#!/bin/sh\ntouch {asked}; echo no\n")
    askpass.chmod(0o755)
    monkeypatch.setenv("SSH_ASKPASS", str(askpass))
    monkeypatch.setenv("SSH_ASKPASS_REQUIRE", "force")
    with pytest.raises(InputError, match="Host key verification failed") as raised:
        fetch(f"{HOST}:a", may_prompt=may_prompt)
    assert asked.exists() == may_prompt
    assert ("open it from the command line" in str(raised.value)) != may_prompt


def test_ssh_asks_on_the_terminal_from_the_command_line_but_not_in_the_explorer(unknown_host):
    with Terminal(f"{HOST}:a") as terminal:
        terminal.wait_for("Are you sure")
        terminal.type("no\n")
        assert terminal.exit_status() == 2
    with Terminal(sample("basic")) as terminal:
        terminal.wait_for("10 launches")
        terminal.type(f"O{HOST}:a\r")
        terminal.wait_for("Host key verification failed", "command line")
        assert b"Are you sure" not in terminal.received


def test_a_missing_file_is_not_blamed_on_a_prompt(server):
    with pytest.raises(InputError, match=r"^No such file or directory$"):
        fetch(f"{HOST}:absent", may_prompt=False)


def test_an_account_without_a_shell_is_quoted_inertly(server):
    server.login_script.write_text("printf 'sftp \\033[31monly\\n'; exit 1\n")
    with pytest.raises(InputError, match=r"sftp \\x1b\[31monly"):
        fetch(f"{HOST}:a")


def test_missing_ssh_and_urls_are_explained(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    with pytest.raises(InputError, match="cannot run ssh"):
        fetch(f"{HOST}:a")
    with pytest.raises(InputError, match="HOST:PATH"):
        fetch("https://example.invalid/a.ncu-rep")


@pytest.mark.parametrize("tools", [("zstd",), ("gzip",), ()], ids=["zstd", "gzip", "posix"])
def test_a_broken_transfer_is_not_kept(server, tmp_path, tools):
    far_tools(server, tmp_path, *tools)
    with server.login_script.open("a") as script:
        script.write(through(f"{shutil.which('head')} -c 300000"))
    with pytest.raises(InputError, match=r"failed after [\d,]+ of 600,000 bytes"):
        fetch(f"{HOST}:a")
    assert cached(tmp_path) == []


def test_an_interrupted_transfer_is_not_kept(server, tmp_path):
    def interrupt(done, _total):
        if done:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        fetch(f"{HOST}:a", interrupt)
    assert cached(tmp_path) == []


@pytest.mark.parametrize("may_prompt", [True, False])
@pytest.mark.parametrize("tools", [("zstd",), ("gzip",), ()], ids=["zstd", "gzip", "posix"])
def test_cancelling_ends_a_stalled_copy_and_keeps_none_of_it(server, tmp_path, tools, may_prompt):
    far_tools(server, tmp_path, *tools)
    # It passes on half the file, and then only waits for the link to close.
    half = "sys.stdout.buffer.write(sys.stdin.buffer.read(400_000)); sys.stdout.flush()"
    wait = "link = select.poll(); link.register(1, 0); link.poll(60_000)"
    with server.login_script.open("a") as script:
        script.write(through(f"{sys.executable} -c 'import select, sys; {half}; {wait}'"))
    cancellation = Cancellation()
    progress = []
    with ThreadPoolExecutor() as pool:
        steering = {"cancellation": cancellation, "may_prompt": may_prompt}
        fetching = pool.submit(fetch, f"{HOST}:a", lambda done, _: progress.append(done), **steering)
        wait_until(lambda: any(progress))
        assert len(cached(tmp_path)) == 1 and running(server.ssh_config)
        cancellation.request()
        assert cached(tmp_path) == []
        assert isinstance(fetching.exception(10), Cancelled)
    ssh_host(HOST).log_out()
    assert (cached(tmp_path), running(server.ssh_config)) == ([], [])


def test_a_file_rewritten_meanwhile_is_refused(server, tmp_path):
    far_tools(server, tmp_path, cat="cat; printf x | dd of=a conv=notrunc 2>/dev/null")
    with pytest.raises(InputError, match="changed meanwhile"):
        fetch(f"{HOST}:a")


def test_a_growing_file_is_taken_as_it_was(server, tmp_path):
    far_tools(server, tmp_path, "gzip", cat="printf more >>a; cat")
    assert fetch(f"{HOST}:a").read_bytes() == NOISE
    assert fetch(f"{HOST}:a").read_bytes() == NOISE + b"more"


def test_fetches_at_once_share_one_whole_copy(server, tmp_path):
    with ThreadPoolExecutor(3) as pool:
        assert list(pool.map(lambda _: fetch(f"{HOST}:a").read_bytes(), range(3))) == [NOISE] * 3
    assert len(cached(tmp_path)) == 1


def test_the_cache_drops_what_is_old_abandoned_or_beyond_its_bound(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setattr(remote_cache, "MAX_BYTES", 25)

    def store(source, stamp, seconds_ago):
        copies = remote_cache.Copies(source)
        with copies.writing(stamp) as file:
            file.write(bytes(10))
        age(copy := copies.use(stamp), seconds_ago)
        return copy

    _oldest, recent, _superseded = store("box:a", "1", 900), store("box:b", "1", 800), store("box:c", "1", 700)
    abandoned, under_way = recent.with_name("x.part"), recent.with_name("y.part")
    abandoned.touch()
    under_way.touch()
    age(abandoned, 7200)
    newest = store("box:c", "2", 0)
    assert cached(tmp_path) == sorted([recent, newest, under_way])


def test_commands_read_remote_reports_even_where_no_cache_can_be_made(server, tmp_path):
    shutil.copy(sample("basic"), server.home / "my run.ncu-repz")
    (temporary := tmp_path / "tmp").mkdir()
    env = {"XDG_CACHE_HOME": f"{os.devnull}/cache", "TMPDIR": str(temporary)}
    assert rows("summary", f"{HOST}:my run.ncu-repz", env=env) == rows("summary", sample("basic"))
    assert list(temporary.iterdir()) == []


def test_the_explorer_opens_a_remote_report_with_one_login(server):
    logins = server.logins
    with Terminal(f"{HOST}:{sample('basic')}") as terminal:
        terminal.wait_for("copy_strided", "10 launches")
        terminal.press("q")
        assert terminal.exit_status() == 0
    assert server.logins == logins + 1


def test_the_explorer_runs_inside_an_ssh_session(server):
    command = shlex.join(["env", "LC_ALL=C.UTF-8", sys.executable, "-m", "ncutui", sample("basic")])
    with Terminal("-tt", HOST, command, program=["ssh"]) as terminal:
        terminal.wait_for("copy_strided", "10 launches")
        terminal.press("q")
        assert terminal.exit_status() == 0


def test_a_command_names_the_remote_path_once(server):
    result = run("summary", f"{HOST}:absent")
    assert (result.returncode, result.stderr) == (2, f"ncutui: {HOST}:absent: No such file or directory\n")
