"""The options that commands share."""

import functools
import math
import re
from collections.abc import Callable, Sized
from dataclasses import dataclass, fields, replace
from typing import Any, Literal

import click

Format = Literal["text", "json", "csv", "markdown"]
Command = Callable[..., None]


@dataclass(frozen=True)
class Reading:
    """How to read reports, and which of their launches to keep."""

    launch: tuple[int, ...] = ()
    kernel: str | None = None
    min_speedup: float | None = None
    filter: str = ""
    rules: tuple[str, ...] = ()
    decimal: Literal["point", "comma"] | None = None

    @property
    def query_text(self) -> str:
        """All the choosing options as one filter, which the explorer can show and the user can change."""
        terms = []
        if self.launch:
            terms.append("launch=" + ",".join(map(str, self.launch)))
        if self.kernel is not None:
            terms.append(_name_term(self.kernel))
        if self.min_speedup is not None:
            terms.append(f"speedup>={self.min_speedup}".removesuffix(".0"))
        return " ".join([*terms, self.filter]).strip()


@dataclass(frozen=True)
class Printing:
    """How to print the result."""

    format: Format = "text"
    ascii: bool = False
    top: int | None = None
    fields: tuple[str, ...] = ()

    @property
    def is_for_people(self) -> bool:
        return self.format in ("text", "markdown")

    @property
    def allows_explorer(self) -> bool:
        """Whether nothing was asked for that only printing can give."""
        return self.format == "text" and self.top is None and not self.fields

    def with_table_of(self, *keys: str, reports: Sized) -> "Printing":
        """Return how to print rows that a page has no way to count: its top rows are a table of these keys."""
        if self.top is None or self.fields or not self.is_for_people:
            return self
        return self.as_table_of(*keys, reports=reports)

    def as_table_of(self, *keys: str, reports: Sized) -> "Printing":
        """Return how to print a table of these keys. Each report counts its launches from 0, so several are named."""
        return replace(self, fields=("report", *keys) if len(reports) > 1 else keys)


def _name_term(pattern: str) -> str:
    """Return the filter's word for a regular expression, which may hold spaces and quotes."""

    def spell_quote(token: re.Match[str]) -> str:
        return r"\x22" if token[0].endswith('"') else token[0]

    pattern = re.sub(r'\\.|"', spell_quote, pattern)  # Escapes are matched whole, so that `\\"` is still a quote.
    if re.fullmatch(r"\S+", pattern):
        return f"name~{pattern}"
    return f'name~"{pattern}"'


def _regex(_context: click.Context, _option: click.Parameter, pattern: str | None) -> str | None:
    if pattern is None:
        return None
    from ..analysis.summary.patterns import check_pattern

    try:
        check_pattern(pattern)
    except ValueError as error:
        raise click.BadParameter(f"it is not a regular expression: {error}") from error
    return pattern


def _field_names(_context: click.Context, _option: click.Parameter, text: str | None) -> tuple[str, ...]:
    if text is None:
        return ()
    names = text.replace(",", " ").split()
    if not names:
        raise click.BadParameter("it takes JSON keys, as in kernel,duration_ns")
    return tuple(dict.fromkeys(names))


def percentage(_context: click.Context, _option: click.Parameter, text: str | None) -> float | None:
    """Return the number in `5` or `5%`."""
    if text is None:
        return None
    number: float = click.FLOAT(text.removesuffix("%"))
    if not math.isfinite(number):
        raise click.BadParameter("it must be a number, as in 5")
    return number


def time_in_ns(_context: click.Context, _option: click.Parameter, text: str | None) -> float:
    """Return the nanoseconds in `1us`, or 0 if no time is given."""
    if text is None:
        return 0
    from ..analysis.summary.query_syntax import parse_time

    time = parse_time(text)
    if time is None or not 0 <= time < math.inf:
        raise click.BadParameter("it takes a time in ns, us, ms or s, as in 1us")
    return time


def bundled_options(bundle: type, name: str, *options: Callable[[Command], Command]) -> Callable[[Command], Command]:
    """Return a decorator that adds these options, and passes their values on as one `bundle` called `name`."""

    def decorate(command: Command) -> Command:
        @functools.wraps(command)
        def bundled(**values: Any) -> None:
            taken = {field.name: values.pop(field.name) for field in fields(bundle)}
            command(**values, **{name: bundle(**taken)})

        decorated: Command = bundled
        for option in reversed(options):
            decorated = option(decorated)
        return decorated

    return decorate


reading_options = bundled_options(
    Reading,
    "reading",
    click.option("--launch", type=click.IntRange(0), multiple=True, metavar="ID", help="Only this launch; may repeat."),
    click.option("--kernel", callback=_regex, metavar="REGEX", help="Only kernels whose name matches."),
    click.option(
        "--min-speedup", callback=percentage, metavar="PCT", help="Only launches with at least this estimate."
    ),
    click.option("--filter", default="", metavar="QUERY", help="The explorer's filter, as in 'speedup>20 time>1ms'."),
    click.option("--rules", type=click.Path(), multiple=True, help="A file or folder of your own rules; may repeat."),
    click.option(
        "--decimal",
        type=click.Choice(["point", "comma"]),
        help="The decimal mark of a CSV or text export whose numbers read both ways.",
    ),
)
printing_options = bundled_options(
    Printing,
    "printing",
    click.option(
        "--format", type=click.Choice(["text", "json", "csv", "markdown"]), default="text", help="How to print."
    ),
    click.option("--ascii", is_flag=True, help="Draw with ASCII only. Automatic where the locale is not UTF-8."),
    click.option("--top", type=click.IntRange(1), metavar="N", help="Print only the N rows that matter most."),
    click.option("--fields", callback=_field_names, metavar="A,B,C", help="Print only these JSON keys, in any format."),
)


class _FolderAnywhere(click.Path):
    """A folder that exists here, or `HOST:FOLDER`."""

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        from ..hosts.paths import is_remote

        if is_remote(value):
            return value
        return super().convert(value, param, ctx)


source_dir_option = click.option(
    "--source-dir",
    "source_dirs",
    type=_FolderAnywhere(exists=True, file_okay=False),
    multiple=True,
    help="Where to look for source files that the report does not embed; may repeat.",
)
