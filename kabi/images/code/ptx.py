"""A PTX module's undefined symbols and stubs. A module can have hundreds of megabytes, so little of it is lexed."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise

from kabi.formats.cursor import text
from kabi.images.ptx import as_bytes
from kabi.images.ptx_comments import find_in_code, without_comments
from kabi.model.binary import CodeFacts, Image

_NAME = rb"(?P<name>[A-Za-z_$%][\w$]*+)"
_NAME_CHARACTER = re.compile(rb"[\w$.%]")
_WORD = re.compile(_NAME_CHARACTER.pattern + b"+")
# Lexing a module takes about as long as this many searches of it.
_MOST_SEARCHES = 64
# A function's name follows its attributes and its results, and a variable's follows its type.
_FUNCTION = re.compile(rb"\.(?:func|entry)\s*+(?:\.attribute\s*+\([^;{]*?\)\)\s*+)?(?:\([^)]*+\)\s*+)?" + _NAME)
_VARIABLE = re.compile(rb"\.\w++\s++\.(?:global|const)\s(?:\s++|\d++|\.\w++(?:\([^;]*?\)++)?)*+" + _NAME)
_ALIAS = re.compile(rb"\.alias\s++" + _NAME)
_END_OF_HEAD = re.compile(rb"[{;]")
_BRACE = re.compile(rb"[{}]")
_EXPORTS = (b".visible", b".weak", b".common")
# In bytes: as much as holds a variable's name, and as much as holds a stub with its parameters.
_LONGEST_DECLARATION = 16384
_LONGEST_STUB = 32768

_TRAPS = (b"trap", b"brkpt")
# The first of these in a body decides. A store to the stack or to a call's parameter is part of printf.
_DECISIVE = re.compile(
    rb"""(?P<guard>@!?[\w%$]++\s++)? (?<![\w$.%])
         (?: (?P<trap>trap|brkpt)\s*+;
           | call(?:\.uni)?\s*+(?:\([^)]*+\)\s*+,\s*+)?(?P<callee>[\w$%]++)
           | (?:bra|brx|ret|exit|atom|red|sust)(?![\w$])
           | st\.(?!param|local) )""",
    re.X,
)
_PRINTING = (b"vprintf", b"__assertfail")


def read(data: memoryview, image: Image) -> CodeFacts:
    source = as_bytes(data)
    functions = _Functions(source)
    variables = set(_variables(source, b".extern"))
    # ptxas takes a declaration that nothing uses.
    undefined = _used(source, functions.only_declared)
    assumed = _used(source, dict.fromkeys(sorted(variables), 1))
    defined = []
    if not image.loads_as_is:
        defined = [*functions.bodies, *(name for word in _EXPORTS for name in _variables(source, word))]
    return CodeFacts(
        undefined=(*undefined, *assumed),
        defined=frozenset(map(text, defined)),
        stubs=frozenset(map(text, _stubs(source, functions))),
        made_private=frozenset(assumed),
    )


class _Functions:
    """The device functions of a module."""

    def __init__(self, source: bytes) -> None:
        # Where each definition starts, by name.
        self.bodies: dict[bytes, slice] = {}
        declarations: Counter[bytes] = Counter()
        for span in _spans(source, b".func"):
            code = without_comments(source[span])
            function = _FUNCTION.match(code)
            if function and _is_declaration(code):
                declarations[function["name"]] += 1
            elif function:
                self.bodies[function["name"]] = span
        # How often each function without a body is declared. An alias has another's body.
        aliases = set(_aliases(source)) if declarations else set()
        self.only_declared = {
            name: count for name, count in declarations.items() if name not in self.bodies and name not in aliases
        }


def _aliases(source: bytes) -> Iterator[bytes]:
    for start in find_in_code(source, b".alias"):
        if alias := _ALIAS.match(source, start):
            yield alias["name"]


def _variables(source: bytes, linkage: bytes) -> Iterator[bytes]:
    """The names of the global and constant variables that have a linkage."""
    for start in find_in_code(source, linkage):
        if variable := _VARIABLE.match(source, start, start + _LONGEST_DECLARATION):
            yield variable["name"]


def _used(source: bytes, declarations: dict[bytes, int]) -> list[str]:
    """The names that occur more often than they are declared."""
    if len(declarations) <= _MOST_SEARCHES:
        return [text(name) for name, count in declarations.items() if _occurs_over(source, name, count)]
    words = (word[0] for word in _WORD.finditer(without_comments(source)))
    occurrences = Counter(filter(declarations.__contains__, words))
    return [text(name) for name, count in declarations.items() if occurrences[name] > count]


def _occurs_over(source: bytes, name: bytes, count: int) -> bool:
    for start in find_in_code(source, name):
        end = start + len(name)
        if not _NAME_CHARACTER.match(source, start - 1) and not _NAME_CHARACTER.match(source, end):
            count -= 1
            if count < 0:
                return True
    return False


def _stubs(source: bytes, functions: _Functions) -> Iterator[bytes]:
    if not any(trap in source for trap in _TRAPS):
        return
    trapping = {name for name, span in functions.bodies.items() if _only_traps(source[span], set())}
    for span in _spans(source, b".entry"):
        code = source[span]
        kernel = _FUNCTION.match(without_comments(code)) if _only_traps(code, trapping) else None
        if kernel:
            yield kernel["name"]


def _spans(source: bytes, directive: bytes) -> Iterator[slice]:
    """From each such directive on, as many bytes as a stub can take."""
    for start, end in pairwise([*find_in_code(source, directive), len(source)]):
        yield slice(start, min(end, start + _LONGEST_STUB))


def _only_traps(function: bytes, trapping: set[bytes]) -> bool:
    """Whether a function traps, or calls one of `trapping`, before it branches or stores."""
    may_call_one = bool(trapping) and b"call" in function
    if not may_call_one and not any(trap in function for trap in _TRAPS):
        return False
    code = without_comments(function)
    opening = code.find(b"{")
    if opening < 0 or _is_declaration(code):
        return False
    for instruction in _DECISIVE.finditer(code, opening, _end_of_block(code, opening)):
        if instruction["callee"] not in _PRINTING:
            return not instruction["guard"] and bool(instruction["trap"] or instruction["callee"] in trapping)
    return False


def _is_declaration(code: bytes) -> bool:
    """Whether a function's head ends in a semicolon. A .pragma before the body has one of its own."""
    end = _END_OF_HEAD.search(code)
    return end is not None and end[0] == b";" and b".pragma" not in code[: end.start()]


def _end_of_block(code: bytes, start: int) -> int:
    """The offset of the brace that closes the one at `start`, or the end of the code."""
    depth = 0
    for brace in _BRACE.finditer(code, start):
        depth += 1 if brace[0] == b"{" else -1
        if depth == 0:
            return brace.start()
    return len(code)
