"""Small SYCL programs, with descriptors of any version and property sets of any content."""

import struct

from kabi.formats import compression, loaded, sycl
from kabi.formats.elf import EM_X86_64, ET_EXEC, PT_LOAD, Elf
from tests.support import DATA

SYCL = DATA / "sycl"
_BASE = 0x400000
_HEADERS_SIZE = 128
_NUMBER = 1
_BYTES = 2


def descriptors_of(data):
    memory = loaded.of_elf(Elf(memoryview(data)))
    return memory, sycl.descriptors(memory)


def _images_of(name):
    memory, found = descriptors_of((SYCL / name).read_bytes())
    return [bytes(memory.take(each.image_begin, each.image_end - each.image_begin, "an image")) for each in found]


# SPIR-V with one kernel each. The last three state their own work-group or sub-group size.
HALVES, BOX, SHEET, LANES = _images_of("needs-linked.o")


def byte_array(data, bits=None):
    return struct.pack("<Q", 8 * len(data) if bits is None else bits) + data


def program(*images, version=1, target="spir64", sets=None):
    """A program without section headers. Each image gets the property sets: by name, numbers or bytes by name."""
    body = bytearray(_HEADERS_SIZE)

    def stored(data):
        body.extend(bytes(-len(body) % 16))
        begin = _BASE + len(body)
        body.extend(data)
        return begin, begin + len(data)

    def string(text):
        return stored(text.encode() + b"\0")[0]

    def property_row(name, value):
        if isinstance(value, int):
            return struct.pack("<4Q", string(name), 0, _NUMBER, value)
        return struct.pack("<4Q", string(name), stored(value)[0], _BYTES, len(value))

    def set_row(name, properties):
        rows = b"".join(property_row(*each) for each in properties.items())
        return struct.pack("<3Q", string(name), *stored(rows))

    string("__sycl_register_lib")
    set_table = stored(b"".join(set_row(*each) for each in (sets or {}).items()))
    manifest = bytes(16 if version < 3 else 0)
    head = struct.pack("<HBB4xQ16x", version, 4, 0, string(target)) + manifest
    rows = [head + struct.pack("<2Q16x2Q", *stored(image), *set_table) for image in images]
    stored(struct.pack("<HH4xQ16x", 1, len(rows), stored(b"".join(rows))[0]))
    header = b"\x7fELF\2\1\1" + struct.pack("<9xHHI3QI6H", ET_EXEC, EM_X86_64, 1, 0, 64, 0, 0, 64, 56, 1, 0, 0, 0)
    segment = struct.pack("<II6Q", PT_LOAD, 4, 0, _BASE, _BASE, len(body), len(body), 16)
    body[: len(header + segment)] = header + segment
    return bytes(body)


def seeds():
    needs = {
        "aspects": byte_array(struct.pack("<2I", 5, 6)),
        "reqd_work_group_size_uint64_t": byte_array(struct.pack("<2Q", 16, 4)),
        "reqd_sub_group_size": 16,
    }
    sets = {"SYCL/device requirements": needs, "SYCL/kernel param opt": {"_ZTS6halves": byte_array(b"\5", 4)}}
    yield program(HALVES, BOX, sets=sets)
    yield program(compression.zstd().compress(HALVES), LANES, version=3, sets=sets)
    yield from (path.read_bytes() for path in sorted(SYCL.glob("*needs*")))
    yield (SYCL / "libplain-four-targets.so").read_bytes()
