"""The strings in which a compiler gives the runtime a name and a place: `;a;b;line;column;;`."""

from typing import NamedTuple

_NOT_GIVEN = ("unknown", "")
_FLANG_MODULE = "FIRModule"


class _Fields(NamedTuple):
    first: str | None = None
    second: str | None = None
    line: str | None = None
    column: str | None = None


def name_in(text: str | None) -> str | None:
    """The name in the string that describes a mapped variable."""
    fields = _fields(text)
    # clang writes the name and then the file; flang writes them the other way round.
    if _is_like_a_file(fields.first) and not _is_like_a_file(fields.second):
        return fields.second
    return fields.first


def line_in(text: str | None) -> str | None:
    """`file:line`, from the string of an `ident_t`. Where flang gives no file, the procedure stands for it."""
    fields = _fields(text)
    file = fields.second if fields.first == _FLANG_MODULE else fields.first
    return f"{file}:{fields.line}" if file and fields.line else None


def _fields(text: str | None) -> _Fields:
    if text is None:
        return _Fields()
    count = len(_Fields._fields)
    parts = text.removeprefix(";").removesuffix(";;").rsplit(";", count - 1)
    if len(parts) != count:
        return _Fields()
    return _Fields._make(None if part in _NOT_GIVEN else part for part in parts)


def _is_like_a_file(text: str | None) -> bool:
    return text is not None and ("." in text or "/" in text)
