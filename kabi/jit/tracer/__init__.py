"""A library to preload, which writes down each launch and passes it on."""

from kabi.abi.openmp.kernel_args import KernelArgsV0, KernelArgsV1
from kabi.host.openmp.entry_points import LAUNCH_CALLS, EntryPoint
from kabi.jit import shared_object
from kabi.jit import trace_buffer as buffer
from kabi.jit.tracer.recording import MEMBERS, REGISTER, REGISTRATION, recorder
from kabi.jit.tracer.setup import DECLARATIONS, SETUP

_NEWEST_CALL = "__tgt_target_kernel"
# A nowait call ends with two counts of dependences, and their two lists.
_DEPENDENCE_ARGUMENTS = 4
_LOW_32_BITS = 0xFFFF_FFFF


def _argument_count(name: str, entry: EntryPoint) -> int:
    if entry.struct is not None:
        last = entry.struct
    elif entry.teams is not None:
        last = entry.teams + 1
    else:
        last = entry.region + len(KernelArgsV0.members())
    dependences = _DEPENDENCE_ARGUMENTS if "nowait" in name else 0
    return last + 1 + dependences


def _struct_lines(entry: EntryPoint) -> list[str]:
    """Defines %struct. A call that has none gets one of version 0, filled from its arguments."""
    if entry.struct is not None:
        return [f"%struct = inttoptr i64 %a{entry.struct} to ptr"]
    lines = [f"%struct = alloca [{KernelArgsV1.size() // 8} x i64]", "store i32 0, ptr %struct"]
    for index, member in enumerate(KernelArgsV0.members().values(), entry.region + 1):
        bits = 8 * member.size
        narrowing = "trunc" if bits < 64 else "bitcast"
        lines.append(f"%to{index} = getelementptr i8, ptr %struct, i64 {MEMBERS[member.name].offset}")
        lines.append(f"%value{index} = {narrowing} i64 %a{index} to i{bits}")
        lines.append(f"store i{bits} %value{index}, ptr %to{index}")
    return lines


def _geometry_lines(entry: EntryPoint) -> list[str]:
    """Defines %teams and %threads."""
    if entry.teams is None:
        return [f"%teams = add i64 0, {buffer.NOT_PASSED}", f"%threads = add i64 0, {buffer.NOT_PASSED}"]
    return [
        f"%teams = and i64 %a{entry.teams}, {_LOW_32_BITS}",
        f"%threads = and i64 %a{entry.teams + 1}, {_LOW_32_BITS}",
    ]


def _hook(name: str, entry: EntryPoint) -> str:
    """A function that records a launch, and then calls the runtime's function of the same name.

    Every argument is an integer or a pointer, so all are passed on as whole words.
    """
    arguments = ", ".join(f"i64 %a{index}" for index in range(_argument_count(name, entry)))
    lines = [f"%region = inttoptr i64 %a{entry.region} to ptr", *_struct_lines(entry), *_geometry_lines(entry)]
    body = "\n  ".join(lines)
    # The runtime builds its older entry points on the newest, whose hook must not count the launch again.
    guard = "" if name == _NEWEST_CALL else "call i32 @pthread_setspecific(i32 %key, ptr {})"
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
