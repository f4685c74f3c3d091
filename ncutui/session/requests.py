"""What to ask of the profiler next, given what a session has."""

from ..analysis.summary.rows import LaunchRow
from ..profiling import Request, request_from, zoom
from .session import Session


def last_request(session: Session) -> Request | None:
    """Return how the current run was profiled, if the session or the report knows."""
    if session.run:
        return session.run.request
    reports = session.snapshot.summary.reports
    if not reports:
        return None
    return request_from(reports[0].session)


def zoom_request(session: Session, row: LaunchRow) -> Request:
    """Return the request that profiles one launch of the session's own run in full."""
    assert session.run
    of_kernel = [other for other in session.snapshot.summary.all_rows if other.full_name == row.full_name]
    earlier_launches = sum(other.report is row.report and other.id < row.id for other in of_kernel)
    return zoom(session.run.request, row.launch(), earlier_launches)
