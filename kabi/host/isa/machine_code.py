"""What the instruction sets share: decoding on demand, calls through the PLT, and finding callers."""

from abc import abstractmethod
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from typing import Any, ClassVar, NamedTuple

from kabi.formats.cursor import find_all
from kabi.host.dataflow import cells, library
from kabi.host.dataflow.cells import DERIVED, Value
from kabi.host.dataflow.code import Call, Caller, Code, Flow, Jump, Return
from kabi.host.dataflow.state import STACK_POINTER, State
from kabi.host.elf.functions import Functions
from kabi.host.elf.program import Area, Program
from kabi.host.openmp.entry_points import LAUNCH_CALLS

_CHUNK = 512
_LONGEST_STRAIGHT = 400
_LONGEST_STUB = 6
_LARGEST_TABLE = 4096


class Instruction(NamedTuple):
    address: int
    end: int
    mnemonic: str
    operands: str


class MachineCode(Code):
    ARGUMENTS: ClassVar[Sequence[str]]
    RESULT: ClassVar[str]
    # Bytes that a call pushes.
    RETURN_ADDRESS: ClassVar[int]
    SHORTEST: ClassVar[int]

    def __init__(self, program: Program, disassembler: Any) -> None:
        self.space = self.program = program
        self.functions = Functions(program)
        self._disassembler = disassembler
        self._instructions: dict[int, Instruction] = {}
        self._straight: dict[int, bool] = {}
        own = {s.value: s.name for s in program.symbols if s.name in library.MODELLED or s.name in LAUNCH_CALLS}
        self._names: dict[int, str | None] = {**own, **program.imports}

    @abstractmethod
    def execute(self, instruction: Instruction, state: State) -> Flow: ...

    @abstractmethod
    def kind(self, instruction: Instruction) -> str:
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
        if pc not in self._instructions:
            area = self.program.area_at(pc)
            if area is None or not area.executable:
                return None
            chunk = bytes(area.data[pc - area.start :][:_CHUNK])
            for address, size, mnemonic, operands in self._disassembler.disasm_lite(chunk, pc):
                self._instructions[address] = Instruction(address, address + size, mnemonic, operands)
        return self._instructions.setdefault(pc, Instruction(pc, pc + self.SHORTEST, "", ""))

    def step(self, pc: int, state: State) -> Flow:
        instruction = self.instruction(pc)
        if instruction is None or self.kind(instruction) == "trap":
            return Jump()
        if instruction.mnemonic:
            return self.execute(instruction, state)
        # An instruction newer than the disassembler could have written anything.
        self.undecoded(instruction, state)
        return instruction.end

    def undecoded(self, instruction: Instruction, state: State) -> None:
        state.registers = {STACK_POINTER: state.get(STACK_POINTER, 8)}
        state.memory.clear()

    def enter(self, start: int, arguments: Sequence[Value] = ()) -> State:
        state = State(self.program, dict(zip(self.ARGUMENTS, arguments, strict=False)))
        state.set(STACK_POINTER, cells.address(self.program.zone(("stack", start)) - self.RETURN_ADDRESS))
        return state

    def keep_stack(self, pc: int, state: State) -> None:
        """Gives a stack pointer that was lost, at a join or to an array of run-time length, a new zone."""
        if None in state.get(STACK_POINTER, 8):
            state.set(STACK_POINTER, cells.address(self.program.zone(("moved stack", pc))))

    def join(self, pc: int, known: State, arriving: State) -> bool:
        before = known.registers.pop(STACK_POINTER, None)
        changed = known.absorb(arriving)
        if before and before == arriving.get(STACK_POINTER, 8):
            known.set(STACK_POINTER, before)
        self.keep_stack(pc, known)
        return changed or known.get(STACK_POINTER, 8) != before

    def call(self, instruction: Instruction, state: State, target: int | None, tail: bool = False) -> Call:
        def argument(index: int, width: int) -> Value:
            if index < len(self.ARGUMENTS):
                return state.get(self.ARGUMENTS[index], width)
            offset = 8 * (index - len(self.ARGUMENTS)) + self.RETURN_ADDRESS * tail
            return state.peek(cells.integer(cells.plus(state.get(STACK_POINTER, 8), offset)), width)

        if tail:
            return Call(target, argument, None)
        return Call(target, argument, instruction.end, self.functions.landing_pad(instruction.address))

    def jump(self, instruction: Instruction, state: State, target: int | None) -> Flow:
        """An unconditional jump, which is a tail call if it leads to another function."""
        if target is None or self.callee_name(target) is not None or self._is_other_function(instruction, target):
            return self.call(instruction, state, target, tail=True)
        return Jump([(target, state)])

    def _is_other_function(self, instruction: Instruction, target: int) -> bool:
        frame = self.functions.described(instruction.address)
        if self._straight.get(target) and frame is None:
            return True
        return self.functions.starts_at(target) and (frame is None or frame.start != target)

    def table_jump(self, pc: int, state: State, target_of: Callable[[int], int], signed: bool) -> Jump | None:
        """A jump to every case of the table that was just read, as far as the range check allows."""
        bounds, targets = self.functions.bounds(pc), set()
        table, width = state.notes["table"], state.notes["table width"]
        for index in range(min(state.notes.get("limit", _LARGEST_TABLE), _LARGEST_TABLE)):
            entry = cells.integer(cells.resized(self.program.read(table + index * width, width), 8, signed))
            target = None if entry is None else target_of(entry) % (1 << 64)
            if target is None or not bounds.start <= target <= bounds.stop:
                break
            targets.add(target)
        return Jump([(target, state) for target in targets - {bounds.stop}]) if targets else None

    def note_table(self, state: State, address: int | None, width: int) -> None:
        if address is not None and None not in self.program.read(address, width):
            state.notes.update({"table": address, "table width": width})

    def descend(self, state: State, call: Call) -> None:
        if call.next is not None:
            state.set(STACK_POINTER, cells.plus(state.get(STACK_POINTER, 8), -self.RETURN_ADDRESS))

    def returned(self, pc: int, state: State, result: Value | None, entered: bool) -> None:
        if entered:
            # An ordinary function's result belongs to the program, however plain the function is.
            state.set(self.RESULT, cells.doubted(state.get(self.RESULT, 8), DERIVED))
            return
        self.clobber(state)
        state.set(self.RESULT, result or cells.unknown(8))
        instruction = self.instruction(pc)
        if instruction and self.kind(instruction) == "jump":
            state.set(STACK_POINTER, cells.plus(state.get(STACK_POINTER, 8), self.RETURN_ADDRESS))

    def callee_name(self, address: int) -> str | None:
        if address not in self._names:
            self._names[address] = None
            area = self.program.area_at(address)
            if area and _is_plt(area):
                self._names[address] = self._stub_name(address)
        return self._names[address]

    def _stub_name(self, pc: int) -> str | None:
        state = self.enter(pc)
        for _ in range(_LONGEST_STUB):
            flow = self.step(pc, state)
            if not isinstance(flow, int):
                is_call = isinstance(flow, Call) and flow.target is not None
                # A function that the file defines and also exports can be replaced at load time.
                return (self._names.get(flow.target) if is_call else None) or ""  # type: ignore[union-attr, arg-type]
            pc = flow
        return ""

    def is_straight(self, start: int) -> bool:
        if start not in self._straight:
            kinds = (self.kind(instruction) for instruction in self.sweep(start, _LONGEST_STRAIGHT))
            last = next((kind for kind in kinds if kind not in ("plain", "padding")), None)
            self._straight[start] = last == "return" or (last == "jump" and self._ends_in_tail_call(start))
        return self._straight[start]

    def _ends_in_tail_call(self, start: int) -> bool:
        jump = next(i for i in self.sweep(start, _LONGEST_STRAIGHT) if self.kind(i) == "jump")
        return isinstance(self.step(jump.address, self.enter(start)), Call | Return)

    def sweep(self, pc: int, most: int) -> Iterator[Instruction]:
        for _ in range(most):
            instruction = self.instruction(pc)
            if instruction is None:
                return
            yield instruction
            pc = instruction.end

    def block_starts(self, caller: Caller) -> Iterator[int]:
        falls_through = False
        for instruction in self.sweep(caller.bounds.start, len(caller.bounds)):
            kind = self.kind(instruction)
            if instruction.address >= caller.bounds.stop:
                return
            if kind != "padding":
                if not falls_through:
                    yield instruction.address
                falls_through = kind in ("plain", "branch") and not instruction.mnemonic.startswith(("call", "bl"))

    def callers(self, names: Collection[str] = (), address: int | None = None) -> list[Caller]:
        code = [area for area in self.program.areas if area.executable and not _is_plt(area)]
        direct = {at for at, name in self._names.items() if name in names and not self._in_plt(at)}
        direct |= {address} if address is not None else set()
        targets = direct | {stub for stub in self._stub_candidates() if names and self.callee_name(stub) in names}
        slots = [slot for target in direct for slot in self.program.slots.get(target, ())]
        sites: dict[range, set[int]] = defaultdict(set)
        for area in code:
            for site in (site for target in targets for site in self.calls_to(area, target)):
                sites[self.functions.bounds(site)].add(site)
        uses: Iterable[int] = (use for target in direct for use in self.program.uses.get(target, ()))
        if not self.program.is_object:
            uses = (use for area in code for use in self.other_uses(area, targets, slots))
        for use in uses:
            sites.setdefault(self.functions.bounds(use), set())
        return [Caller(bounds, frozenset(found)) for bounds, found in sites.items()]

    def _in_plt(self, address: int) -> bool:
        area = self.program.area_at(address)
        return area is not None and _is_plt(area)

    def _stub_candidates(self) -> Iterator[int]:
        for area in filter(_is_plt, self.program.areas):
            yield from range(area.start, area.end, 8)

    def where(self, pc: int) -> str:
        return self.functions.where(pc)


def _is_plt(area: Area) -> bool:
    return area.executable and area.name.startswith((".plt", ".iplt"))


def find_displacements(area: Area, encode: Callable[[int], int], step: int) -> Iterator[int]:
    """The addresses that hold the 32-bit word `encode(address)`, which falls by 1 every `step` bytes.

    The word's upper half takes at most two values within a window, so a byte search finds the candidates.
    """
    window = step << 16
    for start in range(0, len(area.data), window):
        halves = {encode(area.start + offset) >> 16 for offset in (start, start + window - step)}
        for half in halves:
            for found in find_all(area.data, half.to_bytes(2, "little"), start + 2, start + window + 3):
                offset = found - 2
                word = int.from_bytes(area.data[offset : offset + 4], "little")
                if offset % step == 0 and word == encode(area.start + offset):
                    yield area.start + offset
