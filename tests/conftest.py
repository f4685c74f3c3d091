import signal

import pytest

# Under nohup or `&` these are ignored. Programs that the tests start would inherit that, but not a handler.
for number in (signal.SIGHUP, signal.SIGINT):
    if signal.getsignal(number) == signal.SIG_IGN:
        signal.signal(number, lambda *_: None)


@pytest.fixture(autouse=True)
def own_configuration(tmp_path_factory, monkeypatch):
    """No test, and no program that it starts, sees the user's configuration."""
    monkeypatch.setenv("NCUTUI_CONFIG", str(tmp_path_factory.mktemp("configuration") / "config.toml"))
