"""What the dataflow needs from an instruction set, or from IR."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass

from kabi.host.dataflow import cells
from kabi.host.dataflow.cells import Value
from kabi.host.dataflow.space import Space
from kabi.host.dataflow.state import State

# Each choice doubles the paths, so a path makes only this many before it meets another.
MAX_CHOICES = 4
_CHOICES_MADE = "choices"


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
    """Control passes to a function. `argument` takes an index and a width. `next` is None in a tail call."""

    target: int | None
    argument: Callable[[int, int], Value]
    next: int | None
    landing_pad: int | None = None

    def pointer(self, index: int) -> Value:
        """An argument as wide as a pointer."""
        return self.argument(index, cells.POINTER_SIZE)

    def integer(self, index: int) -> int | None:
        """The number in an argument as wide as a pointer, if it is known."""
        return cells.integer(self.pointer(index))


@dataclass(slots=True)
class Return:
    """Control goes back to the caller."""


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
    def recognise(self, names: Collection[str]) -> None:
        """Treats the functions of these names as a library's, even where the file itself defines them."""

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
        """The name of an imported or recognised function. None for the program's own."""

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
        """Whether a function was compiled without optimisation, as far as its code shows."""
        return False

    def block_starts(self, caller: Caller) -> Iterator[int]:
        """Places to start from, for code that no known path reaches."""
        return iter(())


def choose(state: State, condition: tuple[str, object], values: tuple[Value, Value]) -> Value | Choice:
    """The result of a conditional move, whose `values` are for true and for false.

    The same condition is decided alike all along a path.
    """
    if_true, if_false = values
    if condition in state.notes:
        return if_true if state.notes[condition] else if_false
    made = state.notes.get(_CHOICES_MADE, 0)
    is_worth_a_path = if_true != if_false and None not in if_true and None not in if_false
    if not is_worth_a_path or made >= MAX_CHOICES:
        return cells.agreed(if_true, if_false)
    state.notes[_CHOICES_MADE] = made + 1
    other = state.copy()
    state.notes[condition] = False
    other.notes[condition] = True
    return Choice([state, other])


def stop_choosing(state: State) -> None:
    """Makes each further conditional move on this path give what its two values agree on."""
    state.notes = {_CHOICES_MADE: MAX_CHOICES}


def forget_conditions(state: State) -> None:
    """Drops the decisions made so far. Once the flags are written, they say nothing about later ones."""
    if _CHOICES_MADE in state.notes:
        state.notes = {key: value for key, value in state.notes.items() if not isinstance(key, tuple)}
