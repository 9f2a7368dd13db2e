"""The tokens of one line of LLVM's text form, and the brackets that group them."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from kabi.formats.cursor import text
from kabi.model.errors import Damaged, KabiError

NAME = r'(?:"[^"]*"|[-\w$.]+)'
OPENING = frozenset("([{<")
CLOSING = frozenset(")]}>")
# A name, a string, a word or number, a comment, or one sign.
_TOKEN = re.compile(rf'[%@]{NAME}|c?"[^"]*"|[!#]?[-+\w$.]+|;.*|\S')
_ESCAPE = re.compile(rb"\\([0-9A-Fa-f]{2}|\\)")
_MAX_DEPTH = 64

Tokens = list[str]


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
            raise Damaged(f"brackets are nested more than {_MAX_DEPTH} deep")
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


@contextmanager
def well_formed(where: Callable[[], str]) -> Iterator[None]:
    """Turns a missing token into a KabiError, and gives a place to any KabiError that has none.

    The parser indexes tokens freely, so the check that they exist is made here, once.
    """
    try:
        yield
    except KabiError as error:
        raise Damaged(error.problem.message, error.problem.where or where()) from None
    except RecursionError:
        # Brackets and named types each have a limit, but together they can still exhaust the stack.
        raise Damaged("a type or a constant is nested too deep", where()) from None
    except (IndexError, KeyError, StopIteration, ValueError):
        raise Damaged("this is not valid LLVM IR", where()) from None
