"""Binaries, the device images inside them, and their kernels."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field, fields, make_dataclass
from enum import Enum, auto
from operator import attrgetter
from typing import TYPE_CHECKING, Annotated, Literal, NamedTuple, cast

from kabi.model.captures import Side
from kabi.model.codec import OPTIONAL, OPTIONAL_OR_UNKNOWN, PRIVATE
from kabi.model.errors import Problem
from kabi.model.launch import Launch
from kabi.model.registered import Position, Registered

if TYPE_CHECKING:
    from kabi.model.run import Run
    from kabi.model.sizes import Footprint

DynPtr = Literal["first", "last", "none"]
Role = Literal["calls", "declares", "defines"]
ValueKind = Literal["pointer", "signed", "unsigned", "integer", "float"]
ImageFormat = Literal["cubin", "ptx", "lto-ir", "amdgpu-elf", "intel-elf", "spirv", "llvm-ir", "host-elf", "tile-ir"]
# What nvcc --enable-tile emits for a file without tile kernels. Nothing launches it.
FILLER_KERNEL = "__$dummy_kernel"


@dataclass(slots=True, frozen=True)
class Param:
    """One explicit parameter of a kernel."""

    offset: int | None
    size: int | None
    type: str | None = field(default=None, metadata=OPTIONAL)
    name: str | None = field(default=None, metadata=OPTIONAL)
    alignment: int | None = field(default=None, metadata=PRIVATE, repr=False)

    def __reduce__(self) -> tuple[object, tuple[object, ...]]:
        # Workers send many, and a frozen dataclass's own pickling looks up its fields each time.
        return Param, _values_of_param(self)


_values_of_param = attrgetter(*(each.name for each in fields(Param)))


@dataclass(slots=True, frozen=True)
class Hidden:
    """An argument that the GPU's runtime appends."""

    kind: str
    offset: int | None
    size: int


@dataclass(slots=True, frozen=True)
class Resources:
    """What compiled code takes: registers and stack bytes for each thread, and static shared bytes for each block."""

    registers: int | None
    shared: int | None
    # None also where the file calls it unbounded.
    stack: int | None
    scalar_registers: int | None = field(default=None, metadata=OPTIONAL)
    # The width of the sub-group that Intel's compiler chose.
    simd: int | None = field(default=None, metadata=OPTIONAL)


@dataclass(slots=True, frozen=True)
class Kernel:
    """One kernel of one image. None is a fact that the image does not establish."""

    symbol: str
    name: str
    params: tuple[Param, ...] | None
    hidden: tuple[Hidden, ...] | None
    buffer_size: int | None
    struct_size: int | None = None
    max_threads: int | None = field(default=None, metadata=OPTIONAL)
    required_threads: tuple[int, int, int] | None = field(default=None, metadata=OPTIONAL)
    segment_size: int | None = field(default=None, metadata=OPTIONAL)
    dyn_ptr: DynPtr | None = field(default=None, metadata=OPTIONAL_OR_UNKNOWN)
    slots: int | None = field(default=None, metadata=OPTIONAL_OR_UNKNOWN)
    # The optional fields that apply to the kernel, but whose value is not known.
    unknown: frozenset[str] = field(default=frozenset(), metadata=PRIVATE, repr=False)
    cluster: tuple[int, int, int] | None = field(default=None, metadata=OPTIONAL)
    resources: Resources | None = field(default=None, metadata=OPTIONAL_OR_UNKNOWN)
    # The most registers that code which is compiled later lets a thread take.
    max_registers: int | None = field(default=None, metadata=PRIVATE, repr=False)
    # The indices of the source's arguments that the compiler removed, where it records them.
    dropped: tuple[int, ...] | None = field(default=None, metadata=OPTIONAL)
    required_sub_group: int | None = field(default=None, metadata=OPTIONAL)
    # What it needs of a device, as SYCL names it: fp64, fp16, atomic64.
    aspects: tuple[str, ...] | None = field(default=None, metadata=OPTIONAL)

    @property
    def takes_one_pointer(self) -> bool:
        """Whether this is a host kernel that finds its values behind its only parameter."""
        return self.slots is not None or "slots" in self.unknown

    @property
    def value_count(self) -> int | None:
        """How many values the kernel takes, dyn_ptr included."""
        if self.takes_one_pointer or self.params is None:
            return self.slots
        return len(self.params)

    def __reduce__(self) -> tuple[object, tuple[object, ...]]:
        # As for Param: resources make most targets' copies distinct.
        return _unpickled_kernel, values_of_kernel(self)


values_of_kernel = attrgetter(*(each.name for each in fields(Kernel)))
# Kernel's slots without its freezing, which costs a call for each field.
_DRAFT_FIELDS = [(each.name, each.type, field(default=each.default)) for each in fields(Kernel)]
DraftKernel = make_dataclass("DraftKernel", _DRAFT_FIELDS, slots=True, eq=False, repr=False)


def _unpickled_kernel(*values: object) -> Kernel:
    draft = DraftKernel(*values)
    draft.__class__ = Kernel
    return cast(Kernel, draft)


@dataclass(slots=True, frozen=True)
class RuntimeFunction:
    """A static loop entry point or acc_on_device, which IR `calls`, `declares` or `defines` with these types."""

    name: str
    role: Annotated[str, Role]
    parameters: tuple[str | None, ...]
    generation: str | None = field(default=None, metadata=OPTIONAL_OR_UNKNOWN)
    argument_bits: int | None = field(default=None, metadata=OPTIONAL_OR_UNKNOWN)
    note: str | None = field(default=None, metadata=OPTIONAL)
    unknown: frozenset[str] = field(default=frozenset(), metadata=PRIVATE, repr=False)


class DebugType(NamedTuple):
    """A struct, with the offset and size of each field."""

    name: str
    size: int
    fields: dict[str, tuple[int, int | None]]
    # False for a lambda, whose name only says where it stands.
    is_named: bool = True


class DebugParam(NamedTuple):
    """A parameter's name, and the kind of value that it holds or, for a struct, that each field holds."""

    name: str | None
    kind: ValueKind | None
    field_kinds: dict[str, ValueKind]


class HostType(NamedTuple):
    """A type that is passed by value, as one unit of the host's DWARF describes it."""

    name: str
    size: int
    kind: Literal["struct", "scalar", "pointer"] = "struct"
    # The offset of each field that is no bit-field.
    offsets: tuple[tuple[str, int], ...] = ()
    # DWARF does not say that a struct is packed, so the true alignment may be lower, unless the source states it.
    alignment: int | None = None
    states_alignment: bool = False


class HostTypes(NamedTuple):
    """Every distinct description in a host's DWARF, each with the source file of a unit that gives it."""

    # By symbol, the parameters of each definition and declaration.
    signatures: dict[str, dict[tuple[HostType | None, ...], str | None]]
    named: dict[str, dict[HostType, str | None]]
    # Why some or all of it could not be read.
    unread: str | None = None


class DebugInfo(NamedTuple):
    """For each function, the struct that each parameter is, if it is one."""

    functions: dict[str, tuple[DebugType | None, ...]]
    # Why some or all of it could not be read.
    unread: str | None = None
    # The parameters of each function. Only `diff` reads them.
    signatures: dict[str, tuple[DebugParam, ...]] | None = None


class CodeFacts(NamedTuple):
    """What an image's code needs from elsewhere, and which of its kernels only trap."""

    # The symbols that it uses and does not define.
    undefined: tuple[str, ...] = ()
    # Those that it offers to a link, if it can be linked.
    defined: frozenset[str] = frozenset()
    # None if its instructions could not be searched.
    stubs: frozenset[str] | None = None
    # The undefined variables for which, short of a link, it gets storage of its own.
    made_private: frozenset[str] = frozenset()


@dataclass(slots=True)
class Image:
    """Device code for one target."""

    format: ImageFormat
    arch: str | None
    where: str | None = None
    unit: int = 0
    relocatable: bool | None = None
    isa_version: str | None = None
    toolkit: str | None = None
    kernels: list[Kernel] | None = None
    debug: DebugInfo | None = field(default=None, metadata=PRIVATE, repr=False)
    runtime_functions: list[RuntimeFunction] | None = field(default=None, metadata=OPTIONAL)
    # Whether it lies in a section that is only input to a device link, and that no driver loads.
    awaits_link: bool = field(default=False, metadata=PRIVATE, repr=False)
    # Whether it is an object's unlinked code, kept beside the code that was linked from it.
    is_spare: bool = field(default=False, metadata=PRIVATE, repr=False)
    # Equal for images that are alike. Only `diff` takes it, and only of an image with DWARF.
    fingerprint: bytes | None = field(default=None, metadata=PRIVATE, repr=False)
    # Whether a fatbin holds it compressed with zstd, which older drivers cannot undo.
    is_zstd_entry: bool = field(default=False, metadata=PRIVATE, repr=False)
    # Whether it lies in a section whose images the host hands to the driver as they are.
    loads_as_is: bool = field(default=False, metadata=PRIVATE, repr=False)
    # Only `check --gpu` reads it, and only of an image that fits one of the GPUs.
    code: CodeFacts | None = field(default=None, metadata=PRIVATE, repr=False)
    # The kernels that a cubin marks as local. nvcc mangles a static kernel like any other.
    local_kernels: tuple[str, ...] = field(default=(), metadata=PRIVATE, repr=False)
    # Where it, or the compressed container around it, lies in a host file.
    position: Position | None = field(default=None, metadata=PRIVATE, repr=False)
    # Whether a SYCL runtime loads it, which holds each kernel's needs against the device as it is submitted.
    is_sycl: bool = field(default=False, metadata=PRIVATE, repr=False)
    # Whether it is the SPIR-V that an archive of ocloc's keeps for any other GPU. `inspect` lists no such image.
    is_generic_ir: bool = field(default=False, metadata=PRIVATE, repr=False)
    # Whether it is filed under one GPU's name, so that a relative which could run it is never handed it.
    excludes_relatives: bool = field(default=False, metadata=PRIVATE, repr=False)
    # Only `check` reads it, and only of OpenMP's code.
    side: Side | None = field(default=None, metadata=PRIVATE, repr=False)
    # Only `size` takes it.
    footprint: "Footprint | None" = field(default=None, metadata=PRIVATE, repr=False)


@dataclass(slots=True, frozen=True)
class Entry:
    """A row of the table through which a program registers its kernels and variables."""

    name: str | None
    kind: str
    size: int
    section: str
    record_size: int = field(default=0, metadata=PRIVATE, repr=False)
    requires_unified_memory: bool = field(default=False, metadata=PRIVATE, repr=False)


class Registration(NamedTuple):
    """The sections whose entries a program registers, and whether an image's start is that of its container."""

    sections: frozenset[str]
    points_at_container: bool | None


class HostSymbol(NamedTuple):
    """How a host file defines a name, which for a kernel is that of its stub or its handle."""

    # Several definitions of one name are each local to a source file.
    definitions: int
    # Whether a static link sees it. In a linked file, whether it did so and the symbol still says it.
    is_global: bool
    is_weak: bool
    # Whether other libraries see it.
    is_exported: bool
    # Whether the file's own uses of it can be bound to another library's definition.
    is_preemptible: bool


class Linkage(NamedTuple):
    """The functions and variables that an ELF file defines."""

    symbols: dict[str, HostSymbol]
    is_object: bool


class Form(Enum):
    """What sort of input a `Binary` stands for. Its `kind` says that to people."""

    # Host code, which may hold device images. Also an input that could not be opened.
    HOST = auto()
    # A bare image, or a bare container of images.
    DEVICE = auto()
    # A directory or an archive in which nothing was found.
    COLLECTION = auto()
    ARGS_FILE = auto()


@dataclass(slots=True)
class Binary:
    """One file, or one member of an archive or a wheel."""

    path: str
    kind: str | None = None
    producers: list[str] | None = None
    images: list[Image] = field(default_factory=list)
    launches: list[Launch] = field(default_factory=list)
    entries: list[Entry] | None = None
    needed: list[str] | None = None
    deep: bool = False
    problems: list[Problem] = field(default_factory=list)
    # Of the host's own IR.
    runtime_functions: list[RuntimeFunction] | None = field(default=None, metadata=OPTIONAL)
    registration: Registration | None = field(default=None, metadata=PRIVATE, repr=False)
    debug: HostTypes | None = field(default=None, metadata=PRIVATE, repr=False)
    # The path of the static library that it is a member of.
    archive: str | None = field(default=None, metadata=PRIVATE, repr=False)
    rpath: str | None = field(default=None, metadata=PRIVATE, repr=False)
    runpath: str | None = field(default=None, metadata=PRIVATE, repr=False)
    form: Form = field(default=Form.HOST, metadata=PRIVATE, repr=False)
    # Whether the host code is for Windows, where some C types have other sizes.
    is_windows: bool = field(default=False, metadata=PRIVATE, repr=False)
    # The path of the innermost archive that it lies in, or else of the directory that was named.
    package: str | None = field(default=None, metadata=PRIVATE, repr=False)
    soname: str | None = field(default=None, metadata=PRIVATE, repr=False)
    # The processor of an ELF file's host code, as a triple names it.
    host_processor: str | None = field(default=None, metadata=PRIVATE, repr=False)
    # The names that the host registers or, short of those, the C++ symbols among its strings. For `check --gpu` only.
    spelled_symbols: frozenset[str] = field(default=frozenset(), metadata=PRIVATE, repr=False)
    # Only `check` reads it, and only of an ELF file with a section of device code.
    linkage: Linkage | None = field(default=None, metadata=PRIVATE, repr=False)
    # By unit and symbol, how many bytes of each argument the kernel's launch stub is seen to store.
    stored_sizes: dict[tuple[int, str], tuple[int, ...]] = field(default_factory=dict, metadata=PRIVATE, repr=False)
    # The CUDA or HIP kernels that the host registers. Only `check` reads them.
    registered: Registered | None = field(default=None, metadata=PRIVATE, repr=False)
    # What the host's own copies of its OpenMP regions capture. Only `check` reads it.
    side: Side | None = field(default=None, metadata=PRIVATE, repr=False)
    # Of an args file that is a trace with data calls. Its launches are the file's.
    run: "Run | None" = field(default=None, metadata=PRIVATE, repr=False)
    # The bytes that its images and their containers take, read or not. Only for `size` is that complete.
    device_bytes: int = field(default=0, metadata=PRIVATE, repr=False, compare=False)


@dataclass(slots=True)
class Inspection:
    """The result of `inspect`. `error` is set when one of several inputs could not be read at all."""

    files: list[Binary]
    error: Problem | None = field(default=None, metadata=OPTIONAL)

    @property
    def problems(self) -> list[Problem]:
        """The problems of every file."""
        return [problem for file in self.files for problem in file.problems]


_NVCC_PREFIXES = {"ptx": "compute_", "lto-ir": "lto_"}
_FOR_ANY_GPU = {"spirv": "SPIR-V", "tile-ir": "Tile IR"}


def target_name(image: Image) -> str:
    """The name of an image's target. PTX and LTO-IR are named as nvcc's options name them."""
    if image.format in _FOR_ANY_GPU:
        return _FOR_ANY_GPU[image.format]
    name = image.arch or "?"
    if image.format in _NVCC_PREFIXES:
        return name.replace("sm_", _NVCC_PREFIXES[image.format])
    return name


def sets_by_index(image: Image) -> bool:
    """Whether a caller sets the image's arguments one by one, and never packs them into a buffer."""
    if image.is_sycl and image.format in ("llvm-ir", "host-elf"):
        return True
    return image.format in ("spirv", "intel-elf")


def in_order(names: Iterable[str]) -> list[str]:
    """The distinct names, sorted with their numbers as numbers: sm_90 before sm_100."""
    return sorted(set(names), key=_with_padded_numbers)


def _with_padded_numbers(name: str) -> list[str]:
    parts = re.split(r"(\d+)", name)
    return [part.zfill(6) if part.isdigit() else part for part in parts]
