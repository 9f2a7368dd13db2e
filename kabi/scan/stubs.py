"""Chooses the launch stubs that could show a parameter of another size, and has them followed.

A large library has thousands, most of them copies of a few templates, so one speaks for each type of each unit.
"""

from collections import defaultdict
from collections.abc import Iterable
from functools import cache
from typing import TYPE_CHECKING

from kabi.abi.c.caller_types import kind_in_image
from kabi.abi.c.registers import MOST_BYTES_IN_REGISTERS, shows_more
from kabi.formats.elf import Elf
from kabi.model.binary import Binary, Kernel, Param
from kabi.model.errors import Problem, collected
from kabi.scan.events import Doubt

if TYPE_CHECKING:
    from kabi.host.stubs.finder import Stubs

_MANGLED = "_Z"


def doubts_of(unit: int, kernel: Kernel) -> list[Doubt]:
    """The parameters that a stub could show to be larger on the host."""
    params = kernel.params or ()
    doubts = []
    for index, param in enumerate(params):
        if param.size and param.size < MOST_BYTES_IN_REGISTERS and (likeness := _likeness(kernel, param)):
            sizes = tuple(each.size or 0 for each in params)
            doubts.append(Doubt(unit, likeness, param.size, index, kernel.symbol, sizes))
    return doubts


def _likeness(kernel: Kernel, param: Param) -> str | None:
    """What parameters share if they must have one size on the host. None if the symbol itself fixes the size."""
    if not kernel.symbol.startswith(_MANGLED) or not param.type:
        return kernel.symbol
    return param.type if _may_vary(param.type) else None


@cache
def _may_vary(type_name: str) -> bool:
    return kind_in_image(type_name) is None or type_name == "long double"


def read_stubs(file: Elf, binary: Binary, doubts: Iterable[Doubt]) -> None:
    """Gives the binary the sizes that its stubs store."""
    if binary.registered is None or not binary.registered.fatbins:
        return
    from kabi.host.stubs.finder import Stubs

    alike: dict[tuple[int, str, int], list[Doubt]] = defaultdict(list)
    for doubt in sorted(doubts):
        alike[doubt.unit, doubt.likeness, doubt.size].append(doubt)
    faults: list[Problem] = []
    with collected(faults):
        stubs = Stubs(file, binary.registered)
        for group in alike.values():
            _follow_group(stubs, group, binary)
    if faults:
        for first, *_ in alike.values():
            binary.stored_sizes.setdefault((first.unit, first.symbol), ())


def _follow_group(stubs: "Stubs", group: list[Doubt], binary: Binary) -> None:
    """Follows the stub that takes the type earliest, and so most likely in registers; the rest only after a fault."""
    for doubt in group:
        if not stubs.has(doubt.symbol):
            continue
        sizes = stubs.stored_sizes(doubt.symbol, doubt.sizes)
        binary.stored_sizes[doubt.unit, doubt.symbol] = sizes
        if not sizes or not shows_more(sizes[doubt.position], doubt.size):
            return
