import pytest

from kabi import KabiError
from kabi.checks.sides import call
from kabi.checks.sides.call import split_call
from kabi.model.binary import Form, Param
from kabi.model.errors import Problem
from tests.checks.records import PATH, binary, heads, image, judged, kernel, messages, remarks

POINTER = ("float*", 8)
FLOAT = ("float", 4)
INT = ("int", 4)
EMIT = "kabi inspect --emit c prints the block."


def check(text, *items):
    return judged(call, binary(image("sm_80", kernel("k", *items))), call=split_call(text))


@pytest.mark.parametrize(
    ("text", "types"),
    [
        ("", []),
        ("void", []),
        (" ( void ) ", []),
        ("ptr,int ,  float", ["ptr", "int", "float"]),
        ("(float *x, int n)", ["float *x", "int n"]),
        ("Pair<int,float>, int", ["Pair<int, float>", "int"]),
    ],
)
def test_the_text_of_a_call(text, types):
    assert split_call(text) == types


@pytest.mark.parametrize("text", ["int,,float", "int,", "Pair<int"])
def test_text_that_is_no_list_of_types(text):
    with pytest.raises(KabiError, match=f"commas between them, not '{text}'"):
        split_call(text)


@pytest.mark.parametrize(
    ("text", "items"),
    [
        ("", []),
        ("ptr, float32, int32", [POINTER, FLOAT, INT]),
        ("unsigned int n", [INT]),
        ("long long n", [("long long", 8)]),
        ("unsigned char flag", [("unsigned char", 1)]),
        ("uint64", [POINTER]),
        ("char, int", [("char", 1), Param(4, 4, "int")]),
        ("int, int", [INT, Param(None, 4, "int")]),
        ("double", [Param(0, None, "int")]),
    ],
)
def test_a_call_that_fits(text, items):
    result = check(text, *items)
    assert remarks(result) == []
    assert result.judged == {"call": 1}


@pytest.mark.parametrize(
    ("text", "items", "fault"),
    [
        (
            "ptr, float64, int64",
            [POINTER, FLOAT, INT],
            "argument 1 (float64) has 8 bytes, but the kernel takes float of 4. "
            "It will read the wrong bytes, here and after.",
        ),
        (
            "char",
            [4],
            "argument 0 (char) has 1 byte, but the kernel takes a value of 4. "
            "It will read the wrong bytes, here and after.",
        ),
        ("float", [INT], "argument 0 (float) has the right size, but the kernel takes int, and will misread its bits."),
        (
            "ptr, int[4]",
            [POINTER, Param(16, 16, "int4")],
            "argument 1 (int[4]) is packed at offset 8, but the kernel reads it at 16. "
            "In a buffer that you pack yourself, it will arrive shifted.",
        ),
        (
            "ptr",
            [POINTER, INT, INT],
            "the call has 1 argument, but the kernel takes 3: argument 1 is missing, and will be garbage.",
        ),
        ("ptr, int, int", [POINTER], "the call has 3 arguments, but the kernel takes 1: argument 1 is surplus."),
    ],
)
def test_the_first_fault_of_a_call(text, items, fault):
    result = check(text, *items)
    assert heads(result) == [("call-mismatch", "error", PATH, "k", None)]
    assert messages(result) == [f"k, on sm_80: {fault} {EMIT}"]
    assert result.caveats == []


@pytest.mark.parametrize("text", ["ptr, int4", "ptr, bytes[16]", "ptr, Bytes[16]"])
def test_a_vector_after_a_pointer(text):
    assert heads(check(text, POINTER, Param(16, 16, "int4"))) == []


@pytest.mark.parametrize("text", ["Box<long long>", "const Box<long long>", "struct Box<long long> box"])
def test_the_kernels_own_struct(text):
    assert heads(check(text, ("Box<long long>", 24))) == []


@pytest.mark.parametrize("text", ["Options", "Options options"])
def test_a_struct_must_be_the_kernels_own(text):
    assert heads(check(text, ("Options", 24))) == []
    for other in (("Settings", 24), 24):
        with pytest.raises(KabiError, match=f"the size of '{text}' is unknown"):
            check(text, other)


def test_a_parameter_without_a_type_is_a_caveat():
    caveat = "where an image records no type, only an argument's size and offset were compared"
    assert remarks(check("int, float", INT, 4)) == [caveat]


def test_targets_with_one_fault_share_a_finding():
    wrong = kernel("_Z1kl", ("long", 8))
    library = binary(image("sm_100", wrong), image("sm_90", wrong), image("gfx90a", kernel("_Z1kl", INT)))
    result = judged(call, library, binary(image("sm_80", kernel("other", INT))), call=["int"])
    assert heads(result) == [("call-mismatch", "error", PATH, "_Z1kl", None)]
    assert messages(result)[0].startswith("k(long), on sm_90 sm_100: argument 0")
    assert result.judged == {"call": 2}


@pytest.mark.parametrize("opaque", [kernel("k", params=None), kernel("k", 8, slots=2)])
def test_a_kernel_whose_parameters_no_image_records(opaque):
    result = judged(call, binary(image("x86_64", opaque, kernel("other", INT))), call=["int"])
    assert remarks(result) == [Problem(PATH, None, "no image records the parameters of k", "unsupported")]
    assert result.judged == {"call": 1}
    twin = binary(image("x86_64", opaque), image("sm_80", kernel("k", INT)))
    assert remarks(judged(call, twin, call=["int"])) == []


def test_nothing_is_judged_without_a_call():
    result = judged(call, binary(image("sm_80", kernel("k", INT))))
    assert remarks(result) == []
    assert result.judged.total() == 0


@pytest.mark.parametrize(
    ("text", "on_linux", "on_windows"),
    [
        ("long", 8, 4),
        ("unsigned long int n", 8, 4),
        ("ctypes.c_ulong", 8, 4),
        ("long2", 16, 8),
        ("long[3]", 24, 12),
        ("long double", 16, 8),
        ("long long", 8, 8),
        ("size_t", 8, 8),
        ("long *", 8, 8),
        ("torch.long", 8, 8),
    ],
)
def test_sizes_are_those_of_the_files_host(text, on_linux, on_windows):
    def judge(size, **fields):
        return judged(call, binary(image("sm_80", kernel("k", size)), **fields), call=[text])

    for size in (4, 8, 12, 16, 24):
        assert bool(judge(size).findings) == (size != on_linux)
        assert bool(judge(size, is_windows=True).findings) == (size != on_windows)
    bare = judge(on_linux, form=Form.DEVICE)
    assert not bare.findings
    assert any("64-bit Linux" in caveat for caveat in bare.caveats) == (on_linux != on_windows)
    assert not any("64-bit Linux" in caveat for caveat in judge(on_linux).caveats)
