import re

import pytest

from kabi.checks.changes.diff import compare
from kabi.model.binary import DebugInfo, DebugParam, DebugType, Param
from kabi.model.findings import Diff
from tests.checks.records import binary, image, kernel, region, remarks

INT = ("int", 4)
LONG = ("long", 8)
FLOAT = ("float", 4)
POINTER = ("float*", 8)
MISREAD = ". An old caller's values will be misread."
NO_PARAMETERS = "some images record no parameters, so their kernels' layouts were not compared"


def compared(old, new):
    result = Diff()
    compare(binary(*old), binary(*new), result)
    return result


def change(result):
    """What the one layout-changed finding says has changed; None without such a finding."""
    found = [finding.message for finding in result.findings if finding.code == "layout-changed"]
    assert len(found) <= 1
    return found[0].removesuffix(MISREAD) if found else None


def between(was, now, arch="sm_80"):
    return compared([image(arch, was)], [image(arch, now)])


@pytest.mark.parametrize(
    ("was", "now", "words"),
    [
        ([INT, POINTER], [INT, POINTER], None),
        ([INT], [("unsigned int", 4)], None),
        ([POINTER], [("int*", 8)], None),
        ([POINTER], [("unsigned long", 8)], None),
        ([INT], [4], None),
        ([INT], [LONG], "Parameter 0 changes from int of 4 bytes to long of 8 bytes"),
        ([INT], [FLOAT], "Parameter 0 changes from int of 4 bytes to float of 4 bytes"),
        ([POINTER], [LONG], "Parameter 0 changes from float* of 8 bytes to long of 8 bytes"),
        ([4, 1], [4, 2], "Parameter 1 changes from a value of 1 byte to a value of 2 bytes"),
        ([INT, 16], [INT, Param(16, 16)], "Parameter 1 moves from offset 4 to 16"),
        ([], [INT], "It took 0 parameters, and now takes 1: parameter 0 (int of 4 bytes) is inserted"),
        ([INT], [INT, LONG], "It took 1 parameter, and now takes 2: parameter 1 (long of 8 bytes) is inserted"),
        (
            [INT, FLOAT, INT],
            [INT, INT],
            "It took 3 parameters, and now takes 2: parameter 1 (float of 4 bytes) is removed",
        ),
        (
            [1, 2, 4],
            [1, 8, 16, 2, 4],
            "It took 3 parameters, and now takes 5: "
            "parameters 1 (a value of 8 bytes) and 2 (a value of 16 bytes) are inserted",
        ),
        (
            [INT],
            [INT, INT],
            "It took 1 parameter, and now takes 2: parameter 1 (int of 4 bytes) is inserted, or an earlier one like it",
        ),
        (
            [8, INT, 2],
            [8, FLOAT, LONG, 2],
            "It took 3 parameters, and now takes 4: "
            "from parameter 1 on, (int of 4 bytes) become (float of 4 bytes, long of 8 bytes)",
        ),
        ([INT], [Param(None, None, "Opaque")], None),
        ([Param(None, None, "ptr")], [FLOAT], "Parameter 0 changes from ptr to float of 4 bytes"),
        ([], [Param(None, 0, "texref")], "It took 0 parameters, and now takes 1: parameter 0 (texref) is inserted"),
    ],
)
def test_parameters(was, now, words):
    assert change(between(kernel("k", *was), kernel("k", *now))) == words


def test_every_inserted_parameter_is_named_wherever_it_stands():
    words = change(between(kernel("k", *[INT] * 20), kernel("k", LONG, *[INT] * 20, *[FLOAT] * 5)))
    assert re.findall(r"(\d+) \(", words) == ["0", "21", "22", "23", "24", "25"]


@pytest.mark.parametrize(("length", "shown"), [(59, "T" * 59), (60, "T" * 57 + "...")])
def test_a_long_type_is_cut(length, shown):
    assert change(between(kernel("k", INT), kernel("k", ("T" * length, 8)))).endswith(f"to {shown} of 8 bytes")


@pytest.mark.parametrize(("count", "ending"), [(12, "float of 4 bytes"), (14, "; and 2 other changes")])
def test_a_dozen_changes_are_named(count, ending):
    words = change(between(kernel("k", *[INT] * count), kernel("k", *[FLOAT] * count)))
    assert words.count("changes from") == 12
    assert words.endswith(ending)


@pytest.mark.parametrize(("size", "codes"), [(8, []), (16, ["layout-changed"])])
def test_a_type_that_left_an_anonymous_namespace(size, codes):
    was = kernel("_Z1kN12_GLOBAL__N_13JobE", ("(anonymous namespace)::Job", 8))
    assert [each.code for each in between(was, kernel("_Z1k3Job", ("Job", size))).findings] == codes


def with_signature(*params):
    """An image whose DWARF gives each of a kernel's two parameters a name and a kind."""
    signature = tuple(DebugParam(name, kind, {}) for name, kind in params)
    return [image("sm_80", kernel("k", 4, 4), debug=DebugInfo({"k": (None, None)}, {}, signatures={"k": signature}))]


@pytest.mark.parametrize(
    ("params", "words"),
    [
        ([("height", "unsigned"), ("width", "signed")], None),
        ([("columns", "signed"), ("depth", "signed")], None),
        (
            [("rows", "signed"), ("columns", "float")],
            "Parameter 1 changes from a signed integer to a floating-point number",
        ),
        (
            [("columns", "signed"), ("rows", "signed")],
            "Parameter 0 (rows) becomes parameter 1; parameter 1 (columns) becomes parameter 0",
        ),
    ],
)
def test_what_only_dwarf_shows_of_scalars(params, words):
    assert change(compared(with_signature(("rows", "signed"), ("columns", "signed")), with_signature(*params))) == words


def test_a_changed_signature_makes_every_type_count():
    was = kernel("_Z1kiPf", INT, POINTER)
    words = change(between(was, kernel("_Z1kiPi", INT, ("int*", 8))))
    assert words.startswith("Parameter 1 changes from float* of 8 bytes to int* of 8 bytes. ")
    assert change(between(was, kernel("_Z1kiPf", INT, ("u64", 8)))) is None
    assert change(between(kernel("k", INT, ("u64", 8)), was)) is None


def test_only_amd_tells_every_pointer_from_a_value():
    pointer = kernel("k", ("global ptr", 8))
    value = kernel("k", 8)
    assert change(between(pointer, value, "gfx90a")).startswith("Parameter 0 changes")
    assert change(between(value, pointer, "gfx90a")).startswith("Parameter 0 changes")
    assert change(between(pointer, kernel("k", POINTER), "gfx90a")) is None
    assert change(between(value, kernel("k", LONG), "gfx90a")) is None
    assert change(between(pointer, value, "sm_80")) is None
    assert change(compared([image("gfx90a", pointer)], [image("sm_80", value)])) is None


def test_across_targets_sizes_count_and_offsets_do_not():
    old = [image("sm_80", kernel("k", INT, 16))]
    assert change(compared(old, [image("gfx90a", kernel("k", INT, Param(16, 16)))])) is None
    assert change(compared(old, [image("gfx90a", kernel("k", INT, 32))])).startswith("Parameter 1 changes")


def test_a_change_on_only_the_last_target():
    same = kernel("k", INT)
    old = [image(arch, same) for arch in ("sm_75", "sm_80", "sm_90")]
    assert change(compared(old, [*old[:2], image("sm_90", kernel("k", LONG))])).startswith("Parameter 0 changes")
    assert change(compared([*old[:2], image("sm_90", kernel("k", LONG))], old)).startswith("Parameter 0 changes")


def test_the_image_with_most_types_tells_the_change():
    old = [image("sm_80", kernel("k", ("Box", 4))), image("sm_90", kernel("k", 4))]
    new = [image("sm_80", kernel("k", ("Box", 8))), image("sm_90", kernel("k", 8))]
    assert change(compared(old, new)) == "Parameter 0 changes from Box of 4 bytes to Box of 8 bytes"


@pytest.mark.parametrize(
    ("was", "now", "words"),
    [
        ("first", "last", "It took dyn_ptr first, and now takes dyn_ptr last"),
        ("none", "first", "It took no dyn_ptr, and now takes dyn_ptr first"),
        ("first", "first", None),
        ("first", None, None),
        (None, "last", None),
    ],
)
def test_dyn_ptr(was, now, words):
    assert change(between(region(2, was), region(2, now))) == words


@pytest.mark.parametrize(
    ("was", "now", "words"),
    [
        (kernel("k", 8, slots=2), kernel("k", 8, slots=3), "It took 2 values, and now takes 3"),
        (kernel("k", 8, slots=2), kernel("k", 8, slots=2), None),
        (kernel("k", params=None), kernel("k", 8), None),
        (kernel("k", 8), kernel("k", params=None), None),
    ],
)
def test_kernels_whose_parameters_are_not_recorded(was, now, words):
    result = between(was, now, "x86_64")
    assert change(result) == words
    assert result.caveats == [NO_PARAMETERS]


def test_a_parameter_without_a_type_is_a_caveat():
    (caveat,) = remarks(between(kernel("k", 16), kernel("k", 16)))
    assert "show only in DWARF" in caveat
    assert remarks(between(kernel("k", INT), kernel("k", INT))) == []


SHAPED = kernel("k", 8, 16)


def with_dwarf(**fields):
    """Two targets that share one kernel. Only the second has DWARF, where each field is an offset and a size."""
    debug = DebugInfo({"k": (None, DebugType("Shape", 16, fields))})
    return [image("sm_80", SHAPED), image("sm_90", SHAPED, debug=debug)]


@pytest.mark.parametrize(
    ("fields", "words"),
    [
        ({"rows": (0, 4), "columns": (4, 4)}, None),
        ({"height": (0, 4), "columns": (4, 4), "added": (8, 4)}, None),
        ({"columns": (4, 4)}, "In parameter 1 (Shape), field rows is gone"),
        ({"rows": (8, 4), "columns": (4, 4)}, "In parameter 1 (Shape), field rows moves from offset 0 to 8"),
        ({"height": (0, 4), "columns": (4, 8)}, "In parameter 1 (Shape), field columns changes from 4 to 8 bytes"),
    ],
)
def test_fields(fields, words):
    assert change(compared(with_dwarf(rows=(0, 4), columns=(4, 4)), with_dwarf(**fields))) == (
        words and f"{words} (seen on sm_90)"
    )


def test_dwarf_hides_no_change_of_an_earlier_parameter():
    debug = DebugInfo({"k": (None, None)})
    old = [image("sm_80", kernel("k", INT, INT), debug=debug)]
    new = [image("sm_80", kernel("k", FLOAT, INT), debug=debug)]
    assert change(compared(old, new)).startswith("Parameter 0 changes")


@pytest.mark.parametrize("functions", [{}, {"k": (None, None)}, {"k": (DebugType("Shape", 16, {}),)}])
def test_fields_need_dwarf_on_both_sides(functions):
    described = with_dwarf(rows=(0, 4))
    other = [image("sm_90", SHAPED, debug=DebugInfo(functions))]
    assert change(compared(described, other)) is None
    assert change(compared(other, described)) is None
