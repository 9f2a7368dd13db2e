"""Whether two releases' parameters are alike, and words for those that are not."""

from collections.abc import Sequence
from dataclasses import dataclass

from kabi.abi.c import caller_types
from kabi.model.binary import DebugType, Param
from kabi.model.wording import counted, listed

_PARAMETERS_NAMED = 4
_SIZES_SHOWN = 12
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
        if first.size != second.size:
            return False
        if first.type == second.type:
            return True
        if self.types_are_exact:
            return False
        first_kind = caller_types.kind_in_image(first.type)
        second_kind = caller_types.kind_in_image(second.type)
        if self.pointers_are_marked and (first_kind == "pointer") != (second_kind == "pointer"):
            return False
        return not caller_types.conflict(first_kind, second_kind)


def spelled(param: Param) -> str:
    """A parameter's type and size, short enough for a sentence."""
    type_name = param.type or "a value"
    if len(type_name) >= _LONG_TYPE:
        type_name = type_name[: _LONG_TYPE - len("...")] + "..."
    return f"{type_name} of {counted(param.size or 0, 'byte')}"


def changed_count(was: Sequence[Param], now: Sequence[Param], likeness: Likeness) -> str:
    """Says which parameters were inserted or removed or, if that would be a guess, gives the sizes."""
    counts = f"it took {counted(len(was), 'parameter')}, and now takes {len(now)}"
    shorter, longer = sorted((was, now), key=len)
    places = _insertion_places(shorter, longer, likeness)
    if len(places) != 1:
        # Parameters of one size and no known type could have been put in any of several places.
        return f"{counts}: sizes {_sizes(was)} become {_sizes(now)}"

    first = places[0]
    named = min(len(longer) - len(shorter), _PARAMETERS_NAMED)
    which = listed(f"{index} ({spelled(longer[index])})" for index in range(first, first + named))
    verb = "inserted" if longer is now else "removed"
    return f"{counts}: parameter {which} is {verb}"


def _insertion_places(shorter: Sequence[Param], longer: Sequence[Param], likeness: Likeness) -> range:
    """Each index at which one run of new parameters would turn the shorter list into the longer."""
    alike_at_start = _common_length(shorter, longer, likeness)
    alike_at_end = _common_length(shorter[::-1], longer[::-1], likeness)
    return range(len(shorter) - alike_at_end, alike_at_start + 1)


def _common_length(shorter: Sequence[Param], longer: Sequence[Param], likeness: Likeness) -> int:
    """How many parameters are alike before the first that is not."""
    for index, param in enumerate(shorter):
        if not likeness.holds(param, longer[index]):
            return index
    return len(shorter)


def _sizes(params: Sequence[Param]) -> str:
    shown = [str(param.size) for param in params[:_SIZES_SHOWN]]
    if len(params) > _SIZES_SHOWN:
        shown.append("...")
    return f"({', '.join(shown)})"


def changed_fields(index: int, was: DebugType | None, now: DebugType | None) -> list[str]:
    """Each field of a struct parameter that is gone, has moved or has another size."""
    if was is None or now is None:
        return []
    changes = []
    for name, (offset, size) in was.fields.items():
        field = f"in parameter {index} ({was.name}), field {name}"
        if name not in now.fields:
            is_only_renamed = (offset, size) in now.fields.values()
            if not is_only_renamed:
                changes.append(f"{field} is gone")
            continue
        new_offset, new_size = now.fields[name]
        if new_offset != offset:
            changes.append(f"{field} moves from offset {offset} to {new_offset}")
        elif new_size != size:
            changes.append(f"{field} changes from {size} to {new_size} bytes")
    return changes
