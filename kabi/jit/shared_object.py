"""Links one x86-64 object into a shared library, so that no linker need be installed."""

from collections.abc import Iterator, Sequence
from enum import IntEnum
from struct import Struct, pack
from typing import NamedTuple

from llvmlite import binding, ir

from kabi.formats import elf
from kabi.formats.cursor import c_string
from kabi.formats.elf import Elf
from kabi.host.elf.relocations import STATIC, Terms
from kabi.jit.elf_writer import SHT_STRTAB, Library, Section
from kabi.jit.engine import verified

_R_X86_64_64 = 1
_R_X86_64_GLOB_DAT = 6
_R_X86_64_RELATIVE = 8
_SHT_HASH = 5
_READ_ONLY = elf.SHF_ALLOC
_WRITABLE = elf.SHF_ALLOC | elf.SHF_WRITE
_EXECUTABLE = elf.SHF_ALLOC | elf.SHF_EXECINSTR
_BINDING_SHIFT = 4
_SYMBOL_SHIFT = 32

_SYMBOL = Struct("<IBBHQQ")
_RELOCATION = Struct("<QQq")
_DYNAMIC_ENTRY = Struct("<qQ")
_HASH_WORD_SIZE = 4
_SLOT_SIZE = 8
# A stub is `jmp *distance(%rip)` and padding. The distance counts from the end of the jump.
_STUB = Struct("<2si2x")
_JUMP_OPCODE = b"\xff\x25"
_JUMP_SIZE = 6


class _Tag(IntEnum):
    """The tags of the dynamic table. Each is written once, but NEEDED once for each library."""

    NULL = 0
    NEEDED = 1
    HASH = 4
    STRTAB = 5
    SYMTAB = 6
    RELA = 7
    RELASZ = 8
    RELAENT = 9
    STRSZ = 10
    SYMENT = 11


class _Symbol(NamedTuple):
    name: str
    info: int
    other: int
    section: int
    value: int
    size: int

    @property
    def is_local(self) -> bool:
        return self.info >> _BINDING_SHIFT == elf.STB_LOCAL


def link(module: ir.Module | str, needed: Sequence[str] = (), *, in_registers: bool = False) -> bytes:
    """Compiles the module into a shared library that depends on the `needed` ones.

    `in_registers` first takes the variables of its functions off the stack.
    """
    parsed = verified(module)
    target = binding.Target.from_triple("x86_64-pc-linux-gnu")
    machine = target.create_target_machine(opt=1, reloc="pic", codemodel="small")
    if in_registers:
        passes = binding.create_new_module_pass_manager()
        passes.add_sroa_pass()
        passes.add_simplify_cfg_pass()
        passes.run(parsed, binding.create_pass_builder(machine, binding.create_pipeline_tuning_options()))
    return _Linker(Elf(memoryview(machine.emit_object(parsed))), needed).link()


def _read_symbols(source: Elf) -> list[_Symbol]:
    table = source.of_type(elf.SHT_SYMTAB)[0]
    strings = source.strings(table)
    return [_Symbol(c_string(strings, name, "a name"), *rest) for name, *rest in source.symbol_rows(table)]


def _table(name: str, type: int, flags: int, *, entries: int, entry_size: int, link: str) -> Section:
    return Section(name, type, flags, bytearray(entries * entry_size), link, entry_size)


class _Linker:
    """Every symbol of the object gets a stub and a slot, whether or not it needs one."""

    def __init__(self, source: Elf, needed: Sequence[str]) -> None:
        self._source = source
        self._needed = needed
        self._symbols = _read_symbols(source)
        # For each symbol that the loader sees, its index in the dynamic table, which starts with the null symbol.
        visible = (index for index, symbol in enumerate(self._symbols) if not symbol.is_local)
        self._dynamic = {index: number for number, index in enumerate(visible, 1)}
        names = [*(symbol.name for symbol in self._symbols), *needed]
        self._strings = "\0".join(["", *names, ""]).encode()
        self._library = Library([*self._empty_tables(), *self._copied_sections()])
        self._sections = self._library.sections

    def link(self) -> bytes:
        relocations = b"".join([*self._slot_relocations(), *self._relocate_sections()])
        tables = {
            ".plt": self._stubs(),
            ".dynsym": self._symbol_table(),
            ".dynstr": self._strings,
            ".hash": self._hash_table(),
            ".rela.dyn": relocations,
            ".dynamic": self._dynamic_table(len(relocations)),
        }
        for name, data in tables.items():
            self._sections[name].data[: len(data)] = data
        return self._library.to_bytes()

    def _empty_tables(self) -> list[Section]:
        """The sections that linking adds, each as large as it can become."""
        count = len(self._symbols)
        dynamic = 1 + len(self._dynamic)
        relocations = count + sum(table.size for table in self._source.of_type(elf.SHT_RELA)) // _RELOCATION.size
        hash_words = len(self._hash_table()) // _HASH_WORD_SIZE
        tags = len(_Tag) - 1 + len(self._needed)
        return [
            _table(".dynsym", elf.SHT_DYNSYM, _READ_ONLY, entries=dynamic, entry_size=_SYMBOL.size, link=".dynstr"),
            Section(".dynstr", SHT_STRTAB, _READ_ONLY, bytearray(len(self._strings))),
            _table(".hash", _SHT_HASH, _READ_ONLY, entries=hash_words, entry_size=_HASH_WORD_SIZE, link=".dynsym"),
            _table(
                ".rela.dyn", elf.SHT_RELA, _READ_ONLY, entries=relocations, entry_size=_RELOCATION.size, link=".dynsym"
            ),
            Section(".plt", elf.SHT_PROGBITS, _EXECUTABLE, bytearray(_STUB.size * count)),
            Section(".got", elf.SHT_PROGBITS, _WRITABLE, bytearray(_SLOT_SIZE * count)),
            _table(
                ".dynamic", elf.SHT_DYNAMIC, _WRITABLE, entries=tags, entry_size=_DYNAMIC_ENTRY.size, link=".dynstr"
            ),
        ]

    def _copied_sections(self) -> Iterator[Section]:
        for section, name in zip(self._source.sections, self._source.names, strict=True):
            if section.flags & elf.SHF_ALLOC:
                # A section that takes no room in the object gets its zeros here.
                data = bytearray(self._source.contents(section)).ljust(section.size, b"\0")
                yield Section(name, elf.SHT_PROGBITS, section.flags & (_WRITABLE | _EXECUTABLE), data)

    def _address(self, index: int) -> int | None:
        """Where a symbol lies in the library; None if it is not defined there."""
        symbol = self._symbols[index]
        if not elf.SHN_UNDEF < symbol.section < elf.SHN_LORESERVE:
            return None
        section = self._sections.get(self._source.names[symbol.section])
        return section.address + symbol.value if section else None

    def _slot(self, index: int) -> int:
        return self._sections[".got"].address + _SLOT_SIZE * index

    def _stub(self, index: int) -> int:
        return self._sections[".plt"].address + _STUB.size * index

    def _string(self, name: str) -> int:
        return self._strings.index(b"\0" + name.encode() + b"\0") + 1

    def _stubs(self) -> bytes:
        distances = (self._slot(index) - self._stub(index) - _JUMP_SIZE for index in range(len(self._symbols)))
        return b"".join(_STUB.pack(_JUMP_OPCODE, distance) for distance in distances)

    def _at_load(self, place: int, index: int, kind: int, addend: int) -> bytes:
        """A relocation that has the loader write a symbol's address at a place."""
        address = self._address(index)
        if address is None:
            return _RELOCATION.pack(place, self._dynamic[index] << _SYMBOL_SHIFT | kind, addend)
        return _RELOCATION.pack(place, _R_X86_64_RELATIVE, address + addend)

    def _slot_relocations(self) -> Iterator[bytes]:
        for index in range(len(self._symbols)):
            if index in self._dynamic or self._address(index) is not None:
                yield self._at_load(self._slot(index), index, _R_X86_64_GLOB_DAT, addend=0)

    def _relocate_sections(self) -> list[bytes]:
        """Applies the object's relocations, and returns those that must wait for the loader."""
        waiting = []
        got = self._sections[".got"].address
        for table in self._source.of_type(elf.SHT_RELA):
            section = self._sections.get(self._source.names[table.info])
            if section is None:
                continue
            for offset, kind, index, addend in self._source.relocations(table):
                place = section.address + offset
                if kind == _R_X86_64_64:
                    waiting.append(self._at_load(place, index, kind, addend))
                else:
                    target = self._address(index) or self._stub(index)
                    terms = Terms(target + addend, place, self._slot(index) + addend, got, addend)
                    STATIC[elf.EM_X86_64][kind].apply(section.data, offset, terms)
        return waiting

    def _symbol_table(self) -> bytes:
        records = [bytes(_SYMBOL.size)]
        for index in self._dynamic:
            symbol = self._symbols[index]
            section = self._library.number_of(self._source.names[symbol.section])
            address = self._address(index) or 0
            name = self._string(symbol.name)
            records.append(_SYMBOL.pack(name, symbol.info, symbol.other, section, address, symbol.size))
        return b"".join(records)

    def _hash_table(self) -> bytes:
        """One bucket, whose chain runs from the last symbol down through every other."""
        last = len(self._dynamic)
        buckets = [last]
        chains = [0, *range(last)]
        words = [len(buckets), len(chains), *buckets, *chains]
        return pack(f"<{len(words)}I", *words)

    def _dynamic_table(self, relocations_size: int) -> bytes:
        entries = [
            *((_Tag.NEEDED, self._string(name)) for name in self._needed),
            (_Tag.HASH, self._sections[".hash"].address),
            (_Tag.STRTAB, self._sections[".dynstr"].address),
            (_Tag.SYMTAB, self._sections[".dynsym"].address),
            (_Tag.RELA, self._sections[".rela.dyn"].address),
            (_Tag.RELASZ, relocations_size),
            (_Tag.RELAENT, _RELOCATION.size),
            (_Tag.STRSZ, len(self._strings)),
            (_Tag.SYMENT, _SYMBOL.size),
            (_Tag.NULL, 0),
        ]
        return b"".join(_DYNAMIC_ENTRY.pack(tag, value) for tag, value in entries)
