"""Builds libraries as records, for the tests of what loads on which GPU."""

from dataclasses import replace

from kabi.abi.vendors import registry
from kabi.checks.loading import coverage
from kabi.checks.request import Request
from kabi.model.binary import Binary, Image, Kernel
from kabi.model.findings import Check

_FORMAT_BY_PREFIX = {"sm_": "cubin", "compute_": "ptx", "lto_": "lto-ir", "gfx": "amdgpu-elf", "amdgcnspirv": "spirv"}


def kernels_named(symbols):
    return [Kernel(symbol, symbol, None, None, None) for symbol in symbols.split()]


def image(target, kernels="k", **fields):
    """An image for a target as a compiler's options name it: compute_80 is PTX."""
    format = next(format for prefix, format in _FORMAT_BY_PREFIX.items() if target.startswith(prefix))
    arch = target.replace("compute_", "sm_").replace("lto_", "sm_")
    return Image(format, arch, kernels=None if format == "lto-ir" else kernels_named(kernels), **fields)


def unit(targets, kernels="k", **fields):
    """One image for each of the targets, all with the same kernels."""
    return [image(target, kernels, **fields) for target in targets.split()]


def binary(*units, path="lib.so", **fields):
    images = [replace(each, unit=number) for number, images in enumerate(units) for each in images]
    return Binary(path, images=images, **fields)


def request_for(*files, gpus, driver=None):
    return Request(
        selected=files,
        launches=[],
        gpus={name: registry.gpu_named(name) for name in gpus.split()},
        drivers=registry.drivers_named([driver] if driver else []),
        call=None,
        device_libs={},
        runtime_of=lambda _: None,
    )


def judged(*files, gpus, driver=None):
    """What the coverage rule says of the files."""
    request = request_for(*files, gpus=gpus, driver=driver)
    result = Check()
    coverage.judge(request, result)
    return result


def verdict(*units, gpu, driver=None):
    """The verdict on one library of these units."""
    (answer,) = judged(binary(*units), gpus=gpu, driver=driver).coverage
    return answer.verdict
