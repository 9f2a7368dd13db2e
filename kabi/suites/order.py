"""In which order do arguments arrive?

Every expectation is written out here, from the ABI's description. None comes from the upgrade pass, from the
delivery model or from the launcher.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from kabi.abi.openmp import passes
from kabi.abi.openmp.versions import HostForm
from kabi.jit.plan import ALL_ONES, ENVIRONMENT, Comparison, Probe, Run, Runtime, probe_values
from kabi.model.binary import DynPtr
from kabi.model.errors import KabiError
from kabi.model.launch import Arg, Launch
from kabi.model.results import Case
from kabi.suites import contents, runner, structs
from kabi.suites.contents import FIRST_LABEL_WITH_SLOT, SLOT
from kabi.suites.runner import Judges, Planned

RUN_LAUNCH = "kabi.jit.execute:run_launch"


class _List(NamedTuple):
    map_types: list[int]
    # The entries among them that become parameters.
    parameters: list[int]


class _Kernel(NamedTuple):
    label: int
    dyn_ptr: DynPtr
    form: HostForm = "parameters"
    runtime: Runtime = Runtime()


_THREE = [0x320, 0x23, 0x21]
_MEMBER_OF_FIRST = 0x0001_0000_0000_0001
_LISTS = {
    "no arguments": _List([], []),
    "1 argument": _List([0x23], [0]),
    "3 arguments": _List(_THREE, [0, 1, 2]),
    "64 arguments": _List([0x320, 0x23] * 32, list(range(64))),
    "members and attach entries": _List([0x20, _MEMBER_OF_FIRST, 0x4000, 0x320, 0x23, 0x4000], [0, 3, 4]),
    "a last argument that looks like the slot": _List([0x23, 0x120], [0, 1]),
}
_KERNELS = [
    _Kernel(0, "none"),
    _Kernel(1, "none"),
    _Kernel(2, "none"),
    # clang 18 kept label 2, and its runtime passed dyn_ptr all the same.
    _Kernel(2, "first", runtime=Runtime(environment_from=2, appends_from=2)),
    _Kernel(3, "first"),
    _Kernel(4, "last"),
    _Kernel(5, "last"),
    _Kernel(4, "last", "packed"),
    _Kernel(5, "last", "pointers"),
]
# The label that a launch is converted from, and the kernel that it is converted for.
_ROUTES = [
    (3, _Kernel(4, "last")),
    (3, _Kernel(4, "last", "packed")),
    (3, _Kernel(5, "last", "pointers")),
    (0, _Kernel(5, "last")),
    (5, _Kernel(3, "first")),
]
_FORM_WORDS = {"parameters": "", "packed": " in packed values", "pointers": " behind pointers"}
_ENVIRONMENTS = {"null": 0, "dyn_ptr": ENVIRONMENT, "all-ones": ALL_ONES}


def run(judges: Judges) -> list[Case]:
    plans = [*structs.plans(), *contents.plans(), *_as_compiled(), *_converted(), *_mismatched(), *_rotation()]
    return runner.run("order", plans)


def with_probe_values(launch: Launch, count: int) -> Launch:
    """Gives the first `count` entries values that tell which entry they are."""
    args = list(launch.args or ())
    for index in range(count):
        base, ptr = probe_values(index)
        args[index] = replace(args[index], base=base, ptr=ptr)
    return replace(launch, args=tuple(args), num_args=len(args))


def emitted(label: int, map_types: Sequence[int]) -> Launch:
    """The launch as a compiler writes it."""
    args = [Arg(map_type=bits, size=0 if bits == SLOT.map_type else 8) for bits in map_types]
    if label >= FIRST_LABEL_WITH_SLOT:
        args.append(SLOT)
    return with_probe_values(Launch(version=label, args=tuple(args)), len(map_types))


def all_in_place(label: int, entries: Sequence[int], dyn_ptr: DynPtr) -> dict[str, object]:
    """What a kernel reports when every value has reached its own parameter."""
    values = {f"p{place}": f"e{entry}" for place, entry in enumerate(entries)}
    if dyn_ptr != "none":
        values["dyn_ptr"] = "dyn_ptr"
    return _reported(label, len(values), values)


def _reported(label: int, passed: int, values: dict[str, str]) -> dict[str, object]:
    return {"label": label, "passed": passed, **values}


def _kernel_name(kernel: _Kernel) -> str:
    place = "no dyn_ptr" if kernel.dyn_ptr == "none" else f"dyn_ptr {kernel.dyn_ptr}"
    return place + _FORM_WORDS[kernel.form]


def _as_compiled() -> Iterator[Planned]:
    """Each version's launches, on the kernels that were built with them."""
    for kernel in _KERNELS:
        for name, (map_types, parameters) in _LISTS.items():
            title = f"version {kernel.label}, {_kernel_name(kernel)}: {name}"
            probe = Probe(len(parameters), kernel.dyn_ptr, kernel.form)
            work = Run(emitted(kernel.label, map_types), probe, kernel.runtime)
            yield Planned(title, RUN_LAUNCH, work, all_in_place(kernel.label, parameters, kernel.dyn_ptr))


def _converted() -> Iterator[Planned]:
    """Converted launches, on kernels of their new version."""
    for source, kernel in _ROUTES:
        for name, (map_types, parameters) in _LISTS.items():
            title = f"version {source} converted to {kernel.label}, {_kernel_name(kernel)}: {name}"
            expected = all_in_place(kernel.label, parameters, kernel.dyn_ptr)
            try:
                launch = passes.convert(emitted(source, map_types), kernel.label)
            except KabiError as error:
                yield runner.refused(title, error, expected)
            else:
                probe = Probe(len(parameters), kernel.dyn_ptr, kernel.form)
                yield Planned(title, RUN_LAUNCH, Run(launch, probe), expected)


def _mismatched() -> Iterator[Planned]:
    """Launches on kernels of another version. These cases pass by showing the shift."""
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
        expected = _reported(launch.version or 0, passed, held)
        work = Run(launch, Probe(len(_THREE), dyn_ptr))
        yield Planned(f"mismatch shows its shift: {name}", RUN_LAUNCH, work, expected)


def _rotation() -> Iterator[Planned]:
    """Compares two conditions for the rotation: the runtime's `<= 3`, and `== 3`."""
    # Each label and environment that can arise, and the values in the order of the kernel's parameters.
    arising = [(label, "null", "e0 e1 e2") for label in (0, 1, 2)]
    arising += [(label, "null", "e0 e1 e2 null") for label in (3, 4, 5)]
    for value in ("dyn_ptr", "all-ones"):
        arising += [(3, value, f"{value} e0 e1 e2"), (4, value, f"e0 e1 e2 {value}"), (5, value, f"e0 e1 e2 {value}")]
    for label, environment, order in arising:
        yield _rotation_plan("agree where it can arise", "<=", label, environment, order)
        yield _rotation_plan("agree where it can arise", "==", label, environment, order)
    for label in (0, 1, 2):
        yield _rotation_plan("differ where it cannot", "<=", label, "dyn_ptr", "dyn_ptr e0 e1")
        yield _rotation_plan("differ where it cannot", "==", label, "dyn_ptr", "e0 e1 dyn_ptr")


def _rotation_plan(claim: str, rotation: Comparison, label: int, environment: str, order: str) -> Planned:
    values = {f"p{place}": value for place, value in enumerate(order.split())}
    runtime = Runtime(_ENVIRONMENTS[environment], environment_from=0, rotation=rotation)
    name = f"rotation, <= and == {claim}: {rotation} on version {label}, environment {environment}"
    work = Run(emitted(label, _THREE), Probe(len(values), "none"), runtime)
    return Planned(name, RUN_LAUNCH, work, _reported(label, len(values), values))
