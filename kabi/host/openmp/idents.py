"""The strings in which a compiler gives the runtime a name and a place: `;a;b;line;column;;`."""

from typing import NamedTuple

from kabi.host.dataflow import cells
from kabi.host.dataflow.cells import POINTER_SIZE
from kabi.host.dataflow.state import State

# Of `psource` in `ident_t`.
_TEXT_OFFSET = 16
_NOT_GIVEN = ("unknown", "")


class _Fields(NamedTuple):
    first: str | None = None
    second: str | None = None
    line: str | None = None
    column: str | None = None


def variable_name(state: State, address: int | None) -> str | None:
    """The name in the string that describes a mapped variable."""
    fields = _fields(state, address)
    # clang writes the name and then the file; flang writes them the other way round.
    if _is_like_a_file(fields.first) and not _is_like_a_file(fields.second):
        return fields.second
    return fields.first


def source_line(state: State, ident: int | None) -> str | None:
    """`file:line`, from the address of an `ident_t`."""
    if not ident:
        return None
    fields = _fields(state, cells.integer(state.peek(ident + _TEXT_OFFSET, POINTER_SIZE)))
    if fields.first and fields.line:
        return f"{fields.first}:{fields.line}"
    return None


def _fields(state: State, address: int | None) -> _Fields:
    text = state.space.string(address) if address else None
    if text is None:
        return _Fields()
    count = len(_Fields._fields)
    parts = text.removeprefix(";").removesuffix(";;").rsplit(";", count - 1)
    if len(parts) != count:
        return _Fields()
    return _Fields._make(None if part in _NOT_GIVEN else part for part in parts)


def _is_like_a_file(text: str | None) -> bool:
    return text is not None and ("." in text or "/" in text)
