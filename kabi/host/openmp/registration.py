"""What a linked program hands to `__tgt_register_lib`."""

from collections.abc import Iterator

from kabi.formats import offload_binary
from kabi.formats.cursor import find_all
from kabi.host.dataflow import cells
from kabi.host.dataflow.cells import POINTER_SIZE
from kabi.host.elf.program import Area, Program
from kabi.host.openmp.entry_points import ENTRY_SECTIONS
from kabi.model.binary import Registration

_REGISTER = "__tgt_register_lib"


def read_registration(program: Program) -> Registration | None:
    """The entry tables that are registered, and whether the images have offload headers.

    None if that is not known, as in an object, for which the link will decide.
    """
    if program.is_object:
        return None
    sections = set()
    has_header = set()
    tables = [area for area in program.areas if area.name in ENTRY_SECTIONS]
    for table in tables:
        for bounds in _places_of_bounds(program, table):
            sections.add(table.name)
            image = _image_before(program, bounds)
            if image is not None:
                has_header.add(_has_offload_header(program, image))
    registers = _REGISTER in program.imports.values() or _REGISTER in program.file.defined_symbols
    if registers and not sections:
        return None
    return Registration(frozenset(sections), has_header.pop() if len(has_header) == 1 else None)


def _places_of_bounds(program: Program, table: Area) -> Iterator[int]:
    """The addresses of the constant data that holds a table's start and then its end."""
    bounds = table.start.to_bytes(POINTER_SIZE, "little") + table.end.to_bytes(POINTER_SIZE, "little")
    for area in program.areas:
        if area.fixed and not area.executable:
            for offset in find_all(area.data, bounds):
                yield area.start + offset


def _image_before(program: Program, bounds: int) -> int | None:
    """The address of an image, if `bounds` is inside its record: {start, end, first entry, end of the entries}."""
    start = cells.integer(program.read(bounds - 2 * POINTER_SIZE, POINTER_SIZE))
    end = cells.integer(program.read(bounds - POINTER_SIZE, POINTER_SIZE))
    if start and end and end > start and program.area_at(start, end - start):
        return start
    return None


def _has_offload_header(program: Program, image: int) -> bool:
    magic = cells.integer(program.read(image, len(offload_binary.MAGIC)))
    return magic == int.from_bytes(offload_binary.MAGIC, "little")
