"""A module from LLVM bitcode."""

from functools import partial
from struct import Struct

from kabi.formats.cursor import starts_with, take, text, unpack
from kabi.formats.ir import WRAPPER_MAGIC, bitstream
from kabi.formats.ir import bitcode_tables as tables
from kabi.formats.ir.bitcode_function import read_body
from kabi.formats.ir.bitcode_values import Values
from kabi.formats.ir.bitstream import Block, Record
from kabi.formats.ir.module import Function, Module, Parameter, Value, Variable, without_casts
from kabi.formats.ir.types import POINTER, DataLayout
from kabi.model.errors import KabiError

_MODULE, _ATTRIBUTE_LISTS, _ATTRIBUTE_GROUPS, _CONSTANTS, _FUNCTION = 8, 9, 10, 11, 12
_IDENTIFICATION, _METADATA, _TYPES, _STRINGS = 13, 15, 17, 23
# ptx_kernel, spir_kernel and amdgpu_kernel.
_KERNEL_CONVENTIONS = (71, 76, 91)
_WRAPPER = Struct("<8xII")


def read(data: memoryview) -> Module:
    if starts_with(data, WRAPPER_MAGIC):
        offset, size = unpack(_WRAPPER, data, 0, "the bitcode wrapper")
        data = take(data, offset, size, "the wrapped bitcode")
    blocks: dict[int, Block] = {}
    for block in bitstream.top_level(data):
        blocks.setdefault(block.id, block)
    if _MODULE not in blocks or _STRINGS not in blocks:
        raise KabiError("truncated or damaged bitcode: it has no module, or no string table")
    with tables.well_formed(blocks[_MODULE]):
        names = next(blocks[_STRINGS].records()).blob or data[:0]
        module = _Reader(blocks[_MODULE], names).read()
        if not module.producers and _IDENTIFICATION in blocks:
            module.producers = [tables.characters(next(blocks[_IDENTIFICATION].records()).fields)]
    return module


class _Reader:
    def __init__(self, block: Block, names: memoryview) -> None:
        self.block, self.names = block, names
        self.module = Module()
        self.values = Values([])
        self.sections: list[str] = []
        self.groups: dict[int, tables.Attributes] = {}
        self.attribute_lists: list[list[int]] = []
        self.awaiting_body: list[Function] = []
        self.bodies: list[Block] = []

    def read(self) -> Module:
        for item in self.block:
            self._add_block(item) if isinstance(item, Block) else self._add_record(item)
        for function, body in zip(self.awaiting_body, self.bodies, strict=True):
            function.body = partial(read_body, body, self.values, function.parameters)
        return self.module

    def _add_block(self, block: Block) -> None:
        if block.id == _TYPES:
            self.values.types = tables.read_types(block)
        elif block.id == _ATTRIBUTE_GROUPS:
            self.groups = tables.read_attribute_groups(block)
        elif block.id == _ATTRIBUTE_LISTS:
            self.attribute_lists = [record.fields for record in block.records()]
        elif block.id == _CONSTANTS:
            self.values.add_constants(block)
        elif block.id == _METADATA:
            self._add_metadata(tables.read_named_metadata(block))
        elif block.id == _FUNCTION:
            self.bodies.append(block)

    def _add_record(self, record: Record) -> None:
        code, fields, _ = record
        if code == 2:
            self.module.triple = tables.characters(fields)
        elif code == 3:
            self.module.layout = DataLayout(tables.characters(fields))
        elif code == 5:
            self.sections.append(tables.characters(fields))
        elif code in (7, 8, 14, 15):  # A variable, a function, an alias or an ifunc.
            name = text(take(self.names, fields[0], fields[1], "a name")) or f"#{len(self.values.table)}"
            self.values.table.append(Value(POINTER, "global", name))
            if code == 7:
                self._add_variable(name, *fields[2:8])
            elif code == 8:
                self._add_function(name, *fields[2:7])

    def _add_variable(self, name: str, *fields: int) -> None:
        type, flags, initializer, _, _, section = fields
        self.module.variables[name] = Variable(
            name,
            self.values.types[type],
            constant=bool(flags & 1),
            section=self.sections[section - 1] if section else None,
            initializer=partial(self._constant, initializer - 1) if initializer else None,
        )

    def _constant(self, index: int) -> Value:
        with tables.well_formed(self.block):
            return self.values.get(index)

    def _add_function(self, name: str, *fields: int) -> None:
        type, convention, is_declaration, _, attribute_list = fields
        groups = [self.groups[i] for i in self.attribute_lists[attribute_list - 1]] if attribute_list else []
        by_slot = {group.slot: group for group in groups}
        parameters = []
        for index, parameter_type in enumerate(self.values.types[type].elements[1:]):
            attributes = by_slot.get(index + 1)
            if attributes and attributes.passed_type is not None:
                passed = self.values.types[attributes.passed_type]
                parameters.append(Parameter(-1 - index, parameter_type, passed, attributes.alignment))
            else:
                parameters.append(Parameter(-1 - index, parameter_type))
        own = by_slot.get(tables.FUNCTION_SLOT)
        cpu = own.strings.get("target-cpu") if own else None
        function = Function(name, parameters, convention in _KERNEL_CONVENTIONS, cpu, None)
        self.module.functions[name] = function
        if not is_declaration:
            self.awaiting_body.append(function)

    def _add_metadata(self, named: dict[str, list[list[tables.Metadata]]]) -> None:
        self.module.producers += [
            item for node in named.get("llvm.ident", ()) for item in node if isinstance(item, str)
        ]
        for node in named.get("nvvm.annotations", ()):
            if "kernel" in node[1::2] and isinstance(node[0], int):
                target = without_casts(self.values.get(node[0]))
                if target.kind == "global" and target.data in self.module.functions:
                    self.module.functions[target.data].is_kernel = True
