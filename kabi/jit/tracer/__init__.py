"""A library to preload, which writes down each launch and passes it on."""

from kabi.abi.openmp.kernel_args import KernelArgsV0, KernelArgsV1
from kabi.host.openmp.entry_points import LAUNCH_CALLS, EntryPoint
from kabi.jit import shared_object
from kabi.jit import trace_buffer as buffer
from kabi.jit.tracer.recording import MEMBERS, REGISTER, REGISTRATION, recorder
from kabi.jit.tracer.setup import DECLARATIONS, SETUP


def _hook(name: str, entry: EntryPoint) -> str:
    """Every argument is an integer or a pointer, so all are passed on as whole words."""
    last = entry.struct or max(entry.region + len(KernelArgsV0.members()), (entry.teams or 0) + 1)
    arguments = ", ".join(f"i64 %a{index}" for index in range(last + 1 + 4 * ("nowait" in name)))
    lines = [f"%region = inttoptr i64 %a{entry.region} to ptr"]
    if entry.struct:
        lines.append(f"%struct = inttoptr i64 %a{entry.struct} to ptr")
    else:
        lines += [f"%struct = alloca [{KernelArgsV1.size() // 8} x i64]", "store i32 0, ptr %struct"]
        for index, member in enumerate(KernelArgsV0.members().values(), entry.region + 1):
            lines.append(f"%to{index} = getelementptr i8, ptr %struct, i64 {MEMBERS[member.name].offset}")
            narrowing = "trunc" if member.size < 8 else "bitcast"
            lines.append(f"%value{index} = {narrowing} i64 %a{index} to i{8 * member.size}")
            lines.append(f"store i{8 * member.size} %value{index}, ptr %to{index}")
    for index, value in enumerate(("teams", "threads")):
        passed = f"and i64 %a{entry.teams + index}, 4294967295" if entry.teams else f"add i64 0, {buffer.NOT_PASSED}"
        lines.append(f"%{value} = {passed}")
    # The runtime builds its older entry points on the newest, whose hook must not count the launch again.
    guard = "" if name == "__tgt_target_kernel" else "call i32 @pthread_setspecific(i32 %key, ptr {})"
    body = "\n  ".join(lines)
    return f"""
define i32 @{name}({arguments}) {{
  {body}
  %real = call ptr @resolve(ptr @real.{name}, ptr @name.{name}, ptr %region)
  call void @record(ptr %region, ptr %struct, i64 %teams, i64 %threads)
  %key = load i32, ptr @inside
  %outer = call ptr @pthread_getspecific(i32 %key)
  {guard.format("%region")}
  %result = call i32 %real({arguments})
  {guard.format("%outer")}
  ret i32 %result
}}
"""


def _string(name: str, text: str) -> str:
    data = text.encode() + b"\0"
    escaped = "".join(f"\\{byte:02x}" for byte in data)
    return f'@{name} = private constant [{len(data)} x i8] c"{escaped}"\n'


def tracer(buffer_path: str, size: int, most: int) -> bytes:
    """The shared library. It keeps the first `most` launches in the buffer at the path, and counts the rest."""
    parts = [DECLARATIONS, _string("path", buffer_path), SETUP, REGISTRATION, recorder(most, size)]
    parts.append(f"@capacity = internal constant i64 {size}\n")
    for name in (REGISTER, *LAUNCH_CALLS):
        parts += [_string(f"name.{name}", name), f"@real.{name} = internal global ptr null\n"]
    parts += [_hook(name, entry) for name, entry in LAUNCH_CALLS.items()]
    # Before glibc 2.34 these two are not part of libc.
    return shared_object.link("".join(parts), needed=("libdl.so.2", "libpthread.so.0"))
