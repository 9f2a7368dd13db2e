"""Records the routines that make, end, associate or copy device memory."""

from kabi.jit.tracer import layout
from kabi.jit.tracer.layout import Event, MemoryBody
from kabi.jit.tracer.native import libc, mappings, rings
from kabi.jit.tracer.native.process import mutex, state, this_thread
from kabi.jit.tracer.native.runtime import Hook, device_number, forward, is_a_device, resolve, runtime
from kabi.jit.words import Words, as_int, stack


def _record(kind: int, device_word: int, ptr: int, size: int) -> None:
    # GCC's runtime has these routines too.
    if not runtime.library or not this_thread():
        return
    device = as_int(device_word)
    device_number(device)
    if kind == layout.COPY and not is_a_device(device):
        return
    body = MemoryBody(stack(layout.MEMORY_BODY_SIZE))
    body.kind = kind
    body.ptr = ptr
    body.size = size
    event = Event(stack(layout.EVENT_SIZE))
    thread = this_thread()
    libc.lock(mutex)
    place = rings.number(event, layout.MEMORY_CALLS, thread, device)
    if place:
        event.body = rings.add_part(rings.ring_for(layout.MEMORY_CALLS), body, layout.MEMORY_BODY_SIZE)
        event.body_size = layout.MEMORY_BODY_SIZE
        rings.publish(place, event)
    if kind == layout.ASSOCIATE:
        mappings.pin(device, ptr, size)
    elif kind == layout.DISASSOCIATE:
        mappings.unpin(device, ptr)
    elif kind == layout.COPY:
        state.note.used_a_device = True
    libc.unlock(mutex)


def allocate(hook: Hook, arguments: Words, caller: int) -> int:
    resolve(hook, caller)
    ptr = forward(hook, arguments)
    if ptr:
        _record(layout.ALLOC, arguments[1], ptr, arguments[0])
    return ptr


def release(hook: Hook, arguments: Words, caller: int) -> int:
    resolve(hook, caller)
    # Recorded first, since another thread may be given the same memory at once.
    if arguments[0]:
        _record(layout.FREE, arguments[1], arguments[0], layout.UNKNOWN)
    return forward(hook, arguments)


def associate(hook: Hook, arguments: Words, caller: int) -> int:
    resolve(hook, caller)
    failure = forward(hook, arguments)
    if not as_int(failure):
        _record(layout.ASSOCIATE, arguments[4], arguments[0], arguments[2])
    return failure


def disassociate(hook: Hook, arguments: Words, caller: int) -> int:
    resolve(hook, caller)
    failure = forward(hook, arguments)
    if not as_int(failure):
        _record(layout.DISASSOCIATE, arguments[1], arguments[0], layout.UNKNOWN)
    return failure


def _is_inner_copy() -> int:
    """The runtime builds its other ways to copy on the plain one."""
    return not runtime.library or not this_thread() or this_thread().is_copying


def _forward_copy(hook: Hook, arguments: Words) -> int:
    this_thread().is_copying = True
    result = forward(hook, arguments)
    this_thread().is_copying = False
    return result


def copy(hook: Hook, arguments: Words, caller: int) -> int:
    resolve(hook, caller)
    if _is_inner_copy():
        return forward(hook, arguments)
    failure = _forward_copy(hook, arguments)
    if not as_int(failure):
        _record(layout.COPY, arguments[6], arguments[1] + arguments[4], arguments[2])
        _record(layout.COPY, arguments[5], arguments[0] + arguments[3], arguments[2])
    return failure


def copy_rectangle(hook: Hook, arguments: Words, caller: int) -> int:
    resolve(hook, caller)
    if _is_inner_copy():
        return forward(hook, arguments)
    failure = _forward_copy(hook, arguments)
    if not as_int(failure):
        _record(layout.COPY, arguments[10], arguments[1], layout.UNKNOWN)
        _record(layout.COPY, arguments[9], arguments[0], layout.UNKNOWN)
    return failure


def fill(hook: Hook, arguments: Words, caller: int) -> int:
    resolve(hook, caller)
    if _is_inner_copy():
        return forward(hook, arguments)
    result = _forward_copy(hook, arguments)
    if arguments[0] and arguments[2]:
        _record(layout.COPY, arguments[3], arguments[0], arguments[2])
    return result
