"""OpenMP tasks. A deferred launch reads arrays that another function copied into its task."""

from kabi.host.dataflow import cells
from kabi.host.dataflow.cells import POINTER_SIZE, Value
from kabi.host.dataflow.code import Call, Code
from kabi.host.dataflow.library import Effect
from kabi.host.dataflow.space import zone_around
from kabi.host.dataflow.state import State

ALLOCATORS = ("__kmpc_omp_target_task_alloc", "__kmpc_omp_task_alloc")
_STARTERS = ("__kmpc_omp_task", "__kmpc_omp_task_with_deps", "__kmpc_omp_task_begin_if0")
_ALLOCATOR_ENTRY_ARGUMENT = 5
_STARTER_TASK_ARGUMENT = 2
# kmp_task_t starts with a pointer to the shared variables, and one to the entry function.
_ENTRY_OFFSET = 8
# Where the shared variables are put: in the task's zone, well past its private ones.
_SHARED_DISTANCE = 1 << 28


class Tasks:
    """The memory that tasks start with, by their entry function."""

    def __init__(self) -> None:
        self.started: dict[int, State] = {}

    def effects(self) -> dict[str, Effect]:
        """What the runtime's task functions do. Each task that the dataflow sees started is added here."""
        return {**dict.fromkeys(ALLOCATORS, _allocate), **dict.fromkeys(_STARTERS, self._start)}

    def add(self, entry: int, state: State) -> None:
        """Notes one way to start a task. Only what all the ways agree on is kept."""
        if entry in self.started:
            self.started[entry].absorb(state)
        else:
            self.started[entry] = state

    def enter(self, code: Code, entry: int) -> State:
        """The state on entry to a task's function, which takes a thread's id and the task."""
        started = self.started[entry]
        task = cells.address(_task_of(started, entry))
        state = code.enter(entry, [cells.unknown(POINTER_SIZE), task])
        state.memory = started.memory
        state.recent = started.recent
        return state

    def _start(self, call: Call, state: State) -> None:
        task = call.integer(_STARTER_TASK_ARGUMENT)
        entry = None if task is None else _entry_of(state, task)
        if task is None or entry is None:
            return
        memory = state.memory.zone(task)
        self.add(entry, State(state.space, memory=memory, recent=state.recent & memory.known().keys()))


def is_in_task(state: State, address: int) -> bool:
    return _entry_of(state, zone_around(address)) is not None


def _task_of(state: State, entry: int) -> int:
    """The made-up address of the task that runs an entry function."""
    return state.space.zone(("task", entry))


def _entry_of(state: State, task: int) -> int | None:
    """The entry function of a task. None if no task that was seen allocated is at that address."""
    entry = cells.integer(state.peek(task + _ENTRY_OFFSET, POINTER_SIZE))
    if entry is None or task != _task_of(state, entry):
        return None
    return entry


def _allocate(call: Call, state: State) -> Value | None:
    entry = call.integer(_ALLOCATOR_ENTRY_ARGUMENT)
    if entry is None:
        return None
    task = _task_of(state, entry)
    state.memory = state.memory.without_zone(task)
    state.store(cells.address(task), cells.address(task + _SHARED_DISTANCE) + cells.address(entry))
    return cells.address(task)
