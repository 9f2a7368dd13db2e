"""An OMPT tool that adds up what the runtime copies. The user's own tool, if there is one, is served through it."""

from kabi.jit.tracer.native import libc
from kabi.jit.tracer.native.libraries import real_dlopen
from kabi.jit.tracer.native.process import state, this_process
from kabi.jit.words import WORD, Record, Words, address_of, as_int, atomic_add, call_address, stack, static

_DATA_OPERATION = 9
_DEVICE_INITIALIZE = 12
# It comes at both ends of an operation. A runtime that is given this one no longer calls the plain one.
_DATA_OPERATION_EMI = 34
_SCOPE_END = 2
_TO_DEVICE = 2
_FROM_DEVICE = 3
_ASYNCHRONOUS = 0x10


class _Tool(Record):
    initialize: int
    finalize: int
    data: int


class _Chain(Record):
    theirs: _Tool
    look_up: int
    set_callback: int
    on_data: int
    on_data_emi: int
    on_device: int


_ours = static("tool", _Tool)
_chain = static("chain", _Chain)


def start_tool(version: int, runtime_name: int) -> int:
    _chain.theirs = _Tool(_find_their_tool(version, runtime_name))
    # If it finds no tool, libomp starts its own for ThreadSanitizer, without which there are false races.
    if not _chain.theirs and libc.dlsym(libc.RTLD_DEFAULT, b"__tsan_init"):
        return 0
    libc.dlerror()
    _ours.initialize = address_of(_initialize)
    _ours.finalize = address_of(_finalize)
    return _ours


def _find_their_tool(version: int, runtime_name: int) -> int:
    """Looks where the runtime would have gone on to look."""
    tool = _started(libc.RTLD_NEXT, version, runtime_name)
    rest = Words(stack(WORD))
    listed = libc.getenv(b"OMP_TOOL_LIBRARIES")
    paths = libc.strdup(listed) if listed else 0
    rest[0] = paths
    while rest[0] and not tool:
        path = libc.strsep(rest, b":")
        if libc.strlen(path):
            tool = _started(real_dlopen(path, libc.RTLD_LAZY), version, runtime_name)
    libc.free(paths)
    return tool


def _started(library: int, version: int, runtime_name: int) -> int:
    start = libc.dlsym(library, b"ompt_start_tool") if library else 0
    return call_address(start, version, runtime_name) if start else 0


def _initialize(look_up: int, host: int, _data: int) -> int:
    _chain.look_up = look_up
    _chain.set_callback = call_address(look_up, b"ompt_set_callback")
    call_address(_chain.set_callback, _DATA_OPERATION, _on_data)
    call_address(_chain.set_callback, _DEVICE_INITIALIZE, _on_device)
    if _chain.theirs:
        return call_address(_chain.theirs.initialize, _look_up, host, address_of(_chain.theirs.data))
    return True


def _finalize(_data: int) -> None:
    if _chain.theirs and _chain.theirs.finalize:
        call_address(_chain.theirs.finalize, address_of(_chain.theirs.data))


def _look_up(name: int) -> int:
    return call_address(_chain.look_up, name) if libc.strcmp(name, b"ompt_set_callback") else address_of(_set_callback)


def _set_callback(event: int, callback: int) -> int:
    if as_int(event) == _DATA_OPERATION:
        _chain.on_data = callback
        callback = address_of(_on_data)
    elif as_int(event) == _DEVICE_INITIALIZE:
        _chain.on_device = callback
        callback = address_of(_on_device)
    elif as_int(event) == _DATA_OPERATION_EMI and callback:
        _chain.on_data_emi = callback
        callback = address_of(_on_data_emi)
    return call_address(_chain.set_callback, event, callback)


def _count(operation: int, size: int) -> None:
    if not this_process():
        return
    state.note.reports_copies = True
    if as_int(operation) | _ASYNCHRONOUS == _TO_DEVICE | _ASYNCHRONOUS:
        atomic_add(address_of(state.note.to_device), size)
    elif as_int(operation) | _ASYNCHRONOUS == _FROM_DEVICE | _ASYNCHRONOUS:
        atomic_add(address_of(state.note.from_device), size)


def _on_device(device: int, kind: int, handle: int, look_up: int, documentation: int) -> None:
    _count(0, 0)
    if _chain.on_device:
        call_address(_chain.on_device, device, kind, handle, look_up, documentation)


def _on_data(a: int, b: int, operation: int, c: int, d: int, e: int, f: int, size: int, g: int) -> None:
    _count(operation, size)
    if _chain.on_data:
        call_address(_chain.on_data, a, b, operation, c, d, e, f, size, g)


def _on_data_emi(
    end: int, a: int, b: int, c: int, operation: int, d: int, e: int, f: int, g: int, size: int, h: int
) -> None:
    if as_int(end) != _SCOPE_END:
        _count(operation, size)
    call_address(_chain.on_data_emi, end, a, b, c, operation, d, e, f, g, size, h)
