"""The tracer's code that writes kernels and launches into the shared memory."""

from kabi.abi.openmp.kernel_args import KernelArgsV1
from kabi.jit import trace_buffer as buffer
from kabi.model.limits import MAX_ARGS

REGISTER = "__tgt_register_lib"
MEMBERS = KernelArgsV1.members()
# The two forms of an offload entry. The new one has its region id and its name further in.
_OLD_ENTRY_SIZE = 32
_NEW_ENTRY_SIZE = 56
_NEW_ENTRY_REGION = 16
# The bits that a small kind can set, in the word that holds a new entry's version and kind.
_KIND_BITS = 0xF << 16


def _reserve(counter: int, start: int, end: int) -> str:
    """Takes %size bytes of one part of %memory, as %record at %offset. Goes to %done if the part is full."""
    return f"""\
  %used = getelementptr i8, ptr %memory, i64 {counter}
  %before = atomicrmw add ptr %used, i64 %size monotonic
  %offset = add i64 %before, {start}
  %end = add i64 %offset, %size
  %fits = icmp ule i64 %end, {end}
  br i1 %fits, label %write, label %done
write:
  %record = getelementptr i8, ptr %memory, i64 %offset"""


REGISTRATION = f"""
define internal void @note.kernel(ptr %region, ptr %name) {{
entry:
  %memory = load ptr, ptr @shared
  %cell = call ptr @cell(ptr %region)
  %no.cell = icmp eq ptr %cell, null
  %no.region = icmp eq ptr %region, null
  %unusable = or i1 %no.cell, %no.region
  br i1 %unusable, label %done, label %reserve
reserve:
  %length = call i64 @strlen(ptr %name)
  %padded = add i64 %length, {buffer.KERNEL.size + 7}
  %size = and i64 %padded, -8
{_reserve(buffer.KERNEL_BYTES, buffer.HEADER_SIZE, buffer.KERNELS_END)}
  %length.at = getelementptr i64, ptr %record, i64 1
  store i64 %length, ptr %length.at
  %text = getelementptr i8, ptr %record, i64 {buffer.KERNEL.size}
  call ptr @memcpy(ptr %text, ptr %name, i64 %length)
  %value = getelementptr ptr, ptr %cell, i64 1
  store i64 %offset, ptr %value
  store ptr %region, ptr %cell
  br label %done
done:
  ret void
}}

define void @{REGISTER}(ptr %descriptor) {{
entry:
  %real = call ptr @resolve(ptr @real.{REGISTER}, ptr @name.{REGISTER}, ptr %descriptor)
  %memory = load ptr, ptr @shared
  %first.at = getelementptr ptr, ptr %descriptor, i64 2
  %first = load ptr, ptr %first.at
  %end.at = getelementptr ptr, ptr %descriptor, i64 3
  %end = load ptr, ptr %end.at
  %is.ready = icmp ne ptr %memory, null
  br i1 %is.ready, label %head, label %done
head:
  %entry.at = phi ptr [ %first, %entry ], [ %next, %body ]
  %more = icmp ult ptr %entry.at, %end
  br i1 %more, label %body, label %done
body:
  ; The new form starts with a zero word, version 1 and a small kind.
  %word0 = load i64, ptr %entry.at, align 1
  %word1.at = getelementptr i64, ptr %entry.at, i64 1
  %word1 = load i32, ptr %word1.at, align 1
  %version = and i32 %word1, {~_KIND_BITS}
  %is.zero = icmp eq i64 %word0, 0
  %is.one = icmp eq i32 %version, 1
  %is.new = and i1 %is.zero, %is.one
  %skip = select i1 %is.new, i64 {_NEW_ENTRY_REGION}, i64 0
  %region.at = getelementptr i8, ptr %entry.at, i64 %skip
  %region = load ptr, ptr %region.at, align 1
  %name.at = getelementptr ptr, ptr %region.at, i64 1
  %name = load ptr, ptr %name.at, align 1
  call void @note.kernel(ptr %region, ptr %name)
  %stride = select i1 %is.new, i64 {_NEW_ENTRY_SIZE}, i64 {_OLD_ENTRY_SIZE}
  %next = getelementptr i8, ptr %entry.at, i64 %stride
  br label %head
done:
  call void %real(ptr %descriptor)
  ret void
}}
"""


def _copy(name: str, index: int) -> str:
    """Copies %bytes of the struct's array `name` to place `index` of %arrays, unless the array is null."""
    return f"""
  %{name}.at = getelementptr i8, ptr %struct, i64 {MEMBERS[name].offset}
  %{name} = load ptr, ptr %{name}.at
  %{name}.before = mul i64 %bytes, {index}
  %{name}.copy = getelementptr i8, ptr %arrays, i64 %{name}.before
  %{name}.null = icmp eq ptr %{name}, null
  %{name}.bytes = select i1 %{name}.null, i64 0, i64 %bytes
  call ptr @memcpy(ptr %{name}.copy, ptr %{name}, i64 %{name}.bytes)"""


def recorder(most: int, size: int) -> str:
    """The function that counts a launch, and keeps it if it is among the first `most` and fits in `size` bytes."""
    copies = "".join(_copy(name, index) for index, name in enumerate(buffer.COPIED_ARRAYS))
    return f"""
; Runs before the launch, since the runtime rewrites the struct.
define internal void @record(ptr %region, ptr %struct, i64 %teams, i64 %threads) {{
entry:
  %memory = load ptr, ptr @shared
  %key = load i32, ptr @inside
  %outer = call ptr @pthread_getspecific(i32 %key)
  %is.ready = icmp ne ptr %memory, null
  %is.outermost = icmp eq ptr %outer, null
  %wanted = and i1 %is.ready, %is.outermost
  br i1 %wanted, label %look, label %done
look:
  %cell = call ptr @cell(ptr %region)
  %has.cell = icmp ne ptr %cell, null
  br i1 %has.cell, label %known, label %count
known:
  %value = getelementptr ptr, ptr %cell, i64 1
  %stored = load i64, ptr %value
  br label %count
count:
  %kernel = phi i64 [ %stored, %known ], [ 0, %look ]
  %is.unknown = icmp eq i64 %kernel, 0
  %counter.offset = select i1 %is.unknown, i64 {buffer.UNKNOWN_COUNT}, i64 %kernel
  %counter = getelementptr i8, ptr %memory, i64 %counter.offset
  atomicrmw add ptr %counter, i64 1 monotonic
  %seen.at = getelementptr i8, ptr %memory, i64 {buffer.SEEN}
  %seen = atomicrmw add ptr %seen.at, i64 1 monotonic
  %entries.at = getelementptr i8, ptr %struct, i64 {MEMBERS["num_args"].offset}
  %entries.narrow = load i32, ptr %entries.at
  %entries = zext i32 %entries.narrow to i64
  %is.early = icmp ult i64 %seen, {most}
  %is.sane = icmp ule i64 %entries, {MAX_ARGS}
  %is.kept = and i1 %is.early, %is.sane
  br i1 %is.kept, label %reserve, label %done
reserve:
  %bytes = mul i64 %entries, 8
  %all.bytes = mul i64 %bytes, {len(buffer.COPIED_ARRAYS)}
  %size = add i64 %all.bytes, {buffer.LAUNCH.size + buffer.STRUCT_SIZE}
{_reserve(buffer.LAUNCH_BYTES, buffer.KERNELS_END, size)}
  store volatile i64 %size, ptr %record
  %kernel.at = getelementptr i64, ptr %record, i64 2
  store i64 %kernel, ptr %kernel.at
  %teams.at = getelementptr i64, ptr %record, i64 3
  store i64 %teams, ptr %teams.at
  %threads.at = getelementptr i64, ptr %record, i64 4
  store i64 %threads, ptr %threads.at
  %version = load i32, ptr %struct
  %is.short = icmp ult i32 %version, 2
  %struct.size = select i1 %is.short, i64 {KernelArgsV1.size()}, i64 {buffer.STRUCT_SIZE}
  %copy = getelementptr i8, ptr %record, i64 {buffer.LAUNCH.size}
  call ptr @memcpy(ptr %copy, ptr %struct, i64 %struct.size)
  %arrays = getelementptr i8, ptr %copy, i64 {buffer.STRUCT_SIZE}{copies}
  %complete = getelementptr i64, ptr %record, i64 1
  store atomic i64 1, ptr %complete release, align 8
  br label %done
done:
  ret void
}}
"""
