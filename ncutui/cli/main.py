"""The `ncutui` command: its subcommands, and how failures end."""

import errno
import os
import sys
from importlib import import_module
from typing import Any

import click
from click.shell_completion import CompletionItem

from ..errors import InputError

# Each is the `command` of the module with its name.
COMMANDS = ("explore", "summary", "details", "findings", "metrics", "source", "diff", "profile", "proton", "doctor")
EXIT_BAD_INPUT = 2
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
        return import_module(f".{cmd_name}", __package__).command if cmd_name in COMMANDS else None

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        is_named = args[0] in (*COMMANDS, "-h", "--help", "--version") if args else ctx.resilient_parsing
        return super().parse_args(ctx, args if is_named else ["explore", *args])

    def shell_complete(self, ctx: click.Context, incomplete: str) -> list[CompletionItem]:
        explore = import_module(".explore", __package__).command
        options: list[CompletionItem] = explore.shell_complete(click.Context(explore), incomplete)
        return [*super().shell_complete(ctx, incomplete), *options] or [CompletionItem(incomplete, type="file")]

    def invoke(self, ctx: click.Context) -> Any:
        try:
            result = super().invoke(ctx)
            sys.stdout.flush()
            return result
        except InputError as error:
            _fail(str(error), EXIT_BAD_INPUT)
        except KeyboardInterrupt:
            _fail("interrupted", EXIT_INTERRUPTED)
        except OSError as error:
            # What is still buffered cannot be written either, and Python would complain of it at exit.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            if error.errno == errno.EPIPE:  # As in `| head`: the reader has all that it wants.
                sys.exit(0)
            _fail(f"{error.filename or 'cannot write the output'}: {error.strerror or error}", EXIT_BAD_INPUT)


def _fail(message: str, status: int) -> None:
    click.echo(f"ncutui: {message}", err=True)
    sys.exit(status)


@click.group("ncutui", cls=Commands, epilog=EXAMPLES, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="ncutui", message="ncutui %(version)s")
def main() -> None:
    """Explore CUDA kernel profiles in the terminal.

    `ncutui PATH...` opens the explorer; `ncutui explore --help` lists its options.
    """
