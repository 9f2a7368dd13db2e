"""AArch64: where control goes, loads and stores, and where a function is called from."""

import operator
import re
from collections.abc import Callable, Collection, Iterator
from functools import cache

import capstone

from kabi.host.dataflow import cells
from kabi.host.dataflow.cells import DERIVED, POINTER_SIZE, Value
from kabi.host.dataflow.code import Call, Choice, Flow, Jump, Return, forget_conditions
from kabi.host.dataflow.state import STACK_POINTER, State
from kabi.host.elf.program import Area, Program
from kabi.host.isa import aarch64_data
from kabi.host.isa.aarch64_operands import SUFFIX_WIDTHS, Immediate, Memory, Operand, Register, parse, read, write
from kabi.host.isa.machine_code import TRANSFER_KINDS, Instruction, MachineCode, find_displacements

_FRAME_POINTER = "x29"
_LINK_REGISTER = "x30"
_CALLEE_SAVED = {
    STACK_POINTER,
    *(f"x{number}" for number in range(19, 30)),
    *(f"v{number}" for number in range(8, 16)),
}
_LOAD_OR_STORE = re.compile(r"(?P<direction>ld|st)(?:u?r|n?(?P<pair>p))(?P<signed>s?)(?P<size>[bhw]?)")
# How the names of SVE's vectors and predicates start. They have no fixed size.
_SCALABLE = ("z", "p")
_SETS_FLAGS = re.compile(r"f?c?cmpe?|c?cmn|tst|(?:add|sub|and|bic|adc|sbc|neg)s|while\w+|ptest")
_BRANCH = re.compile(r"bc?\.\w+|[ct]bn?z")
# There are few mnemonics, and a look-up costs a fraction of a match.
_as_load_or_store = cache(_LOAD_OR_STORE.fullmatch)
_sets_flags = cache(_SETS_FLAGS.fullmatch)

_INSTRUCTION_SIZE = 4
# Branches, whose low 26 bits count instructions.
_OPCODE_B = 0x14000000
_OPCODE_BL = 0x94000000
_BRANCH_BITS = 26
_BRANCH_REACH = 1 << 27
# A 64-bit ldr, whose offset counts doublewords, and the mask that leaves out its two registers.
_OPCODE_LDR = 0xF9400000
_LDR_OFFSET_SHIFT = 10
_LDR_MASK = 0xFFFFFC00
_PAGE_SIZE = 4096


class AArch64(MachineCode):
    ARGUMENTS = tuple(f"x{number}" for number in range(8))
    RESULT = "x0"
    RETURN_ADDRESS = 0
    SHORTEST = _INSTRUCTION_SIZE

    def __init__(self, program: Program) -> None:
        super().__init__(program, capstone.Cs(capstone.CS_ARCH_ARM64, capstone.CS_MODE_ARM))

    @staticmethod
    @cache
    def kind(mnemonic: str) -> str:
        if mnemonic.startswith("ret"):
            return "return"
        if mnemonic in ("b", "br"):
            return "jump"
        if mnemonic in ("brk", "udf", "hlt"):
            return "trap"
        if _BRANCH.fullmatch(mnemonic):
            return "branch"
        return "padding" if mnemonic == "nop" else "plain"

    def clobber(self, state: State) -> None:
        # Of a vector register, a callee keeps only the low half.
        state.registers = {name: value[:8] for name, value in state.registers.items() if name in _CALLEE_SAVED}

    def undecoded(self, instruction: Instruction, state: State) -> None:
        frame = {name: state.get(name, POINTER_SIZE) for name in (STACK_POINTER, _FRAME_POINTER)}
        super().undecoded(instruction, state)
        state.registers.update(frame.items())

    def execute(self, instruction: Instruction, state: State) -> Flow:
        name = instruction.mnemonic
        operands = parse(instruction.operands)
        if instruction.kind in TRANSFER_KINDS or name in ("bl", "blr"):
            return self._transfer(instruction, state, operands)
        _note_switch(state, name, operands)
        access = _as_load_or_store(name)
        if name == "csel":
            outcome = aarch64_data.conditional_select(state, operands)
            if isinstance(outcome, Choice):
                return outcome
            write(state, operands[0], outcome)
        elif access and not instruction.operands.startswith(_SCALABLE):
            self._load_or_store(state, access, operands)
        else:
            aarch64_data.apply(state, name, operands)
        if _sets_flags(name):
            forget_conditions(state)
        self.keep_stack(instruction.address, state)
        return instruction.end

    def _transfer(self, instruction: Instruction, state: State, operands: tuple[Operand, ...]) -> Flow:
        """Carries out a return, a call, a jump or a branch."""
        name = instruction.mnemonic
        if name.startswith("ret"):
            return Return()
        target = cells.integer(read(state, operands[-1], POINTER_SIZE))
        if name in ("bl", "blr"):
            return self.call(instruction, state, target)
        if name == "b":
            return self.jump(instruction, state, target)
        if name == "br":
            return self._switch(instruction, state) or self.jump(instruction, state, target)
        if name == "b.hi" and "compared" in state.notes:
            state.notes["limit"] = state.notes["compared"] + 1
        taken = [] if target is None else [(target, state)]
        return Jump(taken, instruction.end)

    def _switch(self, instruction: Instruction, state: State) -> Jump | None:
        """The cases of a jump through the table that was just read."""
        if "table" not in state.notes:
            return None
        anchor = state.notes.get("anchor", state.notes["table"])
        # Narrow entries count instructions from the anchor, and wide ones bytes, with a sign.
        is_wide = state.notes["table width"] >= 4
        scale = 1 if is_wide else _INSTRUCTION_SIZE
        return self.table_jump(instruction.address, state, lambda entry: anchor + entry * scale, signed=is_wide)

    def descend(self, state: State, call: Call) -> None:
        if call.next is not None:
            state.set(_LINK_REGISTER, cells.address(call.next))

    def _load_or_store(self, state: State, access: re.Match[str], operands: tuple[Operand, ...]) -> None:
        """Carries out an ldr, str, ldp or stp, in any addressing mode."""
        count = 2 if access["pair"] else 1
        registers = [operand for operand in operands[:count] if isinstance(operand, Register)]
        place, *step = operands[count:]
        width = SUFFIX_WIDTHS.get(access["size"], registers[0].width)
        address = self._address(state, place, width)
        if access["direction"] == "st":
            state.store(address, cells.joined([read(state, register, width) for register in registers]))
        else:
            _load(state, registers, address, width, signed=bool(access["signed"]))
        if isinstance(place, Memory) and (place.writes_back or step):
            increment = read(state, step[0], POINTER_SIZE) if step else cells.constant(0, POINTER_SIZE)
            write(state, place.base, cells.combined(operator.add, address, increment))

    def _address(self, state: State, place: Operand, width: int) -> Value:
        """The address of a load or store. One with an index is remembered as a possible jump table."""
        if not isinstance(place, Memory):
            # A literal, whose address the disassembler has worked out.
            return cells.doubted(read(state, place, POINTER_SIZE), DERIVED)
        if isinstance(place.offset, Register):
            self.note_table(state, cells.integer(read(state, place.base, POINTER_SIZE)), width)
        return aarch64_data.address_of(state, place)

    def calls_to(self, area: Area, target: int) -> Iterator[int]:
        if abs(target - area.start) >= len(area.data) + _BRANCH_REACH:
            return
        for opcode in (_OPCODE_B, _OPCODE_BL):
            yield from find_displacements(area, _branch_to(target, opcode), step=_INSTRUCTION_SIZE)

    def other_uses(self, area: Area, targets: Collection[int], slots: Collection[int]) -> Iterator[int]:
        """The loads that may read one of the GOT slots. Without a PLT, a call is `adrp; ldr; blr`."""
        if any(map(self._in_plt, targets)):
            return
        for slot in slots:
            holder = self.program.area_at(slot)
            if holder and holder.name == ".got":
                yield from _loads_at_page_offset(area, slot % _PAGE_SIZE)


def _note_switch(state: State, name: str, operands: tuple[Operand, ...]) -> None:
    """Remembers what may be the range check of a switch, or the address that its cases count from."""
    if name in ("cmp", "subs") and isinstance(operands[-1], Immediate):
        state.notes["compared"] = operands[-1].value
    elif name == "adr" and isinstance(operands[1], Immediate):
        state.notes["anchor"] = operands[1].value


def _load(state: State, registers: list[Register], address: Value, width: int, *, signed: bool) -> None:
    values = [state.load(cells.plus(address, width * index), width) for index in range(len(registers))]
    for register, value in zip(registers, values, strict=True):
        write(state, register, cells.resized(value, register.width, signed=signed))


def _branch_to(target: int, opcode: int) -> Callable[[int], int]:
    """A function that encodes the branch to the target from a given address."""

    def encode(address: int) -> int:
        instructions = (target - address) // _INSTRUCTION_SIZE
        return opcode | (instructions % (1 << _BRANCH_BITS))

    return encode


def _loads_at_page_offset(area: Area, offset: int) -> Iterator[int]:
    """The addresses of the 64-bit ldr instructions that have this offset, whatever their registers."""
    wanted = _OPCODE_LDR | ((offset // 8) << _LDR_OFFSET_SHIFT)
    usable = len(area.data) - len(area.data) % _INSTRUCTION_SIZE
    for index, word in enumerate(area.data[:usable].cast("I")):
        if word & _LDR_MASK == wanted:
            yield area.start + index * _INSTRUCTION_SIZE
