"""What the marks and the words on a screen of launches mean."""

from collections.abc import Iterable, Iterator

from kabi.abi.openmp.bits import MAP_TYPES
from kabi.model.launch import Arg
from kabi.render.launches import map_words
from kabi.render.page import Page, dim

_MEANINGS = {
    "?": "not stated by the file, or decided at run time",
    "tofrom": "copied to the device before the kernel runs, and back afterwards",
    "alloc": "given room on the device, or found there; not copied",
    **{bit.name: bit.meaning for bit in MAP_TYPES.bits},
    "literal": "passed by value",
    "member of N": "lies inside what entry N maps",
    "mapper": "a declare mapper adds entries at run time; the size is the struct's own",
    # Those of a runtime's log.
    "firstprivate": "passed by value",
    "use_address": "a pointer, which is looked up among the mappings",
}


def show_legend(page: Page, args: Iterable[Arg]) -> None:
    """Explains the question mark, and each word that these entries are shown with."""
    used = {"?", *(word for arg in args for word in _words(arg))}
    page.gap()
    page.table((), [(dim(word), dim(meaning)) for word, meaning in _MEANINGS.items() if word in used], indent=0)


def _words(arg: Arg) -> Iterator[str]:
    if arg.map_type is None:
        yield arg.kind or "?"
        return
    yield from map_words(arg)
    if arg.member_of is not None:
        yield "member of N"
    if arg.mapper or arg.mapper_name:
        yield "mapper"
