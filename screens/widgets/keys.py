"""Key bindings. The footer, the help and the command palette are all made from them."""

from collections import defaultdict
from enum import Enum
from typing import Any, NamedTuple

from textual.binding import Binding
from textual.dom import DOMNode
from textual.screen import Screen

_KEY_NAMES = {"enter": "⏎", "escape": "esc", "pageup": "pgup", "pagedown": "pgdn"}

_HINTS_BY_NEED = (
    *("help", "quit"),
    *("open", "stop", "log", "zoom", "back", "more", "tree", "next", "source/SASS", "step"),
    *("waits for", "columns", "outline", "edit"),
    *("filter", "sort", "source", "baseline", "search", "scroll", "profile", "rerun"),
)
"""The most needed first. A narrow footer loses any other hint first, and then these from the end."""


class Task(Enum):
    """What a key is for. The footer, the help and the palette group keys by it, in this order."""

    GO = "Go in and out"
    FIND = "Find"
    LOOK = "Look closer"
    COMPARE = "Compare"
    PROFILE = "Profile"
    FILES = "Open, copy and save"
    GENERAL = "General"
    MOVE = "Move the cursor"


class Action(NamedTuple):
    """Something that can be done now."""

    keys: str
    binding: Binding
    owner: DOMNode

    @property
    def hint(self) -> str:
        """Its word in the footer, if it has one."""
        return self.binding.tooltip

    @property
    def task(self) -> Task:
        assert self.binding.group
        return Task(self.binding.group.description)

    @property
    def need(self) -> int:
        """How much its hint is needed. A narrow footer keeps those that are needed most."""
        if self.hint not in _HINTS_BY_NEED:
            return 0
        return len(_HINTS_BY_NEED) - _HINTS_BY_NEED.index(self.hint)


def key(keys: str, action: str, description: str, hint: str = "", task: Task = Task.LOOK) -> Binding:
    """Return a binding. `hint` is its word in the footer; without one it is only in the help and the palette.

    Every binding has priority, which makes Textual run it before it looks at the next key. Keys typed ahead
    over a slow link then act on the screen that the earlier ones opened.
    """
    return Binding(keys, action, description, priority=True, tooltip=hint, group=Binding.Group(task.value))


def available_actions(screen: Screen[Any]) -> list[Action]:
    """Return what can be done now, by task. Within a task the footer's actions come first."""
    by_action: defaultdict[tuple[DOMNode, str], list[Binding]] = defaultdict(list)
    for owner, binding, _, _ in screen.active_bindings.values():
        is_ours = binding.priority and binding.show  # Textual's own ctrl+q has priority too.
        if is_ours and binding.description:
            by_action[owner, binding.action].append(binding)
    actions = []
    for (owner, _), bindings in by_action.items():
        actions.append(Action(_key_names(screen, bindings), bindings[0], owner))
    return sorted(actions, key=_place_of)


def _place_of(action: Action) -> tuple[int, int, bool]:
    """Return a key that sorts actions into the footer's order."""
    return list(Task).index(action.task), -action.need, not action.hint


def _key_names(screen: Screen[Any], bindings: list[Binding]) -> str:
    """Return the names of the keys for one action, single characters first."""
    names = [_KEY_NAMES.get(binding.key) or screen.app.get_key_display(binding) for binding in bindings]
    return " ".join(sorted(names, key=lambda name: len(name) > 1))
