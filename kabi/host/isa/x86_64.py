"""x86-64. An instruction that is not modelled makes whatever it writes unknown."""

import operator
import re
from collections.abc import Callable, Collection, Iterator

import capstone

from kabi.formats.cursor import find_all
from kabi.host.dataflow import cells
from kabi.host.dataflow.cells import CONSTANT, DERIVED, Value
from kabi.host.dataflow.code import Caller, Choice, Flow, Jump, Return, choose, forget_conditions
from kabi.host.dataflow.state import STACK_POINTER, State
from kabi.host.elf.program import Area, Program
from kabi.host.isa import x86_vectors
from kabi.host.isa.machine_code import Instruction, MachineCode, find_displacements
from kabi.host.isa.x86_operands import REGISTERS, Access, Immediate, Memory, Operand, Register, parse

_CALLEE_SAVED = {STACK_POINTER, "rbx", "rbp", "r12", "r13", "r14", "r15"}
_ARITHMETIC: dict[str, Callable[[int, int], int]] = {
    "add": operator.add,
    "sub": operator.sub,
    "and": operator.and_,
    "or": operator.or_,
    "xor": operator.xor,
}
_UNARY = {"inc": (operator.add, 1), "dec": (operator.sub, 1), "not": (operator.xor, -1), "neg": (operator.mul, -1)}
_WRITES_NOTHING = re.compile(r"cmp|test|bt|nop|endbr64|prefetch\w*|v?u?comis[sd]|v?ptest|fld\w*|fild|[lms]fence")
_KEEPS_FLAGS = re.compile(r"c?mov|lea|v|p|set|nop|xorp|unpck")
_WRITES_TWO = ("xchg", "xadd", "mulx")
_WRITES_IMPLICITLY = {
    re.compile(r"i?mul|i?div|cwd|cdq|cqo|cbw|cwde|lahf|xlatb|cmpxchg\w*|xgetbv|rdpkru"): ("rax", "rdx"),
    re.compile(r"cpuid|rdtscp?|syscall|int|v?pcmp[ei]str[im]|xbegin"): ("rax", "rbx", "rcx", "rdx", "r11", "v0"),
    re.compile(r"(?:cmps|scas|lods|ins|outs)[bwdq]"): ("rax", "rcx", "rsi", "rdi"),
    re.compile(r"(?:push|pop)f\w*|enter"): (STACK_POINTER,),
    re.compile(r"vzeroall|f?xrstor\w*"): tuple(f"v{number}" for number in range(32)),
}
_OPPOSITES = {"ne": "e", "ae": "b", "be": "a", "ge": "l", "le": "g", "ns": "s", "no": "o", "np": "p"}


class X86(MachineCode):
    ARGUMENTS = ("rdi", "rsi", "rdx", "rcx", "r8", "r9")
    RESULT = "rax"
    RETURN_ADDRESS = 8
    SHORTEST = 1

    def __init__(self, program: Program) -> None:
        super().__init__(program, capstone.Cs(capstone.CS_ARCH_X86, capstone.CS_MODE_64))

    def kind(self, instruction: Instruction) -> str:
        name = instruction.mnemonic.rpartition(" ")[2]
        if name in ("ret", "jmp"):
            return "return" if name == "ret" else "jump"
        if name in ("ud2", "ud1", "hlt", "int3"):
            return "trap"
        return "branch" if name.startswith(("j", "loop")) else "padding" if name == "nop" else "plain"

    def clobber(self, state: State) -> None:
        state.registers = {name: value for name, value in state.registers.items() if name in _CALLEE_SAVED}

    def is_unoptimised(self, caller: Caller) -> bool:
        """Optimised code checks a call's result with `test`."""
        following = (list(self.sweep(site, 2))[-1] for site in caller.sites)
        return any((instruction.mnemonic, instruction.operands) == ("cmp", "eax, 0") for instruction in following)

    def execute(self, instruction: Instruction, state: State) -> Flow:
        prefix, _, name = instruction.mnemonic.rpartition(" ")
        operands = parse(instruction.operands)
        access = Access(state, instruction.end, zeroes_upper=name.startswith("v"))
        if name.startswith(("j", "loop")) or name in ("call", "ret"):
            return self._transfer(instruction, name, access, operands)
        if len(operands) == 2 and isinstance(operands[1], Memory) and operands[1].index and name[:3] in ("mov", "add"):
            self._note_table(access, operands[1])
        if name in ("cmp", "sub") and isinstance(operands[1], Immediate):
            state.notes["compared"] = operands[1].value
        if name.startswith("cmov"):
            outcome = _conditional_move(access, name[4:], *operands)
            if isinstance(outcome, Choice):
                return outcome
            access.write(operands[0], outcome)
        elif not _apply_stack_or_string(access, prefix, name, operands) and not _WRITES_NOTHING.fullmatch(name):
            value = None if "{" in instruction.operands or not operands else _result(access, name, operands)
            access.write(operands[0], value) if value else _clobber(access, name, operands)
        if not _KEEPS_FLAGS.match(name) or "comis" in name or "test" in name or name == "popcnt":
            forget_conditions(state)
        self.keep_stack(instruction.address, state)
        return instruction.end

    def _note_table(self, access: Access, memory: Memory) -> None:
        if memory.scale == 1:
            # Unoptimised code scales the index first, and either register may then be the table.
            self.note_table(access.state, cells.integer(access.state.get(memory.index, 8)), memory.width)
        self.note_table(access.state, cells.integer(access.base_address(memory)), memory.width)

    def _transfer(self, instruction: Instruction, name: str, access: Access, operands: tuple[Operand, ...]) -> Flow:
        state = access.state
        if name == "ret":
            state.set(STACK_POINTER, cells.plus(state.get(STACK_POINTER, 8), 8))
            return Return()
        operand = operands[0]
        target = cells.integer(access.read(operand, 8))
        if name == "call":
            return self.call(instruction, state, target)
        if name != "jmp":
            if name == "ja" and "compared" in state.notes:
                state.notes["limit"] = state.notes["compared"] + 1
            if name.startswith("loop"):
                state.set("rcx", cells.unknown(8))
            return Jump([] if target is None else [(target, state)], instruction.end)
        if isinstance(operand, Memory) and operand.index:
            self._note_table(access, operand)
        if not isinstance(operand, Immediate) and "table" in state.notes:
            base, pc = state.notes["table"], instruction.address
            relative = self.table_jump(pc, state, lambda entry: base + entry, signed=True)
            if cases := relative or self.table_jump(pc, state, lambda entry: entry, signed=False):
                return cases
        return self.jump(instruction, state, target)

    def calls_to(self, area: Area, target: int) -> Iterator[int]:
        for field in _relative_fields(area, target):
            if field > area.start and area.data[field - area.start - 1] in b"\xe8\xe9":
                yield field - 1

    def other_uses(self, area: Area, targets: Collection[int], slots: Collection[int]) -> Iterator[int]:
        for place in (*targets, *slots):
            fields = _relative_fields(area, place)
            yield from (field for field in fields if area.data[field - area.start - 1] & 0xC7 == 0x05)
        # The large code model loads an address, or its distance from the GOT, with movabs.
        bases = [0, *(got.start for got in self.program.areas if got.name == ".got.plt")]
        for number in {place - base for place in (*targets, *slots) for base in bases}:
            for offset in find_all(area.data, (number % (1 << 64)).to_bytes(8, "little"), 2):
                if area.data[offset - 2] & 0xFE == 0x48 and area.data[offset - 1] & 0xF8 == 0xB8:
                    yield area.start + offset


def _relative_fields(area: Area, target: int) -> Iterator[int]:
    if abs(target - area.start) < 1 << 32:
        yield from find_displacements(area, lambda field: (target - field - 4) % (1 << 32), step=1)


def _conditional_move(access: Access, condition: str, target: Operand, source: Operand) -> Value | Choice:
    moved, kept = access.read(source), access.read(target)
    values = (kept, moved) if condition in _OPPOSITES else (moved, kept)
    return choose(access.state, ("flags", _OPPOSITES.get(condition, condition)), values)


def _result(access: Access, name: str, operands: tuple[Operand, ...]) -> Value | None:
    target, source = operands[0], operands[-1]
    if name in ("mov", "movabs"):
        return access.read(source, target.width)
    if name in ("movzx", "movsx", "movsxd"):
        return cells.resized(access.read(source), target.width, signed=name != "movzx")
    if name == "lea" and isinstance(source, Memory):
        return access.address(source)[: target.width]
    if name in _UNARY:
        return cells.combined(_UNARY[name][0], access.read(target), cells.constant(_UNARY[name][1], target.width))
    if name in _ARITHMETIC:
        return _arithmetic(access, name, target, source)
    if any(isinstance(operand, Register) and operand.is_vector for operand in operands):
        value = x86_vectors.result(access, name.removeprefix("v"), operands)
        return value if value and len(value) == target.width else None
    return None


def _arithmetic(access: Access, name: str, target: Operand, source: Operand) -> Value:
    if target == source and name in ("xor", "sub"):
        return cells.constant(0, target.width)
    right = access.read(source, target.width)
    # -Oz stores 0 and -1 with `and` and `or`.
    if (name, right) in (("and", (0,) * len(right)), ("or", (0xFF,) * len(right))):
        return right
    return cells.combined(_ARITHMETIC[name], access.read(target), right, DERIVED if target == source else CONSTANT)


def _apply_stack_or_string(access: Access, prefix: str, name: str, operands: tuple[Operand, ...]) -> bool:
    state = access.state
    if name == "push":
        value = access.read(operands[0], 8)
        state.set(STACK_POINTER, cells.plus(state.get(STACK_POINTER, 8), -8))
        state.store(state.get(STACK_POINTER, 8), value)
    elif name in ("pop", "leave"):
        top = state.get("rbp" if name == "leave" else STACK_POINTER, 8)
        state.set(STACK_POINTER, cells.plus(top, 8))
        # No pointer reaches what was pushed, and -Oz loads small constants this way.
        access.write(operands[0] if operands else REGISTERS["rbp"], state.peek(cells.integer(top), 8))
    elif name == "cdqe":
        state.set("rax", cells.resized(state.get("rax", 4), 8, signed=True))
    elif name[:-1] in ("movs", "stos") and isinstance(operands[0], Memory) and operands[1].width <= 8:
        _string(state, name[:-1] == "movs", operands[0].width, repeated=bool(prefix))
    else:
        return False
    return True


def _string(state: State, copies: bool, width: int, repeated: bool) -> None:
    count = cells.integer(state.get("rcx", 8)) if repeated else 1
    if copies:
        state.copy_bytes(state.get("rdi", 8), state.get("rsi", 8), count and count * width)
    else:
        state.fill(state.get("rdi", 8), state.get("rax", width), count)
    for register in ("rdi", "rsi") if copies else ("rdi",):
        state.set(register, cells.unknown(8) if count is None else cells.plus(state.get(register, 8), count * width))
    if repeated:
        state.set("rcx", cells.constant(0, 8))


def _clobber(access: Access, name: str, operands: tuple[Operand, ...]) -> None:
    # The one operand of mul and div is a source; imul with more than one writes only the first.
    is_wide = name in ("mul", "imul", "div", "idiv") and len(operands) == 1
    for operand in () if is_wide else operands[: 2 if name in _WRITES_TWO else 1]:
        access.write(operand, cells.unknown(operand.width))
    for pattern, registers in _WRITES_IMPLICITLY.items():
        if pattern.fullmatch(name) and (name != "imul" or is_wide):
            for register in registers:
                access.state.set(register, cells.unknown(8))
    if name == "vzeroupper":
        known = access.state.registers
        known.update({key: cells.resized(value[:16], len(value)) for key, value in known.items()})
