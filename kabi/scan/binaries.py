"""Opens one binary: reads its host code, and finds the parts that hold its device code."""

from kabi import images
from kabi.abi.openmp.dyn_ptr import compilers
from kabi.formats import bundle, elf, ir, pe
from kabi.formats.cursor import contains, find_all, starts_with
from kabi.formats.elf import Elf
from kabi.host.openmp.entry_points import ENTRY_SECTIONS, imports_a_launch
from kabi.model.binary import Binary, Form, Image
from kabi.model.errors import KabiError, collected
from kabi.scan.containers import SECTIONS, is_container, laid_end_to_end, payload
from kabi.scan.parts import Opened, Part, Place, Reference
from kabi.scan.sections import Section, add_sections

_FILE_TYPES = {elf.ET_REL: "object", elf.ET_EXEC: "executable", elf.ET_DYN: "shared library"}
_SHT_PROGBITS = 1


def is_binary(data: memoryview) -> bool:
    return images.identify(data) is not None or is_container(data) or pe.is_image(data) or pe.is_object(data)


def open_binary(path: str, data: memoryview, search_data: bool) -> Opened:
    """Raises if nothing of it can be read."""
    opened, format = Opened(Binary(path)), images.identify(data)
    if format == "host-elf":
        _open_elf(Elf(data), opened, search_data)
    elif format == "llvm-ir":
        _open_module(data, opened)
    elif format:
        _open_bare(data, opened, Image(format, None))
    elif is_container(data):
        _open_container(data, opened)
    else:
        opened.binary.kind, sections = pe.read(data)
        listed = [Section(s.name, s.offset, s.size, not s.executable and s.name[:6] != ".debug") for s in sections]
        add_sections(data, listed, opened, search_data)
    return opened


def _open_bare(data: memoryview, opened: Opened, image: Image) -> None:
    opened.binary.kind, opened.is_bare = opened.binary.kind or "device image", True
    opened.binary.form = Form.DEVICE
    opened.parts = [Part(None, len(data), lambda: [Reference(image, lambda: data)])]


def _open_container(data: memoryview, opened: Opened) -> None:
    opened.binary.kind = "container of device images"
    opened.binary.form = Form.DEVICE
    opened.parts += laid_end_to_end(data, Place(), opened.units)
    # clang 14 bundles a program's bitcode with that of its devices.
    with collected([]):
        entries = bundle.entries(data)[0] if starts_with(data, bundle.MAGIC) else []
        for host in (data[entry.offset :][: entry.size] for entry in entries if entry.is_host):
            with collected(opened.binary.problems, "host", opened.binary.path):
                _open_module(host, opened) if ir.is_module(host) else None


def _open_elf(file: Elf, opened: Opened, search_data: bool) -> None:
    binary = opened.binary
    is_program = file.type == elf.ET_DYN and file.named(".interp")
    binary.kind = f"{file.processor or 'ELF'} {'executable' if is_program else _FILE_TYPES.get(file.type, 'file')}"
    if not file.sections:
        from kabi.scan import deep

        binary.deep = True
        opened.parts += deep.search(file.data[1:], Place(offset=1), opened.units)
        with collected(binary.problems, path=binary.path):
            if contains(file.data, b"__tgt_target_"):
                raise KabiError("it has no section headers, without which kabi cannot find its launches")
        return
    with collected(binary.problems, path=binary.path):
        binary.producers, binary.needed = compilers(file.comments()), file.dynamic_strings("needed")
        binary.rpath, binary.runpath = (":".join(file.dynamic_strings(tag)) or None for tag in ("rpath", "runpath"))
    with collected(binary.problems, path=binary.path):
        if file.named(*ENTRY_SECTIONS) or imports_a_launch(file):
            from kabi.host.read import read_elf

            read_elf(file, binary)
        else:
            binary.entries = []
    sections = [
        Section(
            name,
            section.offset,
            None if section.type == elf.SHT_NOBITS else section.size,
            section.type == _SHT_PROGBITS
            and not section.flags & elf.SHF_EXECINSTR
            and not name.startswith((".debug", ".zdebug", ".eh_frame", ".gnu.lto")),
        )
        for section, name in zip(file.sections, file.names, strict=True)
    ]
    if not binary.launches and not file.named(*SECTIONS) and _defines_kernels(file):
        _open_bare(file.data, opened, Image("host-elf", None))
    else:
        add_sections(file.data, sections, opened, search_data)


def _defines_kernels(file: Elf) -> bool:
    """A host image exports its kernels. A program keeps its own copies of them local."""
    for table in file.linking_tables():
        names = set(find_all(file.strings(table), b"__omp_offloading_"))
        for name, info, _, section, _, _ in file.symbol_rows(table) if names else ():
            if name in names and info >> 4 and info & 0xF == elf.STT_FUNC and section != elf.SHN_UNDEF:
                return True
    return False


def _open_module(data: memoryview, opened: Opened) -> None:
    from kabi.host.read import read_module
    from kabi.images import llvm_ir
    from kabi.images.runtime_functions import runtime_functions

    binary, parts = opened.binary, list[bundle.Entry]()
    with collected(binary.problems, path=binary.path):
        parts += () if ir.is_bitcode(data) else bundle.text_entries(data)
    pieces = {entry: data[entry.offset :][: entry.size] for entry in parts}
    for entry in (entry for entry in parts if not entry.is_host):
        opened.parts.append(payload(pieces[entry], Place(offset=entry.offset), bundle.arch_of(entry.id)))
    host = next((pieces[entry] for entry in parts if entry.is_host), None if parts else data)
    if host is None:
        binary.kind = "bundle of LLVM IR"
        return
    module = ir.read(host)
    binary.kind = f"{module.processor} LLVM {'bitcode' if ir.is_bitcode(host) else 'IR'}".strip()
    binary.producers = module.producers
    if not opened.parts and llvm_ir.is_device_code(module):
        _open_bare(data, opened, Image("llvm-ir", None))
        return
    for variable in module.variables.values():
        with collected(binary.problems, f"@{variable.name}", binary.path):
            if variable.section in SECTIONS and variable.initializer:
                value = variable.initializer()
                place = Place(f"@{variable.name}", relocatable=SECTIONS[variable.section])
                contents = memoryview(value.data if value.kind == "bytes" else b"")
                opened.parts += laid_end_to_end(contents, place, opened.units)
    with collected(binary.problems, path=binary.path):
        binary.runtime_functions = runtime_functions(module)
        read_module(module, binary)
