"""What the instruction sets share: decoding on demand, calls through the PLT, and finding callers."""

from abc import abstractmethod
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from typing import Any, ClassVar, NamedTuple

from kabi.formats.cursor import find_all
from kabi.host.dataflow import cells
from kabi.host.dataflow.cells import DERIVED, POINTER_SIZE, Value
from kabi.host.dataflow.code import Call, Caller, Code, Flow, Jump, Return
from kabi.host.dataflow.state import STACK_POINTER, State
from kabi.host.elf.functions import Functions
from kabi.host.elf.program import ADDRESS_SPACE, Area, Program

# Bytes to decode at a time.
_CHUNK = 512
# In instructions.
_LONGEST_STRAIGHT = 400
_LONGEST_STUB = 6
# In entries.
_LARGEST_TABLE = 4096
_STUB_ALIGNMENT = 8
# The name of a PLT stub that leads to no known import. Even the file's own export can be replaced at load time.
_SOME_IMPORT = ""
_CALL_MNEMONICS = ("call", "bl")
TRANSFER_KINDS = ("return", "jump", "branch")


class Instruction(NamedTuple):
    address: int
    end: int
    # Empty if the bytes could not be decoded.
    mnemonic: str
    operands: str
    # What `MachineCode.kind` says of the mnemonic.
    kind: str


class MachineCode(Code):
    ARGUMENTS: ClassVar[Sequence[str]]
    RESULT: ClassVar[str]
    # Bytes that a call pushes.
    RETURN_ADDRESS: ClassVar[int]
    # Bytes of the shortest instruction.
    SHORTEST: ClassVar[int]

    def __init__(self, program: Program, disassembler: Any) -> None:
        self.space = program
        self.program = program
        self.functions = Functions(program)
        self._disassembler = disassembler
        self._instructions: dict[int, Instruction] = {}
        self._straight: dict[int, bool] = {}
        # What `callee_name` gives. Other addresses, the PLT's stubs among them, are added as they are asked for.
        self._names: dict[int, str | None] = dict(program.imports)

    @abstractmethod
    def execute(self, instruction: Instruction, state: State) -> Flow:
        """Applies a decoded instruction to the state."""

    @staticmethod
    @abstractmethod
    def kind(mnemonic: str) -> str:
        """One of return, jump, branch, trap, padding and plain."""

    @abstractmethod
    def clobber(self, state: State) -> None:
        """Forgets the registers that a callee need not keep."""

    @abstractmethod
    def calls_to(self, area: Area, target: int) -> Iterator[int]:
        """The addresses of the direct calls and jumps to a target."""

    @abstractmethod
    def other_uses(self, area: Area, targets: Collection[int], slots: Collection[int]) -> Iterator[int]:
        """Addresses inside instructions that may load one of the targets, as itself or from a GOT slot."""

    def instruction(self, pc: int) -> Instruction | None:
        """The instruction at an address. None outside the program's code."""
        if pc not in self._instructions:
            area = self.program.area_at(pc)
            if area is None or not area.executable:
                return None
            self._decode(area, pc)
        return self._instructions[pc]

    def _decode(self, area: Area, pc: int) -> None:
        offset = pc - area.start
        chunk = bytes(area.data[offset : offset + _CHUNK])
        for address, size, mnemonic, operands in self._disassembler.disasm_lite(chunk, pc):
            self._instructions[address] = Instruction(address, address + size, mnemonic, operands, self.kind(mnemonic))
        if pc not in self._instructions:
            self._instructions[pc] = Instruction(pc, pc + self.SHORTEST, mnemonic="", operands="", kind="plain")

    def sweep(self, pc: int, most: int) -> Iterator[Instruction]:
        """At most `most` instructions from an address on, in the order of their bytes."""
        for _ in range(most):
            instruction = self.instruction(pc)
            if instruction is None:
                return
            yield instruction
            pc = instruction.end

    def step(self, pc: int, state: State) -> Flow:
        instruction = self._instructions.get(pc) or self.instruction(pc)
        if instruction is None or instruction.kind == "trap":
            return Jump()
        if instruction.mnemonic:
            return self.execute(instruction, state)
        self.undecoded(instruction, state)
        return instruction.end

    def undecoded(self, instruction: Instruction, state: State) -> None:
        """Applies an instruction that is newer than the disassembler, and could have written anything."""
        state.registers = {STACK_POINTER: _stack_pointer(state)}
        state.memory.clear()

    def enter(self, start: int, arguments: Sequence[Value] = ()) -> State:
        state = State(self.program, dict(zip(self.ARGUMENTS, arguments, strict=False)))
        stack = self.program.zone(("stack", start))
        state.set(STACK_POINTER, cells.address(stack - self.RETURN_ADDRESS))
        return state

    def keep_stack(self, pc: int, state: State) -> None:
        """Gives a stack pointer that was lost, at a join or to an array of run-time length, a new zone."""
        if None in state.get(STACK_POINTER, POINTER_SIZE):
            state.set(STACK_POINTER, cells.address(self.program.zone(("moved stack", pc))))

    def join(self, pc: int, known: State, arriving: State) -> bool:
        # Stack pointers are merged whole: where they differ, the label gets a zone of its own and keeps it.
        before = known.registers.pop(STACK_POINTER, None)
        changed = known.absorb(arriving)
        if before and before == _stack_pointer(arriving):
            known.set(STACK_POINTER, before)
        self.keep_stack(pc, known)
        return changed or _stack_pointer(known) != before

    def call(self, instruction: Instruction, state: State, target: int | None, tail: bool = False) -> Call:
        """The call that an instruction makes, with its arguments where the calling convention puts them."""
        # At a tail call, the caller's own return address lies below the arguments on the stack.
        first_on_stack = self.RETURN_ADDRESS if tail else 0

        def argument(index: int, width: int) -> Value:
            if index < len(self.ARGUMENTS):
                return state.get(self.ARGUMENTS[index], width)
            offset = first_on_stack + POINTER_SIZE * (index - len(self.ARGUMENTS))
            address = cells.plus(_stack_pointer(state), offset)
            return state.peek(cells.integer(address), width)

        if tail:
            return Call(target, argument, next=None)
        return Call(target, argument, instruction.end, self.functions.landing_pad(instruction.address))

    def jump(self, instruction: Instruction, state: State, target: int | None) -> Flow:
        """An unconditional jump, which is a tail call if it leads to another function."""
        if target is None or self.callee_name(target) is not None or self._is_other_function(instruction, target):
            return self.call(instruction, state, target, tail=True)
        return Jump([(target, state)])

    def _is_other_function(self, instruction: Instruction, target: int) -> bool:
        frame = self.functions.described(instruction.address)
        if frame is None:
            return self._straight.get(target, False) or self.functions.starts_at(target)
        return self.functions.starts_at(target) and target != frame.start

    def table_jump(self, pc: int, state: State, target_of: Callable[[int], int], signed: bool) -> Jump | None:
        """A jump to every case of the table that was just read, as far as the range check allows."""
        bounds = self.functions.bounds(pc)
        table = state.notes["table"]
        width = state.notes["table width"]
        count = min(state.notes.get("limit", _LARGEST_TABLE), _LARGEST_TABLE)
        targets = set()
        for index in range(count):
            stored = self.program.read(table + index * width, width)
            entry = cells.integer(cells.resized(stored, POINTER_SIZE, signed=signed))
            if entry is None:
                break
            target = target_of(entry) % ADDRESS_SPACE
            if not bounds.start <= target <= bounds.stop:
                break
            targets.add(target)
        if not targets:
            return None
        # A case that cannot happen points at the function's end.
        return Jump([(target, state) for target in targets - {bounds.stop}])

    def note_table(self, state: State, address: int | None, width: int) -> None:
        """Remembers an indexed read of constant data, in case a jump through it follows."""
        if address is not None and None not in self.program.read(address, width):
            state.notes["table"] = address
            state.notes["table width"] = width

    def descend(self, state: State, call: Call) -> None:
        if call.next is not None:
            _move_stack(state, -self.RETURN_ADDRESS)

    def returned(self, pc: int, state: State, result: Value | None, entered: bool) -> None:
        if entered:
            # An ordinary function's result belongs to the program, however plain the function is.
            state.set(self.RESULT, cells.doubted(state.get(self.RESULT, POINTER_SIZE), DERIVED))
            return
        self.clobber(state)
        state.set(self.RESULT, result or cells.unknown(POINTER_SIZE))
        instruction = self.instruction(pc)
        if instruction and instruction.kind == "jump":
            # The callee of a tail call pops a return address that this call did not push.
            _move_stack(state, self.RETURN_ADDRESS)

    def recognise(self, names: Collection[str]) -> None:
        self._names = {symbol.value: symbol.name for symbol in self.program.symbols if symbol.name in names}
        self._names.update(self.program.imports)
        self._straight.clear()

    def callee_name(self, address: int) -> str | None:
        if address not in self._names:
            # Set first, since following a stub may ask about this address again.
            self._names[address] = None
            if self._in_plt(address):
                self._names[address] = self._stub_name(address)
        return self._names[address]

    def _stub_name(self, pc: int) -> str:
        state = self.enter(pc)
        for _ in range(_LONGEST_STUB):
            flow = self.step(pc, state)
            if isinstance(flow, Call) and flow.target is not None:
                return self._names.get(flow.target) or _SOME_IMPORT
            if not isinstance(flow, int):
                break
            pc = flow
        return _SOME_IMPORT

    def is_straight(self, start: int) -> bool:
        if start not in self._straight:
            self._straight[start] = self._leaves_before_any_branch(start)
        return self._straight[start]

    def _leaves_before_any_branch(self, start: int) -> bool:
        for instruction in self.sweep(start, _LONGEST_STRAIGHT):
            kind = instruction.kind
            if kind == "jump":
                return isinstance(self.step(instruction.address, self.enter(start)), Call | Return)
            if kind not in ("plain", "padding"):
                return kind == "return"
        return False

    def block_starts(self, caller: Caller) -> Iterator[int]:
        falls_through = False
        for instruction in self.sweep(caller.bounds.start, len(caller.bounds)):
            if instruction.address >= caller.bounds.stop:
                return
            kind = instruction.kind
            if kind == "padding":
                continue
            if not falls_through:
                yield instruction.address
            # A call may not return.
            is_call = instruction.mnemonic.startswith(_CALL_MNEMONICS)
            falls_through = kind in ("plain", "branch") and not is_call

    def callers(self, names: Collection[str] = (), address: int | None = None) -> list[Caller]:
        callees = {at for at, name in self._names.items() if name in names and not self._in_plt(at)}
        if address is not None:
            callees.add(address)
        targets = callees | self._stubs_of(names)
        areas = [area for area in self.program.areas if area.executable and not _is_plt(area)]
        sites: dict[range, set[int]] = defaultdict(set)
        for area in areas:
            for target in targets:
                for site in self.calls_to(area, target):
                    sites[self.functions.bounds(site)].add(site)
        for use in self._uses(areas, callees, targets):
            sites.setdefault(self.functions.bounds(use), set())
        return [Caller(bounds, frozenset(found)) for bounds, found in sites.items()]

    def _stubs_of(self, names: Collection[str]) -> set[int]:
        """The addresses in the PLT that lead to one of the named functions."""
        if not names:
            return set()
        stubs = set()
        for area in filter(_is_plt, self.program.areas):
            for address in range(area.start, area.end, _STUB_ALIGNMENT):
                if self.callee_name(address) in names:
                    stubs.add(address)
        return stubs

    def _uses(self, areas: list[Area], callees: set[int], targets: set[int]) -> Iterator[int]:
        """Addresses in code that may take a callee's address. `targets` are the callees and their stubs."""
        if self.program.is_object:
            for callee in callees:
                yield from self.program.uses.get(callee, ())
            return
        slots = [slot for callee in callees for slot in self.program.slots.get(callee, ())]
        for area in areas:
            yield from self.other_uses(area, targets, slots)

    def _in_plt(self, address: int) -> bool:
        area = self.program.area_at(address)
        return area is not None and _is_plt(area)

    def where(self, pc: int) -> str:
        return self.functions.where(pc)


def _stack_pointer(state: State) -> Value:
    return state.get(STACK_POINTER, POINTER_SIZE)


def _move_stack(state: State, amount: int) -> None:
    state.set(STACK_POINTER, cells.plus(_stack_pointer(state), amount))


def _is_plt(area: Area) -> bool:
    return area.executable and area.name.startswith((".plt", ".iplt"))


def find_displacements(area: Area, encode: Callable[[int], int], step: int) -> Iterator[int]:
    """The addresses that hold the 32-bit word `encode(address)`, which falls by 1 every `step` bytes.

    The word's upper half takes at most two values within a window, so a byte search finds the candidates.
    """
    word_size = 4
    half_size = 2
    half_bits = 16
    window = step << half_bits
    for start in range(0, len(area.data), window):
        last = start + window - step
        upper_halves = {encode(area.start + start) >> half_bits, encode(area.start + last) >> half_bits}
        for half in upper_halves:
            pattern = half.to_bytes(half_size, "little")
            for found in find_all(area.data, pattern, start + half_size, start + window + word_size - 1):
                offset = found - half_size
                word = int.from_bytes(area.data[offset : offset + word_size], "little")
                if offset % step == 0 and word == encode(area.start + offset):
                    yield area.start + offset
