"""Every kind of content that the walk can meet: how it is recognised, and the function that opens it."""

from kabi import images
from kabi.scan.binaries import bare, elf_file, ir_module, others, pe_file
from kabi.scan.containers import bundle, fatbin, offload, payload, search, sequence
from kabi.scan.kinds import Kind, Reading, Table, container_kind
from kabi.scan.node import Setting
from kabi.scan.packages import archive, folder, zips

_FOLDER = (Setting.FOLDER,)
_INPUT = (Setting.INPUT,)
_MEMBER = (Setting.MEMBER,)
_FILE = (Setting.INPUT, Setting.MEMBER)
_PAYLOAD = (Setting.PAYLOAD,)


def _is_container(data: memoryview) -> bool:
    return TABLE.container_at(data) is not None


TABLE: Table = Table(
    [
        # Collections of files.
        Kind(_FOLDER, None, folder.files, collection="directory"),
        Kind(_FILE, archive.is_archive, archive.members, nests=True, collection="archive"),
        Kind(_FILE, zips.is_zip, zips.members, nests=True, collection="zip archive"),
        # Binaries.
        Kind(_FILE, elf_file.is_host_file, elf_file.read),
        Kind(_MEMBER, ir_module.is_lookalike, others.no_device_code),
        Kind(_FILE, ir_module.is_module, ir_module.read),
        Kind(_FILE, images.identify, bare.image),
        Kind(_FILE, _is_container, bare.containers),
        Kind(_FILE, pe_file.is_windows_file, pe_file.read),
        Kind(_INPUT, None, others.args_file),
        Kind(_MEMBER, None, others.no_device_code),
        # The parts of a binary.
        Kind((Setting.SEQUENCE,), None, sequence.containers, Reading.HEADERS),
        Kind((Setting.DATA,), None, search.candidates, Reading.HEADERS),
        # Containers of images.
        container_kind(fatbin.FATBIN, fatbin.entries, Reading.HEADERS),
        container_kind(bundle.PLAIN, bundle.entries, Reading.HEADERS),
        container_kind(bundle.COMPRESSED, bundle.decompressed, Reading.ANY_ORDER),
        container_kind(offload.OFFLOAD_BINARY, offload.members, Reading.HEADERS),
        Kind((Setting.CONTAINER,), None, sequence.no_container, Reading.HEADERS),
        # What a container calls an image.
        Kind(_PAYLOAD, images.identify, payload.image),
        Kind(_PAYLOAD, _is_container, payload.inner_containers),
        Kind(_PAYLOAD, payload.is_compressed, payload.frames, Reading.IN_ORDER, nests=True),
        Kind(_PAYLOAD, None, payload.unknown),
    ]
)
