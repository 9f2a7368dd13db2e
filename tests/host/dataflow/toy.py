"""A toy instruction set, in which a test of the dataflow takes a few words.

A function is text, with `;` between instructions, and `name:` before one that is jumped to.
Arguments are passed in a, b and c, the result comes in r, and a call keeps every other register.
A function that is not given is an import, and `?` is an unknown value.
"""

from kabi.host.dataflow import cells
from kabi.host.dataflow.code import Call, Caller, Choice, Code, Jump, Return, choose
from kabi.host.dataflow.observer import Observer
from kabi.host.dataflow.space import Space
from kabi.host.dataflow.state import State

ARGUMENTS = "abc"
REGISTERS = "abcr"
# The room for one function.
SPAN = 100_000
TABLE = 0x40
TABLE_BYTES = tuple(range(1, 33))
BRANCHES = ("branch", "jump")
ENDS = ("jump", "return", "tail", "trap")


class ToySpace(Space):
    """Its only constant data is TABLE_BYTES, at TABLE."""

    def read(self, address, size):
        if TABLE <= address <= TABLE + len(TABLE_BYTES) - size:
            return TABLE_BYTES[address - TABLE :][:size]
        return cells.unknown(size)

    def string(self, address):
        return None


class Toy(Code):
    def __init__(self, **functions):
        self.space = ToySpace()
        self.frame = self.space.zone("frame")
        self.addresses = {name: SPAN * number for number, name in enumerate(functions, 1)}
        self.imports = {}
        self.recognised = ()
        self.instructions = {}
        self.bounds = {}
        # What the dataflow asked for.
        self.steps = []
        self.entries = []
        self.returns = []
        for name, text in functions.items():
            self._assemble(name, text)

    def _assemble(self, name, text):
        start = self.addresses[name]
        lines = text.split(";")
        self.bounds[name] = range(start, start + len(lines))
        for pc, line in enumerate(lines, start):
            label, _, instruction = line.rpartition(":")
            self.addresses[label.strip()] = pc
            self.instructions[pc] = instruction.split()

    def address(self, name):
        if name == "?":
            return None
        if name not in self.addresses:
            self.addresses[name] = SPAN * (len(self.bounds) + 1) + len(self.imports)
            self.imports[self.addresses[name]] = name
        return self.addresses[name]

    def _value(self, word, state):
        if word == "?":
            return cells.unknown(8)
        if word in REGISTERS:
            return state.get(word, 8)
        return cells.constant(int(word), 8)

    def _slot(self, word):
        return cells.address(self.frame + int(word))

    def step(self, pc, state):
        self.steps.append(pc)

        def argument(index, width):
            return state.get(ARGUMENTS[index], width)

        match self.instructions[pc]:
            case ["nop"]:
                pass
            case ["set", register, value]:
                state.set(register, self._value(value, state))
            case ["add", register, amount]:
                state.set(register, cells.plus(state.get(register, 8), int(amount)))
            case ["store", slot, value]:
                state.store(self._slot(slot), self._value(value, state))
            case ["load", register, slot]:
                state.set(register, state.load(self._slot(slot), 8))
            case ["fill", slot, count]:
                state.fill(self._slot(slot), (1,), int(count))
            case ["select", register, condition, if_true, if_false]:
                values = (self._value(if_true, state), self._value(if_false, state))
                outcome = choose(state, ("flags", condition), values)
                if isinstance(outcome, Choice):
                    return outcome
                state.set(register, outcome)
            case ["long"]:
                # The next instruction lies inside this one.
                return pc + 2
            case ["branch", label]:
                return Jump([(self.address(label), state)], pc + 1)
            case ["jump", label]:
                return Jump([(self.address(label), state)])
            case ["call", name]:
                return Call(self.address(name), argument, pc + 1)
            case ["call", name, landing_pad]:
                return Call(self.address(name), argument, pc + 1, self.address(landing_pad))
            case ["tail", name]:
                return Call(self.address(name), argument, None)
            case ["return"]:
                return Return()
            case ["trap"]:
                return Jump()
            case other:
                raise ValueError(f"not an instruction: {other}")
        return pc + 1

    def recognise(self, names):
        self.recognised = names

    def callers(self, names=(), address=None):
        targets = {self.address(name) for name in names} | {address}
        found = []
        for bounds in self.bounds.values():
            sites = frozenset(pc for pc in bounds if self._calls(pc, targets - {None}))
            if sites:
                found.append(Caller(bounds, sites))
        return found

    def _calls(self, pc, targets):
        opcode, *operands = self.instructions[pc]
        return opcode in ("call", "tail") and self.address(operands[0]) in targets

    def _function_around(self, pc):
        return next(name for name, bounds in self.bounds.items() if pc in bounds)

    def enter(self, start, arguments=()):
        self.entries.append(self.where(start))
        return State(self.space, dict(zip(ARGUMENTS, arguments, strict=False)))

    def callee_name(self, address):
        if address in self.imports:
            return self.imports[address]
        name = self._function_around(address)
        return name if name in self.recognised else None

    def is_straight(self, start):
        bounds = self.bounds[self._function_around(start)]
        return not any(self.instructions[pc][0] in BRANCHES for pc in bounds)

    def descend(self, state, call):
        state.set("link", cells.address(call.target))

    def returned(self, pc, state, result, entered):
        self.returns.append((self.where(pc), entered))
        if not entered or result is not None:
            state.set("r", result or cells.unknown(8))

    def block_starts(self, caller):
        return (pc for pc in caller.bounds[1:] if self.instructions[pc - 1][0] in ENDS)

    def where(self, pc):
        name = self._function_around(pc)
        return f"{name}+{pc - self.addresses[name]}"


class Watcher(Observer):
    """Reads the first argument of `watch`, if it is no more doubtful than `at_most`."""

    calls = ("watch",)

    def __init__(self, at_most=cells.VARIABLE):
        self.at_most = at_most

    def read(self, name, call, state):
        return cells.integer(call.pointer(0), self.at_most)


class SubjectWatcher(Watcher):
    """Takes the second argument as the subject."""

    landmarks = frozenset((70, 80))

    def subject(self, name, call):
        assert name == "watch"
        return call.integer(1)
