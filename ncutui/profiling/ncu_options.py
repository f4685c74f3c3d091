"""Reads ncu's command line just well enough to see what the user chose. Their words are kept as they are."""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

# The options that choose what is measured, and those that choose which launches are.
COLLECTION = ("set", "section", "metrics")
FILTERS = (
    "kernel-name",
    "kernel-id",
    "range-filter",
    "devices",
    "profile-from-start",
    "target-processes-filter",
    "nvtx-include",
    "nvtx-exclude",
    "native-include",
    "native-exclude",
    "python-include",
    "python-exclude",
)
_SHORT = {
    "c": "launch-count",
    "f": "force-overwrite",
    "h": "help",
    "i": "import",
    "k": "kernel-name",
    "o": "export",
    "s": "launch-skip",
    "v": "version",
}
RESPONSE_FILE = "response file"
"""The name of an `@FILE` option."""
_FLAGS = (
    "call-stack",
    "csv",
    "details-all",
    "force-overwrite",
    "forward-signals",
    "help",
    "lockstep-kernel-launch",
    "null-stdin",
    "nvtx",
    "open-in-ui",
    "print-fp",
    "print-metric-attribution",
    "print-rule-details",
    "query-metrics",
    "quiet",
    "section-folder-restore",
    "support-32bit",
    "verbose",
    "version",
)
_FLAG_FAMILIES = ("list-", "dis")  # Each --list-... and --disable-... is a flag too.
_OTHERS = (
    "app-replay-buffer",
    "cache-control",
    "call-stack-type",
    "clock-control",
    "communicator",
    "config-file",
    "config-file-path",
    "filter-mode",
    "import-sass",
    "import-source",
    "kernel-name-base",
    "launch-skip-before-match",
    "log-file",
    "replay-mode",
    "section-folder",
    "target-processes",
)
# ncu takes any unambiguous start of a name, so the options that matter here are matched that way too.
_WATCHED = frozenset([*_SHORT.values(), *COLLECTION, *FILTERS, *_FLAGS, *_OTHERS])
_LOOKS_LIKE_AN_OPTION = re.compile("-[-a-zA-Z]")


class Option(NamedTuple):
    name: str
    """The long name, without dashes."""
    value: str
    words: tuple[str, ...]
    """As the user wrote it."""


class Options(tuple[Option, ...]):
    def has(self, *names: str) -> bool:
        """Return whether any of these is given."""
        return any(option.name in names for option in self)

    def value(self, name: str) -> str:
        """Return the value of the first option with this name, or nothing."""
        for option in self:
            if option.name == name:
                return option.value
        return ""

    def is_off(self, name: str) -> bool:
        """Return whether an option is given as no, in any of ncu's spellings."""
        return self.value(name).lower() in ("no", "off", "false", "0")

    def without(self, *names: str) -> "Options":
        return Options(option for option in self if option.name not in names)

    @property
    def words(self) -> tuple[str, ...]:
        return tuple(word for option in self for word in option.words)


def split_command(words: Sequence[str], others: Mapping[str, bool] | None = None) -> tuple[Options, tuple[str, ...]]:
    """Return the options, and the program after them. `others` says of further options whether they take a value."""
    options = []
    rest = list(words)
    while rest and rest[0].startswith(("-", "@")):
        word = rest.pop(0)
        if word == "--":
            break
        if word.startswith("-f") and word != "-f":  # As in `-fo NAME`.
            rest.insert(0, f"-{word[2:]}")
            word = "-f"
        name, attached_value = _name_and_value(word)
        if rest and _is_followed_by_its_value(word, rest[0], others or {}):
            value = rest.pop(0)
            options.append(Option(name, value, (word, value)))
        else:
            options.append(Option(name, attached_value or "", (word,)))
    return Options(options), tuple(rest)


def _is_followed_by_its_value(word: str, next_word: str, others: Mapping[str, bool]) -> bool:
    if word in others:
        return others[word]
    name, attached_value = _name_and_value(word)
    if attached_value is not None or name in _FLAGS or name.startswith(_FLAG_FAMILIES):
        return False
    return not _LOOKS_LIKE_AN_OPTION.match(next_word)


def _name_and_value(word: str) -> tuple[str, str | None]:
    """Return an option's long name, and its value if that is in the same word, as in `-c2` or `--set=full`."""
    if word.startswith("@"):
        return RESPONSE_FILE, word[1:]
    if not word.startswith("--"):
        letter = word[1:2]
        return _SHORT.get(letter, word), word[2:] or None
    name, equals, value = word[2:].partition("=")
    if not equals:
        return _completed(name), None
    return _completed(name), value


def _completed(start: str) -> str:
    """Return the one watched option that starts so, or else the start itself."""
    matches = [name for name in _WATCHED if name.startswith(start)]
    if len(matches) == 1:
        return matches[0]
    return start
