"""How one kernel's layout differs between two releases, in words."""

from kabi.abi.c import caller_types
from kabi.checks.changes.copies import Copy, Match, compared_target
from kabi.checks.changes.described import Described, changed_description, described, reordered
from kabi.checks.changes.parameters import Likeness, changed_count, spelled
from kabi.checks.changes.spelling import has_signature, stable
from kabi.model.binary import Image, Kernel, in_order, sets_by_index
from kabi.model.wording import PLACE_WORDS, counted, listed, numbered

_CHANGES_NAMED = 12
_NO_PARAMETERS = "some images record no parameters, so their kernels' layouts were not compared"
_NO_TYPES = (
    "fields that move inside a struct of equal size show only in DWARF, and swapped arguments of equal "
    "size only where types are recorded; some kernels have neither"
)
_NO_FIELDS = (
    "in SPIR-V and Intel's code, fields that move inside a struct of equal size were not compared, "
    "nor arguments of one type that swap places"
)


def layout_change(match: Match, caveats: list[str]) -> str | None:
    """A sentence, without its full stop, on how the kernel changed; None if it did not.

    What could not be compared is added to `caveats`.
    """
    # For each target, how many types its image knows, and what changed in each copy.
    accounts: dict[str, tuple[int, list[str]]] = {}
    known: dict[tuple[int, int], list[str]] = {}
    for old, new in match.pairs:
        was, old_image = old
        now, new_image = new
        if old_image.fingerprint and old_image.fingerprint == new_image.fingerprint:
            continue
        # Targets with one layout share its object. Only their DWARF makes a second look worth the time.
        identity = (id(was.params or was), id(now.params or now))
        if identity not in known or old_image.debug or was.dyn_ptr or was.takes_one_pointer:
            known[identity] = _differences(old, new, caveats, same_target=match.is_same_target)
        if found := known[identity] + _changed_dropped(was, now):
            _, changes = accounts.setdefault(compared_target(new_image), (_typed_count(now), []))
            changes += found
    if not accounts:
        return None
    # The image that knows most types tells it best.
    _, changes = max(accounts.values())
    sentence = _sentence(list(dict.fromkeys(changes)))
    if accounts.keys() == {compared_target(image) for _, (_, image) in match.pairs}:
        return sentence
    return f"{sentence} (seen on {listed(in_order(accounts))})"


def _typed_count(kernel: Kernel) -> int:
    return len([param for param in kernel.params or () if param.type])


def _sentence(changes: list[str]) -> str:
    text = "; ".join(changes[:_CHANGES_NAMED])
    if len(changes) > _CHANGES_NAMED:
        text += f"; and {counted(len(changes) - _CHANGES_NAMED, 'other change')}"
    return text[0].upper() + text[1:]


def _differences(old: Copy, new: Copy, caveats: list[str], *, same_target: bool) -> list[str]:
    """Each change from one copy of a kernel to another. Offsets are compared only on the same target."""
    was, old_image = old
    now, new_image = new
    if was.dyn_ptr and now.dyn_ptr and was.dyn_ptr != now.dyn_ptr:
        return [f"it took {PLACE_WORDS[was.dyn_ptr]}, and now takes {PLACE_WORDS[now.dyn_ptr]}"]
    if was.params is None or now.params is None or was.takes_one_pointer:
        caveats.append(_NO_PARAMETERS)
        return _changed_value_count(was.value_count, now.value_count)

    likeness = Likeness(
        types_are_exact=was.name != now.name and has_signature(was.name) and stable(was.name) != stable(now.name),
        pointers_are_marked=old_image.format == new_image.format == "amdgpu-elf",
    )
    if len(was.params) != len(now.params):
        return [changed_count(was.params, now.params, likeness)]

    old_dwarf = described(was, old_image)
    new_dwarf = described(now, new_image)
    changes = []
    # One move is named; those behind it mostly follow from it.
    # Where arguments are set by index, the driver places them, and no caller sees a move.
    names_a_move = same_target and not sets_by_index(new_image)
    for index, (before, after) in enumerate(zip(was.params, now.params, strict=True)):
        if before is not after and not likeness.holds(before, after):
            changes.append(f"parameter {index} changes from {spelled(before)} to {spelled(after)}")
            continue
        if before.offset != after.offset and names_a_move and None not in (before.offset, after.offset):
            changes.append(f"parameter {index} moves from offset {before.offset} to {after.offset}")
            names_a_move = False
        if old_dwarf and new_dwarf:
            changes += changed_description(index, old_dwarf[index], new_dwarf[index])
        elif caller_types.kind_in_image(before.type) is None:
            caveats.append(_why_not_compared(old_image, new_image))
    if changes or (was.params is now.params and not old_dwarf):
        return changes
    return reordered(_names(was, old_dwarf), _names(now, new_dwarf))


def _changed_dropped(was: Kernel, now: Kernel) -> list[str]:
    """Parameters that look the same stand for other arguments of the source once the compiler drops others."""
    if was.dropped is None or now.dropped is None or was.dropped == now.dropped:
        return []
    return [f"the compiler dropped {_arguments(was.dropped)} of the source, and now drops {_arguments(now.dropped)}"]


def _arguments(indices: tuple[int, ...]) -> str:
    return numbered("argument", indices) if indices else "no argument"


def _names(kernel: Kernel, dwarf: list[Described] | None) -> list[str | None]:
    if dwarf:
        return [each.param.name for each in dwarf]
    return [param.name for param in kernel.params or ()]


def _why_not_compared(old: Image, new: Image) -> str:
    """Why the fields of a parameter that may be a struct were not compared."""
    if sets_by_index(new):
        return _NO_FIELDS
    for release, image in (("old", old), ("new", new)):
        if image.debug and image.debug.unread:
            return (
                f"the debug information of the {release} release's {compared_target(image)} image could not be read "
                f"({image.debug.unread}), so some structs' fields were not compared"
            )
    return _NO_TYPES


def _changed_value_count(was: int | None, now: int | None) -> list[str]:
    if was is None or now is None or was == now:
        return []
    return [f"it took {counted(was, 'value')}, and now takes {now}"]
