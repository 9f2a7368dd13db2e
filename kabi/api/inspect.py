"""`inspect`: what is in here, and which argument sits where?"""

import os
from collections.abc import Iterable
from dataclasses import replace

from kabi.api.selection import KernelPattern, arch_matches, no_such_arch
from kabi.images.kernels import readable_name
from kabi.model.binary import Binary
from kabi.model.errors import KabiError, located
from kabi.model.results import Inspection
from kabi.scan import binaries
from kabi.scan.source import open_bytes

StrPath = str | os.PathLike[str]


def inspect(
    path: StrPath, *more: StrPath, kernel: str | None = None, arch: str | Iterable[str] | None = None
) -> Inspection:
    """Reads the device images, kernels and launches of each path.

    `kernel` is a substring or glob of a symbol or name; `arch` is one or more targets.
    Raises `KabiError` if nothing can be read or nothing matches. Lesser damage is in each file's `problems`.
    """
    result = Inspection([])
    for name in (os.fspath(each) for each in (path, *more)):
        try:
            with located(path=name):
                result.files += _read(name)
        except KabiError as error:
            if not more:
                raise
            result.files.append(Binary(name, problems=[error.problem]))
            result.error = result.error or error.problem
    with located(path=None if more else os.fspath(path)):
        if arch:
            _keep_targets(result, [arch] if isinstance(arch, str) else list(arch))
        if kernel is not None:
            _keep_kernels(result, KernelPattern(kernel))
    return result


def _read(path: str) -> list[Binary]:
    data = open_bytes(path)
    if binaries.is_binary(data):
        return list(binaries.read(path, data))
    from kabi.argsfile import reader

    file = reader.read(data)
    problems = [replace(problem, path=path) for problem in file.problems]
    return [Binary(path, "args file", launches=file.launches, problems=problems)]


def _keep_targets(result: Inspection, wanted: list[str]) -> None:
    present = [image.arch for file in result.files for image in file.images]
    for file in result.files:
        file.images = [image for image in file.images if any(arch_matches(arch, image.arch) for arch in wanted)]
    if not any(file.images or file.problems for file in result.files):
        raise no_such_arch(wanted, present)


def _keep_kernels(result: Inspection, pattern: KernelPattern) -> None:
    names = {k.symbol: k.name for file in result.files for image in file.images for k in image.kernels or ()}
    launched = (launch.kernel for file in result.files for launch in file.launches)
    names |= {symbol: readable_name(symbol) for symbol in launched if symbol}
    kept = {symbol for symbol, name in names.items() if pattern.matches(symbol, name)}
    if not kept and not result.problems:
        raise pattern.no_match(names.values())
    for file in result.files:
        file.launches = [launch for launch in file.launches if launch.kernel in kept]
        for image in file.images:
            image.kernels = image.kernels and [kernel for kernel in image.kernels if kernel.symbol in kept]
        file.images = [image for image in file.images if image.kernels != []]
    result.files = [file for file in result.files if file.images or file.launches or file.problems]
