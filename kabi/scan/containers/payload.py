"""Bytes that should be one image, whatever their container calls them."""

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from kabi import images
from kabi.formats import compression
from kabi.formats.cursor import contains, skip_zeros, starts_with
from kabi.formats.elf import Elf
from kabi.model.binary import Image, ImageFormat
from kabi.model.errors import Damaged, Unsupported
from kabi.scan.containers import intel, intel_cpu
from kabi.scan.content import InMemory
from kabi.scan.kinds import Context, Table
from kabi.scan.node import FoundImage, Item, Label, Node, Setting
from kabi.scan.place import Place

if TYPE_CHECKING:
    from kabi.model.sizes import Footprint


def payload(data: memoryview, place: Place, label: Label, arch: str | None = None) -> Node:
    """The node of a container's entry. `arch` is the target that the container states."""
    return Node(place, Setting.PAYLOAD, InMemory(data), len(data), label.inner(label.unit, arch or None))


def with_footprint(node: Node, footprint: "Footprint | None") -> Node:
    """The payload, with what its container knows of its bytes."""
    return node._replace(label=node.label._replace(footprint=footprint)) if footprint else node


def described(format: ImageFormat, arch: str | None, place: Place, label: Label) -> Image:
    """An image, with what its surroundings say about it."""
    image = Image(format, arch, place.where, label.unit, label.relocatable, awaits_link=bool(label.relocatable))
    image.loads_as_is = label.relocatable is False
    image.is_sycl = label.is_sycl
    image.excludes_relatives = label.excludes_relatives
    image.position = place.position
    return image


def check_apart(payloads: Iterable[memoryview], size: int, table: Table) -> None:
    """Raises if entries share an inner container, which would multiply the work at every level."""
    if sum(len(each) for each in payloads if table.container_at(each)) > size:
        raise Damaged("the containers inside this one overlap")


def image(node: Node, context: Context) -> Iterator[Item]:
    data = node.content.whole()
    format = images.identify(data)
    assert format
    described_image = described(format, node.label.arch, node.place, node.label)
    if context.question.sizes:
        from kabi.scan import footprints

        described_image.footprint = footprints.of_payload(len(data), node.label)
    found = FoundImage(node.place, described_image, lambda: data, len(data), properties=node.label.properties)
    if format == "host-elf":
        file = Elf(data)
        if intel.is_for_gpu(file):
            yield from intel.images(file, node.place, node.label._replace(footprint=None))
            return
        if intel_cpu.is_for_cpu_runtime(file):
            found = intel_cpu.with_reader(found, file)
        # OpenMP also offloads to processors that kabi has no name for, and their images are read like any host's.
        if file.processor is None and not contains(data, b"__omp_offloading_"):
            raise Unsupported(f"the image is for ELF machine {file.machine}, which kabi does not know")
    yield found


def inner_containers(node: Node, _: Context) -> Iterator[Item]:
    yield Node(node.place.inside("image"), Setting.SEQUENCE, node.content, node.size, node.label)


def is_compressed(data: memoryview) -> bool:
    return starts_with(data, compression.ZSTD_MAGIC)


def frames(node: Node, context: Context) -> Iterator[Item]:
    """zstd frames, one after another."""
    data = node.content.whole()
    offset = 0
    while offset < len(data):
        frame, _head = compression.zstd_frame(data[offset:], 1)
        place = node.place.after(offset).inside("decompressed").after(0)
        plain = compression.whole_frame(frame)
        label = node.label
        if context.question.sizes:
            from kabi.scan import footprints

            label = label._replace(packing=footprints.packing_of(label).around(len(frame), len(plain)))
        yield payload(plain, place, label, node.label.arch)
        offset = skip_zeros(data, offset + len(frame))


def unknown(node: Node, _: Context) -> list[Item]:
    if intel.has_patch_tokens(node.content.head()):
        raise Unsupported(intel.PATCH_TOKENS)
    raise Unsupported(f"the image's format is unknown; it starts with the bytes {node.content.head()[:4].hex(' ')}")
