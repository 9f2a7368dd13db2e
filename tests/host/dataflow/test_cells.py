import operator

import pytest

from kabi.host.dataflow import cells
from kabi.host.dataflow.cells import CONSTANT, COPIED, DERIVED, VARIABLE


@pytest.mark.parametrize(
    ("number", "width", "value"),
    [(0x0102, 2, (2, 1)), (0x0102, 3, (2, 1, 0)), (0xFFFF02, 2, (2, 0xFF)), (-2, 2, (0xFE, 0xFF))],
)
def test_a_constant_is_little_endian_and_wraps(number, width, value):
    assert cells.constant(number, width) == value


def test_every_byte_carries_the_origin():
    assert cells.constant(0x0102, 2, COPIED) == (COPIED | 2, COPIED | 1)
    assert cells.address(5) == (DERIVED | 5, *[DERIVED] * 7)


@pytest.mark.parametrize(
    ("value", "at_most", "number"),
    [
        ((2, 1), CONSTANT, 0x0102),
        ((0xFF, 0xFF), CONSTANT, 0xFFFF),
        ((2, COPIED), CONSTANT, None),
        ((2, COPIED | 0xFF), COPIED, 0xFF02),
        ((DERIVED, 1), COPIED, None),
        ((2, None), VARIABLE, None),
    ],
)
def test_a_number_needs_every_byte_to_be_certain_enough(value, at_most, number):
    assert cells.integer(value, at_most) == number


def test_a_number_may_be_of_any_origin_unless_that_is_limited():
    assert cells.integer((VARIABLE | 0xFF,)) == 0xFF


def test_bytes_lose_their_origin_and_unknown_ones_are_zero():
    assert cells.to_bytes((DERIVED | 7, None, 9)) == b"\x07\x00\x09"


@pytest.mark.parametrize(
    ("value", "origin"), [((), CONSTANT), ((None, 0xFF), CONSTANT), ((COPIED | 9, None, DERIVED | 1), DERIVED)]
)
def test_the_origin_is_that_of_the_most_doubtful_byte(value, origin):
    assert cells.origin(value) == origin


def test_doubt_is_raised_and_never_lowered():
    value = (None, 1, COPIED | 2, DERIVED | 3, VARIABLE | 4)
    assert cells.doubted(value, DERIVED) == (None, DERIVED | 1, DERIVED | 2, DERIVED | 3, VARIABLE | 4)


@pytest.mark.parametrize(
    ("value", "width", "zero_extended", "sign_extended"),
    [
        ((1, 2, 3), 2, (1, 2), (1, 2)),
        ((), 0, (), ()),
        ((0x80, 0x7F), 3, (0x80, 0x7F, 0), (0x80, 0x7F, 0)),
        ((1, 2, 0x80), 5, (1, 2, 0x80, 0, 0), (1, 2, 0x80, 0xFF, 0xFF)),
        ((COPIED | 0x80,), 2, (COPIED | 0x80, 0), (COPIED | 0x80, COPIED | 0xFF)),
        ((COPIED | 1,), 2, (COPIED | 1, 0), (COPIED | 1, COPIED)),
        ((1, None), 3, (1, None, 0), (1, None, None)),
    ],
)
def test_resizing(value, width, zero_extended, sign_extended):
    assert cells.resized(value, width) == zero_extended
    assert cells.resized(value, width, signed=True) == sign_extended


@pytest.mark.parametrize(
    ("left", "right", "at_least", "result"),
    [
        ((7, 0), (2,), CONSTANT, (5, 0)),
        ((COPIED | 7,), (2,), CONSTANT, (COPIED | 5,)),
        ((7,), (VARIABLE | 2,), COPIED, (VARIABLE | 5,)),
        ((7,), (2,), DERIVED, (DERIVED | 5,)),
        ((7, None), (2,), CONSTANT, (None, None)),
        ((7, 0), (None,), CONSTANT, (None, None)),
    ],
)
def test_a_result_is_as_doubtful_as_its_operands(left, right, at_least, result):
    assert cells.combined(operator.sub, left, right, at_least) == result


@pytest.mark.parametrize(
    ("value", "amount", "result"),
    [
        ((0xFF, 0), 1, (0, 1)),
        ((DERIVED | 5,), -2, (DERIVED | 3,)),
        ((5, None), 0, (5, None)),
        ((5, None), 1, (None, None)),
    ],
)
def test_adding(value, amount, result):
    assert cells.plus(value, amount) == result


def test_a_part_is_spliced_in_as_far_as_it_fits():
    assert cells.spliced((1, 2, 3, 4, 5), 1, (8, 9)) == (1, 8, 9, 4, 5)
    assert cells.spliced((1, 2, 3, 4), 3, (8, 9)) == (1, 2, 3, 8)


def test_lanes_and_back():
    assert cells.lanes((1, 2, 3, None), 2) == [(1, 2), (3, None)]
    assert cells.joined([(1, 2), (3, None)]) == (1, 2, 3, None)


def test_values_agree_byte_by_byte_and_on_the_origin_too():
    assert cells.agreed((1, 2, 3, None, 5), (1, 9, COPIED | 3, 4)) == (1, None, None, None)
