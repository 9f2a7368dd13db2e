"""The known cells of memory, in pages that copies share.

A large function has thousands of labels and a frame of 100 KB. With pages that never change, a branch copies and a
join compares one reference for each page, where they would otherwise go through every byte.
"""

from dataclasses import dataclass, field

from kabi.host.dataflow import cells
from kabi.host.dataflow.cells import Value
from kabi.host.dataflow.space import zone_around

# A store rebuilds one page, and a branch copies the table of all. This size keeps both cheap.
_PAGE_SIZE = 128
_BLANK = cells.unknown(_PAGE_SIZE)


@dataclass(slots=True)
class Memory:
    # By the page's number. A page with no known cell is left out.
    _pages: dict[int, Value] = field(default_factory=dict)

    def copy(self) -> "Memory":
        return Memory(self._pages.copy())

    def clear(self) -> None:
        self._pages.clear()

    def known(self) -> dict[int, int]:
        """The known cells, by address."""
        return {
            address: cell
            for number, page in self._pages.items()
            for address, cell in enumerate(page, number * _PAGE_SIZE)
            if cell is not None
        }

    def read(self, address: int, size: int) -> Value:
        number, offset = divmod(address, _PAGE_SIZE)
        value = self._pages.get(number, _BLANK)[offset : offset + size]
        while len(value) < size:
            number += 1
            value += self._pages.get(number, _BLANK)[: size - len(value)]
        return value

    def write(self, address: int, value: Value) -> None:
        number, offset = divmod(address, _PAGE_SIZE)
        while offset + len(value) > _PAGE_SIZE:
            room = _PAGE_SIZE - offset
            self._write_in_page(number, offset, value[:room])
            value = value[room:]
            number += 1
            offset = 0
        self._write_in_page(number, offset, value)

    def forget(self, address: int, size: int) -> None:
        """Makes a range unknown."""
        end = address + size
        span = range(address // _PAGE_SIZE, end // _PAGE_SIZE + 1)
        # A size can be anything up to 2**64, so go through whichever is shorter.
        is_short = size // _PAGE_SIZE < len(self._pages)
        for number in span if is_short else [number for number in self._pages if number in span]:
            start = max(address - number * _PAGE_SIZE, 0)
            stop = min(end - number * _PAGE_SIZE, _PAGE_SIZE)
            self._write_in_page(number, start, _BLANK[start:stop])

    def zone(self, middle: int) -> "Memory":
        """The part that lies in one zone."""
        return Memory({number: page for number, page in self._pages.items() if _zone_of(number) == middle})

    def without_zone(self, middle: int) -> "Memory":
        return Memory({number: page for number, page in self._pages.items() if _zone_of(number) != middle})

    def absorb(self, other: "Memory") -> bool:
        """Keeps what both agree on. Returns whether this one lost anything."""
        theirs = other._pages
        unshared = [number for number, page in self._pages.items() if theirs.get(number) is not page]
        changed = False
        for number in unshared:
            page = self._pages[number]
            their_page = theirs.get(number, _BLANK)
            if page == their_page:
                continue
            common = cells.agreed(page, their_page)
            if common != page:
                # Taking their page where it is the same lets the next join find it shared.
                self._put(number, their_page if common == their_page else common)
                changed = True
        return changed

    def _write_in_page(self, number: int, offset: int, part: Value) -> None:
        page = self._pages.get(number, _BLANK)
        end = offset + len(part)
        if page[offset:end] != part:
            self._put(number, page[:offset] + part + page[end:])

    def _put(self, number: int, page: Value) -> None:
        if page == _BLANK:
            del self._pages[number]
        else:
            self._pages[number] = page


def _zone_of(page_number: int) -> int:
    return zone_around(page_number * _PAGE_SIZE)
