"""The names of a module's globals: in a string table from LLVM 5 on, and in the module's symbol table before."""

from typing import Protocol

from kabi.formats.cursor import take, text
from kabi.formats.ir.bitcode import codes
from kabi.formats.ir.bitcode.bitstream import Block
from kabi.formats.ir.bitcode.fields import characters, first, leading


class Names(Protocol):
    def split(self, value_id: int, fields: list[int]) -> tuple[str, list[int]]:
        """A global's name, which may be empty, and the other fields of its record."""


class StringTable:
    """Each record starts with the offset and the size of its name."""

    def __init__(self, block: Block) -> None:
        blobs = (record.blob for record in block.records() if record.blob is not None)
        self._strings = next(blobs, memoryview(b""))

    def split(self, value_id: int, fields: list[int]) -> tuple[str, list[int]]:
        offset, size = leading(fields, 2)
        return text(take(self._strings, offset, size, "a name")), fields[2:]


class SymbolTable:
    """Names are listed apart, by the id of their value."""

    def __init__(self, block: Block | None) -> None:
        self._names: dict[int, str] = {}
        if block is None:
            return
        for code, fields, _ in block.records():
            if code == codes.SYMBOL_VALUE:
                self._names[first(fields)] = characters(fields[1:])
            elif code == codes.SYMBOL_FUNCTION:
                # The offset of its body comes before the name.
                self._names[first(fields)] = characters(fields[2:])

    def split(self, value_id: int, fields: list[int]) -> tuple[str, list[int]]:
        return self._names.get(value_id, ""), fields
