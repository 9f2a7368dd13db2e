"""Pairs the things of two releases, where that is no guess."""

from collections import Counter
from collections.abc import Hashable, Mapping
from typing import TypeVar

_Name = TypeVar("_Name")


def unique_pairs(old: Mapping[str, Hashable], new: Mapping[str, Hashable]) -> dict[str, str]:
    """Maps an old name to the new one that has its key, where no other name on either side has that key.

    Both arguments give each name's key.
    """
    olds = _sole_owners(old)
    news = _sole_owners(new)
    return {name: news[key] for key, name in olds.items() if key in news}


def _sole_owners(keys: Mapping[str, Hashable]) -> dict[Hashable, str]:
    """For each key that only one name has, that name."""
    counts = Counter(keys.values())
    return {key: name for name, key in keys.items() if counts[key] == 1}


def pairs_in_order(old: Mapping[_Name, Hashable], new: Mapping[_Name, Hashable]) -> dict[_Name, _Name]:
    """Maps the first old name that has a key to the first new one that has it, the second to the second, and so on."""
    waiting: dict[Hashable, list[_Name]] = {}
    for name, key in reversed(list(new.items())):
        waiting.setdefault(key, []).append(name)
    return {name: names.pop() for name, key in old.items() if (names := waiting.get(key))}
