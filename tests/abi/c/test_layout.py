"""Structs declared as models, against the layout that ctypes gives the same fields."""

import ctypes

import pytest
from pydantic import Field, ValidationError

from kabi.abi.c.layout import U16, U32, U64, Struct, U16x3, reserved
from kabi.model.errors import KabiError

VALUES = {"tag": 0x0102, "address": 0x1122334455667788, "shape": (1, 2, 0xFFFF), "count": 0xA0B0C0D0}


class Native(ctypes.LittleEndianStructure):
    _fields_ = (
        ("tag", ctypes.c_uint16),
        ("address", ctypes.c_uint64),
        ("shape", ctypes.c_uint16 * 3),
        ("spare", ctypes.c_uint8 * 3),
        ("count", ctypes.c_uint32),
        ("flags", ctypes.c_uint16),
    )


@pytest.fixture
def sample():
    """A new class for each test, since a class's layout is worked out only once."""

    class Sample(Struct):
        tag: U16 = Field(title="Tag", description="what this is")
        address: U64
        shape: U16x3
        spare: reserved(3)
        count: U32
        flags: U16 = 0

    return Sample


def test_offsets_and_sizes(sample):
    fields = {name: getattr(Native, name) for name, _ in Native._fields_}
    expected = [(name, field.offset, field.size) for name, field in fields.items()]
    assert [(member.name, member.offset, member.size) for member in sample.members().values()] == expected
    assert sample.size() == ctypes.sizeof(Native) == 40


def test_names_and_meanings(sample):
    tag, address, *_ = sample.members().values()
    assert (tag.c_name, tag.meaning) == ("Tag", "what this is")
    assert (address.c_name, address.meaning) == ("address", "")
    assert sample.members()["spare"].ctype.spelling == "u8[3]"


def test_pack(sample):
    assert sample(**VALUES).pack() == bytes(Native(**VALUES))


@pytest.mark.parametrize("surplus", [b"", b"\xff"])
def test_unpack(sample, surplus):
    assert sample.unpack(bytes(Native(**VALUES)) + surplus) == sample(**VALUES)


def test_too_few_bytes(sample):
    with pytest.raises(KabiError, match="Sample takes 40 bytes, but there are 39"):
        sample.unpack(bytes(39))


def test_an_array_is_read_element_by_element(sample):
    known = {(16, 2): 7, (20, 2): 9}
    assert sample.members()["shape"].read(lambda offset, width: known.get((offset, width))) == (7, None, 9)


def test_an_array_of_two_is_an_array():
    class Pair(Struct):
        both: reserved(2)

    assert Pair.unpack(b"\x01\x02").both == (1, 2)
    assert Pair(both=(1, 2)).pack() == b"\x01\x02"


@pytest.mark.parametrize("wrong", [{"tag": 1 << 16}, {"count": -1}, {"address": 1 << 64}, {"other": 0}])
def test_a_value_that_does_not_fit(sample, wrong):
    with pytest.raises(ValidationError):
        sample(**VALUES | wrong)
