"""The memory that traced processes share with kabi: a header, notes, and a ring for each kind of call.

A place in it is an offset from its start, since each process maps it somewhere else.
"""

from kabi.jit.words import Record, size_of

LAUNCHES, DATA_CALLS, MEMORY_CALLS = range(3)
LAUNCH, BEGIN, END, UPDATE, ALLOC, FREE, ASSOCIATE, DISASSOCIATE, COPY = range(9)
TEXT, KERNEL, PROCESS, GLOBAL, FLIGHT, UNFOLLOWED = range(6)
RUNNING, SUCCEEDED, FAILED = range(3)
UNKNOWN = -1
# Among a program's requirements.
UNIFIED_MEMORY = 0x8
# kabi replaces it by the path of the shared memory.
MEMORY_PATH = b"<the path of the memory that is shared with kabi>"

# A range up to the first size is always hashed. One up to the second is, until a process has used its allowance.
ALWAYS_HASHED = 2 << 20
SOMETIMES_HASHED = 64 << 20
HASHING_ALLOWANCE = 1 << 30


class Header(Record):
    """The rings follow it."""

    keeps_last: int
    hashes_all: int
    sequence: int
    notes_used: int
    notes_end: int
    last_note: int
    unregistered_launches: int


class Ring(Record):
    """Events of one size, and the parts of any size that they refer to by position."""

    events: int
    most: int
    parts: int
    room: int
    # A part may run this far past the room's end, so that it never wraps around.
    largest_part: int
    count: int
    used: int


class Note(Record):
    """Something that is said once. All but texts are on a list."""

    previous: int
    kind: int
    size: int
    launches: int


class ProcessNote(Record):
    pid: int
    parent_pid: int
    since: int
    # The note of the process that it was forked from.
    origin: int
    runtime_path: int
    devices: int
    requirements: int
    exited: int
    # The calls for each ring, kept or not.
    launches: int
    data_calls: int
    memory_calls: int
    used_a_device: int
    # Whether the runtime has made any OMPT callback.
    reports_copies: int
    to_device: int
    from_device: int
    too_large: int
    unreadable: int


class GlobalNote(Record):
    process: int
    name: int
    ptr: int
    size: int


class Event(Record):
    # The sequence number plus 1. It is written last, and is 0 for an event that is not whole.
    stamp: int
    process: int
    thread: int
    device: int
    outcome: int
    overlaps_until: int
    body: int
    body_size: int
    # The last run of a mapper.
    added: int
    ranges: int
    ranges_size: int


class Body(Record):
    """What a loop repeats of a call. Its entries follow."""

    kind: int
    nowait: int
    kernel: int
    where: int
    teams: int
    threads: int
    # From here on it is the runtime's own struct, with 1 for each array that is not null.
    version_and_count: int
    bases: int
    ptrs: int
    sizes: int
    map_types: int
    names: int
    mappers: int
    tripcount: int
    flags: int
    geometry_0: int
    geometry_1: int
    geometry_2: int
    geometry_3: int


class Entry(Record):
    base: int
    ptr: int
    size: int
    map_type: int
    name: int
    mapper: int


class MapperRun(Record):
    """The entries that it added follow."""

    previous: int
    entry: int
    size: int


class Range(Record):
    """A hash is never 0, which stands for one that was not taken."""

    ptr: int
    size: int
    before: int
    after: int


class MemoryBody(Record):
    kind: int
    ptr: int
    size: int


HEADER_SIZE = size_of(Header)
RING_SIZE = size_of(Ring)
NOTES_START = HEADER_SIZE + 3 * RING_SIZE
NOTE_SIZE = size_of(Note)
PROCESS_SIZE = size_of(ProcessNote)
GLOBAL_SIZE = size_of(GlobalNote)
EVENT_SIZE = size_of(Event)
BODY_SIZE = size_of(Body)
ENTRY_SIZE = size_of(Entry)
MAPPER_RUN_SIZE = size_of(MapperRun)
RANGE_SIZE = size_of(Range)
MEMORY_BODY_SIZE = size_of(MemoryBody)
# A thread's note of the call that it is in, kept or not: an event and its body.
FLIGHT_SIZE = 8192
LONGEST_TEXT = 1 << 20
