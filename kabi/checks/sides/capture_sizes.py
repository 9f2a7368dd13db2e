"""The size of one captured variable on the host, against its size in the kernel."""

import re
from typing import NamedTuple

from kabi.abi.openmp import bits
from kabi.model.captures import Capture
from kabi.model.launch import Arg
from kabi.model.terms import Severity
from kabi.model.wording import counted

_WHOLE = re.compile(r"(?:\w*::)*+[\w$]++")
# `*p`, or `p[first:16]`.
_ELEMENTS = re.compile(r"\*[\w$]++|(?:\w*::)*+[\w$]++\[[^\[\]:?]*+:(?P<count>[1-9]\d{0,18})\]")
_MEMBER = re.compile(r"[.%]|->")
_POINTER_SIZE = 8
_HAS_OWN_BYTES = bits.TO | bits.FROM | bits.PRIVATE | bits.LITERAL
_LAST_WITH_MAPPED_ADDRESSES = 2


class Sizes(NamedTuple):
    """The two sizes of a variable, or of each of its elements."""

    on_host: int
    on_device: int
    of_element: bool = False

    @property
    def differ(self) -> bool:
        return self.on_host != self.on_device


class Passed(NamedTuple):
    """One entry of a launch, and what the rest of the launch says about it."""

    entry: Arg
    version: int
    # Whether other entries are its members.
    is_parent: bool
    # Whether the region has an array of variable length, which debug information describes by its element alone.
    may_vary: bool

    @property
    def spans_members(self) -> bool:
        """Whether it reaches only from one mapped member to another."""
        return self.is_parent and not self._has(_HAS_OWN_BYTES)

    def _has(self, mask: int) -> bool:
        return bool((self.entry.map_type or 0) & mask)

    def sizes(self, on_host: Capture | None, on_device: Capture) -> list[Sizes]:
        """Every pair of sizes that both sides state."""
        found = [self._by_entry(on_device)]
        if on_host and on_host.size and on_device.size and not on_host.passed == on_device.passed == "pointer":
            found.append(Sizes(on_host.size, on_device.size))
        if on_host and on_host.element_size and on_device.element_size:
            found.append(Sizes(on_host.element_size, on_device.element_size, of_element=True))
        return [sizes for sizes in found if sizes]

    def _by_entry(self, capture: Capture) -> Sizes | None:
        size = self.entry.size
        if not size or self.spans_members or capture.may_lack_padding:
            return None
        if elements := _ELEMENTS.fullmatch(self.entry.name or ""):
            element_size, rest = divmod(size, int(elements["count"] or 1))
            if rest or not capture.element_size or self._has(bits.LITERAL):
                return None
            return self._unless_varying(Sizes(element_size, capture.element_size, of_element=True))
        if not capture.size or not self._is_whole(capture):
            return None
        sizes = Sizes(size, capture.size)
        return sizes if self._has(bits.LITERAL) else self._unless_varying(sizes)

    def _is_whole(self, capture: Capture) -> bool:
        """Whether the entry's size is that of the variable."""
        name = self.entry.name
        is_whole = _WHOLE.fullmatch(name) if name else self._has(bits.LITERAL | bits.PRIVATE)
        if not is_whole or capture.passed == "pointer":
            return False
        if self._has(bits.LITERAL):
            # has_device_addr passes the address of a variable as a literal.
            return capture.passed == "value" and (capture.size or 0) <= _POINTER_SIZE
        # Older compilers map that address instead.
        is_like_address = self.entry.size == _POINTER_SIZE and self.entry.map_type == bits.TARGET_PARAM | bits.TO
        return not (is_like_address and self.version <= _LAST_WITH_MAPPED_ADDRESSES)

    def _unless_varying(self, sizes: Sizes) -> Sizes | None:
        is_multiple = sizes.differ and sizes.on_host % sizes.on_device == 0
        return None if self.may_vary and is_multiple else sizes

    def consequence(self) -> tuple[Severity, str]:
        """What another size means for the kernel."""
        name = self.entry.name or ""
        if self.spans_members or _MEMBER.search(name.partition("[")[0].lstrip(".")):
            return "warning", "The launch maps only members, which the kernel misreads unless they lie alike on both."
        if self.entry.size == 0:
            return "warning", "The launch passes only the pointer; a kernel that follows it will misread the data."
        return "error", "The host copies its own layout, and the kernel will read another."


def difference(capture: Capture, sizes: Sizes) -> str:
    """Says how the sizes differ."""
    subject = capture.name or "a variable"
    if sizes.of_element:
        subject = f"what {subject} points at" if capture.passed == "pointer" else f"each element of {subject}"
    return f"{subject} has {counted(sizes.on_host, 'byte')} on the host and {sizes.on_device:,} on the device"
