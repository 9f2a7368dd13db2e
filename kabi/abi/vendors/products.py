"""A product's processor, however its name is spelled."""

import re
from collections.abc import Sequence

from kabi.abi.vendors.vendor import Vendor

_TRADEMARK = r"\((?:tm|r)\)"
_MOST_WORDS_IN_A_NAME = 8


class Products:
    """The products of some vendors."""

    def __init__(self, vendors: Sequence[Vendor]) -> None:
        rows = [row for vendor in vendors for row in vendor.table if row.products]
        # As the tables have them: for each processor, its products with commas between them.
        self.by_processor = {row.processor: row.products for row in rows}
        self.processors = {name: row.processor for row in rows for name in row.products.split(", ")}
        brands = "|".join(word for vendor in vendors for word in vendor.brand_words)
        variants = "|".join(word for vendor in vendors for word in vendor.variant_words)
        self._brand = re.compile(f"{_TRADEMARK}|{brands}")
        self._variant = re.compile(rf"(?<=\d)({variants})\b")
        self._by_key = {"".join(self._words(name)): processor for name, processor in self.processors.items()}

    def processor_of(self, name: str) -> str | None:
        """The processor of the product that `name` starts with: "NVIDIA A100-SXM4-80GB" is an A100."""
        processor, _ = self._leading(self._words(name))
        return processor

    def processors_in(self, text: str) -> set[str]:
        """The processor of every product that the text names."""
        words = self._words(text)
        found = set()
        while words:
            processor, length = self._leading(words)
            if processor:
                found.add(processor)
            del words[:length]
        return found

    def _words(self, name: str) -> list[str]:
        """The words of a name without its brand, and with a variant apart from the number: 3080Ti is 3080 ti."""
        text = re.sub("[-_]", " ", name.lower())
        text = self._brand.sub(" ", text)
        text = self._variant.sub(r" \1", text)
        return re.findall(r"[a-z0-9]+", text)

    def _leading(self, words: list[str]) -> tuple[str | None, int]:
        """The processor and the length of the longest run of leading words that names a product, or else one word."""
        longest = min(len(words), _MOST_WORDS_IN_A_NAME)
        for length in range(longest, 0, -1):
            key = "".join(words[:length])
            if key in self._by_key:
                return self._by_key[key], length
        return None, 1
