"""An offloading library and a runtime that does nothing, built without a compiler."""

import sys

from kabi.jit.shared_object import link

RUNTIME = """
define void @__tgt_register_lib(ptr %descriptor) {
  ret void
}
; Like the real one, it rewrites the count.
define i32 @__tgt_target_kernel(ptr %loc, i64 %device, i32 %teams, i32 %threads, ptr %region, ptr %args) {
  %count = getelementptr i32, ptr %args, i64 1
  store i32 99, ptr %count
  ret i32 7
}
"""
PROGRAM = """
%args = type { i32, i32, ptr, ptr, ptr, ptr, ptr, ptr, i64, i64, [3 x i32], [3 x i32], i32 }
@region = internal constant i8 0
@name = internal constant [5 x i8] c"axpy\\00"
@entries = internal constant { ptr, ptr, i64, i64 } { ptr @region, ptr @name, i64 0, i64 0 }
@descriptor = internal constant [4 x ptr]
  [ptr null, ptr null, ptr @entries, ptr getelementptr (i8, ptr @entries, i64 32)]
@values = internal constant [4 x i64] [i64 16, i64 32, i64 48, i64 64]
@sizes = internal constant [4 x i64] [i64 4, i64 400, i64 8, i64 400]
@types = internal constant [4 x i64] [i64 800, i64 35, i64 16384, i64 33]
declare void @__tgt_register_lib(ptr)
declare i32 @__tgt_target_kernel(ptr, i64, i32, i32, ptr, ptr)

define void @register() {
  call void @__tgt_register_lib(ptr @descriptor)
  ret void
}
define i32 @launch(i32 %times) {
entry:
  %args = alloca %args
  br label %again
again:
  %done = phi i32 [ 0, %entry ], [ %next, %again ]
  store %args { i32 3, i32 4, ptr @values, ptr @values, ptr @sizes, ptr @types, ptr null, ptr null, i64 100, i64 1,
                [3 x i32] [i32 4, i32 0, i32 0], [3 x i32] [i32 64, i32 0, i32 0], i32 0 }, ptr %args
  %result = call i32 @__tgt_target_kernel(ptr null, i64 -1, i32 4, i32 64, ptr @region, ptr %args)
  %next = add i32 %done, 1
  %more = icmp ult i32 %next, %times
  br i1 %more, label %again, label %end
end:
  ret i32 %result
}
"""


def python_with_program(folder, script):
    """A command that opens the library with RTLD_LOCAL, as Python opens an extension, and then runs the script."""
    (folder / "runtime.so").write_bytes(link(RUNTIME))
    (folder / "program.so").write_bytes(link(PROGRAM, needed=[str(folder / "runtime.so")]))
    opening = f"import ctypes, os, sys, time; program = ctypes.CDLL({str(folder / 'program.so')!r}); program.register()"
    return [sys.executable, "-c", f"{opening}\n{script}"]


def library_with_sites(count):
    """A library whose functions each launch a kernel of their own."""
    function = PROGRAM[PROGRAM.index("define i32 @launch") :]
    shared = PROGRAM[: PROGRAM.index("define void @register")]
    sites = (_kernel_entry(number) + _renamed(function, number) for number in range(count))
    return link(shared + "".join(sites))


def library_with_one_large_function(count):
    """The launches of `library_with_sites` in one function, each with a struct of its own and a table that stays."""
    body = PROGRAM[PROGRAM.index("  store %args") : PROGRAM.index("  %next =")]
    frame = "".join(f"  %args{number} = alloca %args\n  %table{number} = alloca [8 x i64]\n" for number in range(count))
    blocks = "".join(_conditional_launch(body, number) for number in range(count))
    function = f"declare i1 @test(ptr)\ndefine void @f() {{\n{frame}{blocks}  ret void\n}}\n"
    shared = PROGRAM[: PROGRAM.index("define void @register")]
    return link(shared + "".join(map(_kernel_entry, range(count))) + function)


def _conditional_launch(body, number):
    launch = _renamed(body, number).replace("ptr %args", f"ptr %args{number}").replace("%result", f"%result{number}")
    return (
        f"  store [8 x i64] zeroinitializer, ptr %table{number}\n"
        f"  %wanted{number} = call i1 @test(ptr %table{number})\n"
        f"  br i1 %wanted{number}, label %launch{number}, label %after{number}\n"
        f"launch{number}:\n{launch}  br label %after{number}\n"
        f"after{number}:\n"
    )


def _kernel_entry(number):
    name = f"__omp_offloading_1_1_f{number}_l1"
    return (
        f"@region{number} = internal constant i8 0\n"
        f'@name{number} = internal constant [{len(name) + 1} x i8] c"{name}\\00"\n'
        f"@entry{number} = constant {{ptr, ptr, i64, i64}} {{ptr @region{number}, ptr @name{number}, i64 0, i64 0}}, "
        'section "omp_offloading_entries", align 8\n'
    )


def _renamed(function, number):
    return function.replace("@launch", f"@f{number}").replace("@region", f"@region{number}")
