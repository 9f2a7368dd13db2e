"""The releases of libomptarget that were measured, and what each one needs of a program."""

import re
from collections.abc import Callable, Container, Sequence
from typing import NamedTuple

from kabi.abi.openmp.versions import HostForm
from kabi.model.binary import DynPtr

REFUSAL = "Incompatible kernel argument version for plugin"
_NEVER = 1 << 32


class Release(NamedTuple):
    number: int
    # A symbol that no earlier release exports. No string in the library says which ABI it has.
    first_export: str
    # The lowest label for which dyn_ptr is passed first, and last.
    first_from: int = _NEVER
    last_from: int = _NEVER
    has_struct: bool = True
    largest_entry: int = 32
    # Whether an image's start may point at its container's header, as clang 15 and 16 have it.
    skips_container: bool = True
    # Whether it writes the geometry into a version 1 struct, which ends before it.
    overruns_version_1: bool = False
    lowest_host_label: int = 0
    host_form: HostForm = "parameters"
    # The place of dyn_ptr in the GPU kernels whose environment has the size that it demands.
    environment_of: DynPtr | None = None

    def dyn_ptr(self, label: int) -> DynPtr:
        """No release rejects a label above its own."""
        return "last" if label >= self.last_from else "first" if label >= self.first_from else "none"


_FROM_21 = Release(21, "llvmLaunchKernel", 3, largest_entry=56, skips_container=False, environment_of="first")
RELEASES = {
    release.number: release
    for release in (
        Release(14, "__tgt_target_mapper", has_struct=False, skips_container=False),
        Release(15, "__tgt_target_kernel"),
        Release(16, "__tgt_target_nowait_query", overruns_version_1=True),
        Release(18, "omp_target_memset", first_from=0),
        Release(19, "__tgt_rtl_init", first_from=3, overruns_version_1=True),
        _FROM_21,
        _FROM_21._replace(number=22, first_export="__tgt_target_sync"),
        _FROM_21._replace(
            number=23,
            first_export="__tgt_register_rpc_callback",
            last_from=4,
            lowest_host_label=5,
            host_form="pointers",
            environment_of="last",
        ),
    )
}


def soname_release(soname: str) -> int | None:
    match = re.fullmatch(r"libomptarget\.so\.(\d{1,3})\b.*", soname)
    return int(match[1]) if match else None


def identify(exports: Container[str], sonames: Sequence[str]) -> int | None:
    """A library's release, by what it exports. Only a release that was never measured is taken from its soname."""
    measured = next((number for number in reversed(RELEASES) if RELEASES[number].first_export in exports), None)
    named = soname_release(sonames[0]) if sonames else None
    return named if measured and named and named not in RELEASES else measured


class Program(NamedTuple):
    """One launch, one kernel that it may run, and how their binary registers itself. None is unknown."""

    label: int
    dyn_ptr: DynPtr | None
    on_host: bool | None
    entry_size: int | None
    points_at_container: bool | None


class Rule(NamedTuple):
    cause: str
    breaks: Callable[[Program, Release], object]
    consequence: str


# In the order in which a run would meet them.
RULES = (
    Rule(
        "entry layout",
        lambda program, runtime: (program.entry_size or 0) > runtime.largest_entry,
        "it reads the program's 56-byte offload entries as 32-byte ones, and crashes",
    ),
    Rule(
        "missing symbol",
        lambda program, runtime: program.label > 0 and not runtime.has_struct,
        "it has no __tgt_target_kernel, so the loader stops the program at its first launch",
    ),
    Rule(
        "image pointer",
        lambda program, runtime: program.points_at_container and not runtime.skips_container,
        'the program registers each image by its container, so the runtime finds none: "No images found compatible"',
    ),
    Rule(
        "label refused",
        lambda program, runtime: program.on_host and program.label < runtime.lowest_host_label,
        f'its host plugin aborts on every version below 5: "{REFUSAL}"',
    ),
    Rule(
        "host kernel convention",
        lambda program, runtime: program.on_host and program.dyn_ptr == "last" and runtime.host_form != "pointers",
        "the host kernel takes one pointer to its values, but gets them as separate parameters, and crashes",
    ),
    Rule(
        "dyn_ptr",
        lambda program, runtime: program.dyn_ptr not in (None, runtime.dyn_ptr(program.label)),
        "runtime and kernel disagree about it, so every parameter is shifted by one",
    ),
    Rule(
        "kernel environment",
        lambda program, runtime: (
            program.on_host is False
            and program.dyn_ptr in ("first", "last")
            and runtime.environment_of not in (None, program.dyn_ptr)
        ),
        "the GPU kernel's environment has another size than the runtime's, which refuses the image",
    ),
    Rule(
        "struct overrun",
        lambda program, runtime: program.label == 1 and runtime.overruns_version_1,
        "it writes past the end of version 1's 64-byte struct, and corrupts the caller's stack",
    ),
)


def first_broken(programs: list[Program], runtime: Release) -> Rule | None:
    return next((rule for rule in RULES if any(rule.breaks(program, runtime) for program in programs)), None)
