"""What the dataflow needs from an instruction set, or from IR."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass

from kabi.host.dataflow import cells
from kabi.host.dataflow.cells import Value
from kabi.host.dataflow.space import Space
from kabi.host.dataflow.state import State


@dataclass(slots=True)
class Jump:
    """Control goes to each of the targets, and to `next` too if there is one."""

    targets: Sequence[tuple[int, State]] = ()
    next: int | None = None


@dataclass(slots=True)
class Choice:
    """A conditional move between two known values: the same instruction again, once for each outcome."""

    states: Sequence[State]


@dataclass(slots=True)
class Call:
    """`next` is None in a tail call. `argument` takes an index and a width."""

    target: int | None
    argument: Callable[[int, int], Value]
    next: int | None
    landing_pad: int | None = None


@dataclass(slots=True)
class Return:
    pass


# An integer is the address of the next instruction.
Flow = int | Jump | Choice | Call | Return


@dataclass(frozen=True)
class Caller:
    """A function that refers to a callee. `sites` are the places that certainly call it."""

    bounds: range
    sites: frozenset[int] = frozenset()


class Code(ABC):
    space: Space

    @abstractmethod
    def callers(self, names: Collection[str] = (), address: int | None = None) -> list[Caller]:
        """The functions that may call one of the named functions, or the function at an address."""

    @abstractmethod
    def enter(self, start: int, arguments: Sequence[Value] = ()) -> State:
        """The state on entry to a function."""

    @abstractmethod
    def step(self, pc: int, state: State) -> Flow:
        """Applies one instruction to the state."""

    @abstractmethod
    def callee_name(self, address: int) -> str | None:
        """The name of an imported function, or of one of the runtime's."""

    @abstractmethod
    def is_straight(self, start: int) -> bool:
        """Whether a function is short and has no branch, so that a caller can simply run through it."""

    @abstractmethod
    def descend(self, state: State, call: Call) -> None:
        """Passes from a call into the callee's body."""

    @abstractmethod
    def returned(self, pc: int, state: State, result: Value | None, entered: bool) -> None:
        """Finishes the call at `pc`. `entered` says that the callee's own instructions were applied."""

    @abstractmethod
    def where(self, pc: int) -> str:
        """A place, as a person would look it up."""

    def join(self, pc: int, known: State, arriving: State) -> bool:
        """Merges a path into what is known at `pc`. Returns whether that changed."""
        return known.absorb(arriving)

    def is_unoptimised(self, caller: Caller) -> bool:
        return False

    def block_starts(self, caller: Caller) -> Iterator[int]:
        """Places to start from, for code that no known path reaches."""
        return iter(())


MAX_CHOICES = 4


def choose(state: State, condition: tuple[str, object], values: tuple[Value, Value]) -> Value | Choice:
    """The result of a conditional move. The same condition is decided alike all along a path."""
    if condition in state.notes:
        return values[not state.notes[condition]]
    made = state.notes.get("choices", 0)
    if values[0] == values[1] or None in values[0] + values[1] or made >= MAX_CHOICES:
        return cells.agreed(*values)
    outcomes = [state, state.copy()]
    for outcome, branch in enumerate(outcomes):
        branch.notes.update({condition: outcome, "choices": made + 1})
    return Choice(outcomes)


def forget_conditions(state: State) -> None:
    """The flags have been written, so earlier decisions say nothing about later ones."""
    if "choices" in state.notes:
        state.notes = {key: value for key, value in state.notes.items() if not isinstance(key, tuple)}
