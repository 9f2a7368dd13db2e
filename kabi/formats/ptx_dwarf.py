"""The DWARF that PTX spells out, as lists of numbers in `.section` directives."""

import re

from kabi.formats.dwarf.sections import USED, Sections

_SECTION = re.compile(rb"^[ \t]*+\.section\s++\.debug_(?P<name>\w++)\s*+\{(?P<body>[^{}]*+)\}", re.M)
_COMMENT = re.compile(rb"//[^\n]*+")
_DIRECTIVE = re.compile(rb"\.b(8|16|32|64)[ \t]+([^\n]*+)")
# A number, or an offset into a section.
_NUMBER = re.compile(rb"\s*+(?:\.debug_\w+\+)?(?:0x(?P<hex>[0-9a-fA-F]{1,16})|(?P<decimal>-?\d{1,20}))\s*+")


def sections_of_ptx(source: bytes) -> Sections:
    """The sections, assembled. A label stands for an address or for a section's start, and becomes 0."""
    contents: dict[str, list[bytes]] = {name: [] for name in USED}
    start = source.find(b".section")
    if start >= 0:
        for section in _SECTION.finditer(_COMMENT.sub(b"", source[start:])):
            name = section["name"].decode()
            if name in contents:
                contents[name].append(_assembled(section["body"]))
    return Sections(contents, "little")


def _assembled(body: bytes) -> bytes:
    data = bytearray()
    for width, operands in _DIRECTIVE.findall(body):
        bits = int(width)
        for operand in operands.split(b","):
            data += (_value(operand) % (1 << bits)).to_bytes(bits // 8, "little")
    return bytes(data)


def _value(operand: bytes) -> int:
    number = _NUMBER.fullmatch(operand)
    if number is None:
        return 0
    return int(number["hex"], 16) if number["hex"] else int(number["decimal"])
