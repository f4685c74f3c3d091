"""Draws the manual's pictures again, from the bundled samples: those that are named, or all."""

import asyncio
import io
import os
import re
import sys
from pathlib import Path

from rich.console import Console
from rich.terminal_theme import TerminalTheme

from ncutui.samples import sample_path
from ncutui.screens.app import Explorer
from ncutui.session import Session

FOLDER = Path(__file__).parent / "images"
COLOURS = ["282c34", "e06c75", "98c379", "e5c07b", "61afef", "c678dd", "56b6c2", "dcdfe4", "6b717d"]
RGB = [tuple(bytes.fromhex(colour)) for colour in COLOURS]
THEME = TerminalTheme(RGB[0], RGB[7], RGB[:8], [RGB[8], *RGB[1:8]])
MARK_STEPS = "b down b down b down b down b 6"
TO_SIDES = f"{MARK_STEPS} down down enter enter"
# By name: the sample, its baseline, the terminal's size and the keys to press.
PICTURES = {
    "explorer": ("zoo", None, (110, 24), "down enter"),
    "overview": ("before", None, (110, 12), ""),
    "findings": ("before", None, (110, 22), "down down enter"),
    "source": ("before", None, (110, 28), "down down enter enter"),
    "changes": ("after", "before", (110, 30), "3"),
    "steps": ("gemm", None, (110, 24), MARK_STEPS),
    "sides-source": ("gemm", None, (150, 25), TO_SIDES),
    "sides-sass": ("gemm", None, (150, 25), f"{TO_SIDES} wait tab"),
    "sides-registers": ("gemm", None, (150, 33), f"{TO_SIDES} wait right_square_bracket"),
    "what-if": ("zoo", None, (90, 23), "/ c o a l enter : w h a t space i f enter" + " left" * 7),
    "memory": ("zoo", None, (120, 34), "down enter left / m e m o r y enter right down"),
}


async def draw(name, sample, baseline, size, keys):
    session = Session()
    session.open([str(sample_path(sample))])
    if baseline:
        session.open_baseline([str(sample_path(baseline))])
    app = Explorer(session)
    async with app.run_test(size=size) as pilot:
        await pilot.pause(1)
        for burst in keys.split("wait"):
            await pilot.press(*burst.split())
            await pilot.pause(4)  # For the disassembler.
        console = Console(width=size[0], height=size[1], file=io.StringIO(), force_terminal=True, record=True)
        console.print(app.screen._compositor.render_full_update(simplify=True))
    app.shut_down()
    svg = console.export_svg(title=f"ncutui --sample {sample}", theme=THEME, unique_id=name)
    (FOLDER / f"{name}.svg").write_text(re.sub(r"@font-face \{.*?\}\s*", "", svg, flags=re.DOTALL), encoding="utf-8")


if __name__ == "__main__":
    os.environ["NCUTUI_CONFIG"] = os.devnull  # The pictures must not show this user's own columns.
    FOLDER.mkdir(exist_ok=True)
    for name in sys.argv[1:] or PICTURES:
        asyncio.run(draw(name, *PICTURES[name]))
