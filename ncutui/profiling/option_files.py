"""The files from which ncu takes more options: `@FILE` on its command line, and config.ncu-cfg.

ncutui reads them itself and passes on what they hold. Else its defaults would clash with them, or override them.
"""

import re
from collections.abc import Callable, Iterator

from ..errors import InputError
from ..model.text import inert
from .ncu_options import RESPONSE_FILE, Options, split_command

ReadFile = Callable[[str], str | None]
"""Gives a file's text, or None if it cannot be read. A path starts from the run's folder, or from `~`."""

_CONFIG_FILES = ("config.ncu-cfg", "~/.config/NVIDIA Corporation/config.ncu-cfg")
_PROFILING_MODE = "launch-and-attach"
# These may repeat. A configuration file lists their values between commas, and the command line adds to them.
_REPEATABLE = re.compile(
    r"section(-folder(-recursive)?)?|rule|preload-library|call-stack-type|(lockstep-)?(nvtx|native|python)-(in|ex)clude"
)


def options_in(words: tuple[str, ...], where: str) -> Options:
    """Return the options that the words are. Raises InputError if one is no option."""
    options, stray = split_command(words)
    if stray:
        raise InputError(f"'{inert(stray[0])}' is {where}, but is no option or value")
    return options


def with_response_files(options: Options, read: ReadFile) -> Options:
    """Return the options, with those of each `@FILE` in its place."""
    expanded = []
    for option in options:
        if option.name != RESPONSE_FILE:
            expanded.append(option)
            continue
        text = _required(option.value, read)
        # ncu splits it at white space, and knows no quotes there.
        expanded += options_in(tuple(text.split()), f"in {inert(option.value)}")
    return Options(expanded)


def with_configuration(options: Options, read: ReadFile) -> Options:
    """Return the options, with those of ncu's configuration file that they do not override."""
    if options.is_off("config-file"):
        return options
    if path := options.value("config-file-path"):
        text: str | None = _required(path, read)
    else:
        text = next((found for found in map(read, _CONFIG_FILES) if found is not None), None)
    if text is None:
        return options
    configured = options_in(tuple(_configured_words(text)), "in ncu's configuration file")
    kept = [option for option in configured if _REPEATABLE.fullmatch(option.name) or not options.has(option.name)]
    read_already, _ = split_command(["--config-file", "off"])
    return Options([*read_already, *kept, *options.without("config-file", "config-file-path")])


def _required(path: str, read: ReadFile) -> str:
    text = read(path)
    if text is None:
        raise InputError(f"the ncu options name the file {inert(path)}, which cannot be read")
    return text


def _configured_words(text: str) -> Iterator[str]:
    """Yield the options that a configuration file sets for profiling, as the words of a command line."""
    applies = False
    for line in map(str.strip, text.splitlines()):
        if line.startswith("["):
            modes = line.strip("[]").lower().split(",")
            applies = _PROFILING_MODE in map(str.strip, modes)
        elif applies and line and not line.startswith(";"):
            name, _, value = map(str.strip, line.partition("="))
            if not value:
                yield name
            elif _REPEATABLE.fullmatch(name.lstrip("-")):
                for item in value.split(","):
                    yield from (name, item.strip())
            else:
                yield from (name, value)
