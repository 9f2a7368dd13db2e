"""A script with an archive behind it: a zipapp, or an installer that unpacks itself."""

import re

from kabi.formats.cursor import contains, starts_with
from kabi.model.errors import Unsupported
from kabi.scan.kinds import Context
from kabi.scan.node import Item, Node, NoDeviceCode
from kabi.scan.packages import zips

_END_OF_ZIP = b"PK\x05\x06"
_END_RECORD_SIZE = 22
# A compressed file, a zip, a tar or an ELF file.
_APPENDED = rb"\x1f\x8b\x08|BZh[1-9]1AY&SY|\xfd7zXZ\0|\x28\xb5\x2f\xfd|PK\x03\x04|ustar[\0 ]{1,3}\0?00|\x7fELF[\1\2]"


def is_script(data: memoryview) -> bool:
    # A YAML file can start with a comment, but not with the path of a program.
    return starts_with(data, b"#!/") or starts_with(data, b"#! /")


def contents(node: Node, context: Context) -> list[Item]:
    data = node.content.whole()
    if starts_with(data[-_END_RECORD_SIZE:], _END_OF_ZIP):
        return zips.members(node, context)
    if contains(data, b"\0") and re.search(_APPENDED, data):
        raise Unsupported("this script has an archive or a program behind it; unpack that, and name the folder")
    return [NoDeviceCode()]
