"""Intel's compiled code. Sizes are those of the sources' types, and offsets those that `ocloc disasm` shows."""

import struct

import pytest

import kabi
from kabi.model.binary import Hidden, Param, Resources
from tests.writers import elf, zipped
from tests.zebin_samples import KINDS, ZEBIN, small_info, zebin

OLD = ZEBIN / "kinds-old.bin"
SIZES = {
    "scalars": [8, 1, 2, 8, 16, 16, 2],
    "structs": [8, 24, 8, 160, 8],
    "unused": [8, 4, 8, 8, 8, 8],
    "none": [],
    "tiled": [8, 8, 8],
    "pictures": [None, None, None],
    "private_array": [8, 4],
    "recursive": [8],
    "prints": [4],
}


def image_of(path):
    (file,) = kabi.inspect(path).files
    (image,) = file.images
    return image


def kernels_of(path):
    return {kernel.symbol: kernel for kernel in image_of(path).kernels}


def offsets(kernel):
    return [param.offset for param in kernel.params]


def kinds(path):
    return [problem.kind for problem in kabi.inspect(path).problems]


@pytest.mark.parametrize("path", [KINDS, OLD])
def test_every_parameter_has_the_size_of_its_type(path):
    assert {symbol: [param.size for param in kernel.params] for symbol, kernel in kernels_of(path).items()} == SIZES
    assert kinds(path) == []


def test_only_a_parameter_in_one_piece_has_an_offset():
    kernels = kernels_of(KINDS)
    assert offsets(kernels["structs"]) == [0, None, 56, 64, 224]
    assert kernels["structs"].params[1] == Param(None, 24, "Shape", "s")
    assert offsets(kernels["unused"]) == [8, 24, 16, 40, 0, 32]
    assert offsets(kernels["pictures"]) == [None, None, None]
    assert {(kernel.buffer_size, kernel.struct_size) for kernel in kernels.values()} == {(None, None)}


def test_a_bindless_pointer_is_one_parameter_and_one_hidden_argument():
    kernel = kernels_of(KINDS)["scalars"]
    assert offsets(kernel) == [24, 32, 36, 40, 48, 64, 80]
    assert kernel.hidden == (
        Hidden("global_id_offset", 0, 12),
        Hidden("enqueued_local_size", 12, 12),
        Hidden("buffer_offset", 84, 4),
        Hidden("bindless_offset", 88, 4),
    )


def test_a_buffer_in_a_binding_table_lies_where_its_address_does(write):
    bound = """arg_bypointer
        offset: 0
        size: 0
        arg_index: 0
        addrmode: stateful
      - arg_type: buffer_address"""
    kernel = kernels_of(write(zebin(small_info("arg_byvalue", bound))))["k"]
    assert (kernel.params, kernel.hidden) == ((Param(32, 4),), ())


@pytest.mark.parametrize("path", [KINDS, OLD])
def test_requirements_and_resources(path):
    kernels = kernels_of(path)
    assert (kernels["tiled"].required_threads, kernels["tiled"].required_sub_group) == ((8, 4, 1), 16)
    assert (kernels["scalars"].required_threads, kernels["scalars"].required_sub_group) == (None, None)
    assert kernels["tiled"].resources == Resources(registers=128, shared=32 * 4, stack=0, simd=16)
    assert kernels["private_array"].resources.stack == 1000 * 4
    assert kernels["recursive"].resources.stack is None


def test_esimd_takes_its_sizes_from_the_spirv_that_it_keeps():
    (kernel,) = image_of(ZEBIN / "esimd.bin").kernels
    assert [(param.offset, param.size) for param in kernel.params] == [(8, 8), (None, 40), (104, 1)]


def test_without_a_signature_a_piece_of_a_struct_gives_no_size(write):
    info = small_info("arg_index: 0", "arg_index: 1\n        source_offset: 0")
    assert kernels_of(write(zebin(info)))["k"].params == (Param(None, None), Param(None, None))


def test_a_kernel_that_was_left_without_code_needs_fp64():
    kernels = kernels_of(ZEBIN / "doubles-acm.bin")
    assert (kernels["doubles"].aspects, kernels["_2"].aspects) == (("fp64",), None)
    (finding,) = kabi.check(ZEBIN / "doubles-acm.bin", gpus="acm-g10").findings
    assert (finding.code, finding.severity, finding.kernel) == ("needs-feature", "warning", "doubles")
    assert kabi.check(KINDS, gpus="acm-g10").findings == []


def test_names_that_yaml_could_take_for_values_stay_names():
    assert [param.name for param in kernels_of(ZEBIN / "doubles-acm.bin")["doubles"].params] == ["out", "_1", "null"]


def test_the_target_is_that_of_the_ip_version(write):
    assert (image_of(KINDS).format, image_of(KINDS).arch) == ("intel-elf", "acm-g10")
    assert image_of(write(zebin(small_info(), 99 << 22 | 3 << 14 | 1))).arch == "99.3.1"
    assert image_of(OLD).arch is None


def test_other_generators_indent_and_end_lines_as_they_like(write):
    flush_left = small_info("\n  ", "\n").replace(b"\n", b"\r\n") + b"\0\0"
    assert kernels_of(write(zebin(flush_left)))["k"].params == (Param(32, 4),)


def test_early_headers_are_recognised(write):
    plain = zebin(small_info(), machine=0)
    family_in_machine = plain[:16] + struct.pack("<2H", 0xFF12, 1271) + plain[20:]
    long = zebin(small_info() + b"\n" * 50_000, machine=0)
    for data in (plain, family_in_machine, elf(rodata=family_in_machine), zipped({"k": long})):
        assert list(kernels_of(write(data))) == ["k"]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (b"simd_size:       16", b"simd_size:       [6"),
        (b"slm_size:        128", b"slm_size:        -28"),
        (b"required_work_group_size: [ 8, 4, 1 ]", b"required_work_group_size: [ 8, 4    ]"),
        (b"slm_size:        128", b"slm_size:   \0    128"),
    ],
)
def test_a_damaged_entry_loses_only_its_kernel(write, old, new):
    path = write(KINDS.read_bytes().replace(old, new))
    kernels, sound = kernels_of(path), kernels_of(KINDS)
    lost = kernels.pop("tiled")
    del sound["tiled"]
    assert (lost.params, lost.resources, kernels) == (None, None, sound)
    (problem,) = kabi.inspect(path).problems
    assert problem.kind == "damaged"
    assert problem.where.startswith(".ze_info, offset 0x")


def test_a_lost_list_of_kernels_is_not_an_image_without_any(write):
    path = write(KINDS.read_bytes().replace(b"\nkernels:", b"\nkernelz:"))
    assert (set(kernels_of(path)), kinds(path)) == (set(SIZES), ["damaged"])


def test_a_damaged_signature_leaves_the_parameters_unknown(write):
    path = write(zebin(small_info() + b"kernels_misc_info:\n  - name: k\n    args_info: [\n"))
    assert (kernels_of(path)["k"].params, kinds(path)) == (None, ["damaged"])


def test_an_absurd_index_is_damage(write):
    assert kinds(write(zebin(small_info("arg_index: 0", "arg_index: 4000000000")))) == ["damaged"]


def test_thousands_of_damaged_entries_are_a_few_problems(write):
    problems = kabi.inspect(write(zebin(small_info() + b"  - x\n" * 2000))).problems
    assert len(problems) == 11
    assert "1,990 more" in problems[-1].message


@pytest.mark.parametrize(
    "data",
    [
        zebin(small_info("1.73", "2.0")),
        b"CTNI" + struct.pack("<I", 1081) + bytes(20),
        elf(0, **{"ntel(R) OpenCL Device Binary": b"CTNI"}).replace(b".ntel", b"Intel"),
    ],
    ids=["a later version", "patch tokens", "patch tokens in ELF"],
)
def test_other_forms_are_unsupported(write, cli, data):
    assert "[unsupported]" in cli("inspect", write(data)).err
