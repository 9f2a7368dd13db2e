"""Tells PTX code from its comments and strings, without lexing modules of hundreds of megabytes."""

import re
from collections.abc import Iterator

# To be compiled with re.S.
COMMENT_OR_STRING = rb'//[^\n]*+|/\*.*?(?:\*/|\Z)|"[^"\n]*+"'
_COMMENT_OR_STRING = re.compile(COMMENT_OR_STRING, re.S)
_OPENING = re.compile(rb'/[/*]|"')
_SLASH = ord("/")
ENTRY = b".entry"
_END_OF_ENTRY = re.compile(rb"y(?<=\.entry)")


def without_comments(code: bytes) -> bytes:
    """The code with a space in place of each comment and string."""
    # Most declarations have neither, and looking for one byte is far cheaper than the pattern.
    if b"/" in code or b'"' in code:
        return _COMMENT_OR_STRING.sub(b" ", code)
    return code


def find_in_code(source: bytes, word: bytes) -> Iterator[int]:
    """The offsets of a word outside comments and strings. Only the lines with the word or a `/*` are lexed."""
    position = 0
    next_word = _find(source, word, 0)
    next_comment = _find_block_comment(source, 0)
    while next_word >= 0:
        suspect = next_comment if 0 <= next_comment < next_word else next_word
        line_start = max(position, source.rfind(b"\n", position, suspect))
        position = _step_past(source, line_start, suspect)
        is_in_code = position == next_word + 1
        word_end = next_word + len(word)
        if is_in_code and not source[word_end : word_end + 1].isalnum():
            yield next_word
        if next_word < position:
            next_word = _find(source, word, position)
        if 0 <= next_comment < position:
            next_comment = _find_block_comment(source, position)


def _find(source: bytes, word: bytes, start: int) -> int:
    """What `source.find` gives. For `.entry` it takes half the time, since PTX has few of its last letter."""
    if word != ENTRY:
        return source.find(word, start)
    found = _END_OF_ENTRY.search(source, start + len(word) - 1)
    return found.end() - len(word) if found else -1


def _step_past(source: bytes, start: int, offset: int) -> int:
    """The end of the comment or string that covers the offset, or else the next offset. Code begins at `start`."""
    while start <= offset:
        # An opening at the offset itself may have two bytes.
        opening = _OPENING.search(source, start, offset + 2)
        if opening is None or opening.start() > offset:
            break
        skipped = _COMMENT_OR_STRING.match(source, opening.start())
        start = skipped.end() if skipped else opening.end()
    return max(start, offset + 1)


def _find_block_comment(source: bytes, start: int) -> int:
    """The offset of the next `/*`, or -1."""
    # PTX has next to no asterisks, and one byte is found many times faster than two.
    star = source.find(b"*", start + 1)
    while star > 0:
        if source[star - 1] == _SLASH:
            return star - 1
        star = source.find(b"*", star + 1)
    return -1
