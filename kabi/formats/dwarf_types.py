"""The structs that DWARF describes, and the functions that take them by value."""

import inspect
import io
from collections.abc import Iterator, Mapping
from itertools import islice
from typing import Any, NamedTuple

from elftools.dwarf.dwarfinfo import DebugSectionDescriptor, DwarfConfig, DWARFInfo
from elftools.elf.elffile import ELFFile

from kabi.formats.cursor import Cursor
from kabi.formats.dwarf import parameters_of, string_of, translated
from kabi.model.binary import DebugInfo, DebugType

_STRUCTS = ("DW_TAG_structure_type", "DW_TAG_class_type", "DW_TAG_union_type")
_SCOPES = (*_STRUCTS, "DW_TAG_namespace")
_MEMBERS = ("DW_TAG_member", "DW_TAG_inheritance")
_ALIASES = ("DW_TAG_typedef", "DW_TAG_const_type", "DW_TAG_volatile_type", "DW_TAG_restrict_type")
_DW_OP_PLUS_UCONST = 0x23
_MAX_DEPTH = 32
_MOST_FIELDS = 4096


class _Field(NamedTuple):
    name: str
    offset: int
    size: int | None


def from_elf(data: memoryview, relocate: bool) -> DebugInfo:
    """The debug information of an ELF file. Only a host's can be relocated: pyelftools knows no GPU's relocations."""
    with translated():
        file = ELFFile(io.BytesIO(data))
        return _read(file.get_dwarf_info(relocate_dwarf_sections=relocate, follow_links=False))


def from_sections(sections: Mapping[str, memoryview]) -> DebugInfo:
    """The debug information in these named sections, for a container that pyelftools does not read."""
    # DWARFInfo requires an argument for every section that it knows, and each release knows more.
    parameters = inspect.signature(DWARFInfo).parameters
    arguments: dict[str, Any] = {name: None for name in parameters if name != "config"}
    for name, data in sections.items():
        # .debug_info is passed as debug_info_sec.
        argument = f"{name[1:]}_sec"
        if argument in arguments:
            arguments[argument] = DebugSectionDescriptor(
                stream=io.BytesIO(data), name=name, global_offset=0, size=len(data), address=0
            )
    config = DwarfConfig(little_endian=True, machine_arch="x64", default_address_size=8)
    with translated():
        return _read(DWARFInfo(config, **arguments))


def _read(dwarf: Any) -> DebugInfo:
    functions: dict[str, tuple[DebugType | None, ...]] = {}
    structs: dict[str, DebugType | None] = {}
    for unit in dwarf.iter_CUs():
        for entry in unit.iter_DIEs():
            if entry.tag in _STRUCTS:
                _add_struct(structs, entry)
            elif entry.tag == "DW_TAG_subprogram":
                _add_function(functions, entry)
    return DebugInfo(functions, {name: struct for name, struct in structs.items() if struct})


def _add_struct(structs: dict[str, DebugType | None], entry: Any) -> None:
    struct = _struct(entry)
    if struct is None:
        return
    known = structs.setdefault(struct.name, struct)
    if known is not None and known.size != struct.size:
        # Two units can each have a struct of one name; then the name proves nothing.
        structs[struct.name] = None


def _add_function(functions: dict[str, tuple[DebugType | None, ...]], entry: Any) -> None:
    name = (
        string_of(entry, "DW_AT_linkage_name")
        or string_of(entry, "DW_AT_MIPS_linkage_name")
        or string_of(entry, "DW_AT_name")
    )
    if not name:
        return
    parameters = tuple(_struct(_type_of(parameter)) for parameter in parameters_of(entry))
    if parameters or name not in functions:
        functions[name] = parameters


def _type_of(entry: Any) -> Any:
    """The entry of a member's or a parameter's type, behind any typedefs and qualifiers. None if it has no type."""
    for _ in range(_MAX_DEPTH):
        if "DW_AT_type" not in entry.attributes:
            return None
        entry = entry.get_DIE_from_attribute("DW_AT_type")
        if entry is None or entry.tag not in _ALIASES:
            break
    return entry


def _size(entry: Any) -> int | None:
    if entry is None:
        return None
    size = entry.attributes.get("DW_AT_byte_size")
    return size.value if size and isinstance(size.value, int) else None


def _struct(entry: Any) -> DebugType | None:
    """The struct that an entry describes. None for any other type, and for a struct that is only declared."""
    if entry is None or entry.tag not in _STRUCTS:
        return None
    size = _size(entry)
    if size is None:
        return None
    name = _qualified_name(entry)
    fields = islice(_fields(entry, prefix="", base=0, depth=0), _MOST_FIELDS)
    return DebugType(name, size, {field.name: (field.offset, field.size) for field in fields if field is not None})


def _qualified_name(struct: Any) -> str:
    names = []
    scope = struct
    while scope is not None and scope.tag in _SCOPES:
        names.append(string_of(scope, "DW_AT_name") or "(anonymous namespace)")
        scope = scope.get_parent()
    return "::".join(reversed(names))


def _fields(struct: Any, prefix: str, base: int, depth: int) -> Iterator[_Field | None]:
    """A struct's fields, with those of nested structs and base classes.

    None marks each struct that is entered, so that a cycle without fields still counts towards the caller's limit.
    """
    if depth >= _MAX_DEPTH:
        return
    for member in struct.iter_children():
        location = member.attributes.get("DW_AT_data_member_location")
        if member.tag not in _MEMBERS or location is None:
            continue
        name = string_of(member, "DW_AT_name")
        type = _type_of(member)
        offset = _member_offset(location.value)
        if offset is None:
            continue
        if type is not None and type.tag in _STRUCTS:
            inner_prefix = f"{prefix}{name}." if name else prefix
            yield None
            yield from _fields(type, inner_prefix, base + offset, depth + 1)
        elif name:
            yield _Field(prefix + name, base + offset, _size(type))


def _member_offset(location: object) -> int | None:
    """The offset that a member's location gives, if it is a constant."""
    if isinstance(location, int):
        return location
    # DWARF 2, which nvcc writes, gives an expression.
    if isinstance(location, list) and location[:1] == [_DW_OP_PLUS_UCONST]:
        return Cursor(memoryview(bytes(location)), 1, "a member's offset").leb128()
    return None
