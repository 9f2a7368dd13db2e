"""Launches in the log of LIBOMPTARGET_INFO. It gives no version, no values and only some bits of a map type."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from kabi.model.launch import Arg, Launch
from kabi.model.limits import MAX_ARGS

MARK = " info: Entering OpenMP "
# Not in a comment, where someone may have kept the lines that an args file was made from.
_UNCOMMENTED_MARK = re.compile(rf"(?m)^(?![ \t]*#).*{MARK}")
# A character of the same message. Threads can leave several messages on a line.
_ANY = r"(?:(?! info: )[^\r\n])"
_HEADING = (
    rf"(?:Entering|Exiting|Updating) (?>{_ANY}*?OpenMP (?P<region>kernel|data))(?>{_ANY}*? at )"
    rf"(?P<file>{_ANY}*?):(?P<line>\d+):\d+ with (?P<count>\d{{1,9}}) arguments?:"
)
_ENTRY = rf"(?P<kind>[a-z_]+)\((?P<name>{_ANY}*)\)\[(?P<size>-?\d{{1,20}})\]"
_KERNEL_NAME = r"Launching kernel (?P<kernel>\S+)"
_MESSAGE = re.compile(rf" device -?\d+ info: (?:{_HEADING}|{_ENTRY}|{_KERNEL_NAME})")
# What the runtime prints for a name or a file that the program does not record.
_NOT_RECORDED = "unknown"
# The log prints sizes as signed numbers.
_SIZE_MODULUS = 1 << 64


@dataclass
class _Region:
    """A heading that announces `count` entries, and those that followed it."""

    offset: int
    count: int
    source: str | None
    args: list[Arg] = field(default_factory=list)
    # Whether another thread's entries may be among its own.
    is_tangled: bool = False
    kernel: str | None = None

    def as_launch(self) -> Launch:
        is_whole = not self.is_tangled and len(self.args) == self.count <= MAX_ARGS
        args = tuple(self.args) if is_whole else None
        return Launch(kernel=self.kernel, version=None, num_args=self.count, args=args, source=self.source)


class _Log:
    """Follows the messages of a log, and notices where threads make it ambiguous."""

    def __init__(self) -> None:
        self.kernel_regions: list[_Region] = []
        self._current = _Region(offset=0, count=0, source=None)
        # How many announced entries have yet to come, over all regions.
        self._entries_owed = 0
        self._awaiting_name: list[_Region] = []
        self._names_are_ambiguous = False

    def start_region(self, heading: re.Match[str]) -> None:
        if len(self._current.args) < self._current.count:
            self._current.is_tangled = True
        source = None if heading["file"] == _NOT_RECORDED else f"{heading['file']}:{heading['line']}"
        region = _Region(heading.start(), int(heading["count"]), source, is_tangled=self._entries_owed > 0)
        self._current = region
        self._entries_owed += region.count
        if heading["region"] == "kernel":
            self.kernel_regions.append(region)
            self._awaiting_name.append(region)

    def add_entry(self, entry: re.Match[str]) -> None:
        name = None if entry["name"] == _NOT_RECORDED else entry["name"]
        size = int(entry["size"]) % _SIZE_MODULUS
        self._current.args.append(Arg(map_type=None, size=size, name=name, kind=entry["kind"]))
        if self._entries_owed:
            self._entries_owed -= 1

    def name_kernel(self, name: str) -> None:
        # With two launches under way, a name could be that of either, until all of them have had theirs.
        if len(self._awaiting_name) > 1:
            self._names_are_ambiguous = True
            self._awaiting_name.pop()
        elif self._awaiting_name:
            region = self._awaiting_name.pop()
            if not self._names_are_ambiguous:
                region.kernel = name
            self._names_are_ambiguous = False


def is_log(text: str) -> bool:
    """Tells whether the runtime logged a region in the text."""
    # The plain search spares a large JSON file the slow pattern.
    return MARK in text and bool(_UNCOMMENTED_MARK.search(text))


def launches(text: str) -> Iterator[tuple[int, Launch]]:
    """Yields the offset of each launch, and the launch. Where threads mixed their lines, its entries are unknown."""
    log = _Log()
    for message in _MESSAGE.finditer(text):
        if message["kind"]:
            log.add_entry(message)
        elif message["region"]:
            log.start_region(message)
        else:
            log.name_kernel(message["kernel"])
    for region in log.kernel_regions:
        yield region.offset, region.as_launch()
