"""How one kernel's parameters differ between two releases, in words."""

from collections.abc import Callable, Iterator
from itertools import takewhile

from kabi.abi.c import caller_types
from kabi.model.binary import DebugType, Image, Kernel, Param
from kabi.model.findings import Diff
from kabi.model.wording import PLACE_WORDS, counted, listed


def differences(was: Kernel, now: Kernel, old: Image, new: Image, same_target: bool, result: Diff) -> list[str]:
    if was.dyn_ptr and now.dyn_ptr and was.dyn_ptr != now.dyn_ptr:
        return [f"it took {PLACE_WORDS[was.dyn_ptr]}, and now takes {PLACE_WORDS[now.dyn_ptr]}"]
    if was.params is None or now.params is None or was.takes_one_pointer:
        result.caveats.append("some images record no parameters, so their kernels' layouts were not compared")
        differs = None not in (was.value_count, now.value_count) and was.value_count != now.value_count
        return [f"it took {was.value_count} values, and now takes {now.value_count}"] if differs else []
    by_name, on_amd = was.name != now.name and was.name.endswith(")"), old.format == new.format == "amdgpu-elf"

    def is_alike(a: Param, b: Param) -> bool:
        if a.size != b.size or (by_name and a.type != b.type):
            return False
        if a.type == b.type:
            return True
        first, second = map(caller_types.kind_in_image, (a.type, b.type))
        # AMD's metadata tells every pointer from a value.
        return not caller_types.conflict(first, second) and not (
            on_amd and (first == "pointer") != (second == "pointer")
        )

    if len(was.params) != len(now.params):
        return [_resized(was.params, now.params, is_alike)]
    fields = [image.debug.functions.get(k.symbol, ()) if image.debug else () for image, k in ((old, was), (new, now))]
    changes = []
    for index, (a, b) in enumerate(zip(was.params, now.params, strict=True)):
        if not is_alike(a, b):
            changes.append(f"parameter {index} changes from {_spelled(a)} to {_spelled(b)}")
        elif same_target and a.offset != b.offset:
            changes.append(f"parameter {index} moves from offset {a.offset} to {b.offset}")
        elif len(fields[0]) == len(fields[1]) == len(was.params):
            changes += _moved_fields(index, fields[0][index], fields[1][index])
        elif caller_types.kind_in_image(a.type) is None:
            result.caveats.append(
                "fields that move inside a struct of equal size show only in DWARF, and swapped arguments of equal "
                "size only where types are recorded; some kernels have neither"
            )
    return changes


def _resized(was: tuple[Param, ...], now: tuple[Param, ...], is_alike: Callable[[Param, Param], bool]) -> str:
    start = len(list(takewhile(bool, map(is_alike, was, now))))
    shorter, longer = sorted((was, now), key=len)
    surplus = len(longer) - len(shorter)
    counts = f"it took {counted(len(was), 'parameter')}, and now takes {len(now)}"
    fits = [
        at
        for at in range(start + 1)
        if all(is_alike(a, b) for a, b in zip(shorter[at:], longer[at + surplus :], strict=True))
    ]
    if len(fits) != 1:
        # Parameters of one size and no known type could have been put in any of several places.
        return f"{counts}: sizes {_sizes(was)} become {_sizes(now)}"
    which = listed(f"{index} ({_spelled(longer[index])})" for index in range(fits[0], fits[0] + min(surplus, 4)))
    return f"{counts}: parameter {which} {'is inserted' if longer is now else 'is removed'}"


def _sizes(params: tuple[Param, ...]) -> str:
    return f"({', '.join(str(param.size) for param in params[:12])}{', ...' * (len(params) > 12)})"


def _spelled(param: Param) -> str:
    type = param.type or "a value"
    return f"{type if len(type) < 60 else type[:57] + '...'} of {counted(param.size or 0, 'byte')}"


def _moved_fields(index: int, was: DebugType | None, now: DebugType | None) -> Iterator[str]:
    for name, (offset, size) in was.fields.items() if was and now else ():
        assert was and now
        place = f"in parameter {index} ({was.name}), field {name}"
        if name not in now.fields:
            # A field that only changed its name is no break.
            yield from [f"{place} is gone"] * ((offset, size) not in now.fields.values())
        elif now.fields[name][0] != offset:
            yield f"{place} moves from offset {offset} to {now.fields[name][0]}"
        elif now.fields[name][1] != size:
            yield f"{place} changes from {size} to {now.fields[name][1]} bytes"
