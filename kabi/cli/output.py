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
    DONE = 0
    FAULT = 1
    UNUSABLE = 2
    INCOMPLETE = 3
    INTERRUPTED = 130
    CLOSED_PIPE = 141


def json_text(result: object) -> str:
    return json.dumps(to_json(result), indent=2 if sys.stdout.isatty() else None) + "\n"


def print_json(result: object) -> None:
    sys.stdout.write(json_text(result))


def present(result: object, as_json: bool, show: Callable[[Page], None]) -> None:
    if as_json:
        print_json(result)
    else:
        with Page() as page:
            show(page)


def tell(messages: Sequence[Problem | str], prefix: str = "") -> None:
    sys.stdout.flush()
    for message in messages[:_MESSAGES_SHOWN]:
        click.echo(printable(f"kabi: {prefix}{message}"), err=True)
    if len(messages) > _MESSAGES_SHOWN:
        click.echo(f"kabi: and {len(messages) - _MESSAGES_SHOWN:,} more (--json lists them)", err=True)


def fail(problem: Problem, as_json: bool) -> None:
    click.echo(printable(f"kabi: {problem}"), err=True)
    if as_json:
        print_json({"error": problem})
