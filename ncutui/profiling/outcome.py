"""Judges a run that has ended. A profiler exits 0 when it profiled nothing, so its report is looked at too."""

from contextlib import closing, suppress
from pathlib import Path

from ..errors import InputError
from ..model import Launch
from ..model.text import inert
from ..readers import open_report
from .failures import Failure, explain_ncu, explain_proton, nothing_profiled
from .launchers import launcher_named
from .modes import Instrumentation
from .ncu import options_of
from .ncu_options import FILTERS, Options
from .request import NcuRequest, ProtonRequest, Request
from .transcript import Transcript


def judge(request: Request, status: int, transcript: Transcript, report: Path) -> Failure | None:
    """Return why the run failed, or None if it left the report that was asked for."""
    if isinstance(request, NcuRequest):
        return _judge_ncu(request, status, transcript, report)
    return _judge_proton(request, status, transcript, report)


def _judge_ncu(request: NcuRequest, status: int, transcript: Transcript, report: Path) -> Failure | None:
    if failure := explain_ncu(status, transcript.messages, transcript.lines()):
        return failure
    options = options_of(request)
    launch = first_launch(report)
    if launch is None and transcript.report:
        return _out_of_reach(report)
    if launch is None and launcher_named(request.program[0]) == "srun":
        return Failure(
            "No kernel was profiled: Slurm starts srun's tasks itself, where ncu cannot follow.",
            "Put srun in front of ncu, as in `ncutui profile --via 'srun -n 4' -- ./app`.",
        )
    if launch is None:
        filtered = options.has(*FILTERS, "launch-skip", "launch-skip-before-match")
        return nothing_profiled(transcript.kernels, filtered=filtered)
    if missing := _missing_metrics(options, launch):
        return Failure(
            f"ncu collected nothing for {inert(', '.join(missing))}.",
            "Check the spelling against `ncu --query-metrics`.",
        )
    return None


def _missing_metrics(options: Options, launch: Launch) -> list[str]:
    """Return the metrics that were asked for by name and not collected. ncu passes over a mistyped one in silence."""
    missing = []
    for word in options.value("metrics").split(","):
        name = word.strip()
        if not name or ":" in name:  # With a prefix such as regex: it stands for other names.
            continue
        if not any(stored.startswith(name) for stored in launch.metrics):  # ncu adds suffixes to a name.
            missing.append(name)
    return missing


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
    """Return a report's first launch, or None if it has none or cannot be read."""
    with suppress(InputError), closing(open_report(str(path))) as report:
        return next(report.launches(), None)
    return None
