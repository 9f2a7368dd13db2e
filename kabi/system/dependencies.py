"""The libraries with kernels that the loader would bring in for a program. Nothing is loaded to find out."""

import os
import re
from collections import deque
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from kabi.formats import elf
from kabi.formats.cursor import contains, starts_with
from kabi.formats.elf import Elf
from kabi.host.openmp.entry_points import ENTRY_SECTIONS
from kabi.model.errors import KabiError
from kabi.scan.source import STANDARD_INPUT, open_bytes
from kabi.system.loader import find_library, is_system_library, search_folders

_OPENMP_SECTIONS = (".llvm.offloading", *ENTRY_SECTIONS)
_FATBIN_SECTIONS = (".nv_fatbin", ".hip_fatbin")
# Language runtimes, and the libraries of GPU vendors and frameworks. Their kernels are not the user's to mend.
_NOT_THE_USERS = re.compile(
    r"ld(?:-linux|64)[^/]*"
    r"|lib(?:c|m|dl|rt|util|pthread|gcc_s|stdc\+\+|c\+\+|c\+\+abi|unwind|atomic|gfortran|quadmath|flang_rt\.runtime"
    r"|omp|gomp|iomp5|omptarget|LLVM[\w-]*|python[\d.]*"
    r"|cuda|cudart|cu(?:blas|dnn|dss|fft|file|pti|rand|solver|sparse|tensor)\w*|nccl|npp\w+"
    r"|nv(?:idia-[\w-]+|blas|jpeg\w*|JitLink|rtc[\w-]*|shmem\w*|ToolsExt|infer\w*)"
    r"|amdhip64|amd_comgr|hsa-runtime64|MIOpen|rccl|hiprtc|(?:hip|roc)(?:blas|fft|rand|solver|sparse|tensor)\w*"
    r"|mkl_\w+|sycl|dnnl|torch\w*|c10\w*|tensorflow\w*"
    r")[\d.-]*\.so[\w.]*"
)


class Dependency(NamedTuple):
    """A library that `needed_by` names, and that `program` therefore loads. Without a path, it would not be found."""

    name: str
    path: str | None
    needed_by: str
    program: str


class _Loaded(NamedTuple):
    path: str
    file: Elf
    # The RPATH of the files that brought it in, which serves its own needs too.
    inherited: tuple[str, ...] = ()


def with_kernels(paths: Iterable[str]) -> Iterator[Dependency]:
    """The libraries of these files that hold kernels or would not be found, apart from those that are among them."""
    named = {path: os.path.realpath(path) for path in paths}
    folders = tuple(os.path.join(real, "") for real in named.values() if os.path.isdir(real))
    seen = set(named.values())
    for path in named:
        for dependency in _of_program(path):
            identity = os.path.realpath(dependency.path) if dependency.path else dependency.name
            if identity not in seen and not identity.startswith(folders):
                seen.add(identity)
                yield dependency


def _of_program(program: str) -> Iterator[Dependency]:
    """Goes breadth first, as ld.so does: the first library that is found for a name serves all who ask for it."""
    root = _linked_file(program)
    if root is None:
        return
    is_program = bool(root.named(".interp"))
    asked = set(root.dynamic_strings("soname"))
    waiting = deque([_Loaded(program, root)])
    while waiting:
        path, file, inherited = waiting.popleft()
        rpath, runpath = (":".join(file.dynamic_strings(tag)) for tag in ("rpath", "runpath"))
        passed_on = inherited if runpath else (*search_folders(rpath, path), *inherited)
        for name in file.dynamic_strings("needed"):
            if name in asked or _NOT_THE_USERS.fullmatch(name):
                continue
            asked.add(name)
            found = find_library(name, path, rpath, runpath, inherited)
            library = _linked_file(found) if found else None
            if found and library:
                waiting.append(_Loaded(found, library, passed_on))
                if _has_own_kernels(found, library, is_for_program=is_program):
                    yield Dependency(name, found, path, program)
            elif found or is_program:
                # A library's own needs are often met by the program that loads it.
                yield Dependency(name, found, path, program)


def _has_own_kernels(path: str, library: Elf, *, is_for_program: bool) -> bool:
    """OpenMP's kernels always count. Those of CUDA and HIP do in a program's libraries that are not the system's."""
    if not library.sections:
        return contains(library.data, b"__tgt_register_lib")
    if library.named(*_FATBIN_SECTIONS):
        return is_for_program and not is_system_library(path)
    return bool(library.named(*_OPENMP_SECTIONS))


def _linked_file(path: str) -> Elf | None:
    """None for anything but a sound ELF file. The scan says what is wrong with a damaged one."""
    if path == STANDARD_INPUT or not os.path.isfile(path):
        return None
    try:
        data = open_bytes(path)
        if not starts_with(data, elf.MAGIC):
            return None
        file = Elf(data)
        # These are read on demand, and must not fail later.
        _ = file.names
        for tag in ("needed", "soname", "rpath", "runpath"):
            file.dynamic_strings(tag)
    except (KabiError, OSError):
        return None
    return file
