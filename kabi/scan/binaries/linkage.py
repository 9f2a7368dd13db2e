"""What a host file's symbols say of how a linker or the loader binds each name."""

import re
from collections.abc import Iterator
from functools import lru_cache

from kabi.formats import elf
from kabi.formats.cursor import c_string
from kabi.formats.elf import Elf
from kabi.model.binary import HostSymbol, Linkage

_VISIBILITY_MASK = 3
_STV_DEFAULT = 0
_STV_PROTECTED = 3
_STUB_PREFIX = "__device_stub__"
_MANGLED_STUB = re.compile(rf"(?P<digits>\d{{1,4}}){_STUB_PREFIX}")
# Link-time optimisation tells local functions of one name apart by a suffix.
_RENAMED = re.compile(r"(?:\.lto_priv|\.llvm)?\.\d+$")
# Equal records are one object, which a worker then sends once.
_shared_symbol = lru_cache(maxsize=1 << 8)(HostSymbol)


def read_linkage(file: Elf) -> Linkage:
    """Each name that the file defines. A kernel that has only clang's stub is listed under its own symbol too."""
    symbols: dict[str, HostSymbol] = {}
    for table in file.of_type(elf.SHT_SYMTAB):
        for name, symbol in _definitions(file, table):
            if name in symbols:
                symbol = symbol._replace(definitions=symbols[name].definitions + 1)
            symbols[name] = symbol
    for table in file.of_type(elf.SHT_DYNSYM):
        for name, symbol in _definitions(file, table):
            if name in symbols and symbols[name].definitions > 1:
                symbol = symbol._replace(definitions=symbols[name].definitions)
            symbols[name] = symbol
    for stub in [name for name in symbols if _STUB_PREFIX in name]:
        symbol = symbols.pop(stub)
        for kernel in _kernels_of_stub(stub):
            symbols.setdefault(kernel, symbol)
    return Linkage(symbols, is_object=file.type == elf.ET_REL)


def _definitions(file: Elf, table: elf.Section) -> Iterator[tuple[str, HostSymbol]]:
    strings = file.strings(table)
    is_object = file.type == elf.ET_REL
    is_dynamic = table.type == elf.SHT_DYNSYM
    looked_up = _looked_up(file) if is_dynamic else set()
    for index, (name_offset, info, other, section, _, size) in enumerate(file.symbol_rows(table)):
        if section == elf.SHN_UNDEF or not size or elf.symbol_type(info) not in (elf.STT_FUNC, elf.STT_OBJECT):
            continue
        name = c_string(strings, name_offset, "a symbol's name")
        binding = elf.symbol_binding(info)
        visibility = other & _VISIBILITY_MASK
        is_global = binding != elf.STB_LOCAL
        is_exported = is_global and (is_object or is_dynamic) and visibility in (_STV_DEFAULT, _STV_PROTECTED)
        is_preemptible = is_exported and visibility == _STV_DEFAULT and (is_object or index in looked_up)
        if "." in name:
            name = _RENAMED.sub("", name)
        yield name, _shared_symbol(1, is_global, binding == elf.STB_WEAK, is_exported, is_preemptible)


def _looked_up(file: Elf) -> set[int]:
    """The dynamic symbols that the loader looks up. A program, or a -Bsymbolic library, has bound its own already."""
    tables = [section for section in file.of_type(elf.SHT_RELA) if section.flags & elf.SHF_ALLOC]
    return {symbol for table in tables for symbol in file.relocated_symbols(table)}


def _kernels_of_stub(stub: str) -> Iterator[str]:
    """The symbols that a stub's kernel may have. In 3ns119__device_stub__step, the length may start at any digit."""
    if stub.startswith(_STUB_PREFIX):
        yield stub.removeprefix(_STUB_PREFIX)
    elif match := _MANGLED_STUB.search(stub):
        for start in range(*match.span("digits")):
            length = int(stub[start : match.end("digits")]) - len(_STUB_PREFIX)
            if length > 0:
                yield f"{stub[:start]}{length}{stub[match.end() :]}"
