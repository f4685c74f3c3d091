"""The form that asks which program made a trace, since a trace does not say."""

from collections.abc import Awaitable, Callable
from dataclasses import replace

from rich.text import Text

from ncutui.hosts.local import LOCAL
from ncutui.profiling import NcuRequest, Request
from ncutui.session.trace_zoom import TraceZoom

from .form import ProfileForm

_SET_BY_THE_ZOOM = ("kernel", "skip", "count")


class ZoomForm(ProfileForm):
    def __init__(self, zoom: TraceZoom, start: Callable[[Request], Awaitable[None]]) -> None:
        suggestion = zoom.suggestion()
        is_guess = suggestion is not None and zoom.session.traced_program is None
        super().__init__(suggestion, start, is_from_report=is_guess)
        self._zoom = zoom

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action != "switch_profiler"

    def _show_profiler(self) -> None:
        super()._show_profiler()
        self._box.border_title = Text("Which command made this trace? ncu runs it up to this kernel")
        self._box.border_subtitle = Text("⏎ start  ↑↓ field  esc cancel")
        for name in _SET_BY_THE_ZOOM:
            self._rows[name].display = False

    def _as_run(self, request: Request) -> Request:
        assert isinstance(request, NcuRequest)
        if request.host.name:  # A preview asks nothing of a host whose name may be half typed.
            as_if_here = self._zoom.request(replace(request, host=LOCAL))
            return replace(as_if_here, host=request.host, environment=request.environment)
        return self._zoom.request(request)
