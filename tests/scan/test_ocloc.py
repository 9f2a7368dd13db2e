"""ocloc's archive of code for several GPUs."""

import pytest

import kabi
from tests.writers import archived, elf, offload_binary, zipped
from tests.zebin_samples import ARCHIVE, ocloc_archive, small_info, zebin

SOUND = ARCHIVE.read_bytes()


def read(path):
    (file,) = kabi.inspect(path).files
    return [(image.arch, image.unit) for image in file.images], [problem.kind for problem in file.problems]


def verdicts(path):
    return [each.verdict for each in kabi.check(path, gpus=["pvc", "mtl-h"]).coverage]


@pytest.mark.parametrize("wrap", [bytes, offload_binary, lambda data: zipped({"k": data})])
def test_the_members_are_one_unit_and_generic_ir_is_not_listed(write, wrap):
    assert read(write(wrap(SOUND))) == ([("pvc", 0), ("bmg-g21", 0)], [])


def test_archives_in_data_are_kept_apart(write):
    images = [("pvc", 0), ("bmg-g21", 0), ("pvc", 1), ("bmg-g21", 1)]
    assert read(write(elf(rodata=SOUND + b"text" + SOUND + b"!<arch>\npad_0/"))) == (images, [])


def test_generic_ir_serves_any_other_gpu(write):
    assert verdicts(ARCHIVE) == ["native", "jit"]
    assert verdicts(write(SOUND[: SOUND.index(b"pad_2/")])) == ["native", "none"]


def test_the_needs_of_generic_ir_are_judged():
    assert [finding.code for finding in kabi.check(ARCHIVE, gpus=["Arc A770"]).findings] == ["needs-feature"]
    assert kabi.check(ARCHIVE, gpus=["mtl-h"]).findings == []


def test_generic_ir_that_is_no_spirv_is_no_pass(write, cli):
    path = write(ocloc_archive({"64.12.60.7": zebin(small_info()), "generic_ir": b"BC\xc0\xde"}))
    assert cli("check", path, "--gpu", "mtl-h").status == 3


@pytest.mark.parametrize("name", ["64.12.55.8", "32.12.55.8", "12.55.8"])
def test_a_members_name_gives_the_target_that_its_note_lacks(write, name):
    assert read(write(ocloc_archive({name: zebin(small_info(), 0)}))) == ([("acm-g10", 0)], [])


def test_a_familys_name_leaves_the_target_to_the_note(write):
    assert read(write(ocloc_archive({"64.xe-hpc": zebin(small_info())}))) == ([("pvc", 0)], [])


def test_an_archive_of_another_tool_is_a_package(write):
    assert [file.path[-2:] for file in kabi.inspect(write(archived({"k": zebin(small_info())}))).files] == ["!k"]


@pytest.mark.parametrize("at", [20, 48, 58], ids=["date", "size", "end mark"])
def test_a_damaged_header_loses_only_its_member(write, at):
    damaged = bytearray(SOUND)
    damaged[SOUND.index(b"64.12.60.7") + at] = ord("x")
    assert read(write(bytes(damaged))) == ([("bmg-g21", 0)], ["damaged"])


@pytest.mark.parametrize("after", [0, 30, 200])
def test_a_cut_keeps_the_members_before_it(write, after):
    images, problems = read(write(SOUND[: SOUND.index(b"64.20.1.0") + after]))
    assert (images, set(problems)) == ([("pvc", 0)], {"damaged"})


def test_a_member_of_patch_tokens_is_unsupported(write):
    members = {"64.9.0.9": b"CTNI\x39\4\0\0", "64.12.60.7": zebin(small_info())}
    assert read(write(ocloc_archive(members))) == ([("pvc", 0)], ["unsupported"])


def mismatches(path, call):
    findings = kabi.check(path, kernel="doubles", call=call, gpus="mtl-h").findings
    return [finding.message for finding in findings if finding.code == "call-mismatch"]


def test_generic_ir_repeats_no_mismatch_and_hides_none(write):
    # Compiled code records a typedef's name, which says nothing of its kind. SPIR-V records the type.
    assert b"double;8" in SOUND
    path = write(SOUND.replace(b"double;8", b"real_t;8"))
    (of_size,) = mismatches(path, "double*, float, int")
    assert "on bmg-g21 pvc: argument 1 (float) has 4 bytes" in of_size
    (of_kind,) = mismatches(path, "double*, long, int")
    assert "on SPIR-V: argument 1 (long) has the right size" in of_kind
    assert mismatches(path, "double*, double, int") == []
