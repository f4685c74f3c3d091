"""The `ncutui` command: its subcommands, and how failures end."""

import errno
import os
import sys
from difflib import get_close_matches
from importlib import import_module
from pathlib import Path

import click
from click.shell_completion import CompletionItem

from ..errors import InputError
from .messages import has_unread_input, say

# Each is the `command` of the module with its name.
COMMANDS = ("explore", "summary", "details", "findings", "metrics", "source", "diff", "profile", "proton", "doctor")
EXIT_BAD_INPUT = InputError.exit_status
EXIT_INTERRUPTED = 130

EXAMPLES = """\b
Examples:
  ncutui --sample                       explore a bundled report
  ncutui a.ncu-rep gpu-box:b.ncu-rep    explore reports, here or over SSH
  ncutui profile -- ./app 1024          profile a program and watch it live
  ncutui summary a.ncu-rep --min-speedup 20
  ncutui diff before.ncu-rep after.ncu-rep --fail-above 5

ncutui is unofficial: it is not made or endorsed by NVIDIA."""


class Commands(click.Group):
    """Loads a command when it is used, and takes anything else as arguments for `explore`."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return import_module(f".commands.{cmd_name}", __package__).command if cmd_name in COMMANDS else None

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        is_named = args[0] in (*COMMANDS, "-h", "--help", "--version") if args else ctx.resilient_parsing
        if args and not (is_named or ctx.resilient_parsing):
            _suggest_command(args[0])
        return super().parse_args(ctx, args if is_named else ["explore", *args])

    def shell_complete(self, ctx: click.Context, incomplete: str) -> list[CompletionItem]:
        explore = import_module(".commands.explore", __package__).command
        options: list[CompletionItem] = explore.shell_complete(click.Context(explore), incomplete)
        return [*super().shell_complete(ctx, incomplete), *options] or [CompletionItem(incomplete, type="file")]

    def invoke(self, ctx: click.Context) -> None:
        try:
            super().invoke(ctx)
            sys.stdout.flush()
            if has_unread_input(ctx):
                sys.exit(EXIT_BAD_INPUT)
        except InputError as error:
            _fail(str(error), error.exit_status)
        except KeyboardInterrupt:
            _fail("interrupted", EXIT_INTERRUPTED)
        except OSError as error:
            # What is still buffered cannot be written either, and Python would complain of it at exit.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            if error.errno == errno.EPIPE:  # As in `| head`: the reader has all that it wants.
                sys.exit(0)
            _fail(f"{error.filename or 'cannot write the output'}: {error.strerror or error}", EXIT_BAD_INPUT)


def _suggest_command(word: str) -> None:
    """A word that is no file and is nearly a command was meant as one."""
    if word.isalpha() and not Path(word).exists():
        for command in get_close_matches(word, [*COMMANDS, "--help", "--version"], 1, cutoff=0.75):
            _fail(f"there is no file or command '{word}'; did you mean `ncutui {command}`?", EXIT_BAD_INPUT)


def _fail(message: str, status: int) -> None:
    say(message)
    sys.exit(status)


@click.group("ncutui", cls=Commands, epilog=EXAMPLES, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="ncutui", message="ncutui %(version)s")
def main() -> None:
    """Explore CUDA kernel profiles in the terminal.

    `ncutui PATH...` opens the explorer; `ncutui explore --help` lists its options.
    """
