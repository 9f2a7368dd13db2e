"""What every command shares: exit statuses, JSON on stdout, and one-line messages on stderr."""

import json
import sys
from collections.abc import Callable, Sequence
from enum import IntEnum

import click

from kabi.model.codec import to_json
from kabi.model.errors import Problem
from kabi.model.wording import printable
from kabi.render.page import Page

_MESSAGES_SHOWN = 20


class Status(IntEnum):
    """How a command ends."""

    DONE = 0
    FAULT = 1
    UNUSABLE = 2
    INCOMPLETE = 3
    # As a shell reports SIGINT and SIGPIPE.
    INTERRUPTED = 130
    CLOSED_PIPE = 141


def json_text(result: object) -> str:
    """Returns a result as JSON: indented for a terminal, and on one line for a pipe."""
    indent = 2 if sys.stdout.isatty() else None
    return json.dumps(to_json(result), indent=indent) + "\n"


def print_json(result: object) -> None:
    sys.stdout.write(json_text(result))


def present(result: object, as_json: bool, show: Callable[[Page], None]) -> None:
    """Prints a result as JSON, or has `show` put it on a page."""
    if as_json:
        print_json(result)
    else:
        with Page() as page:
            show(page)


def tell(messages: Sequence[Problem | str], prefix: str = "") -> None:
    """Prints the first few messages on stderr, after all that stdout has been given."""
    sys.stdout.flush()
    # Problems that were accepted must not crowd out one that sets the exit status.
    for message in sorted(messages, key=_is_ignored)[:_MESSAGES_SHOWN]:
        _say(f"{prefix}{_worded(message)}")
    if len(messages) > _MESSAGES_SHOWN:
        _say(f"and {len(messages) - _MESSAGES_SHOWN:,} more (--json lists them)")


def _say(text: str) -> None:
    """Prints one message on stderr. A terminal has it wrapped between words; a log gets one line, for grep."""
    if sys.stderr.isatty():
        with Page(stderr=True) as page:
            page.line(f"kabi: {text}")
    else:
        click.echo(printable(f"kabi: {text}"), err=True)


def _is_ignored(message: Problem | str) -> bool:
    return isinstance(message, Problem) and bool(message.ignored)


def _worded(message: Problem | str) -> str:
    """A message as it is shown. A problem ends with its kind, and says if it was accepted."""
    if isinstance(message, str) or message.kind is None:
        return str(message)
    mark = ", ignored" if message.ignored else ""
    reason = f": {message.reason}" if message.reason else ""
    return f"{message} [{message.kind}{mark}{reason}]"


def fail(problem: Problem, *, as_json: bool) -> None:
    """Reports why a command could not be done. Under --json, that is still one object on stdout."""
    # The system refuses writes too, and "unreadable" would misname those.
    text = str(problem) if problem.kind == "unreadable" else _worded(problem)
    _say(text)
    if as_json:
        print_json({"error": problem})
