"""C++ and Fortran symbols as their authors wrote them."""

import re
from functools import lru_cache

import pycxxfilt

_FORTRAN = re.compile(r"_Q(?:M([a-z0-9_$]+))?((?:[SF][a-z0-9_$]*)*)P([a-z0-9_$]+)")


@lru_cache(maxsize=1 << 14)
def demangle(symbol: str) -> str:
    """The symbol itself if it is not mangled."""
    if fortran := _FORTRAN.fullmatch(symbol):
        return "::".join(filter(None, (fortran[1], *re.split("[SF]", fortran[2]), fortran[3])))
    if not symbol.startswith(("_Z", "?")):
        return symbol
    try:
        return pycxxfilt.demangle(symbol) or symbol
    except ValueError:
        return symbol
