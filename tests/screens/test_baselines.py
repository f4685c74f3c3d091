"""Several baselines in the explorer, by keys alone."""

import re

from terminal import Terminal

from support import sample


def test_marked_launches_are_steps_columns_and_a_trail():
    with Terminal(sample("zoo"), "--kernel", "transpose|copy_strided", size=(80, 24)) as terminal:
        terminal.wait_for("transpose<1>", gone=["reading"])
        terminal.type("bjbjb")
        terminal.wait_for("vs 3 baselines", "6 Steps")
        terminal.press("6")
        terminal.wait_for("What each step changed", "gone: Shared load bank conflicts")
        assert re.findall(r"^.([ABC])  (\S+)", terminal.text, re.MULTILINE) == [
            ("A", "copy_strided"),
            ("B", "transpose<0>"),
            ("C", "transpose<1>"),
        ]
        terminal.press("down", "down", "enter")
        terminal.wait_for("Against B, transpose<0> #3")
        terminal.type("m/grid_size\r")
        terminal.wait_for("launch__grid_size", "vs B")
        terminal.type(">>>")
        terminal.wait_until(lambda: re.search(r"<.* A +B", terminal.text))
        terminal.type(":unmark all\r")
        terminal.wait_for("Baselines removed", gone=["vs 3 baselines"])


def test_earlier_runs_are_steps_too():
    arguments = sample("after"), "--baseline", sample("after"), "--baseline", sample("before")
    with Terminal(*arguments, size=(120, 40)) as terminal:
        terminal.wait_for("vs 2 baselines", "7 Steps", gone=["reading"])
        terminal.press("7")
        terminal.wait_until(lambda: re.search(r"brighten +50.2 µs +346 µs +50.2 µs +1.00×", terminal.text))
