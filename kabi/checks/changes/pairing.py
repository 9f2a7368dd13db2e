"""Pairs the things of two releases, where that is no guess."""

from collections import Counter
from collections.abc import Mapping


def unique_pairs(old: Mapping[str, str], new: Mapping[str, str]) -> dict[str, str]:
    """Maps an old name to the new one that has its key, where no other name on either side has that key.

    Both arguments give each name's key.
    """
    olds = _sole_owners(old)
    news = _sole_owners(new)
    return {name: news[key] for key, name in olds.items() if key in news}


def _sole_owners(keys: Mapping[str, str]) -> dict[str, str]:
    """For each key that only one name has, that name."""
    counts = Counter(keys.values())
    return {key: name for name, key in keys.items() if counts[key] == 1}
