"""Reads a launch out of the state at a call to the runtime."""

from dataclasses import fields, replace
from typing import Any

from kabi.abi.openmp.bits import member_of
from kabi.abi.openmp.kernel_args import ARRAYS, SETTINGS, STRUCTS, KernelArgsV0, KernelArgsV1
from kabi.host.dataflow import cells
from kabi.host.dataflow.cells import CONSTANT, COPIED, VARIABLE
from kabi.host.dataflow.code import Call
from kabi.host.dataflow.library import is_in_task
from kabi.host.dataflow.state import State
from kabi.host.openmp.entry_points import LAUNCH_CALLS, EntryPoint
from kabi.model.launch import Arg, Launch
from kabi.model.limits import MAX_ARGS

# The compiler fixes these, so a value read back from the stack can only be one that it spilled itself.
# Any other setting that has been in memory may be a variable of the program, and is unknown.
_FIXED_SETTINGS = ("flags",)
_LOCATION_IN_IDENT = 16


def read_launch(name: str, call: Call, state: State) -> tuple[int | None, Launch]:
    """The region's id and the launch. The struct and arrays are then forgotten: the runtime may write to them."""
    entry_point = LAUNCH_CALLS[name]
    region = cells.integer(call.argument(entry_point.region, 8))
    if entry_point.struct is None:
        members = _from_arguments(call, entry_point.region + 1)
    else:
        members = _from_struct(state, cells.integer(call.argument(entry_point.struct, 8)))
    members = _geometry_from_arguments(call, entry_point, members.get("version")) | members
    settings = {key: members[key] for key in SETTINGS if key in members}
    count = members.get("num_args")
    launch = Launch(
        kernel=state.space.regions.get(region or 0),
        version=members.get("version"),
        num_args=count,
        args=_args(state, members, count) if count is not None and count <= MAX_ARGS else None,
        source=_source(state, cells.integer(call.argument(0, 8))),
        unknown=frozenset(settings),
        **settings,
    )
    for array in ARRAYS:
        state.forget(members.get(array), 8 * len(launch.args or ()))
    return region, launch


def _from_arguments(call: Call, first: int) -> dict[str, Any]:
    members = enumerate(KernelArgsV0.members().values(), first)
    return {"version": 0} | {m.name: cells.integer(call.argument(index, m.size)) for index, m in members}


def _from_struct(state: State, start: int | None) -> dict[str, Any]:
    if start is None:
        return {}
    label = KernelArgsV1.members()["version"]
    version = cells.integer(state.peek(start + label.offset, label.size))
    if not version or version not in STRUCTS:
        return {"version": version}
    values = {}
    for name, member in STRUCTS[version].members().items():
        at_most = CONSTANT if name in SETTINGS and name not in _FIXED_SETTINGS else VARIABLE
        values[name] = member.read(
            lambda offset, width, at_most=at_most: cells.integer(state.peek(start + offset, width), at_most)  # type: ignore[misc]
        )
    state.forget(start, STRUCTS[version].size())
    return values


def _geometry_from_arguments(call: Call, entry_point: EntryPoint, version: int | None) -> dict[str, Any]:
    """Before version 2, only the call's own arguments give the geometry, in one dimension."""
    if version not in (0, 1) or entry_point.teams is None:
        return {}
    teams, threads = (cells.integer(call.argument(entry_point.teams + i, 4), CONSTANT) for i in (0, 1))
    return {"num_teams": (teams, 0, 0), "thread_limit": (threads, 0, 0)}


def _args(state: State, members: dict[str, Any], count: int) -> tuple[Arg, ...]:
    def word(array: str, index: int) -> int | None:
        start = members[array]
        return cells.integer(state.peek(start + 8 * index, 8)) if start else None

    map_types = [word("map_types", index) for index in range(count)]
    # clang 14 leaves the span of a struct's members as pointer arithmetic, at every optimisation level.
    spans = {member_of(map_type or 0) for map_type in map_types} if members["version"] == 0 else set()
    return tuple(
        Arg(
            map_type=map_type,
            size=_size(state, members["sizes"] + 8 * index) if members["sizes"] and index not in spans else None,
            name=_name(state, word("names", index)),
        )
        for index, map_type in enumerate(map_types)
    )


def _size(state: State, address: int) -> int | None:
    # A task gets a copy of the array that its creator filled.
    size = cells.integer(state.peek(address, 8), COPIED if is_in_task(state, address) else CONSTANT)
    # 0 also holds the place of a run-time size, whose store could have gone through a pointer that was lost.
    return size if size or state.is_recent(address, 8) else None


def _location(state: State, address: int | None) -> list[str | None]:
    """The four fields of `;a;b;line;column;;`."""
    text = state.space.string(address) if address else None
    parts = (text or "").removeprefix(";").removesuffix(";;").rsplit(";", 3)
    return [None if part in ("unknown", "") else part for part in parts] if len(parts) == 4 else [None] * 4


def _name(state: State, address: int | None) -> str | None:
    """clang writes the name and then the file; flang writes them the other way round."""
    first, second, _, _ = _location(state, address)
    is_file = [bool(text and ("." in text or "/" in text)) for text in (first, second)]
    return second if is_file == [True, False] else first


def _source(state: State, ident: int | None) -> str | None:
    text = cells.integer(state.peek(ident + _LOCATION_IN_IDENT, 8)) if ident else None
    file, _, line, _ = _location(state, text)
    return f"{file}:{line}" if file and line else None


def agree(first: Launch, second: Launch) -> Launch:
    """What two paths to one call have in common."""
    common: Launch = _common(first, second)
    return replace(common, unknown=first.unknown | second.unknown)


def _common(first: Any, second: Any) -> Any:
    if first == second:
        return first
    if isinstance(first, tuple) and isinstance(second, tuple) and len(first) == len(second):
        return tuple(map(_common, first, second))
    if isinstance(first, Launch | Arg):
        names = (field.name for field in fields(first))
        return replace(first, **{name: _common(getattr(first, name), getattr(second, name)) for name in names})
    return None
