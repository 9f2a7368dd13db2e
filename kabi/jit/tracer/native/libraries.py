"""Follows a library that is opened with RTLD_DEEPBIND, which prefers its own dependencies to a preloaded library.

It is first loaded as a dependency of an empty library that depends on the tracer before it. That puts the tracer at the
head of its search, and leaves the rest of the order as it was.
"""

from kabi.jit.tracer import layout
from kabi.jit.tracer.native import libc
from kabi.jit.tracer.native.libc import DlInfo
from kabi.jit.tracer.native.process import is_ready, note_text
from kabi.jit.words import WORD, Record, Words, as_int, call_address, jump_to, return_address, size_of, stack, static

_INFO_SIZE = size_of(DlInfo)
# In `Dl_serinfo`, the folders start after two words and have two each.
_FOLDER_WORDS = 2
_DOLLAR = ord("$")
_SLASH = ord("/")


class Parent(Record):
    """The empty library, and where the names of its two dependencies go."""

    image: int
    size: int
    tracer_at: int
    library_at: int


parent = static("parent", Parent)
_real = static("dlopen", Words, WORD)


def _next_dlopen() -> int:
    if not _real[0]:
        _real[0] = libc.dlsym(libc.RTLD_NEXT, b"dlopen")
    return _real[0]


def real_dlopen(path: object, flags: int) -> int:
    return call_address(_next_dlopen(), path, flags)


def open_library(path: int, flags: int) -> int:
    if path and flags & libc.RTLD_DEEPBIND and not flags & libc.RTLD_NOLOAD:
        library = _open_behind_tracer(path, flags, return_address())
        if library:
            return library
    # libomptarget 18 unloads its plugins, and then calls into them if there is an OMPT tool.
    if path and libc.strstr(path, b"libomptarget.rtl."):
        flags |= libc.RTLD_NODELETE
    # libomptarget reaches OMPT by this name, which often only a development package has.
    if path and not libc.strcmp(path, b"libomp.so"):
        library = real_dlopen(b"libomp.so.5", flags | libc.RTLD_NOLOAD)
        if library:
            return library
    # The loader searches the folders of whoever calls it.
    return jump_to(_next_dlopen(), path, flags)


def _open_behind_tracer(path: int, flags: int, caller: int) -> int:
    found = libc.malloc(libc.PATH_MAX)
    if not found or not is_ready():
        return 0
    _search(found, path, caller)
    # The loader knows the parent by its descriptor, which must not be used again until the parent is closed.
    file = libc.syscall(libc.SYS_MEMFD_CREATE, b"kabi-parent", libc.MFD_CLOEXEC)
    # With a token such as $ORIGIN, the path means something else to another caller.
    holder = 0 if libc.strchr(found, _DOLLAR) else _load_parent(file, found)
    library = real_dlopen(found, flags) if holder else 0
    if holder:
        libc.dlclose(holder)
    elif libc.strchr(found, _DOLLAR) or not libc.access(found, 0):
        note_text(layout.UNFOLLOWED, path)
    libc.close(file)
    libc.free(found)
    return library


def _search(found: int, path: int, caller: int) -> None:
    """Writes the file that a name means in the caller's own folders, or else the name itself."""
    info = stack(_INFO_SIZE)
    owner = Words(stack(WORD))
    sizes = Words(stack(_INFO_SIZE))
    is_bare = not libc.strchr(path, _SLASH) and libc.dladdr1(caller, info, owner, libc.RTLD_DL_LINKMAP)
    folders = Words(
        libc.malloc(sizes[0]) if is_bare and not libc.dlinfo(owner[0], libc.RTLD_DI_SERINFOSIZE, sizes) else 0
    )
    if folders:
        libc.memcpy(folders, sizes, _FOLDER_WORDS * WORD)
        libc.dlinfo(owner[0], libc.RTLD_DI_SERINFO, folders)
        for index in range(1, 1 + as_int(folders[1])):
            libc.snprintf(found, libc.PATH_MAX, b"%s/%s", folders[_FOLDER_WORDS * index], path)
            if not libc.access(found, 0):
                libc.free(folders)
                return
    libc.free(folders)
    libc.snprintf(found, libc.PATH_MAX, b"%s", path)


def _load_parent(file: int, path: int) -> int:
    """All is bound at once, since the order of the search ends with the parent."""
    tracer = DlInfo(stack(_INFO_SIZE))
    libc.dladdr(parent, tracer)
    libc.pwrite(file, parent.image, parent.size, 0)
    libc.pwrite(file, tracer.file, libc.strlen(tracer.file) + 1, parent.tracer_at)
    libc.pwrite(file, path, libc.strlen(path) + 1, parent.library_at)
    name = stack(64)
    libc.snprintf(name, 64, b"/proc/self/fd/%ld", file)
    return real_dlopen(name, libc.RTLD_NOW | libc.RTLD_DEEPBIND)
