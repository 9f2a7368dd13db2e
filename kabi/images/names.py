"""A kernel's name as people read and type it."""

import re
from functools import lru_cache

from kabi.abi.openmp import kernel_names
from kabi.formats.demangle import demangle
from kabi.model.launch import Launch


def readable_name(symbol: str) -> str:
    region = kernel_names.parse(symbol)
    if region is None:
        return demangle(symbol)
    ordinal = f", region {int(region['ordinal']) + 1}" if region["ordinal"] else ""
    return f"{demangle(region['function'])}, line {region['line']}{ordinal}"


def launch_title(launch: Launch, index: int) -> str:
    return readable_name(launch.kernel) if launch.kernel else f"launch {index + 1}"


@lru_cache(maxsize=1 << 12)
def bare_names(name: str) -> list[str]:
    """A function's name without its result and arguments: with its namespaces, and without."""
    qualified = re.split(r"[<(,]", name.replace("(anonymous namespace)::", ""), maxsplit=1)[0].rpartition(" ")[2]
    return [qualified, qualified.rpartition("::")[2]]


def tidy(name: str) -> str:
    return name.removeprefix("void ").replace("(anonymous namespace)::", "")


def unqualified(name: str) -> str:
    return re.sub(r"\b\w++::", "", tidy(name))
