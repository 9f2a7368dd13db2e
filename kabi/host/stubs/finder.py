"""Finds the launch stub of a kernel, from the address by which the host knows that kernel."""

from functools import cached_property

from kabi.formats.elf import Elf
from kabi.host.dataflow import cells
from kabi.host.dataflow.cells import POINTER_SIZE
from kabi.host.elf.program import Program
from kabi.host.elf.relocations import STATIC
from kabi.host.isa.machine_code import MachineCode
from kabi.host.read import machine_code
from kabi.host.stubs.stored import stored_sizes
from kabi.model.binary import Binary


class Stubs:
    """The stubs of one file. Its code is loaded only when one of them is asked for."""

    def __init__(self, file: Elf, binary: Binary) -> None:
        self._file = file
        self._binary = binary

    @cached_property
    def _program(self) -> Program:
        return Program(self._file)

    @cached_property
    def _code(self) -> MachineCode:
        return machine_code(self._program)

    @cached_property
    def _handles(self) -> dict[str, int]:
        if self._file.machine not in STATIC:
            return {}
        return {symbol.name: symbol.value for symbol in self._program.symbols}

    def address(self, unit: int, symbol: str) -> int | None:
        """CUDA knows a kernel by its stub, and HIP by a variable that points to the stub."""
        handle = self._handles.get(symbol)
        if handle is None or self._is_code(handle):
            return handle
        stub = cells.integer(self._program.read(handle, POINTER_SIZE))
        return stub if stub is not None and self._is_code(stub) else None

    def stored_sizes(self, address: int, count: int) -> tuple[int, ...] | None:
        return stored_sizes(self._code, address, count)

    def _is_code(self, address: int) -> bool:
        area = self._program.area_at(address)
        return area is not None and area.executable
