"""Reads what a library registers: its kernels, its global variables and its requirements."""

from kabi.jit.tracer import layout
from kabi.jit.tracer.layout import GlobalNote
from kabi.jit.tracer.native import libc, mappings, names
from kabi.jit.tracer.native.process import mutex, new_note, offset_of, state, this_process
from kabi.jit.tracer.native.runtime import Hook, adopt, forward, resolve
from kabi.jit.words import WORD, Record, Words, as_int

_OLD_ENTRY_SIZE = 32
_NEW_ENTRY_SIZE = 56
# The bits that a small kind can set, in the word that holds a new entry's version and kind.
_KIND_BITS = 0xF << 16
_INDIRECT_FUNCTION = 0x8
_REQUIREMENTS = 0x10


class _Descriptor(Record):
    image_count: int
    images: int
    first_entry: int
    entries_end: int


class _Offloaded(Record):
    """The part that both forms of an offload entry have. The old one keeps its flags in the low half of `data`."""

    address: int
    name: int
    size: int
    data: int


def register_library(hook: Hook, arguments: Words, _caller: int) -> int:
    descriptor = _Descriptor(arguments[0])
    resolve(hook, descriptor)
    if this_process():
        adopt(hook.real, descriptor)
        libc.lock(mutex)
        entry = descriptor.first_entry
        while entry < descriptor.entries_end:
            entry += _read_entry(Words(entry))
        libc.unlock(mutex)
    return forward(hook, arguments)


def _read_entry(words: Words) -> int:
    """Returns the entry's size. The new form starts with a zero word, version 1 and a small kind."""
    if not words[0] and as_int(words[1]) | _KIND_BITS == 1 | _KIND_BITS:
        entry = _Offloaded(words + 2 * WORD)
        _note(entry, words[1] >> 32, entry.data)
        return _NEW_ENTRY_SIZE
    entry = _Offloaded(words)
    _note(entry, as_int(entry.data), entry.data >> 32)
    return _OLD_ENTRY_SIZE


def _note(entry: _Offloaded, flags: int, data: int) -> None:
    if not entry.address:
        if flags & _REQUIREMENTS:
            state.note.requirements |= data
    elif not entry.size:
        names.add_kernel(entry.address, entry.name)
    elif flags & _INDIRECT_FUNCTION:
        _note_global(entry, 0)
    else:
        mappings.pin(mappings.EVERY_DEVICE, entry.address, entry.size)
        _note_global(entry, entry.size)


def _note_global(entry: _Offloaded, size: int) -> None:
    note = GlobalNote(new_note(layout.GLOBAL, layout.GLOBAL_SIZE))
    if note:
        note.name = names.text_note(entry.name)
        note.ptr = entry.address
        note.size = size
        note.process = offset_of(state.note)


def register_requirements(hook: Hook, arguments: Words, caller: int) -> int:
    """Up to clang 18, a call states them."""
    resolve(hook, caller)
    if this_process():
        state.note.requirements |= arguments[0]
    return forward(hook, arguments)
