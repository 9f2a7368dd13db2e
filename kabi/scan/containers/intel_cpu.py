"""SYCL and OpenCL kernels that were compiled for Intel's CPU runtime, as by -fsycl-targets=spir64_x86_64."""

from functools import partial

from kabi.formats import ir
from kabi.formats.elf import Elf
from kabi.model.binary import Image
from kabi.model.errors import Problem, Unsupported
from kabi.scan.node import FoundImage

# The machine code takes its arguments in the runtime's own form. The bitcode that it was made from has the kernels'.
_BITCODE = ".ocl.ir"
_OBJECT = ".ocl.obj"


def is_for_cpu_runtime(file: Elf) -> bool:
    return bool(file.named(_OBJECT))


def with_reader(found: FoundImage, file: Elf) -> FoundImage:
    found.image.arch = file.processor
    return found._replace(read=partial(_read, file))


def _read(file: Elf, image: Image, _: list[Problem]) -> None:
    from kabi.images import llvm_ir

    stored = [file.contents(section) for section in file.named(_BITCODE)]
    if not stored or not ir.is_bitcode(stored[0]):
        raise Unsupported("this image for Intel's CPU runtime has no bitcode, from which kabi would read its kernels")
    source = Image("llvm-ir", None)
    llvm_ir.read_module(ir.read(stored[0]), source)
    image.kernels = source.kernels
