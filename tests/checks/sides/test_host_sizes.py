import pytest

from kabi.checks.sides import host_sizes
from kabi.model.binary import DebugInfo, DebugType, Param
from tests.checks.records import PATH, binary, heads, image, judged, kernel, messages, remarks

OPTIONS = DebugType("Options", 24, {})
# nvcc's host code has a function with the kernel's symbol; HIP's has only the struct.
BY_FUNCTION = DebugInfo({"k": (None, OPTIONS)}, {})
BY_NAME = DebugInfo({}, {"Options": OPTIONS})
DEVICE_DWARF = DebugInfo({"k": (None, DebugType("Options", 8, {}))}, {})


def check(host, second, device=None):
    return judged(host_sizes, binary(image("sm_80", kernel("k", 8, second), debug=device), debug=host))


@pytest.mark.parametrize(
    ("host", "type_name", "device"),
    [
        (BY_FUNCTION, None, None),
        (BY_NAME, "Options", None),
        (BY_NAME, "b8[8]", DEVICE_DWARF),
        (BY_NAME, "Options", DebugInfo({}, {})),
        (BY_NAME, "Options", DebugInfo({"k": (DebugType("Other", 8, {}),)}, {})),
        (DebugInfo({"k": (None,)}, {"Options": OPTIONS}), "Options", None),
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


@pytest.mark.parametrize(
    ("host", "second"),
    [(None, ("Options", 8)), (BY_NAME, ("Other", 8)), (BY_NAME, 8), (BY_FUNCTION, Param(8, None))],
)
def test_what_is_not_known_is_not_counted_as_judged(host, second):
    result = check(host, second)
    assert remarks(result) == []
    assert result.judged.total() == 0


def test_only_the_targets_that_differ_are_named():
    sizes = {"sm_100": 8, "sm_90": 8, "sm_80": 24}
    images = [image(arch, kernel("k", 8, size)) for arch, size in sizes.items()]
    other = binary(image("sm_80", kernel("j", ("Options", 24), ("Options", 24))), debug=BY_NAME)
    result = judged(host_sizes, binary(*images, image("sm_75", kernels=None), debug=BY_FUNCTION), other)
    (message,) = messages(result)
    assert "and 8 on sm_90 sm_100. " in message
    assert result.judged == {"by-value struct": 3}


@pytest.mark.parametrize(("capture", "count"), [("scale", 1), ("other", 0)])
def test_lambdas_of_one_line_must_share_a_capture(capture, count):
    name = "(unnamed class at line 7)"
    host = DebugInfo({}, {name: DebugType(name, 24, {capture: (0, 8)}, is_named=False)})
    device = DebugInfo({"k": (None, DebugType(name, 8, {"scale": (0, 8)}, is_named=False))}, {})
    assert len(check(host, 8, device).findings) == count
