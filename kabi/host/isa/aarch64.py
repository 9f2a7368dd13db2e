"""AArch64. An instruction that is not modelled makes whatever it writes unknown."""

import operator
import re
from collections.abc import Callable, Collection, Iterator

import capstone

from kabi.host.dataflow import cells
from kabi.host.dataflow.cells import CONSTANT, DERIVED, Value
from kabi.host.dataflow.code import Call, Choice, Flow, Jump, Return, choose, forget_conditions
from kabi.host.dataflow.state import STACK_POINTER, State
from kabi.host.elf.program import Area, Program
from kabi.host.isa.aarch64_operands import Immediate, Memory, Operand, Register, Word, parse, read, registers_in, write
from kabi.host.isa.machine_code import Instruction, MachineCode, find_displacements

# Of a vector register, a callee keeps only the low half.
_CALLEE_SAVED = {STACK_POINTER, *(f"x{number}" for number in range(19, 30)), *(f"v{n}" for n in range(8, 16))}
_ARITHMETIC: dict[str, Callable[[int, int], int]] = {
    "add": operator.add,
    "sub": operator.sub,
    "and": operator.and_,
    "orr": operator.or_,
    "eor": operator.xor,
    "mul": operator.mul,
}
_LOAD_OR_STORE = re.compile(r"(ld|st)(?:u?r|n?p)(s?)([bhw]?)")
_WRITES_NOTHING = re.compile(r"f?c?cmpe?|c?cmn|tst|nop|bti|hint|prfu?m|[di][ms]b|(?:pac|aut)i[ab]sp|msr|yield")
_SETS_FLAGS = re.compile(r"f?c?cmpe?|c?cmn|tst|(?:add|sub|and|bic|adc|sbc|neg)s|while\w+|ptest")
_BRANCH = re.compile(r"bc?\.\w+|[ct]bn?z")
_OPPOSITES = {"ne": "eq", "hs": "lo", "ls": "hi", "ge": "lt", "le": "gt", "pl": "mi", "vc": "vs"}
_B, _BL = 0x14000000, 0x94000000


class AArch64(MachineCode):
    ARGUMENTS = tuple(f"x{number}" for number in range(8))
    RESULT = "x0"
    RETURN_ADDRESS = 0
    SHORTEST = 4

    def __init__(self, program: Program) -> None:
        super().__init__(program, capstone.Cs(capstone.CS_ARCH_ARM64, capstone.CS_MODE_ARM))

    def kind(self, instruction: Instruction) -> str:
        name = instruction.mnemonic
        if name.startswith("ret") or name in ("b", "br"):
            return "return" if name.startswith("ret") else "jump"
        if name in ("brk", "udf", "hlt"):
            return "trap"
        return "branch" if _BRANCH.fullmatch(name) else "padding" if name == "nop" else "plain"

    def clobber(self, state: State) -> None:
        state.registers = {name: value[:8] for name, value in state.registers.items() if name in _CALLEE_SAVED}

    def undecoded(self, instruction: Instruction, state: State) -> None:
        frame = {name: state.get(name, 8) for name in (STACK_POINTER, "x29")}
        super().undecoded(instruction, state)
        state.registers.update(frame.items())

    def execute(self, instruction: Instruction, state: State) -> Flow:
        name, operands = instruction.mnemonic, parse(instruction.operands)
        if self.kind(instruction) in ("return", "jump", "branch") or name in ("bl", "blr"):
            return self._transfer(instruction, state, operands)
        if name in ("cmp", "subs") and isinstance(operands[-1], Immediate):
            state.notes["compared"] = operands[-1].value
        if name == "adr" and isinstance(operands[1], Immediate):
            state.notes["anchor"] = operands[1].value
        if name == "csel":
            outcome = _conditional_select(state, operands)
            if isinstance(outcome, Choice):
                return outcome
            write(state, operands[0], outcome)
        elif (access := _LOAD_OR_STORE.fullmatch(name)) and not re.match(r"[zp]", instruction.operands):
            self._load_or_store(state, access, operands)
        elif operands and not _WRITES_NOTHING.fullmatch(name):
            target = operands[0]
            value = _result(state, name, target, operands) if isinstance(target, Register) else None
            write(state, target, value) if value else _clobber(state, name, operands)
        if _SETS_FLAGS.fullmatch(name):
            forget_conditions(state)
        self.keep_stack(instruction.address, state)
        return instruction.end

    def _transfer(self, instruction: Instruction, state: State, operands: tuple[Operand, ...]) -> Flow:
        name = instruction.mnemonic
        if name.startswith("ret"):
            return Return()
        target = cells.integer(read(state, operands[-1], 8))
        if name in ("bl", "blr"):
            return self.call(instruction, state, target)
        if name not in ("b", "br"):
            if name == "b.hi" and "compared" in state.notes:
                state.notes["limit"] = state.notes["compared"] + 1
            return Jump([] if target is None else [(target, state)], instruction.end)
        if name == "br" and "table" in state.notes:
            # Narrow entries count instructions from the anchor, and wide ones bytes.
            base, narrow = state.notes.get("anchor", state.notes["table"]), state.notes["table width"] < 4
            scale = 4 if narrow else 1
            if cases := self.table_jump(instruction.address, state, lambda entry: base + entry * scale, not narrow):
                return cases
        return self.jump(instruction, state, target)

    def descend(self, state: State, call: Call) -> None:
        if call.next is not None:
            state.set("x30", cells.address(call.next))

    def _load_or_store(self, state: State, access: re.Match[str], operands: tuple[Operand, ...]) -> None:
        count = 2 if "p" in access[0] else 1
        registers, (place, *step) = ([op for op in operands[:count] if isinstance(op, Register)], operands[count:])
        width = {"b": 1, "h": 2, "w": 4}.get(access[3], registers[0].width)
        if isinstance(place, Memory):
            base = read(state, place.base, 8)
            address = cells.combined(operator.add, base, read(state, place.offset, 8))
            if isinstance(place.offset, Register):
                self.note_table(state, cells.integer(base), width)
        else:
            address = cells.doubted(read(state, place, 8), DERIVED)
        if access[1] == "st":
            state.store(address, cells.joined([read(state, register, width) for register in registers]))
        else:
            values = [state.load(cells.plus(address, width * index), width) for index in range(len(registers))]
            for register, value in zip(registers, values, strict=True):
                write(state, register, cells.resized(value, register.width, signed=bool(access[2])))
        if isinstance(place, Memory) and (place.writes_back or step):
            write(state, place.base, cells.combined(operator.add, address, read(state, step[0], 8) if step else ()))

    def calls_to(self, area: Area, target: int) -> Iterator[int]:
        for opcode in (_B, _BL) if abs(target - area.start) < len(area.data) + (1 << 27) else ():
            yield from find_displacements(area, _branch_to(target, opcode), step=4)

    def other_uses(self, area: Area, targets: Collection[int], slots: Collection[int]) -> Iterator[int]:
        """Without a PLT, the call is `adrp; ldr; blr`. Any `ldr` with the slot's offset in its page may be one."""
        for slot in slots:
            holder = self.program.area_at(slot)
            if holder and holder.name == ".got" and not any(map(self._in_plt, targets)):
                wanted = 0xF9400000 | (slot & 0xFFF) >> 3 << 10
                words = enumerate(area.data[: len(area.data) & ~3].cast("I"))
                yield from (area.start + 4 * index for index, word in words if word & 0xFFFFFC00 == wanted)


def _branch_to(target: int, opcode: int) -> Callable[[int], int]:
    return lambda address: opcode | (target - address >> 2) % (1 << 26)


def _conditional_select(state: State, operands: tuple[Operand, ...]) -> Value | Choice:
    target, first, second, word = operands
    assert isinstance(target, Register) and isinstance(word, Word)
    values = read(state, first, target.width), read(state, second, target.width)
    inverted = word.text in _OPPOSITES
    return choose(state, ("flags", _OPPOSITES.get(word.text, word.text)), values[::-1] if inverted else values)


def _result(state: State, name: str, target: Register, operands: tuple[Operand, ...]) -> Value | None:
    source, width = operands[-1], target.width
    is_vector = target.name[0] == "v"
    if name in ("adr", "adrp"):
        return cells.doubted(read(state, source, 8), DERIVED)
    if name in ("movi", "mvni", "dup") or (name == "mov" and is_vector and isinstance(source, Immediate)):
        lane = read(state, source, target.lane or width)
        lane = cells.combined(operator.xor, lane, (0xFF,) * len(lane)) if name == "mvni" else lane
        return lane * (width // len(lane))
    if name in ("mov", "movz", "ins", "umov") or (name == "fmov" and isinstance(source, Register)):
        return read(state, source, width) if len(operands) == 2 else None
    if name == "movn":
        return cells.combined(operator.xor, read(state, source, width), (0xFF,) * width)
    if name == "movk" and isinstance(source, Immediate):
        shift = source.modifier[1] if source.modifier else 0
        return cells.spliced(read(state, target, width), shift // 8, cells.constant(source.value, 2))
    if name == "sxtw":
        return cells.resized(read(state, source, 4), width, signed=True)
    if name.removesuffix("s") in _ARITHMETIC and len(operands) == 3 and not is_vector:
        left, right = read(state, operands[1], width), read(state, source, width)
        origin = DERIVED if name == "mul" or operands[1] == source else CONSTANT
        return cells.combined(_ARITHMETIC[name.removesuffix("s")], left, right, origin)
    return None


def _clobber(state: State, name: str, operands: tuple[Operand, ...]) -> None:
    place = next((index for index, operand in enumerate(operands) if isinstance(operand, Memory)), None)
    is_plain_store = name.startswith("st") and "x" not in name
    written = () if is_plain_store else operands[: 1 if place is None else place]
    if place is not None:
        memory = operands[place]
        assert isinstance(memory, Memory)
        if not re.fullmatch(r"ld(?:[1-4]|n[ft]1|ff1|r|a?x|ap?u?r)\w*", name):
            _unknown_store(state, memory, operands[:place])
        if memory.writes_back or operands[place + 1 :]:
            written = (*written, memory.base)
    for operand in written:
        for register in registers_in(operand) if isinstance(operand, Word) else ():
            state.set(register, cells.unknown(16))
        if isinstance(operand, Register):
            write(state, operand, cells.unknown(operand.width))


def _unknown_store(state: State, memory: Memory, sources: tuple[Operand, ...]) -> None:
    address = cells.combined(operator.add, read(state, memory.base, 8), read(state, memory.offset, 8))
    first = sources[0] if sources else None
    lane = re.fullmatch(r"\{ ?(v\d+\.[bhsd]) ?\}(\[\d+\])", first.text) if isinstance(first, Word) else None
    if lane:
        element = parse(lane[1] + lane[2])[0]
        state.store(address, read(state, element, element.width if isinstance(element, Register) else 8))
        return
    size = sum(16 * len(registers_in(op)) if isinstance(op, Word) else 16 for op in sources)
    state.store(address, cells.unknown(size))
    # A scalable vector has no fixed size.
    state.age()
