"""Narrows a result to some kernels or some targets."""

import fnmatch
import re
from collections.abc import Iterable

from kabi.abi.vendors import arch_selects
from kabi.images.names import bare_names, tidy, unqualified
from kabi.model.binary import Image, ImageFormat
from kabi.model.errors import KabiError
from kabi.model.wording import listed, offer

_MOST_OFFERED_FROM = 20_000
_MOST_SETS = 64
_MOST_NAMED = 3
# The values of --arch that take every image of a format: its own name, and the targets of -fsycl-targets.
_FORMATS_BY_ARCH: dict[str, ImageFormat] = {
    "spirv": "spirv",
    "spir-v": "spirv",
    "spir64": "spirv",
    "spirv64": "spirv",
    "spir64_gen": "intel-elf",
}


def glob(pattern: str) -> re.Pattern[str]:
    """The expression that matches what a shell's pattern does."""
    # fnmatch looks ahead to the end from each `[` that is not closed, so a pattern full of them is plain text.
    if pattern.count("[") > _MOST_SETS:
        return re.compile(rf"{re.escape(pattern)}\Z")
    return re.compile(fnmatch.translate(pattern))


class KernelPattern:
    """A substring or a glob, of the symbol or of the readable name. A name as a screen shortens it matches too."""

    def __init__(self, pattern: str) -> None:
        self.pattern = pattern
        self._glob = glob(pattern) if re.search(r"[*?[]", pattern) else None
        may_be_shortened = "<" in pattern or "..." in pattern
        self._pieces = re.split(r"\.{3,}", pattern) if may_be_shortened else None

    def matches(self, symbol: str, name: str) -> bool:
        if self.pattern in symbol or self.pattern in name:
            return True
        if self._pieces and any(_in_turn(self._pieces, form(name)) for form in (tidy, unqualified)):
            return True
        if self._glob is None:
            return False
        return any(self._glob.match(text) for text in (symbol, name, *bare_names(name)))

    def no_match(self, names: Iterable[str]) -> KabiError:
        """The error for a pattern that matches none of these bare names."""
        return KabiError(f"no kernel matches {self.pattern!r}{self._hint(sorted(names))}")

    def _hint(self, names: list[str]) -> str:
        if not names:
            return ": there are none"
        in_any_case = [name for name in names if self.pattern.lower() in name.lower()]
        if in_any_case:
            return f"; letter case counts, as in {min(in_any_case, key=len)!r}"
        nearest = offer(self.pattern, names[:_MOST_OFFERED_FROM], most=_MOST_NAMED)
        if nearest:
            return nearest
        some = [repr(name) for name in names[:_MOST_NAMED]]
        if len(names) > _MOST_NAMED:
            some.append("others")
        return f"; there are {listed(some)}"


def _in_turn(pieces: list[str], text: str) -> bool:
    start = 0
    for piece in pieces:
        start = text.find(piece, start)
        if start < 0:
            return False
        start += len(piece)
    return True


def selects(wanted: str, image: Image) -> bool:
    """Whether `--arch wanted` selects the image."""
    return _FORMATS_BY_ARCH.get(wanted.strip().lower()) == image.format or arch_selects(wanted, image.arch)


def arch_name(image: Image) -> str | None:
    """A value of --arch that selects the image, if there is one."""
    if image.arch is None and image.format == "spirv":
        return "spirv"
    return image.arch


def no_such_arch(wanted: Iterable[str], present: Iterable[str | None]) -> KabiError:
    targets = sorted({arch for arch in present if arch})
    there = f"the targets are {listed(targets)}" if targets else "there is none with a known target"
    return KabiError(f"no image is for {listed(wanted, 'or')}; {there}")
