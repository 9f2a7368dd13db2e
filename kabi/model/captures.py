"""The variables that an OpenMP region uses, as one side was compiled."""

from collections.abc import Mapping
from typing import Literal, NamedTuple


class Capture(NamedTuple):
    """One variable that a kernel takes. A size is None where debug information does not give it."""

    name: str | None
    passed: Literal["value", "pointer", "reference"]
    # Of the variable itself, also where a reference to it is passed.
    size: int | None
    # Of what a pointer points at, or of an element of an array of one dimension.
    element_size: int | None = None
    # flang leaves the padding at the end out of a derived type's size, so only another such size compares with it.
    may_lack_padding: bool = False


class Side(NamedTuple):
    """What the host's code, or one image, says of the variables that both use."""

    # By kernel, in order and without dyn_ptr. flang's DWARF may leave some out.
    captures: Mapping[str, tuple[Capture, ...]]
    # The size of each global variable of an image.
    variables: Mapping[str, int]
    # Why some or all of the debug information could not be read.
    unread: str | None = None
