"""LLVM's offload binary."""

from collections.abc import Iterator

from kabi.formats import offload_binary
from kabi.model.errors import Damaged
from kabi.scan.containers.payload import check_apart, payload, with_footprint
from kabi.scan.kinds import Container, Context, without_offset
from kabi.scan.node import Item, Node

_NO_ARCH = "generic"


def _measure(data: memoryview) -> int:
    size = offload_binary.size(data)
    offload_binary.members(data[:size])
    return size


# Each target of a program has a container of its own, and the runtime picks among them all.
OFFLOAD_BINARY = Container(offload_binary.MAGIC, _measure, {".llvm.offloading": None}, shares_unit=True)


def members(node: Node, context: Context) -> Iterator[Item]:
    data = node.content.whole()
    with without_offset():
        size = offload_binary.size(data)
        found = offload_binary.members(data[:size])
    check_apart((member.payload for member in found), size, context.table)
    for member in found:
        place = node.place.after(member.offset)
        if not member.payload:
            yield place.problem(Damaged("an entry of the offload container should have an image, but it is empty"))
            continue
        arch = member.strings.get("arch")
        footprint = None
        if context.question.sizes and len(found) == 1:
            from kabi.scan import footprints

            # The container goes with its only image.
            footprint = footprints.packing_of(node.label).footprint(len(member.payload), size)
        yield with_footprint(payload(member.payload, place, node.label, None if arch == _NO_ARCH else arch), footprint)
