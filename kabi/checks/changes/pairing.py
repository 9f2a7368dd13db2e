"""Pairs the things of two releases, where that is no guess."""

from collections.abc import Mapping


def unique_pairs(old: Mapping[str, str], new: Mapping[str, str]) -> dict[str, str]:
    """Given each name's key, the names whose key exactly one on each side has."""
    groups: dict[str, tuple[list[str], list[str]]] = {}
    for side, keys in enumerate((old, new)):
        for name, key in keys.items():
            groups.setdefault(key, ([], []))[side].append(name)
    return {olds[0]: news[0] for olds, news in groups.values() if len(olds) == len(news) == 1}
