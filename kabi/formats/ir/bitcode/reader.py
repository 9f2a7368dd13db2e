"""A module from LLVM bitcode. Bodies and initializers are read when someone asks for them."""

from functools import partial
from struct import Struct

from kabi.formats.cursor import starts_with, take, text, unpack
from kabi.formats.ir import WRAPPER_MAGIC
from kabi.formats.ir.bitcode import codes
from kabi.formats.ir.bitcode.attributes import FIRST_PARAMETER_SLOT, FUNCTION_SLOT, Attributes, read_attribute_groups
from kabi.formats.ir.bitcode.bitstream import Block, Record, characters, top_level, well_formed
from kabi.formats.ir.bitcode.function import read_body
from kabi.formats.ir.bitcode.metadata import Node, read_named_metadata
from kabi.formats.ir.bitcode.type_table import read_types
from kabi.formats.ir.bitcode.values import Values
from kabi.formats.ir.module import Function, Module, Parameter, Value, Variable, without_casts
from kabi.formats.ir.types import POINTER, DataLayout, Type
from kabi.model.errors import Damaged

# The offset and the size of the bitcode.
_WRAPPER = Struct("<8xII")
_GLOBALS = (codes.MODULE_VARIABLE, codes.MODULE_FUNCTION, codes.MODULE_ALIAS, codes.MODULE_IFUNC)
_KERNEL_CONVENTIONS = (codes.CONVENTION_PTX_KERNEL, codes.CONVENTION_SPIR_KERNEL, codes.CONVENTION_AMDGPU_KERNEL)
_IS_CONSTANT = 0x1


def read(data: memoryview) -> Module:
    """The first module in the bitcode, which may be wrapped."""
    if starts_with(data, WRAPPER_MAGIC):
        offset, size = unpack(_WRAPPER, data, 0, "the bitcode wrapper")
        data = take(data, offset, size, "the wrapped bitcode")
    blocks: dict[int, Block] = {}
    for block in top_level(data):
        blocks.setdefault(block.id, block)
    if codes.BLOCK_MODULE not in blocks or codes.BLOCK_STRING_TABLE not in blocks:
        raise Damaged("truncated or damaged bitcode: it has no module, or no string table")
    with well_formed(blocks[codes.BLOCK_MODULE]):
        string_table = next(blocks[codes.BLOCK_STRING_TABLE].records())
        module = _Reader(blocks[codes.BLOCK_MODULE], names=string_table.blob or data[:0]).read()
        if not module.producers and codes.BLOCK_IDENTIFICATION in blocks:
            writer = next(blocks[codes.BLOCK_IDENTIFICATION].records())
            module.producers = [characters(writer.fields)]
    return module


class _Reader:
    """Fills in a Module from the items of its block.

    A record that may lack an initializer, a section or attributes counts them from 1, and gives 0 for none.
    """

    def __init__(self, block: Block, names: memoryview) -> None:
        self.block = block
        self.names = names
        self.module = Module()
        self.values = Values()
        self.sections: list[str] = []
        self.attribute_groups: dict[int, Attributes] = {}
        self.attribute_lists: list[list[int]] = []
        # Bodies come in the order of the functions that have one.
        self.awaiting_body: list[Function] = []
        self.bodies: list[Block] = []

    def read(self) -> Module:
        for item in self.block:
            if isinstance(item, Block):
                self._add_block(item)
            else:
                self._add_record(item)
        for function, body in zip(self.awaiting_body, self.bodies, strict=True):
            function.body = partial(read_body, body, self.values, function.parameters)
        return self.module

    def _add_block(self, block: Block) -> None:
        match block.id:
            case codes.BLOCK_TYPES:
                self.values.types = read_types(block)
            case codes.BLOCK_ATTRIBUTE_GROUPS:
                self.attribute_groups = read_attribute_groups(block)
            case codes.BLOCK_ATTRIBUTE_LISTS:
                self.attribute_lists = [record.fields for record in block.records()]
            case codes.BLOCK_CONSTANTS:
                self.values.add_constants(block)
            case codes.BLOCK_METADATA:
                named = read_named_metadata(block)
                self._add_producers(named.get("llvm.ident", []))
                self._mark_kernels(named.get("nvvm.annotations", []))
            case codes.BLOCK_FUNCTION:
                self.bodies.append(block)

    def _add_record(self, record: Record) -> None:
        if record.code == codes.MODULE_TRIPLE:
            self.module.triple = characters(record.fields)
        elif record.code == codes.MODULE_DATA_LAYOUT:
            self.module.layout = DataLayout(characters(record.fields))
        elif record.code == codes.MODULE_SECTION_NAME:
            self.sections.append(characters(record.fields))
        elif record.code in _GLOBALS:
            self._add_global(record)

    def _add_global(self, record: Record) -> None:
        name_offset, name_size, *fields = record.fields
        name = text(take(self.names, name_offset, name_size, "a name")) or f"#{len(self.values.table)}"
        self.values.table.append(Value(POINTER, "global", name))
        if record.code == codes.MODULE_VARIABLE:
            self._add_variable(name, fields)
        elif record.code == codes.MODULE_FUNCTION:
            self._add_function(name, fields)

    def _add_variable(self, name: str, fields: list[int]) -> None:
        type_id, flags, initializer, _linkage, _alignment, section, *_ = fields
        self.module.variables[name] = Variable(
            name,
            self.values.types[type_id],
            constant=bool(flags & _IS_CONSTANT),
            section=self.sections[section - 1] if section else None,
            initializer=partial(self._constant, initializer - 1) if initializer else None,
        )

    def _constant(self, index: int) -> Value:
        with well_formed(self.block):
            return self.values.get(index)

    def _add_function(self, name: str, fields: list[int]) -> None:
        type_id, convention, is_declaration, _linkage, attribute_list, *_ = fields
        attributes = self._attributes_by_slot(attribute_list)
        parameters = [
            self._parameter(index, type, attributes.get(FIRST_PARAMETER_SLOT + index))
            for index, type in enumerate(self.values.types[type_id].elements[1:])
        ]
        own = attributes.get(FUNCTION_SLOT)
        cpu = own.strings.get("target-cpu") if own else None
        function = Function(name, parameters, is_kernel=convention in _KERNEL_CONVENTIONS, cpu=cpu, body=None)
        self.module.functions[name] = function
        if not is_declaration:
            self.awaiting_body.append(function)

    def _attributes_by_slot(self, attribute_list: int) -> dict[int, Attributes]:
        if not attribute_list:
            return {}
        groups = [self.attribute_groups[id] for id in self.attribute_lists[attribute_list - 1]]
        return {group.slot: group for group in groups}

    def _parameter(self, index: int, type: Type, attributes: Attributes | None) -> Parameter:
        # A result is named by its id, so a negative number cannot clash with one.
        name = -1 - index
        if attributes is None or attributes.passed_type is None:
            return Parameter(name, type)
        return Parameter(name, type, self.values.types[attributes.passed_type], attributes.alignment)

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
                    self.module.functions[target.data].is_kernel = True
