"""Edits a generated library at random: `diff` reports exactly that edit, and nothing for no edit."""

from dataclasses import dataclass, replace
from random import Random

import pytest

from kabi.checks.changes.diff import compare
from kabi.model.binary import Param
from kabi.model.findings import Diff
from tests.checks.records import binary, image, kernel

TRIALS = 150
TARGETS = ("sm_80", "sm_90", "gfx90a")
SYMBOLS = ("fill", "fold", "scan", "sort")
# No value of one of these suits another.
SIZES = {"char": 1, "short": 2, "int": 4, "float": 4, "long": 8, "double": 8, "float4": 16}


@dataclass(frozen=True)
class Declaration:
    types: tuple[str, ...]
    bound: int
    block: tuple[int, int, int] | None = None
    cluster: tuple[int, int, int] | None = None


def generated(random):
    """The declaration of each copy, by its unit, target and symbol. Units may disagree on a symbol."""
    library = {}
    for symbol in SYMBOLS:
        declaration = None
        for unit in random.sample(range(4), random.randint(1, 3)):
            if declaration is None or random.random() < 0.5:
                types = tuple(random.sample(sorted(SIZES), random.randint(2, 5)))
                declaration = Declaration(types, random.choice((128, 256, 512)))
            library |= {(unit, target, symbol): declaration for target in TARGETS}
    return library


def built(library, random):
    """The library, linked in a random order."""
    places = random.sample(range(4), 4)
    images = {}
    for (unit, target, symbol), declaration in library.items():
        key = (places[unit], target)
        images.setdefault(key, image(target, unit=places[unit])).kernels.append(compiled(symbol, declaration))
    return binary(*(images[key] for key in sorted(images)))


def compiled(symbol, declaration):
    params = []
    end = 0
    for type in declaration.types:
        offset = end + -end % SIZES[type]
        params.append(Param(offset, SIZES[type], type))
        end = offset + SIZES[type]
    bounds = {"max_threads": declaration.bound, "required_threads": declaration.block, "cluster": declaration.cluster}
    return kernel(symbol, *params, **bounds)


def findings(old, new, random):
    result = Diff()
    compare(built(old, random), built(new, random), result)
    return result.findings


def spelled(type):
    return f"{type} of {SIZES[type]} byte{'s' if SIZES[type] > 1 else ''}"


# Each edit gives the new declaration, the finding's code and severity, and words of its message.
def insert(was, random):
    index = random.randint(0, len(was.types))
    type = random.choice(sorted(SIZES.keys() - was.types))
    now = replace(was, types=(*was.types[:index], type, *was.types[index:]))
    return now, "layout-changed", "error", f"parameter {index} ({spelled(type)}) is inserted"


def remove(was, random):
    index = random.randrange(len(was.types))
    now = replace(was, types=was.types[:index] + was.types[index + 1 :])
    return now, "layout-changed", "error", f"parameter {index} ({spelled(was.types[index])}) is removed"


def swap(was, random):
    first, second = sorted(random.sample(range(len(was.types)), 2))
    types = list(was.types)
    types[first], types[second] = types[second], types[first]
    words = f"parameter {second} changes from {spelled(types[first])} to {spelled(types[second])}"
    return replace(was, types=tuple(types)), "layout-changed", "error", words


def resize(was, random):
    index = random.randrange(len(was.types))
    type = random.choice([type for type, size in SIZES.items() if size != SIZES[was.types[index]]])
    now = replace(was, types=(*was.types[:index], type, *was.types[index + 1 :]))
    words = f"parameter {index} changes from {spelled(was.types[index])} to {spelled(type)}"
    return now, "layout-changed", "error", words


def rebound(was, random):
    bound = random.choice((was.bound // 2, was.bound * 2))
    severity = "warning" if bound < was.bound else "note"
    return replace(was, bound=bound), "bounds-changed", severity, f"from {was.bound} threads to {bound:,} threads"


def require_block(was, random):
    side = random.choice((2, 4))
    return replace(was, block=(32, side, 1)), "bounds-changed", "error", f"block goes from none to 32x{side},"


def require_cluster(was, random):
    side = random.choice((2, 4))
    return replace(was, cluster=(side, 1, 1)), "bounds-changed", "error", f"cluster goes from none to {side},"


def test_no_edit_gives_no_finding():
    for seed in range(TRIALS):
        random = Random(seed)
        library = generated(random)
        assert findings(library, library, random) == [], seed


@pytest.mark.parametrize("edit", [insert, remove, swap, resize, rebound, require_block, require_cluster])
def test_an_edit_of_any_copy_is_the_only_finding(edit):
    for seed in range(TRIALS):
        random = Random(seed)
        library = generated(random)
        unit, target, symbol = random.choice(sorted(library))
        now, code, severity, words = edit(library[unit, target, symbol], random)
        targets = random.choice(([target], TARGETS))
        edited = library | {(unit, each, symbol): now for each in targets}
        found = findings(library, edited, random)
        assert [(each.code, each.severity, each.kernel) for each in found] == [(code, severity, symbol)], seed
        assert words in found[0].message.lower(), seed
        assert (target in found[0].message) == (targets != TARGETS), seed
