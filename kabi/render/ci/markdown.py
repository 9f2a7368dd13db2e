"""GitHub's Markdown, in which any text stays text.

Backslashes would not do: GitHub also makes links of addresses, @names and #numbers, anywhere but in code.
"""

import re
from collections.abc import Iterable, Sequence
from itertools import groupby

from kabi.model.wording import printable

# Letters or a number, with the punctuation of a sentence around them.
_PLAIN_WORD = re.compile(r"""[("]?(?:[A-Za-z0-9]+(?:['-][A-Za-z]+)*|[0-9][0-9,.]*)[.,;:)"]*""")
# Names, and what a sentence puts before and after them.
_NAMES = re.compile(r"(\(?)([^()]*[^().,;:])([.,;:)]*)")


def code(text: str) -> str:
    """The text as one code span."""
    if not text:
        return ""
    text = printable(text)
    longest_run = max(map(len, re.findall("`+", text)), default=0)
    fence = "`" * (longest_run + 1)
    padding = " " if longest_run else ""
    return f"{fence}{padding}{text}{padding}{fence}"


def prose(text: str) -> str:
    """The text with all but its plain words as code."""
    parts = []
    for is_plain, words in groupby(printable(text).split(), lambda word: bool(_PLAIN_WORD.fullmatch(word))):
        run = " ".join(words)
        parts.append(run if is_plain else _names(run))
    return " ".join(parts)


def _names(text: str) -> str:
    match = _NAMES.fullmatch(text)
    return match[1] + code(match[2]) + match[3] if match else code(text)


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """A table of cells that are Markdown already."""
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join(f"| {' | '.join(map(_cell, line))} |" for line in lines)


def _cell(text: str) -> str:
    """A bar ends a cell even inside code, and readers differ on one that follows two backslashes."""
    return text.replace("\\|", "\\x5c|").replace("|", "\\|")
