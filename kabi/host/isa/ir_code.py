"""LLVM IR as code for the dataflow. An instruction's address is its function's plus its index.

A local value is a register whose name is its function's address and its own name.
"""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from itertools import accumulate

from kabi.formats.ir import module as ir
from kabi.host.dataflow import cells
from kabi.host.dataflow.cells import Value
from kabi.host.dataflow.code import Call, Caller, Choice, Code, Flow, Jump, Return, choose
from kabi.host.dataflow.state import State
from kabi.host.isa.ir_space import SPAN, Locals, ModuleSpace
from kabi.model.errors import Damaged

# In instructions.
_LONGEST_STRAIGHT = 400


class _Body:
    """A function's instructions, laid out from an address."""

    def __init__(self, function: ir.Function, start: int) -> None:
        assert function.body
        blocks = [_with_plain_terminator(block) for block in function.body()]
        self.function = function
        self.start = start
        self.instructions = [instruction for block in blocks for instruction in block]
        self.end = start + len(self.instructions)
        self.allocas = {instruction.result for instruction in _with_opcode("alloca", self.instructions)}
        # By instruction.
        self.block_of = [index for index, block in enumerate(blocks) for _ in block]
        # By block.
        self.block_starts = list(accumulate(map(len, blocks), initial=start))[:-1]
        self.phis = [_with_opcode("phi", block) for block in blocks]
        self.temporaries = _temporaries(blocks)
        for instruction in self.instructions:
            if instruction.blocks and max(instruction.blocks) >= len(blocks):
                raise Damaged(f"{function.name} branches to a block that does not exist")

    def at(self, pc: int) -> ir.Instruction:
        return self.instructions[pc - self.start]

    def calls_to(self, names: Collection[str]) -> Iterator[int]:
        """The addresses of the direct calls to the named functions."""
        for pc, instruction in enumerate(self.instructions, self.start):
            if instruction.opcode == "call":
                callee = ir.without_casts(instruction.operands[0])
                if callee.kind == "global" and callee.data in names:
                    yield pc


def _with_opcode(opcode: ir.Opcode, instructions: list[ir.Instruction]) -> list[ir.Instruction]:
    return [instruction for instruction in instructions if instruction.opcode == opcode]


def _with_plain_terminator(block: ir.Block) -> ir.Block:
    """The block, with an invoke made into a call and a branch."""
    if not block:
        return block
    last = block[-1]
    if last.opcode != "call" or not last.blocks:
        return block
    return [*block[:-1], replace(last, blocks=()), ir.Instruction("branch", blocks=last.blocks)]


def _temporaries(blocks: list[ir.Block]) -> list[set[ir.Name | None]]:
    """For each block, the results that no other block uses. Dropping them keeps states small."""
    defined = [{instruction.result for instruction in block} for block in blocks]
    shared = set()
    for block, own in zip(blocks, defined, strict=True):
        for instruction in block:
            for operand in instruction.operands:
                if operand.kind == "local" and operand.data not in own:
                    shared.add(operand.data)
    return [own - shared for own in defined]


def _has_one_condition(select: ir.Instruction) -> bool:
    """Whether a `select` chooses between whole values by a local, and not lane by lane."""
    condition = select.operands[0]
    return condition.kind == "local" and condition.type.kind == "int"


class IrCode(Code):
    def __init__(self, space: ModuleSpace) -> None:
        self.space = space
        self.globals = space
        self._bodies: dict[int, _Body | None] = {}
        self._recognised: Collection[str] = ()

    def _function(self, address: int) -> ir.Function | None:
        name = self.globals.name_at(address)
        return None if name is None else self.globals.module.functions.get(name)

    def _body(self, pc: int) -> _Body | None:
        start = pc - pc % SPAN
        if start not in self._bodies:
            function = self._function(start)
            self._bodies[start] = _Body(function, start) if function and function.body else None
        return self._bodies[start]

    def recognise(self, names: Collection[str]) -> None:
        self._recognised = names

    def callers(self, names: Collection[str] = (), address: int | None = None) -> list[Caller]:
        # Fragments are made after IR, so nothing is looked for by its address.
        functions = self.globals.module.functions
        if not any(name in functions for name in names):
            return []
        found = []
        for name in functions:
            body = self._body(self.globals.addresses[name])
            if body is None:
                continue
            if sites := frozenset(body.calls_to(names)):
                found.append(Caller(range(body.start, body.end), sites))
        return found

    def block_starts(self, caller: Caller) -> Iterator[int]:
        if body := self._body(caller.bounds.start):
            yield from body.block_starts

    def enter(self, start: int, arguments: Sequence[Value] = ()) -> State:
        state = State(self.space)
        if body := self._body(start):
            _bind(state, body, arguments)
        return state

    def _locals(self, body: _Body, state: State) -> Locals:
        def local(name: ir.Name, width: int) -> Value:
            if name in body.allocas:
                return cells.address(self.space.zone((body.start, name)))
            return state.get((body.start, name), width)

        return local

    def step(self, pc: int, state: State) -> Flow:
        body = self._body(pc)
        if body is None or pc >= body.end:
            return Jump()
        instruction = body.at(pc)
        local = self._locals(body, state)

        def operand(index: int) -> Value:
            return self.globals.value(instruction.operands[index], local)

        result: Value | Choice | None = None
        match instruction.opcode:
            case "branch":
                return self._branch(body, pc, state) if instruction.blocks else Return()
            case "call":
                return self._call(pc, instruction, local)
            case "phi" | "alloca":
                return pc + 1
            case "store":
                state.store(pointer=operand(1), value=operand(0))
            case "write":
                state.age()
            case "load":
                result = state.load(operand(0), self.globals.width(instruction.type))
            case "select" if _has_one_condition(instruction):
                condition = ("value", instruction.operands[0].data)
                result = choose(state, condition, (operand(1), operand(2)))
            case _:
                result = self.globals.pure(instruction, local)
        if isinstance(result, Choice):
            return result
        state.set((body.start, instruction.result), result or ())
        return pc + 1

    def _call(self, pc: int, instruction: ir.Instruction, local: Locals) -> Call:
        callee, *arguments = instruction.operands

        def argument(index: int, width: int) -> Value:
            value = self.globals.value(arguments[index], local) if index < len(arguments) else ()
            return cells.resized(value, width) if value else cells.unknown(width)

        target = cells.integer(self.globals.value(callee, local))
        return Call(target or None, argument, next=pc + 1)

    def _branch(self, body: _Body, pc: int, state: State) -> Jump:
        here = body.block_of[pc - body.start]
        local = self._locals(body, state)
        successors = dict.fromkeys(body.at(pc).blocks)
        targets = []
        for block in successors:
            arriving = state.copy()
            for name in body.temporaries[here]:
                arriving.registers.pop((body.start, name), None)
            for phi in body.phis[block]:
                by_predecessor = dict(zip(phi.blocks, phi.operands, strict=True))
                incoming = by_predecessor.get(here, ir.UNKNOWN)
                arriving.set((body.start, phi.result), self.globals.value(incoming, local))
            targets.append((body.block_starts[block], arriving))
        return Jump(targets)

    def callee_name(self, address: int) -> str | None:
        function = self._function(address)
        if function is None:
            return None
        is_the_programs_own = function.body is not None and function.name not in self._recognised
        return None if is_the_programs_own else function.name

    def is_straight(self, start: int) -> bool:
        body = self._body(start)
        return body is not None and len(body.block_starts) == 1 and len(body.instructions) <= _LONGEST_STRAIGHT

    def descend(self, state: State, call: Call) -> None:
        assert call.target is not None
        body = self._body(call.target)
        assert body
        widths = [self.globals.width(parameter.type) for parameter in body.function.parameters]
        _bind(state, body, [call.argument(index, width) for index, width in enumerate(widths)])

    def returned(self, pc: int, state: State, result: Value | None, entered: bool) -> None:
        body = self._body(pc)
        assert body
        state.set((body.start, body.at(pc).result), result or ())

    def where(self, pc: int) -> str:
        return self.globals.name_at(pc) or hex(pc)


def _bind(state: State, body: _Body, arguments: Sequence[Value]) -> None:
    """Gives a function's parameters their values."""
    for parameter, value in zip(body.function.parameters, arguments, strict=False):
        state.set((body.start, parameter.name), value)
