"""ocloc's archive: a zebin for each of several GPUs, and SPIR-V that the driver compiles for any other."""

from collections.abc import Iterator

from kabi.abi.vendors import intel_gpus
from kabi.formats import elf, ocloc, zebin
from kabi.formats.cursor import starts_with
from kabi.formats.elf import Elf
from kabi.formats.spirv import is_spirv
from kabi.model.errors import Damaged, KabiError, Unsupported
from kabi.scan.containers import payload
from kabi.scan.content import InMemory
from kabi.scan.kinds import Container, Context, without_offset
from kabi.scan.node import FoundImage, Item, Label, Node, Setting
from kabi.scan.place import Place

ARCHIVE = Container(ocloc.MAGIC, ocloc.size, {})


def is_archive(data: memoryview) -> bool:
    return starts_with(data, ocloc.MAGIC)


def members(node: Node, context: Context) -> Iterator[Item]:
    data = node.content.whole()
    with without_offset():
        found = list(ocloc.members(data))
    weighed = {}
    if context.question.sizes:
        from kabi.scan import footprints

        weighed = footprints.of_ocloc(data, found, node.label, context.question.picks)
    for member in found:
        place = node.place.after(member.offset)
        label = node.label._replace(footprint=weighed.get(member.offset))
        try:
            with without_offset():
                yield from _images(member, member.contents(data), place, label, context)
        except KabiError as error:
            yield place.problem(error)
        if member.is_before_damage:
            yield place.after(member.size).problem(Damaged("a member's header is damaged"))
    if found[-1].is_filler and found[-1].offset + found[-1].size <= len(data):
        yield node.place.problem(Damaged("truncated or damaged: the archive ends in a filler, with no member after it"))


def _images(member: ocloc.Member, data: memoryview, place: Place, label: Label, context: Context) -> Iterator[Item]:
    if member.name == ocloc.GENERIC_IR:
        # It is no image to list, but it decides which GPUs are served.
        if context.question.code_for or context.question.generic_ir:
            yield from _generic_ir(data, place, label, context)
    elif not member.is_filler:
        inner = label.inner(label.unit, intel_gpus.processor_named(member.target))
        # The driver looks for a member with the GPU's own IP version, or with its family's name.
        inner = inner._replace(excludes_relatives=member.target not in intel_gpus.FAMILY_TARGETS)
        inner = inner._replace(footprint=label.footprint)
        yield Node(place, Setting.PAYLOAD, InMemory(data), len(data), inner)


def _generic_ir(data: memoryview, place: Place, label: Label, context: Context) -> Iterator[Item]:
    module = zebin.source(Elf(data)) if starts_with(data, elf.MAGIC) else data
    if module is None or not is_spirv(module):
        raise Unsupported(f"{ocloc.GENERIC_IR} holds no SPIR-V, so kabi cannot tell which other GPUs it serves")
    node = payload.with_footprint(payload.payload(module, place, label), label.footprint)
    for item in payload.image(node, context):
        if isinstance(item, FoundImage):
            item.image.is_generic_ir = True
        yield item
