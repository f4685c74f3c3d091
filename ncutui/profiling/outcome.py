"""Judges a run that has ended. A profiler exits 0 when it profiled nothing, so its report is looked at too."""

from contextlib import closing, suppress
from pathlib import Path

from ..errors import InputError
from ..model import Launch
from ..model.text import inert
from .failures import Failure, explain_ncu, explain_proton, nothing_profiled
from .modes import Instrumentation
from .ncu import options_of
from .ncu_options import FILTERS
from .request import NcuRequest, ProtonRequest, Request
from .transcript import Transcript


def judge(request: Request, status: int, transcript: Transcript, report: Path) -> Failure | None:
    if isinstance(request, NcuRequest):
        return _judge_ncu(request, status, transcript, report)
    return _judge_proton(request, status, transcript, report)


def _judge_ncu(request: NcuRequest, status: int, transcript: Transcript, report: Path) -> Failure | None:
    if failure := explain_ncu(status, transcript.messages, transcript.lines()):
        return failure
    options, launch = options_of(request), first_launch(report)
    if launch is None and transcript.report:
        return _out_of_reach(report)
    if launch is None:
        filtered = options.has(*FILTERS, "launch-skip", "launch-skip-before-match")
        return nothing_profiled(transcript.kernels, filtered=filtered)
    # ncu passes over a mistyped metric in silence. It adds suffixes to a name, and expands one with a prefix.
    wanted = [name.strip() for name in options.value("metrics").split(",") if name.strip() and ":" not in name]
    if missing := [name for name in wanted if not any(stored.startswith(name) for stored in launch.metrics)]:
        return Failure(
            f"ncu collected nothing for {inert(', '.join(missing))}.",
            "Check the spelling against `ncu --query-metrics`.",
        )
    return None


def _judge_proton(request: ProtonRequest, status: int, transcript: Transcript, report: Path) -> Failure | None:
    if failure := explain_proton(status, transcript.lines()):
        return failure
    if not report.exists():
        return Failure(
            "The script ended without Proton saving a profile.",
            "A script must not leave by os._exit, and TRITON_PROTON_DISABLE must not be set.",
        )
    if first_launch(report):
        return None
    if isinstance(request.mode, Instrumentation):
        return Failure(
            "Nothing was recorded: no kernel with a scope ran.",
            'This mode times the `with triton.profiler.language.scope("name"):` blocks inside a kernel.',
        )
    return nothing_profiled((), filtered=False)


def _out_of_reach(report: Path) -> Failure:
    return Failure(
        f"ncu wrote {inert(str(report))}, but it cannot be read here.",
        "Give `-o` a folder that this machine shares with the one that the launcher uses.",
    )


def first_launch(path: Path) -> Launch | None:
    from ..readers import open_report

    with suppress(InputError), closing(open_report(str(path))) as report:
        return next(report.launches(), None)
    return None
