"""What the functions that any compiled C or C++ calls do to memory: libc's, the sanitizers' and LLVM's intrinsics."""

from kabi.host.dataflow.cells import Value
from kabi.host.dataflow.code import Call
from kabi.host.dataflow.library import Library, harmless
from kabi.host.dataflow.state import State

_COPIES = ("memcpy", "memmove", "__memcpy_chk", "__asan_memcpy", "__msan_memcpy", "__tsan_memcpy")
_FILLS = ("memset", "__memset_chk", "__asan_memset", "__msan_memset", "__tsan_memset")
_NO_RETURN = (
    "abort",
    "exit",
    "_exit",
    "__assert_fail",
    "__stack_chk_fail",
    "__cxa_throw",
    "__cxa_rethrow",
    "_Unwind_Resume",
    "_ZSt9terminatev",
)


def _copy(call: Call, state: State) -> Value:
    state.copy_bytes(target=call.pointer(0), source=call.pointer(1), size=call.integer(2))
    return call.pointer(0)


def _fill(call: Call, state: State) -> Value:
    state.fill(target=call.pointer(0), pattern=call.argument(1, 1), count=call.integer(2))
    return call.pointer(0)


C_LIBRARY = Library(
    effects={**dict.fromkeys(_COPIES, _copy), **dict.fromkeys(_FILLS, _fill)},
    families={
        "llvm.memcpy.": _copy,
        "llvm.memmove.": _copy,
        "llvm.memset.": _fill,
        "llvm.lifetime.": harmless,
        "llvm.dbg.": harmless,
        "llvm.assume": harmless,
        "llvm.experimental.noalias.": harmless,
    },
    no_return=frozenset(_NO_RETURN),
)
