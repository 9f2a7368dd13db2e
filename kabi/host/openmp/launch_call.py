"""The observer of launches: reads one out of the state at a call to the runtime."""

from collections.abc import Mapping
from dataclasses import fields, replace
from functools import partial
from typing import Any

from kabi.abi.openmp.bits import member_of
from kabi.abi.openmp.kernel_args import ARRAYS, SETTINGS, STRUCTS, KernelArgsV0, KernelArgsV1
from kabi.host.dataflow import cells
from kabi.host.dataflow.cells import CONSTANT, COPIED, VARIABLE
from kabi.host.dataflow.code import Call
from kabi.host.dataflow.observer import Observer
from kabi.host.dataflow.state import State
from kabi.host.openmp.entry_points import LAUNCH_CALLS, EntryPoint
from kabi.host.openmp.idents import source_line, variable_name
from kabi.host.openmp.tasks import is_in_task
from kabi.model.launch import Arg, Launch
from kabi.model.limits import MAX_ARGS

# The compiler fixes these, so a value read back from the stack can only be one that it spilled itself.
# Any other setting that has been in memory may be a variable of the program, and is unknown.
_FIXED_SETTINGS = ("flags",)
_IDENT_ARGUMENT = 0
# Of an element of each of a launch's arrays.
_ELEMENT_SIZE = 8
_INT_SIZE = 4

# The struct's members by name, with None for what is not known.
_Members = dict[str, Any]


class LaunchObserver(Observer[Launch]):
    """A launch's subject is its region id. `kernels` gives the name that each stands for."""

    calls = frozenset(LAUNCH_CALLS)

    def __init__(self, kernels: Mapping[int, str]) -> None:
        self.landmarks = frozenset(kernels)
        self._kernels = kernels

    def kernel(self, region: int | None) -> str | None:
        return None if region is None else self._kernels.get(region)

    def subject(self, name: str, call: Call) -> int | None:
        return call.integer(LAUNCH_CALLS[name].region)

    def read(self, name: str, call: Call, state: State) -> Launch:
        """The launch. Its struct and arrays are then forgotten: the runtime may write to them."""
        kernel = self.kernel(self.subject(name, call))
        members = _members(LAUNCH_CALLS[name], call, state)
        settings = {key: members[key] for key in SETTINGS if key in members}
        launch = Launch(
            kernel=kernel,
            version=members.get("version"),
            num_args=members.get("num_args"),
            args=_args(state, members),
            source=source_line(state, call.integer(_IDENT_ARGUMENT)),
            unknown=frozenset(settings),
            **settings,
        )
        for array in ARRAYS:
            state.forget(members.get(array), self.longest_array(launch))
        return launch

    def merge(self, first: Launch, second: Launch) -> Launch:
        common: Launch = _common(first, second)
        return replace(common, unknown=first.unknown | second.unknown)

    def is_partial(self, fact: Launch) -> bool:
        if fact.kernel is None or fact.args is None:
            return True
        return any(arg.map_type is None for arg in fact.args)

    def longest_array(self, fact: Launch) -> int:
        return _ELEMENT_SIZE * len(fact.args or ())


def _members(entry_point: EntryPoint, call: Call, state: State) -> _Members:
    if entry_point.struct is None:
        members = _from_arguments(call, entry_point.region + 1)
    else:
        members = _from_struct(state, call.integer(entry_point.struct))
    # Before version 2, only the call's own arguments give the geometry.
    if members.get("version") in (0, 1) and entry_point.teams is not None:
        return _geometry_from_arguments(call, entry_point.teams) | members
    return members


def _from_arguments(call: Call, first: int) -> _Members:
    members: _Members = {"version": 0}
    for index, member in enumerate(KernelArgsV0.members().values(), first):
        members[member.name] = cells.integer(call.argument(index, member.size))
    return members


def _from_struct(state: State, start: int | None) -> _Members:
    if start is None:
        return {}

    def read(at_most: int, offset: int, width: int) -> int | None:
        return cells.integer(state.peek(start + offset, width), at_most)

    label = KernelArgsV1.members()["version"]
    version = read(VARIABLE, label.offset, label.size)
    if not version or version not in STRUCTS:
        return {"version": version}
    members: _Members = {}
    for name, member in STRUCTS[version].members().items():
        may_be_a_variable = name in SETTINGS and name not in _FIXED_SETTINGS
        members[name] = member.read(partial(read, CONSTANT if may_be_a_variable else VARIABLE))
    state.forget(start, STRUCTS[version].size())
    return members


def _geometry_from_arguments(call: Call, teams_argument: int) -> _Members:
    teams = cells.integer(call.argument(teams_argument, _INT_SIZE), CONSTANT)
    threads = cells.integer(call.argument(teams_argument + 1, _INT_SIZE), CONSTANT)
    return {"num_teams": (teams, 0, 0), "thread_limit": (threads, 0, 0)}


def _args(state: State, members: _Members) -> tuple[Arg, ...] | None:
    count = members.get("num_args")
    if count is None or count > MAX_ARGS:
        return None
    map_types = [_element(state, members["map_types"], index) for index in range(count)]
    parents = set()
    if members["version"] == 0:
        # clang 14 leaves the span of a struct's members as pointer arithmetic, at every optimisation level.
        parents = {member_of(map_type or 0) for map_type in map_types}
    args = []
    for index, map_type in enumerate(map_types):
        size = None if index in parents else _size(state, members["sizes"], index)
        name = variable_name(state, _element(state, members["names"], index))
        mapper = _element(state, members["mappers"], index) or None
        args.append(Arg(map_type=map_type, size=size, name=name, mapper=mapper))
    return tuple(args)


def _element(state: State, array: int | None, index: int) -> int | None:
    if not array:
        return None
    return cells.integer(state.peek(array + _ELEMENT_SIZE * index, _ELEMENT_SIZE))


def _size(state: State, sizes: int | None, index: int) -> int | None:
    if not sizes:
        return None
    address = sizes + _ELEMENT_SIZE * index
    # A task gets a copy of the array that its creator filled.
    at_most = COPIED if is_in_task(state, address) else CONSTANT
    size = cells.integer(state.peek(address, _ELEMENT_SIZE), at_most)
    # 0 also holds the place of a run-time size, whose store could have gone through a pointer that was lost.
    if size == 0 and not state.is_recent(address, _ELEMENT_SIZE):
        return None
    return size


def _common(first: Any, second: Any) -> Any:
    """What two values share, field by field and element by element, with None where they differ."""
    if first == second:
        return first
    if isinstance(first, tuple) and isinstance(second, tuple) and len(first) == len(second):
        return tuple(map(_common, first, second))
    if isinstance(first, Launch | Arg):
        names = [field.name for field in fields(first)]
        shared = {name: _common(getattr(first, name), getattr(second, name)) for name in names}
        return replace(first, **shared)
    return None
