import time
from contextlib import ExitStack

import pytest

from ncutui.profiling import Run


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    (tmp_path / "work").mkdir()
    monkeypatch.chdir(tmp_path / "work")


@pytest.fixture
def start():
    """Starts a run, which is closed when the test ends."""
    with ExitStack() as runs:

        def start(request):
            run = Run(request)
            runs.callback(run.close)
            run.start()
            return run

        yield start


@pytest.fixture
def finish(start):
    def finish(request):
        run = start(request)
        assert run.wait(300)
        return run

    return finish


@pytest.fixture
def until():
    def until(condition):
        deadline = time.monotonic() + 120
        while not condition():
            assert time.monotonic() < deadline
            time.sleep(0.01)

    return until


@pytest.fixture
def script(tmp_path):
    """Writes a shell script, and returns its path."""

    def script(name, text):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f"#!/bin/sh\n{text}\n")
        path.chmod(0o755)
        return str(path)

    return script
