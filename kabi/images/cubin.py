"""NVIDIA cubins, whose `.nv.info` sections give each parameter's place."""

from functools import lru_cache

from kabi.formats import elf
from kabi.formats.cursor import text
from kabi.formats.elf import Elf
from kabi.images import cubin_records
from kabi.images.cubin_resources import Usage, UsageTable, resources_of
from kabi.images.kernels import KERNELS_CACHED, elf_symbol_size, is_openmp, new_kernel, with_dyn_ptr, with_resources
from kabi.model.binary import Image, Kernel
from kabi.model.errors import Damaged, Problem, Unsupported

_SHT_CUDA_INFO = 0x70000000
_SHT_CUDA_COMPAT = 0x70000086
# The sh_info of the `.nv.info` section that describes the whole module.
_WHOLE_MODULE = 0
# The bit of st_other that marks a kernel.
_STO_ENTRY = 0x10

# From this EI_ABIVERSION on, e_flags is laid out anew, and the toolkit is in a note instead of e_version.
_NEW_ABI = 8
_SM_MASK = 0xFF
_NEW_SM_SHIFT = 8
_OLD_ARCH_SPECIFIC = 0x800
_NEW_ARCH_SPECIFIC = 0x8

# The owner and type of the note, and the place in it of the toolkit's number: 124 is 12.4.
_TOOLKIT_NOTE = (b"NVIDIA Corp", 1000)
_TOOLKIT_FIELD = slice(4, 8)
_PLAUSIBLE_TOOLKITS = range(11, 1000)


def read(data: memoryview, image: Image, problems: list[Problem]) -> None:
    file = Elf(data)
    arch = _arch(file, image.arch)
    image.toolkit = _toolkit(file)
    image.arch = arch
    image.relocatable = file.type == elf.ET_REL
    image.kernels, image.local_kernels = _kernels(file)


def _kernels(file: Elf) -> tuple[list[Kernel], tuple[str, ...]]:
    """Every kernel, and the symbols of those that are local."""
    tables = file.of_type(elf.SHT_SYMTAB)
    if not tables:
        raise Unsupported("the cubin has no symbol table, without which kabi cannot find its kernels")
    # An info section's sh_info is the section of the code that it describes.
    info_sections = file.contents_by_info(_SHT_CUDA_INFO)
    names = bytes(file.strings(tables[0]))
    usage = UsageTable(file, _sm(file), info_sections.get(_WHOLE_MODULE, memoryview(b"")))
    kernels = []
    local = []
    for index, (name_start, info, _, code_section, _, _) in file.marked_symbol_rows(tables[0], _STO_ENTRY):
        if elf.symbol_type(info) != elf.STT_FUNC or code_section == elf.SHN_UNDEF:
            continue
        name_end = names.find(b"\0", name_start)
        if name_end < 0 or code_section not in info_sections:
            raise Damaged(f"the kernel in section {code_section} has no name, or no .nv.info section")
        records = cubin_records.launch_records(info_sections[code_section])
        kernel = _kernel(names[name_start:name_end], records, usage.of(index, code_section))
        if is_openmp(kernel):
            kernel = with_dyn_ptr(kernel, elf_symbol_size(file))
        kernels.append(kernel)
        if elf.symbol_binding(info) == elf.STB_LOCAL:
            local.append(kernel.symbol)
    return kernels, tuple(local)


@lru_cache(maxsize=KERNELS_CACHED)
def _kernel(symbol: bytes, launch_records: bytes, usage: Usage) -> Kernel:
    return with_resources(_declared_kernel(symbol, launch_records), resources_of(usage))


@lru_cache(maxsize=KERNELS_CACHED)
def _declared_kernel(symbol: bytes, launch_records: bytes) -> Kernel:
    """All but the resources. They differ from target to target, while the rest is worked out once."""
    params, max_threads, required_threads, cluster = cubin_records.layout(launch_records)
    return new_kernel(text(symbol), params, max_threads=max_threads, required_threads=required_threads, cluster=cluster)


def _sm(file: Elf) -> int:
    shift = _NEW_SM_SHIFT if file.abi_version >= _NEW_ABI else 0
    return (file.flags >> shift) & _SM_MASK


def _arch(file: Elf, stated: str | None) -> str:
    """The cubin's target. Only its container can state the suffix f, but a tile cubin's leaves out the suffix a."""
    processor = f"sm_{_sm(file)}"
    if stated and stated not in (processor, f"{processor}f"):
        return stated
    if _is_arch_specific(file):
        return f"{processor}a"
    return stated or processor


def _is_arch_specific(file: Elf) -> bool:
    if file.abi_version < _NEW_ABI:
        return bool(file.flags & _OLD_ARCH_SPECIFIC)
    if file.flags & _NEW_ARCH_SPECIFIC:
        return True
    # CUDA 13 says it in .nv.compat instead.
    sections = file.of_type(_SHT_CUDA_COMPAT)
    return any(cubin_records.says_arch_specific(bytes(file.contents(section))) for section in sections)


def _toolkit(file: Elf) -> str | None:
    """The CUDA release that built the cubin."""
    number = _noted_toolkit(file) if file.abi_version >= _NEW_ABI else file.version
    if number not in _PLAUSIBLE_TOOLKITS:
        return None
    major, minor = divmod(number, 10)
    return f"{major}.{minor}"


def _noted_toolkit(file: Elf) -> int:
    """The number in the toolkit's note, or 0 without one."""
    for owner, kind, note in file.notes():
        if (owner, kind) == _TOOLKIT_NOTE and len(note) >= _TOOLKIT_FIELD.stop:
            return int.from_bytes(note[_TOOLKIT_FIELD], "little")
    return 0
