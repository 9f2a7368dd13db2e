import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import ValidationError

from kabi import KabiError
from kabi.abi.openmp.kernel_args import STRUCTS, KernelArgsV1, KernelArgsV3
from kabi.jit.builder import struct_type
from tests.support import OPENMP

MEASURED = {
    "Version": 0, "NumArgs": 4, "ArgBasePtrs": 8, "ArgPtrs": 16, "ArgSizes": 24, "ArgTypes": 32, "ArgNames": 40,
    "ArgMappers": 48, "Tripcount": 56, "Flags": 64, "NumTeams": 72, "ThreadLimit": 84, "DynCGroupMem": 96,
}  # fmt: skip


def test_offsets_and_sizes_are_the_measured_ones():
    assert {member.c_name: member.offset for member in KernelArgsV3.members().values()} == MEASURED
    assert [STRUCTS[label].size() for label in range(1, 6)] == [64, 104, 104, 104, 104]


def test_the_jit_type_is_the_one_that_clang_emits():
    text = (OPENMP / "basic-clang22-O2-host.ll").read_text()
    clangs = re.search(r"%struct.__tgt_kernel_arguments = type (.*)", text)[1]
    assert str(struct_type(KernelArgsV3)).replace(" ", "") == clangs.replace(" ", "")


def test_packs_little_endian():
    packed = KernelArgsV1(version=1, num_args=0x0203, tripcount=0x0405).pack()
    assert packed == b"\x01\0\0\0\x03\x02\0\0" + bytes(48) + b"\x05\x04" + bytes(6)


@given(st.integers(1, 5), st.binary(min_size=100, max_size=100))
def test_unpacking_loses_only_the_padding(label, data):
    struct = STRUCTS[label]
    assert struct.unpack(data + b"junk").pack() == (data + bytes(4))[: struct.size()]


@pytest.mark.parametrize("field", [{"num_args": 1 << 32}, {"tripcount": -1}, {"num_teams": (1, 1 << 32, 1)}])
def test_a_value_must_fit_its_field(field):
    with pytest.raises(ValidationError):
        KernelArgsV3(version=3, **field)


def test_too_few_bytes():
    with pytest.raises(KabiError, match="takes 104 bytes, but there are 64"):
        KernelArgsV3.unpack(bytes(64))
