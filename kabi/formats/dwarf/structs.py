"""The name, size and fields of a struct."""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from kabi.formats.dwarf import codes
from kabi.formats.dwarf.forms import Meaning, leb128
from kabi.formats.dwarf.units import Entry, Unit
from kabi.model.binary import DebugType

UNNAMED = "(unnamed)"
_SCOPES = codes.STRUCT_TAGS | {codes.TAG_NAMESPACE}
_MEMBERS = (codes.TAG_MEMBER, codes.TAG_INHERITANCE)
_MAX_DEPTH = 32
_MOST_FIELDS = 4096


class _Field(NamedTuple):
    name: str
    offset: int
    size: int | None


class _Member(NamedTuple):
    name: str | None
    offset: int
    type: Entry | None


class Structs:
    """Describes the structs of one unit, each of them once."""

    def __init__(self, *, with_bit_fields: bool = True) -> None:
        self._with_bit_fields = with_bit_fields
        self._described: dict[tuple[Unit, int], DebugType | None] = {}
        self._members: dict[tuple[Unit, int], list[_Member]] = {}

    def behind(self, entry: Entry | None) -> DebugType | None:
        """The struct that a type is, behind any aliases. None for another type, and for one that is only declared."""
        if entry is None:
            return None
        key = (entry.unit, entry.offset)
        if key not in self._described:
            self._described[key] = self._describe(entry)
        return self._described[key]

    def _describe(self, entry: Entry) -> DebugType | None:
        struct, typedef = resolved(entry)
        if struct is None or struct.tag not in codes.STRUCT_TAGS:
            return None
        size = struct.number(codes.AT_BYTE_SIZE)
        if size is None:
            return None
        # As in C++, a struct without a name takes that of its typedef.
        namer = typedef if typedef and not _declaration(struct).has(codes.AT_NAME) else struct
        found = islice(self._fields(struct, prefix="", base=0, depth=0), _MOST_FIELDS)
        fields = {field.name: (field.offset, field.size) for field in found if field is not None}
        return DebugType(qualified_name(namer), size, fields, is_named=_declaration(namer).has(codes.AT_NAME))

    def _fields(self, struct: Entry, prefix: str, base: int, depth: int) -> Iterator[_Field | None]:
        """A struct's fields, with those of nested structs and base classes.

        None marks each member that is no field, so that a cycle of those still counts towards the caller's limit.
        """
        if depth >= _MAX_DEPTH:
            return
        key = (struct.unit, struct.offset)
        if key not in self._members:
            self._members[key] = list(_members(struct, self._with_bit_fields))
        for name, offset, type in self._members[key]:
            if type is not None and type.tag in codes.STRUCT_TAGS:
                inner_prefix = f"{prefix}{name}." if name else prefix
                yield None
                yield from self._fields(type, inner_prefix, base + offset, depth + 1)
            elif name:
                size = type.number(codes.AT_BYTE_SIZE) if type else None
                yield _Field(prefix + name, base + offset, size)
            else:
                yield None


def resolved(entry: Entry | None) -> tuple[Entry | None, Entry | None]:
    """The type behind any typedefs, qualifiers and signatures, and the last typedef on the way."""
    typedef = None
    for _ in range(_MAX_DEPTH):
        if entry is None:
            break
        if entry.tag == codes.TAG_TYPEDEF:
            typedef = entry
        if entry.tag in codes.ALIAS_TAGS:
            entry = entry.target(codes.AT_TYPE)
        elif entry.has(codes.AT_SIGNATURE):
            entry = entry.target(codes.AT_SIGNATURE)
        else:
            break
    return entry, typedef


def own_name(entry: Entry) -> str:
    """The name of a struct, a typedef or a namespace, without those around it."""
    if name := entry.string(codes.AT_NAME):
        return name
    if entry.tag == codes.TAG_NAMESPACE:
        return "(anonymous namespace)"
    # A stub that stands for a type unit's struct may leave the name to that.
    definition = entry.target(codes.AT_SIGNATURE) or entry
    if name := _declaration(definition).string(codes.AT_NAME):
        return name
    line = entry.number(codes.AT_DECL_LINE)
    if entry.tag == codes.TAG_CLASS_TYPE and line:
        # This is how clang describes a lambda.
        return f"(unnamed class at line {line})"
    return UNNAMED


def qualified_name(entry: Entry) -> str:
    names = [own_name(entry)]
    scope = _declaration(entry).parent()
    while scope is not None and scope.tag in _SCOPES and len(names) < _MAX_DEPTH:
        names.append(own_name(scope))
        scope = _declaration(scope).parent()
    return "::".join(reversed(names))


def _declaration(entry: Entry) -> Entry:
    """The entry that stands in the type's scope: GCC may define a struct outside it."""
    declaration = entry.target(codes.AT_SPECIFICATION)
    return declaration if declaration and declaration.tag in _SCOPES else entry


def _members(struct: Entry, with_bit_fields: bool) -> Iterator[_Member]:
    for member in struct.children():
        if member.has(codes.AT_BIT_SIZE) and not with_bit_fields:
            continue
        offset = _member_offset(member) if member.tag in _MEMBERS else None
        if offset is not None:
            type, _ = resolved(member.target(codes.AT_TYPE))
            yield _Member(member.string(codes.AT_NAME), offset, type)


def _member_offset(member: Entry) -> int | None:
    """The offset that a member's location gives, if it is a constant."""
    match member.value(codes.AT_DATA_MEMBER_LOCATION):
        case Meaning.NUMBER, int(offset):
            return offset
        # DWARF 2, which nvcc writes, gives an expression.
        case Meaning.BYTES, bytes(expression) if expression and expression[0] == codes.OP_PLUS_UCONST:
            return leb128(expression, 1)[0]
    return None
