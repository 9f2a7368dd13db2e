"""Where a kernel takes dyn_ptr, from what its image alone shows."""

import re
from collections.abc import Iterable, Sequence, Set
from dataclasses import dataclass

from kabi.model.binary import DynPtr

_ANY: frozenset[DynPtr] = frozenset(("first", "last", "none"))
_BY_ENVIRONMENT_SIZE: dict[int, DynPtr] = {48: "first", 40: "last"}
# The LLVM releases that added dyn_ptr, that moved it to the end, and that was the newest to be measured.
_ADDED_IN = 18
_MOVED_IN = 23
_NEWEST_MEASURED = 23
# From this release on, N.0 is trunk on its way from N-1 to N, and the first true release is N.1.
_TRUNK_IS_MINOR_0_FROM = 18
# A vendor's compiler has numbers of its own, so only upstream's and the distributions' count.
_RELEASE = re.compile(
    r"(?:(?:Debian |Ubuntu |Alpine |FreeBSD |OpenBSD |Homebrew )?[cf]lang(?:-new)? version |LLVM)"
    r"(?P<major>\d{1,3})\.(?P<minor>\d{1,3})\.\d"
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
    possible = _by_symbols(evidence) or _by_producers(evidence.producers)
    if evidence.may_be_pointer is not None:
        possible = _by_parameters(possible, evidence.may_be_pointer, evidence.index)
    if len(possible) != 1:
        return None
    (place,) = possible
    return place


def compilers(producers: Iterable[str]) -> list[str]:
    """The producer strings without the linker's, which describes another tool."""
    return [text for text in producers if not text.startswith("Linker:")]


def _by_symbols(evidence: Evidence) -> Set[DynPtr]:
    """The places that the kernel's environment or exec mode allows; empty if they say nothing."""
    if evidence.environment_size is None:
        return {"none"} if evidence.has_exec_mode else set()
    place = _BY_ENVIRONMENT_SIZE.get(evidence.environment_size)
    if place is None:
        return set()
    # Trunk moved dyn_ptr some months before it shrank the environment.
    if place == "first" and (_MOVED_IN, 0) in _releases(evidence.producers):
        return {"first", "last"}
    return {place}


def _by_producers(producers: Sequence[str]) -> Set[DynPtr]:
    """The places that the image's compilers allow."""
    if any(_is_vendors_compiler(text) for text in compilers(producers)):
        return _ANY
    places: set[DynPtr] = set()
    for major, minor in _releases(producers):
        places |= _by_release(major)
        if minor == 0 and major >= _TRUNK_IS_MINOR_0_FROM:
            places |= _by_release(major - 1)
    return places or _ANY


def _by_release(release: int) -> Set[DynPtr]:
    if release < _ADDED_IN:
        return {"none"}
    if release < _MOVED_IN:
        return {"first"}
    if release <= _NEWEST_MEASURED:
        return {"last"}
    return _ANY


def _by_parameters(possible: Set[DynPtr], may_be_pointer: Sequence[bool], index: int | None) -> Set[DynPtr]:
    """The places that remain once the parameters are seen. An index proves more than any inference."""
    ends: dict[DynPtr, int] = {"first": 0, "last": len(may_be_pointer) - 1}
    if index is not None:
        proved = {place for place, end in ends.items() if end == index}
        # A lone parameter is both first and last; the release decides what it is called.
        is_lone = len(proved) > 1
        possible = possible & proved if is_lone else proved
    if not may_be_pointer:
        return possible & {"none"}
    no_pointer = {place for place, end in ends.items() if not may_be_pointer[end]}
    return possible - no_pointer


def _is_vendors_compiler(producer: str) -> bool:
    """Whether this is a clang or a flang whose version is not known to be LLVM's."""
    return "lang" in producer and not _RELEASE.match(producer)


def _releases(producers: Sequence[str]) -> set[tuple[int, int]]:
    """The major and minor version of each producer that is an LLVM release."""
    releases = set()
    for text in producers:
        if match := _RELEASE.match(text):
            releases.add((int(match["major"]), int(match["minor"])))
    return releases
