"""The named metadata of a bitcode module, such as llvm.ident."""

from collections.abc import Iterator
from typing import NamedTuple

from kabi.formats.cursor import take, text
from kabi.formats.ir.bitcode import codes
from kabi.formats.ir.bitcode.bitstream import Bits, Block
from kabi.formats.ir.bitcode.fields import characters, entry, leading
from kabi.formats.ir.bitcode.type_table import TypeTable


class _OldNode(NamedTuple):
    """A node from before LLVM 3.6, whose operands are each a type and an id."""

    fields: list[int]


class DebugNode(NamedTuple):
    """A record of debug information about a function, a variable or a type."""

    code: int
    fields: list[int]


# A string, the id of a value, or a node's operands. None is anything else.
Metadata = str | int | list[int] | _OldNode | DebugNode | None
Node = list[Metadata]

_DEFINE_NO_ID = (
    codes.METADATA_KIND,
    codes.METADATA_GLOBAL_ATTACHMENT,
    codes.METADATA_INDEX_OFFSET,
    codes.METADATA_INDEX,
)
_DEBUG_NODES = (
    codes.METADATA_SUBRANGE,
    codes.METADATA_BASIC_TYPE,
    codes.METADATA_DERIVED_TYPE,
    codes.METADATA_COMPOSITE,
    codes.METADATA_SUBPROGRAM,
    codes.METADATA_LOCAL_VARIABLE,
)
_STRING_LENGTH_WIDTH = 6


def read_named_metadata(block: Block, types: TypeTable, table: list[Metadata]) -> dict[str, list[Node]]:
    """For each name, the operands of each of its nodes. The block's metadata is added to the table."""
    return {name: _nodes(table, ids, types) for name, ids in read_metadata(block, table).items()}


def read_metadata(block: Block, table: list[Metadata]) -> dict[str, list[int]]:
    """Adds the block's metadata to the table, and gives the ids of each name's nodes."""
    named: dict[str, list[int]] = {}
    name = ""
    for code, fields, blob in block.records():
        if code == codes.METADATA_STRINGS and blob is not None:
            count, offset = leading(fields, 2)
            table += _strings(blob, count, offset)
        elif code == codes.METADATA_OLD_STRING:
            table.append(characters(fields))
        elif code == codes.METADATA_OLD_NODE:
            table.append(_OldNode(fields))
        elif code == codes.METADATA_NAME:
            name = characters(fields)
        elif code == codes.METADATA_NAMED_NODE:
            named[name] = fields
        elif code == codes.METADATA_VALUE:
            _type_id, value_id = leading(fields, 2)
            table.append(value_id)
        elif code in (codes.METADATA_NODE, codes.METADATA_DISTINCT_NODE):
            table.append(fields)
        elif code in _DEBUG_NODES:
            table.append(DebugNode(code, fields))
        elif code not in _DEFINE_NO_ID:
            table.append(None)
    return named


def _nodes(table: list[Metadata], ids: list[int], types: TypeTable) -> list[Node]:
    nodes = []
    for id in ids:
        operands = entry(table, id, "metadata")
        if isinstance(operands, list):
            # An operand is an id plus one, so that 0 can be null.
            nodes.append([entry(table, operand - 1, "metadata") if operand else None for operand in operands])
        elif isinstance(operands, _OldNode):
            nodes.append(list(_old_operands(table, operands.fields, types)))
    return nodes


def _old_operands(table: list[Metadata], fields: list[int], types: TypeTable) -> Iterator[Metadata]:
    for type_id, id in zip(fields[::2], fields[1::2], strict=False):
        match types.get(type_id).kind:
            case "void":
                yield None
            case "opaque":
                yield entry(table, id, "metadata")
            case _:
                yield id


def _strings(blob: memoryview, count: int, offset: int) -> Iterator[str]:
    """The strings in a blob that holds their lengths and then, from the offset, their characters."""
    lengths = Bits(blob, 0, min(offset, len(blob)))
    for _ in range(count):
        string = take(blob, offset, lengths.vbr(_STRING_LENGTH_WIDTH), "a metadata string")
        offset += len(string)
        yield text(string)
