"""Whether two releases' parameters are alike, and words for those that are not."""

from collections.abc import Sequence
from dataclasses import dataclass

from kabi.abi.c import caller_types
from kabi.checks.changes.spelling import stable
from kabi.model.binary import Param
from kabi.model.wording import counted, listed

_LONG_TYPE = 60


@dataclass(slots=True, kw_only=True)
class Likeness:
    """The test for a parameter that stayed the same. It is as strict as the two images allow."""

    # The demangled signature changed, so that any other type is another parameter.
    types_are_exact: bool
    # Both images tell every pointer from a value, as AMD's metadata does.
    pointers_are_marked: bool

    def holds(self, first: Param, second: Param) -> bool:
        """Whether a value passed for one parameter suits the other."""
        if first.size != second.size and first.size is not None and second.size is not None:
            return False
        if first.type == second.type:
            return True
        if self.types_are_exact:
            return stable(first.type or "") == stable(second.type or "")
        first_kind = caller_types.kind_in_image(first.type)
        second_kind = caller_types.kind_in_image(second.type)
        if self.pointers_are_marked and (first_kind == "pointer") != (second_kind == "pointer"):
            return False
        return not caller_types.conflict(first_kind, second_kind)


def spelled(param: Param) -> str:
    """A parameter's type and size, short enough for a sentence."""
    type_name = stable(param.type or "a value")
    if len(type_name) >= _LONG_TYPE:
        type_name = type_name[: _LONG_TYPE - len("...")] + "..."
    # A texture or surface reference takes no room, and IR may not tell a size.
    if not param.size:
        return type_name
    return f"{type_name} of {counted(param.size, 'byte')}"


def changed_count(was: Sequence[Param], now: Sequence[Param], likeness: Likeness) -> str:
    """Names every parameter that was inserted or removed or, if others changed too, all that differ."""
    counts = f"it took {counted(len(was), 'parameter')}, and now takes {len(now)}"
    shorter, longer = sorted((was, now), key=len)
    extras = _extras(shorter, longer, likeness)
    if extras is None:
        return f"{counts}: {_replacement(was, now, likeness)}"

    which = listed(f"{index} ({spelled(longer[index])})" for index in extras)
    verb = "inserted" if longer is now else "removed"
    is_one = len(extras) == 1
    words = f"parameter {which} is {verb}" if is_one else f"parameters {which} are {verb}"
    from_the_end = _extras(shorter[::-1], longer[::-1], likeness) or []
    if extras != sorted(len(longer) - 1 - index for index in from_the_end):
        # Parameters that the image does not tell apart could have been put in any of several places.
        words += ", or an earlier one like it" if is_one else ", or earlier ones like them"
    return f"{counts}: {words}"


def _extras(shorter: Sequence[Param], longer: Sequence[Param], likeness: Likeness) -> list[int] | None:
    """The latest indices without which the longer list is the shorter; None if no choice makes it so."""
    extras = []
    kept = 0
    for index, param in enumerate(longer):
        if kept < len(shorter) and likeness.holds(shorter[kept], param):
            kept += 1
        else:
            extras.append(index)
    return extras if kept == len(shorter) else None


def _replacement(was: Sequence[Param], now: Sequence[Param], likeness: Likeness) -> str:
    """What lies between the parameters that are alike at the start and at the end."""
    start = _common_length(was, now, likeness)
    end = _common_length(was[start:][::-1], now[start:][::-1], likeness)
    before = ", ".join(map(spelled, was[start : len(was) - end]))
    after = ", ".join(map(spelled, now[start : len(now) - end]))
    return f"from parameter {start} on, ({before}) become ({after})"


def _common_length(was: Sequence[Param], now: Sequence[Param], likeness: Likeness) -> int:
    """How many parameters are alike before the first that is not."""
    for index, (before, after) in enumerate(zip(was, now, strict=False)):
        if not likeness.holds(before, after):
            return index
    return min(len(was), len(now))
