"""Sound input in rare forms is read or called unsupported. Only what contradicts its format is damaged."""

import struct

import pytest

import kabi
from kabi.images import amdgpu_metadata, amdgpu_v2, spirv
from kabi.model.errors import Damaged, Unsupported
from tests.images.spirv_samples import spirv_module
from tests.support import GPU, OPENMP
from tests.writers import EM_X86_64, elf, offload_binary

EM_INTELGT = 205
EM_PPC64 = 21
SPIRV = (GPU / "opencl-64.spv").read_bytes()
CODE_OBJECT = (GPU / "hidden-v5.co").read_bytes()
COMPUTE, FRAGMENT, KERNEL = 5, 4, 6


def kinds(path):
    return [problem.kind for problem in kabi.inspect(path).problems]


def kernels(path):
    return [image.kernels for file in kabi.inspect(path).files for image in file.images]


def with_section(machine, name, data):
    """An object with a section whose name has no leading dot."""
    return elf(machine, **{name[1:]: data}).replace(f".{name[1:]}\0".encode(), f"{name}\0".encode())


def without_sections(data):
    # e_shoff, then e_shnum and e_shstrndx.
    return data[:40] + bytes(8) + data[48:60] + bytes(4) + data[64:]


def with_entry_point(model):
    return spirv_module((17, 1), (14, 0, 1), (15, model, 1, ord("k")), (54, 2, 1, 0, 3), (56,))


@pytest.mark.parametrize("wrap", [bytes, lambda data: elf(rodata=data + b"more")])
def test_a_code_object_needs_no_section_headers(write, wrap):
    stripped = write(wrap(without_sections(CODE_OBJECT)))
    assert (kernels(stripped), kinds(stripped)) == (kernels(GPU / "hidden-v5.co"), [])


def test_a_code_object_for_another_system_is_unsupported(write):
    pal = CODE_OBJECT[:7] + b"\x41" + CODE_OBJECT[8:]
    assert kinds(write(offload_binary(pal))) == ["unsupported"]


def test_gfx1154_takes_generic_code(write, cli):
    generic = write(CODE_OBJECT[:48] + struct.pack("<I", 0x1000054) + CODE_OBJECT[52:])
    assert [cli("check", generic, "--gpu", gpu).status for gpu in ("gfx1154", "gfx1170")] == [0, 1]


@pytest.mark.parametrize(("flags", "problems"), [(1, []), (0, ["damaged"])])
def test_only_a_metadata_entry_may_lack_an_image(write, flags, problems):
    empty = offload_binary(b"")
    assert kinds(write(empty[:36] + struct.pack("<I", flags) + empty[40:])) == problems


def test_a_later_container_is_unsupported(write):
    container = offload_binary(SPIRV)
    assert kinds(write(container[:4] + b"\3" + container[5:])) == ["unsupported"]
    assert kinds(write(b"CCOB\4\0\1\0" + bytes(32), "bundle")) == ["unsupported"]


@pytest.mark.parametrize("wrap", [bytes, offload_binary, lambda data: elf(rodata=data)])
@pytest.mark.parametrize("machine", [EM_INTELGT, 0])
def test_intels_wrapper_is_opened(write, wrap, machine):
    wrapper = write(wrap(with_section(machine, "__openmp_offload_spirv_0", SPIRV)))
    assert (kernels(wrapper), kinds(wrapper)) == (kernels(GPU / "opencl-64.spv"), [])


@pytest.mark.parametrize(("machine", "problems"), [(253, ["unsupported"]), (EM_PPC64, [])])
def test_an_image_for_an_unknown_machine_is_no_host_image(write, machine, problems):
    assert kinds(write(offload_binary(elf(machine, text=b"code")))) == problems


@pytest.mark.parametrize("name", ["__CLANG_OFFLOAD_BUNDLE__sycl-spir64", ".tgtimg"])
def test_a_sycl_program_is_unsupported(write, cli, name):
    path = write(with_section(EM_X86_64, name, SPIRV + SPIRV))
    assert kinds(path) == ["unsupported"]
    assert "no device code" not in cli("inspect", path).out


@pytest.mark.parametrize("padding", [b"", bytes(8)])
def test_modules_end_to_end_are_not_damage(write, padding):
    assert kinds(write(offload_binary(SPIRV + padding + SPIRV))) == ["unsupported"]
    assert kinds(write(offload_binary(SPIRV + padding), "one")) == []


@pytest.mark.parametrize(("model", "problems"), [(COMPUTE, ["unsupported"]), (FRAGMENT, ["unsupported"]), (KERNEL, [])])
def test_a_shader_is_not_said_to_have_no_kernels(write, model, problems):
    path = write(with_entry_point(model))
    assert (kinds(path), kernels(path) == [None]) == (problems, bool(problems))


@pytest.mark.parametrize(("model", "problems"), [(COMPUTE, ["unsupported"]), (FRAGMENT, [])])
def test_embedded_compute_shaders_are_named_once(write, model, problems):
    assert kinds(write(elf(rodata=with_entry_point(model) * 3))) == problems


@pytest.mark.parametrize(
    ("note", "error"),
    [
        (b"[", Damaged),
        (b"text", Damaged),
        (b"Kernels: [a]", Damaged),
        (b"Kernels: [{Name: k, CodeProps: {KernargSegmentSize: x}}]", Damaged),
        (b"Kernels: [{Name: k, CodeProps: {KernargSegmentSize: 8}, Args: [{Size: 8}]}]", Damaged),
        (b"Kernels: [{Name: k}]", Unsupported),
    ],
)
def test_the_shape_of_a_yaml_note_is_checked(note, error):
    with pytest.raises(error):
        amdgpu_v2.as_msgpack(note)


@pytest.mark.parametrize(
    ("owner", "function", "name"),
    [
        (spirv, "_requirements", "opencl-64.spv"),
        (amdgpu_v2, "place", "hidden-v2.co"),
        (amdgpu_metadata, "_declared_kernel", "hidden-v5.co"),
    ],
)
@pytest.mark.parametrize("bug", [IndexError, ValueError])
def test_a_bug_of_ours_is_not_called_damage(monkeypatch, owner, function, name, bug):
    def fail(*_):
        raise bug

    monkeypatch.setattr(owner, function, fail)
    with pytest.raises(bug):
        kabi.inspect(GPU / name)


def test_launches_that_cannot_be_followed_are_unsupported(write):
    sound = (OPENMP / "basic-clang14-O0.o").read_bytes()
    assert kinds(write(sound)) == []
    assert kinds(write(sound[:18] + struct.pack("<H", EM_PPC64) + sound[20:], "ppc64")) == ["unsupported"]
    old = sound.replace(b"__tgt_target_mapper", b"__tgt_target\0mapper")
    old = old.replace(b"__tgt_target_teams_mapper", b"__tgt_target_teams\0mapper")
    assert kinds(write(old, "old")) == ["unsupported"]


def test_a_stripped_program_with_the_runtime_inside_is_unsupported(write):
    sound = (OPENMP / "basic-clang22-O2-stripped").read_bytes()
    assert kinds(write(sound)) == []
    assert kinds(write(sound.replace(b"__tgt_", b"__xyz_"), "static")) == ["unsupported"]


def test_without_sections_the_place_of_dyn_ptr_is_not_guessed(write):
    whole = OPENMP / "wide-clang23-O2-gfx90a.hsaco"
    (known,) = kernels(whole)
    (unknown,) = kernels(write(without_sections(whole.read_bytes())))
    assert {kernel.dyn_ptr for kernel in known} == {"last"}
    assert {kernel.dyn_ptr for kernel in unknown} == {None}


def test_a_second_module_of_bitcode_is_not_passed_over(write):
    module = (OPENMP / "basic-clang23-O2-gfx90a-device.bc").read_bytes()
    assert kinds(write(module)) == []
    magic_size = 4
    with pytest.raises(Unsupported, match="several modules"):
        kabi.inspect(write(module + module[magic_size:]))
