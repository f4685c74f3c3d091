"""Runs in a child process: answers each symbol on its standard input with a line that holds its C++ name.

Usage: demangling_child.py FOLDER, where multi_demangle is installed. It imports little, so that it starts quickly.
"""

import signal
import sys

_FIRST_SECONDS = 0.5
_SECONDS_PER_SYMBOL = 0.002
"""Ten times what a long symbol takes."""


def main(folder: str) -> None:
    sys.path.append(folder)
    from multi_demangle import DemangleOptions, demangle_symbol  # type: ignore[import-untyped]

    without_parameters = DemangleOptions(parameters=False)
    signal.signal(signal.SIGVTALRM, signal.SIG_DFL)
    signal.setitimer(signal.ITIMER_VIRTUAL, _FIRST_SECONDS)  # When this CPU time is spent, the system ends us.
    for line in sys.stdin:
        seconds_left, _ = signal.getitimer(signal.ITIMER_VIRTUAL)
        signal.setitimer(signal.ITIMER_VIRTUAL, seconds_left + _SECONDS_PER_SYMBOL)
        symbol = line.strip()
        name = demangle_symbol(symbol, language="cpp")
        if name == symbol:  # It is invalid, or its name is past the library's limit of 4,096 characters.
            name = demangle_symbol(symbol, without_parameters, language="cpp")
        print(name, flush=True)


if __name__ == "__main__":
    main(sys.argv[1])
