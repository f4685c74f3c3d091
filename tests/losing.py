"""Runs ncutui, and signals it during an import, at a place where the handler's exception is lost."""

import signal
import sys
from contextlib import suppress


def in_a_finalizer(number):
    class Doomed:
        def __del__(self):
            signal.raise_signal(number)

    Doomed()


def cleared(number):
    with suppress(BaseException):
        signal.raise_signal(number)


def replaced(number):
    """As Python does with whatever `__set_name__` raises, before 3.12."""
    try:
        signal.raise_signal(number)
    except BaseException as error:
        raise RuntimeError("another error") from error


WAYS = {way.__name__: way for way in (in_a_finalizer, cleared, replaced)}


def program(way, number, module):
    """The words that stand for `ncutui`."""
    return [sys.executable, "-I", __file__, way, str(int(number)), module]


if __name__ == "__main__":
    from ncutui.cli.main import main

    way, number, module, *arguments = sys.argv[1:]

    def signal_at_import(event, details):
        if event == "import" and details[0] == module:
            WAYS[way](int(number))

    sys.addaudithook(signal_at_import)
    main(arguments)
