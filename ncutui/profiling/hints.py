"""What to tell the user about an ncu run that is slow, or seems stuck."""

from .request import SURVEY, NcuRequest
from .transcript import Progress

_STUCK_SECONDS = 10
_QUIET_SECONDS = 45
_MANY_LAUNCHES = 50


def hint_for(request: NcuRequest, progress: Progress, quiet_seconds: float) -> str:
    """Return advice for a run that has shown no progress for so long, or nothing if all is well."""
    is_starting_nccl = progress.percent == 0 and "nccl" in progress.kernel.lower()
    if is_starting_nccl and quiet_seconds > _STUCK_SECONDS:
        return (
            "NCCL kernels must run together, but ncu replays them one at a time, so this may never end. "
            "Filter them out with `-k 'regex:^(?!nccl)'`, or use `--replay-mode range`."
        )
    if not progress.kernel and quiet_seconds > _QUIET_SECONDS:
        return "ncu has reported no kernel yet. The program may still be starting, or the filter may match none."
    is_replaying = (progress.passes or 0) > 1
    if is_replaying and progress.launches_done >= _MANY_LAUNCHES and request.preset != SURVEY:
        return "Each launch is replayed many times. For a long program, survey it first and then zoom on a kernel."
    return ""
