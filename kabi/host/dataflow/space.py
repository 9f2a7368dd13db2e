"""The address space that a dataflow runs in: the program's own data, and made-up places for the rest."""

from abc import ABC, abstractmethod
from collections.abc import Hashable

from kabi.host.dataflow.cells import Value

# Stacks and heap objects lie above any program, each alone in a zone.
MADE_UP = 1 << 48
ZONE_BITS = 32


class Space(ABC):
    def __init__(self) -> None:
        # The kernel that each region id stands for.
        self.regions: dict[int, str] = {}
        self._zones: dict[Hashable, int] = {}

    def zone(self, key: Hashable) -> int:
        """An aligned address with room on both sides; the same one whenever the key is the same."""
        index = self._zones.setdefault(key, len(self._zones))
        return MADE_UP + (index << ZONE_BITS) + (1 << ZONE_BITS - 1)

    @abstractmethod
    def read(self, address: int, size: int) -> Value:
        """Bytes that cannot change while the program runs."""

    @abstractmethod
    def string(self, address: int) -> str | None:
        """The constant C string at an address."""
