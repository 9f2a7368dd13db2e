"""Finds a function's own name in its demangled declaration, whatever type it returns."""

import re
from typing import NamedTuple

# Nearly every kernel: a function that returns void, or one that is no template and so shows no result.
_PLAIN = re.compile(r"void (?P<void>[\w:]++)(?:\(|<(?!.*>::))|(?!decltype\()(?P<other>[\w:]++)(?:\(|$)")
# Nearly every SYCL kernel: a template's class, after whose arguments nothing comes.
_PLAIN_CLASS = re.compile(r"(?P<other>[\w:]++)<(?!.*>[^>,])")
# The demangler sets an expression's operators between spaces, and puts one with > or >> in parentheses.
_TOKEN = re.compile(r" (?:<=>|<<?=?|>>?=) |->|\boperator ?(?:\(\)|<=>|<<?=?|>>?=?|->\*?|,)|[<>()]")
_FILLER = "\0"
_END_OF_NAME = re.compile(r"(?<!decltype)(?<!decltype )(?<!operator)[(,]")
_ARGUMENTS = re.compile(f"<{_FILLER}*>|<{_FILLER}+$")
# A function that returns a pointer to a function or an array stands inside its result: void (*name(int))(char).
_INSIDE_RESULT = re.compile(r"(?<= )\([\w:]*[*&]+")


class Declarator(NamedTuple):
    """Where the name starts, which is after the result's type, and the name without template arguments."""

    start: int
    qualified: str


def declarator(declaration: str) -> Declarator:
    """The name that a declaration declares. It must not spell out an anonymous namespace."""
    plain = _PLAIN.match(declaration) or _PLAIN_CLASS.match(declaration)
    if plain and "operator" not in plain[0]:
        group = plain.lastgroup or 0
        return Declarator(plain.start(group), plain[group])
    skipped = 0
    head = _head(declaration)
    if inside := _INSIDE_RESULT.match(declaration, len(head)):
        skipped = inside.end()
        head = _head(declaration[skipped:])
    # The name of an operator may have spaces of its own.
    start = head.partition("operator ")[0].rfind(" ") + 1
    return Declarator(skipped + start, _ARGUMENTS.sub("", head[start:]).replace(_FILLER, ""))


def scopes(name: str) -> list[str]:
    """The name cut at each :: that stands outside all brackets."""
    parts = []
    start = 0
    for part in _outline(name).split("::"):
        parts.append(name[start : start + len(part)])
        start += len(part) + len("::")
    return parts


def _head(declaration: str) -> str:
    """The outline of the result and the name: all before the parameters, or before an OpenMP region's line."""
    return _END_OF_NAME.split(_outline(declaration), maxsplit=1)[0]


def _outline(declaration: str) -> str:
    """The text with all that stands between brackets blanked out, so that positions stay as they are."""
    pieces = []
    brackets: list[str] = []
    position = 0
    for token in _TOKEN.finditer(declaration):
        bracket = token[0]
        innermost = brackets[-1] if brackets else None
        # Between parentheses, < and > may be operators, and need not be counted.
        if bracket == "(" or (bracket == "<" and innermost != "("):
            if not brackets:
                pieces.append(declaration[position : token.end()])
                position = token.end()
            brackets.append(bracket)
        elif (innermost, bracket) in (("(", ")"), ("<", ">")):
            brackets.pop()
            if not brackets:
                pieces.append(_FILLER * (token.start() - position))
                position = token.start()
    rest = declaration[position:]
    pieces.append(_FILLER * len(rest) if brackets else rest)
    return "".join(pieces)
