"""--call on kernels whose arguments are set by index."""

import pytest

from kabi.checks.sides import call
from kabi.model.binary import Param
from tests.checks.records import binary, image, judged, kernel, remarks

POINTER = Param(32, 8, "float*")
FLOAT = Param(16, 4, "float")


def check(text, *items, **fields):
    library = binary(image("pvc", kernel("k", *items, **fields), format="intel-elf"))
    return judged(call, library, call=call.split_call(text))


def test_offsets_are_the_drivers_concern():
    assert remarks(check("ptr, float", POINTER, FLOAT)) == []


@pytest.mark.parametrize(
    ("text", "param", "fits"),
    [
        ("float3", Param(None, 16, "f32x3"), True),
        ("const sycl::float3 v", Param(None, 16, "struct"), True),
        ("float3", Param(None, 12, "struct"), True),
        ("float3 *v", Param(None, 16, "f32x3"), False),
        ("double8", Param(None, 64, "f64x8"), True),
        ("double8", Param(None, 32, "f64x4"), False),
        ("float16", Param(None, 64, "f32x16"), True),
        ("np.float16", Param(None, 64, "f32x16"), False),
        ("sycl::half", Param(None, 2, "f16"), True),
        ("Shape s", Param(None, 16, "struct Shape"), True),
        ("int", FLOAT, False),
        ("double", FLOAT, False),
    ],
)
def test_types(text, param, fits):
    assert [finding.severity for finding in check(text, param).findings] == ([] if fits else ["error"])


def test_an_argument_without_a_size_is_a_caveat():
    assert any("only counted" in caveat for caveat in check("ptr", Param(None, None, "image")).caveats)


def test_a_call_without_the_dropped_arguments_fits():
    assert remarks(check("ptr, float", POINTER, FLOAT, dropped=(0, 2))) == []


@pytest.mark.parametrize(
    ("text", "severity", "words"),
    [
        ("char, ptr, Unused, float", "warning", "fits the source, but the compiler dropped arguments 0 and 2"),
        ("char, ptr, ptr, double", "error", "argument 3 (double) has 8 bytes"),
        ("ptr, float, int", "error", "argument 2 is surplus. The compiler dropped arguments 0 and 2"),
        ("char, ptr", "error", "argument 0 (char) has 1 byte"),
        ("ptr", "error", "argument 1 is missing"),
    ],
)
def test_a_call_that_does_not_mind_the_dropped_arguments(text, severity, words):
    (finding,) = check(text, POINTER, FLOAT, dropped=(0, 2)).findings
    assert finding.severity == severity
    assert words in finding.message
    assert "--emit" not in finding.message
