"""What a module's triple and calling conventions say of the processor that it is for."""

import re

# How the first part of a GPU's triple starts.
AMD = "amdg"
NVIDIA = "nvptx"
SPIR = "spir"

# The processor of a module that has kernels and no triple. Without a layout, LLVM's pointers have 64 bits.
PROCESSOR_BY_CONVENTION = {"amdgpu_kernel": "amdgcn", "ptx_kernel": "nvptx64", "spir_kernel": "spir64"}

# Of each target's own data layout, the entries that give a size or an alignment other than the usual one.
_LAYOUTS = {
    r"amdg.*": "p2:32-p3:32-p5:32-p6:32-p7:160-p8:128-p9:192",
    r"nvptx64": "p6:32-i128:128-i256:256",
    r"nvptx": "p:32-i128:128-i256:256",
    r"spir|spirv32.*": "p:32",
    r"x86_64|aarch64|(?:powerpc|ppc)64(?:le)?|riscv64": "i128:128",
}

# The values of target-cpu that name a GPU. Before gfx9, AMD's also go by the names of their chips.
_GPU_NAMES = {
    AMD: r"gfx.+|tahiti|pitcairn|verde|hainan|oland|kaveri|hawaii|kabini|mullins|bonaire"
    r"|carrizo|iceland|tonga|tongapro|fiji|polaris1[01]|stoney",
    NVIDIA: r"sm_.+",
    SPIR: r"amdgcnspirv",
}

_SUBARCHITECTURE = re.compile(r"amdgpu(?P<major>[0-9]{1,2})(?:\.(?P<minor>[0-9][0-9a-f]?))?")
_OTHER_SPELLINGS = {"amdgpu9.5": "amdgpu9.4", "amdgpu10": "amdgpu10.1"}
_FIRST_MAJOR_WITH_GENERIC = 9


def default_layout(processor: str) -> str:
    """The data layout of a module that gives none."""
    for pattern, layout in _LAYOUTS.items():
        if re.fullmatch(pattern, processor):
            return layout
    return ""


def is_gpu_of(processor: str, cpu: str) -> bool:
    """Whether a function's target-cpu is a GPU of this kind. One that was linked in may have a host's."""
    return any(processor.startswith(family) and re.fullmatch(names, cpu) for family, names in _GPU_NAMES.items())


def gpu_in_triple(processor: str) -> str | None:
    """The target that a triple names: amdgpu9.42 is gfx942, and amdgpu9.4 is gfx9-4-generic."""
    match = _SUBARCHITECTURE.fullmatch(_OTHER_SPELLINGS.get(processor, processor))
    if match is None:
        return None
    major = match["major"]
    minor = match["minor"]
    if minor is None:
        return f"gfx{major}-generic" if int(major) >= _FIRST_MAJOR_WITH_GENERIC else None
    has_stepping = len(minor) > 1
    return f"gfx{major}{minor}" if has_stepping else f"gfx{major}-{minor}-generic"
