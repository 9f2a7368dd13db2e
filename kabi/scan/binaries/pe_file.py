"""A Windows program, DLL or object."""

from collections.abc import Iterator

from kabi.formats import pe
from kabi.scan.binaries.record import begin
from kabi.scan.binaries.sections import Section, Sections
from kabi.scan.kinds import Context
from kabi.scan.node import Item, Node


def is_windows_file(data: memoryview) -> bool:
    return pe.is_image(data) or pe.is_object(data)


def read(node: Node, context: Context) -> Iterator[Item]:
    kind, headers = pe.read(node.content.whole())
    binary, label = begin(node, kind)
    sections = []
    for header in headers:
        is_data = not header.executable and not header.name.startswith(".debug")
        sections.append(Section(header.name, header.offset, header.size, is_data))
    yield binary
    yield from Sections(node, binary, label, sections).parts(context)
