import pytest

from kabi.checks.changes.diff import compare
from kabi.checks.changes.files import libraries_by_name, paired_libraries
from kabi.checks.changes.pairing import unique_pairs
from kabi.model.findings import Diff
from tests.checks.records import DAMAGE, binary, heads, image, kernel, messages, remarks

INT = ("int", 4)
LONG = ("long", 8)
A = kernel("a", INT)
B = kernel("b", INT)
GONE = "The kernel is gone, so a caller that looks it up will fail."


def compared(old, new, *, damaged=None):
    """The difference of two lists of images. `damaged` names the release that has a problem."""
    releases = {"old": binary(*old, path="old"), "new": binary(*new, path="new")}
    if damaged:
        releases[damaged].problems.append(DAMAGE)
    result = Diff()
    compare(releases["old"], releases["new"], result)
    return result


def codes(result):
    return [finding.code for finding in result.findings]


def test_equal_releases():
    library = binary(image("sm_80", A, B), image("sm_90", A))
    result = Diff(compared=1)
    compare(library, library, result)
    assert remarks(result) == []
    assert result.compared == 3


def test_targets_that_come_and_go():
    old = [image("sm_80", A), image("sm_100", A), image("sm_75", A)]
    result = compared(old, [image("sm_80", A), image("sm_80", A, format="ptx")])
    assert heads(result) == [
        ("target-dropped", "error", "new", None, "sm_75"),
        ("target-dropped", "error", "new", None, "sm_100"),
        ("target-added", "note", "new", None, "sm_80"),
    ]
    assert messages(result)[1:] == [
        "It no longer has sm_100. GPUs that relied on that image may fail to load it; kabi check --gpu tells.",
        "It now has compute_80.",
    ]


def test_kernels_that_come_and_go():
    result = compared([image("sm_80", A)], [image("sm_80", B)])
    assert heads(result) == [("kernel-removed", "error", "new", "a", None), ("kernel-added", "note", "new", "b", None)]
    assert messages(result) == [GONE, "The kernel is new."]
    assert result.compared == 0


@pytest.mark.parametrize(
    ("damaged", "expected"),
    [
        (None, ["target-dropped", "target-added", "kernel-removed", "kernel-added"]),
        ("old", ["target-dropped", "kernel-removed"]),
        ("new", ["target-added", "kernel-added"]),
    ],
)
def test_what_a_damaged_release_lacks_may_be_in_the_unread_part(damaged, expected):
    assert codes(compared([image("sm_80", A)], [image("sm_90", B)], damaged=damaged)) == expected


@pytest.mark.parametrize("damaged", ["old", "new"])
def test_a_change_is_reported_despite_damage(damaged):
    result = compared([image("sm_80", A)], [image("sm_80", kernel("a", LONG))], damaged=damaged)
    assert heads(result) == [("layout-changed", "error", "new", "a", None)]


def test_a_kernel_that_some_targets_lost():
    old = [image("sm_100", A, B), image("sm_90", A, B), image("sm_80", A, B)]
    new = [image("sm_100", B), image("sm_90", B), image("sm_80", A, B)]
    result = compared(old, new)
    assert heads(result) == [("target-dropped", "error", "new", "a", None)]
    assert messages(result)[0].startswith("The kernel no longer has sm_90 and sm_100, which the library still has. ")
    assert codes(compared(old, new, damaged="new")) == []
    assert codes(compared(new, old)) == []


def test_a_symbol_that_changed_with_its_types():
    result = compared([image("sm_80", kernel("_Z1ki", INT))], [image("sm_80", kernel("_Z1kil", INT, LONG))])
    assert heads(result) == [("layout-changed", "error", "new", "_Z1ki", None)]
    assert messages(result)[0].endswith("inserted. Its symbol changes too, so an old caller will not find it.")


def named(**names):
    return [image("sm_80", *(kernel(symbol, name=name) for symbol, name in names.items()))]


@pytest.mark.parametrize(
    ("old", "new", "pairs"),
    [
        (named(a="f(int)", b="f(long)"), named(c="f(int)", d="f(long)"), 2),
        (named(a="f(int)", b="f(long)"), named(c="f(int)", d="f(char, char)"), 2),
        (named(a="f(int)", b="f(long)"), named(a="f(int)", d="f(char)"), 2),
        (named(a="f"), named(b="f(void (*)(int))"), 1),
        (named(a="f(int)", b="f(long)"), named(c="f(char)"), 0),
        (named(a="f(int)"), named(b="f(char)", c="f(long)"), 0),
        (named(a="f1(int)"), named(b="f2(int)"), 0),
        (named(a="run_1"), named(b="run_2"), 0),
    ],
)
def test_kernels_pair_only_where_that_is_no_guess(old, new, pairs):
    assert compared(old, new).compared == pairs


def test_a_removed_kernel_with_a_namesake():
    result = compared(named(a="v1::run()", b="v1::stop()", kept="stop()"), named(c="v2::run()", kept="stop()"))
    namesake = "A new kernel has its name, with another namespace, template argument or signature."
    assert messages(result)[:2] == [f"{GONE} {namesake}", GONE]


def test_unique_pairs():
    old = {"a": "one each", "b": "two old", "c": "two old", "d": "two new", "e": "only old"}
    new = {"A": "one each", "B": "two old", "C": "two new", "D": "two new", "E": "only new"}
    assert unique_pairs(old, new) == {"a": "A"}


def test_the_members_of_an_archive_are_one_library():
    first = image("sm_80", A)
    second = image("sm_90", B)
    files = [
        binary(path="fx.whl!host.so"),
        binary(first, path="fx.whl!Xa/libk.a!a.o", archive="fx.whl!Xa/libk.a", problems=[DAMAGE]),
        binary(second, path="fx.whl!Xa/libk.a!b.o", archive="fx.whl!Xa/libk.a"),
        binary(path="fx.whl/cut.so", problems=[DAMAGE]),
    ]
    assert libraries_by_name("fx.whl", files) == {
        "Xa/libk.a": binary(first, image("sm_90", B, unit=1), path="fx.whl!Xa/libk.a", problems=[DAMAGE]),
        "cut.so": binary(path="fx.whl/cut.so", problems=[DAMAGE]),
    }


def pairs_of(old, new):
    """The names that pair. A library without a counterpart is paired with None."""
    sides = [{name: binary(image("sm_80"), path=name) for name in names} for names in (old, new)]
    pairs = list(paired_libraries(*sides))
    assert all(was.path == now.path for was, now in pairs if not was.images or not now.images)
    return [tuple(side.path if side.images else None for side in pair) for pair in pairs]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (["one.so"], ["another.so"]),
        (["k1.so", "k2.so"], ["k1.so", "k2.so"]),
        (["a/k.so.1.0", "b/k.so.1.0"], ["a/k.so.2", "b/k.so.2"]),
        (["j.so", "k-0a1b2c3d.so"], ["j.so", "k-ffeeddcc.so"]),
        (["k_sm80.so.1", "k_sm90.so.1"], ["k_sm80.so.2", "k_sm90.so.2"]),
        (["k.so.1", "k.so.1.2.3"], ["k.so.2", "k.so.2.0.0"]),
        (["fx-1.0rc1/k80.so", "fx-1.0rc1/k90.so"], ["fx-1.0/k80.so", "fx-1.0/k90.so"]),
        (["a-0.5.dev3+g1a2b3c4.whl!k.so", "b-1.0+cu128.whl!k.so"], ["a-0.6.whl!k.so", "b-1.1.post1.whl!k.so"]),
        (["k80.cpython-312.so", "k90.cpython-312.so"], ["k80.cpython-313.so", "k90.cpython-313.so"]),
        (["j64_12.dll", "k64_12.dll"], ["j64_13.dll", "k64_13.dll"]),
        (["a/b/j-v1.so", "a.zip!k.so"], ["c/j-v2.so", "c/d/k.so"]),
    ],
)
def test_libraries_that_pair(old, new):
    assert pairs_of(old, new) == list(zip(old, new, strict=True))


def test_libraries_that_do_not_pair():
    assert pairs_of(["a.so", "b.so"], ["b.so", "c.so"]) == [("b.so", "b.so"), ("a.so", None), (None, "c.so")]
    assert pairs_of(["k1.so", "k2.so"], ["k3.so"]) == [("k1.so", None), ("k2.so", None), (None, "k3.so")]
