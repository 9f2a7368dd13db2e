"""Reads one binary: its device images, and the launches in its host code."""

from collections.abc import Iterable, Iterator

from kabi import images
from kabi.abi.dyn_ptr import compilers
from kabi.formats import ar, elf, ir, offload_binary
from kabi.formats.cursor import find_all, starts_with
from kabi.formats.elf import Elf
from kabi.model.binary import Binary, Image
from kabi.model.errors import KabiError, Problem, collected
from kabi.scan import openmp
from kabi.scan.openmp import Payload

_MAX_DEPTH = 8
_FILE_TYPES = {elf.ET_REL: "object", elf.ET_EXEC: "executable", elf.ET_DYN: "shared library"}
_UNREAD_SECTIONS = {
    ".nv_fatbin": "a CUDA fatbin",
    "__nv_relfatbin": "a CUDA fatbin",
    ".hip_fatbin": "a HIP bundle",
    ".gnu.offload_funcs": "GCC's offload images",
}
_UNREAD_FILES = {
    b"\x50\xed\x55\xba": "a CUDA fatbin",
    b"CCOB": "a HIP bundle",
    openmp.BUNDLE_PREFIX.encode(): "a HIP bundle",
    b"\x03\x02\x23\x07": "SPIR-V",
    b"PK\x03\x04": "a zip archive",
    b"MZ": "a Windows binary",
}


def is_binary(data: memoryview) -> bool:
    magics = (ar.MAGIC, ar.THIN_MAGIC, offload_binary.MAGIC, *_UNREAD_FILES)
    return any(starts_with(data, magic) for magic in magics) or images.identify(data) is not None


def read(path: str, data: memoryview, depth: int = 0) -> Iterator[Binary]:
    """One record for a file, or for each member of an archive. Raises if nothing of it can be read."""
    if not starts_with(data, ar.MAGIC) and not starts_with(data, ar.THIN_MAGIC):
        yield _read_one(path, data)
        return
    if depth >= _MAX_DEPTH:
        raise KabiError(f"containers are nested more than {_MAX_DEPTH} deep, which is kabi's limit")
    archive, empty = Binary(path, "archive"), True
    with collected(archive.problems, path=path):
        for name, member in ar.members(data):
            if member is None:
                raise KabiError("a thin archive holds only the paths of its members; inspect those files")
            damaged = Binary(f"{path}!{name}")
            with collected(damaged.problems, path=damaged.path):
                if is_binary(member):
                    empty = False
                    yield from read(damaged.path, member, depth + 1)
            if damaged.problems:
                yield damaged
    if archive.problems or empty:
        yield archive


def _read_one(path: str, data: memoryview) -> Binary:
    binary, format = Binary(path), images.identify(data)
    if format == "host-elf":
        _read_elf(Elf(data), binary)
    elif format == "llvm-ir":
        _read_module(data, binary)
    elif starts_with(data, offload_binary.MAGIC):
        binary.kind = "offload container"
        _add_images(binary, openmp.in_containers(data, None))
    elif format:
        binary.kind = "device image"
        binary.images.append(Image(format, None))
        images.read(data, binary.images[0], binary.problems)
    else:
        binary.problems.append(Problem(path, None, _not_readable(data)))
    return binary


def _not_readable(data: memoryview) -> str:
    known = next((what for magic, what in _UNREAD_FILES.items() if starts_with(data, magic)), None)
    return f"kabi cannot read {known} yet" if known else f"the format is unknown; it starts {data[:4].hex(' ')}"


def _read_elf(file: Elf, binary: Binary) -> None:
    from kabi.host.read import read_elf

    is_program = file.type == elf.ET_DYN and file.named(".interp")
    binary.kind = f"{file.processor or 'ELF'} {'executable' if is_program else _FILE_TYPES.get(file.type, 'file')}"
    if not file.sections:
        raise KabiError("it has no section headers, without which kabi cannot find its launches")
    with collected(binary.problems, path=binary.path):
        binary.producers, binary.needed = compilers(file.comments()), file.needed()
    with collected(binary.problems, path=binary.path):
        read_elf(file, binary)
    for section, name in zip(file.sections, file.names, strict=True):
        with collected(binary.problems, path=binary.path):
            _read_section(file, section, name, binary)
    if binary.images or binary.problems:
        return
    if not binary.launches and _defines_kernels(file):
        _add_images(binary, [Payload(file.data, None)])
    elif binary.entries:
        binary.deep = True
        for section in file.named(".rodata", ".data", ".lrodata"):
            _add_images(binary, openmp.in_data(file.contents(section), ".rodata"))


def _defines_kernels(file: Elf) -> bool:
    """A host image exports its kernels. A program keeps its own copies of them local."""
    for table in file.of_type(elf.SHT_SYMTAB if file.type == elf.ET_REL else elf.SHT_DYNSYM):
        strings = file.strings(table)
        names = set(find_all(strings, b"__omp_offloading_"))
        rows = file.symbol_rows(table) if names else ()
        if any(name in names and info >> 4 and info & 0xF == elf.STT_FUNC and at for name, info, _, at, _, _ in rows):
            return True
    return False


def _read_section(file: Elf, section: elf.Section, name: str, binary: Binary) -> None:
    if name in _UNREAD_SECTIONS or name.startswith(openmp.BUNDLE_PREFIX + "hip"):
        raise KabiError(f"kabi cannot read {_UNREAD_SECTIONS.get(name, 'a HIP bundle')} yet", name)
    if name == openmp.SECTION and section.type == elf.SHT_NOBITS:
        raise KabiError("the device code is not in this file, which holds only debug information", name)
    if name == openmp.SECTION:
        _add_images(binary, openmp.in_containers(file.contents(section), name))
    elif name.startswith(openmp.BUNDLE_PREFIX + "openmp"):
        _add_images(binary, [Payload(file.contents(section), name)])


def _read_module(data: memoryview, binary: Binary) -> None:
    from kabi.host.read import read_module
    from kabi.images import llvm_ir

    parts = [] if ir.is_bitcode(data) else openmp.in_text_bundle(data)
    _add_images(binary, (payload for target, payload in parts if not target.startswith("host")))
    module = ir.read(next((payload.data for target, payload in parts if target.startswith("host")), data))
    binary.kind = f"{module.processor} LLVM {'bitcode' if ir.is_bitcode(data) else 'IR'}".strip()
    binary.producers = module.producers
    if llvm_ir.is_device_code(module):
        binary.images.append(Image("llvm-ir", None))
        llvm_ir.read_module(module, binary.images[0])
        return
    for variable in module.variables.values():
        with collected(binary.problems, f"@{variable.name}", binary.path):
            if variable.section in _UNREAD_SECTIONS:
                raise KabiError(f"kabi cannot read {_UNREAD_SECTIONS[variable.section]} yet")
            if variable.section == openmp.SECTION and variable.initializer:
                value = variable.initializer()
                contents = memoryview(value.data if value.kind == "bytes" else b"")
                _add_images(binary, openmp.in_containers(contents, f"@{variable.name}"))
    with collected(binary.problems, path=binary.path):
        read_module(module, binary)


def _add_images(binary: Binary, payloads: Iterable[Payload]) -> None:
    for payload in payloads:
        inner: list[Problem] = []
        with collected(binary.problems, payload.where, binary.path):
            format = images.identify(payload.data)
            if format is None:
                raise KabiError(_not_readable(payload.data))
            unit = binary.images[-1].unit + (not payload.continues) if binary.images else 0
            binary.images.append(Image(format, payload.arch or None, payload.where, unit))
            images.read(payload.data, binary.images[-1], inner)
        binary.problems += [Problem(binary.path, payload.where, problem.message) for problem in inner]
