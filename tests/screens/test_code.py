"""Inlining, registers and loops in the source screen, at 80×24."""

from terminal import Terminal

from support import needs_ncu_report

pytestmark = needs_ncu_report


def source_of(kernel):
    terminal = Terminal("--sample", "zoo", "--kernel", kernel)
    terminal.wait_for(kernel, gone=["reading"])
    terminal.press("s")
    terminal.wait_for("Offset")
    return terminal


def test_from_a_load_to_its_call_site_and_to_the_reader_of_its_result():
    with source_of("copy_strided") as terminal:
        terminal.press("enter", "up", "up", "up")
        terminal.wait_for("index.cuh:5 ← zoo.cu:19")
        terminal.press("enter")
        terminal.wait_for("writes R6", "reads R7", "inlined at zoo.cu:19")
        terminal.type("inlined\r")
        terminal.wait_for("↳98.8%", "━ zoo.cu", gone=["Go to a writer"])
        terminal.press("escape", "enter")
        terminal.type("reads\r")
        terminal.wait_until(lambda: "STG.E" in terminal.cursor_rows[-1])


def test_the_outline_leads_to_a_loop_and_a_key_to_the_register_peak():
    with source_of("diverge") as terminal:
        terminal.press("P")
        terminal.wait_for("Peak:", "registers live at zoo.cu:45; no spills")
        terminal.press("o")
        terminal.wait_for("Loops", "Trips", "Functions", "With inlined")
        terminal.press("down", "down", "down", "enter", "tab")
        terminal.wait_until(lambda: "BRA" in terminal.cursor_rows[-1] and "Outline" not in terminal.text)
        terminal.press(" ")
        terminal.wait_for("In the loop at zoo.cu:45: 64 trips")


def test_stalls_are_told_before_accesses_that_are_ideal():
    with source_of("copy_coalesced") as terminal:
        terminal.press(" ")
        terminal.wait_for("of all samples:", "ideal.")
        words = " ".join(terminal.text.split())
        assert words.index("of all samples:") < words.index("ideal.")
