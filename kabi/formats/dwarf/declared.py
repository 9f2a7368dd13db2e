"""The name and shape of each parameter of some functions."""

from collections.abc import Container

from kabi.formats.dwarf import codes
from kabi.formats.dwarf.functions import functions_in, parameters_of
from kabi.formats.dwarf.shapes import Declared, TypeRecord, shape_of
from kabi.formats.dwarf.units import Entry, Unit

_POINTER_SIZE = 8


def declared_in(unit: Unit, symbols: Container[str]) -> dict[str, list[Declared]]:
    """The parameters of the wanted functions. Line tables alone give none, so a function without any is left out."""
    found = {}
    for symbol, function in functions_in(unit, symbols):
        if parameters := list(map(_declared, parameters_of(function))):
            found[symbol] = parameters
    return found


def _declared(parameter: Entry) -> Declared:
    return Declared(parameter.string(codes.AT_NAME), shape_of(parameter.target(codes.AT_TYPE), _record))


def _record(entry: Entry) -> TypeRecord[Entry]:
    type = entry.target(codes.AT_SIGNATURE) or entry
    size = type.number(codes.AT_BYTE_SIZE)
    counts = []
    if type.tag == codes.TAG_POINTER_TYPE:
        size = size or _POINTER_SIZE
    elif type.tag == codes.TAG_ARRAY_TYPE:
        counts = [each.number(codes.AT_COUNT) for each in type.children() if each.tag == codes.TAG_SUBRANGE_TYPE]
    return TypeRecord(type.tag, size, type.target(codes.AT_TYPE), counts, type.number(codes.AT_ENCODING))
