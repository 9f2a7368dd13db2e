"""The type, attribute and metadata tables of a bitcode module."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from kabi.formats.cursor import at, take, text
from kabi.formats.ir.bitstream import Bits, Block
from kabi.formats.ir.types import OPAQUE, VOID, Type
from kabi.model.errors import KabiError

_FLOAT_BITS = {3: 32, 4: 64, 10: 16, 13: 80, 14: 128, 15: 128, 23: 16}
_ALIGN, _BYVAL, _BYREF = 1, 3, 69
FUNCTION_SLOT = 0xFFFFFFFF


@contextmanager
def well_formed(block: Block) -> Iterator[None]:
    """Records index each other freely, so the check that an index exists is made here, once."""
    try:
        yield
    except (IndexError, KeyError, StopIteration, ValueError):
        message = "damaged bitcode: a record is too short, or refers to something that does not exist"
        raise KabiError(message, at(block.start)) from None


def characters(fields: list[int]) -> str:
    return text(bytes(fields))


def read_types(block: Block) -> list[Type]:
    types: list[Type] = []
    for code, fields, _ in block.records():
        match code:
            case 1 | 19:  # The table's length, and a struct's name.
                continue
            case 2:
                types.append(VOID)
            case 7 | 27:
                types.append(Type("int", fields[0]))
            case 8 | 25:
                types.append(Type("pointer", address_space=fields[-1]))
            case 11 | 12:
                kind = "array" if code == 11 else "vector"
                types.append(Type(kind, count=fields[0], elements=(types[fields[1]],)))  # type: ignore[arg-type]
            case 18 | 20:
                types.append(Type("struct", elements=tuple(types[i] for i in fields[1:]), packed=bool(fields[0])))
            case 21:
                types.append(Type("function", elements=tuple(types[i] for i in fields[1:])))
            case _:
                types.append(Type("float", _FLOAT_BITS[code]) if code in _FLOAT_BITS else OPAQUE)
    return types


@dataclass
class Attributes:
    """Those of one parameter (slots from 1), or of the function itself."""

    slot: int
    passed_type: int | None = None
    alignment: int | None = None
    strings: dict[str, str] = field(default_factory=dict)


def read_attribute_groups(block: Block) -> dict[int, Attributes]:
    return {fields[0]: _attributes(fields[1], iter(fields[2:])) for _, fields, _ in block.records()}


def _attributes(slot: int, fields: Iterator[int]) -> Attributes:
    found = Attributes(slot)

    def string() -> str:
        return characters(list(iter(fields.__next__, 0)))

    for form in fields:
        if form in (3, 4):
            name = string()
            found.strings[name] = string() if form == 4 else ""
            continue
        key = next(fields)
        if form in (1, 6):
            value = next(fields)
            if key == _ALIGN:
                found.alignment = value
            elif key in (_BYVAL, _BYREF):
                found.passed_type = value
        elif form in (7, 8):
            _skip_ranges(fields, count=next(fields) if form == 8 else 1)
        elif form not in (0, 5):
            raise KabiError(f"bitcode attributes of form {form} are newer than kabi")
    return found


def _skip_ranges(fields: Iterator[int], count: int) -> None:
    wide = next(fields) > 64
    for _ in range(count):
        for _ in range(sum(divmod(next(fields), 1 << 32)) if wide else 2):
            next(fields)


# A string, the id of a value, or a node's operands.
Metadata = str | int | list[int] | None


def read_named_metadata(block: Block) -> dict[str, list[list[Metadata]]]:
    """For each name, such as llvm.ident, the operands of each of its nodes."""
    table: list[Metadata] = []
    named: dict[str, list[int]] = {}
    name = ""
    for code, fields, blob in block.records():
        if code == 35 and blob is not None:
            table += _strings(blob, *fields)
        elif code == 4:
            name = characters(fields)
        elif code == 10:
            named[name] = fields
        elif code not in (6, 36, 38, 39):  # Kinds, attachments and the index define no id.
            table.append(fields[1] if code == 2 else fields if code in (3, 5) else None)
    nodes = {name: (table[index] for index in indices) for name, indices in named.items()}
    return {
        name: [[table[i - 1] if i else None for i in node] for node in group if isinstance(node, list)]
        for name, group in nodes.items()
    }


def _strings(blob: memoryview, count: int, offset: int) -> Iterator[str]:
    lengths = Bits(blob, 0, min(offset, len(blob)))
    for _ in range(count):
        string = take(blob, offset, lengths.vbr(6), "a metadata string")
        offset += len(string)
        yield text(string)
