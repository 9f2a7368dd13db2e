"""Memory that grows."""

from kabi.jit.tracer.native import libc
from kabi.jit.words import Record, size_of


class Vector(Record):
    start: int
    size: int
    room: int


VECTOR_SIZE = size_of(Vector)


def extend(vector: Vector, size: int) -> int:
    """The address of `size` more bytes, which are zero. 0 if there is no memory."""
    if vector.size + size > vector.room:
        room = 2 * vector.size + size + 256
        start = libc.realloc(vector.start, room)
        if not start:
            return 0
        vector.start = start
        vector.room = room
    vector.size += size
    return libc.memset(vector.start + vector.size - size, 0, size)
