"""A launch beside its kernel: which entry becomes which parameter, at which offset."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from kabi.abi.openmp import delivery
from kabi.abi.openmp.delivery import DYN_PTR, Source, sent_place
from kabi.model.binary import DynPtr, Kernel, Param
from kabi.model.launch import Launch
from kabi.model.wording import PLACE_WORDS, counted, known
from kabi.render.kernels import LayoutRow, dyn_ptr_index, show_parameters
from kabi.render.launches import entry_words
from kabi.render.page import Cell, Page, bad, dim

_HEADER = ("offset", "size", "parameter", "comes from", "")
_POINTER_SIZE = 8


class _Row(NamedTuple):
    offset: Cell = ""
    size: Cell = ""
    parameter: Cell = ""
    origin: Cell = ""
    detail: Cell = ""


def show_joined(page: Page, launch: Launch, kernel: Kernel | None, hidden: Iterable[LayoutRow] = ()) -> None:
    """Shows the parameters with what each receives, then the hidden arguments, then what reaches no parameter."""
    hidden_rows = [_Row(row.offset, row.size, row.name, detail=row.detail) for row in hidden]
    sent = sent_place(launch, kernel)
    values = delivery.delivered(launch, sent) if sent else None
    if sent is None or values is None:
        rows = [*hidden_rows, *_entry_rows(launch, with_parameters=True)]
    else:
        slots = _slots(kernel, len(values))
        taken = kernel.dyn_ptr if kernel and kernel.dyn_ptr else sent
        passing = _Passing(launch, values, sent)
        rows = [
            *passing.parameter_rows(slots, taken),
            *hidden_rows,
            *passing.surplus_rows(len(slots)),
            *_entry_rows(launch, with_parameters=False),
        ]
    show_parameters(page, _HEADER, rows)


def disagreement(launch: Launch, kernel: Kernel) -> str | None:
    """Says why the kernel would not get the right values from the launch, if it would not."""
    mismatch = delivery.mismatch(launch, kernel)
    if mismatch is None:
        return None
    sent, taken, values = mismatch
    if sent != taken:
        return f"version {launch.version} passes {PLACE_WORDS[sent]}, but the kernel takes {PLACE_WORDS[taken]}"
    return f"the launch passes {counted(len(values or ()), 'value')}, but the kernel takes {kernel.value_count}"


def _slots(kernel: Kernel | None, sent_count: int) -> list[Param]:
    """Returns the kernel's places for values: as many as are sent, if the kernel does not record them."""
    if kernel and kernel.takes_one_pointer:
        count = sent_count if kernel.slots is None else kernel.slots
        return [Param(offset=None, size=_POINTER_SIZE)] * count
    if kernel and kernel.params is not None:
        return list(kernel.params)
    return [Param(offset=None, size=None)] * sent_count


def _entry_rows(launch: Launch, *, with_parameters: bool) -> Iterator[_Row]:
    """Yields the entries that only map data and, if asked, the others too, in the launch's order."""
    parameters = delivery.parameter_entries(launch)
    for index, arg in enumerate(launch.args or ()):
        origin = f"entry {index}"
        if parameters is not None and index not in parameters:
            name = f"{arg.name}: " if arg.name else ""
            yield _Row(parameter=dim("(none)"), origin=dim(origin), detail=dim(name + entry_words(arg)))
        elif with_parameters:
            yield _Row(parameter=arg.name or "?", origin=origin, detail=entry_words(arg))


class _Passing(NamedTuple):
    """The values that the runtime passes for a launch, and where it puts dyn_ptr among them."""

    launch: Launch
    values: list[Source]
    sent: DynPtr

    def parameter_rows(self, slots: list[Param], taken: DynPtr) -> Iterator[_Row]:
        """Yields a row for each slot, named for the value that it expects, and red if another arrives."""
        implicit = dyn_ptr_index(taken, len(slots))
        first_own = 1 if taken == "first" else 0
        entries = [value for value in self.values if isinstance(value, int)]
        for index, slot in enumerate(slots):
            ordinal = index - first_own
            expected: Source | None = None
            if index == implicit:
                expected = DYN_PTR
            elif ordinal < len(entries):
                expected = entries[ordinal]
            arrived = self.values[index] if index < len(self.values) else None
            is_right = arrived is not None and arrived == expected
            name = self._name(expected) or slot.name or f"#{ordinal}"
            origin = _origin(arrived) if is_right else bad(_origin(arrived))
            yield _Row(known(slot.offset), known(slot.size), name, origin, self._detail(arrived))

    def surplus_rows(self, slot_count: int) -> Iterator[_Row]:
        """Yields a row for each value beyond the kernel's last slot."""
        for value in self.values[slot_count:]:
            yield _Row(parameter=bad("(not taken)"), origin=bad(_origin(value)), detail=self._detail(value))

    def _name(self, value: Source | None) -> str | None:
        if isinstance(value, int):
            return (self.launch.args or ())[value].name
        return value

    def _detail(self, value: Source | None) -> str:
        if isinstance(value, int):
            return entry_words((self.launch.args or ())[value])
        if value == DYN_PTR and self.sent == "last":
            parameters = delivery.parameter_entries(self.launch) or [0]
            return f"written over entry {parameters[-1]}"
        return ""


def _origin(value: Source | None) -> str:
    if value is None:
        return "nothing"
    if value == DYN_PTR:
        return "the runtime"
    return f"entry {value}"
