"""An ELF file as it would lie in memory. An object file is linked here, at made-up addresses."""

from bisect import bisect_right
from collections import defaultdict
from dataclasses import dataclass

from kabi.abi.c.alignment import align_up
from kabi.formats import elf
from kabi.formats.cursor import c_string
from kabi.formats.elf import Elf, Section, Symbol
from kabi.host.dataflow import cells
from kabi.host.dataflow.cells import DERIVED, POINTER_SIZE, Value
from kabi.host.dataflow.space import MADE_UP, Space
from kabi.host.elf.relocations import DYNAMIC, STATIC, Terms
from kabi.model.errors import Damaged, KabiError

ADDRESS_SPACE = 1 << 64
# An object is laid out from here: its undefined symbols, its GOT, its sections, and then its other symbols.
_OBJECT_BASE = 0x1000_0000
# Where a linked file's undefined symbols are put: above the file, and below the stacks.
_IMPORT_BASE = MADE_UP // 2
_SYMBOL_SPACING = 16
_SECTION_ALIGNMENT = 16
# A longer section is zero-filled, and gets only this much room.
_LONGEST_SECTION = 1 << 30
# Writable only while the loader fills in addresses.
_FIXED_AFTER_LOADING = (".got", ".data.rel.ro", ".ldata.rel.ro")


@dataclass
class Area:
    """A section at its address."""

    name: str
    start: int
    data: memoryview
    flags: int
    # Marked writable, but written by the loader alone.
    fixed_after_loading: bool = False

    @property
    def end(self) -> int:
        return self.start + len(self.data)

    @property
    def executable(self) -> bool:
        return bool(self.flags & elf.SHF_EXECINSTR)

    @property
    def fixed(self) -> bool:
        """Whether the bytes stay as they are while the program runs."""
        return self.fixed_after_loading or not self.flags & elf.SHF_WRITE

    def writable_copy(self) -> bytearray:
        """The area's bytes, to relocate. They are copied out of the file the first time."""
        owner = self.data.obj
        if isinstance(owner, bytearray) and len(owner) == len(self.data):
            return owner
        copy = bytearray(self.data)
        self.data = memoryview(copy)
        return copy


class Program(Space):
    """`constant_sections` are the starts of the names of writable sections that the program never writes to."""

    def __init__(self, file: Elf, constant_sections: tuple[str, ...] = ()) -> None:
        super().__init__()
        self.file = file
        self.is_object = file.type == elf.ET_REL
        self.areas: list[Area] = []
        # The defined symbols, with their addresses as values.
        self.symbols: list[Symbol] = []
        # Undefined symbols have made-up addresses.
        self.imports: dict[int, str] = {}
        # By a symbol's address: the GOT slots that hold it and, in an object, the places that refer to it.
        self.slots: dict[int, list[int]] = defaultdict(list)
        self.uses: dict[int, list[int]] = defaultdict(list)
        self._fixed_names = _FIXED_AFTER_LOADING + constant_sections
        self._starts: list[int] = []
        if self.is_object:
            self._link()
        else:
            self._load()

    def area_at(self, address: int, size: int = 1) -> Area | None:
        """The area that holds all of a range."""
        index = bisect_right(self._starts, address) - 1
        if index < 0 or address + size > self.areas[index].end:
            return None
        return self.areas[index]

    def read(self, address: int, size: int) -> Value:
        area = self.area_at(address, size)
        if area is None or not area.fixed:
            return cells.unknown(size)
        offset = address - area.start
        value = tuple(area.data[offset : offset + size])
        if area.flags & (elf.SHF_WRITE | elf.SHF_EXECINSTR):
            # What the loader writes is an address or a copy of another file's data, not a constant of this one.
            return cells.doubted(value, DERIVED)
        return value

    def string(self, address: int) -> str | None:
        area = self.area_at(address)
        if area is None or not area.fixed:
            return None
        try:
            return c_string(area.data, address - area.start, "a string")
        except KabiError:
            return None

    def _index(self) -> None:
        """Makes the areas added so far known to `area_at`."""
        self.areas.sort(key=lambda area: area.start)
        self._starts = [area.start for area in self.areas]

    def _in_memory(self) -> dict[int, Section]:
        """The sections that have one address in a running program, by index."""
        return {
            index: section
            for index, section in enumerate(self.file.sections)
            if section.flags & elf.SHF_ALLOC and not section.flags & elf.SHF_TLS
        }

    def _add(self, index: int, start: int) -> Area:
        section = self.file.sections[index]
        name = self.file.names[index]
        area = Area(name, start, self.file.contents(section), section.flags, name.startswith(self._fixed_names))
        if area.data:
            self.areas.append(area)
        return area

    def _symbols_of(self, table_type: int) -> list[Symbol]:
        return [symbol for table in self.file.of_type(table_type) for symbol in self.file.symbols(table)]

    def _import(self, symbol: Symbol, address: int) -> int:
        self.imports[address] = symbol.name
        return address

    def _load(self) -> None:
        """Does the loader's work on a linked file."""
        for index, section in self._in_memory().items():
            self._add(index, section.address)
        self._index()
        self.symbols = list(self.file.defined_symbols.values())
        addresses = []
        for index, symbol in enumerate(self._symbols_of(elf.SHT_DYNSYM)):
            if symbol.section == elf.SHN_UNDEF:
                addresses.append(self._import(symbol, _IMPORT_BASE + _SYMBOL_SPACING * index))
            else:
                addresses.append(symbol.value)
        for table in self.file.of_type(elf.SHT_RELA):
            if table.flags & elf.SHF_ALLOC:
                self._relocate_loaded(table, addresses)

    def _relocate_loaded(self, table: Section, addresses: list[int]) -> None:
        kinds = DYNAMIC.get(self.file.machine, frozenset())
        for place, kind, symbol, addend in self.file.relocations(table):
            area = self.area_at(place, POINTER_SIZE)
            if area is None or not area.fixed or kind not in kinds:
                continue
            target = addend
            if symbol:
                target += _address_of(symbol, addresses)
                self.slots[target].append(place)
            offset = place - area.start
            area.writable_copy()[offset : offset + POINTER_SIZE] = _word(target)

    def _link(self) -> None:
        """Does the linker's work on an object, with a GOT slot for every symbol."""
        symbols = self._symbols_of(elf.SHT_SYMTAB)
        got = _OBJECT_BASE + _SYMBOL_SPACING * len(symbols)
        placed, end = self._place_sections(after=got + POINTER_SIZE * len(symbols))
        addresses = self._place_symbols(symbols, placed, end)
        slots = memoryview(b"".join(map(_word, addresses)))
        self.areas.append(Area(".got", got, slots, elf.SHF_WRITE, fixed_after_loading=True))
        self._index()
        for table in self.file.of_type(elf.SHT_RELA):
            area = placed.get(table.info)
            if area and area.fixed:
                self._relocate_object(area, table, addresses, got)

    def _place_sections(self, after: int) -> tuple[dict[int, Area], int]:
        """Gives each section an address. Returns the areas by section index, and where the last one ends."""
        sections = self._in_memory()
        placed = {}
        end = after
        for index in sorted(sections, key=lambda index: _placing_order(sections[index])):
            start = align_up(end + 1, _SECTION_ALIGNMENT)
            placed[index] = self._add(index, start)
            end = start + min(sections[index].size, _LONGEST_SECTION)
        return placed, end

    def _place_symbols(self, symbols: list[Symbol], placed: dict[int, Area], end: int) -> list[int]:
        """Gives each symbol an address, and returns them all by index."""
        addresses = []
        for index, symbol in enumerate(symbols):
            area = placed.get(symbol.section)
            if symbol.section == elf.SHN_UNDEF:
                address = self._import(symbol, _OBJECT_BASE + _SYMBOL_SPACING * index)
            else:
                base = area.start if area else end + _SYMBOL_SPACING * index
                address = (base + symbol.value) % ADDRESS_SPACE
            addresses.append(address)
            if area:
                self.symbols.append(symbol._replace(value=address))
        return addresses

    def _relocate_object(self, area: Area, table: Section, addresses: list[int], got: int) -> None:
        rules = STATIC.get(self.file.machine, {})
        data = area.writable_copy()
        for offset, kind, symbol, addend in self.file.relocations(table):
            rule = rules.get(kind)
            if rule is None or offset + rule.width > len(data):
                continue
            target = _address_of(symbol, addresses)
            place = area.start + offset
            slot = got + POINTER_SIZE * symbol
            rule.apply(data, offset, Terms(target + addend, place, slot + addend, got, addend))
            if area.executable:
                self.uses[target].append(place)


def _placing_order(section: Section) -> tuple[bool, bool]:
    """Sorts code first and zero-filled data last, to keep what matters within reach of short displacements."""
    is_zero_filled = section.type == elf.SHT_NOBITS
    is_data = not section.flags & elf.SHF_EXECINSTR
    return is_zero_filled, is_data


def _word(address: int) -> bytes:
    return (address % ADDRESS_SPACE).to_bytes(POINTER_SIZE, "little")


def _address_of(symbol: int, addresses: list[int]) -> int:
    if symbol >= len(addresses):
        raise Damaged(f"a relocation refers to symbol {symbol}, but there are only {len(addresses)}")
    return addresses[symbol]
