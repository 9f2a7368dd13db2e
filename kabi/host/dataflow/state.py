"""What is known about registers and memory at one point of the code."""

from collections.abc import Hashable
from dataclasses import dataclass, field

from kabi.host.dataflow import cells
from kabi.host.dataflow.cells import COPIED, POINTER_SIZE, VARIABLE, Value
from kabi.host.dataflow.memory import Memory
from kabi.host.dataflow.space import MADE_UP, Space, zone_around

STACK_POINTER = "sp"
USUAL_COPY = 1024
_ABOVE_EVERY_ADDRESS = 1 << 64
_NARROWEST_VECTOR = 16
_ZERO_WORD = cells.constant(0, POINTER_SIZE)


@dataclass(slots=True)
class State:
    space: Space
    registers: dict[Hashable, Value] = field(default_factory=dict)
    # Only made-up addresses are kept: the program's own variables are never known.
    memory: Memory = field(default_factory=Memory)
    # Bytes stored since the last call, or store through an unknown pointer, that could have changed them.
    recent: set[int] = field(default_factory=set)
    # The lowest stack address that the code has computed. No pointer reaches the spill slots below it.
    exposed: int = _ABOVE_EVERY_ADDRESS
    # The landmark that this path put in a register last. Paths that chose differently are kept apart.
    landmark: int | None = None
    # Facts that hold only until paths join: how a condition was decided, the jump table just read.
    notes: dict[Hashable, int] = field(default_factory=dict)
    unoptimised: bool = False
    # A longer copy or fill is of the program's own data, which would slow every later step and tell nothing.
    largest_copy: int = USUAL_COPY

    def copy(self) -> "State":
        return State(
            space=self.space,
            registers=self.registers.copy(),
            memory=self.memory.copy(),
            recent=self.recent.copy(),
            exposed=self.exposed,
            landmark=self.landmark,
            notes=self.notes.copy(),
            unoptimised=self.unoptimised,
            largest_copy=self.largest_copy,
        )

    def get(self, register: Hashable, width: int) -> Value:
        """The low `width` bytes of a register."""
        value = self.registers.get(register, ())[:width]
        if len(value) == width:
            return value
        return value + cells.unknown(width - len(value))

    def set(self, register: Hashable, value: Value) -> None:
        """Replaces a whole register, and notes a landmark or a stack address that it now holds."""
        if value.count(None) == len(value):
            self.registers.pop(register, None)
            return
        self.registers[register] = value
        if len(value) != POINTER_SIZE or register == STACK_POINTER:
            return
        number = cells.integer(value)
        if number is None:
            return
        if number in self.space.landmarks:
            self.landmark = number
        elif number >= MADE_UP:
            self.exposed = min(self.exposed, number)

    def peek(self, address: int | None, size: int) -> Value:
        """The bytes in place, as a callee would find them."""
        if address is None:
            return cells.unknown(size)
        if address < MADE_UP:
            return self.space.read(address, size)
        return self.memory.read(address, size)

    def is_recent(self, address: int, size: int) -> bool:
        """Whether nothing unseen can have changed these bytes since they were written."""
        return address < MADE_UP or self.recent.issuperset(range(address, address + size))

    def load(self, pointer: Value, size: int) -> Value:
        """The bytes as the code itself reads them, which casts doubt on any that may be a variable."""
        address = cells.integer(pointer)
        if address is None or size > self.largest_copy:
            return cells.unknown(size)
        if address >= MADE_UP:
            return self.load_made_up(address, size)
        value = self.space.read(address, size)
        is_chosen_by_a_variable = cells.origin(pointer) in (COPIED, VARIABLE)
        return cells.doubted(value, VARIABLE) if is_chosen_by_a_variable else value

    def made_up_address(self, register: Hashable, offset: int) -> int | None:
        """The address at an offset from a register, if that is known and made up.

        Most accesses are to the frame. This spares them turning the sum into cells and back.
        """
        base = cells.integer(self.get(register, POINTER_SIZE))
        if base is None or not MADE_UP <= base + offset < _ABOVE_EVERY_ADDRESS:
            return None
        return base + offset

    def load_made_up(self, address: int, size: int) -> Value:
        value = self.memory.read(address, size)
        if value.count(None) == size or self._is_spilled_vector(address, size):
            return value
        return self._read_back(address, value)

    def _is_spilled_vector(self, address: int, size: int) -> bool:
        if size < _NARROWEST_VECTOR or address + size > self.exposed:
            return False
        top = cells.integer(self.get(STACK_POINTER, POINTER_SIZE))
        return top is not None and zone_around(top) == zone_around(address)

    def _read_back(self, address: int, value: Value) -> Value:
        read: list[int | None] = []
        for at, cell in enumerate(value, address):
            if cell is None:
                read.append(None)
            elif cell < COPIED and at in self.recent:
                read.append(cell | COPIED)
            else:
                read.append(cell | VARIABLE)
        return tuple(read)

    def store(self, pointer: Value, value: Value) -> None:
        address = cells.integer(pointer)
        if address is None or len(value) > self.largest_copy:
            self._overwrite(pointer, len(value))
        elif address >= MADE_UP:
            self.store_made_up(address, value)

    def store_made_up(self, address: int, value: Value) -> None:
        if self.unoptimised and self.memory.read(address, len(value)) == _ZERO_WORD:
            # The placeholder of a run-time size is being filled, even if the back end folded the sum.
            value = cells.doubted(value, COPIED)
        self.memory.write(address, value)
        unknown_count = value.count(None)
        if not unknown_count:
            self.recent.update(range(address, address + len(value)))
        elif unknown_count < len(value):
            self.recent.update(at for at, cell in enumerate(value, address) if cell is not None)

    def copy_bytes(self, target: Value, source: Value, size: int | None) -> None:
        if size is None or size > self.largest_copy:
            self._overwrite(target, size)
        else:
            self.store(target, self.load(source, size))

    def fill(self, target: Value, pattern: Value, count: int | None) -> None:
        """Stores a pattern `count` times over."""
        if count is None:
            self.age()
        elif count * len(pattern) > self.largest_copy:
            self._overwrite(target, count * len(pattern))
        else:
            self.store(target, pattern * count)

    def _overwrite(self, target: Value, size: int | None) -> None:
        """Applies a write whose bytes are not followed."""
        address = cells.integer(target)
        if address is None or size is None:
            self.age()
        elif address >= MADE_UP:
            self.forget(address, size)

    def forget(self, address: int | None, size: int) -> None:
        """Makes a range of memory unknown."""
        if address is not None:
            self.memory.forget(address, size)

    def age(self) -> None:
        """Notes that something unseen ran, and may have written to any variable whose address it had."""
        self.recent.clear()

    def absorb(self, other: "State") -> bool:
        """Keeps what both states agree on. Returns whether this one lost anything."""
        changed = False
        if other.exposed < self.exposed:
            self.exposed = other.exposed
            changed = True
        if not self.recent <= other.recent:
            self.recent &= other.recent
            changed = True
        if self.memory.absorb(other.memory):
            changed = True
        for register, value in self.registers.items():
            if other.registers.get(register) == value:
                continue
            common = cells.agreed(value, other.get(register, len(value)))
            if common != value:
                self.registers[register] = common
                changed = True
        return changed
