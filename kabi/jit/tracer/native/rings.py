"""Numbers the calls, and writes them into the shared memory."""

from kabi.jit.tracer import layout
from kabi.jit.tracer.layout import Event, Ring
from kabi.jit.tracer.native import libc
from kabi.jit.tracer.native.process import Thread, offset_of, state
from kabi.jit.words import WORD, Words, address_of, atomic_add


def ring_for(index: int) -> Ring:
    return Ring(state.shared + layout.HEADER_SIZE + index * layout.RING_SIZE)


def number(event: Event, index: int, thread: Thread, device: int) -> Event:
    """Fills in a new event, and returns its place in its ring: null if it is only counted. The mutex is held."""
    Words(address_of(state.note.launches))[index] += 1
    state.latest_sequence = atomic_add(address_of(state.shared.sequence), 1)
    libc.memset(event, 0, layout.EVENT_SIZE)
    event.stamp = state.latest_sequence + 1
    event.process = offset_of(state.note)
    event.thread = thread.id
    event.device = device
    event.added = layout.UNKNOWN
    ring = ring_for(index)
    count = atomic_add(address_of(ring.count), 1)
    if count < ring.most or (state.shared.keeps_last and ring.most):
        return Event(state.shared + ring.events + count % ring.most * layout.EVENT_SIZE)
    return Event(0)


def add_part(ring: Ring, start: int, size: int) -> int:
    """Copies bytes into the ring, and returns their position. It is unknown if they do not fit."""
    if size > ring.largest_part:
        return layout.UNKNOWN
    position = atomic_add(address_of(ring.used), size)
    if position + size > ring.room and not state.shared.keeps_last:
        return layout.UNKNOWN
    libc.memcpy(state.shared + ring.parts + position % ring.room, start, size)
    return position


def publish(place: Event, event: Event) -> None:
    place.stamp = 0
    libc.memcpy(place + WORD, event + WORD, layout.EVENT_SIZE - WORD)
    place.stamp = event.stamp
