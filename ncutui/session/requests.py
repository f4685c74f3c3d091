"""What to ask of the profiler next, given what a session has."""

from dataclasses import replace

from ..analysis.summary.rows import LaunchRow
from ..hosts.paths import host_named
from ..profiling import Request, request_from, zoom
from .session import Session


def last_request(session: Session) -> Request | None:
    """Return how the current run was profiled, if the session or the report knows."""
    if session.run:
        return session.run.request
    reports = session.snapshot.summary.reports
    if not reports:
        return None
    request = request_from(reports[0].session)
    remote = reports[0].remote
    if request and remote:
        return replace(request, host=host_named(remote.host))
    return request


def zoom_request(session: Session, row: LaunchRow) -> Request:
    """Return the request that profiles one launch of the session's own run in full."""
    assert session.run
    of_kernel = [other for other in session.snapshot.summary.all_rows if other.full_name == row.full_name]
    earlier_launches = sum(other.report is row.report and other.id < row.id for other in of_kernel)
    return zoom(session.run.request, row.launch(), earlier_launches)
