"""An ELF file as it would lie in memory. An object file is linked here, at made-up addresses."""

from bisect import bisect_right
from collections import defaultdict
from dataclasses import dataclass

from kabi.abi.c.alignment import align_up
from kabi.formats import elf
from kabi.formats.cursor import c_string
from kabi.formats.elf import Elf, Section, Symbol
from kabi.host.dataflow import cells
from kabi.host.dataflow.cells import DERIVED, Value
from kabi.host.dataflow.space import MADE_UP, Space
from kabi.host.elf.relocations import DYNAMIC, STATIC, Terms
from kabi.host.openmp.entry_points import ENTRY_SECTIONS
from kabi.model.errors import KabiError

_OBJECT_BASE = 0x1000_0000
_IMPORT_SPACING = 16
# Writable only while the loader fills in addresses.
_FIXED_AFTER_LOADING = (".got", ".data.rel.ro", ".ldata.rel.ro", *ENTRY_SECTIONS)


@dataclass
class Area:
    name: str
    start: int
    data: memoryview
    flags: int

    @property
    def end(self) -> int:
        return self.start + len(self.data)

    @property
    def executable(self) -> bool:
        return bool(self.flags & elf.SHF_EXECINSTR)

    @property
    def fixed(self) -> bool:
        return not self.flags & elf.SHF_WRITE or self.name.startswith(_FIXED_AFTER_LOADING)

    def writable_copy(self) -> bytearray:
        if not isinstance(self.data.obj, bytearray) or len(self.data.obj) != len(self.data):
            self.data = memoryview(bytearray(self.data))
        assert isinstance(self.data.obj, bytearray)
        return self.data.obj


class Program(Space):
    def __init__(self, file: Elf) -> None:
        super().__init__()
        self.file = file
        self.is_object = file.type == elf.ET_REL
        self.areas: list[Area] = []
        self.symbols: list[Symbol] = []
        # Undefined symbols have made-up addresses.
        self.imports: dict[int, str] = {}
        # By a symbol's address: the GOT slots that hold it and, in an object, the places that refer to it.
        self.slots: dict[int, list[int]] = defaultdict(list)
        self.uses: dict[int, list[int]] = defaultdict(list)
        self._link() if self.is_object else self._load()

    def _index(self) -> None:
        self.areas.sort(key=lambda area: area.start)
        self._starts = [area.start for area in self.areas]

    def _in_memory(self) -> list[tuple[int, Section]]:
        loaded = [(i, section) for i, section in enumerate(self.file.sections) if section.flags & elf.SHF_ALLOC]
        return [(i, section) for i, section in loaded if not section.flags & elf.SHF_TLS]

    def _add(self, index: int, start: int) -> Area:
        section = self.file.sections[index]
        area = Area(self.file.names[index], start, self.file.contents(section), section.flags)
        if area.data:
            self.areas.append(area)
        return area

    def _load(self) -> None:
        for index, section in self._in_memory():
            self._add(index, section.address)
        self._index()
        self.symbols = list(self.file.defined_symbols.values())
        dynamic = [symbol for table in self.file.of_type(elf.SHT_DYNSYM) for symbol in self.file.symbols(table)]
        addresses = [self._resolve(symbol, MADE_UP // 2 + _IMPORT_SPACING * i, 0) for i, symbol in enumerate(dynamic)]
        for table in self.file.of_type(elf.SHT_RELA):
            for offset, kind, symbol, addend in self.file.relocations(table) if table.flags & elf.SHF_ALLOC else ():
                area = self.area_at(offset, 8)
                if area and area.fixed and kind in DYNAMIC.get(self.file.machine, ()):
                    target = (_symbol(addresses, symbol) if symbol else 0) + addend
                    start = offset - area.start
                    area.writable_copy()[start : start + 8] = (target % (1 << 64)).to_bytes(8, "little")
                    if symbol:
                        self.slots[target].append(offset)

    def _resolve(self, symbol: Symbol, if_undefined: int, base: int) -> int:
        if symbol.section != elf.SHN_UNDEF:
            return base + symbol.value
        self.imports[if_undefined] = symbol.name
        return if_undefined

    def _link(self) -> None:
        symbols = [symbol for table in self.file.of_type(elf.SHT_SYMTAB) for symbol in self.file.symbols(table)]
        got = _OBJECT_BASE + _IMPORT_SPACING * len(symbols)
        end, placed = got + 8 * len(symbols), {}
        # Code first and zero-filled data last, to keep what matters within reach of short displacements.
        order = sorted(
            self._in_memory(), key=lambda s: (s[1].type == elf.SHT_NOBITS, not s[1].flags & elf.SHF_EXECINSTR)
        )
        for index, section in order:
            placed[index] = self._add(index, align_up(end + 1, 16))
            end = placed[index].start + min(section.size, 1 << 30)
        addresses = []
        for index, symbol in enumerate(symbols):
            base = placed[symbol.section].start if symbol.section in placed else end + _IMPORT_SPACING * index
            addresses.append(self._resolve(symbol, _OBJECT_BASE + _IMPORT_SPACING * index, base) % (1 << 64))
            if symbol.section in placed:
                self.symbols.append(symbol._replace(value=addresses[-1]))
        table = b"".join(address.to_bytes(8, "little") for address in addresses)
        self.areas.append(Area(".got", got, memoryview(table), elf.SHF_WRITE))
        self._index()
        for section in self.file.of_type(elf.SHT_RELA):
            if section.info in placed and placed[section.info].fixed:
                self._relocate(placed[section.info], section, addresses, got)

    def _relocate(self, area: Area, table: Section, addresses: list[int], got: int) -> None:
        rules, data = STATIC.get(self.file.machine, {}), area.writable_copy()
        for offset, kind, symbol, addend in self.file.relocations(table):
            if kind in rules and offset + rules[kind].width <= len(data):
                target, place = _symbol(addresses, symbol), area.start + offset
                rules[kind].apply(data, offset, Terms(target + addend, place, got + 8 * symbol + addend, got, addend))
                if area.executable:
                    self.uses[target].append(place)

    def area_at(self, address: int, size: int = 1) -> Area | None:
        index = bisect_right(self._starts, address) - 1
        return self.areas[index] if index >= 0 and address + size <= self.areas[index].end else None

    def read(self, address: int, size: int) -> Value:
        area = self.area_at(address, size)
        if area is None or not area.fixed:
            return cells.unknown(size)
        value = tuple(area.data[address - area.start :][:size])
        # What the loader writes is an address or a copy of another file's data, not a constant of this one.
        return cells.doubted(value, DERIVED) if area.flags & (elf.SHF_WRITE | elf.SHF_EXECINSTR) else value

    def string(self, address: int) -> str | None:
        area = self.area_at(address)
        try:
            return c_string(area.data, address - area.start, "a string") if area and area.fixed else None
        except KabiError:
            return None


def _symbol(addresses: list[int], index: int) -> int:
    if index >= len(addresses):
        raise KabiError(f"a relocation refers to symbol {index}, but there are only {len(addresses)}")
    return addresses[index]
