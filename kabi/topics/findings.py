"""What each code of `check` and `diff` means. The module that reports a code also describes it."""

from kabi.checks.codes import CODES
from kabi.model.results import Table, Topic
from kabi.topics import topic

__all__ = ["CODES", "finding", "verdicts"]


def finding(code: str) -> Topic:
    """Explains a code: the fault in one line, then what it means and what to do."""
    fault, *paragraphs = CODES[code]
    return topic(code, f"{code}: {fault}", *paragraphs)


def verdicts() -> Topic:
    """Explains the words of `check --gpu`."""
    return topic(
        "verdicts",
        "verdicts: whether a library's kernels load on a GPU",
        Table(
            ("verdict", "meaning", "exit status"),
            (
                ("native", "every kernel has machine code that loads", "0"),
                ("jit", "every kernel loads, some only once the driver has compiled them", "0"),
                ("selective", "some kernels do not load, and look unused on this GPU", "0; 1 under --strict"),
                ("unknown", "part of it could not be read or judged", "3"),
                ("partial", "some kernels do not load", "1"),
                ("none", "no kernel loads", "1"),
            ),
        ),
        "A package has the verdict of its worst library, except that none beside another is partial. "
        "selective is an inference: nothing in a binary marks the code that its host avoids.",
    )
