"""A Windows program, DLL or object."""

from functools import partial

from kabi.formats import loaded, pe
from kabi.formats.cursor import find_any
from kabi.model.registered import Registered
from kabi.scan.binaries.host_strings import spelled_symbols
from kabi.scan.binaries.record import begin
from kabi.scan.binaries.sections import MODULE_LOADERS, Section, Sections
from kabi.scan.kinds import Context
from kabi.scan.node import Node, Read

_IMPORT_SECTIONS = (".idata", ".rdata")


def is_windows_file(data: memoryview) -> bool:
    return pe.is_image(data) or pe.is_object(data)


def read(node: Node, context: Context) -> Read:
    kind, headers = pe.read(node.content.whole())
    binary, label = begin(node, kind)
    binary.is_windows = True
    sections = []
    for header in headers:
        is_data = not header.executable and not header.name.startswith(".debug")
        sections.append(Section(header.name, header.offset, header.size, is_data))
    if context.question.host_strings and any(section.name in context.table.sections for section in sections):
        binary.spelled_symbols = spelled_symbols(node.content.whole(), sections)
    if context.question.registrations and any(section.name in context.table.sections for section in sections):
        binary.registered = Registered(unread="kabi does not follow the code of Windows files")
    imports_loader = context.question.follows_loaders and _imports_loader(node.content.whole(), sections)
    load = partial(loaded.of_windows, node.content.whole(), headers)
    return Read(binary, Sections(node, binary, label, sections, load).parts(context, imports_loader=imports_loader))


def _imports_loader(data: memoryview, sections: list[Section]) -> bool:
    """Whether the file names a module loader. Its imports lie in its data or, in an object, behind its sections."""
    end = max((section.offset + (section.size or 0) for section in sections), default=0)
    imports = [data[each.offset :][: each.size] for each in sections if each.name in _IMPORT_SECTIONS]
    return any(next(find_any(part, MODULE_LOADERS), None) is not None for part in [*imports, data[end:]])
