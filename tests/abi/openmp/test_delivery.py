import pytest

from kabi.abi.openmp import delivery, kernel_names
from kabi.abi.openmp.delivery import Mismatch
from kabi.abi.openmp.versions import VERSIONS
from kabi.model.launch import Arg
from tests.checks.records import ATTACH, LITERAL, SLOT, launch, region

D = "dyn_ptr"


def test_the_entry_for_dyn_ptr_came_with_version_4():
    assert [label for label, version in VERSIONS.items() if version.has_slot] == [4, 5]


@pytest.mark.parametrize(
    ("version", "place"), [(0, "none"), (1, "none"), (3, "first"), (4, "last"), (5, "last"), (6, None), (None, None)]
)
@pytest.mark.parametrize("kernel", [None, region(1, None), region(1, "none"), region(1, "first"), region(1, "last")])
def test_the_label_says_where_dyn_ptr_is_sent(version, place, kernel):
    assert delivery.sent_place(launch(version), kernel) == place


@pytest.mark.parametrize(("taken", "sent"), [("none", "none"), ("first", "first"), ("last", "none"), (None, None)])
def test_under_label_2_the_kernel_says(taken, sent):
    assert delivery.sent_place(launch(2), region(1, taken)) == sent


@pytest.mark.parametrize(
    ("map_types", "place", "values"),
    [
        ([], "first", [D]),
        ([], "last", []),
        ([SLOT], "last", [D]),
        ([LITERAL, 0x23, ATTACH], "none", [0, 1]),
        ([LITERAL, 0x23, ATTACH], "first", [D, 0, 1]),
        ([LITERAL, 0x23, ATTACH, SLOT], "last", [0, 1, D]),
        ([0x20, 0x1000000000001, 0x1000000000003, 0x22], "first", [D, 0, 3]),
        # Without the final entry, the last argument is lost.
        ([LITERAL, 0x23], "last", [0, D]),
        ([LITERAL, None], "first", None),
    ],
)
def test_what_is_delivered(map_types, place, values):
    assert delivery.delivered(launch(3, *map_types), place) == values


def test_unknown_arrays_deliver_nothing_known():
    assert delivery.delivered(launch(3, args=None), "first") is None


@pytest.mark.parametrize(
    ("values", "place", "found"),
    [
        ([D, 0, 1], "first", {D: D, 0: 0, 1: 1}),
        ([0, 1, D], "first", {D: 0, 0: 1, 1: D}),
        ([D, 0, 1], "last", {0: D, 1: 0, D: 1}),
        ([D, 0, 1], "none", {0: D, 1: 0}),
        ([0, 1], "first", {D: 0, 0: 1, 1: None}),
    ],
)
def test_what_a_kernel_finds_in_each_parameter(values, place, found):
    assert delivery.received(values, place) == found


def test_the_names_of_values():
    sent = launch(3, args=(Arg(map_type=LITERAL, name="n"), Arg(map_type=LITERAL)))
    assert [delivery.value_name(sent, source) for source in (0, 1, D, None)] == ["n", "entry 1", "dyn_ptr", "nothing"]


@pytest.mark.parametrize(
    ("sent", "kernel", "expected"),
    [
        (launch(3, LITERAL), region(2, "first"), None),
        (launch(3, LITERAL), region(None, None), None),
        (launch(3, None), region(5, "first"), None),
        (launch(2, LITERAL), region(5, None), None),
        (launch(3, LITERAL), region(2, "last"), Mismatch("first", "last", [D, 0])),
        (launch(3, LITERAL), region(3, None), Mismatch("first", "first", [D, 0])),
        (launch(3, None), region(2, "last"), Mismatch("first", "last", None)),
    ],
)
def test_only_what_is_known_can_mismatch(sent, kernel, expected):
    assert delivery.mismatch(sent, kernel) == expected


def test_the_parts_of_a_kernels_symbol():
    parts = kernel_names.parse("__omp_offloading_fe00_5100da__Z3a_l1v_l17_1")
    assert parts.groupdict() == {"file": "fe00_5100da", "function": "_Z3a_l1v", "line": "17", "ordinal": "1"}
    assert kernel_names.parse("__omp_offloading_fe00_5100da_axpy_l17_debug__") is None
