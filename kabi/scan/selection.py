"""Narrows a result to some kernels or some targets."""

import fnmatch
import re
from collections.abc import Iterable

from kabi.images.names import bare_names, tidy, unqualified
from kabi.model.errors import KabiError
from kabi.model.wording import listed, offer

_MOST_OFFERED_FROM = 20_000
_MOST_SETS = 64


def glob(pattern: str) -> re.Pattern[str]:
    """fnmatch looks ahead to the end from each `[` that is not closed, so a pattern full of them is plain text."""
    return re.compile(fnmatch.translate(pattern) if pattern.count("[") <= _MOST_SETS else rf"{re.escape(pattern)}\Z")


class KernelPattern:
    """A substring or a glob, of the symbol or of the readable name. A name as a screen shortens it matches too."""

    def __init__(self, pattern: str) -> None:
        self.pattern = pattern
        self._glob = glob(pattern) if re.search(r"[*?[]", pattern) else None
        self._pieces = re.split(r"\.{3,}", pattern) if "<" in pattern or "..." in pattern else None

    def matches(self, symbol: str, name: str) -> bool:
        if self.pattern in symbol or self.pattern in name:
            return True
        if self._pieces and any(_in_turn(self._pieces, form(name)) for form in (tidy, unqualified)):
            return True
        if self._glob is None:
            return False
        return any(self._glob.match(text) for text in (symbol, name, *bare_names(name)))

    def no_match(self, names: Iterable[str]) -> KabiError:
        """Takes the bare names of the kernels that there are."""
        bare = sorted(names)
        if not bare:
            return KabiError(f"no kernel matches {self.pattern!r}: there are none")
        if in_any_case := [name for name in bare if self.pattern.lower() in name.lower()]:
            return KabiError(
                f"no kernel matches {self.pattern!r}; letter case counts, as in {min(in_any_case, key=len)!r}"
            )
        nearest = offer(self.pattern, bare[:_MOST_OFFERED_FROM], most=3)
        some = listed([*map(repr, bare[:3]), *["others"] * (len(bare) > 3)])
        return KabiError(f"no kernel matches {self.pattern!r}{nearest or f'; there are {some}'}")


def _in_turn(pieces: list[str], text: str) -> bool:
    start = 0
    for piece in pieces:
        if (start := text.find(piece, start)) < 0:
            return False
        start += len(piece)
    return True


def arch_matches(wanted: str, arch: str | None) -> bool:
    """A processor's name also selects its variants: sm_90 takes sm_90a, and gfx90a takes gfx90a:xnack-."""
    wanted = re.sub(r"^(?:sm|compute)[-_]?(?=\d)", "sm_", wanted.strip().lower())
    return arch is not None and wanted in (arch, re.sub(r":.*|(?<=^sm_\d\d)[af]$|(?<=^sm_\d{3})[af]$", "", arch))


def no_such_arch(wanted: Iterable[str], present: Iterable[str | None]) -> KabiError:
    targets = sorted({arch for arch in present if arch})
    there = f"the targets are {listed(targets)}" if targets else "there is none with a known target"
    return KabiError(f"no image is for {listed(wanted, 'or')}; {there}")
