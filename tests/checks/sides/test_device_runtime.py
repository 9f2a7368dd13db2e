import pytest

import kabi
from tests.judges import judge
from tests.support import DATA, OPENMP, patched

CALLER, LIBRARY = OPENMP / "loops-flang22-O0-gfx90a-device.ll", DATA / "device" / "generation-b.ll"
OLD_CALLER = """target triple = "nvptx64-nvidia-cuda"
declare void @__kmpc_distribute_static_loop_8u(ptr, ptr, ptr, i64, i64)
define void @f() {
  call void @__kmpc_distribute_static_loop_8u(ptr null, ptr null, ptr null, i64 10, i64 0)
  ret void
}
"""


def functions(path):
    (file,) = kabi.inspect(path).files
    return [function for holder in (file, *file.images) for function in holder.runtime_functions or ()]


def test_generations(write):
    assert {(f.role, f.generation) for f in functions(CALLER)} == {("calls", "C")}
    assert [f.generation for f in functions(write(OLD_CALLER))] == ["A or B"]
    assert [(f.role, f.generation) for f in functions(LIBRARY)] == [("defines", "B")]
    surplus = write(patched(LIBRARY, b"  %more =", b"  %end = add i64 %num_iters, 1\n  %more ="))
    assert [f.generation for f in functions(surplus)] == ["A"]


def test_all_twelve_of_llvm_19_are_generation_a():
    found = functions(judge("llvm19/**/libomptarget-amdgpu-gfx90a.bc"))
    assert [function.generation for function in found] == ["A"] * 12


@pytest.mark.parametrize("caller", [CALLER, OPENMP / "loops-flang22-O2-gfx90a.o"])
def test_flang_22_on_the_real_runtimes(caller, cli):
    old = cli("check", caller, "--json", "--device-lib", judge("llvm19/**/libomptarget-amdgpu-gfx90a.bc"))
    assert (old.status, [finding["code"] for finding in old.json["findings"]]) == (1, ["device-runtime-signature"] * 3)
    assert "one iteration too many" in old.json["findings"][0]["message"]
    new = cli("check", caller, "--json", "--device-lib", judge("pyomp/**/libomptarget-amdgpu.bc"))
    assert (new.status, new.json["findings"]) == (0, [])


def test_an_old_caller_on_a_new_runtime(write, cli):
    caller, library = write(OLD_CALLER), write(patched(LIBRARY, b"%block_chunk)", b"%block_chunk, i8 %flag)"), "new")
    (finding,) = kabi.check(caller, device_libs=library).findings
    assert "iterations are lost" in finding.message
    assert cli("check", caller, "--device-lib", LIBRARY).status == 0
    assert cli("check", caller, "--device-lib", library, "--ignore", "device-*").status == 0


def test_a_function_that_the_library_lacks():
    messages = [finding.message for finding in kabi.check(CALLER, device_libs=LIBRARY).findings]
    assert sum("does not define it" in message for message in messages) == 2


def test_compiled_code_gets_no_answer(cli):
    assert cli("check", OPENMP / "wide-clang23-O2-gfx90a.hsaco", "--device-lib", LIBRARY).status == 3


@pytest.mark.parametrize(("type", "bits", "is_noted"), [("i32", 32, False), ("i64", 64, True), ("ptr", None, True)])
def test_the_width_of_acc_on_device(type, bits, is_noted, write, cli):
    path = write(f'target triple = "x86_64-pc-linux-gnu"\ndeclare i32 @acc_on_device({type})\n')
    (function,) = cli("inspect", "--json", path).json["files"][0]["runtime_functions"]
    assert (function["argument_bits"], "note" in function) == (bits, is_noted)
