"""A stand-in for ncu, for tests without a GPU. It replays real output and appends the blocks of a real report."""

import json
import os
import pickle
import re
import shlex
import signal
import sys
import time
from pathlib import Path

LOGS = Path(__file__).parent / "data" / "logs"


def install(folder, report="zoo", log=None, delay=0.0, exit_status=0, hold_after=None):
    """Writes an executable `ncu` into the folder, and returns its path.

    `report` names one of our reports, or is None to write none; given a list, each run takes the next.
    `log` names a file in data/logs, by default the report's own. `delay` is the seconds that a launch takes.
    With `hold_after`, it stalls after that many launches until it is interrupted or `release` is called.
    It obeys --kernel-name, --launch-skip and --launch-count, and never runs the program.
    """
    folder = Path(folder)
    folder.mkdir(parents=True, exist_ok=True)
    runs = [
        {"blocks": _blocks(name) if name else [], "log": (LOGS / f"{log or name}.log").read_text()}
        for name in (report if isinstance(report, list) else [report])
    ]
    settings = {"runs": runs, "delay": delay, "exit_status": exit_status, "hold_after": hold_after}
    ncu = folder / "ncu"
    ncu.with_suffix(".settings").write_bytes(pickle.dumps(settings))
    ncu.with_suffix(".calls").write_text("")
    # Like the real one: a shell script that does not exec, and so passes no signal on.
    ncu.write_text(f'#!/bin/sh\n{shlex.join([sys.executable, "-I", "-S", __file__, str(ncu)])} "$@"\nexit $?\n')
    ncu.chmod(0o755)
    return ncu


def calls(ncu):
    """The arguments of each run so far."""
    return [json.loads(line) for line in ncu.with_suffix(".calls").read_text().splitlines()]


def release(ncu):
    ncu.with_suffix(".released").touch()


def _blocks(name):
    """Each block as (its bytes, its bytes without the launch, the launch's names or None)."""
    from ncutui.readers import open_report
    from ncutui.readers.ncu.schema import BlockHeader
    from support import sample, unpacked

    def end_of_part(offset):
        return offset + 4 + int.from_bytes(data[offset : offset + 4], "little")

    data, report = unpacked(name), open_report(sample(name))
    names = [{"function": launch.function_name, "mangled": launch.mangled_name} for launch in report.launches()]
    report.close()
    start = end_of_part(4)
    blocks = [(data[:start], data[:start], None)]
    while start < len(data):
        payload = modules_end = end_of_part(start)
        header = BlockHeader.FromString(data[start + 4 : payload])
        end, has_launch = payload + header.payload_size, header.kernels + header.ranges + header.graphs
        for _ in range(header.modules):
            modules_end = end_of_part(modules_end)
        header.kernels, header.ranges, header.graphs, header.payload_size = 0, 0, 0, modules_end - payload
        bare = header.SerializeToString()
        without = len(bare).to_bytes(4, "little") + bare + data[payload:modules_end]
        blocks.append((data[start:end], without, names.pop(0) if has_launch else None))
        start = end
    return blocks


def _chosen(arguments, launches):
    def value(*names):
        return next((arguments[place + 1] for place, word in enumerate(arguments) if word in names), "")

    wanted, base = value("-k", "--kernel-name"), "mangled" if value("--kernel-name-base") == "mangled" else "function"
    pattern = wanted.removeprefix("regex:") if wanted.startswith("regex:") or not wanted else f"^{re.escape(wanted)}$"
    matching = [number for number, names in enumerate(launches) if re.search(pattern, names[base])]
    return matching[int(value("-s", "--launch-skip") or 0) :][: int(value("-c", "--launch-count") or len(matching))]


def _say(text):
    os.write(1, text.encode())


def _replay(ncu, arguments, settings, run, path):
    blocks, unwritten, number, done = list(run["blocks"]), b"", -1, 0
    launches = [names for _, _, names in blocks if names]
    chosen = _chosen(arguments, launches)
    log = (LOGS / "no-match.log").read_text() if launches and not chosen else run["log"]
    for line in log.splitlines(keepends=True):
        if line.startswith("==PROF== Report:"):
            line = f"==PROF== Report: {path}\n"
        head, zero, rest = line.partition(": 0%")
        if not (launches and zero and line.startswith("==PROF== Profiling")):
            _say(line)
            continue
        number += 1
        while blocks:
            whole, without, names = blocks.pop(0)
            unwritten += whole if number in chosen else without
            if names:
                break
        if number in chosen:
            _say(head + zero)
            while done == settings["hold_after"] and not ncu.with_suffix(".released").exists():
                time.sleep(0.01)
            for piece in (rest[:7], rest[7:]):
                time.sleep(settings["delay"] / 2)
                _say(piece)
            signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])  # ncu leaves no half block.
            with path.open("ab") as report:
                report.write(unwritten)
            signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGINT])
            unwritten, done = b"", done + 1


def _expanded(macro):
    return os.environ[macro[1]] if macro[1] else {"%h": "host", "%p": str(os.getpid()), "%%": "%"}[macro[0]]


def _main(ncu, arguments):
    if arguments == ["--version"]:
        return _say("Version 2025.3.1.0 (build 36398880) (public-release)\n")
    settings = pickle.loads(ncu.with_suffix(".settings").read_bytes())
    run = settings["runs"][min(len(calls(ncu)), len(settings["runs"]) - 1)]
    with ncu.with_suffix(".calls").open("a") as record:
        print(json.dumps(arguments), file=record)
    path = Path(re.sub(r"%[hp%]|%q\{(\w+)\}", _expanded, arguments[arguments.index("-o") + 1]))
    if path.exists():
        _say(f"==ERROR== File {path} already exists. Use '-f' to overwrite it.\n")
        return 1
    try:
        _replay(ncu, arguments, settings, run, path)
    except KeyboardInterrupt:
        time.sleep(0.05)  # The real one takes a moment too, and outlives its shell script.
        _say("==PROF== Trying to shutdown target application\n==ERROR== An error occurred while trying to profile.\n")
        _say(f"==PROF== Report: {path}\n" if path.exists() else "")
        return 9
    return settings["exit_status"]


if __name__ == "__main__":
    sys.exit(_main(Path(sys.argv[1]), sys.argv[2:]))
