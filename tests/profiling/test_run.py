import itertools
import re
import signal
import sys
import tempfile
import threading
from contextlib import closing, suppress
from pathlib import Path

import pytest
import stand_in

from ncutui.cli.signals import Terminated, unwinding_on_signals
from ncutui.hosts.local import LOCAL, LocalHost
from ncutui.profiling import NcuRequest, Run, ask_for_password, hints, needs_password, zoom
from ncutui.profiling import run as run_module
from ncutui.profiling.process import Lifeline
from ncutui.readers import open_report
from support import unpacked


@pytest.fixture
def request_for(tmp_path):
    def request_for(fields=None, **behaviour):
        return NcuRequest(("./zoo",), ncu=str(stand_in.install(tmp_path / "bin", **behaviour)), **(fields or {}))

    return request_for


def launches(run):
    with closing(open_report(str(run.report_path))) as report:
        found = list(report.launches())
        assert not report.incomplete
        return found


def test_the_report_is_read_while_it_grows(request_for, start, until):
    run = start(request_for(hold_after=2))
    until(lambda: run.status().kernel == "advance_aos")
    assert run.status()[:5] == ("profiling", "advance_aos", 2, 0, 38)
    assert run.output()[-1] == '==PROF== Profiling "advance_aos" - 2: 0%'
    assert [launch.function_name for launch in launches(run)] == ["copy_coalesced", "copy_strided"]
    stand_in.release(Path(run.request.ncu))
    assert run.wait(60)
    status = run.status()
    assert (status.phase, status.launches_done, status.failure, status.stopped) == ("finished", 9, None, False)
    assert status == run.status()  # The clock has stopped too.
    assert unpacked("zoo").startswith(run.report_path.read_bytes())
    assert (len(launches(run)), list(Path().iterdir())) == (9, [Path("zoo-1.ncu-rep")])


def test_a_stop_is_gentle_and_keeps_what_was_collected(request_for, start, until):
    run = start(request_for(hold_after=1))
    until(lambda: run.status().kernel == "copy_strided")
    run.stop()
    assert run.status().phase in ("stopping", "finished")
    assert run.wait(60)
    assert (run.status().stopped, run.status().failure, len(launches(run))) == (True, None, 1)
    assert run.output()[-1] == f"==PROF== Report: {run.report_path}"


def test_a_run_stopped_before_its_start_runs_nothing(request_for):
    run = Run(request_for(report="basic"))
    run.close()
    run.start()
    assert (run.status().phase, stand_in.calls(Path(run.request.ncu))) == ("finished", [])


def test_a_crash_is_explained_and_its_report_stays(request_for, finish):
    run = finish(request_for(report="crash", exit_status=9))
    assert "faulted" in run.status().failure.cause and run.errors()[0] == "==ERROR== LaunchFailed"
    assert len(launches(run)) == 4


def test_a_filter_that_matches_nothing_offers_the_kernels(request_for, finish):
    failure = finish(request_for({"kernel": "nothing"}, report="basic")).status().failure
    assert "launches advance_aos, copy_coalesced" in failure.advice
    assert "tiny_grid, transpose" in failure.advice


def test_a_program_without_kernels_fails_though_ncu_exits_0(request_for, finish):
    assert "launched none" in finish(request_for(report=None, log="no-kernels")).status().failure.cause


def test_a_mistyped_metric_does_not_pass_in_silence(request_for, finish):
    run = finish(request_for({"options": ("--metrics", "gpu__time_duration,nope.sum")}, report="basic"))
    assert run.status().failure.cause == "ncu collected nothing for nope.sum."


def test_a_name_with_macros_is_learned_from_ncu(request_for, finish):
    run = finish(request_for({"options": ("-o", "on-%h")}, report="basic"))
    assert (run.report_path.name, run.status().failure) == ("on-host.ncu-rep", None)


def test_zoom_profiles_one_instantiation(request_for, finish):
    survey = finish(request_for({"preset": "survey"}, report="basic"))
    zoomed = finish(zoom(survey.request, launches(survey)[5], 0))
    assert [launch.mangled_name for launch in launches(zoomed)] == ["_Z9transposeILi1EEvPKfPfi"]


def test_the_build_runs_first_in_the_folder_and_environment(request_for, finish, script, tmp_path):
    build = (script("build", 'echo "$A" > built; echo built'),)
    run = finish(request_for({"build": build, "folder": str(tmp_path), "environment": {"A": "b"}}, report="basic"))
    assert ((tmp_path / "built").read_text(), run.output()[0], run.status().failure) == ("b\n", "built", None)
    assert run.report_path.parent == tmp_path


def test_a_failed_build_profiles_nothing(request_for, finish, script):
    build = (script("build", "echo 'zoo.cu(3): error: no semicolon' >&2; exit 2"),)
    run = finish(request_for({"build": build}, report="basic"))
    assert "status 2" in run.status().failure.cause
    assert "no semicolon" in run.status().failure.advice
    assert stand_in.calls(Path(run.request.ncu)) == []


def test_the_program_prints_to_a_terminal_but_reads_from_none(finish, script):
    ncu = script("ncu", "test -t 1 && echo prints; test -t 0 || echo reads; (: </dev/tty) 2>/dev/null || echo none")
    assert finish(NcuRequest(("./zoo",), ncu=ncu)).output() == ["prints", "reads", "none"]


def test_being_stuck_on_nccl_is_pointed_out(start, script, until, monkeypatch):
    ncu = script("ncu", """printf '==PROF== Profiling "ncclDevKernel_AllReduce" - 0: 0%%'; sleep 600""")
    run = start(NcuRequest(("./zoo",), ncu=ncu))
    until(lambda: run.status().kernel)
    monkeypatch.setattr(hints, "_STUCK_SECONDS", -1)
    assert "--replay-mode range" in run.status().hint


def raising(error):
    def fail(*_arguments):
        raise error

    return fail


@pytest.mark.parametrize(
    ("error", "cause"),
    [
        (ValueError("\x1b[2J"), r"ncutui itself failed, at test_run\.py:\d+: ValueError: \\x1b\[2J"),
        (SystemExit(0), r"ncutui itself failed, at .*: SystemExit: 0"),
        (OSError("disk gone"), r"The run broke off: disk gone\."),
    ],
)
@pytest.mark.parametrize("step", [(run_module, "run_guarded"), (run_module, "judge"), (Lifeline, "remove")])
def test_any_error_on_the_runs_thread_is_its_failure(request_for, finish, monkeypatch, tmp_path, step, error, cause):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    monkeypatch.setattr(*step, raising(error))
    assert re.fullmatch(cause, finish(request_for(report="basic")).status().failure.cause)


def test_the_profiler_has_ended_by_the_time_that_such_a_failure_shows(script):
    ncu = script("ncu", "trap 'sleep 0.5; touch ended; exit' INT; echo started; while :; do sleep 0.05; done")
    with closing(Run(NcuRequest(("./zoo",), ncu=ncu), on_line=raising(ValueError("no")))) as run:
        run.start()
        assert run.wait(60)
        assert ("ValueError: no" in run.status().failure.cause, Path("ended").exists()) == (True, True)


def test_every_process_is_started_by_the_requests_host(request_for, finish, script):
    started = []

    class Recording(LocalHost):
        def start(self, command):
            started.append(command.words[-1])
            return super().start(command)

    sudo = script("sudo", 'case "$*" in -v | "-n -l") exit; esac; shift; exec "$@"')
    request = request_for({"host": Recording(), "via": (sudo,), "build": ("echo", "built")}, report="basic")
    assert not needs_password(request)
    ask_for_password(request)
    assert finish(request).status().failure is None
    assert started == ["-l", "-v", "built", "true", "./zoo"]


def test_an_interrupt_while_it_starts_leaves_a_run_that_can_end(request_for, monkeypatch, tmp_path_factory):
    def interrupted_lifeline():
        lifeline = Lifeline()
        signal.raise_signal(signal.SIGTERM)
        return lifeline

    temporary = tmp_path_factory.mktemp("temporary")
    monkeypatch.setattr(tempfile, "tempdir", str(temporary))
    monkeypatch.setattr(run_module, "Lifeline", interrupted_lifeline)
    run = Run(request_for(hold_after=0))
    with pytest.raises(Terminated), unwinding_on_signals():
        run.start()
    run.stop()
    assert run.wait(60)
    assert list(temporary.iterdir()) == []


def interrupt_at_call(number):
    """A trace function that interrupts the so-manyth call, as Python runs signal handlers on entering one."""
    calls = itertools.count()

    def trace(*_):
        if next(calls) == number:
            raise KeyboardInterrupt

    return trace


def test_an_interrupt_anywhere_in_a_hosts_wait_leaves_an_event_that_can_be_set():
    tracer = sys.gettrace()
    for number in range(12):
        ended = threading.Event()
        setter = threading.Timer(0.05, ended.set)
        setter.daemon = True
        setter.start()
        with suppress(KeyboardInterrupt):
            try:
                sys.settrace(interrupt_at_call(number))
                LOCAL.wait_for(ended)
            finally:
                sys.settrace(tracer)
        setter.join(10)
        assert not setter.is_alive()


def test_an_interrupt_anywhere_in_a_wait_leaves_a_run_that_can_end(request_for):
    request = request_for()
    tracer = sys.gettrace()
    for number in range(12):
        run = Run(request)
        with suppress(KeyboardInterrupt):
            sys.settrace(interrupt_at_call(number))
            run.wait(0)
            sys.settrace(None)  # Before the next call, which is not the wait's.
        sys.settrace(tracer)
        closer = threading.Thread(target=run.close, daemon=True)
        closer.start()
        closer.join(10)
        assert not closer.is_alive()
