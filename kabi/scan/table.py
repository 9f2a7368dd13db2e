"""Every kind of content that the walk can meet: how it is recognised, and the function that opens it."""

from kabi import images
from kabi.formats import cpio, ir, tar
from kabi.scan import placeholders, unsupported
from kabi.scan.binaries import bare, elf_file, ir_module, others, pe_file
from kabi.scan.containers import bundle, fatbin, ocloc, offload, payload, search, sequence
from kabi.scan.kinds import Kind, Reading, Table, container_kind, file_kind, package_kind
from kabi.scan.node import Setting
from kabi.scan.packages import archive, compressed, folder, script, tape, zips

_INPUT = (Setting.INPUT,)
_MEMBER = (Setting.MEMBER,)
_PACKED = (Setting.PACKED,)
_FILE = (Setting.INPUT, Setting.MEMBER)
_PAYLOAD = (Setting.PAYLOAD,)


def _is_container(data: memoryview) -> bool:
    return TABLE.container_at(data) is not None


TABLE: Table = Table(
    [
        # Collections of files.
        Kind((Setting.FOLDER,), None, folder.files, collection="directory"),
        Kind((Setting.IMAGE_FOLDER,), None, folder.image_files, Reading.IN_ORDER, collection="container image"),
        # A tar starts with a name, which can be anything, so it goes first.
        package_kind(_FILE + _PACKED, tar.is_tar, tape.tar_members, "tar archive", Reading.IN_ORDER),
        package_kind(_MEMBER + _PACKED, tape.is_empty_tar, tape.tar_members, None, Reading.IN_ORDER),
        package_kind(_FILE + _PACKED, cpio.is_cpio, tape.cpio_members, "cpio archive", Reading.IN_ORDER),
        package_kind(_FILE, tape.is_rpm, tape.rpm_payload, "rpm package", Reading.IN_ORDER),
        package_kind(_FILE, archive.is_deb, archive.deb_contents, "Debian package", Reading.IN_ORDER),
        file_kind(_FILE, ocloc.is_archive, bare.containers),
        package_kind(_FILE, archive.is_archive, archive.members, "archive"),
        package_kind(_FILE, zips.is_zip, zips.members, "zip archive"),
        package_kind(_INPUT, compressed.is_compressed, compressed.contents, "compressed file", Reading.IN_ORDER),
        package_kind(_MEMBER + _PACKED, compressed.is_compressed, compressed.contents, None, Reading.IN_ORDER),
        package_kind(_INPUT, script.is_script, script.contents, "script"),
        Kind(_MEMBER, script.is_script, script.contents, nests=True),
        file_kind(_FILE, unsupported.cause, unsupported.refuse),
        file_kind(_PACKED, None, unsupported.refuse),
        # Single files.
        file_kind(_FILE, placeholders.has_no_content, placeholders.read),
        file_kind(_FILE, elf_file.is_host_file, elf_file.read),
        file_kind(_MEMBER, ir_module.is_lookalike, others.no_device_code),
        file_kind(_FILE, ir.is_module, ir_module.read),
        file_kind(_FILE, images.identify, bare.image),
        file_kind(_FILE, _is_container, bare.containers),
        file_kind(_FILE, pe_file.is_windows_file, pe_file.read),
        file_kind(_FILE, unsupported.code_cause, unsupported.refuse),
        file_kind(_INPUT, None, others.args_file),
        file_kind(_MEMBER, None, others.no_device_code),
        # The parts of a binary.
        Kind((Setting.SEQUENCE,), None, sequence.containers, Reading.HEADERS),
        Kind((Setting.DATA,), None, search.candidates, Reading.HEADERS),
        # Containers of images.
        container_kind(fatbin.FATBIN, fatbin.entries, Reading.HEADERS),
        container_kind(bundle.PLAIN, bundle.entries, Reading.HEADERS),
        container_kind(bundle.COMPRESSED, bundle.decompressed, Reading.ANY_ORDER),
        container_kind(offload.OFFLOAD_BINARY, offload.members, Reading.HEADERS),
        container_kind(ocloc.ARCHIVE, ocloc.members, Reading.HEADERS),
        Kind((Setting.CONTAINER,), None, sequence.no_container, Reading.HEADERS),
        # What a container calls an image.
        Kind(_PAYLOAD, images.identify, payload.image),
        Kind(_PAYLOAD, _is_container, payload.inner_containers),
        Kind(_PAYLOAD, payload.is_compressed, payload.frames, Reading.IN_ORDER, nests=True),
        Kind(_PAYLOAD, None, payload.unknown),
    ]
)
