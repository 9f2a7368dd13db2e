from itertools import permutations

import pytest

from kabi.abi.vendors.registry import gpu_named
from kabi.checks.loading.units import Unit, libraries_in
from kabi.model.binary import Image
from kabi.model.errors import Problem
from tests.checks.loading.records import binary, image, kernels_named, unit


@pytest.mark.parametrize(
    ("gpu", "best", "others"),
    [
        ("sm_89", "sm_80", "compute_89"),
        ("sm_89", "sm_86", "sm_80 sm_90 sm_87"),
        ("sm_89", "sm_89", "sm_80 sm_86"),
        ("sm_90", "compute_86", "compute_75 sm_80 compute_100"),
        ("sm_90", "sm_90a", "sm_90 compute_90a"),
        ("sm_90", "sm_90", "compute_90a"),
        ("sm_90", "compute_90a", "compute_90"),
        ("sm_100", "sm_100a", "sm_100f sm_100"),
        ("sm_103", "sm_100f", "sm_100a"),
        ("sm_101", "compute_101", "compute_110"),
        ("sm_90", "compute_80", "lto_90"),
        ("gfx1100", "gfx1100", "gfx11-generic amdgcnspirv"),
        ("gfx1101", "gfx11-generic", "gfx1100 amdgcnspirv"),
        ("gfx1200", "amdgcnspirv", "gfx1100 gfx11-generic compute_80"),
        ("gfx942:xnack-", "gfx942", "gfx9-4-generic:xnack- gfx942:xnack+"),
        ("gfx942:xnack-", "gfx942:xnack-", "gfx942"),
    ],
)
def test_the_driver_picks_the_best_image_in_whatever_order(gpu, best, others):
    winner = image(best)
    for images in permutations([winner, *unit(others)]):
        assert Unit(list(images)).choice(gpu_named(gpu)) is winner


def test_of_equal_images_the_driver_picks_the_first():
    images = [image("sm_90", "first"), image("sm_90", "second")]
    assert Unit(images).choice(gpu_named("H100")) is images[0]


def test_no_image_is_picked_if_none_fits():
    assert Unit(unit("sm_80 compute_100 lto_90 gfx90a")).choice(gpu_named("H100")) is None


def symbols(units):
    return [" ".join(each.kernels) for each in units]


def test_a_library_is_its_units_that_have_gpu_kernels():
    host = [Image("host-elf", "x86_64", kernels=kernels_named("on_host"))]
    mixed = [image("sm_80", "a"), image("sm_90", "b")]
    (library,) = libraries_in([binary(mixed, unit("sm_80", ""), host, unit("sm_80", "c"))])
    assert (library.path, symbols(library.units), library.is_damaged) == ("lib.so", ["a b", "c"], False)


def test_an_archive_is_one_library():
    members = [binary(unit("sm_80", name), path=f"lib.a({name}.o)", archive="lib.a") for name in "ab"]
    libraries = libraries_in([*members, binary(unit("sm_80", "c"))])
    assert {each.path: symbols(each.units) for each in libraries} == {"lib.a": ["a", "b"], "lib.so": ["c"]}


def test_a_file_without_kernels_is_a_library_only_if_it_is_damaged():
    damaged = binary(path="bad.so", problems=[Problem("bad.so", None, "truncated")])
    (library,) = libraries_in([binary(unit("sm_80", "")), damaged])
    assert (library.path, library.is_damaged) == ("bad.so", True)


def test_objects_beside_their_linked_unit_are_kept_for_linking_again():
    objects = [unit("compute_80", kernels, awaits_link=True) for kernels in ("a", "")]
    (library,) = libraries_in([binary(unit("sm_80", "a b"), *objects)])
    assert (symbols(library.units), symbols(library.relocatable)) == (["a b"], ["a", ""])


def test_objects_that_nothing_has_linked_are_judged_themselves():
    (library,) = libraries_in([binary(unit("sm_80", "a", awaits_link=True))])
    assert (symbols(library.units), library.relocatable) == (["a"], [])


def test_the_objects_of_an_archive_are_judged_themselves():
    members = [
        binary(unit("sm_80", "a"), archive="lib.a"),
        binary(unit("sm_80", "b", awaits_link=True), archive="lib.a"),
    ]
    (library,) = libraries_in(members)
    assert (symbols(library.units), library.relocatable) == (["a", "b"], [])


def test_the_text_of_a_place_does_not_make_an_image_relocatable():
    (library,) = libraries_in([binary(unit("sm_80", "a"), unit("sm_80", "b", where="__nv_relfatbin"))])
    assert symbols(library.units) == ["a", "b"]
