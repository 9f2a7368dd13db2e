"""Kernels that load, and only trap."""

from kabi.abi.vendors import registry
from kabi.abi.vendors.vendor import Target
from kabi.checks.loading.kernel_findings import about, which_kernels
from kabi.checks.loading.picked import Picked, picked_on
from kabi.checks.request import Codes, Request
from kabi.model.binary import Image, Kernel, in_order, target_name
from kabi.model.findings import Check
from kabi.model.wording import listed

CODES: Codes = {
    "stub-kernel": (
        "on this GPU the kernel only traps",
        f"A launch is accepted, and the next call that waits for it fails with {registry.trap_errors()}. "
        "Usually the body is under a guard such as __CUDA_ARCH__ >= 900. PTX keeps the trap of the target that it "
        "was made for, even on a newer GPU. It is a warning, since a library may know never to launch the kernel here.",
        "Build for a target that the guard admits. If the kernel is never launched on this GPU, accept it with "
        "--ignore and its name, or with --ignore stub-kernel.",
    ),
}


def judge(request: Request, result: Check) -> None:
    """Reports the stubs of each library on each GPU, in one finding."""
    for gpu in request.gpus.values():
        for pick in picked_on(request, gpu):
            _judge_library(pick, gpu, result)


def _judge_library(pick: Picked, gpu: Target, result: Check) -> None:
    unread = [image for image in pick.images if image.code and image.code.stubs is None]
    if unread:
        result.caveats.append(f"{pick.library.path}: its {_targets(unread)} code was not searched for stubs")
    images = [image for image in pick.images if _stubs(image)]
    if not images:
        return
    kernels = [kernel for image in images for kernel in _stubs(image)]
    text = (
        f"{which_kernels(kernels)} will only trap, as built for {_targets(images)}: a launch ends in "
        f'"{gpu.vendor.trap_error}". That does no harm if the host never launches such a kernel here, which kabi '
        "cannot see. Otherwise, look for a guard on the architecture, and build for one that it admits."
    )
    result.findings.append(about(kernels, "stub-kernel", "warning", text, pick.library, gpu))


def _stubs(image: Image) -> list[Kernel]:
    if image.code is None or not image.code.stubs:
        return []
    return [kernel for kernel in image.kernels or () if kernel.symbol in image.code.stubs]


def _targets(images: list[Image]) -> str:
    return listed(in_order(map(target_name, images)))
