"""How the dataflow is told what to look for."""

from abc import ABC, abstractmethod
from collections.abc import Collection
from typing import Generic, TypeVar

from kabi.host.dataflow.code import Call
from kabi.host.dataflow.state import State

Fact = TypeVar("Fact")


class Observer(ABC, Generic[Fact]):
    """Names some functions, and reads a fact from each call to them. Only `calls` and `read` are required."""

    calls: Collection[str]
    # Addresses that may be a call's subject. Paths that picked up different ones are not merged before the call.
    landmarks: Collection[int] = frozenset()

    @abstractmethod
    def read(self, name: str, call: Call, state: State) -> Fact | None:
        """What one path passes to a call; None if that is unknown. It may `forget` what the callee overwrites."""

    def name_by_arguments(self, call: Call, name: str | None) -> str | None:
        """Which of `calls` this is, to judge by what it is passed. `name` is what the symbols say."""
        return None

    def subject(self, name: str, call: Call) -> int | None:
        """What a call is about. Where the compiler made one call serve several subjects, each gets its own fact."""
        return None

    def merge(self, first: Fact, second: Fact) -> Fact | None:
        """What two paths to one call have in common."""
        return first if first == second else None

    def is_partial(self, fact: Fact) -> bool:
        """Whether a fact lacks something that the compiler always fixes, which the function's callers may supply."""
        return False

    def longest_array(self, fact: Fact) -> int:
        """The bytes of the longest array that a fact was read from. Copies of that length must be followed."""
        return 0
