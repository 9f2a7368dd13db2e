"""What changed between two releases of one binary."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import takewhile

from kabi.abi import caller_types
from kabi.checks.pairing import unique_pairs
from kabi.formats.demangle import parameter_list
from kabi.model.binary import Binary, DebugType, Image, Kernel, Param, in_order, target_name
from kabi.model.findings import Diff, Finding
from kabi.model.wording import PLACE_WORDS, counted, listed

_CHANGES_NAMED = 3


@dataclass
class _Copies:
    """One symbol's kernel on each target."""

    name: str
    by_target: dict[str, tuple[Kernel, Image]] = field(default_factory=dict)


def _kernels(binary: Binary) -> dict[str, _Copies]:
    found: dict[str, _Copies] = {}
    for image in binary.images:
        target = target_name(image)
        for kernel in image.kernels or ():
            if kernel.symbol not in found:
                found[kernel.symbol] = _Copies(kernel.name)
            found[kernel.symbol].by_target.setdefault(target, (kernel, image))
    return found


def compare(old: Binary, new: Binary, result: Diff) -> None:
    """What is absent from a damaged binary may be in the part that could not be read, so it is not reported."""
    before, after = _kernels(old), _kernels(new)
    had, has = ({target_name(image): image.arch for image in each.images} for each in (old, new))
    for target in in_order(had.keys() - has.keys()) if not new.problems else ():
        message = (
            f"It no longer has {target}. GPUs that relied on that image may fail to load it; kabi check --gpu tells."
        )
        result.findings.append(Finding("target-dropped", "error", message, new.path, arch=had[target]))
    for target in in_order(has.keys() - had.keys()) if not old.problems else ():
        result.findings.append(Finding("target-added", "note", f"It now has {target}.", new.path, arch=has[target]))
    pairs = _paired(before, after)
    result.compared += len(pairs)
    for symbol, copies in before.items():
        if symbol in pairs:
            change = _change(copies, after[pairs[symbol]], symbol != pairs[symbol], result)
            left = in_order((copies.by_target.keys() & has.keys()) - after[pairs[symbol]].by_target.keys())
            if change:
                result.findings.append(Finding("layout-changed", "error", change, new.path, symbol))
            elif left and not new.problems:
                message = f"The kernel is gone from {listed(left)}, where launching it will fail."
                result.findings.append(Finding("kernel-removed", "error", message, new.path, symbol))
        elif not new.problems:
            message = "The kernel is gone, so a caller that looks it up will fail."
            result.findings.append(Finding("kernel-removed", "error", message, new.path, symbol))
    taken = set(pairs.values())
    for symbol in (symbol for symbol in after if symbol not in taken and not old.problems):
        result.findings.append(Finding("kernel-added", "note", "The kernel is new.", new.path, symbol))


def _without_parameters(name: str) -> str:
    return name[: -len(parameter_list(name)) - 2] if name.endswith(")") else name


def _paired(before: dict[str, _Copies], after: dict[str, _Copies]) -> dict[str, str]:
    """By symbol; then by name, where only one kernel on each side has it; then by the name without its parameters."""
    pairs = {symbol: symbol for symbol in before if symbol in after}
    for key in (str, _without_parameters):
        olds = {symbol: key(before[symbol].name) for symbol in before.keys() - pairs.keys()}
        news = {symbol: key(after[symbol].name) for symbol in after.keys() - pairs.values()}
        pairs |= unique_pairs(olds, news)
    return pairs


def _change(old: _Copies, new: _Copies, is_renamed: bool, result: Diff) -> str | None:
    shared = [target for target in old.by_target if target in new.by_target]
    sides = [(old.by_target[target], new.by_target[target]) for target in shared]
    sides = sides or [(next(iter(old.by_target.values())), next(iter(new.by_target.values())))]
    changes, seen = [], set()
    for (was, old_image), (now, new_image) in sides:
        if (id(was), id(now)) not in seen or old_image.debug:
            seen.add((id(was), id(now)))
            found = _differences(was, now, old_image, new_image, bool(shared), result)
            # The image that knows most types tells it best.
            changes += [(sum(bool(p.type) for p in now.params or ()), found)] if found else []
    if not changes:
        return None
    *named, rest = [*max(changes)[1][: _CHANGES_NAMED + 1], None][: _CHANGES_NAMED + 1]
    text = "; ".join(filter(None, named)) + ("; and more" if rest else "")
    effect = (
        "Its symbol changes too, so an old caller will not find it"
        if is_renamed
        else "An old caller's values will be misread"
    )
    return f"{text[0].upper()}{text[1:]}. {effect}."


def _differences(was: Kernel, now: Kernel, old: Image, new: Image, same_target: bool, result: Diff) -> list[str]:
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
