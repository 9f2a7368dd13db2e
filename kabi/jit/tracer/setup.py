"""What the tracer does once in each process: it maps the shared memory, and finds the real runtime."""

# The places in a process's table from region ids to kernels.
_TABLE = 1 << 17
# A region id, and the offset of its kernel's record.
_CELL_SIZE = 16
# 2^64 divided by the golden ratio, which spreads neighbouring addresses over the table.
_HASH_FACTOR = 0x9E37_79B9_7F4A_7C15

# Linux on x86-64. The tracer is built for it whatever this machine's own headers say.
_O_RDWR = 0x2
_O_CLOEXEC = 0x80000
_PROT_READ_WRITE = 0x3
_MAP_SHARED = 0x1
_MAP_PRIVATE = 0x2
_MAP_ANONYMOUS = 0x20
_MAP_FAILED = "inttoptr (i64 -1 to ptr)"
_RTLD_LAZY = 0x1
_RTLD_NOLOAD = 0x4
_RTLD_NEXT = "inttoptr (i64 -1 to ptr)"

DECLARATIONS = """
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
SETUP = f"""
define internal void @setup() {{
  call i32 @pthread_key_create(ptr @inside, ptr null)
  %file = call i32 (ptr, i32, ...) @open(ptr @path, i32 {_O_RDWR | _O_CLOEXEC})
  %capacity = load i64, ptr @capacity
  %memory = call ptr @mmap(ptr null, i64 %capacity, i32 {_PROT_READ_WRITE}, i32 {_MAP_SHARED}, i32 %file, i64 0)
  call i32 @close(i32 %file)
  %own = call ptr @mmap(ptr null, i64 {_CELL_SIZE * _TABLE}, i32 {_PROT_READ_WRITE},
                        i32 {_MAP_PRIVATE | _MAP_ANONYMOUS}, i32 -1, i64 0)
  %no.memory = icmp eq ptr %memory, {_MAP_FAILED}
  %no.table = icmp eq ptr %own, {_MAP_FAILED}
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
  %following = call ptr @dlsym(ptr {_RTLD_NEXT}, ptr %name)
  %is.global = icmp ne ptr %following, null
  br i1 %is.global, label %keep, label %local
local:
  store ptr null, ptr %info
  call i32 @dladdr(ptr %owner, ptr %info)
  %file = load ptr, ptr %info
  %library = call ptr @dlopen(ptr %file, i32 {_RTLD_LAZY | _RTLD_NOLOAD})
  %found = call ptr @dlsym(ptr %library, ptr %name)
  ; The runtime stays loaded, since its address is kept. The caller's library is free to go.
  call i32 @dladdr(ptr %found, ptr %info)
  %runtime = load ptr, ptr %info
  call ptr @dlopen(ptr %runtime, i32 {_RTLD_LAZY | _RTLD_NOLOAD})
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
  %mixed = mul i64 %number, u0x{_HASH_FACTOR:X}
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
