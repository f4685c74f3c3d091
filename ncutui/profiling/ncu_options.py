"""Reads ncu's command line just well enough to see what the user chose. Their words are kept as they are."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

COLLECTION = ("set", "section", "metrics")
FILTERS = (
    *("kernel-name", "kernel-id", "range-filter", "devices", "profile-from-start", "target-processes-filter"),
    *(f"{stack}-{choice}" for stack in ("nvtx", "native", "python") for choice in ("include", "exclude")),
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
# ncu takes any unambiguous start of a name, so the options that matter here are matched that way too.
_WATCHED = (*_SHORT.values(), *COLLECTION, "import-source", "log-file", "replay-mode", "launch-skip-before-match")
_TAKES_NO_VALUE = re.compile(
    r"help|version|force-overwrite|nvtx|call-stack|quiet|verbose|csv|null-stdin|forward-signals|support-32bit"
    r"|open-in-ui|details-all|query-metrics|section-folder-restore|lockstep-kernel-launch"
    r"|(list|disable)-.*|print-(fp|rule-details|metric-attribution)"
)


class Option(NamedTuple):
    name: str
    """The long name, without dashes."""
    value: str
    words: tuple[str, ...]


class Options(tuple[Option, ...]):
    def has(self, *names: str) -> bool:
        return any(option.name in names for option in self)

    def value(self, name: str) -> str:
        return next((option.value for option in self if option.name == name), "")

    def without(self, *names: str) -> "Options":
        return Options(option for option in self if option.name not in names)

    @property
    def words(self) -> tuple[str, ...]:
        return tuple(word for option in self for word in option.words)


def split_command(words: Sequence[str], others: Mapping[str, bool] | None = None) -> tuple[Options, tuple[str, ...]]:
    """The options, and the program after them. `others` says of further options whether they take a value."""
    options, rest = [], list(words)
    while rest and rest[0].startswith(("-", "@")):
        word = rest.pop(0)
        if word == "--":
            break
        if word.startswith("-f") and word[2:]:  # As in `-fo NAME`.
            word, rest = "-f", [f"-{word[2:]}", *rest]
        name, value = _name_and_value(word)
        may_take_value = value is None and not _TAKES_NO_VALUE.fullmatch(name)
        if rest and (others or {}).get(word, may_take_value and not re.match("-[-a-zA-Z]", rest[0])):
            options.append(Option(name, rest[0], (word, rest.pop(0))))
        else:
            options.append(Option(name, value or "", (word,)))
    return Options(options), tuple(rest)


def _name_and_value(word: str) -> tuple[str, str | None]:
    if word.startswith("@"):
        return "response file", word[1:]
    if not word.startswith("--"):
        return _SHORT.get(word[1:2], word), word[2:] or None
    name, equals, value = word[2:].partition("=")
    return _completed(name, _WATCHED), value if equals else None


def _completed(name: str, names: Iterable[str]) -> str:
    matches = [full for full in names if full.startswith(name)]
    return matches[0] if len(matches) == 1 else name
