"""Lays out the shared memory, and reads it. The traced program may write anywhere, so no size is trusted."""

from collections.abc import Iterator
from functools import cache
from struct import Struct
from typing import Any, NamedTuple, TypeVar, cast

from kabi.jit.tracer import layout
from kabi.jit.tracer.layout import Header, Note, Ring
from kabi.jit.words import WORD, Record, fields_of
from kabi.model.limits import DEFAULT_TRACED

_Record = TypeVar("_Record", bound=Record)

# Only the pages that are touched take memory.
_LARGEST = 1 << 30
_SMALLEST = 64 << 20
# The notes take the first sixteenth, and the rings these.
_SIXTEENTHS = (9, 5, 1)
# A ring that is written round and round touches all its pages, so it gets no more than its calls are likely to need.
_ROOM_PER_CALL = 2048
_LEAST_ROOM = 64 << 20


class Area(NamedTuple):
    """The fields of a `Ring` that kabi sets."""

    events: int
    most: int
    parts: int
    room: int
    largest_part: int


def capacity() -> int:
    """The size to give the shared memory.

    Under `ulimit -v` even untouched pages count, against the program too, so it is left three quarters.
    """
    import resource

    allowed = resource.getrlimit(resource.RLIMIT_AS)[0]
    if allowed == resource.RLIM_INFINITY:
        return _LARGEST
    return min(_LARGEST, max(allowed // 4 & -_SMALLEST, _SMALLEST))


@cache
def format_of(record: Any) -> Struct:
    return Struct(f"<{len(fields_of(record))}q")


@cache
def _row_of(record: Any) -> Any:
    return NamedTuple(record.__name__, list(fields_of(record).items()))


class Memory:
    """The memory of one trace, which keeps `most` launches and as many data calls."""

    def __init__(self, view: memoryview, most: int, *, keeps_last: bool, hashes_all: bool) -> None:
        self.view = view
        self.keeps_last = keeps_last
        self._notes_end = len(view) // 16
        self.areas = list(self._lay_out(most))
        self._texts: dict[int, str | None] = {}
        format_of(Header).pack_into(view, 0, keeps_last, hashes_all, 0, 0, self._notes_end, 0, 0)
        for index, area in enumerate(self.areas):
            format_of(Ring).pack_into(view, layout.HEADER_SIZE + index * layout.RING_SIZE, *area, 0, 0)

    def _lay_out(self, most: int) -> Iterator[Area]:
        start = self._notes_end
        for sixteenths, wanted in zip(_SIXTEENTHS, (most, most, max(most, DEFAULT_TRACED)), strict=True):
            size = sixteenths * self._notes_end
            count = min(wanted, size // 3 // layout.EVENT_SIZE)
            parts = start + count * layout.EVENT_SIZE
            largest_part = size // 16
            room = (start + size - parts - largest_part) & -WORD
            if self.keeps_last:
                room = min(room, max(_LEAST_ROOM, _ROOM_PER_CALL * count))
            yield Area(start, count, parts, room, largest_part)
            start += size

    def record(self, record: type[_Record], offset: int) -> _Record:
        """A copy of a record's fields."""
        kind: type = record
        return cast(_Record, _row_of(kind)._make(format_of(kind).unpack_from(self.view, offset)))

    @property
    def header(self) -> Header:
        return self.record(Header, 0)

    def ring(self, index: int) -> Ring:
        return self.record(Ring, layout.HEADER_SIZE + index * layout.RING_SIZE)

    def _is_among_notes(self, offset: int) -> bool:
        return layout.NOTES_START <= offset < self._notes_end

    def notes(self) -> dict[int, Note]:
        """The listed notes by offset, oldest first."""
        found: dict[int, Note] = {}
        offset = self.header.last_note
        while self._is_among_notes(offset) and offset not in found:
            found[offset] = self.record(Note, offset)
            offset = found[offset].previous
        return dict(reversed(found.items()))

    def text(self, offset: int) -> str | None:
        """The text of the note at an offset."""
        if offset not in self._texts:
            size = self.record(Note, offset).size if self._is_among_notes(offset) else 0
            data = bytes(self.view[offset + layout.NOTE_SIZE :][: size % layout.LONGEST_TEXT])
            self._texts[offset] = data.partition(b"\0")[0].decode(errors="backslashreplace") or None
        return self._texts[offset]


class Parts:
    """The parts of one ring that have not been written over."""

    def __init__(self, memory: Memory, index: int) -> None:
        area = memory.areas[index]
        used = memory.ring(index).used
        # Slices of the mapping itself are bytes, which saves a step for each call.
        self._data: Any = memory.view.obj
        self._start = area.parts
        self._room = area.room
        self._largest = area.largest_part
        self._oldest = max(0, used - area.room) if memory.keeps_last else 0

    def at(self, position: int, size: int) -> bytes | None:
        if position < self._oldest or not 0 <= size <= self._largest:
            return None
        offset = self._start + position % self._room
        return self._data[offset : offset + size]  # type: ignore[no-any-return]
