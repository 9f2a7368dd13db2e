"""The upgrade pass: one small step for each pair of neighbouring versions, in both directions."""

from collections.abc import Callable
from dataclasses import dataclass

from kabi.abi.openmp import bits
from kabi.abi.openmp.versions import VERSIONS
from kabi.model.drafts import changed
from kabi.model.errors import Damaged, KabiError, PastLimit, Unsupported
from kabi.model.launch import Arg, Launch
from kabi.model.limits import MAX_ARGS
from kabi.model.wording import listed

Pass = Callable[[Launch], Launch]
_OLDEST_TARGET = 3
TARGETS = tuple(label for label in VERSIONS if label >= _OLDEST_TARGET)
# The label of LLVM 23, where a bare kernel's launch needs the strict flag.
_STRICT_LABEL = 5
_SLOT = Arg(map_type=bits.DYN_PTR_SLOT, size=0, base=0, ptr=0)
_SLOT_WITHOUT_POINTERS = changed(_SLOT, base=None, ptr=None)


@dataclass(frozen=True)
class Conversion:
    """A launch, the version that was asked for, and what the pass made of it."""

    title: str
    before: Launch
    after: Launch
    target: int


def append_slot(launch: Launch) -> Launch:
    """Converts 3 to 4, by appending the entry that dyn_ptr is written to. Up to 3, the runtime provides it."""
    args = _known_args(launch)
    if len(args) >= MAX_ARGS:
        raise PastLimit(f"with the entry for dyn_ptr it would pass kabi's limit of {MAX_ARGS:,} entries")
    # A list that gives no pointers gets none here either.
    slot = _SLOT if any(arg.ptr is not None for arg in args) else _SLOT_WITHOUT_POINTERS
    return changed(launch, version=4, args=(*args, slot))


def drop_slot(launch: Launch) -> Launch:
    """Converts 4 to 3, by dropping the entry for dyn_ptr."""
    return changed(launch, version=3, args=_known_args(launch)[:-1])


# Any other step changes only the label.
PASSES: dict[tuple[int, int], Pass] = {(3, 4): append_slot, (4, 3): drop_slot}


def convert(launch: Launch, to: int) -> Launch:
    """The launch that a compiler of version `to` would have emitted."""
    check_target(to)
    label = known_version(launch)
    if label != to:
        _check_convertible(launch, label)
    step = 1 if to > label else -1
    for current in range(label, to, step):
        change = PASSES.get((current, current + step))
        launch = change(launch) if change else changed(launch, version=current + step)
    return bits.decode(launch)


def check_target(to: int) -> None:
    """Raises unless launches can be converted to this version."""
    if to not in TARGETS:
        raise KabiError(f"cannot convert to version {to}; the targets are {listed(TARGETS)}")


def known_version(launch: Launch) -> int:
    """The launch's label. Raises if it states none, or one that kabi does not know."""
    if launch.version is None:
        raise Unsupported("the version is not stated, and a list does not show it; give it with --from")
    if launch.version not in VERSIONS:
        raise Unsupported(f"version {launch.version} is unknown; kabi knows 0 to {max(VERSIONS)}")
    return launch.version


def slot_fault(launch: Launch) -> str | None:
    """Why the last entry cannot be the one for dyn_ptr, in a version that needs it."""
    if launch.args is None or launch.version not in VERSIONS or not VERSIONS[launch.version].has_slot:
        return None
    needs = f"version {launch.version} must end with the entry for dyn_ptr (0x120, size 0, null)"
    if not launch.args:
        return f"{needs}, but the list is empty"
    last = launch.args[-1]
    if last.map_type not in (bits.DYN_PTR_SLOT, None):
        return f"{needs}, but the last entry has map type {last.map_type:#x}"
    if last.size:
        return f"{needs}, but the last entry has size {last.size}"
    if value := last.base or last.ptr:
        return f"{needs}, but the last entry holds the value {value:#x}"
    return None


def _check_convertible(launch: Launch, label: int) -> None:
    if (launch.flags or 0) & bits.IS_CUDA:
        raise Unsupported("the is_cuda flag is set: such a launch has a ready-made record, and no list to convert")
    args = _known_args(launch)
    if fault := slot_fault(launch):
        raise Damaged(fault)
    if VERSIONS[label].has_slot and args[-1].map_type is None:
        raise Unsupported("the last entry's map type is unknown, so it may not be the entry for dyn_ptr")


def _known_args(launch: Launch) -> tuple[Arg, ...]:
    if launch.args is None:
        raise Unsupported("the entries are unknown, so there is no list to convert")
    return launch.args


def caveats(before: Launch, after: Launch) -> list[str]:
    """What a conversion could not carry over, or could not know."""
    notes = []
    if fault := slot_fault(after):
        notes.append(f"{fault}; the runtime would overwrite a real argument")
    if before.version is None or after.version is None:
        return notes
    if before.version < after.version == _STRICT_LABEL and _has_several_dimensions(before):
        notes.append("a launch in several dimensions is probably ompx_bare, which in LLVM 23 also needs flag 0x40")
    newer_flags = (before.flags or 0) & bits.FLAGS_FROM_23
    if after.version < before.version and newer_flags:
        notes.append(f"flags {'|'.join(bits.FLAGS.names(newer_flags))} are kept, but runtimes up to 22 ignore them")
    return notes


def _has_several_dimensions(launch: Launch) -> bool:
    teams = launch.num_teams or ()
    threads = launch.thread_limit or ()
    return any(size is not None and size > 1 for size in (*teams[1:], *threads[1:]))
