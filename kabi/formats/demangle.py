"""C++ and Fortran symbols as their authors wrote them."""

import re
from functools import lru_cache

import pycxxfilt

# Under -rdc, nvcc puts the id of its module before the name of a static kernel.
_NV_STATIC = re.compile(r"__nv_static_(\d{1,4})_")
_PUNCTUATION = re.compile(r"[<(\[{,}\])>]")
_FORTRAN = re.compile(r"_Q(?:M([a-z0-9_$]+))?((?:[SF][a-z0-9_$]*)*)P([a-z0-9_$]+)")


@lru_cache(maxsize=1 << 14)
def demangle(symbol: str) -> str:
    """The symbol itself if it is not mangled."""
    if fortran := _FORTRAN.fullmatch(symbol):
        return "::".join(filter(None, (fortran[1], *re.split("[SF]", fortran[2]), fortran[3])))
    if static := _NV_STATIC.match(symbol):
        return demangle(symbol[static.end() + int(static[1]) + 1 :] or "?") if "__Z" in symbol else symbol
    if not symbol.startswith(("_Z", "?")):
        return symbol
    try:
        return pycxxfilt.demangle(symbol) or symbol
    except ValueError:
        return symbol


def parameter_types(name: str) -> list[str] | None:
    """The types between a demangled function's last parentheses. Trust them only if their count is right."""
    if not name.endswith(")"):
        return None
    backwards, types, depth, start = name[::-1], [], 0, 1
    for mark in _PUNCTUATION.finditer(backwards):
        depth += (mark[0] in ")>]}") - (mark[0] in "(<[{")
        if depth == 0 or (depth == 1 and mark[0] == ","):
            types.append(backwards[start : mark.start()][::-1].strip())
            start = mark.end()
        if depth == 0:
            return types[::-1] if any(types) else []
    return None
