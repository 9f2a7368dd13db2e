"""What is known about registers and memory at one point of the code."""

from collections.abc import Hashable
from dataclasses import dataclass, field, replace
from typing import Self

from kabi.host.dataflow import cells
from kabi.host.dataflow.cells import COPIED, VARIABLE, Value
from kabi.host.dataflow.space import MADE_UP, ZONE_BITS, Space

STACK_POINTER = "sp"
USUAL_COPY = 1024
_NOWHERE = 1 << 64
_VECTOR = 16


@dataclass(slots=True)
class State:
    space: Space
    registers: dict[Hashable, Value] = field(default_factory=dict)
    memory: dict[int, int] = field(default_factory=dict)
    # Bytes stored since the last call, or store through an unknown pointer, that could have changed them.
    recent: set[int] = field(default_factory=set)
    # The lowest stack address that the code has computed. No pointer reaches the spill slots below it.
    exposed: int = _NOWHERE
    # The region id that this path chose last. Paths that chose differently are kept apart.
    region: int | None = None
    # Facts that hold only until paths join: how a condition was decided, the jump table just read.
    notes: dict[Hashable, int] = field(default_factory=dict)
    unoptimised: bool = False
    # A longer copy or fill is of the program's own data, which would slow every later step and tell nothing.
    largest_copy: int = USUAL_COPY

    def copy(self) -> Self:
        containers = {name: getattr(self, name).copy() for name in ("registers", "memory", "recent", "notes")}
        return replace(self, **containers)

    def get(self, register: Hashable, width: int) -> Value:
        value = self.registers.get(register, ())[:width]
        return value + cells.unknown(width - len(value))

    def set(self, register: Hashable, value: Value) -> None:
        if value.count(None) == len(value):
            self.registers.pop(register, None)
            return
        self.registers[register] = value
        number = cells.integer(value) if len(value) == 8 and register != STACK_POINTER else None
        if number in self.space.regions:
            self.region = number
        elif number and MADE_UP <= number < self.exposed:
            self.exposed = number

    def peek(self, address: int | None, size: int) -> Value:
        """The bytes in place, as a callee would find them."""
        if address is None:
            return cells.unknown(size)
        if address < MADE_UP:
            return self.space.read(address, size)
        return tuple(map(self.memory.get, range(address, address + size)))

    def is_recent(self, address: int, size: int) -> bool:
        return address < MADE_UP or self.recent.issuperset(range(address, address + size))

    def load(self, pointer: Value, size: int) -> Value:
        address = cells.integer(pointer) if size <= self.largest_copy else None
        value = self.peek(address, size)
        if address is None:
            return value
        if address < MADE_UP:
            return cells.doubted(value, VARIABLE) if cells.origin(pointer) in (COPIED, VARIABLE) else value
        if size >= _VECTOR and address + size <= self.exposed and self._on_stack(address):
            return value
        return tuple(
            cell if cell is None else cell | (COPIED if cell < COPIED and at in self.recent else VARIABLE)
            for at, cell in enumerate(value, address)
        )

    def _on_stack(self, address: int) -> bool:
        top = cells.integer(self.get(STACK_POINTER, 8))
        return top is not None and top >> ZONE_BITS == address >> ZONE_BITS

    def store(self, pointer: Value, value: Value) -> None:
        address = cells.integer(pointer)
        if address is None or len(value) > self.largest_copy:
            self._overwrite(pointer, len(value))
        elif address >= MADE_UP:
            if self.unoptimised and len(value) == 8 and self.peek(address, 8) == (0,) * 8:
                # The placeholder of a run-time size is being filled, even if the back end folded the sum.
                value = cells.doubted(value, COPIED)
            for at, cell in enumerate(value, address):
                if cell is None:
                    self.memory.pop(at, None)
                else:
                    self.memory[at] = cell
                    self.recent.add(at)

    def copy_bytes(self, target: Value, source: Value, size: int | None) -> None:
        if size is None or size > self.largest_copy:
            self._overwrite(target, size)
        else:
            self.store(target, self.load(source, size))

    def fill(self, target: Value, pattern: Value, count: int | None) -> None:
        size = count and count * len(pattern)
        if size is None or size > self.largest_copy:
            self._overwrite(target, size)
        else:
            self.store(target, pattern * (count or 0))

    def _overwrite(self, target: Value, size: int | None) -> None:
        address = cells.integer(target)
        if address is None or size is None:
            self.age()
        elif address >= MADE_UP:
            self.forget(address, size)

    def forget(self, address: int | None, size: int) -> None:
        if address is not None:
            span = range(address, address + size)
            for at in span if size < len(self.memory) else [at for at in self.memory if at in span]:
                self.memory.pop(at, None)

    def age(self) -> None:
        """Something unseen ran, and may have written to any variable whose address it had."""
        self.recent.clear()

    def absorb(self, other: "State") -> bool:
        """Keeps what both states agree on. Returns whether this one lost anything."""
        changed = other.exposed < self.exposed or not self.recent <= other.recent
        self.exposed = min(self.exposed, other.exposed)
        self.recent &= other.recent
        if not self.memory.items() <= other.memory.items():
            self.memory = dict(self.memory.items() & other.memory.items())
            changed = True
        for register, value in list(self.registers.items()):
            theirs = other.registers.get(register)
            if theirs != value and (common := cells.agreed(value, other.get(register, len(value)))) != value:
                self.registers[register] = common
                changed = True
        return changed
