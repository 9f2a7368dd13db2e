"""Reads the debug information that a rule can use, and no more.

`check` compares a host's structs with its kernels' parameters. So the host's DWARF is read after its images, for the
kernels and types that they name, and one image's of each unit for the names and fields of its structs.
For OpenMP it reads what each side's copy of a region captures.
`diff` compares fields, and asks by fingerprint for the images that differ.
"""

from collections.abc import Callable
from functools import cache, partial
from itertools import chain

from kabi.abi.c.caller_types import kind_in_image
from kabi.formats import elf
from kabi.formats.cursor import starts_with
from kabi.formats.elf import Elf
from kabi.images.kernels import is_openmp
from kabi.model.binary import Binary, DebugInfo, Form, HostTypes, Image, Kernel
from kabi.model.captures import Side
from kabi.model.errors import KabiError, Problem, collected
from kabi.scan.events import Begun, Mentioned
from kabi.scan.place import Place
from kabi.scan.progress import Progress
from kabi.scan.question import Question
from kabi.scan.stubs import doubts_of, read_stubs

_FORMATS_WITH_DWARF = ("cubin", "amdgpu-elf")


class HostDebug:
    """The DWARF and the launch stubs of a host file, and what its images want to know of them."""

    def __init__(self, begun: Begun, data: memoryview) -> None:
        self._binary = begun.binary
        self._place = begun.place
        self._data = data
        self._wanted = Mentioned(set(), set(), set())
        self._faults: list[Problem] = []
        self._dwarf: memoryview | None = None
        with collected(self._faults):
            self._dwarf = _dwarf_of(begun.place, data)

    @classmethod
    def of(cls, begun: Begun, data: memoryview) -> "HostDebug | None":
        # An OpenMP program passes its values one by one, and no struct.
        if begun.binary.launches or begun.binary.form is not Form.HOST:
            return None
        return cls(begun, data)

    @property
    def has_dwarf(self) -> bool:
        return self._dwarf is not None

    @property
    def has_offload_variables(self) -> bool:
        return any(entry.kind == "variable" for entry in self._binary.entries or ())

    def want(self, mentioned: Mentioned) -> None:
        self._wanted.symbols.update(mentioned.symbols)
        self._wanted.type_names.update(mentioned.type_names)
        self._wanted.doubts.update(mentioned.doubts)

    def read(self, progress: Progress) -> None:
        wanted = self._wanted
        if wanted.doubts and starts_with(self._data, elf.MAGIC):
            read_stubs(Elf(self._data), self._binary, wanted.doubts)
        if not wanted.symbols:
            return
        if self._faults:
            self._binary.debug = HostTypes({}, {}, unread=str(self._faults[0]))
        elif self._dwarf is not None:
            from kabi.formats.dwarf.host_types import host_types
            from kabi.scan.debug_files import split_files

            open_split = partial(split_files, self._place)
            self._binary.debug = host_types(self._dwarf, wanted.symbols, wanted.type_names, progress.report, open_split)


def read_host_side(place: Place, data: memoryview, binary: Binary) -> None:
    """Gives an OpenMP program what its DWARF says of the copies of its regions that it keeps for the host."""
    from kabi.images.captures import side_of_dwarf
    from kabi.scan.debug_files import split_files

    try:
        dwarf = _dwarf_of(place, data)
    except KabiError as error:
        binary.side = Side({}, {}, unread=str(error))
        return
    if dwarf is not None:
        symbols = {launch.kernel for launch in binary.launches if launch.kernel}
        binary.side = side_of_dwarf(dwarf, symbols, partial(split_files, place))


def _dwarf_of(place: Place, data: memoryview) -> memoryview | None:
    """The file that has a host's DWARF: itself, or its debug file."""
    from kabi.formats.dwarf.sections import has_dwarf
    from kabi.scan.debug_files import debug_file

    if has_dwarf(data):
        return data
    return debug_file(place, Elf(data)) if starts_with(data, elf.MAGIC) else None


class ImageDebug:
    """Reads the DWARF of one image after another, and remembers that of the present unit's copies."""

    def __init__(self, question: Question, *, serves: HostDebug | None = None) -> None:
        self._question = question
        # Whether the images lie in a host file that will be asked about their kernels, and whether it has DWARF.
        self.serves_host = serves is not None
        self._host_has_dwarf = serves is not None and serves.has_dwarf
        self._host_has_variables = serves is not None and serves.has_offload_variables
        self._mentioned: set[tuple[int, str]] = set()
        self._unit = 0
        self._known: dict[tuple[bytes, frozenset[str]], DebugInfo] = {}

    def add(self, image: Image, data: memoryview) -> None:
        if self._question.host_debug:
            self._add_side(image, data)
        if image.format not in _FORMATS_WITH_DWARF or not image.kernels:
            return
        if self._host_has_dwarf:
            self._add_type_names(image, data)
        elif self._question.image_debug:
            self._add_fields(image, data)

    def mentioned_by(self, image: Image) -> Mentioned:
        """What to ask the host about the kernels that no earlier copy of the unit had, and about their types."""
        mentioned = Mentioned(set(), set(), set())
        for kernel in image.kernels or ():
            if (image.unit, kernel.symbol) in self._mentioned:
                continue
            self._mentioned.add((image.unit, kernel.symbol))
            if not _has_param(kernel, _may_be_struct):
                continue
            mentioned.symbols.add(kernel.symbol)
            mentioned.doubts.update(doubts_of(image.unit, kernel))
            if self._host_has_dwarf:
                mentioned.type_names.update(each.type for each in kernel.params or () if each.type)
        if image.debug:
            structs = chain.from_iterable(image.debug.functions.values())
            mentioned.type_names.update(struct.name for struct in structs if struct)
        return mentioned

    def _add_side(self, image: Image, data: memoryview) -> None:
        """Reads an OpenMP image. One without kernels may still define variables."""
        symbols = [kernel.symbol for kernel in image.kernels or () if is_openmp(kernel)]
        if symbols or (self._host_has_variables and not image.kernels):
            from kabi.images.captures import side_of_image

            image.side = side_of_image(data, image.format, symbols)

    def _add_type_names(self, image: Image, data: memoryview) -> None:
        """A unit's copies are made from one source, so the first that names a kernel's types speaks for them all."""
        symbols = _symbols_with(image, _is_no_number)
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
            image.debug = DebugInfo({}, unread=str(error))
            return
        wanted = self._question.debug_of
        if wanted is None or image.fingerprint in wanted:
            symbols = frozenset(kernel.symbol for kernel in image.kernels or () if kernel.params)
            image.debug = self._read(image, data, symbols, likeness=fingerprints.of_entries(file))

    def _read(self, image: Image, data: memoryview, symbols: frozenset[str], likeness: bytes) -> DebugInfo:
        from kabi.formats.dwarf.search import search
        from kabi.formats.dwarf.signatures import with_signatures

        if not symbols:
            return DebugInfo({})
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


def _has_dwarf(data: memoryview, image: Image) -> bool:
    """Whether there is DWARF to read. If not even that can be told, the image is told why."""
    from kabi.formats.dwarf.sections import has_dwarf

    try:
        return has_dwarf(data)
    except KabiError as error:
        image.debug = DebugInfo({}, unread=str(error))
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
def _is_no_number(type_name: str | None) -> bool:
    return kind_in_image(type_name) is None
