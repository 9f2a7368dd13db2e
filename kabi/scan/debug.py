"""Reads the debug information that a rule can use, and no more.

`check` compares a host's structs with its kernels' parameters. So the host's DWARF is read after its images, for the
kernels and types that they name, and an image's only for the names that its symbols do not give.
`diff` compares fields, and asks by fingerprint for the images that differ.
"""

import re
from collections.abc import Callable
from functools import cache

from kabi.abi.c.caller_types import kind_in_image
from kabi.formats.elf import Elf
from kabi.model.binary import Binary, DebugInfo, Image, Kernel
from kabi.model.errors import KabiError
from kabi.scan.events import Mentioned
from kabi.scan.progress import Progress
from kabi.scan.question import Question

_FORMATS_WITH_DWARF = ("cubin", "amdgpu-elf")
# A name that the demangler and DWARF spell alike. They differ on template arguments, local types and lambdas.
_PLAIN_NAME = re.compile(r"[A-Za-z_][\w: ]*")


class HostDebug:
    """The DWARF of a host file, and what its images want to know of it."""

    def __init__(self, binary: Binary, data: memoryview) -> None:
        self._binary = binary
        self._data = data
        self._symbols: set[str] = set()
        self._type_names: set[str] = set()

    @classmethod
    def of(cls, binary: Binary, data: memoryview) -> "HostDebug | None":
        # An OpenMP program passes its values one by one, and no struct.
        if binary.launches or not _has_dwarf(data, binary):
            return None
        return cls(binary, data)

    def want(self, mentioned: Mentioned) -> None:
        self._symbols |= mentioned.symbols
        self._type_names |= mentioned.type_names

    def read(self, progress: Progress) -> None:
        from kabi.formats.dwarf.search import search

        if self._symbols:
            self._binary.debug = search(self._data, self._symbols, self._type_names, progress.report)


class ImageDebug:
    """Reads the DWARF of one image after another, and remembers that of the present unit's copies."""

    def __init__(self, question: Question, *, serves_host: bool = False) -> None:
        self._question = question
        # Whether the images lie in a host file whose DWARF will be read.
        self.serves_host = serves_host
        self._unit = 0
        self._known: dict[tuple[bytes, frozenset[str]], DebugInfo] = {}

    def add(self, image: Image, data: memoryview) -> None:
        if image.format not in _FORMATS_WITH_DWARF or not image.kernels:
            return
        if self.serves_host:
            self._add_type_names(image, data)
        elif self._question.image_debug:
            self._add_fields(image, data)

    def _add_type_names(self, image: Image, data: memoryview) -> None:
        """A unit's copies are made from one source, so the first that names a kernel's types speaks for them all."""
        symbols = _symbols_with(image, _needs_naming)
        if symbols and _has_dwarf(data, image):
            image.debug = self._read(image, data, symbols, likeness=b"")

    def _add_fields(self, image: Image, data: memoryview) -> None:
        if not _has_dwarf(data, image):
            return
        from kabi.formats.dwarf import fingerprints

        file = Elf(data)
        try:
            image.fingerprint = fingerprints.of_image(file)
        except KabiError as error:
            image.debug = DebugInfo({}, {}, unread=str(error))
            return
        wanted = self._question.debug_of
        if wanted is None or image.fingerprint in wanted:
            symbols = frozenset(kernel.symbol for kernel in image.kernels or () if kernel.params)
            image.debug = self._read(image, data, symbols, likeness=fingerprints.of_entries(file))

    def _read(self, image: Image, data: memoryview, symbols: frozenset[str], likeness: bytes) -> DebugInfo:
        from kabi.formats.dwarf.search import search
        from kabi.formats.dwarf.signatures import with_signatures

        if not symbols:
            return DebugInfo({}, {})
        if image.unit != self._unit:
            self._unit = image.unit
            self._known.clear()
        if (likeness, symbols) in self._known:
            return self._known[likeness, symbols]
        debug = search(data, symbols)
        if not self.serves_host:
            debug = with_signatures(debug, data, symbols)
        if any(debug.functions.values()) and not debug.unread:
            self._known[likeness, symbols] = debug
        return debug


def mentioned_by(image: Image) -> Mentioned:
    """The kernels that may take a struct, and the names that those structs may have."""
    kernels = [kernel for kernel in image.kernels or () if _has_param(kernel, _may_be_struct)]
    names = {param.type for kernel in kernels for param in kernel.params or () if param.type}
    if image.debug:
        names.update(struct.name for structs in image.debug.functions.values() for struct in structs if struct)
    return Mentioned({kernel.symbol for kernel in kernels}, set(filter(_may_be_struct, names)))


def _has_dwarf(data: memoryview, owner: Binary | Image) -> bool:
    """Whether there is DWARF to read. If not even that can be told, the owner is told why."""
    from kabi.formats.dwarf.sections import has_dwarf

    try:
        return has_dwarf(data)
    except KabiError as error:
        owner.debug = DebugInfo({}, {}, unread=str(error))
        return False


def _symbols_with(image: Image, test: Callable[[str | None], bool]) -> frozenset[str]:
    return frozenset(kernel.symbol for kernel in image.kernels or () if _has_param(kernel, test))


def _has_param(kernel: Kernel, test: Callable[[str | None], bool]) -> bool:
    return any(test(param.type) for param in kernel.params or ())


@cache
def _may_be_struct(type_name: str | None) -> bool:
    # A struct may have the name of a vector type, or of another language's number.
    return kind_in_image(type_name) != "pointer"


@cache
def _needs_naming(type_name: str | None) -> bool:
    return _may_be_struct(type_name) and not _PLAIN_NAME.fullmatch(type_name or "")
