"""One piece many times over. A reader that looked ahead to the end from each would take many minutes on these."""

import json

import pytest

import kabi
from tests.support import ARGS, FIELD
from tests.writers import elf, ptx

MANY = 200_000
MODULE = ptx("k(.param .u32 n)")
IR = 'target triple = "nvptx64"\ndefine ptx_kernel void @k(i32 %n) {\nret void\n}\n'
START = "\n; __CLANG_OFFLOAD_BUNDLE____START__ hip-amdgcn-amd-amdhsa--gfx90a\n"
END = "\n; __CLANG_OFFLOAD_BUNDLE____END__ hip-amdgcn-amd-amdhsa--gfx90a\n"


def symbols(result):
    return [kernel.symbol for file in result.files for image in file.images for kernel in image.kernels or ()]


READABLE = {
    "PTX on one line": ptx().rstrip() + b" .entry a();" * (MANY // 4) + b" .entry k() {}",
    "PTX with many comments": MODULE.replace(b".entry", b"/**/\n" * MANY + b".entry"),
    "IR with many parentheses": IR + "declare void @f() ; " + ") " * MANY,
    "IR functions on one line each": IR.replace("\n", "\n" + "define void @f() { ret void }\n" * (MANY // 10), 1),
    "starts of PTX in a data section": elf(rodata=b".version 8.0 .target sm_80 " * (MANY // 4) + MODULE),
    "starts of kernels in a data section": elf(rodata=ptx() + b".entry a(" * MANY + b"\0" + MODULE),
    "preambles in a data section": elf(rodata=b"// BEGIN PREAMBLE\n" * (MANY // 4) + b"\0" + MODULE),
}
DAMAGED = {
    "PTX declarations without an end": (ptx() + b".entry a " * MANY + b";", "declaration cannot be read"),
    "a PTX name before a stray bracket": (ptx("k" * MANY + "("), "declaration cannot be read"),
    "a PTX state space": (ptx(f"k(.param .u64 .ptr.{'a' * MANY} !)"), "cannot read the parameter"),
    "parts of a bundle without an end": (START + IR + START * (MANY // 4), "has no end mark"),
}


@pytest.mark.parametrize("name", READABLE)
def test_the_kernel_among_the_repeats_is_found(name, write):
    result = kabi.inspect(write(READABLE[name]))
    assert (symbols(result), result.problems) == (["k"], [])


@pytest.mark.parametrize("name", DAMAGED)
def test_the_damage_is_named(name, write, cli):
    data, cause = DAMAGED[name]
    assert cause in cli("inspect", write(data)).err


@pytest.mark.parametrize("piece", ["firstprivate(", "Entering OpenMP data at "])
def test_unfinished_messages_in_a_log(piece, write):
    path = ARGS / "info-llvm19.log"
    log = path.read_text() + f" device 0 info: {piece}" * (MANY // 4)
    assert kabi.inspect(write(log)).files[0].launches == kabi.inspect(path).files[0].launches


def test_blanks_after_the_last_entry(write):
    result = kabi.upgrade(write('{"version": 3, "args": [{"map_type": 35}' + " " * MANY + "]}"))
    assert [arg["map_type"] for arg in json.loads(result.text)["args"]] == [35, 0x120]


def test_blanks_in_a_call():
    call = f"void *, unsigned{' ' * MANY}short"
    assert not kabi.check(FIELD / "by-hand-sm86.cubin", kernel="short_tail", call=call).findings


def test_brackets_that_are_never_closed_in_a_pattern():
    path = FIELD / "by-hand-sm86.cubin"
    pattern = "[" * (MANY // 2)
    assert [finding.severity for finding in kabi.check(path, gpus="T4", ignore=[pattern]).findings] == ["error"]
    with pytest.raises(kabi.KabiError, match="no kernel matches"):
        kabi.inspect(path, kernel=pattern)


def test_a_cut_bundle_of_text_keeps_its_whole_parts(write):
    result = kabi.inspect(write(START + IR + END + START + IR[:30]))
    assert symbols(result) == ["k"]
    (problem,) = result.problems
    assert "has no end mark" in problem.message
