"""`kabi grid`."""

import re
from typing import Any

import click

from kabi.cli.options import json_option
from kabi.cli.output import Status, present, tell

_NUMBER = re.compile(r"[+-]?(?:0x[0-9a-f]{1,32}|\d[\d_]{0,31})", re.IGNORECASE)
# A comma, or an x that is not that of 0x.
_SEPARATOR = re.compile(r",|(?<!^0)(?<![, ]0)x")


def _sizes(context: click.Context, option: click.Parameter, value: str) -> list[int]:
    """Reads sizes such as "64,8", "64x8" or "0x40"."""
    words = [word.strip() for word in _SEPARATOR.split(value.lower())]
    if not all(map(_NUMBER.fullmatch, words)):
        raise click.BadParameter(f"{value!r} is not N, N,N or N,N,N.")
    return [_number(word) for word in words]


def _number(word: str) -> int:
    if "x" in word:
        return int(word, 16)
    return int(word.replace("_", ""))


@click.command(short_help="Show a grid's groups, and who runs which iteration.")
@click.option(
    "--global", "global_size", required=True, metavar="N[,N,N]", callback=_sizes, help="Work-items in the grid."
)
@click.option("--local", "local_size", required=True, metavar="N[,N,N]", callback=_sizes, help="Work-items in a group.")
@click.option("--iterations", type=int, metavar="N", help="Share out a static loop of N iterations.")
@click.option("--block-chunk", type=int, metavar="N", help="The loop's block_chunk argument.")
@click.option("--thread-chunk", type=int, metavar="N", help="The loop's thread_chunk argument.")
@click.option(
    "--one-iteration-per-thread", is_flag=True, default=None, help="Let each thread run one iteration at most."
)
@click.option("--entry-point", metavar="NAME", help="for, distribute, distribute_for (the default), or a symbol.")
@click.option(
    "--generation", metavar="A|B|C", help="The device runtime's generation, or its LLVM release; C by default."
)
@json_option
def grid(global_size: list[int], local_size: list[int], as_json: bool, **loop: Any) -> Status:
    """Show the groups of a grid, its hidden arguments, and which thread runs which iteration.

    The exit status is 1 if an iteration is lost, repeated or out of range.

    \b
    Examples:
      kabi grid --global 100 --local 64
      kabi grid --global 6 --local 3 --iterations 10 --one-iteration-per-thread
    """
    from kabi.api.grid import grid
    from kabi.render.grid import show_grid

    given = {name: value for name, value in loop.items() if value is not None}
    if given and "iterations" not in given:
        option = next(iter(given)).replace("_", "-")
        raise click.UsageError(f"--{option} needs --iterations.")
    result = grid(global_size, local_size, **given)
    present(result, as_json, lambda page: show_grid(page, result))
    tell(result.notes, "note: ")
    if result.loop and not result.loop.is_sound:
        return Status.FAULT
    return Status.DONE
