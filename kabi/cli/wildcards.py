"""Wildcards in paths, which the shells of Windows leave to the program.

click would expand every word, and so turn `-k 'add*'` into the names of files.
"""

import glob
from functools import partial
from typing import Any

import click

from kabi.model.paths import with_slashes
from kabi.model.wording import counted

_WRITTEN_TO = "output"


def expand_paths(command: click.Command) -> None:
    """Has each parameter that names something to read expand its value."""
    for parameter in command.params:
        is_input = isinstance(parameter.type, click.Path) and parameter.name != _WRITTEN_TO
        if is_input and not isinstance(parameter.callback, partial):
            parameter.callback = partial(_expanded, parameter.callback)


def _expanded(then: Any, context: click.Context, parameter: click.Parameter, value: Any) -> Any:
    if isinstance(value, tuple):
        value = tuple(path for word in value for path in _matches(word))
    elif value:
        value = _only_match(value)
    return then(context, parameter, value) if then else value


def _only_match(word: str) -> str:
    paths = _matches(word)
    if len(paths) > 1:
        raise click.BadParameter(f"{word} matches {counted(len(paths), 'path')}, and one is needed.")
    return paths[0]


def _matches(word: str) -> list[str]:
    # No name on Windows can hold * or ?, except in the prefix of a long path. Brackets are common in names.
    if not {"*", "?"} & set(word.removeprefix("\\\\?\\")):
        return [word]
    paths = glob.glob(word.replace("[", "[[]"), recursive=True)  # noqa: PTH207
    if not paths:
        raise click.BadParameter(f"nothing matches {word}.")
    return sorted(map(with_slashes, paths))
