"""Containers laid end to end, as a linker leaves them in a section."""

from collections.abc import Iterator

from kabi.formats.cursor import skip_zeros
from kabi.model.errors import Damaged, KabiError
from kabi.scan.content import InMemory
from kabi.scan.kinds import Container, Context
from kabi.scan.node import Item, Node, Setting


def containers(node: Node, context: Context) -> Iterator[Item]:
    """Each container is a unit. After a damaged one, the next is found by its magic."""
    data = node.content.whole()
    shared_unit = None
    offset = skip_zeros(data, 0)
    while offset < len(data):
        rest = data[offset:]
        container = context.table.container_at(rest)
        if container and container.shares_unit:
            if shared_unit is None:
                shared_unit = node.label.next_unit()
            unit = shared_unit
        else:
            unit = node.label.next_unit()
        size = measured(container, rest) or context.table.next_container(rest, 1)
        work = size * container.expansion if container else 0
        label = node.label.inner(unit)
        yield Node(node.place.after(offset), Setting.CONTAINER, InMemory(rest), work, label)
        node.content.release()
        offset = skip_zeros(data, offset + size)


def measured(container: Container | None, data: memoryview) -> int | None:
    """The length of a sound container. What is wrong with another is said when it is opened."""
    try:
        return container.measure(data) if container else None
    except KabiError:
        return None


def no_container(node: Node, _: Context) -> list[Item]:
    raise Damaged(f"expected a container of device code, but found the bytes {node.content.head()[:4].hex(' ')}")
