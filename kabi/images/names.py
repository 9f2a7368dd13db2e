"""A kernel's name as people read and type it."""

import re
from functools import lru_cache

from kabi.abi.openmp import kernel_names
from kabi.formats.declarator import declarator
from kabi.formats.demangle import demangle
from kabi.model.launch import Launch

_ANONYMOUS = "(anonymous namespace)::"
_NAMESPACE = re.compile(r"\b\w++::")
_SHORT_NAME_WIDTH = 52


def readable_name(symbol: str) -> str:
    """The demangled symbol, or for an OpenMP region its function and line."""
    region = kernel_names.parse(symbol)
    if region is None:
        return demangle(symbol)
    ordinal = f", region {int(region['ordinal']) + 1}" if region["ordinal"] else ""
    return f"{demangle(region['function'])}, line {region['line']}{ordinal}"


def launch_title(launch: Launch, index: int) -> str:
    """The name of a launch's kernel, or else the launch's number."""
    return readable_name(launch.kernel) if launch.kernel else f"launch {index + 1}"


@lru_cache(maxsize=1 << 12)
def bare_names(name: str) -> list[str]:
    """A function's name without its result and arguments: with its namespaces, and without."""
    qualified = declarator(name.replace(_ANONYMOUS, "")).qualified
    return [qualified, qualified.rpartition("::")[-1]]


def without_parameters(name: str) -> str:
    """A function's name as far as its template arguments."""
    depth = 0
    for index in reversed(range(len(name))):
        depth += (name[index] == ")") - (name[index] == "(")
        if depth == 0:
            return name[:index] if name[index] == "(" else name
    return name


def tidy(name: str) -> str:
    """The name without the parts that tell no kernel from another: its result, and anonymous namespaces."""
    declaration = name.replace(_ANONYMOUS, "")
    return declaration[declarator(declaration).start :]


def unqualified(name: str) -> str:
    """The tidy name without any namespace, in its arguments either."""
    return _NAMESPACE.sub("", tidy(name))


def short_name(name: str) -> str:
    """The name as it fits a sentence: without namespaces or parameters, and cut if its template's are long."""
    short = unqualified(name)
    template, bracket, _ = short.partition(">(")
    short = f"{template}>" if bracket else short.partition("(")[0]
    return short if len(short) <= _SHORT_NAME_WIDTH else f"{short[:_SHORT_NAME_WIDTH]}..."
