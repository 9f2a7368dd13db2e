"""The instances of a kernel template that only nvcc's host pass made.

nvcc registers what its device pass made. Each host instance calls a wrapper that is named after it, so where symbols
are kept, a wrapper whose kernel is not registered shows the fault.
"""

import re
from collections.abc import Sequence

from kabi.formats.elf import STT_FUNC
from kabi.host.elf.program import Program
from kabi.host.registering.calls import KernelCall
from kabi.images.names import readable_name, without_parameters

_PREFIX = "__wrapper__device_stub_"
_WRAPPER_NAME = re.compile(rf"(?P<length>\d{{2,4}}){_PREFIX}(?P<rest>.*)")


def unregistered_kernels(program: Program, registered: Sequence[KernelCall]) -> list[str]:
    """The symbols of the kernels whose host function nothing registers."""
    functions = [symbol for symbol in program.symbols if symbol.type == STT_FUNC]
    wrappers = [symbol.name for symbol in functions if _PREFIX in symbol.name]
    addresses = {call.host_address for call in registered}
    if not wrappers or None in addresses:
        return []
    templates = re.compile("|".join({_mangled_template(wrapper) for wrapper in wrappers}))
    symbols = {call.symbol for call in registered}
    suspects = [
        symbol.name
        for symbol in functions
        if symbol.value not in addresses
        and symbol.name not in symbols
        # A dot marks a copy or a part that the optimiser made.
        and "." not in symbol.name
        and "__device_stub_" not in symbol.name
        and templates.search(symbol.name)
    ]
    if not suspects:
        return []
    launched = {_instance(wrapper).replace(_PREFIX, "") for wrapper in wrappers}
    # An ordinary function may overload a kernel.
    launched -= {_instance(symbol.name) for symbol in functions if symbol.value in addresses}
    return sorted(symbol for symbol in suspects if _instance(symbol) in launched)


def _instance(symbol: str) -> str:
    return without_parameters(readable_name(symbol))


def _mangled_template(wrapper: str) -> str:
    """A pattern for the name of a wrapper's template, and the start of its arguments, as its symbols spell them."""
    match = _WRAPPER_NAME.search(wrapper)
    if match is None:
        return re.escape(wrapper)
    length = int(match["length"]) - len(_PREFIX)
    return re.escape(f"{length}{match['rest'][:length]}I")
