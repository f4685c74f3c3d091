"""Key bindings. The footer, the help and the command palette are all made from them."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from textual.binding import Binding
from textual.dom import DOMNode
from textual.screen import Screen

_KEY_NAMES = {"enter": "⏎", "escape": "esc", "pageup": "pgup", "pagedown": "pgdn"}
# A narrow footer loses hints from the right, except for the last two.
FOOTER_ORDER = (
    *("open", "stop", "log", "zoom", "back", "more", "tree", "next", "waits for", "columns", "edit"),
    *("filter", "sort", "source", "search", "baseline", "profile", "rerun", "help", "quit"),
)


class Action(NamedTuple):
    """Something that can be done now."""

    keys: str
    binding: Binding
    owner: DOMNode


def key(keys: str, action: str, description: str, hint: str = "") -> Binding:
    """`hint` is the word for the footer; without one the key is only in the help and the palette.

    Every binding has priority, which makes Textual run it before it looks at the next key. Keys typed ahead
    over a slow link then act on the screen that the earlier ones opened.
    """
    return Binding(keys, action, description, priority=True, tooltip=hint)


def available_actions(screen: Screen[Any]) -> Iterator[Action]:
    """Those of the focused widget first, then the screen's."""
    keys: dict[tuple[DOMNode, str], list[Binding]] = {}
    for owner, binding, _, _ in screen.active_bindings.values():
        if binding.priority and binding.description and owner is not screen.app:
            keys.setdefault((owner, binding.action), []).append(binding)
    for (owner, _), bindings in keys.items():
        names = (_KEY_NAMES.get(binding.key) or screen.app.get_key_display(binding) for binding in bindings)
        yield Action(" ".join(sorted(names, key=lambda name: len(name) > 1)), bindings[0], owner)
