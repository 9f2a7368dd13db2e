"""Functions, found by their symbols, and their parameters."""

from collections.abc import Container, Iterator

from kabi.formats.dwarf import codes
from kabi.formats.dwarf.sections import sections_of
from kabi.formats.dwarf.units import Dwarf, Entry, Unit
from kabi.model.errors import located

# Line tables alone (-gline-tables-only) give a function a name and nothing else.
_SIGNS_OF_A_SIGNATURE = (codes.AT_DECL_LINE, codes.AT_PROTOTYPED, codes.AT_ARTIFICIAL)
_SYMBOL_ATTRIBUTES = (codes.AT_LINKAGE_NAME, codes.AT_MIPS_LINKAGE_NAME, codes.AT_NAME)


def functions_in(unit: Unit, symbols: Container[str]) -> Iterator[tuple[str, Entry]]:
    """Every definition and declaration of the wanted functions, each after its symbol."""
    for entry in unit.entries(codes.TAG_SUBPROGRAM):
        symbol = _symbol(entry)
        if symbol is not None and symbol in symbols:
            yield symbol, entry


def _symbol(function: Entry) -> str | None:
    for attribute in _SYMBOL_ATTRIBUTES:
        if function.has(attribute):
            return function.string(attribute)
    return None


def parameters_of(function: Entry) -> Iterator[Entry]:
    return map(function.unit.entry, function.unit.parameters.get(function.offset, ()))


def parameter_names(elf: memoryview, symbols: Container[str]) -> dict[str, list[str | None]]:
    """The names of each wanted function's parameters. A function that is not described in full is left out."""
    names = {}
    with located("the debug information"):
        for unit in Dwarf(sections_of(elf)).units:
            for symbol, function in functions_in(unit, symbols):
                if any(map(function.has, _SIGNS_OF_A_SIGNATURE)):
                    names[symbol] = [parameter.string(codes.AT_NAME) for parameter in parameters_of(function)]
    return names
