"""Sorts every stored byte of device code into one row."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from kabi.images import FORMATS
from kabi.images.names import bare_names, readable_name
from kabi.model.binary import Binary, Image, target_name
from kabi.model.sizes import Footprint, Grouping, SizeRow, apportioned

NO_KERNEL = "(no kernel)"
UNSPLIT = "(kernels of unknown size)"
FRAMING = "(headers and padding)"
UNREAD = "(not read)"
_RESTS = (NO_KERNEL, UNSPLIT, FRAMING, UNREAD)


class Weighed(NamedTuple):
    """An image with its footprint, and what was read of its kernels."""

    image: Image
    # The unpacked bytes of each kernel by its symbol; None if they were not asked for, or cannot be told.
    sizes: dict[str, int] | None = None
    symbols: list[str] | None = None


@dataclass(slots=True)
class _Sum:
    stored: int = 0
    unpacked: int | None = 0
    saved: int = 0
    symbols: set[str] | None = field(default_factory=set)
    is_apportioned: bool = False

    def add(self, footprint: Footprint, saved: int, symbols: Iterable[str] | None) -> None:
        self.stored += footprint.stored
        self.saved += saved
        self.is_apportioned |= footprint.is_apportioned
        if footprint.unpacked is None:
            self.unpacked = None
        elif self.unpacked is not None:
            self.unpacked += footprint.unpacked
        if symbols is None:
            self.symbols = None
        elif self.symbols is not None:
            self.symbols.update(symbols)


class Ledger:
    """The rows of one grouping, filled a file at a time."""

    def __init__(self, by: Grouping) -> None:
        self._by = by
        # By a target, a path or a symbol. Templates are gathered from their kernels at the end.
        self._sums: dict[str, _Sum] = {}
        self._rests = {name: _Sum() for name in _RESTS}

    def add(self, file: Binary, images: list[Weighed], dropped: set[int]) -> None:
        """`dropped` has the ids of the images that count as saved."""
        stored = 0
        saved_around = 0
        for weighed in images:
            footprint = weighed.image.footprint
            assert footprint
            freed = footprint.freed if id(weighed.image) in dropped else 0
            # In a shared stream an image can free more than its share, which is still its own saving.
            saved = freed if footprint.is_apportioned else min(freed, footprint.stored)
            self._add_image(file, weighed, footprint, saved)
            stored += footprint.stored
            saved_around += freed - saved
        around = max(file.device_bytes - stored, 0)
        # What could not be read cannot be told from the padding around it.
        is_unread = bool(file.problems) and around > 0
        rest = Footprint(around, None if is_unread else around, 0)
        if around or saved_around:
            self._row_for_rest(file, is_unread=is_unread).add(rest, saved_around, None if is_unread else ())

    def _row_for_rest(self, file: Binary, *, is_unread: bool) -> _Sum:
        if self._by == "file":
            return self._sum(file.path)
        if is_unread:
            return self._rests[UNREAD]
        return self._rests[FRAMING if self._by == "target" else NO_KERNEL]

    def _sum(self, key: str) -> _Sum:
        if key not in self._sums:
            self._sums[key] = _Sum()
        return self._sums[key]

    def _add_image(self, file: Binary, weighed: Weighed, footprint: Footprint, saved: int) -> None:
        if self._by == "target":
            self._sum(_target_of(weighed.image)).add(footprint, saved, weighed.symbols)
        elif self._by == "file":
            # No stream runs from one file into another.
            self._sum(file.path).add(footprint._replace(is_apportioned=False), saved, weighed.symbols)
        elif weighed.sizes is None:
            self._rests[UNSPLIT].add(footprint, saved, weighed.symbols)
        else:
            self._add_kernels(weighed.sizes, footprint, saved)

    def _add_kernels(self, sizes: dict[str, int], footprint: Footprint, saved: int) -> None:
        own = sum(sizes.values())
        plain = [*sizes.values(), max((footprint.unpacked or 0) - own, 0 if own else 1)]
        is_compressed = footprint.stored != footprint.unpacked
        is_apportioned = footprint.is_apportioned or (is_compressed and sum(map(bool, plain)) > 1)
        shares = apportioned(footprint.stored, plain) if is_compressed else plain
        savings = apportioned(saved, plain) if saved else [0] * len(plain)
        # A large library passes here for each target of each kernel, so the sums are changed in place.
        for symbol, size, share, saving in zip(sizes, plain, shares, savings, strict=False):
            total = self._sums.get(symbol) or self._sums.setdefault(symbol, _Sum(symbols=None))
            total.stored += share
            total.unpacked = (total.unpacked or 0) + size
            total.saved += saving
            total.is_apportioned |= is_apportioned
        self._rests[NO_KERNEL].add(Footprint(shares[-1], plain[-1], 0, is_apportioned), savings[-1], ())

    def rows(self, *, with_saved: bool) -> list[SizeRow]:
        """The largest first, and last those for what belongs to no other."""

        def row(name: str, total: _Sum, symbol: str | None = None, *, is_rest: bool = False) -> SizeRow:
            count = 1 if symbol is not None else None if total.symbols is None else len(total.symbols)
            saved = total.saved if with_saved else None
            return SizeRow(name, total.stored, total.unpacked, count, total.is_apportioned, is_rest, symbol, saved)

        if self._by == "kernel":
            rows = [row(readable_name(symbol), total, symbol) for symbol, total in self._sums.items()]
        else:
            sums = self._by_template() if self._by == "template" else self._sums
            rows = [row(name, total) for name, total in sums.items()]
        rows.sort(key=lambda each: (-each.stored, each.name))
        rests = {name: total for name, total in self._rests.items() if total != _Sum()}
        return rows + [row(name, total, is_rest=True) for name, total in rests.items()]

    def _by_template(self) -> dict[str, _Sum]:
        templates: dict[str, _Sum] = {}
        for symbol, total in self._sums.items():
            name = readable_name(symbol)
            footprint = Footprint(total.stored, total.unpacked, 0, total.is_apportioned)
            templates.setdefault(bare_names(name)[0] or name, _Sum()).add(footprint, total.saved, (symbol,))
        return templates


def _target_of(image: Image) -> str:
    """The target as `inspect` names it. Bitcode is told from the code that it will be compiled to."""
    title = FORMATS[image.format].title
    if image.arch is None and image.format not in ("spirv", "tile-ir"):
        return title
    if image.format == "spirv" and image.arch:
        return image.arch
    return f"{image.arch} ({title})" if image.format == "llvm-ir" else target_name(image)
