"""Our two IR readers, judged by LLVM's own: llvmlite turns each form of a module into the other."""

from typing import NamedTuple

import pytest
from llvmlite import binding

import kabi
from kabi.formats import ir
from kabi.formats.ir.bitcode import reader as bitcode_reader
from kabi.formats.ir.text import reader as text_reader
from tests.support import DATA, OPENMP

KERNELS = """
target datalayout = "e-i64:64-i128:128-v16:16-v32:32-n16:32:64"
target triple = "nvptx64-nvidia-cuda"
%pair = type { i8, double }
define ptx_kernel void @"odd\\20name"(i8 %c, ptr byval(%pair) align 8 %p, <3 x float> %v, i16 range(i16 0, 9) %s) #0 {
  ret void
}
define void @helper(i32 %x) {
  ret void
}
attributes #0 = { "target-cpu"="sm_90" }
"""


class Facts(NamedTuple):
    kernels: list
    launches: list
    entries: list


def facts(path):
    (file,) = kabi.inspect(path).files
    assert not file.problems
    kernels = [
        (image.arch, kernel.symbol, kernel.dyn_ptr, [(param.offset, param.size) for param in kernel.params or ()])
        for image in file.images
        for kernel in image.kernels
    ]
    return Facts(kernels, file.launches, file.entries)


@pytest.mark.parametrize("name", ["objects-clang22-Oz-host.bc", "basic-clang22-O2-lto.o"])
def test_bitcode_reads_as_its_text_does(name, write):
    text = str(binding.parse_bitcode((OPENMP / name).read_bytes()))
    assert facts(OPENMP / name) == facts(write(text))
    assert len(facts(OPENMP / name).launches) >= 5


@pytest.mark.parametrize("as_bitcode", [False, True])
def test_by_value_structs_and_vectors(as_bitcode, write):
    content = binding.parse_assembly(KERNELS).as_bitcode() if as_bitcode else KERNELS
    assert facts(write(content)).kernels == [("sm_90", "odd name", None, [(0, 1), (8, 16), (32, 16), (48, 2)])]


def test_typed_pointers_and_annotated_kernels(write):
    text = """target triple = "nvptx64-nvidia-cuda"
define void @old(float addrspace(1)* %x, void (i32)* %f, i32 %n) {
  unreachable, !dbg !1
}
!nvvm.annotations = !{!0}
!0 = !{void (float addrspace(1)*, void (i32)*, i32)* @old, !"kernel", i32 1}
"""
    assert facts(write(text)).kernels == [(None, "old", None, [(0, 8), (8, 8), (16, 4)])]


def test_windows_line_ends(write):
    path = OPENMP / "basic-clang22-O2-host.ll"
    assert facts(write(path.read_bytes().replace(b"\n", b"\r\n"))) == facts(path)


def nested_through_names(names, braces):
    """A module whose kernel takes one byte, inside so many named types of so many braces each."""
    types = [f"%t{index} = type {'{ ' * braces}%t{index + 1}{' }' * braces}" for index in range(names)]
    kernel = "define ptx_kernel void @k(%t0 %p) {\nret void\n}"
    return "\n".join(['target triple = "nvptx64"', *types, f"%t{names} = type {{ i8 }}", kernel])


def test_types_nested_through_names(write):
    assert facts(write(nested_through_names(names=6, braces=10))).kernels == [(None, "k", None, [(0, 1)])]
    with pytest.raises(kabi.KabiError, match="nested more than 64 deep"):
        kabi.inspect(write(nested_through_names(names=60, braces=60)))


@pytest.mark.parametrize("name", ["llvm4.bc", "llvm4.ll"])
def test_a_module_from_before_llvm_5(name):
    path = DATA / "ir" / name
    assert facts(path).kernels == [(None, "walk", None, [(0, 1), (8, 24), (32, 8)])]
    module = ir.read(memoryview(path.read_bytes()))
    assert module.variables["count"].type.spelling == "i32"
    (block,) = module.functions["helper"].body()
    assert [instruction.opcode for instruction in block] == ["write", "store", "branch"]


def read_whole(content):
    for function in ir.read(memoryview(content)).functions.values():
        if function.body:
            function.body()


@pytest.mark.parametrize(
    ("text", "kind", "where"),
    [
        ("define void @f() {\n  store i32 0\n}", "damaged", "line 2"),
        ("define void @f([x x i8] %p) {\n}", "damaged", "line 1"),
        ("%t = type { %t }\ndeclare void @f(%t)", "damaged", "line 2"),
        ("define void @f() {\n  cleanupret from %p unwind to caller\n}", "unsupported", "line 2"),
        ("define void @f() { ret void }", "unsupported", "line 1"),
        ("declare void @f(" + "{" * 70 + "}" * 70 + ")", "limit", "line 1"),
    ],
)
def test_each_refusal_has_its_kind_and_place(text, kind, where):
    with pytest.raises(kabi.KabiError) as raised:
        read_whole(text.encode())
    assert (raised.value.problem.kind, raised.value.problem.where) == (kind, where)


@pytest.mark.parametrize(("reader", "name"), [(bitcode_reader, "llvm4.bc"), (text_reader, "llvm4.ll")])
def test_a_bug_of_ours_is_not_called_damage(reader, name, monkeypatch):
    monkeypatch.setattr(reader, "Function", lambda *_, **__: [][0])
    with pytest.raises(IndexError):
        read_whole((DATA / "ir" / name).read_bytes())
