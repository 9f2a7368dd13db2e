"""User-defined mappers, which a launch gives by the address of a function."""

import re
from dataclasses import replace

from kabi.formats.demangle import demangle
from kabi.host.dataflow.code import Code
from kabi.model.launch import Arg

# The mangled name of the type's name, and the mapper's own. A link may add a number.
_SYMBOL = re.compile(r"\.omp_mapper\.(?P<type>_ZTS[^.]+)\.(?P<id>[^.]+)(?:\.\d+)?")
_DEFAULT = "default"


def with_mapper_name(arg: Arg, code: Code, *, has_addresses: bool) -> Arg:
    """The entry with its mapper's name. An address is kept only if it is the file's own, as in a linked file."""
    if not arg.mapper:
        return arg
    where = code.where(arg.mapper).removesuffix("+0x0")
    if has_addresses and where == hex(arg.mapper):
        return arg
    return replace(arg, mapper=arg.mapper if has_addresses else None, mapper_name=_readable(where))


def _readable(symbol: str) -> str:
    parts = _SYMBOL.fullmatch(symbol)
    if parts is None:
        return symbol.removeprefix(".omp_mapper.")
    type = demangle(parts["type"]).removeprefix("typeinfo name for ")
    return type if parts["id"] == _DEFAULT else f"{parts['id']}: {type}"
