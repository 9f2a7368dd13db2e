"""Finds the launch stubs of a kernel, from the addresses under which the host registers it."""

from collections import defaultdict
from functools import cached_property

from kabi.abi.c.registers import shows_more
from kabi.formats.elf import Elf
from kabi.host.dataflow import cells
from kabi.host.dataflow.cells import POINTER_SIZE
from kabi.host.elf.program import Program
from kabi.host.isa.machine_code import MachineCode
from kabi.host.read import machine_code
from kabi.host.stubs.stored import stored_sizes
from kabi.model.registered import Registered


class Stubs:
    """The stubs of one file. Its code is loaded only when one of them is asked for, and each is followed once."""

    def __init__(self, file: Elf, registered: Registered) -> None:
        self._file = file
        self._handles: dict[str, list[int | None]] = defaultdict(list)
        for fatbin in registered.fatbins:
            for symbol, handle in fatbin.handles.items():
                self._handles[symbol].append(handle)
        self._known: dict[tuple[int | None, int], tuple[int, ...]] = {}

    @cached_property
    def _code(self) -> MachineCode:
        return machine_code(Program(self._file))

    def has(self, symbol: str) -> bool:
        return symbol in self._handles

    def stored_sizes(self, symbol: str, sizes: tuple[int, ...]) -> tuple[int, ...]:
        """The bytes that the stub of a kernel with these sizes stores of each argument. Empty if that is unknown.

        Several units may each have a local kernel of this name, so a fault has to show in all of their stubs.
        """
        least: tuple[int, ...] | None = None
        for handle in self._handles[symbol]:
            key = (handle, len(sizes))
            if key not in self._known:
                self._known[key] = self._follow(handle, len(sizes))
            stored = self._known[key]
            least = stored if least is None else tuple(map(min, least, stored))
            if not any(map(shows_more, least, sizes)):
                break
        return least or ()

    def _follow(self, handle: int | None, count: int) -> tuple[int, ...]:
        """CUDA knows a kernel by its stub, and HIP by a variable that points to the stub."""
        stub = handle
        if handle is not None and not self._is_code(handle):
            stub = cells.integer(self._code.program.read(handle, POINTER_SIZE))
        if stub is None or not self._is_code(stub):
            return ()
        return stored_sizes(self._code, stub, count) or ()

    def _is_code(self, address: int) -> bool:
        area = self._code.program.area_at(address)
        return area is not None and area.executable
