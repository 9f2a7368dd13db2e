"""Spellings of types against their sizes on 64-bit Linux, and which pairs of kinds disagree."""

from itertools import product

import pytest

from kabi.abi.c.caller_types import conflict, kind_in_image, parse

SCALARS = {
    ("pointer", 8): "float*; const Foo *; int& x; char* __restrict__ p; void (*)(int); ctypes.c_void_p; CUdeviceptr",
    ("signed", 1): "char; signed char; int8_t; s8",
    ("signed", 2): "short; short int; signed short; np.int16",
    ("signed", 4): "int; signed; signed int; const int; std::int32_t; ctypes.c_int; torch.int32",
    ("signed", 8): "long; long int; long long; long long int; signed long; ssize_t; ptrdiff_t; s64",
    ("signed", 16): "__int128; int128_t",
    ("unsigned", 1): "bool; unsigned char; uint8_t",
    ("unsigned", 2): "unsigned short; unsigned short int; u16",
    ("unsigned", 4): "unsigned; unsigned int; uint; numpy.uint32",
    ("unsigned", 8): "size_t; unsigned long; unsigned long int; unsigned long long; uintptr_t; ctypes.c_ulonglong",
    ("unsigned", 16): "unsigned __int128",
    ("integer", 4): "i32",
    ("float", 2): "__half; __nv_bfloat16; float16; f16",
    ("float", 4): "float; volatile  float; np.float32; cp.single",
    ("float", 8): "double; f64; cupy.float64",
}


@pytest.mark.parametrize(("kind", "size"), SCALARS)
def test_scalars(kind, size):
    spellings = SCALARS[kind, size].split("; ")
    assert {spelling: parse(spelling) for spelling in spellings} == dict.fromkeys(spellings, (kind, size, size))


@pytest.mark.parametrize(
    ("spelling", "size", "alignment"),
    [
        ("int[4]", 16, 4),
        ("double [3]", 24, 8),
        ("short[2][3]", 12, 2),
        ("bytes[24]", 24, 1),
        ("b8[5]", 5, 1),
        ("float1", 4, 4),
        ("float2", 8, 8),
        ("float3", 12, 4),
        ("float4", 16, 16),
        ("uchar4", 4, 4),
        ("double4", 32, 16),
        ("np.complex128", 16, 16),
    ],
)
def test_arrays_and_vectors(spelling, size, alignment):
    assert parse(spelling) == ("bytes", size, alignment)


@pytest.mark.parametrize("spelling", ["", "Options", "Options[2]", "vec4", "float5", "int24", "unsigned Options"])
def test_a_name_that_gives_no_size(spelling):
    assert parse(spelling) is None


def test_endless_dimensions_are_not_followed():
    assert parse("char" + "[1]" * 5000) is None


@pytest.mark.parametrize(
    ("spelling", "kind"),
    [
        ("ptr", "pointer"),
        ("local ptr", "pointer"),
        ("Options*", "pointer"),
        ("int", "signed"),
        ("unsigned long", "unsigned"),
        ("f32", "float"),
        ("i64", "integer"),
        ("u32", "integer"),
        ("s64", "integer"),
        ("u64", None),
        ("b32", None),
        ("b8[16]", None),
        ("float4", None),
        ("Half", None),
        ("options", None),
        ("Holder<void (*)(int)>", None),
        ("Holder<int>*", "pointer"),
        (None, None),
    ],
)
def test_what_an_image_proves(spelling, kind):
    assert kind_in_image(spelling) == kind


CONFLICTS = [{"pointer", "signed"}, *({"float", other} for other in ("pointer", "signed", "unsigned", "integer"))]


def test_every_pair_of_kinds():
    kinds = ("pointer", "signed", "unsigned", "integer", "float", "bytes", None)
    for first, second in product(kinds, repeat=2):
        assert conflict(first, second) == ({first, second} in CONFLICTS), (first, second)


@pytest.mark.parametrize(("passed", "is_wrong"), [("int64_t", True), ("uint64_t", False), ("void*", False)])
def test_an_integer_passed_for_a_pointer(passed, is_wrong):
    assert conflict(parse(passed).kind, kind_in_image("float*")) == is_wrong
