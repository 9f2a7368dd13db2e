"""Where a kernel takes dyn_ptr, from what its image alone shows."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from kabi.model.binary import DynPtr

_ANY: frozenset[DynPtr] = frozenset(("first", "last", "none"))
_BY_ENVIRONMENT_SIZE: dict[int, DynPtr] = {48: "first", 40: "last"}
_BY_RELEASE: list[tuple[range, DynPtr]] = [(range(18), "none"), (range(18, 23), "first"), (range(23, 24), "last")]
# A vendor's compiler has numbers of its own, so only upstream's and the distributions' count.
_RELEASE = re.compile(
    r"(?:(?:Debian |Ubuntu |Alpine |FreeBSD |OpenBSD |Homebrew )?[cf]lang(?:-new)? version |LLVM)"
    r"(\d{1,3})\.(\d{1,3})\.\d"
)


@dataclass(frozen=True)
class Evidence:
    """What one image shows about one kernel."""

    producers: Sequence[str] = ()
    environment_size: int | None = None
    has_exec_mode: bool = False
    # For each parameter, False if it is certainly no pointer.
    may_be_pointer: Sequence[bool] | None = None
    # The parameter that is named dyn_ptr, or that is handed to __kmpc_target_init.
    index: int | None = None


def position(evidence: Evidence) -> DynPtr | None:
    """The one answer that all the evidence allows, if there is exactly one."""
    possible = set(_by_symbols(evidence) or _by_producers(evidence.producers))
    pointers = evidence.may_be_pointer
    if pointers is not None:
        ends: dict[DynPtr, int] = {"first": 0, "last": len(pointers) - 1}
        if evidence.index is not None:
            proved = {place for place, index in ends.items() if index == evidence.index}
            # A lone parameter is both first and last; the release decides what it is called.
            possible = possible & proved if len(proved) > 1 else proved
        possible -= {place for place, index in ends.items() if not pointers or not pointers[index]}
    return possible.pop() if len(possible) == 1 else None


def _by_symbols(evidence: Evidence) -> frozenset[DynPtr] | None:
    if evidence.environment_size is None:
        return frozenset(("none",)) if evidence.has_exec_mode else None
    place = _BY_ENVIRONMENT_SIZE.get(evidence.environment_size)
    if place is None:
        return None
    # Trunk moved dyn_ptr some months before it shrank the environment.
    if place == "first" and (23, 0) in _releases(evidence.producers):
        return frozenset(("first", "last"))
    return frozenset((place,))


def _by_producers(producers: Sequence[str]) -> frozenset[DynPtr]:
    places: set[DynPtr] = set()
    for major, minor in _releases(producers):
        # Since 18, N.0 is trunk on its way from N-1 to N, and could be either.
        for release in (major - 1, major) if minor == 0 and major >= 18 else (major,):
            places |= {place for releases, place in _BY_RELEASE if release in releases} or _ANY
    if any("lang" in text and not _RELEASE.match(text) for text in compilers(producers)):
        return _ANY
    return frozenset(places) or _ANY


def compilers(producers: Iterable[str]) -> list[str]:
    """The producer strings without the linker's, which describes another tool."""
    return [text for text in producers if not text.startswith("Linker:")]


def _releases(producers: Sequence[str]) -> set[tuple[int, int]]:
    return {(int(match[1]), int(match[2])) for text in producers if (match := _RELEASE.match(text))}
