"""The changes that only the names of parameters, or their debug information, show."""

from typing import NamedTuple

from kabi.abi.c import caller_types
from kabi.checks.changes.spelling import stable
from kabi.model.binary import DebugParam, DebugType, Image, Kernel, ValueKind
from kabi.model.wording import counted

_KIND_WORDS: dict[ValueKind, str] = {
    "pointer": "a pointer",
    "signed": "a signed integer",
    "unsigned": "an unsigned integer",
    "integer": "an integer",
    "float": "a floating-point number",
}
_UNDESCRIBED = DebugParam(None, None, {})


class Described(NamedTuple):
    """What DWARF says of one parameter."""

    struct: DebugType | None
    param: DebugParam


def described(kernel: Kernel, image: Image) -> list[Described] | None:
    """Each parameter of the kernel; None unless the image's DWARF has them all."""
    if image.debug is None:
        return None
    structs = image.debug.functions.get(kernel.symbol, ())
    if len(structs) != len(kernel.params or ()):
        return None
    params = (image.debug.signatures or {}).get(kernel.symbol, ())
    if len(params) != len(structs):
        params = (_UNDESCRIBED,) * len(structs)
    return list(map(Described, structs, params))


def changed_description(index: int, was: Described, now: Described) -> list[str]:
    """How a parameter that kept its size and its place holds something else."""
    if words := _changed_kind(was.param.kind, now.param.kind):
        return [f"parameter {index} {words}"]
    if was.struct is None or now.struct is None:
        return []
    changes = []
    for name in was.struct.fields:
        if words := _changed_place(name, was.struct, now.struct) or _changed_field_kind(name, was, now):
            changes.append(f"in parameter {index} ({stable(was.struct.name)}), field {name} {words}")
    return changes


def _changed_place(name: str, was: DebugType, now: DebugType) -> str | None:
    offset, size = was.fields[name]
    if name not in now.fields:
        is_only_renamed = (offset, size) in now.fields.values()
        return None if is_only_renamed else "is gone"
    new_offset, new_size = now.fields[name]
    if new_offset != offset:
        return f"moves from offset {offset} to {new_offset}"
    if new_size != size and size is not None and new_size is not None:
        return f"changes from {size} to {counted(new_size, 'byte')}"
    return None


def _changed_field_kind(name: str, was: Described, now: Described) -> str | None:
    """Compares a field with the one that is in its place, which may have another name."""
    if was.struct is None or now.struct is None:
        return None
    heir = name
    if name not in now.struct.fields:
        place = was.struct.fields[name]
        heir = next(other for other, its_place in now.struct.fields.items() if its_place == place)
    return _changed_kind(was.param.field_kinds.get(name), now.param.field_kinds.get(heir))


def _changed_kind(was: ValueKind | None, now: ValueKind | None) -> str | None:
    if was is None or now is None or not caller_types.conflict(was, now):
        return None
    return f"changes from {_KIND_WORDS[was]} to {_KIND_WORDS[now]}"


def reordered(was: list[str | None], now: list[str | None]) -> list[str]:
    """The parameters that changed places, if both releases have the same names. Other names are only a renaming."""
    moved = {index: name for index, name in enumerate(was) if name != now[index]}
    names = set(moved.values())
    if None in names or len(names) < len(moved) or names != {now[index] for index in moved}:
        return []
    return [f"parameter {index} ({name}) becomes parameter {now.index(name)}" for index, name in moved.items()]
