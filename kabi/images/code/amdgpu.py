"""A code object's undefined symbols and stubs."""

import re
from struct import Struct

from kabi.formats import elf
from kabi.formats.cursor import c_string, unpack
from kabi.formats.elf import Elf, Symbol
from kabi.model.binary import CodeFacts, Image

_DESCRIPTOR_SUFFIX = ".kd"
# Of a kernel's descriptor: the distance to its code, and how its arguments are preloaded.
_DESCRIPTOR = Struct("<16xq34xH4x")
_PRELOADED_COUNT_MASK = 0x7F
# Firmware that preloads arguments skips this many bytes, which clang 18 and 19 begin with a trap.
_PRELOAD_HEADER_SIZE = 256
# Version 2 has no descriptors.
_WITHOUT_DESCRIPTORS = "2"

_FROM_GFX11 = re.compile(r"gfx1[1-9](?:\d[\da-f]|-)")
# s_trap 2, after what sets it up: up to gfx8 the queue's address, and on gfx1250 the wave's mode.
_STUB_BEFORE_GFX11 = re.compile(
    rb"""(?: ..\x06\xc0....     # s_load_dwordx2
           | ..\x8c\xbf         # s_waitcnt
           | .\x01\x80\xbe      # s_mov_b64 s[0:1]
         ){0,4} \x02\x00\x92\xbf""",
    re.S | re.X,
)
_STUB_FROM_GFX11 = re.compile(
    rb"""(?: ..\x80\xb9....     # s_setreg_imm32_b32
         )? \x02\x00\x90\xbf""",
    re.S | re.X,
)


def read(data: memoryview, image: Image) -> CodeFacts:
    file = Elf(data)
    tables = file.of_type(elf.SHT_DYNSYM)
    if not tables:
        # It awaits a link, or has lost its sections.
        return CodeFacts(stubs=None if image.kernels else frozenset())
    stubs = None if image.isa_version == _WITHOUT_DESCRIPTORS else _stubs(file, tables[0], image)
    return CodeFacts(undefined=_undefined(file, tables[0]), stubs=stubs)


def _undefined(file: Elf, table: elf.Section) -> tuple[str, ...]:
    """The undefined symbols that the loader looks up, which are those that a relocation names."""
    name_starts = {
        index: name_start
        for index, (name_start, info, _, section, _, _) in enumerate(file.symbol_rows(table))
        if section == elf.SHN_UNDEF and elf.symbol_binding(info) == elf.STB_GLOBAL
    }
    if not name_starts:
        return ()
    dynamic = [section for section in file.of_type(elf.SHT_RELA) if section.flags & elf.SHF_ALLOC]
    used = {relocation.symbol for section in dynamic for relocation in file.relocations(section)}
    names = file.strings(table)
    return tuple(c_string(names, start, "a symbol's name") for index, start in name_starts.items() if index in used)


def _stubs(file: Elf, table: elf.Section, image: Image) -> frozenset[str]:
    stub = _STUB_FROM_GFX11 if _FROM_GFX11.match(image.arch or "") else _STUB_BEFORE_GFX11
    code_sections = [section for section in file.sections if section.flags & elf.SHF_EXECINSTR]
    found = set()
    for symbol in file.symbols(table):
        if symbol.section == elf.SHN_UNDEF or not symbol.name.endswith(_DESCRIPTOR_SUFFIX):
            continue
        entry = _entry_point(file, symbol)
        for section in code_sections:
            offset = entry - section.address
            if 0 <= offset < section.size and stub.match(file.contents(section), offset):
                found.add(symbol.name.removesuffix(_DESCRIPTOR_SUFFIX))
    return frozenset(found)


def _entry_point(file: Elf, descriptor: Symbol) -> int:
    """The address of the first instruction that a kernel runs."""
    section = file.section(descriptor.section, "a kernel's descriptor")
    offset = descriptor.value - section.address
    distance, preload = unpack(_DESCRIPTOR, file.contents(section), offset, "a kernel's descriptor")
    skipped = _PRELOAD_HEADER_SIZE if preload & _PRELOADED_COUNT_MASK else 0
    return int(descriptor.value + distance + skipped)
