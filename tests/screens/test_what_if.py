"""The occupancy calculator, by keys."""

from terminal import Terminal


def test_keys_vary_a_launch_and_bring_it_back():
    with Terminal("--sample", "zoo", "--launch", 0) as terminal:
        terminal.wait_for("copy_coalesced")
        terminal.type(":what if\r")
        terminal.wait_for("100% occupancy, limited by warp slots")
        terminal.press(*["left"] * 7)
        terminal.wait_for("50% occupancy, limited by block slots", "× the time")
        terminal.press("backspace", "down", "enter")
        terminal.type("128\r")
        terminal.wait_for("25% occupancy, limited by registers")
        terminal.press("down", "enter")
        terminal.type("200K\r")
        terminal.wait_for("204,800", "limited by shared memory")
        terminal.press("enter")
        terminal.type("lots\r")
        terminal.wait_for("type a whole number", "204,800")
        terminal.press("escape", "enter", "left")
        terminal.type("/what if\r\r")
        terminal.wait_for("100% occupancy", "resets")
