"""The records through which a host file hands its fatbins to the runtime, and the constructors that do it."""

from struct import Struct
from typing import NamedTuple

from kabi.host.dataflow.cells import POINTER_SIZE
from kabi.host.elf.program import Program
from kabi.host.registering.sections import CONSTRUCTOR_SECTIONS, WRAPPER_MAGICS, WRAPPER_SECTIONS
from kabi.model.registered import Position

# The magic, the version and the fatbin's address. A second pointer follows.
_WRAPPER = Struct("<4sIQ")
_DEVICE_LINKED = 2
_POINTER = Struct("<Q")


class Wrapper(NamedTuple):
    # None if the fatbin is not in this file, as in a HIP object that awaits its device link.
    fatbin: Position | None
    # The kernels of a device link are registered through the wrappers of the objects that went into it.
    is_device_linked: bool


def wrappers_in(program: Program) -> dict[int, Wrapper]:
    """The wrappers, by address."""
    found = {}
    for area in program.areas:
        if area.name not in WRAPPER_SECTIONS:
            continue
        for offset in range(0, len(area.data) - _WRAPPER.size + 1, POINTER_SIZE):
            magic, version, fatbin = _WRAPPER.unpack_from(area.data, offset)
            if magic in WRAPPER_MAGICS:
                holder = program.area_at(fatbin)
                position = Position(holder.name, fatbin - holder.start) if holder else None
                found[area.start + offset] = Wrapper(position, version == _DEVICE_LINKED)
    return found


def constructors_in(program: Program) -> list[int]:
    """The functions that run when the file is loaded."""
    addresses = []
    for area in program.areas:
        if area.name.startswith(CONSTRUCTOR_SECTIONS):
            usable = len(area.data) - len(area.data) % POINTER_SIZE
            addresses += [address for (address,) in _POINTER.iter_unpack(area.data[:usable])]
    return [address for address in dict.fromkeys(addresses) if is_code(program, address)]


def is_code(program: Program, address: int | None) -> bool:
    area = None if address is None else program.area_at(address)
    return area is not None and area.executable
