import pytest

import kabi
from kabi.checks.sides import duplicates
from kabi.model.binary import Form, HostSymbol, Linkage, Param
from tests.checks.records import binary, image, judged, kernel, messages, remarks
from tests.checks.sides.linkage_samples import BLEND, sample
from tests.writers import archived, zipped

OBJECTS = ("old.o", "new.o")
LIBRARIES = ("libold.so", "libnew.so")
LINKED = ("libboth.so",)
EXPORTED = HostSymbol(1, is_global=True, is_weak=True, is_exported=True, is_preemptible=True)


def blamed(result):
    return [finding.kernel for finding in result.findings if finding.code == "duplicate-kernel"]


def doubts(result):
    return [caveat for caveat in result.caveats if "two layouts" in caveat]


@pytest.mark.parametrize("names", [OBJECTS, LIBRARIES, LINKED])
@pytest.mark.parametrize(
    ("build", "colliding"),
    [
        ("hip", [OBJECTS, LIBRARIES, LINKED]),
        ("clang-cuda", [OBJECTS, LIBRARIES, LINKED]),
        ("nvcc", [OBJECTS, LIBRARIES, LINKED]),
        ("hip-symbolic", [OBJECTS, LINKED]),
        ("hip-unexported", [OBJECTS, LINKED]),
        ("nvcc-hidden", [OBJECTS, LINKED]),
        ("hip-static", []),
        ("nvcc-local-stubs", []),
        ("nvcc-one-static", []),
    ],
)
def test_each_linkage(write, build, colliding, names):
    result = kabi.check(*(write(sample(f"{build}/{name}"), name) for name in names))
    assert blamed(result) == ([BLEND] if names in colliding else [])
    assert doubts(result) == []


def test_a_stripped_symbol_is_a_caveat(write):
    result = kabi.check(write(sample("hip-unexported-stripped/libboth.so")))
    assert blamed(result) == []
    (caveat,) = doubts(result)
    assert "blend<float> has two layouts" in caveat


@pytest.mark.parametrize(("pack", "names"), [(archived, OBJECTS), (zipped, LIBRARIES)])
def test_members_of_a_package(write, pack, names):
    path = write(pack({name: sample(f"hip/{name}") for name in names}))
    (finding,) = kabi.check(path).findings
    assert finding.severity == "warning"
    assert all(f"{path}!{name}" in finding.path + finding.message for name in names)


def test_one_header_is_a_pass(write):
    result = kabi.check(write(sample("hip/libold.so"), "libold.so"), write(sample("others/libsame.so"), "libsame.so"))
    assert remarks(result) == []
    assert result.judged["repeated kernel"] == 3


def test_it_is_no_answer_to_a_question_about_openmp(write):
    paths = [write(sample("hip/libold.so"), "libold.so"), write(sample("others/libsame.so"), "libsame.so")]
    assert {problem.kind for problem in kabi.check(*paths, runtime=19).problems} == {"nothing"}


@pytest.mark.parametrize(
    ("first", "second", "other_source", "expected"),
    [
        ("libfx_rocm6.so", "libfx_rocm7.so", "others/librebuilt.so", []),
        ("libfx_rocm6.so", "libfx_extras.so", "hip/libnew.so", [BLEND]),
        ("libblur.so", "libsharpen.so", "others/librebuilt.so", [BLEND]),
    ],
)
def test_builds_of_one_library_have_like_names_and_entry_points(write, first, second, other_source, expected):
    result = kabi.check(write(sample("hip/libold.so"), first), write(sample(other_source), second))
    assert blamed(result) == expected


def test_python_keeps_its_modules_apart(write):
    old, new = (write(sample(f"others/{name}"), name) for name in ("old.abi3.so", "new.abi3.so"))
    assert blamed(kabi.check(old, new)) == []
    assert blamed(kabi.check(old, write(sample("hip/libnew.so"), "libnew.so"))) == [BLEND]


def library(path, arch, *params, **fields):
    fields.setdefault("linkage", Linkage({"k": EXPORTED}, is_object=False))
    return binary(image(arch, kernel("k", *params)), path=path, **fields)


@pytest.mark.parametrize(
    ("arch", "params", "difference"),
    [
        ("sm_80", [4, 8], None),
        ("sm_80", [4], "it takes 2 parameters here, and 1 there"),
        ("sm_80", [4, 16], "parameter 1 has size 8 here, and 16 there"),
        ("sm_80", [4, Param(8, 8)], "on sm_80, parameter 1 is at offset 4 here, and at 8 there"),
        ("sm_90", [4, Param(8, 8)], None),
        ("sm_90", [4, 16], "parameter 1 has size 8 here, and 16 there"),
        ("gfx90a", [4, 16], None),
    ],
)
def test_layouts(arch, params, difference):
    result = judged(duplicates, library("a.so", "sm_80", 4, 8), library("b.so", arch, *params))
    assert [message.split(": ")[1].split(". ")[0] for message in messages(result)] == [*filter(None, [difference])]


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ({"soname": "libfx.so.1"}, {"soname": "libfx.so.1"}),
        ({"host_processor": "x86_64"}, {"host_processor": "aarch64"}),
        ({"is_windows": True, "linkage": None}, {"is_windows": True, "linkage": None}),
        ({"form": Form.DEVICE, "linkage": None}, {}),
    ],
)
def test_files_that_never_share_a_symbol(one, other):
    assert remarks(judged(duplicates, library("a", "sm_80", 4, **one), library("b", "sm_80", 8, **other))) == []


def test_unread_symbols_are_a_caveat():
    result = judged(duplicates, library("a", "sm_80", 4, linkage=None), library("b", "sm_80", 8))
    assert result.findings == []
    assert len(doubts(result)) == 1
