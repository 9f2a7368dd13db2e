"""A cubin's undefined symbols and stubs."""

from collections.abc import Iterator

from kabi.formats import elf
from kabi.formats.cursor import c_string
from kabi.formats.elf import Elf, Section
from kabi.images.code import sass
from kabi.model.binary import CodeFacts, Image

# The bit of st_other that marks shared memory. Undefined, it is the launch's dynamic shared memory.
_STO_SHARED = 0x40
# Neither a function nor a variable. cuBLAS's assembly kernels name their constant bank and shared memory so.
_STT_NOTYPE = 0


def read(data: memoryview, image: Image) -> CodeFacts:
    file = Elf(data)
    table = file.of_type(elf.SHT_SYMTAB)[0]
    stubs = _stubs(file, table, image)
    if file.type != elf.ET_REL:
        # ptxas and nvlink leave undefined only what the driver defines.
        return CodeFacts(stubs=stubs)
    names = file.strings(table)
    undefined = []
    defined = set()
    for name_start, info, other, section, _, _ in file.symbol_rows(table):
        binding = elf.symbol_binding(info)
        if binding == elf.STB_LOCAL:
            continue
        name = c_string(names, name_start, "a symbol's name")
        if section != elf.SHN_UNDEF:
            defined.add(name)
        elif binding == elf.STB_GLOBAL and elf.symbol_type(info) != _STT_NOTYPE and not other & _STO_SHARED:
            undefined.append(name)
    return CodeFacts(undefined=tuple(undefined), defined=frozenset(defined), stubs=stubs)


def _stubs(file: Elf, table: Section, image: Image) -> frozenset[str] | None:
    encoding = sass.encoding_for(image.arch)
    if encoding is None:
        return None
    names = file.strings(table)
    trapping = set(_trapping_sections(file, encoding, may_print=b"\0vprintf\0" in bytes(names)))
    if not trapping:
        return frozenset()
    return frozenset(
        c_string(names, name_start, "a symbol's name")
        for name_start, info, _, section, value, _ in file.symbol_rows(table)
        if section in trapping and value == 0 and elf.symbol_type(info) == elf.STT_FUNC
    )


def _trapping_sections(file: Elf, encoding: sass.Encoding, *, may_print: bool) -> Iterator[int]:
    """The indices of the sections whose function only traps. Each kernel has a section of its own."""
    for index, section in enumerate(file.sections):
        is_short_code = section.flags & elf.SHF_EXECINSTR and section.size <= sass.LONGEST_STUB
        if is_short_code and sass.only_traps(bytes(file.contents(section)), encoding, may_print=may_print):
            yield index
