"""Key bindings. The footer, the help and the command palette are all made from them."""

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


def available_actions(screen: Screen[Any]) -> list[Action]:
    """Those of the footer first, and moving the cursor last."""
    bindings: dict[tuple[DOMNode, str], list[Binding]] = {}
    for owner, binding, _, _ in screen.active_bindings.values():
        if binding.priority and binding.description and owner is not screen.app:
            bindings.setdefault((owner, binding.action), []).append(binding)
    actions = [Action(_key_names(screen, same), same[0], owner) for (owner, _), same in bindings.items()]
    places = {hint: place for place, hint in enumerate(FOOTER_ORDER)}
    return sorted(
        actions, key=lambda action: (places.get(action.binding.tooltip, len(places)), action.owner is not screen)
    )


def _key_names(screen: Screen[Any], bindings: list[Binding]) -> str:
    names = [_KEY_NAMES.get(binding.key) or screen.app.get_key_display(binding) for binding in bindings]
    return " ".join(sorted(names, key=lambda name: len(name) > 1))
