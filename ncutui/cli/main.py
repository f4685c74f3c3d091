"""The `ncutui` command: its subcommands, and how failures end."""

import sys
from difflib import get_close_matches
from importlib import import_module
from pathlib import Path
from typing import Any, NoReturn

import click
from click.shell_completion import CompletionItem

from ..errors import InputError
from .collector import collect_sparingly
from .messages import conclude, say
from .signals import Terminated, unwinding_on_signals
from .streams import mend_streams
from .terminal import discard_stdout

COMMANDS = (
    "explore",
    "advise",
    "summary",
    "details",
    "findings",
    "metrics",
    "source",
    "occupancy",
    "diff",
    "profile",
    "proton",
    "doctor",
)
"""Each is the `command` of the module in commands/ with its name."""

_OWN_OPTIONS = ("-h", "--help", "--version")
EXIT_BAD_INPUT = InputError.exit_status
EXIT_INTERRUPTED = 130

EXAMPLES = """\b
Examples:
  ncutui --sample                       explore a bundled report
  ncutui a.ncu-rep gpu-box:b.ncu-rep    explore reports, here or over SSH
  ncutui profile -- ./app 1024          profile a program and watch it live
  ncutui advise a.ncu-rep               say what to fix, in a few lines
  ncutui summary a.ncu-rep --min-speedup 20
  ncutui diff before.ncu-rep after.ncu-rep --fail-above 5

ncutui is unofficial: it is not made or endorsed by NVIDIA."""


class Commands(click.Group):
    """Loads a command when it is used, and takes anything else as arguments for `explore`."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        return _load_command(cmd_name)

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        is_completing = ctx.resilient_parsing
        if not args:
            return super().parse_args(ctx, [] if is_completing else ["explore"])
        if args[0] in COMMANDS or args[0] in _OWN_OPTIONS:
            return super().parse_args(ctx, args)
        if not is_completing:
            _reject_mistyped_command(args[0])
        return super().parse_args(ctx, ["explore", *args])

    def shell_complete(self, ctx: click.Context, incomplete: str) -> list[CompletionItem]:
        explore = _load_command("explore")
        completions = super().shell_complete(ctx, incomplete)
        completions += explore.shell_complete(click.Context(explore), incomplete)
        return completions or [CompletionItem(incomplete, type="file")]

    def main(self, *args: Any, **kwargs: Any) -> Any:
        mend_streams()
        collect_sparingly()
        try:
            return super().main(*args, **kwargs)
        except OSError as error:
            discard_stdout()
            subject = error.filename or "cannot write the output"
            _fail(f"{subject}: {error.strerror or error}", EXIT_BAD_INPUT)

    def invoke(self, ctx: click.Context) -> None:
        try:
            with unwinding_on_signals():
                super().invoke(ctx)
                sys.stdout.flush()
        except InputError as error:
            _fail(str(error), error.exit_status)
        except Terminated as ending:
            discard_stdout()  # Its reader may be gone, or may never read again.
            sys.exit(ending.exit_status)
        except KeyboardInterrupt:
            _fail("interrupted", EXIT_INTERRUPTED)
        except BrokenPipeError:  # As in `| head`: the reader has all that it wants.
            discard_stdout()
        except SystemExit:
            _flush_for_any_reader()
            raise
        ctx.exit(conclude(ctx))


def _flush_for_any_reader() -> None:
    """Flush stdout now. Were Python to fail at that on its way out, it would change the exit status."""
    try:
        sys.stdout.flush()
    except BrokenPipeError:
        discard_stdout()


def _load_command(name: str) -> click.Command:
    command: click.Command = import_module(f".commands.{name}", __package__).command
    return command


def _reject_mistyped_command(word: str) -> None:
    """Fail if a word is no file and is nearly a command, as it was meant as one."""
    if not word.isalpha() or Path(word).exists():
        return
    nearest = get_close_matches(word, [*COMMANDS, "--help", "--version"], n=1, cutoff=0.75)
    if nearest:
        _fail(f"there is no file or command '{word}'; did you mean `ncutui {nearest[0]}`?", EXIT_BAD_INPUT)


def _fail(message: str, status: int) -> NoReturn:
    say(message)
    sys.exit(status)


@click.group("ncutui", cls=Commands, epilog=EXAMPLES, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="ncutui", message="ncutui %(version)s")
def main() -> None:
    """Explore CUDA kernel profiles in the terminal.

    `ncutui PATH...` opens the explorer; `ncutui explore --help` lists its options.
    """
