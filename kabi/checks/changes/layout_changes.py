"""How one kernel's layout differs between two releases, in words."""

from kabi.abi.c import caller_types
from kabi.checks.changes.kernels import Copies, compared_copies, has_signature
from kabi.checks.changes.parameters import Likeness, changed_count, changed_fields, spelled
from kabi.model.binary import DebugType, Image, Kernel, target_name
from kabi.model.wording import PLACE_WORDS

_CHANGES_NAMED = 3
_NO_PARAMETERS = "some images record no parameters, so their kernels' layouts were not compared"
_NO_TYPES = (
    "fields that move inside a struct of equal size show only in DWARF, and swapped arguments of equal "
    "size only where types are recorded; some kernels have neither"
)


def layout_change(old: Copies, new: Copies, caveats: list[str]) -> str | None:
    """A sentence, without its full stop, on how the kernel changed; None if it did not.

    What could not be compared is added to `caveats`.
    """
    same_target = not old.by_target.keys().isdisjoint(new.by_target)
    accounts: list[tuple[int, list[str]]] = []
    compared: set[tuple[int, int]] = set()
    for (was, old_image), (now, new_image) in compared_copies(old, new):
        if old_image.fingerprint and old_image.fingerprint == new_image.fingerprint:
            continue
        # Targets with one layout share one Kernel object. Only its DWARF makes a second look worth the time.
        identity = (id(was), id(now))
        if identity in compared and not old_image.debug:
            continue
        compared.add(identity)
        if changes := _differences(was, now, old_image, new_image, caveats, same_target=same_target):
            accounts.append((_typed_count(now), changes))
    if not accounts:
        return None
    # The image that knows most types tells it best.
    _, changes = max(accounts)
    return _sentence(changes)


def _typed_count(kernel: Kernel) -> int:
    return len([param for param in kernel.params or () if param.type])


def _sentence(changes: list[str]) -> str:
    text = "; ".join(changes[:_CHANGES_NAMED])
    if len(changes) > _CHANGES_NAMED:
        text += "; and more"
    return text[0].upper() + text[1:]


def _differences(
    was: Kernel, now: Kernel, old: Image, new: Image, caveats: list[str], *, same_target: bool
) -> list[str]:
    """Each change from one copy of a kernel to another. Offsets are compared only on the same target."""
    if was.dyn_ptr and now.dyn_ptr and was.dyn_ptr != now.dyn_ptr:
        return [f"it took {PLACE_WORDS[was.dyn_ptr]}, and now takes {PLACE_WORDS[now.dyn_ptr]}"]
    if was.params is None or now.params is None or was.takes_one_pointer:
        caveats.append(_NO_PARAMETERS)
        return _changed_value_count(was.value_count, now.value_count)

    likeness = Likeness(
        types_are_exact=was.name != now.name and has_signature(was.name),
        pointers_are_marked=old.format == new.format == "amdgpu-elf",
    )
    if len(was.params) != len(now.params):
        return [changed_count(was.params, now.params, likeness)]

    old_structs = _structs(was, old)
    new_structs = _structs(now, new)
    has_dwarf = len(old_structs) == len(new_structs) == len(was.params)
    changes = []
    for index, (before, after) in enumerate(zip(was.params, now.params, strict=True)):
        if not likeness.holds(before, after):
            changes.append(f"parameter {index} changes from {spelled(before)} to {spelled(after)}")
        elif same_target and before.offset != after.offset:
            changes.append(f"parameter {index} moves from offset {before.offset} to {after.offset}")
        elif has_dwarf:
            changes += changed_fields(index, old_structs[index], new_structs[index])
        elif caller_types.kind_in_image(before.type) is None:
            caveats.append(_why_not_compared(old, new))
    return changes


def _why_not_compared(old: Image, new: Image) -> str:
    """Why the fields of a parameter that may be a struct were not compared."""
    for release, image in (("old", old), ("new", new)):
        if image.debug and image.debug.unread:
            return (
                f"the debug information of the {release} release's {target_name(image)} image could not be read "
                f"({image.debug.unread}), so some structs' fields were not compared"
            )
    return _NO_TYPES


def _changed_value_count(was: int | None, now: int | None) -> list[str]:
    if was is None or now is None or was == now:
        return []
    return [f"it took {was} values, and now takes {now}"]


def _structs(kernel: Kernel, image: Image) -> tuple[DebugType | None, ...]:
    """For each parameter, the struct that it is; empty if the image has no DWARF for the kernel."""
    return image.debug.functions.get(kernel.symbol, ()) if image.debug else ()
