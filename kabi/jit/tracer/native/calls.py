"""Records a launch or a data call before the runtime rewrites its arrays, and its outcome afterwards."""

from kabi.abi.openmp import bits
from kabi.jit.tracer import layout
from kabi.jit.tracer.layout import Body, Entry, Event, MapperRun, Note, Ring
from kabi.jit.tracer.native import contents, libc, mappings, names, rings
from kabi.jit.tracer.native.process import Thread, mutex, state, this_thread
from kabi.jit.tracer.native.runtime import Hook, device_number, forward, is_a_device, resolve
from kabi.jit.tracer.native.vectors import VECTOR_SIZE, Vector, extend
from kabi.jit.words import WORD, Record, Words, address_of, as_int, atomic_add, call_address, size_of, stack
from kabi.model.limits import MAX_ARGS

# Of the launch struct in version 1, and later up to its last member.
SHORT_STRUCT_SIZE = 64
STRUCT_SIZE = 100
_ARRAYS = 6
_ARRAYS_WITHOUT_IDENT = 4
_LOW_HALF = 0xFFFF_FFFF
# Of `psource` in `ident_t`, in words.
_SOURCE = 2
_NOT_MAPPED = bits.LITERAL | bits.PRIVATE | bits.ATTACH


class _Call(Record):
    hook: Hook
    # The array of pointers, by which a call is known again when one entry point passes it to another.
    ptrs: int
    body: Body
    entries: int
    event: Event
    ring: Ring
    # Null if the call is not kept.
    place: Event
    flight: Event
    ranges: Vector
    # A mapper's run, while it lasts.
    added: Vector
    # For each entry, how often its mapper has run.
    runs: Words


_CALL_SIZE = size_of(_Call)
_VECTORS_SIZE = 2 * VECTOR_SIZE


def traced_call(hook: Hook, arguments: Words, caller: int) -> int:
    resolve(hook, arguments[hook.region_at] if hook.kind == layout.LAUNCH else caller)
    thread = this_thread()
    # The count, in a word of its own or beside the version, and then the arrays.
    struct = Words(arguments[hook.struct_at] if hook.struct_at >= 0 else address_of(arguments[hook.count_at]))
    outer = _Call(thread.call if thread else 0)
    if not thread or (outer and outer.hook != hook and outer.hook.kind == hook.kind and outer.ptrs == struct[2]):
        return forward(hook, arguments)
    call = _Call(libc.memset(stack(_CALL_SIZE), 0, _CALL_SIZE))
    call.hook = hook
    call.ptrs = struct[2]
    call.event = Event(stack(layout.EVENT_SIZE))
    call.ranges = Vector(libc.memset(stack(_VECTORS_SIZE), 0, _VECTORS_SIZE))
    call.added = Vector(call.ranges + VECTOR_SIZE)
    errno = Words(libc.errno_location())
    saved = stack(WORD)
    libc.memcpy(saved, errno, 4)
    _begin(call, thread, arguments, struct)
    libc.memcpy(errno, saved, 4)
    thread.call = call
    result = _forward_with_own_mappers(call, arguments, struct)
    thread.call = outer
    libc.memcpy(saved, errno, 4)
    _finish(call, hook.kind == layout.LAUNCH and as_int(result))
    libc.memcpy(errno, saved, 4)
    return result


def _entry(call: _Call, index: int) -> Entry:
    return Entry(call.body + layout.BODY_SIZE + index * layout.ENTRY_SIZE)


def _begin(call: _Call, thread: Thread, arguments: Words, struct: Words) -> None:
    hook = call.hook
    device = device_number(arguments[hook.device_at])
    count = struct[0] >> 32 if hook.struct_at >= 0 else struct[0] & _LOW_HALF
    size = layout.BODY_SIZE + count * layout.ENTRY_SIZE
    call.body = Body(libc.calloc(1, size) if count <= MAX_ARGS else 0)
    index = layout.LAUNCHES if hook.kind == layout.LAUNCH else layout.DATA_CALLS
    call.ring = rings.ring_for(index)
    libc.lock(mutex)
    place = rings.number(call.event, index, thread, device)
    state.note.used_a_device |= is_a_device(device)
    kernel = _count_launch(arguments[hook.region_at]) if hook.kind == layout.LAUNCH else 0
    if call.body:
        call.entries = count
        call.body.kernel = kernel
        _describe(call, arguments, struct)
        call.event.body_size = size
        if not thread.call and thread.flight and layout.EVENT_SIZE + size <= layout.FLIGHT_SIZE:
            call.flight = thread.flight
            libc.memcpy(call.flight + layout.EVENT_SIZE, call.body, size)
            rings.publish(call.flight, call.event)
        call.event.body = rings.add_part(call.ring, call.body, size) if place else layout.UNKNOWN
        if call.event.body != layout.UNKNOWN:
            call.place = place
            rings.publish(place, call.event)
        _follow(call, _entry(call, 0), count)
    libc.unlock(mutex)
    contents.hash_before(call.ranges)


def _count_launch(region: int) -> int:
    kernel = names.kernel_note(region)
    if kernel:
        atomic_add(address_of(Note(state.shared + kernel).launches), 1)
    else:
        atomic_add(address_of(state.shared.unregistered_launches), 1)
    return kernel


def _describe(call: _Call, arguments: Words, struct: Words) -> None:
    hook = call.hook
    body = call.body
    body.kind = hook.kind
    body.nowait = hook.nowait
    if hook.ident_at >= 0 and arguments[hook.ident_at]:
        body.where = names.text_note(Words(arguments[hook.ident_at])[_SOURCE])
    body.teams = arguments[hook.teams_at] & _LOW_HALF if hook.teams_at >= 0 else layout.UNKNOWN
    body.threads = arguments[hook.teams_at + 1] & _LOW_HALF if hook.teams_at >= 0 else layout.UNKNOWN
    copy = Words(address_of(body.version_and_count))
    if hook.struct_at >= 0:
        libc.memcpy(copy, struct, STRUCT_SIZE if struct[0] & _LOW_HALF > 1 else SHORT_STRUCT_SIZE)
    else:
        libc.memcpy(copy, struct, WORD * (1 + (_ARRAYS if hook.ident_at >= 0 else _ARRAYS_WITHOUT_IDENT)))
        body.version_and_count = call.entries << 32
    for column in range(_ARRAYS):
        array = Words(copy[1 + column])
        copy[1 + column] = array != 0
        for index in range(call.entries if array else 0):
            Words(_entry(call, index))[column] = array[index]
    for index in range(call.entries):
        _entry(call, index).name = names.text_note(_entry(call, index).name)


def _is_mapped(entry: Entry) -> int:
    """An entry with a mapper is not: those that the mapper adds take its place."""
    if state.note.requirements & layout.UNIFIED_MEMORY and not entry.map_type & bits.CLOSE:
        return False
    return not entry.map_type & _NOT_MAPPED and not entry.mapper


def _follow(call: _Call, first: int, count: int) -> None:
    """Chooses what to hash for some entries, and applies them to the mappings. The mutex is held."""
    kind = call.hook.kind
    device = call.event.device
    if not is_a_device(device):
        return
    for index in range(count):
        entry = Entry(first + index * layout.ENTRY_SIZE)
        if call.place and kind == layout.LAUNCH:
            contents.choose_for_kernel(call.ranges, entry, device, call.event.stamp)
        if not _is_mapped(entry):
            continue
        if call.place:
            contents.choose(call.ranges, entry, kind, device, call.event.stamp)
        if kind == layout.BEGIN:
            mappings.enter(device, entry)
    for index in range(count if kind == layout.END else 0):
        entry = Entry(first + index * layout.ENTRY_SIZE)
        if _is_mapped(entry):
            mappings.leave(device, entry)


def _is_still_kept(call: _Call) -> int:
    """Where the last calls are kept, other threads may have taken a slow call's place."""
    return call.place and call.place.stamp == call.event.stamp


def _finish(call: _Call, has_failed: int) -> None:
    if call.flight:
        call.flight.stamp = 0
    if _is_still_kept(call):
        call.place.outcome = layout.FAILED if has_failed else layout.SUCCEEDED
        contents.hash_after(call.ranges)
        position = rings.add_part(call.ring, call.ranges.start, call.ranges.size)
        if _is_still_kept(call):
            call.place.ranges = position
            call.place.ranges_size = call.ranges.size
            if state.latest_sequence >= call.event.stamp:
                call.place.overlaps_until = state.latest_sequence
    libc.free(call.body)
    libc.free(call.ranges.start)
    libc.free(call.added.start)


def _forward_with_own_mappers(call: _Call, arguments: Words, struct: Words) -> int:
    """The runtime does not say whose mapper it runs, so it is given `_run_mapper` in the place of each."""
    if call.body and call.body.mappers:
        call.runs = Words(libc.calloc(2 * call.entries, WORD))
    if not call.runs:
        return forward(call.hook, arguments)
    stand_ins = Words(address_of(call.runs[call.entries]))
    for index in range(call.entries):
        stand_ins[index] = address_of(_run_mapper) if _entry(call, index).mapper else 0
    mappers = struct[_ARRAYS]
    struct[_ARRAYS] = stand_ins
    result = forward(call.hook, arguments)
    struct[_ARRAYS] = mappers
    libc.free(call.runs)
    return result


def _entry_being_mapped(call: _Call, ptr: int, size: int, map_type: int) -> int:
    """Among entries that are alike, the runtime goes forwards at a begin and backwards at an end."""
    best = 0
    best_likeness = -1
    for index in range(call.entries):
        entry = _entry(call, index)
        likeness = 8 * (entry.ptr == ptr) + 4 * (entry.size == size) + 2 * (entry.map_type == map_type)
        if not entry.mapper or likeness < best_likeness:
            continue
        runs = call.runs[index]
        is_backwards = runs or call.hook.kind == layout.END
        if likeness > best_likeness or runs < call.runs[best] or (runs == call.runs[best] and is_backwards):
            best = index
            best_likeness = likeness
    return best


def _run_mapper(handle: int, base: int, ptr: int, size: int, map_type: int, name: int) -> None:
    call = _Call(this_thread().call)
    index = _entry_being_mapped(call, ptr, size, map_type)
    call.runs[index] += 1
    call.added.size = 0
    extend(call.added, layout.MAPPER_RUN_SIZE)
    call_address(_entry(call, index).mapper, handle, base, ptr, size, map_type, name)
    run = MapperRun(call.added.start)
    if not run:
        return
    run.entry = index
    run.size = call.added.size - layout.MAPPER_RUN_SIZE
    if _is_still_kept(call):
        run.previous = call.place.added
        call.place.added = rings.add_part(call.ring, run, call.added.size)
        if call.place.added == layout.UNKNOWN:
            call.place.stamp = 0
    if call.runs[index] == 1:
        libc.lock(mutex)
        _follow(call, run + layout.MAPPER_RUN_SIZE, run.size // layout.ENTRY_SIZE)
        libc.unlock(mutex)
        contents.hash_before(call.ranges)


def push_component(hook: Hook, arguments: Words, caller: int) -> int:
    """A mapper adds an entry: a handle, and then all that an entry has but a mapper."""
    resolve(hook, caller)
    thread = this_thread()
    call = _Call(thread.call if thread else 0)
    entry = Entry(extend(call.added, layout.ENTRY_SIZE) if call and call.added.size else 0)
    if entry:
        libc.memcpy(entry, address_of(arguments[1]), layout.ENTRY_SIZE - WORD)
        libc.lock(mutex)
        entry.name = names.text_note(entry.name)
        libc.unlock(mutex)
    return forward(hook, arguments)
