"""In which order do arguments arrive?

Every expectation is written out here, from the ABI's description. None comes from the upgrade pass, from the
delivery model or from the launcher.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from kabi.abi.openmp import passes
from kabi.abi.openmp.kernel_args import STRUCTS
from kabi.abi.openmp.versions import HostForm
from kabi.jit.plan import ALL_ONES, ENVIRONMENT, Probe, Run, Runtime, probe_values
from kabi.model.binary import DynPtr
from kabi.model.errors import KabiError
from kabi.model.launch import Arg, Launch
from kabi.model.results import Case
from kabi.suites import runner
from kabi.suites.runner import Judges, Planned

RUN_LAUNCH = "kabi.jit.execute:run_launch"

# Map types, and the entries among them that are parameters.
_LISTS: dict[str, tuple[list[int], list[int]]] = {
    "no arguments": ([], []),
    "1 argument": ([0x23], [0]),
    "3 arguments": ([0x320, 0x23, 0x21], [0, 1, 2]),
    "64 arguments": ([0x320, 0x23] * 32, list(range(64))),
    "members and attach entries": ([0x20, 1 << 48 | 0x1, 0x4000, 0x320, 0x23, 0x4000], [0, 3, 4]),
    "a last argument that looks like the slot": ([0x23, 0x120], [0, 1]),
}
_THREE = _LISTS["3 arguments"][0]
_KERNELS: list[tuple[int, DynPtr, HostForm]] = [
    (0, "none", "parameters"),
    (1, "none", "parameters"),
    (2, "none", "parameters"),
    (3, "first", "parameters"),
    (4, "last", "parameters"),
    (5, "last", "parameters"),
    (4, "last", "packed"),
    (5, "last", "pointers"),
]
_FIELDS: dict[str, Any] = {
    "num_args": 0x2222_2222,
    "bases": 0x3333_3333_0000_0003,
    "ptrs": 0x4444_4444_0000_0004,
    "sizes": 0x5555_5555_0000_0005,
    "map_types": 0x6666_6666_0000_0006,
    "names": 0x7777_7777_0000_0007,
    "mappers": 0x8888_8888_0000_0008,
    "tripcount": 0x9999_9999_0000_0009,
}
_FIELDS_FROM_2: dict[str, Any] = {
    "flags": 0xAAAA_AAAA_0000_000A,
    "num_teams": [0xB1B1_B1B1, 0xB2B2_B2B2, 0xB3B3_B3B3],
    "thread_limit": [0xC1C1_C1C1, 0xC2C2_C2C2, 0xC3C3_C3C3],
    "dyn_cgroup_mem": 0xDDDD_DDDD,
}


def run(judges: Judges) -> list[Case]:
    return runner.run("order", [*_fields(), *_as_compiled(), *_converted(), *_mismatched(), *_rotation()])


def with_probe_values(launch: Launch, count: int) -> Launch:
    """Gives the first `count` entries values that tell which entry they are."""
    args = list(launch.args or ())
    for index in range(count):
        base, ptr = probe_values(index)
        args[index] = replace(args[index], base=base, ptr=ptr)
    return replace(launch, args=tuple(args), num_args=len(args))


def emitted(label: int, map_types: Sequence[int]) -> Launch:
    """The launch as a compiler writes it."""
    args = [Arg(map_type=bits, size=0 if bits == 0x120 else 8) for bits in map_types]
    slot = [Arg(map_type=0x120, size=0, base=0, ptr=0)] if label >= 4 else []
    return with_probe_values(Launch(version=label, args=(*args, *slot)), len(args))


def all_in_place(label: int, entries: Sequence[int], dyn_ptr: DynPtr) -> dict[str, object]:
    """What a kernel reports when every value has reached its own parameter."""
    values = {f"p{place}": f"e{entry}" for place, entry in enumerate(entries)}
    values |= {} if dyn_ptr == "none" else {"dyn_ptr": "dyn_ptr"}
    return {"label": label, "passed": len(values), **values}


def _reported(label: int, passed: int, **values: str) -> dict[str, object]:
    return {"label": label, "passed": passed, **values}


def _kernel_name(dyn_ptr: DynPtr, form: HostForm) -> str:
    place = "no dyn_ptr" if dyn_ptr == "none" else f"dyn_ptr {dyn_ptr}"
    return place + {"parameters": "", "packed": " in packed values", "pointers": " behind pointers"}[form]


def _fields() -> Iterator[Planned]:
    for label in range(1, 6):
        values = {"version": label, **_FIELDS, **(_FIELDS_FROM_2 if label >= 2 else {})}
        yield Planned(
            f"struct fields: version {label}", "kabi.jit.execute:read_fields", STRUCTS[label](**values), values
        )


def _as_compiled() -> Iterator[Planned]:
    kernels = [(*kernel, Runtime()) for kernel in _KERNELS]
    # clang 18 kept label 2, and its runtime passed dyn_ptr all the same.
    kernels.insert(3, (2, "first", "parameters", Runtime(environment_from=2, appends_from=2)))
    for label, dyn_ptr, form, runtime in kernels:
        for name, (map_types, entries) in _LISTS.items():
            work = Run(emitted(label, map_types), Probe(len(entries), dyn_ptr, form), runtime)
            title = f"version {label}, {_kernel_name(dyn_ptr, form)}: {name}"
            yield Planned(title, RUN_LAUNCH, work, all_in_place(label, entries, dyn_ptr))


def _converted() -> Iterator[Planned]:
    routes: list[tuple[int, int, DynPtr, HostForm]] = [
        (3, 4, "last", "parameters"),
        (3, 4, "last", "packed"),
        (3, 5, "last", "pointers"),
        (0, 5, "last", "parameters"),
        (5, 3, "first", "parameters"),
    ]
    for source, target, dyn_ptr, form in routes:
        for name, (map_types, entries) in _LISTS.items():
            title = f"version {source} converted to {target}, {_kernel_name(dyn_ptr, form)}: {name}"
            expected = all_in_place(target, entries, dyn_ptr)
            try:
                work = Run(passes.convert(emitted(source, map_types), target), Probe(len(entries), dyn_ptr, form))
            except KabiError as error:
                yield Planned(title, "builtins:str", f"the pass refused: {error}", expected)
            else:
                yield Planned(title, RUN_LAUNCH, work, expected)


def _mismatched() -> Iterator[Planned]:
    """These pass by showing the shift."""
    v2, v3, v4 = (emitted(label, _THREE) for label in (2, 3, 4))
    # The launch, the kernel, how many values are passed, and what p0, p1, p2 and dyn_ptr then hold.
    pairs: list[tuple[str, Launch, DynPtr, int, str]] = [
        ("v3 arguments on a v4 kernel", v3, "last", 4, "dyn_ptr e0 e1 e2"),
        ("v4 arguments on a v3 kernel", v4, "first", 4, "e1 e2 dyn_ptr e0"),
        ("v2 arguments on a v3 kernel", v2, "first", 3, "e1 e2 nothing e0"),
        ("v3 arguments on a v1 kernel", v3, "none", 4, "dyn_ptr e0 e1"),
        ("a v3 list labelled 4", replace(v3, version=4), "last", 3, "e0 e1 dyn_ptr nothing"),
    ]
    for name, launch, dyn_ptr, passed, values in pairs:
        held = dict(zip(("p0", "p1", "p2", "dyn_ptr"), values.split(), strict=False))
        expected = _reported(launch.version or 0, passed, **held)
        yield Planned(f"mismatch shows its shift: {name}", RUN_LAUNCH, Run(launch, Probe(3, dyn_ptr)), expected)


def _rotation() -> Iterator[Planned]:
    """The runtime rotates when the label is `<= 3` and there is an environment. Would `== 3` do as well?"""
    # Each label and environment that can arise, and the values in the order of the kernel's parameters.
    arising = [(label, "null", "e0 e1 e2") for label in (0, 1, 2)]
    arising += [(label, "null", "e0 e1 e2 null") for label in (3, 4, 5)]
    for value in ("dyn_ptr", "all-ones"):
        arising += [(3, value, f"{value} e0 e1 e2"), (4, value, f"e0 e1 e2 {value}"), (5, value, f"e0 e1 e2 {value}")]
    cases = [("agree where it can arise", *case, case[-1]) for case in arising]
    cases += [("differ where it cannot", label, "dyn_ptr", "dyn_ptr e0 e1", "e0 e1 dyn_ptr") for label in (0, 1, 2)]
    environments = {"null": 0, "dyn_ptr": ENVIRONMENT, "all-ones": ALL_ONES}
    for claim, label, environment, *orders in cases:
        for rotation, order in zip(("<=", "=="), orders, strict=True):
            values = {f"p{place}": value for place, value in enumerate(order.split())}
            runtime = Runtime(environments[environment], environment_from=0, rotation=rotation)  # type: ignore[arg-type]
            name = f"rotation, <= and == {claim}: {rotation} on version {label}, environment {environment}"
            work = Run(emitted(label, _THREE), Probe(len(values), "none"), runtime)
            yield Planned(name, RUN_LAUNCH, work, _reported(label, len(values), **values))
