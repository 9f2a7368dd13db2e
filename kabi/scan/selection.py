"""Narrows a result to some kernels or some targets."""

import fnmatch
import re
from collections.abc import Iterable

from kabi.images.names import bare_names
from kabi.model.errors import KabiError
from kabi.model.wording import listed, offer

_MOST_OFFERED_FROM = 20_000


class KernelPattern:
    """A substring or a glob, of the symbol or of the readable name."""

    def __init__(self, pattern: str) -> None:
        self.pattern = pattern
        self._glob = re.compile(fnmatch.translate(pattern)) if re.search(r"[*?[]", pattern) else None

    def matches(self, symbol: str, name: str) -> bool:
        if self.pattern in symbol or self.pattern in name:
            return True
        if self._glob is None:
            return False
        return any(self._glob.match(text) for text in (symbol, name, *bare_names(name)))

    def no_match(self, names: Iterable[str]) -> KabiError:
        """Takes the bare names of the kernels that there are."""
        bare = sorted(names)
        if not bare:
            return KabiError(f"no kernel matches {self.pattern!r}: there are none")
        nearest = offer(self.pattern, bare[:_MOST_OFFERED_FROM], most=3)
        some = listed([*map(repr, bare[:3]), *["others"] * (len(bare) > 3)])
        return KabiError(f"no kernel matches {self.pattern!r}{nearest or f'; there are {some}'}")


def arch_matches(wanted: str, arch: str | None) -> bool:
    """A processor's name also selects its variants: sm_90 takes sm_90a, and gfx90a takes gfx90a:xnack-."""
    wanted = re.sub(r"^(?:sm|compute)[-_]?(?=\d)", "sm_", wanted.strip().lower())
    return arch is not None and wanted in (arch, re.sub(r":.*|(?<=^sm_\d\d)[af]$|(?<=^sm_\d{3})[af]$", "", arch))


def no_such_arch(wanted: Iterable[str], present: Iterable[str | None]) -> KabiError:
    targets = sorted({arch for arch in present if arch})
    there = f"the targets are {listed(targets)}" if targets else "there is none with a known target"
    return KabiError(f"no image is for {listed(wanted, 'or')}; {there}")
