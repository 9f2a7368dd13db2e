"""How the dataflow is told what functions outside the program do."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace

from kabi.host.dataflow.cells import Value
from kabi.host.dataflow.code import Call
from kabi.host.dataflow.state import State

# Applies a call to memory, and returns the call's result if that is known.
Effect = Callable[[Call, State], Value | None]


def harmless(call: Call, state: State) -> None:
    """The effect of a function that writes to none of its caller's memory."""


@dataclass(frozen=True)
class Library:
    effects: Mapping[str, Effect] = field(default_factory=dict)
    # By the start of the name, for families such as LLVM's intrinsics, whose names end in their types.
    families: Mapping[str, Effect] = field(default_factory=dict)
    no_return: frozenset[str] = frozenset()

    def names(self) -> set[str]:
        """The functions that are described by their whole name."""
        return {*self.effects, *self.no_return}

    def extended(self, effects: Mapping[str, Effect]) -> "Library":
        """This library with more functions."""
        return replace(self, effects={**self.effects, **effects})

    def apply(self, name: str, call: Call, state: State) -> Value | None:
        """Applies a call, and returns its result if that is known. A function that is not described may write."""
        if name in self.effects:
            return self.effects[name](call, state)
        for prefix, effect in self.families.items():
            if name.startswith(prefix):
                return effect(call, state)
        state.age()
        return None
