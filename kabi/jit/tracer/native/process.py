"""What the tracer keeps for a process and its threads, through forks and up to the exit."""

from kabi.jit.tracer import layout
from kabi.jit.tracer.layout import Event, Header, Note, ProcessNote
from kabi.jit.tracer.native import libc
from kabi.jit.words import WORD, Record, Words, address_of, atomic_add, atomic_replace, size_of, static


class State(Record):
    once: int
    thread_key: int
    shared: Header
    # Null until the process first calls the runtime.
    note: ProcessNote
    origin: ProcessNote
    forked_at: int
    latest_sequence: int
    spare_threads: int


class Thread(Record):
    next_spare: int
    process: ProcessNote
    id: int
    flight: Event
    call: int
    is_copying: int


state = static("state", State)
mutex = static("mutex", Words, libc.MUTEX_SIZE)
_THREAD_SIZE = size_of(Thread)


def is_ready() -> int:
    """A library's constructor can call the runtime before a preloaded one's has run, so setup is on first use."""
    libc.pthread_once(address_of(state.once), _set_up)
    return state.shared


def _set_up() -> None:
    file = libc.open_file(layout.MEMORY_PATH, libc.O_RDWR | libc.O_CLOEXEC)
    size = libc.lseek(file, 0, libc.SEEK_END)
    memory = libc.mmap(0, size, libc.PROT_READ_WRITE, libc.MAP_SHARED, file, 0)
    libc.close(file)
    if memory != libc.MAP_FAILED:
        libc.pthread_key_create(address_of(state.thread_key), _spare)
        libc.at_fork(_before_fork, _in_parent, _in_child, 0)
        libc.at_exit(_mark_exit, 0, 0)
        state.shared = Header(memory)


def _before_fork() -> None:
    libc.lock(mutex)
    if state.note:
        state.origin = state.note
        state.forked_at = state.shared.sequence


def _in_parent() -> None:
    libc.unlock(mutex)


def _in_child() -> None:
    state.note = ProcessNote(0)
    libc.unlock(mutex)


def _mark_exit() -> None:
    # A child of vfork has its parent's memory.
    if state.note and state.note.pid == libc.getpid():
        state.note.exited = True


def exit_at_once(status: int) -> None:
    """Stands in for `_exit`, with which forked workers end."""
    _mark_exit()
    libc.syscall(libc.SYS_EXIT_GROUP, status)


def new_note(kind: int, size: int) -> int:
    """The address of a note's zeroed contents. 0 if there is no room."""
    whole = layout.NOTE_SIZE + (size + WORD - 1 & -WORD)
    offset = layout.NOTES_START + atomic_add(address_of(state.shared.notes_used), whole)
    if offset + whole > state.shared.notes_end:
        return 0
    note = Note(state.shared + offset)
    note.kind = kind
    note.size = size
    while kind != layout.TEXT:
        note.previous = state.shared.last_note
        if atomic_replace(address_of(state.shared.last_note), note.previous, offset) == note.previous:
            break
    return note + layout.NOTE_SIZE


def offset_of(contents: int) -> int:
    """Where a note starts, given the address of its contents."""
    return contents - layout.NOTE_SIZE - state.shared if contents else 0


def note_text(kind: int, text: int) -> int:
    """Copies a C string into a note, and returns the note's offset."""
    size = libc.strlen(text) + 1
    contents = new_note(kind, size)
    if contents:
        libc.memcpy(contents, text, size)
    return offset_of(contents)


def this_process() -> ProcessNote:
    """Null if nothing can be recorded."""
    if not state.note and is_ready():
        libc.lock(mutex)
        if not state.note:
            state.note = _new_process()
        libc.unlock(mutex)
    return state.note


def _new_process() -> ProcessNote:
    note = ProcessNote(new_note(layout.PROCESS, layout.PROCESS_SIZE))
    if not note:
        return note
    note.parent_pid = libc.getppid()
    note.since = state.shared.sequence
    note.devices = layout.UNKNOWN
    if state.origin:
        note.origin = offset_of(state.origin)
        note.since = state.forked_at
        note.runtime_path = state.origin.runtime_path
        note.devices = state.origin.devices
        note.requirements = state.origin.requirements
        note.reports_copies = state.origin.reports_copies
    note.pid = libc.getpid()
    return note


def this_thread() -> Thread:
    """Null if nothing can be recorded."""
    if not this_process():
        return Thread(0)
    thread = Thread(libc.pthread_getspecific(state.thread_key))
    if not thread:
        thread = _new_thread()
    if thread and thread.process != state.note:
        thread.process = state.note
        thread.id = libc.syscall(libc.SYS_GETTID)
        thread.flight = Event(new_note(layout.FLIGHT, layout.FLIGHT_SIZE))
    return thread


def _new_thread() -> Thread:
    libc.lock(mutex)
    thread = Thread(state.spare_threads or libc.calloc(1, _THREAD_SIZE))
    if thread:
        state.spare_threads = thread.next_spare
        thread.id = libc.syscall(libc.SYS_GETTID)
        libc.pthread_setspecific(state.thread_key, thread)
    libc.unlock(mutex)
    return thread


def _spare(thread: Thread) -> None:
    """Keeps an ended thread's record for the next, since its note cannot be given back."""
    libc.lock(mutex)
    thread.next_spare = state.spare_threads
    state.spare_threads = thread
    libc.unlock(mutex)
