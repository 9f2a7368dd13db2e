"""The parameters of functions, from DWARF."""

import io
import traceback
from collections.abc import Container, Iterator
from contextlib import contextmanager
from typing import Any

from elftools.elf.elffile import ELFFile

from kabi.formats.cursor import text
from kabi.model.errors import Damaged

# Line tables alone (-gline-tables-only) give a function a name and nothing else.
_SIGNS_OF_A_SIGNATURE = ("DW_AT_decl_line", "DW_AT_prototyped", "DW_AT_artificial")


def parameter_names(elf: memoryview, functions: Container[str]) -> dict[str, list[str | None]]:
    """The names of each wanted function's parameters. A function that is not described in full is left out."""
    with translated():
        return dict(_described(elf, functions))


@contextmanager
def translated() -> Iterator[None]:
    """Turns an error that was raised inside pyelftools into a KabiError.

    pyelftools lets whatever damaged input provokes escape, from AssertionError to OverflowError.
    An error of kabi's own code is a bug, and stays one.
    """
    try:
        yield
    except Exception as error:
        if not _came_through_pyelftools(error):
            raise
        raise Damaged(f"the debug information cannot be read ({type(error).__name__}: {error})") from None


def _came_through_pyelftools(error: Exception) -> bool:
    modules = (frame.f_globals.get("__name__", "") for frame, _ in traceback.walk_tb(error.__traceback__))
    return any(module.startswith("elftools.") for module in modules)


def _described(elf: memoryview, functions: Container[str]) -> Iterator[tuple[str, list[str | None]]]:
    dwarf = ELFFile(io.BytesIO(elf)).get_dwarf_info(follow_links=False)
    for unit in dwarf.iter_CUs():
        for entry in unit.get_top_DIE().iter_children():
            if entry.tag != "DW_TAG_subprogram" or not _has_signature(entry):
                continue
            name = string_of(entry, "DW_AT_linkage_name") or string_of(entry, "DW_AT_name")
            if name is not None and name in functions:
                yield name, [string_of(parameter, "DW_AT_name") for parameter in parameters_of(entry)]


def _has_signature(function: Any) -> bool:
    return any(sign in function.attributes for sign in _SIGNS_OF_A_SIGNATURE)


def parameters_of(function: Any) -> Iterator[Any]:
    """The entries of a function's parameters."""
    return (child for child in function.iter_children() if child.tag == "DW_TAG_formal_parameter")


def string_of(entry: Any, attribute: str) -> str | None:
    """The text of an entry's attribute, or None if it has none."""
    if attribute not in entry.attributes:
        return None
    value = entry.attributes[attribute].value
    return text(value) if isinstance(value, bytes) else None
