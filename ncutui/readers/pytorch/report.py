"""A trace as a report. Its launches are made when they are asked for."""

import math
from collections.abc import Collection, Iterator, Sequence
from functools import cached_property

import numpy as np

from ...errors import InputError
from ...model import Contents, Gap, Launch, Process, Replay, Report, SessionInfo, Span, Sync
from ..chrome_trace import CUT_SHORT, TraceStream, damage_warnings
from . import header
from .events import Event
from .host import Host
from .idle import find_gaps, find_syncs, launches_by_gpu
from .kernels import TraceMetrics, describe
from .nesting import NONE, Indices
from .replay import replay
from .tables import Tables
from .work import Work

_NO_GPU = (
    "this trace has no GPU activity: record with ProfilerActivity.CUDA among the activities, "
    "give a schedule repeat=1 if you export afterwards, and heed any warning by PyTorch about CUPTI"
)
_CUT_BEFORE_GPU = "the trace is cut short before its GPU activity, which PyTorch writes last"


class TraceReport(Report):
    def __init__(self, name: str, stream: TraceStream[Event], tables: Tables) -> None:
        tables.count_in_ns_from_first_event()
        self._host = Host(tables)
        self._work = Work(tables, self._host)
        self._runtime_calls = tables.runtime_calls.rows()
        self._overheads = tables.overheads.rows()

        is_rocm = bool(self._host.named("hip")[self._runtime_calls["name"].astype(int)].any())
        devices = header.devices(stream.header, is_rocm=is_rocm)
        self._kernels = [describe(setup, devices) for setup in self._work.setups]
        rank = header.rank(stream.header)
        process_name = "" if rank is None else f"rank {rank}"
        pids = [pid if isinstance(pid, int) else 0 for pid, _ in tables.threads]
        self._processes = [Process(pid, process_name) for pid in (*pids, min(pids, default=0))]
        """By thread. The last is for launches whose thread is not known."""

        facts = header.facts(stream.header)
        self._has_stacks = tables.has_stacks or self._host.has_stacks
        recorded = {"shapes": self._host.has_shapes, "stacks": self._has_stacks}
        if any(recorded.values()):
            facts["Recorded"] = " and ".join(what for what, is_there in recorded.items() if is_there)
        damaged = stream.damaged_events + tables.damaged_events
        super().__init__(
            name,
            contents=self._contents(),
            session=SessionInfo(facts, tuple(devices.values()), rank=rank),
            spans=self._list_spans(),
            warnings=self._list_faults(stream, damaged),
            incomplete=not stream.is_complete or damaged > 0 or stream.has_more_documents,
        )

    def launches(self, start: int = 0) -> Iterator[Launch]:
        return map(self.launch, range(start, len(self._work)))

    def launch_ids(self) -> Sequence[int]:
        return range(len(self._work))

    def launch(self, launch_id: int) -> Launch:
        work = self._work
        if not 0 <= launch_id < len(work):
            raise InputError(f"{self.name} has no launch {launch_id}")
        kernel = self._kernels[work.setup.item(launch_id)]
        start = work.start.item(launch_id)
        is_timed = not math.isnan(start)
        operator = work.operator.item(launch_id)
        if operator == NONE:
            caller = self._host.callers[work.caller.item(launch_id)]
        else:
            caller = self._host.caller(operator)
        return Launch(
            id=launch_id,
            full_name=kernel.full_name,
            metrics=TraceMetrics(kernel, int(work.duration.item(launch_id)) if is_timed else None),
            kind=kernel.kind,
            function_name=kernel.function_name,
            grid=kernel.grid,
            block=kernel.block,
            process=self._processes[int(work.thread.item(launch_id))],
            stream=kernel.stream,
            ranges=work.ranges[launch_id],
            stack=caller.stack,
            call=self._host.call(operator),
            start_ns=start if is_timed else None,
            load_sections=kernel.load_sections,
        )

    @cached_property
    def syncs(self) -> Sequence[Sync]:
        return find_syncs(self._runtime_calls, self._host, self._work)

    @cached_property
    def gaps(self) -> Sequence[Gap]:
        return find_gaps(self._work, self._by_gpu, self._host, self._overheads, self.syncs)

    @cached_property
    def replay(self) -> Replay | None:
        if self.incomplete or Contents.HOST not in self.contents or not self._by_gpu:
            return None
        return replay(self._work, self._by_gpu, self._host, self._overheads, self.syncs, has_stacks=self._has_stacks)

    @cached_property
    def leftovers(self) -> Collection[int]:
        return set(np.flatnonzero(self._work.is_leftover).tolist())

    @property
    def steps(self) -> int:
        return self._host.steps

    @cached_property
    def _by_gpu(self) -> list[Indices]:
        devices = np.array([kernel.device for kernel in self._kernels], dtype=int)[self._work.setup]
        return launches_by_gpu(self._work, devices)

    def _contents(self) -> Contents:
        contents = Contents(0)
        if len(self._work):
            contents |= Contents.TIMELINE
        if (self._work.thread != NONE).any():
            contents |= Contents.HOST
        return contents

    def _list_spans(self) -> list[Span]:
        work = self._work
        has_several_gpus = len({self._kernels[setup].device for setup in np.unique(work.setup)}) > 1
        tracks = [f"stream {kernel.stream}" for kernel in self._kernels]
        if has_several_gpus:
            tracks = [f"GPU {kernel.device} {track}" for kernel, track in zip(self._kernels, tracks, strict=True)]
        names = [kernel.full_name for kernel in self._kernels]
        devices = [kernel.device for kernel in self._kernels]
        columns = zip(work.setup.tolist(), work.start.tolist(), work.duration.tolist(), strict=True)
        return [
            Span(tracks[setup], names[setup], start, duration, launch_id, devices[setup])
            for launch_id, (setup, start, duration) in enumerate(columns)
            if not math.isnan(start)
        ]

    def _list_faults(self, stream: TraceStream[Event], damaged: int) -> list[str]:
        faults = []
        if not stream.is_complete:
            faults.append(CUT_SHORT if len(self._work) else _CUT_BEFORE_GPU)
        elif not len(self._work):
            faults.append(_NO_GPU)
        faults += damage_warnings(damaged)
        if stream.has_more_documents:
            faults.append("only the first of the traces in this file was read; keep each in its own file")
        if untimed := int(np.isnan(self._work.start).sum()):
            faults.append(f"launches that the profiler did not time count for nothing: {untimed:,}")
        return faults
