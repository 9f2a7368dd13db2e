"""The structs that DWARF describes, and the functions that take them by value."""

import inspect
import io
from collections.abc import Iterator, Mapping
from itertools import islice
from typing import Any

from elftools.dwarf.dwarfinfo import DebugSectionDescriptor, DwarfConfig, DWARFInfo
from elftools.elf.elffile import ELFFile

from kabi.formats.cursor import Cursor
from kabi.formats.dwarf import string_of, translated
from kabi.model.binary import DebugInfo, DebugType

_STRUCTS = ("DW_TAG_structure_type", "DW_TAG_class_type", "DW_TAG_union_type")
_ALIASES = ("DW_TAG_typedef", "DW_TAG_const_type", "DW_TAG_volatile_type", "DW_TAG_restrict_type")
_PLUS_CONSTANT = 0x23
_MAX_DEPTH, _MOST_FIELDS = 32, 4096


def from_elf(data: memoryview, relocate: bool) -> DebugInfo:
    """pyelftools knows no GPU's relocations."""
    with translated():
        return _read(ELFFile(io.BytesIO(data)).get_dwarf_info(relocate_dwarf_sections=relocate, follow_links=False))


def from_sections(sections: Mapping[str, memoryview]) -> DebugInfo:
    """For a container that pyelftools does not read."""
    arguments: dict[str, Any] = dict.fromkeys(list(inspect.signature(DWARFInfo).parameters)[1:])
    for name, data in sections.items():
        if f"{name[1:]}_sec" in arguments:
            arguments[f"{name[1:]}_sec"] = DebugSectionDescriptor(io.BytesIO(data), name, 0, len(data), 0)
    with translated():
        return _read(DWARFInfo(DwarfConfig(True, "x64", 8), **arguments))


def _read(dwarf: Any) -> DebugInfo:
    functions: dict[str, tuple[DebugType | None, ...]] = {}
    structs: dict[str, DebugType | None] = {}
    for entry in (entry for unit in dwarf.iter_CUs() for entry in unit.iter_DIEs()):
        if entry.tag in _STRUCTS and (struct := _struct(entry)):
            # Two units can each have a struct of one name; then the name proves nothing.
            known = structs.setdefault(struct.name, struct)
            structs[struct.name] = known if known and known.size == struct.size else None
        elif entry.tag == "DW_TAG_subprogram":
            names = (string_of(entry, f"DW_AT_{key}") for key in ("linkage_name", "MIPS_linkage_name", "name"))
            if name := next(filter(None, names), None):
                children = (child for child in entry.iter_children() if child.tag == "DW_TAG_formal_parameter")
                functions[name] = tuple(_struct(_type_of(child)) for child in children) or functions.get(name, ())
    return DebugInfo(functions, {name: struct for name, struct in structs.items() if struct})


def _type_of(entry: Any) -> Any:
    for _ in range(_MAX_DEPTH):
        entry = entry.get_DIE_from_attribute("DW_AT_type") if "DW_AT_type" in entry.attributes else None
        if entry is None or entry.tag not in _ALIASES:
            break
    return entry


def _size(entry: Any) -> int | None:
    size = entry.attributes.get("DW_AT_byte_size") if entry is not None else None
    return size.value if size and isinstance(size.value, int) else None


def _struct(entry: Any) -> DebugType | None:
    if entry is None or entry.tag not in _STRUCTS or (size := _size(entry)) is None:
        return None
    names, scope = [], entry
    while scope is not None and scope.tag in (*_STRUCTS, "DW_TAG_namespace"):
        names.append(string_of(scope, "DW_AT_name") or "(anonymous namespace)")
        scope = scope.get_parent()
    fields = islice(_fields(entry, "", 0, 0), _MOST_FIELDS)
    return DebugType("::".join(reversed(names)), size, dict(filter(None, fields)))


def _fields(struct: Any, prefix: str, base: int, depth: int) -> Iterator[tuple[str, tuple[int, int | None]] | None]:
    """Those of nested structs and of base classes too. None marks each of these, so that a cycle is counted."""
    for member in struct.iter_children() if depth < _MAX_DEPTH else ():
        location = member.attributes.get("DW_AT_data_member_location")
        if member.tag not in ("DW_TAG_member", "DW_TAG_inheritance") or location is None:
            continue
        offset, name, type = location.value, string_of(member, "DW_AT_name"), _type_of(member)
        if not isinstance(offset, int):
            # DWARF 2, which nvcc writes, gives an expression.
            if not isinstance(offset, list) or offset[:1] != [_PLUS_CONSTANT]:
                continue
            offset = Cursor(memoryview(bytes(offset)), 1, "a member's offset").leb128()
        if type is not None and type.tag in _STRUCTS:
            yield None
            yield from _fields(type, f"{prefix}{name}." if name else prefix, base + offset, depth + 1)
        elif name:
            yield prefix + name, (base + offset, _size(type))
