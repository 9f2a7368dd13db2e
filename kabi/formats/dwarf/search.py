"""What a file's DWARF says about some kernels."""

from collections.abc import Callable, Collection

from kabi.formats.dwarf import codes
from kabi.formats.dwarf.functions import functions_in, parameters_of
from kabi.formats.dwarf.sections import sections_of
from kabi.formats.dwarf.split import SplitOpener, full_units
from kabi.formats.dwarf.structs import Structs
from kabi.formats.dwarf.units import Dwarf, Unit
from kabi.model.binary import DebugInfo, DebugType
from kabi.model.errors import Problem, collected

# Takes how much of the work is done, and how much there is.
Report = Callable[[int, int], None]


def search(data: memoryview, symbols: Collection[str]) -> DebugInfo:
    """Reads the structs that the functions with these symbols take."""
    functions: dict[str, tuple[DebugType | None, ...]] = {}

    def add(unit: Unit) -> None:
        structs = Structs()
        for symbol, function in functions_in(unit, symbols):
            parameters = tuple(structs.behind(each.target(codes.AT_TYPE)) for each in parameters_of(function))
            if parameters or symbol not in functions:
                functions[symbol] = parameters

    unread = read_units(data, add)
    return DebugInfo(functions, unread)


def read_units(
    data: memoryview, read: Callable[[Unit], None], report: Report | None = None, open_split: SplitOpener | None = None
) -> str | None:
    """Hands over each unit that has entries. A fault costs only its own unit, and the first is returned."""
    faults: list[Problem] = []
    units: list[Unit] = []
    with collected(faults):
        units = Dwarf(sections_of(data)).units
    for index, unit in enumerate(units):
        with collected(faults):
            if unit.first_entry != unit.end:
                for each in full_units(unit, open_split):
                    read(each)
        unit.forget_outline()
        if report:
            report(index + 1, len(units))
    return str(faults[0]) if faults else None
