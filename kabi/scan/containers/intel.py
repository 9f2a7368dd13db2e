"""ELF files for Intel's GPUs other than zebins: a linker's wrapper around OpenMP's images, and the older format."""

from collections.abc import Iterator

from kabi.formats import elf, ocloc, zebin
from kabi.formats.cursor import starts_with
from kabi.formats.elf import Elf
from kabi.formats.spirv import is_spirv
from kabi.model.errors import Damaged, Unsupported
from kabi.scan.content import InMemory
from kabi.scan.node import Item, Label, Node, Setting
from kabi.scan.place import Place

PATCH_TOKENS = (
    "this is code for an Intel GPU in the old patch-token format, which kabi does not read; "
    "build it with ocloc --format zebin"
)
# "INTC" as a little-endian number, and then a version, whose upper half is zero.
_PATCH_TOKEN_MAGIC = b"CTNI"
_UPPER_VERSION_OFFSET = 6
# These show what a file without a machine is.
_OWN_SECTIONS = (zebin.WRAPPED_PREFIX, zebin.INFO_SECTION, "Intel(R) OpenCL Device Binary")
_UNKNOWN_IMAGE = "this is code for an Intel GPU, in a form that kabi does not read"


def has_patch_tokens(data: memoryview) -> bool:
    return starts_with(data, _PATCH_TOKEN_MAGIC) and starts_with(data, b"\0\0", _UPPER_VERSION_OFFSET)


def is_for_gpu(file: Elf) -> bool:
    if file.machine == zebin.NO_MACHINE:
        return any(name.startswith(_OWN_SECTIONS) for name in file.names)
    return file.machine == elf.EM_INTELGT or zebin.is_zebin(file.data)


def images(file: Elf, place: Place, label: Label) -> Iterator[Item]:
    """The images of a wrapper, and a problem for any other code."""
    if zebin.is_zebin(file.data):
        # A member of a package is recognised by its head, which need not show this.
        yield _payload(file.data, place, label)
        return
    named = zip(file.names, file.sections, strict=True)
    wrapped = [(name, file.contents(section)) for name, section in named if name.startswith(zebin.WRAPPED_PREFIX)]
    if sum(len(contents) for _, contents in wrapped) > len(file.data):
        raise Damaged("the images inside this ELF file overlap")
    if not wrapped:
        yield place.problem(Unsupported(PATCH_TOKENS))
    for name, contents in wrapped:
        here = place.section(name)
        if is_spirv(contents) or zebin.is_zebin(contents) or starts_with(contents, ocloc.MAGIC):
            yield _payload(contents, here, label)
        else:
            yield here.problem(Unsupported(_UNKNOWN_IMAGE))


def _payload(data: memoryview, place: Place, label: Label) -> Node:
    return Node(place, Setting.PAYLOAD, InMemory(data), len(data), label)
