from dataclasses import replace

import pytest

from kabi import KabiError
from kabi.checks import scope
from kabi.model.errors import Problem
from kabi.model.findings import Check
from kabi.scan.selection import KernelPattern
from tests.checks.records import AXPY, DAMAGE, SCALE, binary, image, kernel, launch, region

ADD = "_ZN2fx3addEi"
LIBRARY = binary(image("sm_80", kernel(ADD), kernel("add_rows")), image("sm_90", kernels=None))
PROGRAMS = [
    binary(image("sm_80", kernel("cuda_kernel")), path="cuda"),
    binary(image("sm_80", region(1, "first", AXPY)), path="axpy"),
    binary(image("sm_80", region(1, "first", SCALE)), path="scale"),
]
AMBIGUOUS = Problem("args", None, "a launch does not say which of the program's kernels it is for; choose one with -k")


@pytest.mark.parametrize(
    ("pattern", "symbols"),
    [
        ("add", {ADD}),
        ("fx::add", {ADD}),
        ("add_rows", {"add_rows"}),
        ("dd", {ADD, "add_rows"}),
        ("3add", {ADD}),
        ("(int)", {ADD}),
        ("line 17", {AXPY}),
    ],
)
def test_a_whole_name_selects_only_itself(pattern, symbols):
    host = binary(launches=[launch(3, kernel=None), launch(3)])
    assert scope.matching([LIBRARY, host], KernelPattern(pattern)) == symbols


def test_no_pattern_selects_everything():
    assert scope.matching([LIBRARY], None) is None


def test_no_match_is_an_error_unless_something_was_not_read():
    with pytest.raises(KabiError, match=r"no kernel matches 'adz'; did you mean 'add'\?"):
        scope.matching([LIBRARY], KernelPattern("adz"))
    assert scope.matching([LIBRARY, binary(problems=[DAMAGE])], KernelPattern("adz")) == set()


def test_narrowing_keeps_an_unread_image_unread():
    assert [each.kernels for each in scope.narrowed(LIBRARY, {ADD}).images] == [[kernel(ADD)], None]
    assert len(LIBRARY.images[0].kernels) == 2


def test_a_programs_own_launches():
    program = binary(launches=[launch(3), launch(3, kernel=SCALE)])
    assert scope.launches_to_judge([program], None, None, Check()) == [(program, program.launches)]
    assert scope.launches_to_judge([program], None, {AXPY}, Check()) == [(program, [launch(3)])]


def assigned(*launches, wanted=None, files=PROGRAMS):
    """The path and symbol that each launch of an args file gets, and then the problems."""
    result = Check()
    pairs = scope.launches_to_judge(files, binary(path="args", launches=list(launches)), wanted, result)
    assert [file for file, _ in pairs] == files
    return [(file.path, each.kernel) for file, launches in pairs for each in launches] + result.problems


@pytest.mark.parametrize(
    ("fields", "wanted", "expected"),
    [
        ({"kernel": SCALE}, None, [("scale", SCALE)]),
        ({"kernel": "scale"}, None, [("scale", SCALE)]),
        ({"kernel": "_l30"}, None, [("scale", SCALE)]),
        ({"kernel": "line 30"}, None, [("scale", SCALE)]),
        ({"kernel": "line"}, None, [AMBIGUOUS]),
        ({"kernel": "line"}, {SCALE, "cuda_kernel"}, [("scale", SCALE)]),
        ({"kernel": "absent"}, None, [("axpy", "absent")]),
        ({"kernel": SCALE[:-1]}, None, [("axpy", SCALE[:-1])]),
        ({"kernel": AXPY}, {SCALE}, []),
        ({"kernel": None}, None, [AMBIGUOUS]),
        ({"kernel": None}, {SCALE, "cuda_kernel"}, [("scale", SCALE)]),
        ({"kernel": None, "source": "C:/src/fx.c:30"}, None, [("scale", SCALE)]),
        ({"kernel": None, "source": "fx.c:3"}, None, [AMBIGUOUS]),
    ],
)
def test_which_kernel_a_given_launch_is_for(fields, wanted, expected):
    assert assigned(launch(3, **fields), wanted=wanted) == expected


def test_repeats_of_a_launch_are_judged_once():
    first = launch(3, where="main+0x10")
    assert assigned(first, replace(first, where="main+0x20"), launch(5)) == [("axpy", AXPY)] * 2


def test_given_launches_need_an_openmp_kernel():
    assert assigned(launch(3), files=PROGRAMS[:1]) == []
