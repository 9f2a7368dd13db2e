"""ELF files for Intel's GPUs: machine code, and the wrapper that a linker puts around OpenMP's SPIR-V."""

from collections.abc import Iterator

from kabi.formats import elf
from kabi.formats.elf import Elf
from kabi.formats.spirv import is_spirv
from kabi.model.errors import Damaged, Unsupported
from kabi.scan.content import InMemory
from kabi.scan.node import Item, Label, Node, Setting
from kabi.scan.place import Place

_WRAPPED_PREFIX = "__openmp_offload_spirv_"
# Older releases of Intel's tools leave e_machine 0. These sections show what such a file is.
_NO_MACHINE = 0
_OWN_SECTIONS = (_WRAPPED_PREFIX, ".ze_info", "Intel(R) OpenCL Device Binary")
_MACHINE_CODE = "this is machine code for an Intel GPU, which kabi does not read"


def is_for_gpu(file: Elf) -> bool:
    if file.machine == _NO_MACHINE:
        return any(name.startswith(_OWN_SECTIONS) for name in file.names)
    return file.machine == elf.EM_INTELGT


def images(file: Elf, place: Place, label: Label) -> Iterator[Item]:
    """The SPIR-V modules of a wrapper, and a problem for any machine code."""
    named = zip(file.names, file.sections, strict=True)
    wrapped = [(name, file.contents(section)) for name, section in named if name.startswith(_WRAPPED_PREFIX)]
    if sum(len(contents) for _, contents in wrapped) > len(file.data):
        raise Damaged("the images inside this ELF file overlap")
    if not wrapped:
        yield place.problem(Unsupported(_MACHINE_CODE))
    for name, contents in wrapped:
        here = place.section(name)
        if is_spirv(contents):
            yield Node(here, Setting.PAYLOAD, InMemory(contents), len(contents), label)
        else:
            yield here.problem(Unsupported(_MACHINE_CODE))
