"""The tokens of one line of LLVM's text form, and the brackets that group them."""

import re
from collections.abc import Iterator, Sequence
from typing import TypeVar

from kabi.formats.cursor import text
from kabi.model.errors import Damaged, PastLimit

NAME = r'(?:"[^"]*"|[-\w$.]+)'
OPENING = frozenset("([{<")
CLOSING = frozenset(")]}>")
# A name, a string, a word or number, a comment, or one sign.
_TOKEN = re.compile(rf'[%@]{NAME}|c?"[^"]*"|[!#]?[-+\w$.]+|;.*|\S')
_ESCAPE = re.compile(rb"\\([0-9A-Fa-f]{2}|\\)")
_NUMBER = re.compile(r"[0-9]{1,20}")
_MAX_DEPTH = 64

Tokens = list[str]
_Item = TypeVar("_Item")


def tokens(line: str) -> Tokens:
    """The tokens of a line, without its comment."""
    return [token for token in _TOKEN.findall(line) if token[0] != ";"]


def unescape(quoted: str) -> bytes:
    """The bytes that stand between a token's quotes."""
    start = quoted.index('"') + 1
    return _ESCAPE.sub(_escaped_byte, quoted[start:-1].encode())


def _escaped_byte(escape: re.Match[bytes]) -> bytes:
    return b"\\" if escape[1] == b"\\" else bytes([int(escape[1], 16)])


def name_of(token: str) -> str:
    """A name without its sigil, quotes and escapes."""
    return text(unescape(token)) if token.endswith('"') else token.lstrip("%@")


def closing(words: Tokens, start: int) -> int:
    """The index of the bracket that closes the one at `start`."""
    depth = 0
    for index in range(start, len(words)):
        if words[index] in OPENING:
            depth += 1
        elif words[index] in CLOSING:
            depth -= 1
        if depth > _MAX_DEPTH:
            raise PastLimit(f"brackets are nested more than {_MAX_DEPTH} deep")
        if depth == 0:
            return index
    raise Damaged("a bracket is not closed")


def outermost(words: Tokens) -> Iterator[int]:
    """The index of each token that no bracket encloses, opening brackets included."""
    index = 0
    while index < len(words):
        yield index
        if words[index] in OPENING:
            index = closing(words, index)
        index += 1


def split(words: Tokens, separator: str = ",") -> list[Tokens]:
    """The runs of tokens between the separators that no bracket encloses."""
    if not words:
        return []
    parts = []
    start = 0
    for index in outermost(words):
        if words[index] == separator:
            parts.append(words[start:index])
            start = index + 1
    parts.append(words[start:])
    return parts


def inside(words: Tokens, start: int) -> Tokens:
    """The tokens that the bracket at `start` encloses."""
    return words[start + 1 : closing(words, start)]


def is_packed(words: Tokens, start: int) -> bool:
    """Whether a packed struct, written <{ ... }>, opens at `start`."""
    return words[start : start + 2] == ["<", "{"]


def items(words: Tokens, start: int) -> list[Tokens]:
    """The items of the struct, array or vector that opens at `start`."""
    bracket = start + 1 if is_packed(words, start) else start
    return split(inside(words, bracket))


def invalid(cause: str) -> Damaged:
    """The error for text that breaks the grammar."""
    return Damaged(f"this is not valid LLVM IR: {cause}")


def nth(sequence: Sequence[_Item], index: int, what: str) -> _Item:
    """The token or the part that the grammar wants at an index. `what` names it if it is not there."""
    if not -len(sequence) <= index < len(sequence):
        raise invalid(f"{what} is missing")
    return sequence[index]


def number(words: Tokens, index: int, what: str) -> int:
    """The count or size that the token at an index spells."""
    word = nth(words, index, what)
    if not _NUMBER.fullmatch(word):
        raise invalid(f"{what} is not a 64-bit number")
    return int(word)
