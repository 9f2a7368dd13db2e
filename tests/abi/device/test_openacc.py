"""Device types, against libgomp's answers and the vendors' headers."""

import pytest

from kabi.abi.device import openacc


@pytest.mark.parametrize(("device", "true_for"), [("host", [0, 2]), ("nvptx", [4, 5]), ("amdgcn", [4, 8])])
def test_libgomps_answers(device, true_for):
    assert [number for number in range(-3, 12) if openacc.on_device(device, number)] == true_for


def test_only_the_low_32_bits_count():
    assert openacc.on_device("host", 0x1_0000_0002)
    assert not openacc.on_device("host", 0x2_0000_0001)


@pytest.mark.parametrize(
    ("argument", "read"), [(-1, -1), (2**32 - 1, -1), (2**31 - 1, 2**31 - 1), (2**31, -(2**31)), (2**32 + 5, 5)]
)
def test_the_argument_is_a_signed_enum(argument, read):
    assert openacc.narrowed(argument) == read


@pytest.mark.parametrize(
    ("number", "gcc", "pgi"),
    [
        (2, "host", "host"),
        (3, None, "not_host"),
        (4, "not_host", "nvidia"),
        (5, "nvidia", "radeon"),
        (-1, "current", None),
        (10, None, "current"),
    ],
)
def test_a_number_depends_on_its_vendor(number, gcc, pgi):
    assert openacc.meanings(number) == {"GCC": gcc, "PGI": pgi}
