"""What a linked program hands to `__tgt_register_lib`."""

from kabi.formats import offload_binary
from kabi.formats.cursor import find_all
from kabi.host.dataflow import cells
from kabi.host.elf.program import Program
from kabi.host.openmp.entry_points import ENTRY_SECTIONS
from kabi.model.binary import Registration

_REGISTER = "__tgt_register_lib"


def read_registration(program: Program) -> Registration | None:
    """None if it is not known, as in an object, for which the link will decide."""
    if program.is_object:
        return None
    sections, headers = set(), set()
    for table in (area for area in program.areas if area.name in ENTRY_SECTIONS):
        bounds = table.start.to_bytes(8, "little") + table.end.to_bytes(8, "little")
        for area in (area for area in program.areas if area.fixed and not area.executable):
            for offset in find_all(area.data, bounds):
                sections.add(table.name)
                # An image's record is {start, end, first entry, end of the entries}.
                start, end = (cells.integer(program.read(area.start + offset - back, 8)) for back in (16, 8))
                if start and end and end > start and program.area_at(start, end - start):
                    magic = cells.integer(program.read(start, len(offload_binary.MAGIC)))
                    headers.add(magic == int.from_bytes(offload_binary.MAGIC, "little"))
    if not sections and (_REGISTER in program.imports.values() or _REGISTER in program.file.defined_symbols):
        return None
    return Registration(frozenset(sections), headers.pop() if len(headers) == 1 else None)
