"""A zebin kernel's parameters and hidden arguments, from the pieces in which the driver lays them out."""

import re
from collections import defaultdict
from operator import attrgetter
from typing import NamedTuple

from kabi.formats.ze_info import Record
from kabi.model.binary import Hidden, Param
from kabi.model.errors import Damaged
from kabi.model.wording import counted

# The parameters as the source declares them, without offsets.
Signature = tuple[Param, ...]

_BY_VALUE = "arg_byvalue"
_BY_POINTER = "arg_bypointer"
# Where a buffer that is reached through a binding table has its address.
_BUFFER_ADDRESS = "buffer_address"
# kabi's name for the slot in which the driver says where it keeps the state of a buffer, an image or a sampler.
_BINDLESS = "bindless_offset"
_HANDLE_SPACES = ("image", "sampler")
_HANDLE_TYPE = re.compile(r"image[123]d\w*_t|sampler_t")
_TYPE_AND_SIZE = re.compile(r"(.*);(\d{1,9})", re.ASCII)
# Drivers take 4 KiB of arguments at the most.
_MOST_PARAMETERS = 4096


class _Piece(NamedTuple):
    """Bytes of one parameter in the payload."""

    offset: int
    size: int
    # Where in a struct they begin. None if they are known to be all of the parameter.
    source_offset: int | None


def named_signature(entry: Record) -> tuple[str, Signature]:
    """A kernel's symbol and signature, from its entry in `kernels_misc_info`."""
    rows = entry.records("args_info")
    by_index = {row.number("index"): _declared(row) for row in rows}
    if sorted(by_index) != list(range(len(rows))):
        raise Damaged("args_info does not number its entries from 0 without a gap")
    return entry.word("name"), tuple(by_index[index] for index in range(len(rows)))


def _declared(row: Record) -> Param:
    type = row.word("type_name")
    size = None
    if sized := _TYPE_AND_SIZE.fullmatch(type):
        type = sized[1]
        size = None if _HANDLE_TYPE.fullmatch(type) else int(sized[2])
    return Param(None, size, type or None, row.word("name", "") or None)


class Payload:
    """The `payload_arguments` of one kernel."""

    def __init__(self, arguments: list[Record]) -> None:
        self._pieces: dict[int, list[_Piece]] = defaultdict(list)
        # The parameters that are images or samplers.
        self._handles: set[int] = set()
        self._count = 0
        self._hidden: list[Hidden] = []
        for argument in arguments:
            self._add(argument)

    def _add(self, argument: Record) -> None:
        kind = argument.word("arg_type")
        offset = argument.number("offset", 0)
        size = argument.number("size", 0)
        if kind in (_BY_VALUE, _BY_POINTER, _BUFFER_ADDRESS):
            index = argument.number("arg_index")
            self._count = max(self._count, index + 1)
            if argument.word("addrspace", "") in _HANDLE_SPACES:
                self._handles.add(index)
            if argument.word("addrmode", "") == "bindless":
                self._hidden.append(Hidden(_BINDLESS, offset, size))
            elif size:
                self._pieces[index].append(_Piece(offset, size, argument.optional_number("source_offset")))
        elif size:
            self._hidden.append(Hidden(kind, offset, size))

    @property
    def has_arguments(self) -> bool:
        return self._count > 0

    @property
    def hidden(self) -> tuple[Hidden, ...]:
        return tuple(sorted(self._hidden, key=attrgetter("offset")))

    def params(self, signature: Signature | None) -> tuple[Param, ...]:
        """Short of a signature, there are as many as the driver lets a caller set."""
        if signature is None:
            if self._count > _MOST_PARAMETERS:
                raise Damaged(f"an arg_index is {self._count - 1:,}, more than any driver takes")
            signature = tuple(Param(None, self._certain_size(index)) for index in range(self._count))
        elif self._count > len(signature):
            raise Damaged(
                f"an arg_index is {self._count - 1:,}, but the kernel has {counted(len(signature), 'parameter')}"
            )
        return tuple(self._placed(index, declared) for index, declared in enumerate(signature))

    def _certain_size(self, index: int) -> int | None:
        """A struct's pieces leave out the bytes that the kernel does not use."""
        return next((piece.size for piece in self._pieces[index] if piece.source_offset is None), None)

    def _placed(self, index: int, declared: Param) -> Param:
        """The parameter, with an offset if one piece holds all of it."""
        if index in self._handles or declared.size is None:
            return Param(None, None, declared.type, declared.name)
        whole = (piece for piece in self._pieces[index] if not piece.source_offset and piece.size >= declared.size)
        return Param(next((piece.offset for piece in whole), None), declared.size, declared.type, declared.name)
