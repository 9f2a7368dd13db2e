"""Machine code for an Intel GPU, whose `.ze_info` describes each kernel."""

from collections.abc import Callable, Iterator
from functools import cache
from math import ceil
from typing import TypeVar

from kabi.abi.vendors import intel_gpus
from kabi.formats import ze_info, zebin
from kabi.formats.cursor import at
from kabi.formats.elf import Elf
from kabi.formats.ze_info import Record, ZeInfo
from kabi.images import spirv, zebin_arguments
from kabi.images.names import readable_name
from kabi.images.zebin_arguments import Signature
from kabi.model.binary import Image, Kernel, Resources
from kabi.model.errors import Damaged, KabiError, Problem, Unsupported, collected, nested
from kabi.model.wording import counted

_Read = TypeVar("_Read")
_MAJOR_VERSION = "1."
# It has an entry like a kernel's, but only holds the functions that kernels call.
_NO_KERNEL = "Intel_Symbol_Table_Void_Program"
# Why the compiler left a kernel without code, for a GPU that has no doubles.
_LACKS_FP64 = "uses-fp64-math"
_AXES = 3
_MOST_PROBLEMS = 10


def read(data: memoryview, image: Image, problems: list[Problem]) -> None:
    file = Elf(data)
    image.relocatable = False
    with collected(problems):
        if ip_version := zebin.ip_version(file):
            image.arch = intel_gpus.arch_of(ip_version)
    info = _info_of(file)
    image.isa_version = info.version
    faults: list[Problem] = []
    signatures = _Signatures(file, info, faults)
    described = list(_read_entries(info, "kernels", lambda entry: _kernel(entry, signatures), faults))
    kernels = described + _undescribed(file, described, faults)
    image.kernels = [kernel for kernel in kernels if kernel.symbol != _NO_KERNEL]
    problems += faults[:_MOST_PROBLEMS]
    if unlisted := faults[_MOST_PROBLEMS:]:
        problems.append(Damaged(f"{len(unlisted):,} more of its entries cannot be read").at(zebin.INFO_SECTION))


def _info_of(file: Elf) -> ZeInfo:
    sections = file.named(zebin.INFO_SECTION)
    if not sections:
        raise Unsupported(f"this code for an Intel GPU has no {zebin.INFO_SECTION}, so its kernels are unknown")
    info = ZeInfo(file.contents(sections[0]))
    if info.version and not info.version.startswith(_MAJOR_VERSION):
        raise Unsupported(f"its version is {info.version}, and kabi reads 1.x", zebin.INFO_SECTION)
    if not info.version and "kernels" not in info:
        raise Damaged("it has neither a version nor kernels", zebin.INFO_SECTION)
    return info


def _read_entries(info: ZeInfo, key: str, read: Callable[[Record], _Read], faults: list[Problem]) -> Iterator[_Read]:
    """What is read from each sound entry of a list."""
    for offset, entry in info.entries(key):
        try:
            yield read(ze_info.parse(entry))
        except KabiError as error:
            faults.append(error.at(nested(zebin.INFO_SECTION, at(offset))))


class _Signatures:
    """Each kernel's parameters as its source declares them."""

    def __init__(self, file: Elf, info: ZeInfo, faults: list[Problem]) -> None:
        self._listed = dict(_read_entries(info, "kernels_misc_info", zebin_arguments.named_signature, faults))
        self.are_complete = not faults
        self._compiled_from = cache(lambda: _signatures_in_spirv(file))

    def of(self, symbol: str, *, has_arguments: bool) -> Signature | None:
        if symbol in self._listed:
            return self._listed[symbol]
        # The compiler lists none for a kernel without parameters, and none at all for ESIMD.
        if self._listed and self.are_complete and not has_arguments:
            return None
        return self._compiled_from().get(symbol)


def _signatures_in_spirv(file: Elf) -> dict[str, Signature | None]:
    source = Image("spirv", None)
    # No driver needs this copy to run the code, so a fault in it is no problem. It only leaves sizes unknown.
    with collected([]):
        if module := zebin.source(file):
            spirv.read(module, source, [])
    return {kernel.symbol: kernel.params for kernel in source.kernels or ()}


def _kernel(entry: Record, signatures: _Signatures) -> Kernel:
    symbol = entry.word("name")
    environment = entry.record("execution_env")
    attributes = entry.record("user_attributes")
    payload = zebin_arguments.Payload(entry.records("payload_arguments"))
    signature = signatures.of(symbol, has_arguments=payload.has_arguments)
    is_known = signature is not None or signatures.are_complete
    group = _group(environment, "required_work_group_size") or _group(attributes, "reqd_work_group_size")
    sub_group = environment.number("required_sub_group_size", 0) or attributes.number("intel_reqd_sub_group_size", 0)
    return Kernel(
        symbol,
        readable_name(symbol),
        payload.params(signature) if is_known else None,
        payload.hidden,
        # A caller sets the arguments by index, never as one buffer.
        buffer_size=None,
        required_threads=group,
        required_sub_group=sub_group or None,
        resources=_resources(environment, entry.records("per_thread_memory_buffers")),
        aspects=("fp64",) if attributes.word("invalid_kernel", "") == _LACKS_FP64 else None,
    )


def _group(record: Record, key: str) -> tuple[int, int, int] | None:
    extents = record.numbers(key)
    if not any(extents):
        return None
    if len(extents) != _AXES:
        raise Damaged(f"{key} has {counted(len(extents), 'number')}, not {_AXES}")
    x, y, z = (extent or 1 for extent in extents)
    return x, y, z


def _resources(environment: Record, buffers: list[Record]) -> Resources:
    simd = environment.number("simd_size")
    if not simd:
        raise Damaged("simd_size is 0")
    # With calls on a stack, the sizes are only what the compiler sets aside in the hope that it is enough.
    is_unbounded = environment.flag("has_stack_calls")
    return Resources(
        registers=environment.optional_number("grf_count"),
        shared=environment.number("slm_size", 0),
        stack=None if is_unbounded else ceil(_memory_of_a_sub_group(environment, buffers, simd) / simd),
        simd=simd,
    )


def _memory_of_a_sub_group(environment: Record, buffers: list[Record], simd: int) -> int:
    """The private and spilled bytes of a hardware thread. Older compilers state only the buffers, rounded up."""
    if stated := environment.number("private_size", 0) + environment.number("spill_size", 0):
        return stated
    return sum(buffer.number("size") * (simd if buffer.flag("is_simt_thread") else 1) for buffer in buffers)


def _undescribed(file: Elf, described: list[Kernel], faults: list[Problem]) -> list[Kernel]:
    """The kernels that have code and no sound entry. Only their names are known."""
    known = {_NO_KERNEL, *(kernel.symbol for kernel in described)}
    symbols = [symbol for symbol in zebin.code_names(file) if symbol not in known]
    if symbols and not faults:
        faults.append(Damaged(f"it has no entry for the kernel {symbols[0]}").at(zebin.INFO_SECTION))
    unknown = frozenset({"resources"})
    return [Kernel(symbol, readable_name(symbol), None, None, None, unknown=unknown) for symbol in symbols]
