"""The address space that a dataflow runs in: the program's own data, and made-up places for the rest."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Hashable

from kabi.host.dataflow.cells import Value

# Stacks and heap objects lie above any program, each alone in a zone.
MADE_UP = 1 << 48
ZONE_SIZE = 1 << 32


def zone_around(address: int) -> int:
    """The middle of the zone that holds an address, which is what `Space.zone` gave for it."""
    return address - address % ZONE_SIZE + ZONE_SIZE // 2


class Space(ABC):
    def __init__(self) -> None:
        # Addresses that keep paths apart: see `Observer.landmarks`.
        self.landmarks: Collection[int] = frozenset()
        self._zones: dict[Hashable, int] = {}

    def zone(self, key: Hashable) -> int:
        """An aligned address with room on both sides; the same one whenever the key is the same."""
        index = self._zones.setdefault(key, len(self._zones))
        return zone_around(MADE_UP + index * ZONE_SIZE)

    @abstractmethod
    def read(self, address: int, size: int) -> Value:
        """Bytes that cannot change while the program runs."""

    @abstractmethod
    def string(self, address: int) -> str | None:
        """The constant C string at an address."""
