"""The headers before an rpm's payload."""

from struct import Struct

from kabi.formats.cursor import at
from kabi.formats.streams import Stream, check_member_size
from kabi.model.errors import Damaged

MAGIC = b"\xed\xab\xee\xdb"
_LEAD_SIZE = 96
# The magic, the count of index entries, and the size of their data.
_HEADER = Struct(">4s4xII")
_HEADER_MAGIC = b"\x8e\xad\xe8\x01"
_INDEX_ENTRY_SIZE = 16
_SIGNATURE_ALIGNMENT = 8


def skip_to_payload(stream: Stream) -> None:
    stream.skip_to(_LEAD_SIZE, "the rpm's lead")
    _skip_header(stream, "the rpm's signature", _SIGNATURE_ALIGNMENT)
    _skip_header(stream, "the rpm's header", 1)


def _skip_header(stream: Stream, what: str, alignment: int) -> None:
    start = stream.position
    magic, count, data_size = _HEADER.unpack(stream.exactly(_HEADER.size, what))
    if magic != _HEADER_MAGIC:
        raise Damaged(f"{what} lacks its magic number", at(start))
    end = stream.position + count * _INDEX_ENTRY_SIZE + data_size
    check_member_size(end)
    stream.skip_to(end + -end % alignment, what)
