"""x86-64: where control goes, and where a function is called from."""

from collections.abc import Collection, Iterator
from functools import cache

import capstone

from kabi.formats.cursor import find_all
from kabi.host.dataflow import cells
from kabi.host.dataflow.cells import POINTER_SIZE
from kabi.host.dataflow.code import Caller, Choice, Flow, Jump, Return, forget_conditions
from kabi.host.dataflow.state import STACK_POINTER, State
from kabi.host.elf.program import Area, Program
from kabi.host.isa import x86_data
from kabi.host.isa.machine_code import TRANSFER_KINDS, Instruction, MachineCode, find_displacements
from kabi.host.isa.x86_operands import Access, Immediate, Memory, Operand, parse

_CALLEE_SAVED = {STACK_POINTER, "rbx", "rbp", "r12", "r13", "r14", "r15"}
_JUMP_PREFIXES = ("j", "loop")

# The opcodes of call and jmp with a 32-bit displacement.
_DIRECT_TRANSFERS = b"\xe8\xe9"
_DISPLACEMENT_SIZE = 4
# A ModRM byte, without its register, that means [rip + displacement].
_MODRM_MASK = 0xC7
_MODRM_RIP_RELATIVE = 0x05
# The two bytes before the number of a movabs, without their bits that name the register.
_REX_MASK = 0xFE
_REX_WIDE = 0x48
_OPCODE_MASK = 0xF8
_OPCODE_MOVABS = 0xB8


class X86(MachineCode):
    ARGUMENTS = ("rdi", "rsi", "rdx", "rcx", "r8", "r9")
    RESULT = "rax"
    RETURN_ADDRESS = 8
    SHORTEST = 1

    def __init__(self, program: Program) -> None:
        super().__init__(program, capstone.Cs(capstone.CS_ARCH_X86, capstone.CS_MODE_64))

    @staticmethod
    @cache
    def kind(mnemonic: str) -> str:
        name = mnemonic.rpartition(" ")[2]
        if name == "ret":
            return "return"
        if name == "jmp":
            return "jump"
        if name in ("ud2", "ud1", "hlt", "int3"):
            return "trap"
        if name.startswith(_JUMP_PREFIXES):
            return "branch"
        return "padding" if name == "nop" else "plain"

    def clobber(self, state: State) -> None:
        state.registers = {name: value for name, value in state.registers.items() if name in _CALLEE_SAVED}

    def is_unoptimised(self, caller: Caller) -> bool:
        """Whether a call's result is checked with `cmp`, where optimised code has `test`."""
        for site in caller.sites:
            *_, following = self.sweep(site, 2)
            if following.mnemonic == "cmp" and following.operands == "eax, 0":
                return True
        return False

    def execute(self, instruction: Instruction, state: State) -> Flow:
        operands = parse(instruction.operands)
        if instruction.mnemonic == "mov":
            return self._move(instruction, state, *operands)
        prefix, _, name = instruction.mnemonic.rpartition(" ")
        access = Access(state, instruction.end, zeroes_upper=name.startswith("v"))
        if instruction.kind in TRANSFER_KINDS or name == "call":
            return self._transfer(instruction, name, access, operands)
        if len(operands) == 2:
            self._note_switch(access, name, operands[1])
        if name.startswith("cmov"):
            outcome = x86_data.conditional_move(access, name.removeprefix("cmov"), *operands)
            if isinstance(outcome, Choice):
                return outcome
            access.write(operands[0], outcome)
        else:
            x86_data.apply(access, name, operands, prefixed=bool(prefix), masked="{" in instruction.operands)
        if x86_data.changes_flags(name):
            forget_conditions(state)
        self.keep_stack(instruction.address, state)
        return instruction.end

    def _move(self, instruction: Instruction, state: State, target: Operand, source: Operand) -> int:
        """Carries out a mov. Most instructions are one, so it is spared the search for its rule."""
        access = Access(state, instruction.end, zeroes_upper=False)
        if isinstance(source, Memory) and source.index:
            self._note_table(access, source)
        access.write(target, access.read(source, target.width))
        self.keep_stack(instruction.address, state)
        return instruction.end

    def _note_switch(self, access: Access, name: str, source: Operand) -> None:
        """Remembers what may be the range check of a switch, or the read of its jump table."""
        if isinstance(source, Immediate) and name in ("cmp", "sub"):
            access.state.notes["compared"] = source.value
        elif isinstance(source, Memory) and source.index and name.startswith(("mov", "add")):
            self._note_table(access, source)

    def _note_table(self, access: Access, memory: Memory) -> None:
        if memory.scale == 1:
            # Unoptimised code scales the index first, and either register may then be the table.
            self.note_table(access.state, cells.integer(access.state.get(memory.index, POINTER_SIZE)), memory.width)
        self.note_table(access.state, cells.integer(access.base_address(memory)), memory.width)

    def _transfer(self, instruction: Instruction, name: str, access: Access, operands: tuple[Operand, ...]) -> Flow:
        """Carries out a return, a call, a jump or a branch."""
        state = access.state
        if name == "ret":
            state.set(STACK_POINTER, cells.plus(state.get(STACK_POINTER, POINTER_SIZE), self.RETURN_ADDRESS))
            return Return()
        target = cells.integer(access.read(operands[0], POINTER_SIZE))
        if name == "call":
            return self.call(instruction, state, target)
        if name == "jmp":
            return self._switch(instruction, access, operands[0]) or self.jump(instruction, state, target)
        if name == "ja" and "compared" in state.notes:
            state.notes["limit"] = state.notes["compared"] + 1
        if name.startswith("loop"):
            state.set("rcx", cells.unknown(POINTER_SIZE))
        taken = [] if target is None else [(target, state)]
        return Jump(taken, instruction.end)

    def _switch(self, instruction: Instruction, access: Access, operand: Operand) -> Jump | None:
        """The cases of a jump through a table, whose entries are distances from it or else addresses."""
        state = access.state
        if isinstance(operand, Memory) and operand.index:
            self._note_table(access, operand)
        if isinstance(operand, Immediate) or "table" not in state.notes:
            return None
        table = state.notes["table"]
        relative = self.table_jump(instruction.address, state, lambda entry: table + entry, signed=True)
        return relative or self.table_jump(instruction.address, state, lambda entry: entry, signed=False)

    def calls_to(self, area: Area, target: int) -> Iterator[int]:
        for field in _relative_fields(area, target):
            if field > area.start and _byte_before(area, field) in _DIRECT_TRANSFERS:
                yield field - 1

    def other_uses(self, area: Area, targets: Collection[int], slots: Collection[int]) -> Iterator[int]:
        places = (*targets, *slots)
        for place in places:
            for field in _relative_fields(area, place):
                if _byte_before(area, field) & _MODRM_MASK == _MODRM_RIP_RELATIVE:
                    yield field
        # The large code model loads an address, or its distance from the GOT, with movabs.
        gots = [got.start for got in self.program.areas if got.name == ".got.plt"]
        for number in {place - base for place in places for base in (0, *gots)}:
            yield from _movabs_fields(area, number)


def _byte_before(area: Area, address: int) -> int:
    return area.data[address - area.start - 1]


def _relative_fields(area: Area, target: int) -> Iterator[int]:
    """The addresses of the 32-bit words that lead to the target, counted from their own end."""

    def displacement(field: int) -> int:
        return (target - field - _DISPLACEMENT_SIZE) % (1 << 32)

    if abs(target - area.start) < 1 << 32:
        yield from find_displacements(area, displacement, step=1)


def _movabs_fields(area: Area, number: int) -> Iterator[int]:
    """The addresses at which a movabs holds the number."""
    encoded = (number % (1 << 64)).to_bytes(8, "little")
    for offset in find_all(area.data, encoded, 2):
        rex, opcode = area.data[offset - 2 : offset]
        if rex & _REX_MASK == _REX_WIDE and opcode & _OPCODE_MASK == _OPCODE_MOVABS:
            yield area.start + offset
