"""A module from LLVM bitcode. Bodies and initializers are read when someone asks for them."""

from collections.abc import Container
from functools import partial
from itertools import islice
from struct import Struct
from typing import TYPE_CHECKING

from kabi.formats.cursor import starts_with, take, unpack
from kabi.formats.ir import WRAPPER_MAGIC
from kabi.formats.ir.bitcode import codes
from kabi.formats.ir.bitcode.attachments import read_attachments, read_kinds
from kabi.formats.ir.bitcode.attributes import (
    FIRST_PARAMETER_SLOT,
    FUNCTION_SLOT,
    Attributes,
    attributes_by_slot,
    read_attribute_groups,
)
from kabi.formats.ir.bitcode.bitstream import Block, Record, top_level
from kabi.formats.ir.bitcode.fields import characters, entry, first, leading
from kabi.formats.ir.bitcode.function import TOO_OLD, read_body
from kabi.formats.ir.bitcode.metadata import Metadata, Node, read_named_metadata
from kabi.formats.ir.bitcode.names import Names, StringTable, SymbolTable
from kabi.formats.ir.bitcode.type_table import TypeTable
from kabi.formats.ir.bitcode.values import Values
from kabi.formats.ir.module import Function, Instruction, Module, Parameter, Value, Variable, without_casts
from kabi.formats.ir.places import placed
from kabi.formats.ir.types import POINTER
from kabi.model.errors import Damaged, Unsupported

if TYPE_CHECKING:
    from kabi.formats.dwarf.shapes import Declared

# The offset and the size of the bitcode.
_WRAPPER = Struct("<8xII")
_GLOBALS = (
    codes.MODULE_VARIABLE,
    codes.MODULE_FUNCTION,
    codes.MODULE_ALIAS,
    codes.MODULE_OLD_ALIAS,
    codes.MODULE_IFUNC,
)
_KERNEL_CONVENTIONS = {
    codes.CONVENTION_PTX_KERNEL: "ptx_kernel",
    codes.CONVENTION_SPIR_KERNEL: "spir_kernel",
    codes.CONVENTION_AMDGPU_KERNEL: "amdgpu_kernel",
}
# A variable's flags. Before LLVM 3.7 the second is never set, and its type is that of a pointer to it.
_IS_CONSTANT = 0x1
_HAS_OWN_TYPE = 0x2


def read(data: memoryview) -> Module:
    """The first module in the bitcode, which may be wrapped."""
    if starts_with(data, WRAPPER_MAGIC):
        offset, size = unpack(_WRAPPER, data, 0, "the bitcode wrapper")
        data = take(data, offset, size, "the wrapped bitcode")
    blocks: dict[int, Block] = {}
    for block in top_level(data):
        # A split LTO unit has a second module too, but only for its vtables.
        if block.id == codes.BLOCK_MODULE and block.id in blocks and _has_code(block):
            raise Unsupported("the bitcode holds several modules; part them with llvm-modextract")
        blocks.setdefault(block.id, block)
    if codes.BLOCK_MODULE not in blocks:
        raise Damaged("truncated or damaged bitcode: it has no module")
    with placed(blocks[codes.BLOCK_MODULE].where):
        items = list(blocks[codes.BLOCK_MODULE])
        version = _version(items)
        names = _names(version, items, blocks.get(codes.BLOCK_STRING_TABLE))
        module = _Reader(blocks[codes.BLOCK_MODULE], version, names).read(items)
        if not module.producers and codes.BLOCK_IDENTIFICATION in blocks:
            writers = islice(blocks[codes.BLOCK_IDENTIFICATION].records(), 1)
            module.producers = [characters(writer.fields) for writer in writers]
    return module


def _has_code(module: Block) -> bool:
    return any(isinstance(item, Block) and item.id == codes.BLOCK_FUNCTION for item in module)


def _version(items: list[Record | Block]) -> int:
    """The version of the module's encoding. The oldest modules give none."""
    for item in items:
        if isinstance(item, Record) and item.code == codes.MODULE_VERSION:
            return first(item.fields)
    return 0


def _names(version: int, items: list[Record | Block], string_table: Block | None) -> Names:
    """Where a module of this version keeps its names."""
    if version > codes.VERSION_STRING_TABLE:
        raise Unsupported(f"bitcode of version {version} is newer than kabi")
    if version < codes.VERSION_STRING_TABLE:
        tables = (item for item in items if isinstance(item, Block) and item.id == codes.BLOCK_SYMBOL_TABLE)
        return SymbolTable(next(tables, None))
    if string_table is None:
        raise Damaged("truncated or damaged bitcode: it has no string table")
    return StringTable(string_table)


class _Reader:
    """Fills in a Module from the items of its block.

    A record that may lack an initializer, a section or attributes counts them from 1, and gives 0 for none.
    """

    def __init__(self, block: Block, version: int, names: Names) -> None:
        self.block = block
        self.version = version
        self.names = names
        self.module = Module()
        self.values = Values()
        self.sections: list[str] = []
        self.metadata: list[Metadata] = []
        self.metadata_kinds: dict[int, str] = {}
        self.attribute_groups: dict[int, Attributes] = {}
        self.attribute_lists: list[Record] = []
        # Bodies come in the order of the functions that have one.
        self.awaiting_body: list[Function] = []
        self.bodies: list[Block] = []

    def read(self, items: list[Record | Block]) -> Module:
        for item in items:
            if isinstance(item, Block):
                self._add_block(item)
            else:
                self._add_record(item)
        if len(self.awaiting_body) != len(self.bodies):
            raise Damaged(f"damaged bitcode: {len(self.awaiting_body)} functions have {len(self.bodies)} bodies")
        for function, body in zip(self.awaiting_body, self.bodies, strict=True):
            function.body = partial(self._body, body, function.parameters)
            function.attachments = partial(read_attachments, body, self.metadata_kinds, self.metadata, self.values)
        self.module.attachment_kinds = frozenset(self.metadata_kinds.values())
        self.module.declared = self._declared
        return self.module

    def _declared(self, symbols: Container[str]) -> "dict[str, list[Declared]]":
        from kabi.formats.ir.bitcode.declared import read_declared

        # A host's copy of a region may have been inlined into any function.
        return read_declared(self.bodies, symbols, self.metadata, self.values)

    def _body(self, block: Block, parameters: list[Parameter]) -> list[list[Instruction]]:
        if self.version < codes.VERSION_RELATIVE_IDS:
            raise Unsupported(TOO_OLD)
        return read_body(block, self.values, parameters)

    def _add_block(self, block: Block) -> None:
        match block.id:
            case codes.BLOCK_TYPES:
                self.values.types = TypeTable(block.records())
            case codes.BLOCK_ATTRIBUTE_GROUPS:
                self.attribute_groups = read_attribute_groups(block)
            case codes.BLOCK_ATTRIBUTE_LISTS:
                self.attribute_lists = list(block.records())
            case codes.BLOCK_CONSTANTS:
                self.values.add_constants(block)
            case codes.BLOCK_METADATA:
                named = read_named_metadata(block, self.values.types, self.metadata)
                self._add_producers(named.get("llvm.ident", []))
                self._mark_kernels(named.get("nvvm.annotations", []))
            case codes.BLOCK_METADATA_KINDS:
                self.metadata_kinds = read_kinds(block)
            case codes.BLOCK_FUNCTION:
                self.bodies.append(block)

    def _add_record(self, record: Record) -> None:
        if record.code == codes.MODULE_TRIPLE:
            self.module.triple = characters(record.fields)
        elif record.code == codes.MODULE_DATA_LAYOUT:
            self.module.stated_layout = characters(record.fields)
        elif record.code == codes.MODULE_SECTION_NAME:
            self.sections.append(characters(record.fields))
        elif record.code in _GLOBALS:
            self._add_global(record)

    def _add_global(self, record: Record) -> None:
        value_id = len(self.values.table)
        name, fields = self.names.split(value_id, record.fields)
        name = name or f"#{value_id}"
        self.values.table.append(Value(POINTER, "global", name))
        if record.code == codes.MODULE_VARIABLE:
            self._add_variable(name, fields)
        elif record.code == codes.MODULE_FUNCTION:
            self._add_function(name, fields)

    def _add_variable(self, name: str, fields: list[int]) -> None:
        type_id, flags, initializer, _linkage, _alignment, section = leading(fields, 6)
        if not flags & _HAS_OWN_TYPE:
            type_id = self.values.types.pointee(type_id)
        self.module.variables[name] = Variable(
            name,
            self.values.types.get(type_id),
            constant=bool(flags & _IS_CONSTANT),
            section=entry(self.sections, section - 1, "section") if section else None,
            initializer=partial(self._constant, initializer - 1) if initializer else None,
        )

    def _constant(self, index: int) -> Value:
        with placed(self.block.where):
            return self.values.get(index)

    def _add_function(self, name: str, fields: list[int]) -> None:
        type_id, convention, is_declaration, _linkage, attribute_list = leading(fields, 5)
        attributes = self._attributes_by_slot(attribute_list)
        parameters = [
            self._parameter(index, parameter_type, attributes.get(FIRST_PARAMETER_SLOT + index))
            for index, parameter_type in enumerate(self.values.types.parameters(type_id))
        ]
        own = attributes.get(FUNCTION_SLOT)
        cpu = own.strings.get("target-cpu") if own else None
        function = Function(name, parameters, _KERNEL_CONVENTIONS.get(convention), cpu=cpu, body=None)
        self.module.functions[name] = function
        if not is_declaration:
            self.awaiting_body.append(function)

    def _attributes_by_slot(self, attribute_list: int) -> dict[int, Attributes]:
        if not attribute_list:
            return {}
        record = entry(self.attribute_lists, attribute_list - 1, "attribute list")
        return attributes_by_slot(record, self.attribute_groups)

    def _parameter(self, index: int, type_id: int, attributes: Attributes | None) -> Parameter:
        # A result is named by its id, so a negative number cannot clash with one.
        name = -1 - index
        types = self.values.types
        if attributes is None or not attributes.is_passed_whole:
            return Parameter(name, types.get(type_id))
        passed = types.pointee(type_id) if attributes.passed_type is None else attributes.passed_type
        return Parameter(name, types.get(type_id), types.get(passed), attributes.alignment)

    def _add_producers(self, nodes: list[Node]) -> None:
        for node in nodes:
            self.module.producers += [operand for operand in node if isinstance(operand, str)]

    def _mark_kernels(self, annotations: list[Node]) -> None:
        """Marks the functions that are annotated as kernels. Each node is a value, then keys with their values."""
        for node in annotations:
            keys = node[1::2]
            if "kernel" in keys and isinstance(node[0], int):
                target = without_casts(self.values.get(node[0]))
                if target.kind == "global" and target.data in self.module.functions:
                    self.module.functions[target.data].convention = "ptx_kernel"
