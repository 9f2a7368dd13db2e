import pytest

from kabi.checks.sides import host_sizes
from kabi.model.binary import DebugInfo, DebugType, HostType, HostTypes, Param
from tests.checks.records import PATH, binary, heads, image, judged, kernel, messages, remarks

POINTER = HostType("pointer", 8, "pointer")
OPTIONS = HostType("Options", 24, offsets=(("mode", 0), ("scale", 8)))


def declared(*types):
    """nvcc's host code has a function with the kernel's symbol. Each type is that of another unit."""
    return HostTypes({"k": {(POINTER, type): f"{type.size}.cpp" for type in types}}, {})


def named(*types):
    """HIP's host code has only the struct."""
    return HostTypes({}, {types[0].name: {type: f"{type.size}.hip" for type in types}})


def check(host, second, device=None):
    return judged(host_sizes, binary(image("sm_80", kernel("k", 8, second), debug=device), debug=host))


@pytest.mark.parametrize(
    ("host", "type_name", "device"),
    [
        (declared(OPTIONS), None, None),
        (named(OPTIONS), "Options", None),
        (named(OPTIONS), "b8[8]", DebugInfo({"k": (None, DebugType("Options", 8, {}))})),
        (named(OPTIONS), "Options", DebugInfo({})),
        (named(OPTIONS), "Options", DebugInfo({"k": (DebugType("Other", 8, {}),)})),
        (named(OPTIONS)._replace(signatures={"k": {(None,): None}}), "Options", None),
    ],
)
def test_a_struct_of_two_sizes(host, type_name, device):
    result = check(host, (type_name, 8), device)
    assert heads(result) == [("host-device-size", "error", PATH, "k", None)]
    assert messages(result) == [
        "Parameter 1 of k is a Options, which has 24 bytes on the host and 8 on sm_80. Its fields, and perhaps later "
        "arguments, will be misread. Look for a member under #if, a long double, or empty base classes."
    ]
    twin = check(host, (type_name, 24), device)
    assert remarks(twin) == []
    assert twin.judged == {"by-value struct": 1}


def test_a_scalar_of_two_sizes():
    host = declared(HostType("long double", 16, "scalar"))
    (message,) = messages(check(host, 8))
    assert "is a long double, which has 16 bytes on the host and 8 on sm_80" in message
    assert check(host, 16).judged == {"scalar parameter": 1}


@pytest.mark.parametrize("step", [1, -1])
def test_the_order_of_the_units_does_not_matter(step):
    types = [OPTIONS, OPTIONS._replace(size=16)][::step]
    result = check(declared(*types), 24)
    assert heads(result) == [("host-device-size", "error", PATH, "k", None)]
    assert "16 bytes in the host code of 16.cpp and 24" in messages(result)[0]


@pytest.mark.parametrize(("offsets", "severities"), [(OPTIONS.offsets, ["warning"]), ((("other", 0),), [])])
def test_a_second_struct_of_the_name_counts_only_if_it_has_like_fields(offsets, severities):
    result = check(named(OPTIONS, HostType("Options", 16, offsets=offsets)), ("Options", 24))
    assert [finding.severity for finding in result.findings] == severities


@pytest.mark.parametrize("described", [declared, named])
def test_each_unit_may_have_its_own_kernel_and_type_of_one_name(described):
    images = [image("sm_80", kernel("k", 8, ("Options", size)), unit=size) for size in (16, 24)]
    assert remarks(judged(host_sizes, binary(*images, debug=described(OPTIONS, OPTIONS._replace(size=16))))) == []


@pytest.mark.parametrize(
    ("alignment", "is_stated", "param", "words"),
    [
        (4, False, Param(8, 24, alignment=8), "aligned to 4 on the host and to 8"),
        (8, False, Param(8, 24, alignment=8), None),
        (4, False, Param(16, 24), "to more, going by its offset of 16"),
        (16, True, Param(16, 24), None),
        (16, True, Param(8, 24), "to less, going by its offset of 8"),
        (8, True, Param(8, 24, alignment=1), "aligned to 8 on the host and to 1"),
        # The struct may be packed on both sides.
        (8, False, Param(8, 24, alignment=1), None),
    ],
)
def test_alignment(alignment, is_stated, param, words):
    result = check(declared(OPTIONS._replace(alignment=alignment, states_alignment=is_stated)), param)
    assert [(each.severity, words in each.message) for each in result.findings] == (
        [("warning", True)] if words else []
    )


@pytest.mark.parametrize(("offset", "count"), [(16, 1), (8, 0)])
def test_a_field_that_moves_in_a_struct_of_one_size(offset, count):
    device = DebugInfo({"k": (None, DebugType("Options", 24, {"mode": (0, 4), "scale": (offset, 8)}))})
    found = messages(check(declared(OPTIONS), 24, device))
    assert ["field scale is at offset 8 on the host and 16" in each for each in found] == [True] * count


@pytest.mark.parametrize(
    ("host", "second"),
    [(None, ("Options", 8)), (named(OPTIONS), ("Other", 8)), (named(OPTIONS), 8), (declared(OPTIONS), Param(8, None))],
)
def test_what_is_not_known_is_not_counted_as_judged(host, second):
    result = check(host, second)
    assert remarks(result) == []
    assert result.judged.total() == 0


def test_only_the_targets_that_differ_are_named():
    sizes = {"sm_100": 8, "sm_90": 8, "sm_80": 24}
    images = [image(arch, kernel("k", 8, size)) for arch, size in sizes.items()]
    other = binary(image("sm_80", kernel("j", ("Options", 24), ("Options", 24))), debug=named(OPTIONS))
    result = judged(host_sizes, binary(*images, image("sm_75", kernels=None), debug=declared(OPTIONS)), other)
    (message,) = messages(result)
    assert "and 8 on sm_90 sm_100. " in message
    assert result.judged == {"by-value struct": 3}


@pytest.mark.parametrize(("capture", "count"), [("scale", 1), ("other", 0)])
def test_lambdas_of_one_line_must_share_a_capture(capture, count):
    name = "(unnamed class at line 7)"
    host = named(HostType(name, 24, offsets=((capture, 0),)))
    device = DebugInfo({"k": (None, DebugType(name, 8, {"scale": (0, 8)}, is_named=False))})
    assert len(check(host, 8, device).findings) == count


@pytest.mark.parametrize(("stored", "size", "count"), [(8, 4, 1), (4, 4, 0), (12, 16, 0), (8, 3, 0), (16, 6, 1)])
def test_what_a_stub_stores_is_a_lower_bound_in_whole_words(stored, size, count):
    result = judged(host_sizes, binary(image("sm_80", kernel("k", size)), stored_sizes={(0, "k"): (stored,)}))
    assert heads(result) == [("host-device-size", "warning", PATH, "k", None)] * count
    assert result.judged == {"launch stub": 1}


def test_a_stub_that_was_not_followed_is_a_caveat():
    result = judged(host_sizes, binary(image("sm_80", kernel("k", 4)), stored_sizes={(0, "k"): ()}))
    assert "could not be followed" in result.caveats[0]
    assert result.judged.total() == 0
