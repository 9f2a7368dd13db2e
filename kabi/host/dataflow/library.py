"""What the few library functions that matter to a launch do to memory."""

from kabi.host.dataflow import cells
from kabi.host.dataflow.cells import Value
from kabi.host.dataflow.code import Call
from kabi.host.dataflow.space import ZONE_BITS
from kabi.host.dataflow.state import State

TASK_ALLOCATORS = ("__kmpc_omp_target_task_alloc", "__kmpc_omp_task_alloc")
_TASK_STARTERS = ("__kmpc_omp_task", "__kmpc_omp_task_with_deps", "__kmpc_omp_task_begin_if0")
_COPIES = ("memcpy", "memmove", "__memcpy_chk", "__asan_memcpy", "__msan_memcpy", "__tsan_memcpy")
_FILLS = ("memset", "__memset_chk", "__asan_memset", "__msan_memset", "__tsan_memset")
_HARMLESS = (
    "__kmpc_push_target_tripcount_mapper",
    "__kmpc_global_thread_num",
    "__kmpc_omp_taskwait_deps_51",
    "__kmpc_omp_wait_deps",
    "omp_get_default_device",
)
_HARMLESS_INTRINSICS = ("llvm.lifetime.", "llvm.dbg.", "llvm.assume", "llvm.experimental.noalias.")
NO_RETURN = (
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
# The functions whose names matter even when the file itself defines them.
MODELLED = frozenset((*TASK_ALLOCATORS, *_TASK_STARTERS, *_COPIES, *_FILLS, *_HARMLESS, *NO_RETURN))
# kmp_task_t starts with a pointer to the shared variables, and one to the entry function.
_TASK_ENTRY = 8
_SHARED_DISTANCE = 1 << 28


def task_address(state: State, entry: int) -> int:
    return state.space.zone(("task", entry))


def apply(name: str, call: Call, state: State, tasks: dict[int, State]) -> Value | None:
    """Applies a call to a function that is not the program's own. Returns its result, if that is known."""
    if name in _COPIES or name.startswith(("llvm.memcpy.", "llvm.memmove.")):
        state.copy_bytes(call.argument(0, 8), call.argument(1, 8), cells.integer(call.argument(2, 8)))
        return call.argument(0, 8)
    if name in _FILLS or name.startswith("llvm.memset."):
        state.fill(call.argument(0, 8), call.argument(1, 1), cells.integer(call.argument(2, 8)))
        return call.argument(0, 8)
    if name in TASK_ALLOCATORS:
        return _allocate_task(call, state)
    if name in _TASK_STARTERS:
        _start_task(call, state, tasks)
    elif name not in _HARMLESS and not name.startswith(_HARMLESS_INTRINSICS):
        state.age()
    return None


def _allocate_task(call: Call, state: State) -> Value | None:
    entry = cells.integer(call.argument(5, 8))
    if entry is None:
        return None
    task = task_address(state, entry)
    state.memory = {at: cell for at, cell in state.memory.items() if at >> ZONE_BITS != task >> ZONE_BITS}
    state.store(cells.address(task), cells.address(task + _SHARED_DISTANCE) + cells.address(entry))
    return cells.address(task)


def _start_task(call: Call, state: State, tasks: dict[int, State]) -> None:
    task = cells.integer(call.argument(2, 8))
    entry = None if task is None else cells.integer(state.peek(task + _TASK_ENTRY, 8))
    if entry is None or task != task_address(state, entry):
        return
    memory = {at: cell for at, cell in state.memory.items() if at >> ZONE_BITS == task >> ZONE_BITS}
    handed_over = State(state.space, memory=memory, recent=state.recent & memory.keys())
    if entry in tasks:
        tasks[entry].absorb(handed_over)
    else:
        tasks[entry] = handed_over


def is_in_task(state: State, address: int) -> bool:
    start = address >> ZONE_BITS << ZONE_BITS | 1 << ZONE_BITS - 1
    entry = cells.integer(state.peek(start + _TASK_ENTRY, 8))
    return entry is not None and start == task_address(state, entry)
