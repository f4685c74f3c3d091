"""A new key needs nothing but its binding."""

import asyncio
import re

from terminal import Terminal
from textual.app import App
from textual.screen import Screen

from ncutui.screens.frame.base import ExplorerScreen
from ncutui.screens.widgets.keys import available_actions, key
from support import sample


def test_a_new_hint_joins_its_task_and_help_and_quit_stay_last():
    class Extended(Screen):
        BINDINGS = (key("T", "trace", "Show the trace", "trace"), *ExplorerScreen.BINDINGS)

    async def hints():
        app = App()
        async with app.run_test():
            await app.push_screen(Extended())
            return [action.hint for action in available_actions(app.screen) if action.hint]

    by_task = ["back", "filter search", "source trace", "baseline", "stop log zoom profile rerun", "help quit"]
    assert asyncio.run(hints()) == " ".join(by_task).split()


def test_the_footer_and_the_help_are_grouped_by_task():
    with Terminal(sample("basic"), size=(80, 60)) as terminal:
        terminal.wait_for("copy_strided", gone=["reading"])
        *groups, last = terminal.text.splitlines()[-1].strip().split(" │ ")
        assert (groups[0], last) == ("⏎ open", "? help  q quit") and "b baseline" in groups
        terminal.press("?")
        terminal.wait_until(lambda: re.search(r"Compare\W+\n.*│ b +Mark this launch", terminal.text))
