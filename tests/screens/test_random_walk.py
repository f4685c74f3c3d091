"""No sequence of keys, clicks and resizes crashes the explorer. NCUTUI_WALK_STEPS makes the walks longer."""

import asyncio
import os
import random

import pytest
from textual import events
from textual.geometry import Size

from ncutui.screens.app import Explorer
from ncutui.screens.profile.form import ProfileForm
from ncutui.session import Session
from support import CORPUS, DATA, sample

STEPS = int(os.environ.get("NCUTUI_WALK_STEPS", "300"))
COMMON = ["enter", "down", "down", "up", "right", "left", "tab", "escape", "space"]
RARE = [
    *["pagedown", "pageup", "home", "end", "backspace", "slash", "colon", "question_mark", "equals_sign"],
    *["left_square_bracket", "right_square_bracket", *"fnNPsbovmwctMeyYRxLrpz1234567"],
]
SIZES = [(80, 24), (160, 50), (200, 60), (120, 40), (40, 12), (12, 5)]
INPUTS = {
    "full": ([sample("zoo")], None),
    "baseline": ([sample("after")], sample("before")),
    "several": ([sample(name) for name in ("basic", "range", "graph", "crash")], None),
    "no lines": ([sample("no-lineinfo"), sample("no-source"), sample("triton")], sample("no-rules")),
    "exports": (sorted(map(str, (DATA / "exports").glob("*.csv")))[:2], sample("basic")),
    "proton": (sorted(map(str, DATA.glob("proton/*"))), None),
    "sides": ([sample("gemm")], None),
    "what if": ([sample("zoo")], None),
}
# No key leads to these screens, so their walks return to them now and then.
WAYS_IN = {"sides": "b down b down b colon s i d e space b y enter", "what if": "colon w h a t space i f enter"}
if CORPUS:
    INPUTS["odd"] = (
        [str(CORPUS / "odd" / f"{name}.ncu-rep") for name in ("odd-names", "nan-counters", "cut-short")],
        None,
    )


@pytest.mark.parametrize("kind", INPUTS)
def test_a_random_walk_never_crashes(kind, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("VISUAL", "true")
    monkeypatch.delenv("TMUX", raising=False)
    # Quitting and starting a profiler are not part of the walk.
    monkeypatch.setattr(Explorer, "action_quit", lambda _: None)
    monkeypatch.setattr(ProfileForm, "action_start", lambda _: None)
    paths, baseline = INPUTS[kind]
    session = Session()
    session.open(map(str, paths))
    if baseline:
        session.open_baseline([baseline])
    app = Explorer(session)
    chance = random.Random(kind + os.environ.get("NCUTUI_WALK_SEED", ""))

    async def walk():
        async with app.run_test() as pilot:
            for count in range(STEPS):
                if kind in WAYS_IN and count % 50 == 0:
                    await pilot.press(*["escape"] * 4, "home")
                    await pilot.pause(0.5)
                    await pilot.press(*WAYS_IN[kind].split())
                    await pilot.pause(1)
                await step(pilot)
                assert app.is_running

    async def step(pilot):
        roll = chance.random()
        if isinstance(app.screen, ProfileForm) and roll < 0.5:
            await pilot.press("escape")
        elif roll < 0.02:
            size = Size(*chance.choice(SIZES))
            app._driver._size = size
            app.post_message(events.Resize(size, size))
        elif roll < 0.05:
            offset = tuple(map(chance.randrange, app.screen.size))
            await pilot.click(offset=offset, times=chance.choice([1, 2]))
        else:
            key = chance.choice(COMMON if roll < 0.7 else RARE)
            app.post_message(events.Key(key, key if len(key) == 1 else None))
        await pilot.pause(0.005)

    try:
        asyncio.run(walk())
    finally:
        app.shut_down()
    assert not app.return_code
