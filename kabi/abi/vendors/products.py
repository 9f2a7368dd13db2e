"""A product's target, however its name is spelled."""

import re
from itertools import accumulate

from kabi.abi.vendors.gpus import PRODUCTS

TARGET_OF = {name: target for target, names in PRODUCTS.items() for name in names.split(", ")}
# Words that name a maker or a product line, or a variant with the same chip.
_NOISE = re.compile(r"\((?:tm|r)\)|nvidia|geforce|tesla|jetson|amd|radeon(?: pro)?|instinct|\b(?:rtx|gtx|rx)(?= ?a?\d)")
# In words.
_LONGEST_NAME = 8
_VARIANT = re.compile(r"(?<=\d)(ti|super|xtx|xt|gre|pcie|sxm\d*|nvl)\b")


def _words(name: str) -> list[str]:
    return re.findall(r"[a-z0-9]+", _VARIANT.sub(r" \1", _NOISE.sub(" ", re.sub("[-_]", " ", name.lower()))))


_BY_KEY = {"".join(_words(name)): target for name, target in TARGET_OF.items()}


def _leading(words: list[str]) -> tuple[str | None, int]:
    """The longest run of leading words that names a product: its target, and its length."""
    keys = enumerate(accumulate(words[:_LONGEST_NAME]), 1)
    return next(((_BY_KEY[key], length) for length, key in reversed(list(keys)) if key in _BY_KEY), (None, 1))


def target_of(name: str) -> str | None:
    """What follows a product's name is passed over: "NVIDIA A100-SXM4-80GB" is an A100."""
    return _leading(_words(name))[0]


def targets_in(text: str) -> set[str]:
    """Those of every product that the text names."""
    words, found = _words(text), set()
    while words:
        target, length = _leading(words)
        found.add(target)
        del words[:length]
    return set(filter(None, found))
