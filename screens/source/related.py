"""Where an instruction leads: the writers of its inputs, the readers of its results, and its call sites."""

from collections.abc import Callable, Iterator
from functools import partial

from ncutui.code.dependencies import Links, readers, writers
from ncutui.code.listing import Listing

from ..widgets.dialogs import Choice

_MOST_NAMED = 2


def related_choices(
    listing: Listing, instruction: int, to_instruction: Callable[[int], object], to_line: Callable[[int], object]
) -> list[Choice]:
    choices = [
        *_link_choices(listing, "writes", writers(listing.flow, instruction), to_instruction),
        *_link_choices(listing, "reads", readers(listing.flow, instruction), to_instruction),
    ]
    chain = listing.chain(instruction)
    if len(chain) < 2:
        return choices
    for depth, line in enumerate(chain):
        role = "inlined at" if depth else "comes from"
        if depth == len(chain) - 1 and listing.is_own_line_inferred(instruction):
            role = "inferred to be inlined at"
        text = (listing.lines[line].text or "").strip()
        choices.append(Choice(f"{role} {listing.lines[line].place}", partial(to_line, line), text))
    return choices


def _link_choices(listing: Listing, verb: str, links: Links, go: Callable[[int], object]) -> Iterator[Choice]:
    for index, registers in links.items():
        label = f"{verb} {_named(registers)}: {listing.offset(index):04x} {listing.sass(index)}"
        yield Choice(label, partial(go, index), listing.own_place(index) if listing.lines else "")


def _named(registers: set[str]) -> str:
    names = sorted(registers, key=lambda name: (len(name), name))
    if len(names) > _MOST_NAMED:
        return f"{names[0]}…{names[-1]}"
    return ",".join(names)
