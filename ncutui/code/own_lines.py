"""The line of the user's own code that each instruction is charged to.

The report gives an instruction's innermost line. That is often in a library's header, which the user cannot change.
"""

from bisect import bisect_left
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from ..model import Instruction, Place
from . import sass
from .counters import Column
from .flow import Flow
from .libraries import is_library


class OwnPlace(NamedTuple):
    place: Place
    is_inferred: bool = False


def own_places(flow: Flow, executed: Column | None) -> list[OwnPlace | None]:
    """Return each instruction's own line, which is its innermost if all code is a library's, or None if it has none."""
    instructions = flow.instructions
    recorded = [_recorded_place(instruction) for instruction in instructions]
    owned = [index for index, place in enumerate(recorded) if place]

    places: list[OwnPlace | None] = []
    for index, instruction in enumerate(instructions):
        if place := recorded[index]:
            places.append(OwnPlace(place))
        elif not instruction.file or not instruction.line:
            places.append(None)
        elif owned:
            neighbour = recorded[_nearest(owned, index)]
            assert neighbour
            places.append(OwnPlace(neighbour, is_inferred=True))
        else:
            places.append(OwnPlace(Place(instruction.file, instruction.line)))

    for body, calls in _compilers_subroutines(flow):
        caller = _callers_place(calls, places, executed)
        places[body.start : body.stop] = [caller] * len(body)
    return places


def charged_places(instruction: Instruction, own: OwnPlace | None) -> list[Place]:
    """Return an instruction's line and each call around it, from the innermost outwards, and each once."""
    if own is None:
        return []
    recorded = [Place(instruction.file, instruction.line or 0), *instruction.inlined_at]
    if recorded[0] in instruction.inlined_at:  # The report gives the first instruction of a call the call's line.
        recorded = recorded[1 + instruction.inlined_at.index(recorded[0]) :]
    places = [place for place in dict.fromkeys(recorded) if place.file and place.line > 0]
    if own.place in places:
        return places
    if is_library(instruction.file):
        return [*places, own.place]
    return [own.place]  # It is in a subroutine of the compiler's, and its recorded line means nothing.


def _recorded_place(instruction: Instruction) -> Place | None:
    """Return the innermost line that is no library's, of the instruction's own and those it was inlined at."""
    if not instruction.file or not instruction.line:
        return None
    for place in (Place(instruction.file, instruction.line), *instruction.inlined_at):
        if place.line > 0 and not is_library(place.file):
            return place
    return None


def _nearest(indices: list[int], index: int) -> int:
    after = bisect_left(indices, index)
    neighbours = indices[max(0, after - 1) : after + 1]
    return min(neighbours, key=lambda neighbour: abs(neighbour - index))


def _compilers_subroutines(flow: Flow) -> Iterator[tuple[range, list[int]]]:
    """Yield each subroutine that the compiler added, for a division or a root, with the calls to it.

    It has no lines of its own. So it carries on the line before it, which is the kernel's closing brace.
    """
    calls_to = flow.calls_to
    bounds = [*sorted(calls_to), len(flow.instructions)]
    for start, end in pairwise(bounds):
        lines = {(each.file, each.line) for each in flow.instructions[start - 1 : end]}
        returns = any(sass.opcode(each.sass) == "RET" for each in flow.instructions[start:end])
        if len(lines) == 1 and returns:
            yield range(start, end), calls_to[start]


def _callers_place(calls: list[int], places: list[OwnPlace | None], executed: Column | None) -> OwnPlace | None:
    """Return the line of the call that ran most. It is inferred if other lines call too."""
    busiest = calls[0]
    if executed is not None:
        busiest = calls[int(executed[calls].argmax())]
    caller = places[busiest]
    if caller and any(places[call] != caller for call in calls):
        return caller._replace(is_inferred=True)
    return caller
