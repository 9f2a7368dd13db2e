"""The name and shape of each parameter of some functions, from the debug metadata of bitcode."""

from collections import defaultdict
from collections.abc import Container, Iterable

from kabi.formats.dwarf.codes import TAG_ARRAY_TYPE
from kabi.formats.dwarf.shapes import Declared, TypeRecord, shape_of
from kabi.formats.ir.bitcode import codes
from kabi.formats.ir.bitcode.bitstream import Block
from kabi.formats.ir.bitcode.fields import entry, leading
from kabi.formats.ir.bitcode.metadata import DebugNode, Metadata, read_metadata
from kabi.formats.ir.bitcode.values import Values
from kabi.formats.ir.places import placed

# From LLVM 21, this bit of a type's first field says that its size is metadata, and no longer a number.
_SIZE_IS_METADATA = {codes.METADATA_BASIC_TYPE: 0x2, codes.METADATA_DERIVED_TYPE: 0x2, codes.METADATA_COMPOSITE: 0x4}


def read_declared(
    bodies: Iterable[Block], symbols: Container[str], table: list[Metadata], values: Values
) -> dict[str, list[Declared]]:
    """The parameters of each wanted function that has any. A body holds the metadata that no other uses."""
    nodes = _Nodes(table, values, symbols)
    nodes.add_parameters(0)
    module_size = len(table)
    for body in bodies:
        try:
            with placed(body.where):
                _read_own_metadata(body, table)
                nodes.add_parameters(module_size)
        finally:
            del table[module_size:]
    return {function: [found[place] for place in sorted(found)] for function, found in nodes.by_function.items()}


def _read_own_metadata(body: Block, table: list[Metadata]) -> None:
    """The blocks of constants and metadata come first, so the instructions need not be gone through."""
    for item in body:
        if isinstance(item, Block) and item.id == codes.BLOCK_METADATA:
            read_metadata(item, table)
        elif not isinstance(item, Block) and item.code != codes.BODY_BLOCK_COUNT:
            return


class _Nodes:
    """Reads a table of metadata. A field refers to a node by its id plus one, so that 0 can be null."""

    def __init__(self, table: list[Metadata], values: Values, symbols: Container[str]) -> None:
        self._table = table
        self._values = values
        self._symbols = symbols
        self.by_function: dict[str, dict[int, Declared]] = defaultdict(dict)

    def add_parameters(self, start: int) -> None:
        for node in self._table[start:]:
            if not isinstance(node, DebugNode) or node.code != codes.METADATA_LOCAL_VARIABLE:
                continue
            _flags, scope, name, _file, _line, type, place = leading(node.fields, 7)
            function = self._function_name(scope) if place else None
            if function and function in self._symbols:
                self.by_function[function][place] = Declared(self._string(name), shape_of(type, self._type))

    def _at(self, reference: int) -> Metadata:
        return entry(self._table, reference - 1, "metadata") if reference else None

    def _string(self, reference: int) -> str | None:
        string = self._at(reference)
        return string if isinstance(string, str) else None

    def _integer(self, reference: int) -> int | None:
        id = self._at(reference)
        if not isinstance(id, int) or id >= len(self._values.table):
            return None
        value = self._values.get(id)
        return int(value.data) if value.kind == "int" else None

    def _function_name(self, reference: int) -> str | None:
        node = self._at(reference)
        if not isinstance(node, DebugNode) or node.code != codes.METADATA_SUBPROGRAM:
            return None
        _flags, _scope, name = leading(node.fields, 3)
        return self._string(name)

    def _type(self, reference: int) -> TypeRecord[int] | None:
        node = self._at(reference)
        if not isinstance(node, DebugNode) or node.code not in _SIZE_IS_METADATA:
            return None
        base = encoding = None
        counts = []
        if node.code == codes.METADATA_BASIC_TYPE:
            flags, tag, _name, size, _alignment, encoding = leading(node.fields, 6)
        else:
            flags, tag, _name, _file, _line, _scope, base, size, _, _, _, elements = leading(node.fields, 12)
            if tag == TAG_ARRAY_TYPE:
                counts = self._counts(elements)
        bits = self._integer(size) if flags & _SIZE_IS_METADATA[node.code] else size
        return TypeRecord(tag, (bits or 0) // 8 or None, base, counts, encoding)

    def _counts(self, reference: int) -> list[int | None]:
        ranges = self._at(reference)
        return list(map(self._count, ranges)) if isinstance(ranges, list) else []

    def _count(self, reference: int) -> int | None:
        node = self._at(reference)
        if not isinstance(node, DebugNode) or node.code != codes.METADATA_SUBRANGE:
            return None
        _flags, count = leading(node.fields, 2)
        return self._integer(count)
