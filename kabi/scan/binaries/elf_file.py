"""An ELF program, library or object for a host's processor."""

from collections.abc import Iterator
from functools import partial

from kabi import images
from kabi.abi.openmp.dyn_ptr import compilers
from kabi.formats import elf, loaded
from kabi.formats.cursor import contains, find_all, find_any, starts_with
from kabi.formats.elf import Elf
from kabi.host.openmp.entry_points import ENTRY_SECTIONS, imports_a_launch
from kabi.host.registering.sections import FATBIN_SECTIONS, WRAPPER_MAGICS, WRAPPER_SECTIONS
from kabi.model.binary import Binary, Form
from kabi.model.errors import Problem, collected
from kabi.model.registered import Registered
from kabi.scan.binaries.host_strings import spelled_symbols
from kabi.scan.binaries.linkage import read_linkage
from kabi.scan.binaries.record import begin, whole_file
from kabi.scan.binaries.sections import BUNDLE_PREFIX, MODULE_LOADERS, Section, Sections, searchable
from kabi.scan.containers import intel
from kabi.scan.debug import read_host_side
from kabi.scan.kinds import Context
from kabi.scan.node import Item, Label, Meanwhile, Node, Outcome, Read

_FILE_TYPES = {elf.ET_REL: "object", elf.ET_EXEC: "executable", elf.ET_DYN: "shared library"}
_SYCL_REGISTRATION = b"__sycl_register_lib"
_NOT_DATA = (".debug", ".zdebug", ".eh_frame", ".gnu.lto")


def is_host_file(data: memoryview) -> bool:
    return starts_with(data, elf.MAGIC) and images.identify(data) == "host-elf"


def read(node: Node, context: Context) -> Outcome:
    file = Elf(node.content.whole())
    if intel.is_for_gpu(file):
        binary, label = begin(node, "ELF file for an Intel GPU", Form.DEVICE)
        binary.device_bytes = len(file.data)
        return Read(binary, intel.images(file, node.place, label))
    binary, label = begin(node, _kind(file))
    binary.host_processor = file.processor
    if not file.sections:
        if context.question.registrations and any(contains(file.data, magic) for magic in WRAPPER_MAGICS):
            binary.registered = Registered(unread="it has no section headers")
        return _without_sections(file, node, binary, label)
    with collected(binary.problems, path=binary.path):
        _read_linkage(file, binary)
    with collected(binary.problems, path=binary.path):
        _read_launches(file, binary)
    if not binary.launches and not file.named(*context.table.sections) and _defines_kernels(file):
        return whole_file(node, binary, "host-elf")
    if context.question.host_symbols and _has_device_section(file, context):
        with collected(binary.problems, path=binary.path):
            binary.linkage = read_linkage(file)
    if context.question.host_debug and binary.launches:
        read_host_side(node.place, file.data, binary)
    meanwhile = None
    if context.question.registrations and file.named(*WRAPPER_SECTIONS, *FATBIN_SECTIONS):
        from kabi.host.read import read_registered

        meanwhile = Meanwhile(partial(read_registered, file), partial(_record_symbols, file, binary, context))
    else:
        _record_symbols(file, binary, context, None)
    imports_loader = False
    registers_sycl = False
    with collected(binary.problems, path=binary.path):
        imports_loader = context.question.follows_loaders and _imports_loader(file)
        registers_sycl = any(contains(file.strings(table), _SYCL_REGISTRATION) for table in file.linking_tables())
    sections = Sections(node, binary, label, _sections(file), partial(loaded.of_elf, file))
    parts = sections.parts(context, imports_loader=imports_loader, registers_sycl=registers_sycl)
    return Read(binary, parts, meanwhile)


def _record_symbols(file: Elf, binary: Binary, context: Context, registered: Registered | None) -> None:
    """Gives the binary the kernels that its host code registers, and the names that it could ask for."""
    binary.registered = registered
    if context.question.host_strings and file.named(*context.table.sections):
        binary.spelled_symbols = _registered_symbols(binary) or spelled_symbols(file.data, _sections(file))


def _has_device_section(file: Elf, context: Context) -> bool:
    return any(name in context.table.sections or name.startswith(BUNDLE_PREFIX) for name in file.names)


def _registered_symbols(binary: Binary) -> frozenset[str]:
    """Every name that the host registers, or none unless all of them were found."""
    fatbins = binary.registered.fatbins if binary.registered else []
    if not all(fatbin.is_complete for fatbin in fatbins):
        return frozenset()
    return frozenset(symbol for fatbin in fatbins for symbol in fatbin.symbols)


def _kind(file: Elf) -> str:
    is_program = file.type == elf.ET_DYN and file.named(".interp")
    role = "executable" if is_program else _FILE_TYPES.get(file.type, "file")
    return f"{file.processor or 'ELF'} {role}"


def _without_sections(file: Elf, node: Node, binary: Binary, label: Label) -> Read:
    binary.deep = True
    if contains(file.data, b"__tgt_target_"):
        message = "it has no section headers, without which kabi cannot find its launches"
        binary.problems.append(Problem(binary.path, None, message, "unsupported"))
    return Read(binary, _parts_without_sections(file, node, binary, label))


def _parts_without_sections(file: Elf, node: Node, binary: Binary, label: Label) -> Iterator[Item]:
    taken = []
    if contains(file.data, _SYCL_REGISTRATION):
        from kabi.scan.binaries.sycl_host import SyclHost

        host = SyclHost(node, binary, [], partial(loaded.of_elf, file))
        yield from host.images(label, is_sure=True)
        taken = host.extents
    # From the second byte, or the search would find the file itself.
    yield from searchable(file.data[1:], 1, node.place.after(1), label, taken)


def _read_linkage(file: Elf, binary: Binary) -> None:
    binary.producers = compilers(file.comments())
    binary.needed = file.dynamic_strings("needed")
    binary.soname = next(iter(file.dynamic_strings("soname")), None)
    binary.rpath = ":".join(file.dynamic_strings("rpath")) or None
    binary.runpath = ":".join(file.dynamic_strings("runpath")) or None


def _read_launches(file: Elf, binary: Binary) -> None:
    if file.named(*ENTRY_SECTIONS) or imports_a_launch(file):
        from kabi.host.read import read_elf

        read_elf(file, binary)
    else:
        binary.entries = []


def _sections(file: Elf) -> list[Section]:
    sections = []
    for section, name in zip(file.sections, file.names, strict=True):
        size = None if section.type == elf.SHT_NOBITS else section.size
        is_code = bool(section.flags & elf.SHF_EXECINSTR)
        is_data = section.type == elf.SHT_PROGBITS and not is_code and not name.startswith(_NOT_DATA)
        sections.append(Section(name, section.offset, size, is_data))
    return sections


def _defines_kernels(file: Elf) -> bool:
    """Whether this is a host image, which exports its kernels. A program keeps its own copies of them local."""
    for table in file.linking_tables():
        names = set(find_all(file.strings(table), b"__omp_offloading_"))
        if not names:
            continue
        for name, info, _, section, _, _ in file.symbol_rows(table):
            if name not in names or section == elf.SHN_UNDEF:
                continue
            if elf.symbol_binding(info) != elf.STB_LOCAL and elf.symbol_type(info) == elf.STT_FUNC:
                return True
    return False


def _imports_loader(file: Elf) -> bool:
    """Whether the file can hand an image of its own to the driver."""
    prefixes = tuple(name.decode() for name in MODULE_LOADERS)
    for table in file.linking_tables():
        # Searching the names first spares most files the reading of their symbols.
        if next(find_any(file.strings(table), MODULE_LOADERS), None) is not None:
            return any(each.section == elf.SHN_UNDEF and each.name.startswith(prefixes) for each in file.symbols(table))
    return False
