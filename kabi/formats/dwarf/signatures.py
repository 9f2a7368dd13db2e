"""The name of each parameter of a function, and the kind of value that it or each of its fields holds."""

from collections.abc import Collection, Iterator
from itertools import islice

from kabi.formats.dwarf import codes
from kabi.formats.dwarf.functions import functions_in, parameters_of
from kabi.formats.dwarf.sections import sections_of
from kabi.formats.dwarf.structs import resolved
from kabi.formats.dwarf.units import Dwarf, Entry
from kabi.model.binary import DebugInfo, DebugParam, ValueKind
from kabi.model.errors import Problem, collected

_TAG_ENUMERATION_TYPE = 0x04
_TAG_BASE_TYPE = 0x24
# A pointer, a reference and an rvalue reference.
_POINTER_TAGS = (0x0F, 0x10, 0x42)
_KINDS_BY_ENCODING: dict[int | None, ValueKind] = {
    0x02: "unsigned",  # boolean
    0x04: "float",
    0x05: "signed",
    0x06: "signed",  # char
    0x07: "unsigned",
    0x08: "unsigned",  # char
}
_MAX_DEPTH = 32
_MOST_MEMBERS = 4096


def with_signatures(debug: DebugInfo, data: memoryview, symbols: Collection[str]) -> DebugInfo:
    """`debug`, with the parameters of the functions that have these symbols."""
    if debug.unread:
        return debug
    signatures = {}
    faults: list[Problem] = []
    with collected(faults):
        for unit in Dwarf(sections_of(data)).units:
            if unit.first_entry == unit.end:
                continue
            fields_by_struct: dict[tuple[object, int], dict[str, ValueKind]] = {}
            for symbol, function in functions_in(unit, symbols):
                if parameters := tuple(_described(each, fields_by_struct) for each in parameters_of(function)):
                    signatures[symbol] = parameters
            unit.forget_outline()
    return debug._replace(signatures=signatures, unread=str(faults[0]) if faults else None)


def _described(parameter: Entry, fields_by_struct: dict[tuple[object, int], dict[str, ValueKind]]) -> DebugParam:
    name = parameter.string(codes.AT_NAME)
    type = _type_of(parameter)
    if type is None or type.tag not in codes.STRUCT_TAGS:
        return DebugParam(name, _kind(type), {})
    key = (type.unit, type.offset)
    if key not in fields_by_struct:
        members = islice(_members(type, prefix="", depth=0), _MOST_MEMBERS)
        fields_by_struct[key] = {path: kind for path, kind in members if kind}
    return DebugParam(name, None, fields_by_struct[key])


def _members(struct: Entry, prefix: str, depth: int) -> Iterator[tuple[str, ValueKind | None]]:
    """Each member, nested ones included, under the name that `DebugType.fields` gives it."""
    if depth >= _MAX_DEPTH:
        return
    for member in struct.children():
        if member.tag not in (codes.TAG_MEMBER, codes.TAG_INHERITANCE):
            continue
        if not member.has(codes.AT_DATA_MEMBER_LOCATION):
            continue
        name = member.string(codes.AT_NAME) or ""
        type = _type_of(member)
        yield prefix + name, _kind(type)
        if type is not None and type.tag in codes.STRUCT_TAGS:
            yield from _members(type, f"{prefix}{name}." if name else prefix, depth + 1)


def _type_of(entry: Entry) -> Entry | None:
    type, _ = resolved(entry.target(codes.AT_TYPE))
    return type


def _kind(type: Entry | None) -> ValueKind | None:
    if type is None:
        return None
    if type.tag in _POINTER_TAGS:
        return "pointer"
    if type.tag == _TAG_ENUMERATION_TYPE:
        return "integer"
    if type.tag == _TAG_BASE_TYPE:
        return _KINDS_BY_ENCODING.get(type.number(codes.AT_ENCODING))
    return None
