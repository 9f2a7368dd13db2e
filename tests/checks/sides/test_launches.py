import pytest

from kabi.checks.sides import launches
from kabi.model.binary import Entry, Registration
from kabi.model.errors import Problem
from kabi.model.launch import Arg
from tests.checks.records import (
    ATTACH,
    AXPY,
    LITERAL,
    PATH,
    SCALE,
    SLOT,
    binary,
    heads,
    image,
    judged,
    kernel,
    launch,
    messages,
    region,
    remarks,
)

REBUILD = "Build the host code and the kernel from the same source, with the same compiler release."
OLD_SECTION = "omp_offloading_entries"
NEW_SECTION = "llvm_offload_entries"
V3 = launch(3, LITERAL, LITERAL, where="main+0x10")
V5 = launch(5, LITERAL, LITERAL, SLOT)
FITS_V3 = region(3, "first")
OTHER = region(3, "first", SCALE)


def check(sent, *images, **fields):
    return judged(launches, binary(*images, launches=[sent], **fields))


@pytest.mark.parametrize(
    ("sent", "taken"),
    [
        (launch(0, LITERAL), region(1, "none")),
        (launch(1), region(0, "none")),
        (launch(2, LITERAL), region(1, "none")),
        (launch(2, LITERAL), region(2, "first")),
        (V3, FITS_V3),
        (launch(3, LITERAL, ATTACH), region(2, "first")),
        (launch(4, LITERAL, SLOT), region(2, "last")),
        (V5, region(3, "last")),
        (V5, kernel(AXPY, 8, dyn_ptr="last", slots=3)),
    ],
)
def test_a_launch_that_suits_its_kernel(sent, taken):
    result = check(sent, image("sm_80", taken), image("gfx90a", taken))
    assert remarks(result) == []
    assert result.judged == {"launch": 1}


def test_a_kernel_that_one_target_lacks():
    result = check(V3, image("sm_80", FITS_V3), image("gfx90a", OTHER))
    assert heads(result) == [("missing-kernel", "error", PATH, AXPY, "gfx90a")]
    assert messages(result) == [
        f"The host launches axpy, line 17, but no image for gfx90a has {AXPY} (the nearest is '{SCALE}'). "
        "The runtime will abort as it loads the image. "
        "The image has other regions of that file: look for an #if around this one, or in its function's types."
    ]


def test_a_kernel_of_a_copied_source_file():
    (message,) = messages(check(V3, image("sm_80", region(3, "first", AXPY.replace("_51_", "_52_")))))
    assert message.endswith(f"A kernel's name holds its source file's inode and its line. {REBUILD}")


def test_a_kernel_that_several_targets_lack():
    result = check(V3, image("sm_80", OTHER), image("sm_90", FITS_V3), image("gfx90a", OTHER))
    assert heads(result) == [("missing-kernel", "error", PATH, AXPY, None)]
    assert "no image for sm_80 or gfx90a has" in messages(result)[0]


def test_images_with_no_openmp_kernel_at_all():
    result = check(V3, image("sm_80", kernel("cuda_kernel")))
    assert heads(result) == [("missing-kernel", "error", PATH, AXPY, None)]
    assert f"but no image has {AXPY}. The runtime" in messages(result)[0]


def test_a_cuda_image_beside_the_openmp_ones_lacks_nothing():
    assert remarks(check(V3, image("sm_80", FITS_V3), image("sm_90", kernel("cuda_kernel")))) == []


def test_a_target_may_spread_its_kernels_over_images():
    assert remarks(check(V3, image("sm_80", FITS_V3), image("sm_80", OTHER))) == []


def test_an_image_without_an_arch_goes_by_its_format():
    result = check(V3, image("sm_80", FITS_V3), image(None, OTHER, format="llvm-ir"))
    assert heads(result) == [("missing-kernel", "error", PATH, AXPY, "llvm-ir")]


def test_nothing_is_missing_while_an_image_is_unread():
    assert heads(check(V3, image("sm_80", OTHER), image("sm_80", kernels=None))) == []


@pytest.mark.parametrize(("count", "is_offered"), [(100, True), (101, False)])
def test_the_nearest_name_is_sought_only_among_few(count, is_offered):
    others = [region(1, "first", f"{SCALE}{number}") for number in range(count)]
    (message,) = messages(check(V3, image("sm_80", *others)))
    assert ("the nearest is" in message) == is_offered


def test_dyn_ptr_sent_first_and_taken_last():
    result = check(V3, image("gfx90a", region(3, "last")), image("sm_80", FITS_V3))
    assert heads(result) == [("dyn-ptr-position", "error", PATH, AXPY, "gfx90a")]
    assert messages(result) == [
        "axpy, line 17, on gfx90a: version 3 passes dyn_ptr first, but the kernel takes dyn_ptr last. "
        f"It will find other values in its parameters, and crash or compute garbage. {REBUILD}"
    ]


@pytest.mark.parametrize(
    ("sent", "taken", "code", "passed", "expected"),
    [
        (V3, region(3, "last"), "dyn-ptr-position", "dyn_ptr a b", "a b dyn_ptr"),
        (V3, region(None, "last"), "dyn-ptr-position", "dyn_ptr a b", "a b dyn_ptr"),
        (V3, region(2, "none"), "dyn-ptr-position", "dyn_ptr a b", "a b"),
        (V5, region(3, "first"), "dyn-ptr-position", "a b dyn_ptr", "dyn_ptr a b"),
        (launch(1, LITERAL), region(2, "first"), "dyn-ptr-position", "a", "dyn_ptr a"),
        (launch(2, LITERAL), region(2, "last"), "dyn-ptr-position", "a", "a dyn_ptr"),
        (V3, region(2, "first"), "argument-count", "dyn_ptr a b", "dyn_ptr a"),
        (V5, kernel(AXPY, 8, dyn_ptr="last", slots=2), "argument-count", "a b dyn_ptr", "a dyn_ptr"),
    ],
)
def test_what_is_sent_beside_what_is_expected(sent, taken, code, passed, expected):
    (finding,) = check(sent, image("sm_80", taken)).findings
    assert finding.code == code
    assert finding.sent == tuple(passed.split())
    assert finding.expected == tuple(expected.split())


def test_too_few_values():
    result = check(V3, image("sm_80", region(5, "first")))
    assert heads(result) == [("argument-count", "error", PATH, AXPY, "sm_80")]
    assert messages(result) == [
        "axpy, line 17, on sm_80: the launch passes 3 values, but the kernel takes 5. "
        f"It will read garbage for the rest. {REBUILD}"
    ]
    assert result.findings[0].expected == ("dyn_ptr", "a", "b", "another value", "another value")


def test_too_many_values():
    (message,) = messages(check(V3, image("sm_80", region(2, "first"))))
    assert "passes 3 values, but the kernel takes 2. It may take one value for another. Build" in message


def test_targets_share_a_finding_only_for_the_same_fault():
    short = region(2, "first")
    result = check(V3, image("sm_80", short), image("sm_90", region(4, "first")), image("gfx90a", short))
    assert [finding.arch for finding in result.findings] == [None, "sm_90"]
    assert "on sm_80 and gfx90a:" in messages(result)[0]


def test_what_an_image_does_not_record_is_a_caveat():
    assert remarks(check(V3, image("x86_64", region(3, None)))) == [
        "app: the x86_64 image does not show where every kernel takes dyn_ptr"
    ]
    assert len(check(V3, image("x86_64", region(None, None)), image("aarch64", region(None, None))).caveats) == 2


@pytest.mark.parametrize("version", [None, 6])
def test_a_launch_of_an_unknown_version_is_not_judged(version):
    result = check(launch(version, LITERAL, where="f"), image("sm_80", FITS_V3))
    message = "the version is not known, so the launch of axpy, line 17 cannot be compared with its kernel"
    assert remarks(result) == [Problem(PATH, "f", message, "unsupported")]
    assert result.judged.total() == 0


def test_without_map_types_only_dyn_ptr_is_judged():
    sent = launch(3, args=(Arg(map_type=None),), where="f")
    message = "the map types are not known, so the launch of axpy, line 17 cannot be compared with its kernel"
    assert remarks(check(sent, image("sm_80", region(7, "first")))) == [Problem(PATH, "f", message, "unsupported")]
    (finding,) = check(sent, image("sm_80", region(2, "last"))).findings
    assert (finding.code, finding.sent, finding.expected) == ("dyn-ptr-position", None, None)


def test_a_launch_of_an_unknown_kernel_does_not_stop_the_others():
    program = binary(image("sm_80", FITS_V3), launches=[launch(3, kernel=None, where="f"), V3, V3])
    result = judged(launches, program)
    assert remarks(result) == [Problem(PATH, "f", "the kernel of this launch is unknown", "unsupported")]
    assert result.judged == {"launch": 2}


def entries(*sections, name=AXPY):
    return [Entry(name, "kernel", 0, section) for section in sections]


def registering(*sections):
    return Registration(frozenset(sections), points_at_container=False)


def test_an_entry_in_a_section_that_is_not_registered():
    result = check(V3, image("sm_80", FITS_V3), entries=entries(OLD_SECTION), registration=registering(NEW_SECTION))
    assert heads(result) == [("unregistered-entry", "error", PATH, AXPY, None)]
    assert messages(result) == [
        f"The entry of axpy, line 17 is in {OLD_SECTION}, but the program registers only {NEW_SECTION}. "
        'The launch will abort with "does not have a matching target pointer". '
        "Compile every object with the release that links them, and link with the offload flags."
    ]


@pytest.mark.parametrize(
    ("listed", "registration"),
    [
        (entries(NEW_SECTION), registering(NEW_SECTION)),
        (entries(OLD_SECTION, NEW_SECTION), registering(NEW_SECTION)),
        (entries(OLD_SECTION, name=SCALE), registering(NEW_SECTION)),
        (entries(OLD_SECTION), None),
        (None, registering()),
    ],
)
def test_entries_that_are_registered_or_not_known(listed, registration):
    assert remarks(check(V3, image("sm_80", FITS_V3), entries=listed, registration=registration)) == []


def test_a_program_that_was_linked_without_offloading():
    program = binary(launches=[launch(3, kernel=SCALE), V3], entries=entries(OLD_SECTION), registration=registering())
    result = judged(launches, program)
    assert heads(result) == [("unregistered-entry", "error", PATH, AXPY, None)]
    assert "the program registers no entries." in messages(result)[0]
    assert set(result.problems) == {
        Problem(PATH, None, "it has no device image to judge its launches against", "elsewhere")
    }
    assert result.judged.total() == 0


def test_a_kernel_is_not_missing_while_its_image_may_be_unread():
    without_openmp = image("sm_80", kernel("by_hand", 8))
    unread = Problem(PATH, None, "an image was not read", "unsupported")
    assert [finding.code for finding in check(V3, without_openmp).findings] == ["missing-kernel"]
    assert check(V3, without_openmp, problems=[unread]).findings == []
