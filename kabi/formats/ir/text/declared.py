"""The name and shape of each parameter of some functions, from the debug metadata of IR text."""

import re
from collections import defaultdict
from collections.abc import Container

from kabi.formats.dwarf import codes
from kabi.formats.dwarf.shapes import Declared, TypeRecord, shape_of
from kabi.formats.ir.text.tokens import name_of

_NODE = re.compile(r"^(?P<id>!\d+) = (?:distinct )?!(?P<kind>\w*)[({](?P<fields>.*)", re.M)
_FIELD = re.compile(r'\b(\w+): ("[^"]*"|[^,)]+)')
_NUMBER = re.compile(r"\d{1,20}")
_TAGS = {
    "DW_TAG_array_type": codes.TAG_ARRAY_TYPE,
    "DW_TAG_const_type": codes.TAG_CONST_TYPE,
    "DW_TAG_pointer_type": codes.TAG_POINTER_TYPE,
    "DW_TAG_reference_type": codes.TAG_REFERENCE_TYPE,
    "DW_TAG_restrict_type": codes.TAG_RESTRICT_TYPE,
    "DW_TAG_rvalue_reference_type": codes.TAG_RVALUE_REFERENCE_TYPE,
    "DW_TAG_structure_type": codes.TAG_STRUCTURE_TYPE,
    "DW_TAG_typedef": codes.TAG_TYPEDEF,
    "DW_TAG_volatile_type": codes.TAG_VOLATILE_TYPE,
}
_TYPE_KINDS = ("DIBasicType", "DIDerivedType", "DICompositeType")


def read_declared(source: str, symbols: Container[str]) -> dict[str, list[Declared]]:
    """The parameters of each wanted function that has any."""
    nodes = _Nodes(source)
    by_function: dict[str, dict[int, Declared]] = defaultdict(dict)
    for id in nodes.of_kind("DILocalVariable"):
        variable = nodes.fields(id)
        place = _number(variable, "arg")
        function = _name(nodes.fields(variable.get("scope"))) if place else None
        if place and function and function in symbols:
            by_function[function][place] = Declared(_name(variable), shape_of(variable.get("type"), nodes.type))
    return {function: [found[place] for place in sorted(found)] for function, found in by_function.items()}


class _Nodes:
    """A module's numbered metadata."""

    def __init__(self, source: str) -> None:
        self._by_id = {node["id"]: node for node in _NODE.finditer(source)}

    def of_kind(self, kind: str) -> list[str]:
        return [id for id, node in self._by_id.items() if node["kind"] == kind]

    def fields(self, id: str | None) -> dict[str, str]:
        return dict(_FIELD.findall(self._text(id)))

    def type(self, id: str) -> TypeRecord[str] | None:
        if id not in self._by_id or self._by_id[id]["kind"] not in _TYPE_KINDS:
            return None
        fields = self.fields(id)
        # No other tag has a meaning of its own for a shape.
        tag = _TAGS.get(fields.get("tag", ""), codes.TAG_BASE_TYPE)
        counts = []
        if tag == codes.TAG_ARRAY_TYPE:
            ranges = re.findall(r"!\d+", self._text(fields.get("elements")))
            counts = [_number(self.fields(each), "count") for each in ranges]
        bits = _number(fields, "size") or 0
        encoding = codes.ENCODING_UNSIGNED if fields.get("encoding") == "DW_ATE_unsigned" else None
        return TypeRecord(tag, bits // 8 or None, fields.get("baseType"), counts, encoding)

    def _text(self, id: str | None) -> str:
        return self._by_id[id]["fields"] if id in self._by_id else ""


def _number(fields: dict[str, str], key: str) -> int | None:
    digits = _NUMBER.fullmatch(fields.get(key, ""))
    return int(digits[0]) if digits else None


def _name(fields: dict[str, str]) -> str | None:
    return name_of(fields["name"]) if "name" in fields else None
