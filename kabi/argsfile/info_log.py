"""Launches in the log of LIBOMPTARGET_INFO. It gives no version, no values and only some bits of a map type."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from kabi.model.launch import Arg, Launch
from kabi.model.limits import MAX_ARGS

MARK = " info: Entering OpenMP "
# Not in a comment, where someone may have kept the lines that an args file was made from.
_UNCOMMENTED_MARK = re.compile(rf"(?m)^(?![ \t]*#).*{MARK}")
# Within one message. Threads can leave several on a line.
_ANY = r"(?:(?! info: )[^\r\n])"
_LINE = re.compile(
    r" device -?\d+ info: (?:"
    rf"(?:Entering|Exiting|Updating) (?>{_ANY}*?OpenMP (?P<block>kernel|data))(?>{_ANY}*? at )"
    rf"(?P<file>{_ANY}*?):(?P<line>\d+):\d+ with (?P<count>\d{{1,9}}) arguments?:"
    rf"|(?P<kind>[a-z_]+)\((?P<name>{_ANY}*)\)\[(?P<size>-?\d{{1,20}})\]"
    r"|Launching kernel (?P<kernel>\S+))"
)


@dataclass
class _Block:
    offset: int
    count: int
    source: str | None
    args: list[Arg] = field(default_factory=list)
    is_tangled: bool = False
    kernel: str | None = None


def is_log(text: str) -> bool:
    return MARK in text and bool(_UNCOMMENTED_MARK.search(text))


def launches(text: str) -> Iterator[tuple[int, Launch]]:
    """Each launch and its offset. Where threads wrote their lines into each other's, the entries are unknown."""
    blocks: list[_Block] = []
    unnamed: list[_Block] = []
    current, owed, is_ambiguous = _Block(0, 0, None), 0, False
    for line in _LINE.finditer(text):
        if line["block"]:
            source = None if line["file"] == "unknown" else f"{line['file']}:{line['line']}"
            current.is_tangled |= len(current.args) < current.count
            current = _Block(line.start(), int(line["count"]), source, is_tangled=owed > 0)
            owed += current.count
            if line["block"] == "kernel":
                blocks.append(current)
                unnamed.append(current)
        elif line["kind"]:
            name, owed = None if line["name"] == "unknown" else line["name"], max(owed - 1, 0)
            current.args.append(Arg(map_type=None, size=int(line["size"]) % (1 << 64), name=name, kind=line["kind"]))
        elif unnamed:
            # With two launches under way, a name could be that of either.
            is_ambiguous |= len(unnamed) > 1
            unnamed.pop().kernel = None if is_ambiguous else line["kernel"]
            is_ambiguous &= bool(unnamed)
    for block in blocks:
        is_whole = not block.is_tangled and len(block.args) == block.count <= MAX_ARGS
        args = tuple(block.args) if is_whole else None
        yield (
            block.offset,
            Launch(kernel=block.kernel, version=None, num_args=block.count, args=args, source=block.source),
        )
