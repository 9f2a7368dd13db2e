"""A product's processor, however its name is spelled."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from kabi.abi.vendors.vendor import Vendor

_MOST_WORDS_IN_A_NAME = 8


class _Word(NamedTuple):
    text: str
    # The vendor of the last brand before it. An 860M is one chip as a Radeon, and another as a GeForce.
    vendor: Vendor | None


class _Mention(NamedTuple):
    """A run of words that names a product, and every processor that it can mean."""

    length: int
    processors: frozenset[str]


class Products:
    """The products of some vendors."""

    def __init__(self, vendors: Sequence[Vendor]) -> None:
        rows = [row for vendor in vendors for row in vendor.table if row.products]
        # As the tables have them: for each processor, its products with commas between them.
        self.by_processor = {row.processor: row.products for row in rows}
        self.processors = {name: row.processor for row in rows for name in row.products.split(", ")}
        self._vendors = vendors
        self._brands = {vendor: re.compile("|".join(vendor.brand_words)) for vendor in vendors if vendor.brand_words}
        self._rewrites = [(re.compile(pattern), text) for vendor in vendors for pattern, text in vendor.rewrites]
        variants = "|".join(word for vendor in vendors for word in vendor.variant_words)
        self._variant = re.compile(rf"(?<=\d)({variants})\b")
        self._by_key: dict[tuple[Vendor, str], set[str]] = {}
        for vendor in vendors:
            for name, processor in _names_of(vendor):
                self._by_key.setdefault((vendor, _key(self._words(name))), set()).add(processor)

    def mentions(self, text: str) -> list[frozenset[str]]:
        """For each product in the text, the processors that it can mean. None counts unless the text starts with one.

        "TITAN X (Pascal)" has two, and only sm_61 is in both.
        """
        words = self._words(text)
        found: list[frozenset[str]] = []
        while words:
            mention = self._leading(words, words[0].vendor)
            if found and not mention:
                mention = self._of_another_vendor(words)
            if mention:
                found.append(mention.processors)
            elif not found:
                break
            del words[: mention.length if mention else 1]
        return found

    def _of_another_vendor(self, words: list[_Word]) -> _Mention | None:
        """A second GPU that lacks its brand. A word or a number alone is none: an RTX 4090 Strix is not AMD's Strix."""
        word = words[0].text
        return None if word.isalpha() or word.isdigit() else self._leading(words, None)

    def _words(self, name: str) -> list[_Word]:
        """The words of a name without its brands, and with a variant apart from the number: 3080Ti is 3080 ti."""
        text = " ".join(re.findall("[a-z0-9]+", name.lower()))
        for pattern, replacement in self._rewrites:
            text = pattern.sub(replacement, text)
        # Rewriting left no capitals, so a brand can be marked as one.
        marks = {f"V{index}": vendor for index, vendor in enumerate(self._brands)}
        for mark, vendor in marks.items():
            text = self._brands[vendor].sub(f" {mark} ", text)
        words = []
        brand = None
        for word in self._variant.sub(r" \1", text).split():
            if word in marks:
                brand = marks[word]
            else:
                words.append(_Word(word, brand))
        return words

    def _leading(self, words: list[_Word], vendor: Vendor | None) -> _Mention | None:
        """The longest run of leading words that names a product of the vendor, or of any."""
        vendors = [vendor] if vendor else self._vendors
        for length in range(min(len(words), _MOST_WORDS_IN_A_NAME), 0, -1):
            key = _key(words[:length])
            if processors := {processor for each in vendors for processor in self._by_key.get((each, key), ())}:
                return _Mention(length, frozenset(processors))
        return None


def _names_of(vendor: Vendor) -> Iterator[tuple[str, str]]:
    """Each name that the vendor knows, with a processor that it can mean."""
    for row in vendor.table:
        for names in filter(None, (row.processor, row.products, vendor.aliases.get(row.processor))):
            for name in names.split(", "):
                yield name, row.processor


def _key(words: Sequence[_Word]) -> str:
    """The words run together, except that two numbers stay apart: MI 300X is an MI300X, and A10 0 no A100."""
    return re.sub(r"(?<!\d) | (?!\d)", "", " ".join(word.text for word in words))
