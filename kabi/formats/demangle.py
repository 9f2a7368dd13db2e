"""C++ and Fortran symbols as their authors wrote them."""

import re
from functools import lru_cache
from itertools import accumulate, pairwise

from kabi.formats import cxx_names

# Under -rdc, nvcc puts the id of its module before the name of a static kernel.
_NV_STATIC = re.compile(r"__nv_static_(\d{1,4})_")
_FORTRAN = re.compile(r"_Q(?:M([a-z0-9_$]+))?((?:[SF][a-z0-9_$]*)*)P([a-z0-9_$]+)")


@lru_cache(maxsize=1 << 14)
def demangle(symbol: str) -> str:
    """The symbol itself if it is not mangled."""
    if fortran := _FORTRAN.fullmatch(symbol):
        return "::".join(filter(None, (fortran[1], *re.split("[SF]", fortran[2]), fortran[3])))
    if (static := _NV_STATIC.match(symbol)) and "__Z" in symbol:
        symbol = symbol[static.end() + int(static[1]) + 1 :] or "?"
    return (symbol.startswith(("_Z", "?")) and cxx_names.demangled(symbol)) or symbol


def parameter_list(name: str) -> str:
    """What stands between a demangled function's last parentheses."""
    depth, position = 1, len(name) - 1
    while depth and name.endswith(")") and (opening := name.rfind("(", 0, position)) >= 0:
        depth += name.count(")", opening, position) - 1
        position = opening
    return "" if depth else name[position + 1 : -1]


def split_types(parameters: str) -> list[str]:
    """An operator in a template's argument can unbalance the brackets, so trust this only if the count is right."""
    pieces = parameters.split(", ") if parameters else []
    ends = [end for end, depth in enumerate(accumulate(map(_opened, pieces)), 1) if depth == 0]
    return [", ".join(pieces[start:end]) for start, end in pairwise([0, *ends])] if ends[-1:] == [len(pieces)] else []


@lru_cache(maxsize=1 << 12)
def _opened(piece: str) -> int:
    return piece.count("<") + piece.count("(") - piece.count(">") - piece.count(")")
