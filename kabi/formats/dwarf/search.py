"""What a file's DWARF says about some kernels, and about the structs of some names."""

from collections.abc import Callable, Collection

from kabi.formats.dwarf import codes
from kabi.formats.dwarf.functions import functions_in, parameters_of
from kabi.formats.dwarf.sections import sections_of
from kabi.formats.dwarf.structs import UNNAMED, Structs, own_name
from kabi.formats.dwarf.units import Dwarf, Unit
from kabi.model.binary import DebugInfo, DebugType
from kabi.model.errors import Elsewhere, Problem, collected

# Takes how much of the work is done, and how much there is.
Report = Callable[[int, int], None]


def search(
    data: memoryview, symbols: Collection[str], type_names: Collection[str] = (), report: Report | None = None
) -> DebugInfo:
    """Reads the functions with these symbols and the structs with these names. A fault costs only its own unit."""
    faults: list[Problem] = []
    units: list[Unit] = []
    with collected(faults):
        units = Dwarf(sections_of(data)).units
    finder = _Finder(symbols, type_names)
    for index, unit in enumerate(units):
        with collected(faults):
            finder.add(unit)
        unit.forget_outline()
        if report:
            report(index + 1, len(units))
    structs = {name: struct for name, struct in finder.structs.items() if struct}
    return DebugInfo(finder.functions, structs, unread=str(faults[0]) if faults else None)


class _Finder:
    def __init__(self, symbols: Collection[str], type_names: Collection[str]) -> None:
        self._symbols = symbols
        self._type_names = {name for name in type_names if UNNAMED not in name}
        self._own_names = {ending for name in self._type_names for ending in _endings(name)}
        self.functions: dict[str, tuple[DebugType | None, ...]] = {}
        self.structs: dict[str, DebugType | None] = {}

    def add(self, unit: Unit) -> None:
        if unit.first_entry == unit.end:
            return
        if unit.is_skeleton:
            raise Elsewhere("it is in a .dwo file, as -gsplit-dwarf leaves it")
        structs = Structs()
        for symbol, function in functions_in(unit, self._symbols):
            parameters = tuple(structs.behind(each.target(codes.AT_TYPE)) for each in parameters_of(function))
            if parameters or symbol not in self.functions:
                self.functions[symbol] = parameters
        if not self._own_names:
            return
        for entry in unit.entries(*codes.STRUCT_TAGS, codes.TAG_TYPEDEF):
            if own_name(entry) in self._own_names:
                self._add_struct(structs.behind(entry))

    def _add_struct(self, struct: DebugType | None) -> None:
        if struct is None or struct.name not in self._type_names:
            return
        known = self.structs.setdefault(struct.name, struct)
        if known is not None and known.size != struct.size:
            # Two units can each have a struct of one name; then the name proves nothing.
            self.structs[struct.name] = None


def _endings(name: str) -> list[str]:
    """The name, and what follows each "::" in it. One of those is the struct's own."""
    parts = name.split("::")
    return ["::".join(parts[index:]) for index in range(len(parts))]
