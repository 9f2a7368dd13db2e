"""Split DWARF, where a unit is only a skeleton that names the .dwo file with its entries."""

from collections.abc import Callable, Iterable
from pathlib import PurePosixPath

from kabi.formats.dwarf import codes
from kabi.formats.dwarf.sections import split_sections_of
from kabi.formats.dwarf.units import Dwarf, Unit
from kabi.model.errors import Elsewhere, located

# Gives the files that a recorded path may mean today.
SplitOpener = Callable[[PurePosixPath], Iterable[memoryview]]


def full_units(unit: Unit, open_split: SplitOpener | None) -> list[Unit]:
    """The unit itself or, for a skeleton, the units of its .dwo file."""
    name = unit.root.string(codes.AT_DWO_NAME) or unit.root.string(codes.AT_GNU_DWO_NAME)
    if name is None:
        return [unit]
    if open_split is None:
        raise Elsewhere("it is in a .dwo file, as -gsplit-dwarf leaves it")
    path = PurePosixPath(unit.root.string(codes.AT_COMP_DIR) or "", name)
    reason = "was not found"
    for data in open_split(path):
        with located(name):
            units = Dwarf(split_sections_of(data)).units
            if any(each.split_id == unit.split_id for each in units):
                return units
        reason = "belongs to another build"
    raise Elsewhere(f"part of it is in {name}, which {reason}")
