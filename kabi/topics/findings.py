"""What each code of `check` means."""

from kabi.abi.runtimes import RULES
from kabi.model.results import Table, Topic
from kabi.topics import topic

# What is wrong, what happens, and what to do.
CODES: dict[str, tuple[str | Table, ...]] = {
    "no-image": (
        "a library has kernels that no image serves on this GPU",
        'Launching one fails with "no kernel image is available", or "invalid device function" on AMD. The driver '
        "picks one image for each source file, so one file's PTX does not help another's kernels. It is a warning "
        "where the kernels look meant for other GPUs only.",
        "Build with the flag that the finding gives. kabi explain sm_90 shows where a target's code runs.",
    ),
    "driver-too-old": (
        "an image fits the GPU, but needs a newer driver",
        "A cubin needs a driver of its toolkit's major version. PTX needs one that knows its own version, so a minor "
        "release matters too.",
        "Update the driver, build with an older toolkit, or ship a cubin for the GPU so that no PTX is needed.",
    ),
    "call-mismatch": (
        "the types given to --call are not those that the kernel takes",
        "No driver compares them. An argument of another size or offset shifts what follows it, and one of another "
        "kind is misread: a Python float is 8 bytes, and an int4 after a pointer starts at 16.",
        "Pass the kernel's own types. kabi inspect --emit c or --emit ctypes prints a block with the padding.",
    ),
    "host-device-size": (
        "a struct that is passed by value has one size on the host and another in the kernel",
        "The host copies its own layout, and the kernel reads its own. Only the host's DWARF shows it.",
        "Avoid members under #if, long double, and on Windows several empty base classes.",
    ),
    "layout-changed": (
        "a kernel's parameters differ between two releases",
        "A caller that was written for the old release passes values that the new kernel misreads or, if a C++ symbol "
        "changed with its types, does not find the kernel.",
        "Rebuild the callers, or keep the old kernel beside the new one.",
    ),
    "kernel-removed": ("a kernel of the old release is gone", "A caller that looks it up fails. Keep it, or say so."),
    "kernel-added": ("the new release has a kernel that the old one lacks", "This is a note; it breaks no caller."),
    "target-dropped": (
        "the new release has no image for a target that the old one had",
        "Another image may still serve those GPUs. kabi check --gpu tells.",
    ),
    "target-added": ("the new release has images for another target", "This is a note; it breaks no caller."),
    "dyn-ptr-position": (
        "a launch's version puts dyn_ptr in one place, and its kernel takes it in another",
        "The counts can agree, so nothing complains. Every parameter holds its neighbour's value, and the kernel "
        "crashes or computes garbage. A runtime older than the launch can hide the fault by ignoring its version.",
        "Build both halves with one compiler release. kabi upgrade converts a launch, but cannot convert a kernel.",
    ),
    "argument-count": (
        "a launch passes more or fewer values than its kernel takes",
        "The kernel reads garbage for what is missing, or takes one value for another. Only entries with the "
        "target_param bit count, and dyn_ptr. A host image records its count only if it was built with -g.",
        "Build both halves from the same source with the same macros: the variables that a region uses are its "
        "parameters.",
    ),
    "missing-kernel": (
        "the host launches a kernel that an image does not have",
        "The runtime aborts as it loads the image, because it cannot find a global. A kernel's name holds the "
        "device and inode of its source file, and its line, so a copied or edited file renames it.",
        "Rebuild the host code and every device image from the same file.",
    ),
    "unregistered-entry": (
        "a kernel's offload entry is in a section that the program never registers",
        'The launch aborts with "does not have a matching target pointer". Up to clang 20 entries go in '
        "omp_offloading_entries, and later in llvm_offload_entries; a link registers only its own release's.",
        "Compile every object with the release that links them, and link with the offload flags.",
    ),
    "runtime-mismatch": (
        "the program cannot run on this libomptarget",
        "Usually the soname keeps the two apart. A link under another name, or a relinked object, does not. "
        "These are the causes, in the order in which a run meets them:",
        Table(("cause", "with such a runtime"), tuple((rule.cause, rule.consequence) for rule in RULES)),
        "Use a release that the finding names, or rebuild the program with the runtime's own compiler.",
    ),
    "device-runtime-signature": (
        "a module calls a static loop function with other parameters than its device runtime defines",
        "Pointers are opaque and the names never changed, so the link succeeds. An old caller leaves "
        "one_iteration_per_thread undefined, and can lose iterations. A new caller's flag is dropped by an old "
        "runtime, and generation A also runs one iteration too many.",
        "Link the device runtime of the compiler's own release. kabi explain loops shows the generations.",
    ),
}


def finding(code: str) -> Topic:
    fault, *paragraphs = CODES[code]
    return topic(code, f"{code}: {fault}", *paragraphs)
