"""Finding a SYCL program's images. The expected values are those of the sources in tests/data/sycl/src."""

import struct

import pytest

import kabi
from kabi.formats import compression
from kabi.formats.elf import Elf
from tests.scan.sycl_samples import BOX, HALVES, LANES, SHEET, SYCL, byte_array, descriptors_of, program
from tests.support import patched
from tests.writers import archived, elf, zstd_of_zeros

NEEDS = "SYCL/device requirements"
DROPPED = "SYCL/kernel param opt"
JIT = (SYCL / "captures-jit").read_bytes()
# Of each kernel of demands.cpp: the dropped arguments, the aspects, the work-group and the sub-group.
SPLIT = {
    "box": ((), (), (8, 4, 2), None),
    "sheet": ((), (), (16, 4, 1), None),
    "lanes": ((0,), (), None, 16),
    "halves": ((), ("fp16",), None, None),
}


def facts(file):
    kernels = [kernel for image in file.images for kernel in image.kernels or ()]
    return {each.name: (each.dropped, each.aspects, each.required_threads, each.required_sub_group) for each in kernels}


def read(path, **options):
    (file,) = kabi.inspect(path, **options).files
    return file


def kinds(file):
    return [problem.kind for problem in file.problems]


def with_field(data, index, offset, value):
    """The file with some bytes of one descriptor changed. Its pointers have to be stored in place."""
    memory, found = descriptors_of(data)
    start = memory.offset_of(found[index].address) + offset
    return data[:start] + value + data[start + len(value) :]


@pytest.mark.parametrize("name", ["needs.o", "needs-linked.o", "libneeds-new-driver.so", "needs.dll"])
def test_every_form_of_one_source_gives_the_same_facts(name):
    file = read(SYCL / name)
    assert (facts(file), file.problems) == (SPLIT, [])
    assert all(image.is_sycl for image in file.images)


def test_a_static_library_is_read_member_by_member(write):
    members = {name: (SYCL / name).read_bytes() for name in ("needs.o", "needs-linked.o")}
    assert [facts(file) for file in kabi.inspect(write(archived(members))).files] == [SPLIT, SPLIT]


def test_an_unlinked_object_is_judged_as_its_link_would_be():
    coverage = kabi.check(SYCL / "needs.o", gpus=["pvc", "H100"]).coverage
    assert [each.verdict for each in coverage] == ["jit", "none"]


def test_an_object_for_one_gpu_is_named_for_it(write):
    file = Elf(memoryview((SYCL / "needs.o").read_bytes()))
    (section,) = file.named("__CLANG_OFFLOAD_BUNDLE__sycl-spir64-unknown-unknown")
    name = "_CLANG_OFFLOAD_BUNDLE__sycl-spir64_gen-unknown-unknown-bmg_g21"
    data = elf(**{name: bytes(file.contents(section))}).replace(b"._CLANG", b"__CLANG")
    assert [image.arch for image in read(write(data)).images] == ["bmg-g21"]


def test_kernels_of_an_unsplit_image_share_its_aspects_and_keep_their_sizes():
    expected = {name: (dropped, ("fp16",), group, sub_group) for name, (dropped, _, group, sub_group) in SPLIT.items()}
    assert facts(read(SYCL / "libneeds-unsplit-relr.so")) == expected


def test_the_images_of_other_vendors_go_to_their_readers():
    file = read(SYCL / "libplain-four-targets.so")
    found = [(image.format, image.arch, image.unit, image.kernels[0].dropped) for image in file.images]
    assert found == [
        ("spirv", None, 0, (0,)),
        ("ptx", "sm_80", 1, (0,)),
        ("cubin", "sm_80", 1, (0,)),
        # The compiler removes no argument for AMD.
        ("amdgpu-elf", "gfx90a", 2, None),
        ("host-elf", "x86_64", 3, (0,)),
    ]
    assert {(image.is_sycl, image.kernels[0].aspects) for image in file.images} == {(True, ("fp64",))}


def test_each_member_of_an_archive_gets_its_descriptors_facts_and_unit():
    images = read(SYCL / "captures-pvc-bmg-jit").images
    assert [image.unit for image in images] == [0, 0, 1, 1, 2, 2, 3, 4, 5]
    dropped = [kernel.dropped for image in images for kernel in image.kernels if kernel.name == "unused_capture"]
    assert dropped == [(0, 1)] * 3


def test_intels_table_is_not_needed(write):
    data = patched(SYCL / "libneeds-new-driver.so", b".tgtimg", b".unused")
    assert facts(read(write(data))) == SPLIT


def test_a_deep_search_does_not_find_the_images_again():
    assert len(read(SYCL / "libneeds-new-driver.so", deep=True).images) == 4


@pytest.mark.parametrize("name", ["captures-jit", "libcaptures-zstd.so", "libneeds-new-driver.so"])
def test_section_headers_are_not_needed(write, name):
    data = (SYCL / name).read_bytes()
    file = read(write(data[:40] + bytes(8) + data[48:60] + bytes(4) + data[64:]))
    whole = read(SYCL / name)
    assert (facts(file), len(file.images), file.problems) == (facts(whole), len(whole.images), [])


@pytest.mark.parametrize("version", [1, 2, 3])
def test_each_version_with_plain_and_compressed_images(write, version):
    sets = {DROPPED: {"_ZTS3box": byte_array(b"\x02\xff", 9)}}
    file = read(write(program(HALVES, compression.zstd().compress(BOX), version=version, sets=sets)))
    assert [(image.unit, image.kernels[0].dropped) for image in file.images] == [(0, None), (1, (1, 8))]
    assert file.problems == []


@pytest.mark.parametrize("options", [{"version": 4}, {"target": "spir64_fpga"}, {"target": "native_cpu"}])
def test_what_kabi_does_not_know_is_unsupported(write, options):
    assert kinds(read(write(program(b"other code", **options)))) == ["unsupported"]


def test_an_image_of_an_unknown_format_costs_no_other(write):
    file = read(write(program(BOX, b"other code", SHEET)))
    assert (list(facts(file)), kinds(file)) == (["box", "sheet"], ["unsupported"])


@pytest.mark.parametrize(
    ("needs", "expected"),
    [
        ({"aspects": byte_array(struct.pack("<3I", 6, 28, 999))}, (("fp64", "atomic64", "aspect 999"), None, None)),
        ({"reqd_work_group_size_uint64_t": byte_array(struct.pack("<2Q", 16, 4))}, ((), (16, 4, 1), None)),
        ({"reqd_work_group_size": byte_array(struct.pack("<3I", 8, 4, 2))}, ((), (8, 4, 2), None)),
        ({"reqd_sub_group_size": 32}, ((), None, 32)),
        ({"reqd_sub_group_size": byte_array(struct.pack("<i", -1))}, ((), None, None)),
    ],
)
def test_requirements_apply_to_a_kernel_that_states_none(write, needs, expected):
    assert facts(read(write(program(HALVES, sets={NEEDS: needs}))))["halves"][1:] == expected


@pytest.mark.parametrize(("version", "name"), [(2, "usm_atomic_shared_allocations"), (3, "atomic64")])
def test_aspects_are_numbered_as_in_the_release_of_the_descriptor(write, version, name):
    sets = {NEEDS: {"aspects": byte_array(struct.pack("<2I", 6, 27))}}
    assert facts(read(write(program(BOX, version=version, sets=sets))))["box"][1] == ("fp64", name)


@pytest.mark.parametrize(
    ("sets", "kind"),
    [
        ({DROPPED: {"_ZTS3box": byte_array(b"\1", 1 << 40)}}, "damaged"),
        ({DROPPED: {"_ZTS3box": byte_array(bytes(9000))}}, "limit"),
        ({DROPPED: {f"k{number}": 0 for number in range(len(BOX) + 1)}}, "damaged"),
        ({NEEDS: {"aspects": byte_array(b"\6\0\0")}}, "damaged"),
        ({NEEDS: {"reqd_work_group_size": byte_array(bytes(12))}}, "damaged"),
        ({f"set {number}": {} for number in range(257)}, "limit"),
    ],
)
def test_bad_properties_leave_the_kernels(write, sets, kind):
    file = read(write(program(BOX, sets=sets)))
    assert (facts(file)["box"][0], kinds(file)) == (None, [kind])


def test_a_requirement_that_kabi_does_not_know_may_be_of_any_size(write):
    file = read(write(program(BOX, sets={NEEDS: {"joint_matrix": byte_array(bytes(9000))}})))
    assert file.problems == []


@pytest.mark.parametrize("index", [0, 1, 2])
@pytest.mark.parametrize(
    ("offset", "value"),
    [(0, b"\xff"), (2, b"\0"), (8, bytes(8)), (48, b"\xff" * 8), (56, bytes(8)), (56, b"\xff" * 8), (48, bytes(16))],
    ids=["version", "kind", "target", "begin", "end before begin", "end", "both null"],
)
@pytest.mark.parametrize("data", [JIT, program(BOX, SHEET, LANES)], ids=["real", "without sections"])
def test_a_damaged_descriptor_costs_one_image_at_most(write, data, index, offset, value):
    file = read(write(with_field(data, index, offset, value)))
    assert kinds(file) == ["damaged"]
    assert sum(image.is_sycl for image in file.images) == 2


def test_a_damaged_image_costs_no_other(write):
    frame = compression.zstd().compress(SHEET)
    file = read(write(program(BOX, frame[:-9], SHEET[:-6], zstd_of_zeros(33_000), LANES)))
    assert (list(facts(file)), kinds(file)) == (["box", "lanes"], ["damaged", "damaged", "limit"])


def test_images_cannot_all_share_the_same_bytes(write):
    data = program(bytes(20_000), *[b"x"] * 50)
    _, found = descriptors_of(data)
    for index in range(1, 51):
        data = with_field(data, index, 48, struct.pack("<2Q", found[0].image_begin, found[0].image_end))
    assert sum("overlaps" in problem.message for problem in read(write(data)).problems) == 49


def test_an_image_that_only_intels_table_lists_is_unsupported(write):
    file = Elf(memoryview(JIT))
    (table,) = file.named(".tgtimg")
    other = struct.pack("<Q", file.named(".rodata")[0].address)
    found = read(write(JIT[: table.offset] + other + JIT[table.offset + 8 :]))
    assert (len(found.images), kinds(found)) == (3, ["unsupported"])
