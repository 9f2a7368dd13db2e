"""A binary's OpenMP kernels, by target. A program may hold CUDA's or HIP's beside them."""

from kabi.images.kernels import is_openmp
from kabi.model.binary import Binary, Image, Kernel

# For each target, its kernels by symbol.
KernelsByTarget = dict[str, dict[str, Kernel]]


def target_of(image: Image) -> str:
    """The image's architecture or, if it names none, its format."""
    return image.arch or image.format


def kernels_by_target(binary: Binary) -> KernelsByTarget:
    """The OpenMP kernels of each target that has any."""
    targets: KernelsByTarget = {}
    for image in binary.images:
        for kernel in image.kernels or ():
            if is_openmp(kernel):
                targets.setdefault(target_of(image), {})[kernel.symbol] = kernel
    return targets


def copies_of(symbol: str | None, targets: KernelsByTarget) -> dict[str, Kernel]:
    """One kernel, on each target that has it."""
    return {target: kernels[symbol] for target, kernels in targets.items() if symbol in kernels}
