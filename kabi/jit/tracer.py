"""A library to preload, which writes down each launch and passes it on."""

from kabi.abi.kernel_args import KernelArgsV0, KernelArgsV1
from kabi.host.entry_points import LAUNCH_CALLS, EntryPoint
from kabi.jit import shared_object
from kabi.jit import trace_buffer as buffer
from kabi.model.launch import MAX_ARGS

_REGISTER = "__tgt_register_lib"
# The places in a process's table from region ids to kernels.
_TABLE = 1 << 17
_MEMBERS = KernelArgsV1.members()

_DECLARATIONS = """
declare i32 @open(ptr, i32, ...)
declare i32 @close(i32)
declare ptr @mmap(ptr, i64, i32, i32, i32, i64)
declare ptr @memcpy(ptr, ptr, i64)
declare i64 @strlen(ptr)
declare ptr @dlopen(ptr, i32)
declare ptr @dlsym(ptr, ptr)
declare i32 @dladdr(ptr, ptr)
declare i32 @dlclose(ptr)
declare i32 @pthread_once(ptr, ptr)
declare i32 @pthread_key_create(ptr, ptr)
declare ptr @pthread_getspecific(i32)
declare i32 @pthread_setspecific(i32, ptr)
@once = internal global i32 0
@inside = internal global i32 0
@shared = internal global ptr null
@table = internal global ptr null
"""

# A library's constructor can register its kernels before a preloaded one's has run, so setup is on first use.
_SETUP = f"""
define internal void @setup() {{
  call i32 @pthread_key_create(ptr @inside, ptr null)
  %file = call i32 (ptr, i32, ...) @open(ptr @path, i32 524290) ; O_RDWR | O_CLOEXEC
  %memory = call ptr @mmap(ptr null, i64 {buffer.SIZE}, i32 3, i32 1, i32 %file, i64 0)
  call i32 @close(i32 %file)
  %own = call ptr @mmap(ptr null, i64 {16 * _TABLE}, i32 3, i32 34, i32 -1, i64 0) ; private, anonymous
  %no.memory = icmp eq ptr %memory, inttoptr (i64 -1 to ptr)
  %no.table = icmp eq ptr %own, inttoptr (i64 -1 to ptr)
  %failed = or i1 %no.memory, %no.table
  %usable = select i1 %failed, ptr null, ptr %memory
  store ptr %own, ptr @table
  store ptr %usable, ptr @shared
  ret void
}}

; Under RTLD_LOCAL the runtime is not next in any search, but the library that holds %owner depends on it.
define internal ptr @resolve(ptr %cache, ptr %name, ptr %owner) {{
entry:
  %info = alloca [4 x ptr]
  call i32 @pthread_once(ptr @once, ptr @setup)
  %cached = load atomic ptr, ptr %cache acquire, align 8
  %is.cached = icmp ne ptr %cached, null
  br i1 %is.cached, label %done, label %next
next:
  %following = call ptr @dlsym(ptr inttoptr (i64 -1 to ptr), ptr %name)
  %is.global = icmp ne ptr %following, null
  br i1 %is.global, label %keep, label %local
local:
  store ptr null, ptr %info
  call i32 @dladdr(ptr %owner, ptr %info)
  %file = load ptr, ptr %info
  %library = call ptr @dlopen(ptr %file, i32 5) ; RTLD_LAZY | RTLD_NOLOAD
  %found = call ptr @dlsym(ptr %library, ptr %name)
  ; The runtime stays loaded, since its address is kept. The caller's library is free to go.
  call i32 @dladdr(ptr %found, ptr %info)
  %runtime = load ptr, ptr %info
  call ptr @dlopen(ptr %runtime, i32 5)
  call i32 @dlclose(ptr %library)
  br label %keep
keep:
  %real = phi ptr [ %following, %next ], [ %found, %local ]
  store atomic ptr %real, ptr %cache release, align 8
  br label %done
done:
  %result = phi ptr [ %cached, %entry ], [ %real, %keep ]
  ret ptr %result
}}

; The table's cell for a region id: its own, or the empty one that it would take. Null if the table is full.
define internal ptr @cell(ptr %region) {{
entry:
  %cells = load ptr, ptr @table
  %number = ptrtoint ptr %region to i64
  %mixed = mul i64 %number, -7046029254386353131
  %start = lshr i64 %mixed, 40
  br label %probe
probe:
  %step = phi i64 [ 0, %entry ], [ %further, %taken ]
  %sum = add i64 %start, %step
  %index = and i64 %sum, {_TABLE - 1}
  %cell = getelementptr [2 x ptr], ptr %cells, i64 %index
  %key = load ptr, ptr %cell
  %is.own = icmp eq ptr %key, %region
  %is.empty = icmp eq ptr %key, null
  %fits = or i1 %is.own, %is.empty
  br i1 %fits, label %done, label %taken
taken:
  %further = add i64 %step, 1
  %is.full = icmp eq i64 %further, {_TABLE}
  br i1 %is.full, label %done, label %probe
done:
  %result = phi ptr [ %cell, %probe ], [ null, %taken ]
  ret ptr %result
}}
"""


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


_REGISTRATION = f"""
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

define void @{_REGISTER}(ptr %descriptor) {{
entry:
  %real = call ptr @resolve(ptr @real.{_REGISTER}, ptr @name.{_REGISTER}, ptr %descriptor)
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
  ; The 56-byte form starts with a zero word, version 1 and a small kind, and has its two pointers 16 bytes in.
  %word0 = load i64, ptr %entry.at, align 1
  %word1.at = getelementptr i64, ptr %entry.at, i64 1
  %word1 = load i32, ptr %word1.at, align 1
  %version = and i32 %word1, -983041
  %is.zero = icmp eq i64 %word0, 0
  %is.one = icmp eq i32 %version, 1
  %is.new = and i1 %is.zero, %is.one
  %skip = select i1 %is.new, i64 16, i64 0
  %region.at = getelementptr i8, ptr %entry.at, i64 %skip
  %region = load ptr, ptr %region.at, align 1
  %name.at = getelementptr ptr, ptr %region.at, i64 1
  %name = load ptr, ptr %name.at, align 1
  call void @note.kernel(ptr %region, ptr %name)
  %stride = select i1 %is.new, i64 56, i64 32
  %next = getelementptr i8, ptr %entry.at, i64 %stride
  br label %head
done:
  call void %real(ptr %descriptor)
  ret void
}}
"""


def _recorder(most: int) -> str:
    copies = "".join(
        f"""
  %{name}.at = getelementptr i8, ptr %struct, i64 {_MEMBERS[name].offset}
  %{name} = load ptr, ptr %{name}.at
  %{name}.before = mul i64 %bytes, {index}
  %{name}.copy = getelementptr i8, ptr %arrays, i64 %{name}.before
  %{name}.null = icmp eq ptr %{name}, null
  %{name}.bytes = select i1 %{name}.null, i64 0, i64 %bytes
  call ptr @memcpy(ptr %{name}.copy, ptr %{name}, i64 %{name}.bytes)"""
        for index, name in enumerate(buffer.COPIED_ARRAYS)
    )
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
  %entries.at = getelementptr i8, ptr %struct, i64 {_MEMBERS["num_args"].offset}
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
{_reserve(buffer.LAUNCH_BYTES, buffer.KERNELS_END, buffer.SIZE)}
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
            lines.append(f"%to{index} = getelementptr i8, ptr %struct, i64 {_MEMBERS[member.name].offset}")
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


def tracer(buffer_path: str, most: int) -> bytes:
    """The shared library. It keeps the first `most` launches in the buffer at the path, and counts the rest."""
    parts = [_DECLARATIONS, _string("path", buffer_path), _SETUP, _REGISTRATION, _recorder(most)]
    for name in (_REGISTER, *LAUNCH_CALLS):
        parts += [_string(f"name.{name}", name), f"@real.{name} = internal global ptr null\n"]
    parts += [_hook(name, entry) for name, entry in LAUNCH_CALLS.items()]
    # Before glibc 2.34 these two are not part of libc.
    return shared_object.link("".join(parts), needed=("libdl.so.2", "libpthread.so.0"))
