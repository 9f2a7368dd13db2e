"""What a kernel can need of an Intel GPU: doubles, a size of sub-group, and a size of work-group."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from math import prod
from typing import NamedTuple

from kabi.abi.vendors.features import Shortfall
from kabi.abi.vendors.intel_gpus import Generation
from kabi.model.binary import Image, Kernel
from kabi.model.terms import Severity
from kabi.model.wording import counted, listed

# Kernels in explicit SIMD state this size, and nothing holds it against the GPU.
_EXPLICIT_SIMD = 1


class Feature(NamedTuple):
    # The finding's cause.
    name: str
    # What the SYCL runtime throws, with the `{size}` that is asked for.
    sycl_error: str
    # What the driver's compiler says of a module. None if it builds one.
    build_error: str | None
    remedy: str


class Unmet(NamedTuple):
    """A feature that a kernel needs and the GPU lacks."""

    feature: Feature
    # What is needed, worded to follow "needs ".
    words: str
    size: int | None = None


_FP64 = Feature(
    "fp64",
    "Required aspect fp64 is not supported on the device",
    "Double type is not supported on this platform",
    "use float, also in literals (1.0f)",
)
_SUB_GROUP = Feature(
    "sub-group-size",
    "Sub-group size {size} is not supported on the device",
    "Kernel compiled with required subgroup size",
    "ask for sub-groups of 16 or 32",
)
_WORK_GROUP = Feature(
    "work-group-size",
    "Required work-group size {size} is not supported on the device",
    None,
    "ask for a smaller work-group",
)

RULES = (
    "On Intel, Arc A-series cards, Flex cards and Iris Xe have no fp64. A SYCL kernel that uses a double, if only in a "
    f'literal such as 0.5, throws "{_FP64.sycl_error}" as it is submitted. One that requires a size that the GPU lacks '
    'throws an error that starts with "Sub-group size" or "Required work-group size". The rest of the program runs, '
    "and libraries ship such kernels for other GPUs on purpose, so it is a warning. kabi explain A770 shows what a "
    "GPU has.",
    f'Outside SYCL it is an error, since the whole SPIR-V module fails to build, with "{_FP64.build_error}", '
    f'"{_SUB_GROUP.build_error}" or "Unsupported required sub group size".',
)


def unmet_by(generation: Generation, kernel: Kernel) -> list[Unmet]:
    """What the kernel needs, and GPUs of the generation lack."""
    unmet = []
    if not generation.has_fp64 and _FP64.name in (kernel.aspects or ()):
        unmet.append(Unmet(_FP64, "fp64"))
    lanes = kernel.required_sub_group
    if lanes and lanes not in (_EXPLICIT_SIMD, *generation.sub_groups):
        unmet.append(Unmet(_SUB_GROUP, f"sub-groups of {lanes}", lanes))
    threads = prod(kernel.required_threads or ())
    if threads > generation.threads:
        unmet.append(Unmet(_WORK_GROUP, f"work-groups of {threads:,}", threads))
    return unmet


def shortfalls(images: Sequence[Image], generation: Generation) -> Iterator[Shortfall]:
    """At most one finding each for the SYCL kernels, those of other SPIR-V, and those of other compiled code."""
    of_sycl = _lacking((image for image in images if image.is_sycl), generation)
    if of_sycl:
        needs = _counted_needs(of_sycl)
        errors = (need.feature.sycl_error.format(size=need.size) for need in needs)
        consequence = (
            f"will throw {_quoted(errors)} if submitted: {_lack(needs)}. That does no harm if the host picks other "
            f"kernels here, which kabi cannot see. Otherwise, {_remedies(needs)}."
        )
        yield _shortfall(of_sycl, "warning", consequence)
    modules = (image for image in images if image.format == "spirv" and not image.is_sycl)
    unbuilt = [
        (kernel, fatal)
        for kernel, unmet in _lacking(modules, generation)
        if (fatal := [each for each in unmet if each.feature.build_error])
    ]
    if unbuilt:
        needs = _counted_needs(unbuilt)
        errors = (need.feature.build_error or "" for need in needs)
        consequence = (
            f"will make the whole module fail to build, with {_quoted(errors)}: {_lack(needs)}. "
            f"For this GPU, {_remedies(needs)}."
        )
        yield _shortfall(unbuilt, "error", consequence)
    yield from _left_invalid(images, generation)


def _left_invalid(images: Sequence[Image], generation: Generation) -> Iterator[Shortfall]:
    """A warning for kernels that ocloc was told to mark invalid, where it would have refused the module."""
    compiled = (image for image in images if image.format == "intel-elf" and not image.is_sycl)
    invalid = [
        (kernel, of_fp64)
        for kernel, unmet in _lacking(compiled, generation)
        if (of_fp64 := [each for each in unmet if each.feature is _FP64])
    ]
    if invalid:
        consequence = (
            "will not run, being marked invalid by the compiler: the GPU has no fp64. That does no harm if the host "
            f"picks other kernels here, which kabi cannot see. Otherwise, {_FP64.remedy}."
        )
        yield _shortfall(invalid, "warning", consequence)


# Kernels, each with what it lacks.
_Lacking = list[tuple[Kernel, list[Unmet]]]


def _lacking(images: Iterable[Image], generation: Generation) -> _Lacking:
    kernels = (kernel for image in images for kernel in image.kernels or ())
    return [(kernel, unmet) for kernel in kernels if (unmet := unmet_by(generation, kernel))]


def _counted_needs(lacking: _Lacking) -> Counter[Unmet]:
    """How many kernels have each need."""
    distinct = dict.fromkeys((kernel.symbol, need) for kernel, unmet in lacking for need in unmet)
    return Counter(need for _, need in distinct)


def _shortfall(lacking: _Lacking, severity: Severity, consequence: str) -> Shortfall:
    features = sorted({need.feature.name for _, unmet in lacking for need in unmet})
    return Shortfall(",".join(features), severity, consequence, [kernel for kernel, _ in lacking])


def _lack(needs: Counter[Unmet]) -> str:
    if len(needs) == 1:
        (need,) = needs
        return f"the GPU has no {need.words}"
    parts = (f"no {need.words} ({counted(count, 'kernel')})" for need, count in needs.most_common())
    return f"the GPU has {listed(parts)}"


def _remedies(needs: Iterable[Unmet]) -> str:
    return "; and ".join(dict.fromkeys(need.feature.remedy for need in needs))


def _quoted(errors: Iterable[str]) -> str:
    return listed((f'"{error}"' for error in dict.fromkeys(errors)), "or")
