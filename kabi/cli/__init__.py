"""The `kabi` command. Each subcommand parses its options, calls the API and hands over the result."""

import gc
import io
import os
import signal
import sys
from collections.abc import Sequence
from contextlib import suppress
from importlib import import_module
from itertools import pairwise, takewhile
from typing import Any, NoReturn

import click

from kabi import __version__
from kabi.cli.output import Status, fail
from kabi.cli.stdout import WriteFailed, watched
from kabi.model.errors import NO_MEMORY, KabiError, Problem
from kabi.model.missing import missing_library
from kabi.model.wording import offer

_COMMANDS = ("inspect", "extract", "check", "diff", "size", "trace", "upgrade", "selftest", "grid", "explain")
# A shell reports a signal as this plus its number.
_SIGNAL_STATUS_BASE = 128


class _Commands(click.Group):
    """Imports the module of a subcommand only when that one is asked for."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name in _COMMANDS:
            module = import_module(f"{__name__}.{cmd_name}")
            command: click.Command = getattr(module, cmd_name)
            if sys.platform == "win32":
                from kabi.cli.wildcards import expand_paths

                expand_paths(command)
            return command
        if ctx.resilient_parsing:
            return None
        hint = "; did you mean kabi inspect FILE?" if os.path.exists(cmd_name) else offer(cmd_name, _COMMANDS)
        raise click.UsageError(f"there is no command {cmd_name!r}{hint}", ctx)

    def invoke(self, ctx: click.Context) -> Any:
        # Left to itself, click exits with 1 on a closed pipe and on Ctrl-C, which here means that a fault was found.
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
      kabi size fx.whl --keep H100   what would fewer targets save?
      kabi upgrade launch.yaml       the same OpenMP launch under version 4
      kabi explain v3 v4             two versions side by side

    Exit status: 0 done, 1 a fault was found, 2 bad usage or an unreadable input, 3 part of the input
    could not be read, or there was nothing to judge.
    """


def main(arguments: Sequence[str] | None = None) -> NoReturn:
    """Runs kabi as a process: prepares the streams and signals, runs one command line, and exits."""
    words = list(sys.argv[1:] if arguments is None else arguments)
    _prepare_streams()
    signal.signal(signal.SIGTERM, _exit_on_signal)
    status = run(words or ["--help"])
    _flush_streams()
    # Collecting every object on the way out would take a tenth of a small job's time.
    gc.freeze()
    sys.exit(int(status))


def _prepare_streams() -> None:
    """Replaces a standard stream that was closed, and lets stdout escape what its encoding lacks."""
    for name, mode in {"stdin": "r", "stdout": "w", "stderr": "w"}.items():
        if getattr(sys, name) is None:
            setattr(sys, name, open(os.devnull, mode))  # noqa: SIM115
    if sys.platform == "win32" and "PYTHONIOENCODING" not in os.environ:
        # A console takes UTF-8 already. A pipe would get the code page, which lacks most letters.
        for stream in (sys.stdout, sys.stderr):
            if isinstance(stream, io.TextIOWrapper):
                stream.reconfigure(encoding="utf-8", errors="backslashreplace", newline="\n")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
        # A stream that a caller has put there stays the caller's.
        if sys.stdout is sys.__stdout__:
            sys.stdout = watched(sys.stdout)


def _exit_on_signal(number: int, _frame: object) -> NoReturn:
    """Exits by an exception, which removes a half-written file and stops the workers on its way out."""
    sys.exit(_SIGNAL_STATUS_BASE + number)


def _flush_streams() -> None:
    for stream in (sys.stdout, sys.stderr):
        try:
            stream.flush()
        except OSError:
            # Otherwise Python tries the same write again as it exits, and changes the status.
            nowhere = os.open(os.devnull, os.O_WRONLY)
            os.dup2(nowhere, stream.fileno())


def run(words: list[str]) -> int:
    """Runs one command line, and returns its exit status. A failure becomes one line on stderr."""
    try:
        status = kabi.main(words, "kabi", standalone_mode=False)
        return int(status or Status.DONE)
    except click.UsageError as error:
        problem = _usage_problem(error)
    except KabiError as error:
        problem = error.problem
    except WriteFailed as error:
        problem = Problem(None, None, f"cannot write the result: {error.strerror}", "unreadable")
    except OSError as error:
        problem = _system_problem(error)
    except MemoryError:
        problem = Problem(None, None, NO_MEMORY, "unreadable")
    except ImportError as error:
        if not (message := missing_library(error)):
            raise
        problem = Problem(None, None, message, "unsupported")
    except click.Abort:
        return Status.INTERRUPTED
    # If even this cannot be written, the status is all that is left.
    with suppress(OSError):
        _report_failure(problem, _format_asked(words))
    return Status.UNUSABLE


def _system_problem(error: OSError) -> Problem:
    path = None if error.filename is None else str(error.filename)
    return Problem(path, None, f"the system refused: {error.strerror or error}", "unreadable")


def _usage_problem(error: click.UsageError) -> Problem:
    command = error.ctx.command_path if error.ctx else "kabi"
    one_line = " ".join(error.format_message().split())
    return Problem(None, None, f"{one_line} (see {command} --help)")


def _report_failure(problem: Problem, form: str) -> None:
    fail(problem, as_json=form == "json")
    if form in ("sarif", "github"):
        from kabi.cli.verdict import print_failure

        print_failure(problem, form)


def _format_asked(words: list[str]) -> str:
    """Looks for --format and --json without click, which may have refused the command line."""
    options = list(takewhile(lambda word: word != "--", words))
    form = "json" if "--json" in options else "text"
    for word, following in pairwise([*options, ""]):
        name, _, value = word.partition("=")
        if name == "--format" and options[0] in ("check", "diff"):
            form = (value or following).lower()
    return form
