"""The metadata that is attached to a function, such as !reqd_work_group_size."""

from collections.abc import Iterator

from kabi.formats.ir.bitcode import codes
from kabi.formats.ir.bitcode.bitstream import Block
from kabi.formats.ir.bitcode.fields import characters, entry, first
from kabi.formats.ir.bitcode.metadata import Metadata, read_metadata
from kabi.formats.ir.bitcode.values import Values
from kabi.formats.ir.module import Attachment, Numbered
from kabi.formats.ir.places import placed


def read_kinds(block: Block) -> dict[int, str]:
    """The name of each kind of attachment, by its id."""
    kinds = (fields for code, fields, _ in block.records() if code == codes.METADATA_KIND)
    return {first(fields): characters(fields[1:]) for fields in kinds}


def read_attachments(
    body: Block, kinds: dict[int, str], table: list[Metadata], values: Values
) -> dict[str, Attachment]:
    """By kind, the integers of each of the function's own nodes. Its metadata follows the module's while it is read."""
    module_size = len(table)
    attached = {}
    try:
        with placed(body.where):
            for block in body:
                if isinstance(block, Block) and block.id == codes.BLOCK_METADATA:
                    read_metadata(block, table)
                elif isinstance(block, Block) and block.id == codes.BLOCK_ATTACHMENTS:
                    for kind, node in _own_attachments(block):
                        if kind in kinds:
                            attached[kinds[kind]] = tuple(_integers(entry(table, node, "metadata"), table, values))
    finally:
        del table[module_size:]
    return attached


def _own_attachments(block: Block) -> Iterator[tuple[int, int]]:
    """Pairs of a kind and a node. An instruction's record has its id in front, and so an odd length."""
    for code, fields, _ in block.records():
        if code == codes.METADATA_ATTACHMENT and len(fields) % 2 == 0:
            yield from zip(fields[::2], fields[1::2], strict=True)


def _integers(node: Metadata, table: list[Metadata], values: Values) -> Iterator[Numbered]:
    for operand in _operands(node, table):
        is_pair = isinstance(operand, list) and len(operand) == 2 and all(operand)
        name, id = _operands(operand, table) if is_pair else (None, operand)
        if isinstance(id, int) and (value := values.get(id)).kind == "int":
            yield Numbered(value.data, name if isinstance(name, str) else None)


def _operands(node: Metadata, table: list[Metadata]) -> list[Metadata]:
    """Those that are not null. Each is stored as an id plus one, so that 0 can be."""
    return [entry(table, id - 1, "metadata") for id in node if id] if isinstance(node, list) else []
