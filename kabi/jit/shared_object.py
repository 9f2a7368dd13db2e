"""Links one x86-64 object into a shared library, so that no linker need be installed."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from struct import pack

from llvmlite import binding, ir

from kabi.abi.c.alignment import align_up
from kabi.formats import elf
from kabi.formats.cursor import c_string
from kabi.formats.elf import Elf
from kabi.host.elf.relocations import STATIC, Terms
from kabi.jit.engine import verified

_PAGE, _HEADERS, _STUB = 0x1000, 0x200, 8
_ABSOLUTE, _GLOB_DAT, _RELATIVE = 1, 6, 8
_SHT_PROGBITS, _SHT_STRTAB, _SHT_HASH = 1, 3, 5
_READ, _WRITABLE = elf.SHF_ALLOC, elf.SHF_ALLOC | elf.SHF_WRITE
_SYMBOL, _RELOCATION = 24, 24


@dataclass
class _Section:
    name: str
    type: int
    flags: int
    data: bytearray
    link: str | None = None
    entry_size: int = 0
    # The address is also the offset in the file.
    address: int = 0


def link(module: ir.Module | str, needed: Sequence[str] = ()) -> bytes:
    parsed = verified(module)
    target = binding.Target.from_triple("x86_64-pc-linux-gnu")
    machine = target.create_target_machine(opt=1, reloc="pic", codemodel="small")
    return _Linker(Elf(memoryview(machine.emit_object(parsed))), needed).library()


@dataclass
class _Linker:
    source: Elf
    needed: Sequence[str]
    sections: dict[str, _Section] = field(default_factory=dict)

    def _add(self, name: str, type: int, flags: int, size: int, link: str | None = None, entry_size: int = 0) -> None:
        self.sections[name] = _Section(name, type, flags, bytearray(size), link, entry_size)

    def library(self) -> bytes:
        source = self.source
        table = source.of_type(elf.SHT_SYMTAB)[0]
        self._rows = source.symbol_rows(table)
        self._names = [c_string(source.strings(table), row[0], "a name") for row in self._rows]
        self._dynamic = [0, *(index for index, row in enumerate(self._rows) if row[1] >> 4)]
        self._strings = b"\0" + b"".join(name.encode() + b"\0" for name in (*self._names, *self.needed))
        self._plan()
        relocations = self._relocate()
        self._fill_tables(relocations)
        return self._file()

    def _plan(self) -> None:
        """Every symbol gets a stub and a slot, whether or not it needs one."""
        source, count = self.source, len(self._rows)
        relocations = count + sum(section.size for section in source.of_type(elf.SHT_RELA)) // _RELOCATION
        self._add(".dynsym", elf.SHT_DYNSYM, _READ, _SYMBOL * len(self._dynamic), ".dynstr", _SYMBOL)
        self._add(".dynstr", _SHT_STRTAB, _READ, len(self._strings))
        self._add(".hash", _SHT_HASH, _READ, 4 * (3 + len(self._dynamic)), ".dynsym", 4)
        self._add(".rela.dyn", elf.SHT_RELA, _READ, _RELOCATION * relocations, ".dynsym", _RELOCATION)
        self._add(".plt", _SHT_PROGBITS, _READ | elf.SHF_EXECINSTR, _STUB * count)
        self._add(".got", _SHT_PROGBITS, _WRITABLE, 8 * count)
        self._add(".dynamic", elf.SHT_DYNAMIC, _WRITABLE, 16 * (9 + len(self.needed)), ".dynstr", 16)
        for section, name in zip(source.sections, source.names, strict=True):
            if section.flags & elf.SHF_ALLOC:
                self._add(name, _SHT_PROGBITS, section.flags & (_WRITABLE | elf.SHF_EXECINSTR), section.size)
                self.sections[name].data[: len(source.contents(section))] = source.contents(section)
        self.sections = dict(sorted(self.sections.items(), key=lambda item: item[1].flags & elf.SHF_WRITE))
        self._end, self._writable = _HEADERS, 0
        for placed in self.sections.values():
            if placed.flags & elf.SHF_WRITE and not self._writable:
                self._end = self._writable = align_up(self._end, _PAGE)
            placed.address = align_up(self._end, 64)
            self._end = placed.address + len(placed.data)

    def _address(self, index: int) -> int | None:
        section, value = self._rows[index][3:5]
        name = self.source.names[section] if 0 < section < elf.SHN_LORESERVE else None
        return self.sections[name].address + value if name in self.sections else None

    def _relocate(self) -> list[bytes]:
        got, plt, dynamic = self.sections[".got"], self.sections[".plt"], []

        def at_load(place: int, index: int, kind: int, addend: int) -> bytes:
            address = self._address(index)
            if address is None:
                return pack("<QQq", place, self._dynamic.index(index) << 32 | kind, addend)
            return pack("<QQq", place, _RELATIVE, address + addend)

        for index in range(len(self._rows)):
            slot, stub = got.address + 8 * index, plt.address + _STUB * index
            plt.data[_STUB * index : _STUB * (index + 1)] = pack("<2si2x", b"\xff\x25", slot - stub - 6)
            if index in self._dynamic[1:] or self._address(index) is not None:
                dynamic.append(at_load(slot, index, _GLOB_DAT, 0))
        for table in self.source.of_type(elf.SHT_RELA):
            section = self.sections.get(self.source.names[table.info])
            for offset, kind, index, addend in self.source.relocations(table) if section else ():
                assert section
                place, target = section.address + offset, self._address(index) or plt.address + _STUB * index
                if kind == _ABSOLUTE:
                    dynamic.append(at_load(place, index, kind, addend))
                else:
                    terms = Terms(target + addend, place, got.address + 8 * index + addend, got.address, addend)
                    STATIC[elf.EM_X86_64][kind].apply(section.data, offset, terms)
        return dynamic

    def _string(self, name: str) -> int:
        return self._strings.index(b"\0" + name.encode() + b"\0") + 1

    def _fill_tables(self, relocations: list[bytes]) -> None:
        order, symbols = ["", *self.sections], bytes(_SYMBOL)
        for index in self._dynamic[1:]:
            _, info, other, section, _, size = self._rows[index]
            where = order.index(self.source.names[section]) if section else 0
            symbols += pack(
                "<IBBHQQ", self._string(self._names[index]), info, other, where, self._address(index) or 0, size
            )
        count, address = len(self._dynamic), {name: section.address for name, section in self.sections.items()}
        # One bucket, whose chain runs through every symbol.
        chains = pack(f"<{3 + count}I", 1, count, count - 1, 0, *range(count - 1))
        tags = [(1, self._string(name)) for name in self.needed]
        tags += [(4, address[".hash"]), (5, address[".dynstr"]), (6, address[".dynsym"]), (7, address[".rela.dyn"])]
        tags += [(8, _RELOCATION * len(relocations)), (9, _RELOCATION), (10, len(self._strings)), (11, _SYMBOL)]
        tables = {".dynsym": symbols, ".dynstr": self._strings, ".hash": chains, ".rela.dyn": b"".join(relocations)}
        for name, data in {**tables, ".dynamic": b"".join(pack("<qQ", *tag) for tag in tags)}.items():
            self.sections[name].data[: len(data)] = data

    def _file(self) -> bytes:
        order, image = ["", *self.sections, ".shstrtab"], bytearray(self._end)
        names, headers = "\0".join(order).encode() + b"\0", bytes(64)
        listing = _Section(".shstrtab", _SHT_STRTAB, 0, bytearray(names), address=self._end)
        for section in (*self.sections.values(), listing):
            image[section.address : section.address + len(section.data)] = section.data
            name, link = names.index(f"\0{section.name}\0".encode()) + 1, order.index(section.link or "")
            place = section.address * bool(section.flags), section.address, len(section.data)
            first_global = int(section.type == elf.SHT_DYNSYM)
            headers += pack(
                "<IIQQQQIIQQ", name, section.type, section.flags, *place, link, first_global, 1, section.entry_size
            )
        image += bytes(-len(image) % 8)
        dynamic = self.sections[".dynamic"]
        # Code, data, the dynamic table, and a stack that need not be executable.
        segments = [
            (1, 5, 0, self._writable, _PAGE),
            (1, 6, self._writable, self._end - self._writable, _PAGE),
            (2, 6, dynamic.address, len(dynamic.data), 8),
            (0x6474E551, 6, 0, 0, 16),
        ]
        counts = 64, 56, len(segments), 64, len(order), len(order) - 1
        start = pack(
            "<4sBBB9xHHIQQQI6H", elf.MAGIC, 2, 1, 1, elf.ET_DYN, elf.EM_X86_64, 1, 0, 64, len(image), 0, *counts
        )
        for kind, flags, at, size, alignment in segments:
            start += pack("<IIQQQQQQ", kind, flags, at, at, at, size, size, alignment)
        image[: len(start)] = start
        return bytes(image + headers)
