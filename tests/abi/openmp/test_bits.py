import pytest

from kabi import KabiError
from kabi.abi.openmp import bits, spelling
from kabi.model.launch import Arg, Launch

MAP_TYPES = {
    "to": 0x1, "from": 0x2, "always": 0x4, "delete": 0x8, "ptr_and_obj": 0x10, "target_param": 0x20,
    "return_param": 0x40, "private": 0x80, "literal": 0x100, "implicit": 0x200, "close": 0x400, "present": 0x1000,
    "ompx_hold": 0x2000, "attach": 0x4000, "fb_nullify": 0x8000, "non_contig": 0x100000000000,
}  # fmt: skip


@pytest.mark.parametrize(("name", "value"), MAP_TYPES.items())
def test_each_bit_has_llvms_value(name, value):
    assert bits.map_bits(value) == (name,)
    assert spelling.map_type(name) == value


@pytest.mark.parametrize(
    ("map_type", "names", "parent"),
    [
        (0, (), None),
        (0x320, ("target_param", "literal", "implicit"), None),
        (0x10801, ("to", "0x10800"), None),
        (1 << 47, ("0x800000000000",), None),
        (0x1000000000003, ("to", "from"), 0),
        (0xFFFF << 48, (), 0xFFFE),
    ],
)
def test_a_map_type_is_bits_and_a_parent(map_type, names, parent):
    assert bits.decode_arg(Arg(map_type=map_type)) == Arg(map_type=map_type, map_bits=names, member_of=parent)


def test_decoding_counts_the_entries_and_names_the_flags():
    launch = bits.decode(Launch(version=3, num_args=9, args=(Arg(map_type=1), Arg(map_type=None)), flags=0x41))
    assert launch.num_args == 2
    assert [arg.map_bits for arg in launch.args] == [("to",), None]
    assert launch.flag_bits == ("nowait", "strict")


def test_decoding_leaves_the_unknown_unknown():
    launch = Launch(version=3, num_args=9, args=None)
    assert bits.decode(launch) == launch
    assert bits.decode(Launch(version=3, args=None, flags=0)).flag_bits == ()


@pytest.mark.parametrize(
    ("written", "value"),
    [
        (0x23, 0x23),
        ("0x23", 0x23),
        ("tofrom | target_param", 0x23),
        ("to|tofrom|1", 0x3),
        (["to", 0x21, "from|0x100"], 0x123),
        ((1, 2), 0x3),
        ([], 0),
        ("alloc", 0),
        ("OMP_TGT_MAPTYPE_TARGET_PARAM", 0x20),
        ("OMP_MAP_TO", 0x1),
        ("Ptr-and obj", 0x10),
        ("member_of(0)|to", 0x1000000000001),
        ("OMP_MAP_MEMBER_OF( 65534 )", 0xFFFF << 48),
    ],
)
def test_spellings_of_a_map_type(written, value):
    assert spelling.map_type(written) == value


def test_spellings_of_flags():
    assert spelling.flags("nowait|is_cuda") == 0x3


@pytest.mark.parametrize(
    ("read", "written", "words"),
    [
        (spelling.map_type, "literl", "'literl' is no map type bit; did you mean 'literal'"),
        (spelling.map_type, "tofrm", "did you mean 'tofrom'"),
        (spelling.map_type, "member_of(65535)", "does not fit in 16 bits"),
        (spelling.flags, "member_of(0)", "is no launch flag"),
        (spelling.flags, "literal", "is no launch flag"),
        (spelling.number, "010", "010 could be octal, decimal or hex"),
        (spelling.number, "08", "08 could be octal, decimal or hex"),
        (spelling.number, 1 << 64, "0x10000000000000000 does not fit in 64 bits"),
        (spelling.number, -(1 << 63) - 1, "does not fit in 64 bits"),
        (spelling.number, float(1 << 53), "expected a whole number"),
        (spelling.number, -float(1 << 53), "expected a whole number"),
        (spelling.number, 1.5, "but found 1.5"),
        (spelling.number, True, "but found True"),
        (spelling.number, "_", "but found '_'"),
        (spelling.number, "12 bytes", "but found '12 bytes'"),
        (spelling.version, 1 << 32, "does not fit in 32 bits"),
        (spelling.version, "v", "but found 'v'"),
    ],
)
def test_what_is_refused(read, written, words):
    with pytest.raises(KabiError, match=words):
        read(written)


@pytest.mark.parametrize(
    ("written", "value"),
    [
        (0, 0),
        (" +1_000 ", 1000),
        ("0XfF", 255),
        ("0x_", 0),
        ("0b110", 6),
        ("07", 7),
        ("12ULL", 12),
        ("12.00", 12),
        (12.0, 12),
        ("-1", (1 << 64) - 1),
        ("-0x2", (1 << 64) - 2),
        (-(1 << 63), 1 << 63),
        ((1 << 64) - 1, (1 << 64) - 1),
    ],
)
def test_spellings_of_a_number(written, value):
    assert spelling.number(written) == value


@pytest.mark.parametrize("written", [3, "3", "v3", " Version 3"])
def test_spellings_of_a_version(written):
    assert spelling.version(written) == 3


@pytest.mark.parametrize(
    ("value", "words"),
    [
        (None, "nothing"),
        ({"a": 1}, "a mapping"),
        ([1], "a list"),
        ((), "a list"),
        ("x" * 38, f"'{'x' * 38}'"),
        ("x" * 39, f"'{'x' * 36}..."),
    ],
)
def test_a_wrong_value_fits_a_line(value, words):
    assert spelling.describe(value) == words
