"""Builds the tracer: a function for each of the runtime's that it stands in for, and the code behind them."""

from collections.abc import Callable, Iterator
from typing import Any

from kabi.host.openmp.entry_points import LAUNCH_CALLS
from kabi.jit import shared_object
from kabi.jit.tracer import layout
from kabi.jit.tracer.native import calls, libc, libraries, process, registration, routines, tool
from kabi.jit.tracer.native.runtime import MOST_ARGUMENTS, Hook
from kabi.jit.words import fields_of
from kabi.jit.words.compiler import Module

_Handler = Callable[..., Any]
_DATA_CALLS = {"begin": layout.BEGIN, "end": layout.END, "update": layout.UPDATE}
_OTHER_HOOKS: dict[_Handler, tuple[str, ...]] = {
    registration.register_library: ("__tgt_register_lib",),
    registration.register_requirements: ("__tgt_register_requires",),
    calls.push_component: ("__tgt_push_mapper_component",),
    routines.allocate: (
        "omp_target_alloc",
        *(f"llvm_omp_target_alloc_{kind}" for kind in ("device", "host", "shared")),
    ),
    routines.release: ("omp_target_free", *(f"llvm_omp_target_free_{kind}" for kind in ("device", "host", "shared"))),
    routines.associate: ("omp_target_associate_ptr",),
    routines.disassociate: ("omp_target_disassociate_ptr",),
    routines.copy: ("omp_target_memcpy", "omp_target_memcpy_async"),
    routines.copy_rectangle: ("omp_target_memcpy_rect", "omp_target_memcpy_rect_async"),
    routines.fill: ("omp_target_memset", "omp_target_memset_async"),
}
_REPLACED: dict[str, _Handler] = {
    "ompt_start_tool": tool.start_tool,
    "dlopen": libraries.open_library,
    "_exit": process.exit_at_once,
    "_Exit": process.exit_at_once,
}


def _traced_calls() -> Iterator[tuple[str, dict[str, int]]]:
    """Each launch and data function, with its kind and the positions of its arguments."""
    for name, entry in LAUNCH_CALLS.items():
        given = {"region_at": entry.region, "struct_at": entry.struct, "teams_at": entry.teams}
        places = {field: place for field, place in given.items() if place is not None}
        yield name, {"kind": layout.LAUNCH, "ident_at": 0, "device_at": 1, "count_at": entry.region + 1, **places}
    for ending in ("", "_nowait"):
        # Up to clang 11 there is no ident, and no array of names or mappers.
        oldest = {"kind": layout.LAUNCH, "device_at": 0, "region_at": 1, "count_at": 2}
        yield f"__tgt_target{ending}", oldest
        yield f"__tgt_target_teams{ending}", oldest | {"teams_at": 7}
        for word, kind in _DATA_CALLS.items():
            name = f"__tgt_target_data_{word}{ending}"
            yield name, {"kind": kind, "device_at": 0, "count_at": 1}
            yield f"{name}_mapper", {"kind": kind, "ident_at": 0, "device_at": 1, "count_at": 2}


def _add_hook(module: Module, name: str, handler: _Handler, facts: dict[str, int]) -> None:
    """Exports a function that calls the handler with its `Hook`, its arguments as an array, and its return address."""
    known = {"real": 0, "name": module.address(name.encode()), "nowait": int("nowait" in name), **facts}
    words = ", ".join(f"i64 {known.get(field, layout.UNKNOWN)}" for field in fields_of(Hook))
    hook = module.define(f"hook.{name}", f"@hook.{name} = internal global [{len(fields_of(Hook))} x i64] [{words}]")
    parameters = ", ".join(f"i64 %a{index}" for index in range(MOST_ARGUMENTS))
    stores = "".join(
        f"  %at{index} = getelementptr i64, ptr %array, i64 {index}\n  store i64 %a{index}, ptr %at{index}\n"
        for index in range(MOST_ARGUMENTS)
    )
    text = f"""\
define i64 @{name}({parameters}) {{
  %array = alloca [{MOST_ARGUMENTS} x i64]
{stores}  %arguments = ptrtoint ptr %array to i64
  %return = call ptr @llvm.returnaddress(i32 0)
  %caller = ptrtoint ptr %return to i64
  %result = call i64 {module.function(handler)}(i64 ptrtoint (ptr {hook} to i64), i64 %arguments, i64 %caller)
  ret i64 %result
}}"""
    module.define(name, text)


def _add_parent(module: Module) -> None:
    """Gives `libraries.parent` its value."""
    blanks = [letter * libc.PATH_MAX for letter in "TL"]
    image = shared_object.link("", needed=blanks)
    escaped = "".join(f"\\{byte:02x}" for byte in image)
    module.define("parent", f'@parent = private constant [{len(image)} x i8] c"{escaped}"')
    values = ["ptrtoint (ptr @parent to i64)", len(image), *(image.index(blank.encode()) for blank in blanks)]
    words = ", ".join(f"i64 {value}" for value in values)
    module.define("static.parent", f"@static.parent = internal global [{len(values)} x i64] [{words}]")


def build() -> bytes:
    """The shared library, which still has `layout.MEMORY_PATH` in the place of a path."""
    module = Module()
    _add_parent(module)
    for name, facts in _traced_calls():
        _add_hook(module, name, calls.traced_call, facts)
    for handler, names in _OTHER_HOOKS.items():
        for name in names:
            _add_hook(module, name, handler, {})
    for name, function in _REPLACED.items():
        module.function(function, exported_as=name)
    # Before glibc 2.34 these two are not part of libc.
    return shared_object.link(str(module), needed=("libdl.so.2", "libpthread.so.0"), in_registers=True)
