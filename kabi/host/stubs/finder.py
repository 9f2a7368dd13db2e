"""Finds the launch stubs of a kernel, from the addresses under which the host registers it."""

from collections import defaultdict
from functools import cached_property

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
        self._handles: dict[str, set[int | None]] = defaultdict(set)
        for fatbin in registered.fatbins:
            for symbol, handle in fatbin.handles.items():
                self._handles[symbol].add(handle)
        self._known: dict[tuple[str, int], tuple[int, ...]] = {}

    @cached_property
    def _code(self) -> MachineCode:
        return machine_code(Program(self._file))

    def has(self, symbol: str) -> bool:
        return symbol in self._handles

    def stored_sizes(self, symbol: str, count: int) -> tuple[int, ...]:
        """The bytes that the kernel's stub stores of each argument. Empty if it could not be followed.

        Several units may each have a local kernel of this name. The least that their stubs store holds for all.
        """
        if (symbol, count) not in self._known:
            copies = [self._follow(handle, count) for handle in self._handles[symbol]]
            self._known[symbol, count] = tuple(map(min, zip(*copies, strict=False)))
        return self._known[symbol, count]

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
