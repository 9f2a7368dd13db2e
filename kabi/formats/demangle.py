"""C++ and Fortran symbols as their authors wrote them."""

import re
from functools import lru_cache

from kabi.formats import cxx_names

# Under -rdc, nvcc puts the id of its module before the name of a static kernel.
_NV_STATIC = re.compile(r"__nv_static_(?P<id_length>\d{1,4})_")
# flang marks a module with M, a submodule with S, an enclosing procedure with F and the procedure itself with P.
_FORTRAN = re.compile(r"_Q(?:M(?P<module>[a-z0-9_$]+))?(?P<scopes>(?:[SF][a-z0-9_$]*)*)P(?P<procedure>[a-z0-9_$]+)")
_ITANIUM_PREFIX = "_Z"
_MICROSOFT_PREFIX = "?"
_CXX_PREFIXES = (_ITANIUM_PREFIX, _MICROSOFT_PREFIX)


# A library repeats each symbol for every target, so most calls are answered from the cache.
@lru_cache(maxsize=1 << 14)
def demangle(symbol: str) -> str:
    """The name that a symbol stands for, or the symbol itself if it is not mangled."""
    if fortran := _FORTRAN.fullmatch(symbol):
        names = [fortran["module"], *re.split("[SF]", fortran["scopes"]), fortran["procedure"]]
        return "::".join(name for name in names if name)
    static = _NV_STATIC.match(symbol)
    if static and "__Z" in symbol:
        id_end = static.end() + int(static["id_length"])
        symbol = symbol[id_end + len("_") :] or "?"
    if not symbol.startswith(_CXX_PREFIXES):
        return symbol
    return cxx_names.demangled(symbol) or symbol


def parameter_list(name: str) -> str:
    """What stands between a demangled function's last parentheses."""
    if not name.endswith(")"):
        return ""
    depth = 1
    position = len(name) - 1
    # Names run to thousands of characters, so this steps from one "(" to the one before, not letter by letter.
    while depth:
        opening = name.rfind("(", 0, position)
        if opening < 0:
            return ""
        depth += name.count(")", opening, position) - 1
        position = opening
    return name[position + 1 : -1]


def split_types(parameters: str) -> list[str]:
    """The type of each parameter in a list, or nothing if its brackets do not balance.

    An operator in a template's argument can unbalance the brackets, so trust this only if the count is right.
    """
    if not parameters:
        return []
    types = []
    unfinished = []
    depth = 0
    for piece in parameters.split(", "):
        unfinished.append(piece)
        depth += _brackets_opened(piece)
        if depth == 0:
            types.append(", ".join(unfinished))
            unfinished.clear()
    return [] if unfinished else types


# The same few pieces make up most lists, and a look in the cache is cheaper than four counts.
@lru_cache(maxsize=1 << 12)
def _brackets_opened(piece: str) -> int:
    return piece.count("<") + piece.count("(") - piece.count(">") - piece.count(")")
