"""An order in which the first few of many findings are as varied as they can be."""

from collections import Counter
from collections.abc import Hashable, Iterable


def in_turns(kinds_and_files: Iterable[tuple[Hashable, str | None]]) -> list[int]:
    """Returns the items' indices, taking turns among the kinds and then the files.

    So a thousand removed kernels hide no dropped target, and one library's fault on many GPUs hides no other's.
    """
    of_kind: Counter[Hashable] = Counter()
    of_file: Counter[Hashable] = Counter()
    turns = []
    for kind, file in kinds_and_files:
        turns.append((of_file[kind, file], of_kind[kind]))
        of_file[kind, file] += 1
        of_kind[kind] += 1
    return sorted(range(len(turns)), key=turns.__getitem__)
