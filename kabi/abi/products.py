"""A product's target, however its name is spelled."""

import re
from itertools import accumulate

from kabi.abi.gpus import PRODUCTS

TARGET_OF = {name: target for target, names in PRODUCTS.items() for name in names.split(", ")}
# Words that name a maker or a product line, or a variant with the same chip.
_NOISE = re.compile(r"\((?:tm|r)\)|nvidia|geforce|tesla|jetson|amd|radeon(?: pro)?|instinct|\b(?:rtx|gtx|rx)(?= ?a?\d)")
_MOST_WORDS = 16
_VARIANT = re.compile(r"(?<=\d)(ti|super|xtx|xt|gre|pcie|sxm\d*|nvl)\b")


def _words(name: str) -> list[str]:
    return re.findall(r"[a-z0-9]+", _VARIANT.sub(r" \1", _NOISE.sub(" ", re.sub("[-_]", " ", name.lower()))))


_BY_KEY = {"".join(_words(name)): target for name, target in TARGET_OF.items()}


def target_of(name: str) -> str | None:
    """The longest run of leading words that names a product: "NVIDIA A100-SXM4-80GB" is an A100."""
    return next((_BY_KEY[key] for key in reversed(list(accumulate(_words(name)))) if key in _BY_KEY), None)


def targets_in(name: str) -> set[str]:
    """Those of every product that is named anywhere in the text."""
    words = _words(name)[:_MOST_WORDS]
    return set(filter(None, (target_of(" ".join(words[start:])) for start in range(len(words)))))
