"""Where LLVM's OpenMP keeps device images."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from kabi.formats import elf, offload_binary
from kabi.formats.cursor import at, find_all, skip_zeros, take, text
from kabi.formats.elf import Elf
from kabi.model.errors import KabiError, located, nested

SECTION = ".llvm.offloading"
BUNDLE_PREFIX = "__CLANG_OFFLOAD_BUNDLE__"
_TEXT_PART = re.compile(rb"; __CLANG_OFFLOAD_BUNDLE____START__ (\S+)(.*?)\n; __CLANG_OFFLOAD_BUNDLE____END__", re.S)


@dataclass(frozen=True)
class Payload:
    data: memoryview
    where: str | None
    arch: str | None = None
    # Whether it belongs to the same container as the payload before it.
    continues: bool = False


def in_containers(data: memoryview, where: str | None) -> Iterator[Payload]:
    """OffloadBinary containers, laid end to end."""
    offset = skip_zeros(data, 0)
    while offset < len(data):
        with located(nested(where, f"container at {offset:#x}")):
            size = offload_binary.size(data[offset:])
            members = offload_binary.members(data[offset : offset + size])
        for index, member in enumerate(members):
            arch = member.strings.get("arch")
            place = nested(where, at(offset + member.offset))
            yield Payload(member.payload, place, arch if arch != "generic" else None, continues=index > 0)
        offset = skip_zeros(data, offset + size)


def in_text_bundle(data: memoryview) -> list[tuple[str, Payload]]:
    """clang 14 writes the IR of the host and of each device into one file, between comments."""
    return [
        (text(part[1]), Payload(data[part.end(1) : part.end(2)], at(part.start())))
        for part in _TEXT_PART.finditer(data)
    ]


def in_data(data: memoryview, where: str | None) -> Iterator[Payload]:
    """clang 14 links its images into `.rodata`, where stripping leaves them without a name."""
    end = 0
    for offset in find_all(data, elf.MAGIC):
        if offset >= end:
            try:
                image = Elf(data[offset:])
                payload = take(data, offset, image.size, "an image")
            except KabiError:
                continue
            if image.sections and any(True for _ in find_all(payload, b"__omp_offloading_")):
                end = offset + len(payload)
                yield Payload(payload, nested(where, at(offset)))
