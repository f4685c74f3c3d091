"""Key bindings. The footer, the help and the command palette are all made from them."""

from collections import defaultdict
from typing import Any, NamedTuple

from textual.binding import Binding
from textual.dom import DOMNode
from textual.screen import Screen

_KEY_NAMES = {"enter": "⏎", "escape": "esc", "pageup": "pgup", "pagedown": "pgdn"}

_LEADING_HINTS = (
    *(
        "open",
        "stop",
        "log",
        "zoom",
        "back",
        "more",
        "tree",
        "next",
        "waits for",
        "scroll",
        "columns",
        "outline",
        "edit",
    ),
    *("filter", "sort", "source", "search", "baseline", "profile", "rerun"),
)
"""The footer's order, which loses hints from the right where it is narrow. Any other hint follows these."""
_FINAL_HINTS = ("help", "quit")
"""These end the footer, and are never lost."""


class Action(NamedTuple):
    """Something that can be done now."""

    keys: str
    binding: Binding
    owner: DOMNode

    @property
    def hint(self) -> str:
        """Its word in the footer, if it has one."""
        return self.binding.tooltip


def key(keys: str, action: str, description: str, hint: str = "") -> Binding:
    """Return a binding. `hint` is its word in the footer; without one it is only in the help and the palette.

    Every binding has priority, which makes Textual run it before it looks at the next key. Keys typed ahead
    over a slow link then act on the screen that the earlier ones opened.
    """
    return Binding(keys, action, description, priority=True, tooltip=hint)


def available_actions(screen: Screen[Any]) -> list[Action]:
    """Return what can be done now: the footer's actions first, and moving the cursor last."""
    by_action: defaultdict[tuple[DOMNode, str], list[Binding]] = defaultdict(list)
    for owner, binding, _, _ in screen.active_bindings.values():
        is_ours = binding.priority and binding.show  # Textual's own ctrl+q has priority too.
        if is_ours and binding.description:
            by_action[owner, binding.action].append(binding)
    actions = []
    for (owner, _), bindings in by_action.items():
        actions.append(Action(_key_names(screen, bindings), bindings[0], owner))
    return sorted(actions, key=lambda action: (_place_of(action.hint), action.owner is not screen))


def _place_of(hint: str) -> tuple[int, int]:
    """Return a key that sorts hints into the footer's order."""
    if hint in _LEADING_HINTS:
        return 0, _LEADING_HINTS.index(hint)
    if hint in _FINAL_HINTS:
        return 2, _FINAL_HINTS.index(hint)
    if hint:
        return 1, 0
    return 3, 0


def _key_names(screen: Screen[Any], bindings: list[Binding]) -> str:
    """Return the names of the keys for one action, single characters first."""
    names = [_KEY_NAMES.get(binding.key) or screen.app.get_key_display(binding) for binding in bindings]
    return " ".join(sorted(names, key=lambda name: len(name) > 1))
