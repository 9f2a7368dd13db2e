"""The releases of libomptarget, and what each one needs of a program."""

import re
from collections.abc import Callable, Container, Sequence
from typing import NamedTuple

from kabi.abi.openmp.versions import HostForm
from kabi.model.binary import DynPtr

REFUSAL = "Incompatible kernel argument version for plugin"
# A label that no launch has: the field has 32 bits.
_NEVER = 1 << 32


class Release(NamedTuple):
    """How one release treats a program."""

    number: int
    # A symbol that no earlier release exports, though 21 has none that 20 lacks. No string says which ABI it has.
    first_export: str
    # The lowest label for which dyn_ptr is passed first, and last.
    first_from: int = _NEVER
    last_from: int = _NEVER
    # Whether it has the entry point that takes a struct, which every label from 1 calls.
    has_struct: bool = True
    # In bytes, of an offload entry.
    largest_entry: int = 32
    # Whether an image's start may point at its container's header, as clang 15 and 16 have it.
    skips_container: bool = True
    # Whether it writes the geometry into a version 1 struct, which ends before it.
    overruns_version_1: bool = False
    # The lowest label that its host plugin accepts, and how that plugin calls a kernel.
    lowest_host_label: int = 0
    host_form: HostForm = "parameters"
    # The place of dyn_ptr in the GPU kernels whose environment has the size that it demands.
    environment_of: DynPtr | None = None
    # False if the row was taken from the release's sources, and no launch confirms it.
    was_run: bool = True

    def dyn_ptr(self, label: int) -> DynPtr:
        """Where it passes dyn_ptr for a label. No release rejects a label above its own."""
        if label >= self.last_from:
            return "last"
        if label >= self.first_from:
            return "first"
        return "none"


_FROM_21 = Release(
    21, "llvmLaunchKernel", first_from=3, largest_entry=56, skips_container=False, environment_of="first"
)
RELEASES = {
    release.number: release
    for release in (
        Release(14, "__tgt_target_mapper", has_struct=False, skips_container=False),
        Release(15, "__tgt_target_kernel"),
        Release(16, "__tgt_target_nowait_query", overruns_version_1=True),
        Release(17, "omp_target_memcpy_async", overruns_version_1=True, was_run=False),
        Release(18, "omp_target_memset", first_from=0),
        Release(19, "__tgt_rtl_init", first_from=3, overruns_version_1=True),
        Release(20, "llvmLaunchKernel", first_from=3, largest_entry=56, overruns_version_1=True, was_run=False),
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
    """The release that a name such as libomptarget.so.19.1 states."""
    match = re.fullmatch(r"libomptarget\.so\.(\d{1,3})\b.*", soname)
    return int(match[1]) if match else None


def identify(exports: Container[str], sonames: Sequence[str]) -> int | None:
    """A library's release, by what it exports. The soname decides only where that cannot."""
    reached = [release.number for release in RELEASES.values() if release.first_export in exports]
    if not reached:
        return None
    named = soname_release(sonames[0]) if sonames else None
    latest = RELEASES[max(reached)]
    if named and (named not in RELEASES or RELEASES[named].first_export == latest.first_export):
        return named
    return latest.number


class Program(NamedTuple):
    """One launch, one kernel that it may run, and how their binary registers itself. None is unknown."""

    label: int
    dyn_ptr: DynPtr | None
    on_host: bool | None
    entry_size: int | None
    points_at_container: bool | None


class Rule(NamedTuple):
    """One way in which a program fails on a runtime. A fact that is unknown breaks no rule."""

    cause: str
    breaks: Callable[[Program, Release], object]
    consequence: str


DYN_PTR_RULE = Rule(
    "dyn_ptr",
    lambda program, runtime: program.dyn_ptr not in (None, runtime.dyn_ptr(program.label)),
    "runtime and kernel disagree about it, so every parameter is shifted by one",
)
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
    DYN_PTR_RULE,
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
    """The first rule that a run of these programs would break, if any."""
    for rule in RULES:
        if any(rule.breaks(program, runtime) for program in programs):
            return rule
    return None
