"""The observer of registration calls.

A runtime that was linked in and stripped has no names, so its calls are also known by what they are passed:

    handle = __cudaRegisterFatBinary(&wrapper)
    __cudaRegisterFunction(handle, host_function, name, name, thread_limit, ...)
    __cudaRegisterLinkedBinary_ID(callback, &wrapper, ...)
"""

from collections.abc import Collection
from typing import NamedTuple

from kabi.host.dataflow import cells
from kabi.host.dataflow.cells import POINTER_SIZE
from kabi.host.dataflow.code import Call, Code
from kabi.host.dataflow.observer import Observer
from kabi.host.dataflow.state import State
from kabi.host.elf.program import Program
from kabi.host.registering.wrappers import is_code

_KERNEL = "__cudaRegisterFunction"
_KERNEL_CALLS = (_KERNEL, "__hipRegisterFunction")
_FATBIN = "__cudaRegisterFatBinary"
_LINKED = "__cudaRegisterLinkedBinary"
# Stands for any of the program's own functions that is too long to run through.
_OWN_FUNCTION = "a function of the program"
_NO_THREAD_LIMIT = 0xFFFFFFFF
_INT_SIZE = 4


class KernelCall(NamedTuple):
    """`wrapper` is the one that the path last handed to the runtime, if that is known."""

    wrapper: int | None
    symbol: str
    host_address: int | None


class FatbinCall(NamedTuple):
    wrapper: int


class Handover(NamedTuple):
    """A function that may go on registering. If `is_certain`, that is what it is for."""

    wrapper: int | None
    function: int
    is_certain: bool = False


Step = KernelCall | FatbinCall | Handover


class RegistrationObserver(Observer[Step]):
    calls = frozenset((*_KERNEL_CALLS, _FATBIN, _LINKED, _OWN_FUNCTION))

    def __init__(self, code: Code, program: Program, wrappers: Collection[int]) -> None:
        self._code = code
        self._program = program
        self._wrappers = wrappers
        # The handle passes through a variable, where it is lost. So each path keeps its latest wrapper here.
        self._latest = program.zone("the latest wrapper")

    def name_by_arguments(self, call: Call, name: str | None) -> str | None:
        if name in _KERNEL_CALLS:
            return None
        if not name and self._passes_a_kernel(call):
            return _KERNEL
        if call.integer(0) in self._wrappers:
            return _FATBIN
        if call.integer(1) in self._wrappers and is_code(self._program, call.integer(0)):
            return _LINKED
        if name is None and call.target is not None and not self._code.is_straight(call.target):
            return _OWN_FUNCTION
        return None

    def _passes_a_kernel(self, call: Call) -> bool:
        """A variable's name is passed twice too, but after the address of data, and before a 0 or a 1."""
        name = call.integer(2)
        if not name or name != call.integer(3) or not self._program.area_at(name):
            return False
        thread_limit = cells.integer(call.argument(4, _INT_SIZE))
        if thread_limit is None or call.integer(5) != 0:
            return False
        return thread_limit == _NO_THREAD_LIMIT or is_code(self._program, call.integer(1))

    def subject(self, name: str, call: Call) -> int | None:
        if name in _KERNEL_CALLS:
            return call.integer(3)
        if name == _OWN_FUNCTION:
            return call.target
        return call.integer(1 if name == _LINKED else 0)

    def read(self, name: str, call: Call, state: State) -> Step | None:
        subject = self.subject(name, call)
        if subject is None:
            return None
        if name == _FATBIN:
            state.store(cells.address(self._latest), cells.address(subject))
            return FatbinCall(subject) if subject in self._wrappers else None
        if name == _LINKED:
            callback = call.integer(0)
            return None if callback is None else Handover(subject, callback, is_certain=True)
        wrapper = cells.integer(state.peek(self._latest, POINTER_SIZE))
        if name == _OWN_FUNCTION:
            return Handover(wrapper, subject)
        symbol = self._program.string(subject)
        return KernelCall(wrapper, symbol, call.integer(1)) if symbol else None

    def merge(self, first: Step, second: Step) -> Step | None:
        if first == second:
            return first
        # HIP registers its fatbin only if the handle is null, so one path comes without the wrapper.
        if isinstance(first, FatbinCall) or isinstance(second, FatbinCall):
            return None
        common = first._replace(wrapper=None)
        return common if common == second._replace(wrapper=None) else None
