"""The `kabi` command. Each subcommand parses its options, calls the API and hands over the result."""

import gc
import io
import os
import signal
import sys
from collections.abc import Sequence
from contextlib import suppress
from importlib import import_module
from itertools import takewhile
from typing import Any, NoReturn

import click

from kabi import __version__
from kabi.cli.output import Status, fail
from kabi.model.errors import NO_MEMORY, KabiError, Problem
from kabi.model.wording import offer

_COMMANDS = ("inspect", "extract", "check", "diff", "trace", "upgrade", "selftest", "grid", "explain")


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name in _COMMANDS:
            command: click.Command = getattr(import_module(f"{__name__}.{cmd_name}"), cmd_name)
            return command
        if ctx.resilient_parsing:
            return None
        hint = "; did you mean kabi inspect FILE?" if os.path.exists(cmd_name) else offer(cmd_name, _COMMANDS)
        raise click.UsageError(f"there is no command {cmd_name!r}{hint}", ctx)

    def invoke(self, ctx: click.Context) -> Any:
        # Left to itself, click exits with 1 on both, which here means that a fault was found.
        try:
            status = super().invoke(ctx)
            sys.stdout.flush()
        except BrokenPipeError:
            return Status.CLOSED_PIPE
        except KeyboardInterrupt:
            return Status.INTERRUPTED
        return status


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(__version__, prog_name="kabi", message="%(prog)s %(version)s")
def kabi() -> None:
    """Shows what a GPU kernel expects at launch, and whether the launch matches.

    \b
    Examples:
      kabi inspect fx.whl -k add     which argument sits where
      kabi check fx.whl --gpu H100   will it load on this GPU?
      kabi check ./axpy              do its launches, kernels and runtime agree?
      kabi diff fx-1.whl fx-2.whl    did the release change a launch ABI?
      kabi upgrade launch.yaml       the same OpenMP launch under version 4
      kabi explain v3 v4             two versions side by side

    Exit status: 0 done, 1 a fault was found, 2 bad usage or an unreadable input, 3 part of the input
    could not be read.
    """


def main(arguments: Sequence[str] | None = None) -> NoReturn:
    # A library has millions of small records and no cycles among them.
    gc.set_threshold(100_000)
    words = list(sys.argv[1:] if arguments is None else arguments)
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:
            setattr(sys, name, open(os.devnull, mode))  # noqa: SIM115
    # As an exception, it removes a half-written file and stops the workers.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    status = run(words or ["--help"])
    for stream in (sys.stdout, sys.stderr):
        try:
            stream.flush()
        except OSError:
            # Otherwise Python tries the same write again as it exits, and changes the status.
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
    # Collecting every object on the way out would take a tenth of a small job's time.
    gc.freeze()
    sys.exit(int(status))


def run(words: list[str]) -> int:
    """One command line, and its exit status."""
    as_json = "--json" in takewhile("--".__ne__, words)
    try:
        return int(kabi.main(words, "kabi", standalone_mode=False) or Status.DONE)
    except click.UsageError as error:
        command = error.ctx.command_path if error.ctx else "kabi"
        problem = Problem(None, None, f"{' '.join(error.format_message().split())} (see {command} --help)")
    except KabiError as error:
        problem = error.problem
    except OSError as error:
        problem = Problem(error.filename, None, f"cannot write the result: {error.strerror}")
    except MemoryError:
        problem = Problem(None, None, NO_MEMORY)
    except click.Abort:
        return Status.INTERRUPTED
    with suppress(OSError):
        fail(problem, as_json)
    return Status.UNUSABLE
