"""Short programs of data calls, each with what a runtime was seen to do. Nothing here comes from the model."""

from typing import NamedTuple

from kabi.abi.openmp.bits import MAP_TYPES, MEMBER_OF_SHIFT
from kabi.jit.plan import DataStep
from kabi.model.launch import Arg

ABORTS = "aborts"


class Program(NamedTuple):
    """Each call comes with the bytes that it copies in and out, and the offsets that are mapped after it."""

    name: str
    calls: list[tuple[DataStep, str]]
    releases: range = range(100)


def entry(start: int, size: int, words: str = "", *, base: int | None = None, parent: int | None = None) -> Arg:
    map_type = sum(map(MAP_TYPES.value_of, words.split()))
    if parent is not None:
        map_type |= parent + 1 << MEMBER_OF_SHIFT
    return Arg(map_type=map_type, base=start if base is None else base, ptr=start, size=size)


def mapper(*added: Arg) -> Arg:
    return Arg(map_type=0, base=added[0].base, ptr=added[0].ptr, size=added[0].size, added=added)


def begin(*args: Arg) -> DataStep:
    return DataStep("begin", args)


def end(*args: Arg) -> DataStep:
    return DataStep("end", args)


def update(*args: Arg) -> DataStep:
    return DataStep("update", args)


_MAPPED = (begin(entry(0, 64, "to")), "in 64, out 0, mapped 0-64")
_UNCHANGED = "in 0, out 0, mapped 0-64"
_GONE = "in 0, out 0, mapped nothing"
_MEMBERS = (entry(0, 64), entry(0, 8, "to", parent=0), entry(32, 32, "from", base=0, parent=0))
_POINTEE = entry(128, 32, "tofrom ptr_and_obj", base=8, parent=0)
_ATTACHED = (begin(entry(0, 64, "to"), _POINTEE), "in 104, out 0, mapped 0-64 128-160")
_LIST = mapper(entry(0, 16), entry(0, 16, "tofrom", parent=0), _POINTEE)
_ALIASES = (entry(0, 64), entry(0, 64, "tofrom"))

PROGRAMS = (
    Program(
        "counts: only the first begin and the last end copy",
        [
            _MAPPED,
            (begin(entry(0, 64, "to")), _UNCHANGED),
            (end(entry(0, 64, "from")), _UNCHANGED),
            (end(entry(16, 24, "from")), "in 0, out 24, mapped nothing"),
            (end(entry(0, 64, "from")), _GONE),
        ],
    ),
    Program(
        "counts: always copies the entry's own range",
        [
            _MAPPED,
            (begin(entry(8, 16, "always to")), "in 16, out 0, mapped 0-64"),
            (end(entry(8, 8, "always from")), "in 0, out 8, mapped 0-64"),
        ],
    ),
    Program(
        "counts: delete ends them all",
        [_MAPPED, (begin(entry(0, 64)), _UNCHANGED), (end(entry(0, 64, "delete")), _GONE)],
    ),
    Program(
        "counts: a held mapping outlasts delete",
        [
            _MAPPED,
            (begin(entry(0, 64, "ompx_hold")), _UNCHANGED),
            (end(entry(0, 64, "from delete")), _UNCHANGED),
            (end(entry(0, 64, "from ompx_hold")), "in 0, out 64, mapped nothing"),
        ],
    ),
    Program(
        "counts: an association never ends",
        [
            (DataStep("associate", (entry(0, 64),)), _UNCHANGED),
            (begin(entry(0, 64, "to")), _UNCHANGED),
            (end(entry(0, 64, "from delete")), _UNCHANGED),
            (update(entry(0, 16, "to")), "in 16, out 0, mapped 0-64"),
        ],
    ),
    Program(
        "counts: of two entries for one range, the second copies nothing",
        [(begin(*_ALIASES), _UNCHANGED), (end(*_ALIASES), _GONE)],
        range(23),
    ),
    Program(
        "counts: of two entries for one range, either copies",
        [(begin(*_ALIASES), "in 64, out 0, mapped 0-64"), (end(*_ALIASES), "in 0, out 64, mapped nothing")],
        range(23, 100),
    ),
    Program("overlaps: a mapping cannot grow", [_MAPPED, (begin(entry(0, 72, "to")), ABORTS)]),
    Program("overlaps: a neighbour is its own", [_MAPPED, (begin(entry(64, 8, "to")), "in 8, out 0, mapped 0-72")]),
    Program(
        "overlaps: an implicit entry counts as inside",
        [
            _MAPPED,
            (begin(entry(0, 128, "to implicit")), _UNCHANGED),
            (end(entry(0, 128, "from implicit")), _UNCHANGED),
            (end(entry(0, 64)), _GONE),
        ],
    ),
    Program(
        "overlaps: an update and an end ignore them",
        [_MAPPED, (update(entry(32, 64, "to")), _UNCHANGED), (end(entry(32, 64, "from")), _UNCHANGED)],
    ),
    Program("present: a mapped range passes", [_MAPPED, (begin(entry(8, 8, "to present")), _UNCHANGED)]),
    Program("present: a begin needs it", [(begin(entry(0, 8, "present")), ABORTS)]),
    Program("present: an update needs it", [(update(entry(0, 8, "to present")), ABORTS)]),
    Program(
        "pointers: one is found up to the last byte",
        [
            _MAPPED,
            (begin(entry(56, 0), entry(64, 0)), _UNCHANGED),
            (end(entry(0, 64)), _UNCHANGED),
            (end(entry(0, 64)), _GONE),
        ],
    ),
    Program(
        "pointers: a pointee has its own mapping",
        [_ATTACHED, (end(entry(0, 64), _POINTEE), "in 0, out 32, mapped nothing")],
    ),
    Program(
        "pointers: nothing is copied over an attached one",
        [_ATTACHED, (begin(entry(0, 64, "always to")), "in 0, out 0, mapped 0-64 128-160")],
        range(21, 100),
    ),
    Program(
        "pointers: always copies over an attached one",
        [_ATTACHED, (begin(entry(0, 64, "always to")), "in 64, out 0, mapped 0-64 128-160")],
        range(20),
    ),
    Program(
        "pointers: attach needs a new mapping",
        [
            _MAPPED,
            (begin(entry(128, 32), entry(128, 8, "attach", base=8)), "in 8, out 0, mapped 0-64 128-160"),
            (begin(entry(128, 32), entry(128, 8, "attach", base=16)), "in 0, out 0, mapped 0-64 128-160"),
        ],
        range(22, 100),
    ),
    Program(
        "structs: members copy, and their parent counts",
        [
            (begin(*_MEMBERS), "in 8, out 0, mapped 0-64"),
            (begin(*_MEMBERS), _UNCHANGED),
            (end(*_MEMBERS), _UNCHANGED),
            (end(*_MEMBERS), "in 0, out 32, mapped nothing"),
        ],
    ),
    Program(
        "structs: a mapper leaves its struct behind",
        [(begin(_LIST), "in 56, out 0, mapped 0-16 128-160"), (end(_LIST), "in 0, out 48, mapped 0-16")],
        range(23),
    ),
    Program(
        "structs: a mapper's struct goes with its pointee",
        [(begin(_LIST), "in 56, out 0, mapped 0-16 128-160"), (end(_LIST), "in 0, out 48, mapped nothing")],
        range(23, 100),
    ),
)
