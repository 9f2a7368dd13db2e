"""How many bytes of each argument a launch stub stores, before it hands their addresses to the runtime.

That is a lower bound on the host's size: padding need not be stored, and what arrives in memory stays there.
One path to the launch shows it, so no paths are merged. The runtime need not have symbols.
"""

from typing import NamedTuple

from kabi.host.c_library import C_LIBRARY
from kabi.host.dataflow import cells
from kabi.host.dataflow.cells import POINTER_SIZE, VARIABLE
from kabi.host.dataflow.code import Call, Choice, Jump, Return, stop_choosing
from kabi.host.dataflow.space import zone_around
from kabi.host.dataflow.state import STACK_POINTER, State
from kabi.host.isa.machine_code import MachineCode
from kabi.host.stubs.marks import Mark, mark_of, marked

# Their names may go on, for a stream of each thread's own.
_LAUNCH_CALLS = ("hipLaunchKernel", "cudaLaunchKernel", "__cudaLaunchKernel")
# The array of addresses follows the kernel and two dim3, which take two registers each.
_ARRAY_ARGUMENT = 5
_VECTOR_ARGUMENTS = tuple(f"v{number}" for number in range(8))
_VECTOR_SIZE = 16
# Four vectors, on AArch64.
_MOST_IN_REGISTERS = 64
# All the arguments on the stack are one source. Those of a few dozen parameters are marked.
_STACK = 1
_MARKED_STACK_WORDS = 32
_MOST_STEPS = 2000


class _Path(NamedTuple):
    pc: int
    state: State
    # A stub asks the runtime for the grid before it launches, and calls nothing before it passes its arguments on.
    has_called: bool = False
    # Where to go on after each short function that is being run through, such as a piece that was outlined.
    returns: tuple[int, ...] = ()


class _Argument(NamedTuple):
    """What lies at one of the addresses that the runtime is given."""

    # The marked bytes, up to the first that does not follow from the one before.
    marks: tuple[Mark, ...] = ()
    # Where it arrived, if that shows.
    source: int | None = None


def stored_sizes(code: MachineCode, stub: int, count: int) -> tuple[int, ...] | None:
    """The bytes that the function at `stub` stores of each of `count` arguments. None if no launch was reached."""
    entry = _marked_entry(code, stub)
    top = cells.integer(entry.get(STACK_POINTER, POINTER_SIZE)) or 0
    launch = _Search(code, top).launch(_Path(stub, entry))
    if launch is None:
        return None
    array, state = launch
    arguments = [_argument(state, array + POINTER_SIZE * index, top) for index in range(count)]
    return tuple(_own_bytes(each, arguments[:index] + arguments[index + 1 :]) for index, each in enumerate(arguments))


def _marked_entry(code: MachineCode, stub: int) -> State:
    state = code.enter(stub)
    widths = dict.fromkeys(code.ARGUMENTS, POINTER_SIZE) | dict.fromkeys(_VECTOR_ARGUMENTS, _VECTOR_SIZE)
    for source, (register, width) in enumerate(widths.items(), _STACK + 1):
        state.set(register, marked(source, width))
    first_on_stack = cells.plus(state.get(STACK_POINTER, POINTER_SIZE), code.RETURN_ADDRESS)
    state.store(first_on_stack, marked(_STACK, POINTER_SIZE) * _MARKED_STACK_WORDS)
    return state


class _Search:
    """Looks for a path from a stub's start to its launch."""

    def __init__(self, code: MachineCode, stack_top: int) -> None:
        self._code = code
        self._stack = zone_around(stack_top)
        self._waiting: list[_Path] = []
        self._visited: set[tuple[int, tuple[int, ...]]] = set()

    def launch(self, start: _Path) -> tuple[int, State] | None:
        """The address of the array that the runtime is given, and the state at that call."""
        self._waiting.append(start)
        while self._waiting and len(self._visited) < _MOST_STEPS:
            path = self._waiting.pop()
            if (path.pc, path.returns) in self._visited:
                continue
            self._visited.add((path.pc, path.returns))
            flow = self._code.step(path.pc, path.state)
            if isinstance(flow, Choice):
                stop_choosing(path.state)
                flow = self._code.step(path.pc, path.state)
            if isinstance(flow, int):
                self._waiting.append(path._replace(pc=flow))
            elif isinstance(flow, Jump):
                self._jump(path, flow)
            elif isinstance(flow, Return):
                self._return(path)
            elif isinstance(flow, Call) and not self._enters(path, flow):
                if array := self._array_of(path, flow):
                    return array, path.state
                self._call(path, flow)
        return None

    def _jump(self, path: _Path, jump: Jump) -> None:
        self._waiting += (path._replace(pc=target, state=state.copy()) for target, state in jump.targets)
        if jump.next is not None:
            self._waiting.append(path._replace(pc=jump.next))

    def _return(self, path: _Path) -> None:
        if path.returns:
            self._waiting.append(path._replace(pc=path.returns[-1], returns=path.returns[:-1]))

    def _enters(self, path: _Path, call: Call) -> bool:
        """Goes on inside the callee, if that is the file's own and has no branch."""
        target = call.target
        if target is None or self._code.callee_name(target) is not None or not self._code.is_straight(target):
            return False
        self._code.descend(path.state, call)
        returns = path.returns if call.next is None else (*path.returns, call.next)
        self._waiting.append(path._replace(pc=target, returns=returns))
        return True

    def _array_of(self, path: _Path, call: Call) -> int | None:
        """The array of addresses, if the call is the launch. A runtime that is linked in has no names to go by."""
        if call.target is None or not path.has_called:
            return None
        name = self._code.callee_name(call.target)
        array = call.integer(_ARRAY_ARGUMENT)
        if array is None or zone_around(array) != self._stack:
            return None
        return array if not name or name.startswith(_LAUNCH_CALLS) else None

    def _call(self, path: _Path, call: Call) -> None:
        """Steps over a call, and keeps its body for later: nvcc's stub leaves the launch to another function."""
        name = None if call.target is None else self._code.callee_name(call.target)
        if name in C_LIBRARY.no_return:
            return
        if call.target is not None and not path.has_called and not name:
            inside = path.state.copy()
            self._code.descend(inside, call)
            self._waiting.append(_Path(call.target, inside))
        self._code.returned(path.pc, path.state, None, entered=False)
        after = path._replace(has_called=True)
        if call.next is None:
            self._return(after)
        # What follows a call that never returns may be the next function.
        elif call.next in self._code.functions.bounds(path.pc):
            self._waiting.append(after._replace(pc=call.next))


def _argument(state: State, slot: int, stack_top: int) -> _Argument:
    pointer = state.peek(slot, POINTER_SIZE)
    if passed_on := mark_of(pointer[0]):
        return _Argument(source=passed_on.source)
    address = cells.integer(pointer, VARIABLE)
    if address is None:
        return _Argument()
    if address >= stack_top:
        return _Argument(source=_STACK)
    marks: list[Mark] = []
    for mark in map(mark_of, state.peek(address, _MOST_IN_REGISTERS)):
        if mark is None or not _follows(mark, marks):
            break
        if mark.source == _STACK:
            return _Argument(tuple(marks), marks[0].source if marks else _STACK)
        marks.append(mark)
    return _Argument(tuple(marks), marks[0].source if marks else None)


def _follows(mark: Mark, before: list[Mark]) -> bool:
    """Whether a byte is the next of its register, or the first of a register that has not been met."""
    if mark.byte == 0:
        return mark not in before
    return bool(before) and before[-1] == Mark(mark.source, mark.byte - 1)


def _own_bytes(argument: _Argument, others: list[_Argument]) -> int:
    """How many of the marked bytes are this argument's, and not those of what lies after it."""
    taken = {other.source for other in others}
    # A further register could be a spilled copy of an argument that was not recognised.
    may_go_on = None not in taken
    for size, mark in enumerate(argument.marks):
        if mark.source in taken or (mark.source != argument.source and not may_go_on):
            return size
    return len(argument.marks)
