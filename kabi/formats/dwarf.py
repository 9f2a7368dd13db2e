"""The parameters of functions, from DWARF."""

import io
from collections.abc import Container, Iterator
from typing import Any

from elftools.elf.elffile import ELFFile

from kabi.formats.cursor import text
from kabi.model.errors import KabiError

# Line tables alone (-gline-tables-only) give a function a name and nothing else.
_SIGNS_OF_A_SIGNATURE = ("DW_AT_decl_line", "DW_AT_prototyped", "DW_AT_artificial")


def parameter_names(elf: memoryview, functions: Container[str]) -> dict[str, list[str | None]]:
    """The names of each wanted function's parameters. A function that is not described in full is left out."""
    try:
        return dict(_described(elf, functions))
    # pyelftools lets whatever damaged input provokes escape, from AssertionError to OverflowError.
    except Exception as error:
        raise KabiError(f"the debug information cannot be read ({type(error).__name__}: {error})") from None


def _described(elf: memoryview, functions: Container[str]) -> Iterator[tuple[str, list[str | None]]]:
    for unit in ELFFile(io.BytesIO(elf)).get_dwarf_info(follow_links=False).iter_CUs():
        for entry in unit.get_top_DIE().iter_children():
            if entry.tag != "DW_TAG_subprogram" or not any(a in entry.attributes for a in _SIGNS_OF_A_SIGNATURE):
                continue
            name = _string(entry, "DW_AT_linkage_name") or _string(entry, "DW_AT_name")
            if name is not None and name in functions:
                parameters = (child for child in entry.iter_children() if child.tag == "DW_TAG_formal_parameter")
                yield name, [_string(parameter, "DW_AT_name") for parameter in parameters]


def _string(entry: Any, attribute: str) -> str | None:
    return text(entry.attributes[attribute].value) if attribute in entry.attributes else None
