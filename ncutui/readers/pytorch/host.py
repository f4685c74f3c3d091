"""What the host was in at a given moment: which operator, module, function and ranges."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...model import Argument, Call, Frame
from ...model.text import inert
from ..numbering import Numbering
from .inputs import arguments
from .nesting import NONE, Floats, Indices, Nesting, latest_before, pick, rows_with
from .python_frames import module_name, users_frame, users_frames
from .tables import STEP_PREFIX, Inputs, Rows, Tables

_BACKWARD_PREFIX = "autograd::engine::evaluate_function"
_LOADER_PREFIX = "enumerate(DataLoader)"
_DEEPEST = 64
"""Levels beyond this many are left out, so that runaway recursion in the program cannot exhaust ours."""

Path = tuple[str, ...]


class Caller(NamedTuple):
    """A place in the user's Python."""

    modules: Path = ()
    """Outermost first."""
    stack: tuple[Frame, ...] = ()
    """Innermost first."""

    @property
    def frame(self) -> Frame | None:
        return self.stack[0] if self.stack else None


class Host:
    """Operators are known by their row, and callers and paths of ranges by their place in `callers` and `paths`."""

    def __init__(self, tables: Tables) -> None:
        self.names = [inert(name) for name in tables.names]
        self._inputs = [Inputs(*stored) for stored in tables.inputs]
        self.operators = Nesting(tables.operators.rows())
        self._ranges = Nesting(tables.ranges.rows())
        self._functions = Nesting(tables.functions.rows())

        self.paths, self._path_of_range = self._number_paths()
        self.callers, self._caller_of_function = self._number_callers(list(tables.names))

        rows = self.operators.rows
        is_engine = self.named(_BACKWARD_PREFIX)[rows["name"].astype(int)]
        node = self.operators.nearest((rows["forward_thread"] > 0) | is_engine)
        self.is_backward = node != NONE
        forward = self._forward_operators(node)
        own_callers = self.callers_at(rows["thread"], rows["start"])
        has_modules = np.array([bool(caller.modules) for caller in self.callers])
        # Checkpointing runs modules again from inside a node of the backward pass.
        is_recomputed = has_modules[own_callers] & (own_callers != pick(own_callers, node, NONE))
        self.caller_of_operator = np.where(is_recomputed, own_callers, own_callers[forward])
        self._main_thread = _commonest(rows["thread"][~self.is_backward])

        self._forward = forward
        self._recorded = lru_cache(maxsize=1 << 14)(self._decode_inputs)
        self._known_calls: dict[int, Call] = {}

    @property
    def has_shapes(self) -> bool:
        return any(inputs.shapes != b"null" for inputs in self._inputs)

    @property
    def has_stacks(self) -> bool:
        return any(inputs.stack for inputs in self._inputs)

    @property
    def steps(self) -> int:
        """How many steps `profiler.step()` marked."""
        return int(self.named(STEP_PREFIX).sum())

    @property
    def first_step_start(self) -> float:
        """When the first marked step began, or infinity."""
        return float(self._ranges_named(STEP_PREFIX)["start"].min(initial=np.inf))

    @property
    def loading(self) -> Rows:
        """The ranges in which a DataLoader fetched a batch."""
        return self._ranges_named(_LOADER_PREFIX)

    def _ranges_named(self, prefix: str) -> Rows:
        rows = self._ranges.rows
        return rows.compress(self.named(prefix)[rows["name"].astype(int)])

    def named(self, prefix: str) -> NDArray[np.bool_]:
        """Return for each name whether it starts so."""
        return np.array([name.startswith(prefix) for name in self.names], dtype=bool)

    def operators_with(self, external_ids: Floats) -> Indices:
        return np.where(external_ids > 0, rows_with(self.operators.rows["external_id"], external_ids), NONE)

    def callers_at(self, threads: Floats, times: Floats) -> Indices:
        return pick(self._caller_of_function, self._functions.innermost(threads, times), 0)

    def paths_at(self, threads: Floats, times: Floats, operators: Indices) -> list[Path]:
        """Return the ranges open at each time. Autograd's threads also work inside those around `backward()`."""
        own = self._paths_on(threads, times)
        is_borrowed = pick(self.is_backward, operators, False) & (threads != self._main_thread)
        borrowed = np.where(is_borrowed, self._paths_on(np.full(len(times), self._main_thread), times), 0)
        joined = lru_cache(maxsize=None)(lambda outer, inner: self.paths[outer] + self.paths[inner])
        return list(map(joined, borrowed.tolist(), own.tolist()))

    def _paths_on(self, threads: Floats, times: Floats) -> Indices:
        return pick(self._path_of_range, self._ranges.innermost(threads, times), 0)

    def activities(self, threads: Floats, times: Floats) -> tuple[Indices, list[str]]:
        """Return what each thread was doing, as indices into a list of descriptions. The first of those is empty."""
        labels = Numbering[str]({"": 0})
        of_name = np.array([labels[name.removeprefix(f"{_BACKWARD_PREFIX}: ")] for name in self.names], dtype=int)
        of_path = np.array([labels[_innermost_range(path)] for path in self.paths])
        of_loader = np.array([labels[_loader_in(path)] for path in self.paths])
        of_caller = np.array([labels[_described(caller.frame)] for caller in self.callers])
        outermost = self.operators.nearest(self.operators.outer == NONE)
        of_operator = of_name[self.operators.rows["name"].astype(int)[outermost]]

        found = np.zeros(len(times), dtype=int)
        # While autograd's thread has nothing to do, the main thread is the one that holds things up.
        for candidates in (threads, np.full(len(times), self._main_thread)):
            paths = self._paths_on(candidates, times)
            for activity in (
                of_loader[paths],  # Its operators run on the CPU, and would hide it.
                pick(of_operator, self.operators.innermost(candidates, times), 0),
                of_path[paths],
                of_caller[self.callers_at(candidates, times)],
            ):
                found = np.where(found == 0, activity, found)
        return found, list(labels)

    def call(self, operator: int, depth: int = 0) -> Call | None:
        """Return the call in a row of `operators`."""
        if operator == NONE or depth == _DEEPEST:
            return None
        if known := self._known_calls.get(operator):
            return known
        _, _, _, name, inputs, *_ = self.operators.rows.item(operator)
        given, kernel_file, _ = self._recorded(int(inputs))
        caller = self.caller(operator)
        call = Call(
            self.names[int(name)],
            operator,
            given,
            self.call(self.operators.outer.item(operator), depth + 1),
            caller.modules,
            caller.frame,
            self.is_backward.item(operator),
            kernel_file,
        )
        if len(self._known_calls) > 1 << 14:
            self._known_calls.clear()
        self._known_calls[operator] = call
        return call

    def caller(self, operator: int) -> Caller:
        """Return where an operator was called, or for a backward one where its forward operator was."""
        if len(self.callers) > 1:
            return self.callers[int(self.caller_of_operator.item(operator))]
        inputs = self.operators.rows["inputs"].item(self._forward.item(operator))
        _, _, caller = self._recorded(int(inputs))
        return caller

    def _decode_inputs(self, number: int) -> tuple[tuple[Argument, ...], str, Caller]:
        inputs = self._inputs[number]
        return arguments(inputs), inert(inputs.kernel_file), Caller((), users_frames(inputs.stack))

    def _forward_operators(self, node: Indices) -> Indices:
        """Return for each operator the one that it differentiates, or else itself."""
        rows = self.operators.rows
        # Operators share a sequence number until one of them adds a node to the graph, so the last is that one.
        candidates = np.flatnonzero(~self.is_backward & (rows["sequence"] >= 0))
        candidates = candidates[np.lexsort((rows["start"][candidates], rows["sequence"][candidates]))]
        sequences = pick(rows["sequence"], node, NONE)
        found = latest_before(rows["sequence"][candidates], rows["start"][candidates], sequences, rows["start"])
        return np.where(found == NONE, np.arange(len(rows)), pick(candidates, found, NONE))

    def _number_paths(self) -> tuple[list[Path], Indices]:
        """Return the distinct paths of ranges, and which of them ends in each range."""
        paths: list[Path] = [()]
        steps, numbers = _distinct_chains(self._ranges)
        for outer, name in steps:
            paths.append((*paths[outer], self.names[name])[:_DEEPEST])
        return paths, numbers

    def _number_callers(self, names: Sequence[str]) -> tuple[list[Caller], Indices]:
        """Return the distinct callers, and which of them ends in each function."""
        callers = [Caller()]
        steps, numbers = _distinct_chains(self._functions)
        for outer, name in steps:
            modules, stack = callers[outer]
            if frame := users_frame(names[name]):
                callers.append(Caller(modules, (frame, *stack)[:_DEEPEST]))
            else:
                callers.append(Caller((*modules, module_name(names[name]))[:_DEEPEST], stack))
        return callers, numbers


def _distinct_chains(nesting: Nesting) -> tuple[list[tuple[int, int]], Indices]:
    """Number the chains of names that lead to each row, from 1. Each is given as a shorter chain and one more name."""
    chains = Numbering[tuple[int, int]]()
    numbers: list[int] = []
    for outer, name in zip(nesting.outer.tolist(), nesting.rows["name"].astype(int).tolist(), strict=True):
        outer_chain = 0 if outer == NONE else numbers[outer]
        numbers.append(chains[outer_chain, name] + 1)
    return list(chains), np.array(numbers, dtype=int)


def _commonest(threads: Floats) -> float:
    return float(np.bincount(threads.astype(int), minlength=1).argmax())


def _innermost_range(path: Path) -> str:
    return path[-1] if path and not path[-1].startswith(STEP_PREFIX) else ""


def _loader_in(path: Path) -> str:
    return next((name for name in path if name.startswith(_LOADER_PREFIX)), "")


def _described(frame: Frame | None) -> str:
    return frame.place if frame else ""
