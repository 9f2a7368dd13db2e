"""A launch beside its kernel: which entry becomes which parameter, at which offset."""

from collections.abc import Iterator

from kabi.abi.openmp import delivery
from kabi.abi.openmp.delivery import DYN_PTR, Source, sent_place
from kabi.model.binary import DynPtr, Kernel, Param
from kabi.model.launch import Launch
from kabi.model.wording import PLACE_WORDS, known
from kabi.render.launches import entry_words
from kabi.render.page import Cell, bad, dim

HEADER = ("offset", "size", "parameter", "comes from", "")
Row = tuple[Cell, Cell, Cell, Cell, Cell]


def _slots(kernel: Kernel | None, count: int) -> list[Param]:
    """The kernel's places for values; as many as are sent, if the kernel does not record them."""
    if kernel and kernel.takes_one_pointer:
        return [Param(None, 8)] * (count if kernel.slots is None else kernel.slots)
    return list(kernel.params) if kernel and kernel.params is not None else [Param(None, None)] * count


def rows(launch: Launch, kernel: Kernel | None) -> Iterator[Row]:
    place = sent_place(launch, kernel)
    values = delivery.delivered(launch, place) if place else None
    args = launch.args or ()
    if values is not None:
        yield from _parameter_rows(launch, kernel, values, place or "none")
    parameters = delivery.parameter_entries(launch)
    for index, arg in enumerate(args):
        if parameters is not None and index not in parameters:
            yield "", "", dim("(none)"), dim(f"entry {index}"), dim(_named(arg.name, entry_words(arg)))
        elif values is None:
            yield "", "", arg.name or "?", f"entry {index}", entry_words(arg)


def _named(name: str | None, words: str) -> str:
    return f"{name}: {words}" if name else words


def _parameter_rows(launch: Launch, kernel: Kernel | None, values: list[Source], sent: DynPtr) -> Iterator[Row]:
    args, slots = launch.args or (), _slots(kernel, len(values))
    taken = (kernel.dyn_ptr if kernel else None) or sent
    implicit = {"first": 0, "last": len(slots) - 1}.get(taken)
    own = [value for value in values if isinstance(value, int)]
    for index in range(max(len(slots), len(values))):
        value = values[index] if index < len(values) else None
        ordinal = index - (taken == "first")
        meant = DYN_PTR if index == implicit else own[ordinal] if ordinal < len(own) else None
        origin = "nothing" if value is None else "the runtime" if value == DYN_PTR else f"entry {value}"
        if isinstance(value, int):
            words = entry_words(args[value])
        else:
            words = (
                f"written over entry {(delivery.parameter_entries(launch) or [0])[-1]}"
                if value and sent == "last"
                else ""
            )
        if index >= len(slots):
            yield "", "", bad("(not taken)"), bad(origin), words
            continue
        name = DYN_PTR if meant == DYN_PTR else (isinstance(meant, int) and args[meant].name) or slots[index].name
        source = origin if value == meant and value is not None else bad(origin)
        yield known(slots[index].offset), known(slots[index].size), name or f"#{ordinal}", source, words


def disagreement(launch: Launch, kernel: Kernel) -> str | None:
    mismatch = delivery.mismatch(launch, kernel)
    if mismatch is None:
        return None
    sent, taken, values = mismatch
    if sent != taken:
        return f"version {launch.version} passes {PLACE_WORDS[sent]}, but the kernel takes {PLACE_WORDS[taken]}"
    return f"the launch passes {len(values or ())} values, but the kernel takes {kernel.value_count}"
