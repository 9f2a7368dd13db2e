"""Finds the real runtime's functions, passes calls on to them, and asks about devices."""

from kabi.jit.tracer import layout
from kabi.jit.tracer.native import libc
from kabi.jit.tracer.native.libc import DlInfo
from kabi.jit.tracer.native.libraries import real_dlopen
from kabi.jit.tracer.native.process import note_text, state
from kabi.jit.words import Record, Words, as_int, call_address, size_of, stack, static

# Of any function of the runtime.
MOST_ARGUMENTS = 16
_DEFAULT_DEVICE = -1
_INFO_SIZE = size_of(DlInfo)


class Hook(Record):
    """One function of the runtime. The fields that end in `_at` are positions among its arguments, or unknown."""

    real: int
    name: int
    kind: int
    nowait: int
    ident_at: int
    device_at: int
    region_at: int
    struct_at: int
    # The arrays follow the count. Names and mappers are among them if there is an ident.
    count_at: int
    teams_at: int


class Runtime(Record):
    library: int
    count_devices: int
    default_device: int
    # A new image can bring new devices.
    has_new_image: int


runtime = static("runtime", Runtime)


def _library_at(address: int) -> int:
    info = DlInfo(stack(_INFO_SIZE))
    return real_dlopen(info.file, libc.RTLD_LAZY | libc.RTLD_NOLOAD) if libc.dladdr(address, info) else 0


def resolve(hook: Hook, owner: int) -> None:
    """Under RTLD_LOCAL the runtime is not next in any search, but the library that holds `owner` depends on it."""
    if hook.real:
        return
    real = libc.dlsym(libc.RTLD_NEXT, hook.name)
    if not real and runtime.library:
        real = libc.dlsym(runtime.library, hook.name)
    if not real:
        real = _symbol_of(_library_at(owner), hook.name)
    if not real:
        real = _symbol_of(real_dlopen(b"libgomp.so.1", libc.RTLD_LAZY | libc.RTLD_NOLOAD), hook.name)
    libc.dlerror()
    # Its library stays loaded, since the address is kept.
    _library_at(real)
    hook.real = real


def _symbol_of(library: int, name: object) -> int:
    """Looks a symbol up, and closes the library. The tracer's own symbols do not count."""
    if not library:
        return 0
    found = libc.dlsym(library, name)
    libc.dlclose(library)
    ours = DlInfo(stack(_INFO_SIZE))
    theirs = DlInfo(stack(_INFO_SIZE))
    return found if libc.dladdr(found, theirs) and libc.dladdr(runtime, ours) and ours.base != theirs.base else 0


def forward(hook: Hook, a: Words) -> int:
    """Every argument is an integer or a pointer, and a function takes no notice of words beyond its own."""
    if not hook.real:
        return 0
    return call_address(
        hook.real, a[0], a[1], a[2], a[3], a[4], a[5], a[6], a[7], a[8], a[9], a[10], a[11], a[12], a[13], a[14], a[15]
    )


def adopt(function: int, owner: int) -> None:
    """Takes the library that holds a function for the runtime. The one that holds `owner` uses it."""
    runtime.has_new_image = True
    info = DlInfo(stack(_INFO_SIZE))
    if runtime.library or not libc.dladdr(function, info):
        return
    library = _library_at(function)
    runtime.count_devices = libc.dlsym(library, b"omp_get_num_devices")
    # This one is libomp's, on which an older libomptarget does not depend.
    name = b"omp_get_default_device"
    runtime.default_device = (
        libc.dlsym(library, name) or libc.dlsym(libc.RTLD_NEXT, name) or _symbol_of(_library_at(owner), name)
    )
    libc.dlerror()
    runtime.library = library
    path = libc.realpath(info.file, stack(libc.PATH_MAX))
    state.note.runtime_path = note_text(layout.TEXT, path or info.file)


def device_number(given: int) -> int:
    """Resolves the default device, and brings the number of devices up to date."""
    if runtime.has_new_image and runtime.count_devices:
        state.note.devices = as_int(call_address(runtime.count_devices))
        runtime.has_new_image = False
    if given == _DEFAULT_DEVICE and runtime.default_device:
        return as_int(call_address(runtime.default_device))
    return given


def is_a_device(device: int) -> int:
    """False for the host. Where the runtime does not say, any number may be a device."""
    return state.note.devices == layout.UNKNOWN or (device >= 0 and device < state.note.devices)
