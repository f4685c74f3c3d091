"""The options that commands share."""

import functools
import re
from collections.abc import Callable
from dataclasses import dataclass, fields
from typing import Any, Literal

import click

Format = Literal["text", "json", "csv", "markdown"]
Command = Callable[..., None]


@dataclass(frozen=True)
class Reading:
    """How to read reports, and which of their launches to keep."""

    launch: tuple[int, ...] = ()
    kernel: re.Pattern[str] | None = None
    min_speedup: float | None = None
    filter: str = ""
    rules: tuple[str, ...] = ()
    decimal: Literal["point", "comma"] | None = None


@dataclass(frozen=True)
class Printing:
    format: Format = "text"
    ascii: bool = False


def _regex(_context: click.Context, _option: click.Parameter, pattern: str | None) -> re.Pattern[str] | None:
    try:
        return None if pattern is None else re.compile(pattern)
    except (re.error, RecursionError, OverflowError) as error:
        raise click.BadParameter(f"it is not a regular expression: {error}") from error


def bundled_options(bundle: type, name: str, *options: Callable[[Command], Command]) -> Callable[[Command], Command]:
    """A decorator that adds these options, and passes their values on as one `bundle` called `name`."""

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
    click.option("--min-speedup", type=float, metavar="PCT", help="Only launches with at least this estimate."),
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
)
source_dir_option = click.option(
    "--source-dir",
    "source_dirs",
    type=click.Path(exists=True, file_okay=False),
    multiple=True,
    help="Where to look for source files that the report does not embed; may repeat.",
)
