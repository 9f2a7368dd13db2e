"""What the tracer uses of the C library, on Linux on x86-64."""

from kabi.jit.words import Imported, Record

O_RDWR = 0x2
O_CLOEXEC = 0x80000
PROT_READ_WRITE = 0x3
MAP_SHARED = 0x1
MAP_FAILED = -1
MADV_POPULATE_READ = 22
MFD_CLOEXEC = 0x1
PAGE = 4096
PATH_MAX = 4096
MUTEX_SIZE = 40
RTLD_LAZY = 0x1
RTLD_NOW = 0x2
RTLD_NOLOAD = 0x4
RTLD_DEEPBIND = 0x8
RTLD_NODELETE = 0x1000
RTLD_DEFAULT = 0
RTLD_NEXT = -1
RTLD_DI_SERINFO = 4
RTLD_DI_SERINFOSIZE = 5
RTLD_DL_LINKMAP = 2
SEEK_END = 2
SYS_GETTID = 186
SYS_EXIT_GROUP = 231
SYS_PROCESS_VM_READV = 310
SYS_MEMFD_CREATE = 319


class DlInfo(Record):
    file: int
    base: int
    symbol: int
    address: int


access = Imported("access", returns_int=True)
at_exit = Imported("__cxa_atexit")
at_fork = Imported("__register_atfork")
calloc = Imported("calloc")
close = Imported("close")
dladdr = Imported("dladdr", returns_int=True)
dladdr1 = Imported("dladdr1", returns_int=True)
dlclose = Imported("dlclose")
dlerror = Imported("dlerror")
dlinfo = Imported("dlinfo", returns_int=True)
dlsym = Imported("dlsym")
errno_location = Imported("__errno_location")
free = Imported("free")
getenv = Imported("getenv")
getpid = Imported("getpid", returns_int=True)
getppid = Imported("getppid", returns_int=True)
lock = Imported("pthread_mutex_lock")
lseek = Imported("lseek")
madvise = Imported("madvise", returns_int=True)
malloc = Imported("malloc")
memcpy = Imported("memcpy")
memmove = Imported("memmove")
memset = Imported("memset")
mmap = Imported("mmap")
open_file = Imported("open", returns_int=True)
pthread_getspecific = Imported("pthread_getspecific")
pthread_key_create = Imported("pthread_key_create")
pthread_once = Imported("pthread_once")
pthread_setspecific = Imported("pthread_setspecific")
pwrite = Imported("pwrite")
realloc = Imported("realloc")
realpath = Imported("realpath")
snprintf = Imported("snprintf")
strchr = Imported("strchr")
strcmp = Imported("strcmp", returns_int=True)
strdup = Imported("strdup")
strlen = Imported("strlen")
strsep = Imported("strsep")
strstr = Imported("strstr")
syscall = Imported("syscall")
unlock = Imported("pthread_mutex_unlock")
