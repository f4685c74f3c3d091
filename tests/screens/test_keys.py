"""A new key needs nothing but its binding."""

import asyncio

from textual.app import App
from textual.screen import Screen

from ncutui.screens.frame.base import ExplorerScreen
from ncutui.screens.widgets.keys import available_actions, key


def test_a_new_hint_comes_before_help_and_quit():
    class Extended(Screen):
        BINDINGS = (key("T", "trace", "Show the trace", "trace"), *ExplorerScreen.BINDINGS)

    async def hints():
        app = App()
        async with app.run_test():
            await app.push_screen(Extended())
            return [action.hint for action in available_actions(app.screen) if action.hint]

    assert asyncio.run(hints())[-4:] == ["rerun", "trace", "help", "quit"]
