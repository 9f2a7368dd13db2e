"""The names and places that a launch points to."""

from kabi.abi.openmp.idents import line_in, name_in
from kabi.host.dataflow import cells
from kabi.host.dataflow.cells import POINTER_SIZE
from kabi.host.dataflow.state import State

# Of `psource` in `ident_t`.
_TEXT_OFFSET = 16


def variable_name(state: State, address: int | None) -> str | None:
    """The name in the string that describes a mapped variable."""
    return name_in(_text(state, address))


def source_line(state: State, ident: int | None) -> str | None:
    """`file:line`, from the address of an `ident_t`."""
    if not ident:
        return None
    return line_in(_text(state, cells.integer(state.peek(ident + _TEXT_OFFSET, POINTER_SIZE))))


def _text(state: State, address: int | None) -> str | None:
    return state.space.string(address) if address else None
