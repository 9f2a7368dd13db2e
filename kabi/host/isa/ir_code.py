"""LLVM IR as code for the dataflow. An instruction's address is its function's plus its index."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from itertools import accumulate

from kabi.formats.ir import module as ir
from kabi.host.dataflow import cells
from kabi.host.dataflow.cells import Value
from kabi.host.dataflow.code import Call, Caller, Choice, Code, Flow, Jump, Return, choose
from kabi.host.dataflow.state import State
from kabi.host.isa.ir_space import SPAN, Locals, ModuleSpace
from kabi.host.openmp.entry_points import LAUNCH_CALLS
from kabi.model.errors import KabiError

_LONGEST_STRAIGHT = 400


class _Body:
    def __init__(self, function: ir.Function, start: int) -> None:
        assert function.body
        self.function, self.start = function, start
        blocks = [_with_plain_terminator(block) for block in function.body()]
        self.instructions = [instruction for block in blocks for instruction in block]
        self.block_of = [index for index, block in enumerate(blocks) for _ in block]
        self.block_starts = list(accumulate(map(len, blocks), initial=start))
        self.phis = [[instruction for instruction in block if instruction.opcode == "phi"] for block in blocks]
        self.allocas = {i.result for i in self.instructions if i.opcode == "alloca"}
        self.temporaries = _temporaries(blocks)
        if any(index >= len(blocks) for instruction in self.instructions for index in instruction.blocks):
            raise KabiError(f"{function.name} branches to a block that does not exist")

    def callees(self) -> list[tuple[int, str]]:
        calls = ((pc, i) for pc, i in enumerate(self.instructions, self.start) if i.opcode == "call")
        callees = ((pc, ir.without_casts(call.operands[0])) for pc, call in calls)
        return [(pc, callee.data) for pc, callee in callees if callee.kind == "global"]


def _with_plain_terminator(block: ir.Block) -> ir.Block:
    """An invoke becomes a call and a branch."""
    if not block or block[-1].opcode != "call" or not block[-1].blocks:
        return block
    return [*block[:-1], replace(block[-1], blocks=()), ir.Instruction("branch", blocks=block[-1].blocks)]


def _temporaries(blocks: list[ir.Block]) -> list[set[ir.Name | None]]:
    """For each block, the results that no other block uses. Dropping them keeps states small."""
    defined = [{instruction.result for instruction in block} for block in blocks]
    shared = {
        operand.data
        for block, own in zip(blocks, defined, strict=True)
        for instruction in block
        for operand in instruction.operands
        if operand.kind == "local" and operand.data not in own
    }
    return [own - shared for own in defined]


class IrCode(Code):
    def __init__(self, space: ModuleSpace) -> None:
        self.space = self.globals = space
        self._bodies: dict[int, _Body | None] = {}

    def _body(self, pc: int) -> _Body | None:
        start = pc - pc % SPAN
        if start not in self._bodies:
            function = self.globals.module.functions.get(self.globals.name_at(start) or "")
            self._bodies[start] = _Body(function, start) if function and function.body else None
        return self._bodies[start]

    def callers(self, names: Collection[str] = (), address: int | None = None) -> list[Caller]:
        wanted = set(names) & self.globals.module.functions.keys()
        found = []
        for name in self.globals.module.functions if wanted else ():
            body = self._body(self.globals.addresses[name])
            if body and (sites := frozenset(pc for pc, callee in body.callees() if callee in wanted)):
                found.append(Caller(range(body.start, body.block_starts[-1]), sites))
        return found

    def block_starts(self, caller: Caller) -> Iterator[int]:
        body = self._body(caller.bounds.start)
        return iter(body.block_starts[:-1] if body else ())

    def enter(self, start: int, arguments: Sequence[Value] = ()) -> State:
        state = State(self.space)
        self._bind(state, start, arguments)
        return state

    def _bind(self, state: State, start: int, arguments: Sequence[Value]) -> None:
        body = self._body(start)
        for parameter, value in zip(body.function.parameters if body else (), arguments, strict=False):
            state.set((start, parameter.name), value)

    def _locals(self, body: _Body, state: State) -> Locals:
        def local(name: ir.Name, width: int) -> Value:
            if name in body.allocas:
                return cells.address(self.space.zone((body.start, name)))
            return state.get((body.start, name), width)

        return local

    def step(self, pc: int, state: State) -> Flow:
        body = self._body(pc)
        if body is None or pc >= body.block_starts[-1]:
            return Jump()
        instruction, local = body.instructions[pc - body.start], self._locals(body, state)

        def operand(index: int) -> Value:
            return self.globals.value(instruction.operands[index], local)

        def argument(index: int, width: int) -> Value:
            value = operand(index + 1) if index + 1 < len(instruction.operands) else ()
            return cells.resized(value, width) if value else cells.unknown(width)

        result: Value | Choice | None = None
        match instruction.opcode:
            case "branch":
                return self._branch(body, pc, state) if instruction.blocks else Return()
            case "call":
                return Call(cells.integer(operand(0)) or None, argument, pc + 1)
            case "phi" | "alloca":
                return pc + 1
            case "store":
                state.store(operand(1), operand(0))
            case "write":
                state.age()
            case "load":
                result = state.load(operand(0), self.globals.width(instruction.type))
            case "select" if instruction.operands[0].kind == "local" and instruction.operands[0].type.kind == "int":
                result = choose(state, ("value", instruction.operands[0].data), (operand(1), operand(2)))
            case _:
                result = self.globals.pure(instruction, local)
        if isinstance(result, Choice):
            return result
        state.set((body.start, instruction.result), result or ())
        return pc + 1

    def _branch(self, body: _Body, pc: int, state: State) -> Jump:
        here, local = body.block_of[pc - body.start], self._locals(body, state)
        targets = []
        for block in dict.fromkeys(body.instructions[pc - body.start].blocks):
            arriving = state.copy()
            for name in body.temporaries[here]:
                arriving.registers.pop((body.start, name), None)
            for phi in body.phis[block]:
                incoming = dict(zip(phi.blocks, phi.operands, strict=True)).get(here, ir.UNKNOWN)
                arriving.set((body.start, phi.result), self.globals.value(incoming, local))
            targets.append((body.block_starts[block], arriving))
        return Jump(targets)

    def callee_name(self, address: int) -> str | None:
        function = self.globals.module.functions.get(self.globals.name_at(address) or "")
        return function.name if function and (not function.body or function.name in LAUNCH_CALLS) else None

    def is_straight(self, start: int) -> bool:
        body = self._body(start)
        return body is not None and len(body.phis) == 1 and len(body.instructions) <= _LONGEST_STRAIGHT

    def descend(self, state: State, call: Call) -> None:
        body = self._body(call.target or 0)
        assert body
        widths = [self.globals.width(parameter.type) for parameter in body.function.parameters]
        self._bind(state, body.start, [call.argument(index, width) for index, width in enumerate(widths)])

    def returned(self, pc: int, state: State, result: Value | None, entered: bool) -> None:
        body = self._body(pc)
        assert body
        state.set((body.start, body.instructions[pc - body.start].result), result or ())

    def where(self, pc: int) -> str:
        return self.globals.name_at(pc) or hex(pc)
