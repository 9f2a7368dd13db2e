"""Which sections of a host file hold device code, or say that it lives elsewhere."""

import io
from collections.abc import Callable, Iterator
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from kabi.abi.vendors import intel_gpus
from kabi.formats import bundle
from kabi.formats.cursor import skip_zeros, take
from kabi.model.binary import Binary
from kabi.model.errors import Elsewhere, collected
from kabi.scan.containers.payload import payload
from kabi.scan.content import InMemory
from kabi.scan.kinds import Context
from kabi.scan.node import Item, Label, Node, Otherwise, Setting
from kabi.scan.place import Place

if TYPE_CHECKING:
    from kabi.formats.loaded import Loaded

# In an object, clang gives each entry of a bundle a section of its own.
BUNDLE_PREFIX = bundle.MAGIC.decode()
_SYCL_PREFIX = BUNDLE_PREFIX + "sycl-"
# What -fsycl-targets=intel_gpu_bmg_g21 puts before bmg_g21.
_ONE_INTEL_GPU = _SYCL_PREFIX + "spir64_gen-unknown-unknown-"
# Intel's compilers list their images here. In a Windows program no other section's name shows them.
INTEL_TABLE = ".tgtimg"
# SYCL images are aligned to 16 bytes.
_LONGEST_PADDING = 15
_KPACK_SECTIONS = (".rocm_kpack_ref", ".kpackrf")
_GCC_TABLE = ".gnu.offload_funcs"
_GCC_LTO_PREFIX = ".gnu.offload_lto_"
# How the names start of the calls that take an image from the program's own data.
MODULE_LOADERS = (b"cuModuleLoad", b"cuLibraryLoad", b"cudaLibraryLoad", b"hipModuleLoad", b"hipLibraryLoad")


class Section(NamedTuple):
    name: str
    offset: int
    # None where the file keeps only the section's header.
    size: int | None
    is_data: bool


def holds_linked_sycl(name: str) -> bool:
    """Whether SYCL images lie end to end in the section. An object's bundle entry names a whole triple."""
    return name.startswith(_SYCL_PREFIX) and "-" not in name.removeprefix(_SYCL_PREFIX)


class Sections:
    """The sections of one file, ELF or COFF. `load` gives the file as it would lie in memory."""

    def __init__(
        self, node: Node, binary: Binary, label: Label, sections: list[Section], load: Callable[[], "Loaded"]
    ) -> None:
        self._load = load
        # The bytes that SYCL's descriptors point at.
        self._sycl_extents: list[range] = []
        self._node = node
        self._binary = binary
        self._label = label
        self._sections = sections
        self._names = {section.name for section in sections}

    def parts(self, context: Context, *, imports_loader: bool, registers_sycl: bool = False) -> Iterator[Item]:
        known = context.table.sections
        bundled = {name for name in self._names if name.startswith(BUNDLE_PREFIX)}
        usual = bundled | (self._names & known.keys())
        entries = {name for name in bundled if not holds_linked_sycl(name)}
        bundle_label = Label(self._label.next_unit() if entries else 0)
        for section in self._sections:
            with collected(self._binary.problems, section.name, self._binary.path):
                self._check_presence(
                    section, is_usual=section.name in usual or (section.name == INTEL_TABLE and not bundled)
                )
                if section.size and section.name in entries:
                    yield from self._bundle_entry(section, bundle_label)
                elif section.size and section.name in known:
                    yield from self._containers(section, known[section.name])
        yield from self._sycl_images(registers_sycl=registers_sycl)
        # GCC keeps its images in data.
        if context.question.deep or imports_loader or _GCC_TABLE in self._names:
            yield from self._data(usual)
        elif not self._binary.problems:
            yield Otherwise(partial(self._data, usual))

    def _contents(self, section: Section) -> memoryview:
        return take(self._node.content.whole(), section.offset, section.size or 0, "the section")

    def _check_presence(self, section: Section, *, is_usual: bool) -> None:
        """Raises if the section shows that the device code is not in this file."""
        is_gcc_table = section.name == _GCC_TABLE
        if section.name in _KPACK_SECTIONS and section.size:
            raise Elsewhere(f"the device code lives elsewhere, in {_kpack_paths(self._contents(section))}")
        if is_gcc_table and any(name.startswith(_GCC_LTO_PREFIX) for name in self._names):
            raise Elsewhere("GCC makes device code when it links; inspect the linked program")
        if section.size is None and (is_usual or is_gcc_table):
            self._note_absence("this is a debug file, which keeps only headers")

    def _note_absence(self, reason: str) -> None:
        # A kpack reference already says where the code is.
        if self._names.isdisjoint(_KPACK_SECTIONS):
            raise Elsewhere(f"the device code lives elsewhere: {reason}")

    def _bundle_entry(self, section: Section, label: Label) -> Iterator[Item]:
        contents = self._contents(section)
        arch = bundle.arch_of(section.name)
        if section.name.startswith(_SYCL_PREFIX):
            label = label._replace(is_sycl=True)
        if section.name.startswith(_ONE_INTEL_GPU):
            arch = intel_gpus.processor_named(section.name.removeprefix(_ONE_INTEL_GPU).replace("_", "-"))
        if not section.name.startswith(BUNDLE_PREFIX + "host"):
            place = self._node.place.section(section.name).after(0)
            self._binary.device_bytes += len(contents)
            yield payload(contents, place, label, arch)

    def _sycl_images(self, *, registers_sycl: bool) -> Iterator[Item]:
        stored = {section.name for section in self._sections if section.size}
        is_sure = any(map(holds_linked_sycl, stored))
        if is_sure or registers_sycl or INTEL_TABLE in stored:
            from kabi.scan.binaries.sycl_host import SyclHost

            host = SyclHost(self._node, self._binary, self._sections, self._load)
            yield from host.images(self._label, is_sure=is_sure)
            self._sycl_extents = host.extents

    def _containers(self, section: Section, relocatable: bool | None) -> Iterator[Item]:
        contents = self._contents(section)
        if skip_zeros(contents, 0) == len(contents):
            self._note_absence("the section has been emptied")
            return
        label = self._label._replace(relocatable=relocatable)
        self._binary.device_bytes += len(contents)
        yield Node(self._node.place.section(section.name), Setting.SEQUENCE, InMemory(contents), len(contents), label)

    def _data(self, usual: set[str]) -> Iterator[Item]:
        self._binary.deep = True
        for section in self._sections:
            if not section.is_data or section.name in usual:
                continue
            with collected(self._binary.problems, section.name, self._binary.path):
                contents = self._contents(section)
                place = self._node.place.section(section.name)
                yield from searchable(contents, section.offset, place, self._label, self._sycl_extents)


def searchable(data: memoryview, offset: int, place: Place, label: Label, taken: list[range]) -> Iterator[Node]:
    """The parts of some data, at an offset of its file, that lie outside the images already found."""
    end = offset + len(data)
    inside = sorted((each for each in taken if offset <= each.start < end), key=lambda each: each.start)
    start = offset
    for image in [*inside, range(end, end)]:
        if image.start - start > _LONGEST_PADDING or not inside:
            part = data[start - offset : image.start - offset]
            here = place.after(start - offset) if inside else place
            yield Node(here, Setting.DATA, InMemory(part), len(part), label)
        start = max(start, image.stop)


def _kpack_paths(reference: memoryview) -> str:
    import msgpack

    try:
        return ", ".join(msgpack.Unpacker(io.BytesIO(reference)).unpack()["kpack_search_paths"])
    except (ValueError, TypeError, KeyError, msgpack.UnpackException):
        return "a kpack archive"
