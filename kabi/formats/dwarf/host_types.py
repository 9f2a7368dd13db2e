"""Every description that a host's DWARF gives of some kernels' parameters, and of the types of some names."""

from collections.abc import Collection

from kabi.formats.dwarf import codes
from kabi.formats.dwarf.alignments import Alignments
from kabi.formats.dwarf.functions import functions_in, parameters_of
from kabi.formats.dwarf.links import has_supplement
from kabi.formats.dwarf.search import Report, read_units
from kabi.formats.dwarf.split import SplitOpener
from kabi.formats.dwarf.structs import UNNAMED, Structs, own_name, qualified_name, resolved
from kabi.formats.dwarf.units import IN_SUPPLEMENT, Entry, Unit
from kabi.model.binary import HostType, HostTypes

_NAMED_TAGS = (*codes.STRUCT_TAGS, codes.TAG_TYPEDEF, codes.TAG_ENUMERATION_TYPE)


def host_types(
    data: memoryview,
    symbols: Collection[str],
    type_names: Collection[str],
    report: Report | None = None,
    open_split: SplitOpener | None = None,
) -> HostTypes:
    """Reads every unit, since each was compiled by itself and may have its own idea of a type."""
    collector = _Collector(symbols, type_names)
    unread = read_units(data, collector.add, report, open_split)
    if unread is None and has_supplement(data):
        # A type that was moved there whole leaves no trace here.
        unread = IN_SUPPLEMENT
    return collector.found._replace(unread=unread)


class _Collector:
    def __init__(self, symbols: Collection[str], type_names: Collection[str]) -> None:
        self._symbols = symbols
        self._type_names = {name for name in type_names if UNNAMED not in name}
        self._own_names = {ending for name in self._type_names for ending in _endings(name)}
        self.found = HostTypes({}, {})

    def add(self, unit: Unit) -> None:
        types = _Types()
        source = unit.root.string(codes.AT_NAME)
        for symbol, function in functions_in(unit, self._symbols):
            if _is_namesake(function):
                continue
            signature = tuple(types.describe(each.target(codes.AT_TYPE)) for each in parameters_of(function))
            self.found.signatures.setdefault(symbol, {}).setdefault(signature, source)
        if not self._own_names:
            return
        for entry in unit.entries(*_NAMED_TAGS):
            described = types.describe(entry) if own_name(entry) in self._own_names else None
            if described and described.name in self._type_names:
                self.found.named.setdefault(described.name, {}).setdefault(described, source)


def _endings(name: str) -> list[str]:
    """The name, and what follows each "::" in it. One of those is the type's own."""
    parts = name.split("::")
    return ["::".join(parts[index:]) for index in range(len(parts))]


def _is_namesake(function: Entry) -> bool:
    """Whether this is a file's own function, which only happens to be called as an extern "C" kernel is."""
    return not any(map(function.has, (codes.AT_EXTERNAL, codes.AT_LINKAGE_NAME, codes.AT_MIPS_LINKAGE_NAME)))


class _Types:
    """Describes the types of one unit."""

    def __init__(self) -> None:
        # Compilers differ in what they give as a bit-field's offset.
        self._structs = Structs(with_bit_fields=False)
        self._alignments = Alignments()

    def describe(self, entry: Entry | None) -> HostType | None:
        """None for a type whose size is not given."""
        type, typedef = resolved(entry)
        if type is None:
            return None
        if type.tag in codes.STRUCT_TAGS:
            return self._struct(entry, type)
        if type.tag == codes.TAG_POINTER_TYPE:
            return HostType("pointer", type.unit.encoding.address_size, "pointer")
        size = type.number(codes.AT_BYTE_SIZE)
        if size and type.tag == codes.TAG_BASE_TYPE:
            return HostType(own_name(type), size, "scalar")
        if size and type.tag == codes.TAG_ENUMERATION_TYPE:
            namer = typedef if typedef and own_name(type) == UNNAMED else type
            return HostType(qualified_name(namer), size, "scalar")
        return None

    def _struct(self, entry: Entry | None, definition: Entry) -> HostType | None:
        struct = self._structs.behind(entry)
        if struct is None:
            return None
        offsets = tuple((name, offset) for name, (offset, _) in struct.fields.items())
        described = HostType(struct.name, struct.size, "struct", offsets)
        if alignment := self._alignments.of(definition):
            return described._replace(alignment=alignment.bytes, states_alignment=alignment.is_stated)
        return described
