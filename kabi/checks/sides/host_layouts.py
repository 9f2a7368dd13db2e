"""How one parameter differs between host and kernel, by the host's DWARF or else by its launch stub."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import Literal, NamedTuple

from kabi.abi.c.alignment import align_up
from kabi.abi.c.registers import shows_more
from kabi.images.names import tidy
from kabi.model.binary import Binary, DebugType, HostType, HostTypes, Image, Kernel, Param
from kabi.model.wording import counted

_JUDGED_AS = {"struct": "by-value struct", "scalar": "scalar parameter"}
_MISREAD_STRUCT = (
    "Its fields, and perhaps later arguments, will be misread. "
    "Look for a member under #if, a long double, or empty base classes."
)
_MISREAD_SCALAR = "The kernel will read another value. Look for a typedef under #if, or a long double."
_MISREAD_FIELD = "The kernel will misread that field. Look for a member or an alignment under #if."
_MISALIGNED = (
    "The sizes agree, but its fields may lie elsewhere, as will the argument in a buffer that the host packs. "
    "State the alignment on both sides."
)
_STUB_STORES_MORE = (
    "Going by that code, the host's type is larger, and the kernel will misread it. "
    "Look for a member or a typedef under #if; build with -g to compare the types themselves."
)
_ANOTHER_UNITS = (
    "Other host code agrees with the kernel, and this only shares the type's name and fields. "
    "If it launches the kernel, the fields will be misread. Give every file the same definition."
)
# Above this, where a parameter lies also depends on where the GPU puts the whole buffer.
_WIDEST_PLAIN_ALIGNMENT = 16

# Descriptions of one parameter, each with the source file that gives it.
_Descriptions = Mapping[HostType, str | None]


class Fault(NamedTuple):
    severity: Literal["error", "warning"]
    # A sentence that the names of the targets complete.
    difference: str
    consequence: str


class _Subject(NamedTuple):
    """One parameter of one copy of a kernel."""

    kernel: Kernel
    params: Sequence[Param]
    position: int
    size: int
    # What the image's own DWARF says.
    described: DebugType | None

    @property
    def title(self) -> str:
        return f"Parameter {self.position} of {tidy(self.kernel.name)}"

    @property
    def type_name(self) -> str | None:
        return self.described.name if self.described else self.params[self.position].type


class Comparison:
    """Holds the kernels of one binary against its host code."""

    def __init__(self, binary: Binary) -> None:
        self._binary = binary
        self._host = binary.debug or HostTypes({}, {})
        # What was compared, under the name by which it is counted.
        self.compared: dict[str, set[tuple[str, int | None]]] = defaultdict(set)

    def faults(self, image: Image, kernel: Kernel) -> Iterator[Fault]:
        stored = self._binary.stored_sizes.get((image.unit, kernel.symbol), ())
        if not stored and not self._host.signatures and not self._host.named:
            return
        for subject in _subjects(image, kernel):
            declared = self._declared(subject)
            named = self._named(subject)
            if declared or named:
                yield from self._by_dwarf(subject, image, declared, named)
            elif len(stored) == len(subject.params) and stored[subject.position]:
                self.compared["launch stub"].add((kernel.symbol, None))
                yield from _by_stub(subject, stored[subject.position])

    def _declared(self, subject: _Subject) -> _Descriptions:
        """From the functions that have the kernel's symbol: nvcc's stub, and the declaration in a C++ caller."""
        found: dict[HostType, str | None] = {}
        for signature, source in self._host.signatures.get(subject.kernel.symbol, {}).items():
            if len(signature) == len(subject.params) and (type := signature[subject.position]):
                found.setdefault(type, source)
        return found

    def _named(self, subject: _Subject) -> _Descriptions:
        """From the types of the parameter's name, which is all that there is of a stub of clang's."""
        types = self._host.named.get(subject.type_name or "", {})
        return {type: source for type, source in types.items() if _may_be_the_same(type, subject.described)}

    def _by_dwarf(
        self, subject: _Subject, image: Image, declared: _Descriptions, named: _Descriptions
    ) -> Iterator[Fault]:
        everything = {**named, **declared}
        # Of several types of one name, the kernel's is the one that fits, if any does.
        certain = declared or [type for type in named if type.size == subject.size] or named
        names_sources = len(everything) > 1
        for type in sorted(everything, key=lambda type: (type.size, type.offsets)):
            if type in certain and type.kind in _JUDGED_AS:
                self.compared[_JUDGED_AS[type.kind]].add((subject.kernel.symbol, subject.position))
            side = f"in the host code of {everything[type]}" if names_sources and everything[type] else "on the host"
            if type.size == subject.size:
                if type in declared or len(everything) == 1:
                    yield from _layout_faults(subject, type, side)
            elif self._fits_a_namesake(subject, image, type, is_declared=type in declared):
                continue
            elif type in certain:
                consequence = _MISREAD_STRUCT if type.kind == "struct" else _MISREAD_SCALAR
                yield Fault("error", _sizes(subject, type, side), consequence)
            elif any(_has_like_fields(type, other) for other in certain if other.size == subject.size):
                yield Fault("warning", _sizes(subject, type, side), _ANOTHER_UNITS)

    def _fits_a_namesake(self, subject: _Subject, image: Image, type: HostType, *, is_declared: bool) -> bool:
        """Whether another unit has a kernel or a type of the same name and this size, which the host may mean."""
        name = (subject.kernel.symbol, subject.position) if is_declared else type.name
        return bool(self._units_by_size.get((name, image.arch, type.size), set()) - {image.unit})

    @cached_property
    def _units_by_size(self) -> dict[tuple[object, str | None, int], set[int]]:
        units: dict[tuple[object, str | None, int], set[int]] = defaultdict(set)
        for image in self._binary.images:
            for kernel in image.kernels or ():
                for subject in _subjects(image, kernel):
                    units[(kernel.symbol, subject.position), image.arch, subject.size].add(image.unit)
                    units[subject.type_name, image.arch, subject.size].add(image.unit)
        return units


def _subjects(image: Image, kernel: Kernel) -> Iterator[_Subject]:
    params = kernel.params or ()
    on_device = image.debug.functions.get(kernel.symbol, ()) if image.debug else ()
    for index, param in enumerate(params):
        if param.size:
            yield _Subject(
                kernel, params, index, param.size, on_device[index] if len(on_device) == len(params) else None
            )


def _may_be_the_same(on_host: HostType, on_device: DebugType | None) -> bool:
    """A lambda is known by its line, which one in another file may share. So it must also share a capture."""
    return on_device is None or on_device.is_named or any(name in on_device.fields for name, _ in on_host.offsets)


def _has_like_fields(first: HostType, second: HostType) -> bool:
    """Whether two structs could come from one definition: the one has all the members of the other."""
    fewer, more = sorted(({name.partition(".")[0] for name, _ in each.offsets} for each in (first, second)), key=len)
    return bool(fewer) and fewer <= more


def _sizes(subject: _Subject, type: HostType, side: str) -> str:
    return f"{subject.title} is a {type.name}, which has {counted(type.size, 'byte')} {side} and {subject.size}"


def _by_stub(subject: _Subject, stored: int) -> Iterator[Fault]:
    if shows_more(stored, subject.size):
        difference = f"{subject.title} has {stored} bytes stored by the host's launch stub, but is {subject.size}"
        yield Fault("warning", difference, _STUB_STORES_MORE)


def _layout_faults(subject: _Subject, type: HostType, side: str) -> Iterator[Fault]:
    """How a struct of the right size differs: by a field where the image has DWARF too, or else by its alignment."""
    opening = f"{subject.title} is a {type.name}"
    fields = subject.described.fields if subject.described and subject.described.size == subject.size else {}
    for name, offset in type.offsets:
        if name in fields and fields[name][0] != offset:
            difference = f"{opening}, whose field {name} is at offset {offset} {side} and {fields[name][0]}"
            yield Fault("error", difference, _MISREAD_FIELD)
            return
    if on_device := _other_alignment(subject, type):
        yield Fault("warning", f"{opening}, which is aligned to {type.alignment} {side} and {on_device}", _MISALIGNED)


def _other_alignment(subject: _Subject, type: HostType) -> str | None:
    """The kernel's alignment in words, if it cannot be the host's. Most images show it only by the offset."""
    param = subject.params[subject.position]
    if type.alignment is None:
        return None
    if param.alignment:
        differs = param.alignment > type.alignment or (type.states_alignment and param.alignment < type.alignment)
        return f"to {param.alignment}" if differs else None
    if not subject.position or param.offset is None or type.alignment > _WIDEST_PLAIN_ALIGNMENT:
        return None
    previous = subject.params[subject.position - 1]
    if previous.offset is None or previous.size is None:
        return None
    if param.offset > align_up(previous.offset + previous.size, type.alignment):
        return f"to more, going by its offset of {param.offset}"
    if type.states_alignment and param.offset % type.alignment:
        return f"to less, going by its offset of {param.offset}"
    return None
