"""A set of host addresses."""

from bisect import bisect_left
from collections.abc import Iterable

# A start, and the address after the last.
Span = tuple[int, int]


class Ranges:
    """The union of some spans."""

    def __init__(self, spans: Iterable[Span] = ()) -> None:
        self.spans: list[Span] = []
        for start, end in sorted(spans):
            if self.spans and start <= self.spans[-1][1]:
                first, last = self.spans[-1]
                self.spans[-1] = (first, max(last, end))
            else:
                self.spans.append((start, end))

    def meets(self, start: int, size: int) -> bool:
        """Whether a range overlaps the set. A size of 0 asks about one address."""
        index = bisect_left(self.spans, (start + max(size, 1),))
        return index > 0 and self.spans[index - 1][1] > start
