"""The GPU's kernels, copies and memsets in the order in which they ran, each tied to the call that issued it."""

import numpy as np
from numpy.typing import NDArray

from .host import Host
from .nesting import NONE, pick, rows_with
from .tables import Rows, Setup, Tables


class Work:
    """Columns with a row for each launch. The row is the launch's ID, and what is not known is NaN or NONE."""

    def __init__(self, tables: Tables, host: Host) -> None:
        rows = tables.work.rows()
        rows = rows[np.argsort(rows["start"], kind="stable")]
        self.start = rows["start"]
        self.duration = rows["duration"]
        self.correlation = rows["correlation"]
        self.setups = [Setup(*stored) for stored in tables.setups]  # type: ignore[arg-type]
        self.setup = rows["setup"].astype(int)
        self._take_shapes_from_runtime(rows["correlation"].tolist(), tables.shapes_by_correlation)

        calls = tables.runtime_calls.rows()
        issuer = np.where(rows["correlation"] < 0, NONE, rows_with(calls["correlation"], rows["correlation"]))
        self.thread = pick(calls["thread"], issuer, NONE)
        self.issued = pick(calls["start"] + calls["duration"], issuer, np.nan)
        """When the runtime's call returned."""
        # The middle of the call is safe from the rounding of old traces, which count whole microseconds.
        moment = pick(calls["start"] + calls["duration"] / 2, issuer, 0)
        self.operator = host.operators.innermost(self.thread, moment)

        # The stored link is the last resort, as some versions fill it with the correlation instead.
        operators = host.operators.rows
        is_lost = ~np.isin(self.thread, operators["thread"]) & (rows["external_id"] != rows["correlation"])
        linked = np.where(is_lost, host.operators_with(rows["external_id"]), NONE)
        is_linked = linked != NONE
        self.operator[is_linked] = linked[is_linked]
        self.thread[is_linked] = operators["thread"][linked[is_linked]]
        moment[is_linked] = operators["start"][linked[is_linked]]

        self.ranges = host.paths_at(self.thread, moment, self.operator)
        self.caller = host.callers_at(self.thread, moment)
        """For a launch outside any operator."""

        self.is_in_graph = np.isin(self.correlation, calls["correlation"][_is_graph_launch(calls, host)])
        self.is_leftover = self._find_leftovers(host)

    def __len__(self) -> int:
        return len(self.start)

    def _find_leftovers(self, host: Host) -> NDArray[np.bool_]:
        """Return which launches are of the warm-up, at which a GPU that lags behind still is when recording starts."""
        is_tied = self.thread != NONE
        # Calls are numbered in order, and those from before the recording are missing.
        first_call = self.correlation[is_tied].min(initial=np.inf)
        is_earlier = ~is_tied & (self.correlation >= 0) & (self.correlation < first_call)
        # Older versions also miss all of Triton's calls. Later steps show that, or else a GPU that was idle at first.
        was_busy = (self.start[is_earlier] <= host.first_step_start).any()
        has_all_calls = host.steps > 1 and (is_tied | is_earlier).all()
        found: NDArray[np.bool_] = is_earlier & bool(host.steps and is_tied.any() and (was_busy or has_all_calls))
        return found

    def _take_shapes_from_runtime(self, correlations: list[float], shapes: dict[int, int]) -> None:
        if not shapes:
            return
        completed: dict[tuple[int, int], int] = {}
        for row, (number, correlation) in enumerate(zip(self.setup.tolist(), correlations, strict=True)):
            setup = self.setups[number]
            given = shapes.get(int(correlation))
            if given is None or setup.grid:
                continue
            if (number, given) not in completed:
                shape = self.setups[given]
                completed[number, given] = len(self.setups)
                self.setups.append(
                    setup._replace(grid=shape.grid, block=shape.block, shared_memory=shape.shared_memory)
                )
            self.setup[row] = completed[number, given]


def _is_graph_launch(calls: Rows, host: Host) -> NDArray[np.bool_]:
    return np.array(["GraphLaunch" in name for name in host.names], dtype=bool).take(calls["name"].astype(int))
