"""`size`: where do the bytes go, and what would dropping targets save?"""

import os
from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from kabi.api.inspect import StrPath
from kabi.checks.sizing.rows import Ledger, Weighed
from kabi.model.binary import Binary, Image
from kabi.model.errors import KabiError, Problem, collected
from kabi.model.sizes import GROUPINGS, Grouping, Size
from kabi.model.wording import listed
from kabi.scan.question import Question
from kabi.scan.results import Scan, input_at

if TYPE_CHECKING:
    from kabi.checks.sizing.keeping import Keeping

_IN_A_PACKAGE = "saved counts bytes of the unpacked files; a compressed package shrinks by less"
_RECOMPRESSED = "saved is an estimate where targets share one compressed stream"


def size(
    path: StrPath, *more: StrPath, by: Grouping = "target", keep: str | Iterable[str] = (), deep: bool = False
) -> Size:
    """Sorts the bytes of each path's device code into rows: `by` "target", "file", "kernel" or "template".

    `keep` names GPUs, as `check`'s `gpus` does; the result then says what a build for those alone would save, and
    with which options. `deep` also searches data sections. Sizes inside a package are those of its unpacked files.
    Raises `KabiError` if nothing can be read. Lesser damage is in `problems`.
    """
    if by not in GROUPINGS:
        raise KabiError(f"sizes go by {listed(GROUPINGS, 'or')}, not by {by!r}")
    names, keeping = _keeping([keep] if isinstance(keep, str) else list(keep))
    question = Question(
        targets_only=by == "target" and not keeping,
        deep=deep,
        takes_args_file=False,
        generic_ir=True,
        sizes=True,
        picks=keeping.picks if keeping else None,
    )
    weigh = partial(_weigh, by_kernel=by in ("kernel", "template"), keeps_kernels=bool(keeping))
    scan = Scan([input_at(os.fspath(each)) for each in (path, *more)], question, weigh)
    ledger = Ledger(by)
    files: list[Binary] = []
    shares_a_stream = False
    for file, digests in scan:
        images = []
        for weighed, faults in digests:
            images.append(weighed)
            file.problems += (fault.at(weighed.image.where, file.path) for fault in faults)
        dropped: set[int] = set()
        if keeping:
            file.images = [weighed.image for weighed in images]
            dropped = keeping.dropped(file)
            shares_a_stream |= any(_shares_a_stream(image) for image in file.images if id(image) in dropped)
        ledger.add(file, images, dropped)
        files.append(file)
    rows = ledger.rows(with_saved=bool(keeping))
    problems = [problem for file in files for problem in file.problems]
    result = Size(by, scan.total, sum(row.stored for row in rows), rows, problems, error=scan.error, gpus=names)
    if scan.on_disk != scan.total:
        result.packed = scan.on_disk
    if keeping:
        _add_saving(result, keeping, files, shares_a_stream=shares_a_stream)
    return result


def _keeping(texts: list[str]) -> tuple[list[str], "Keeping | None"]:
    if not texts:
        return [], None
    from kabi.api.settings import gpus_by_name
    from kabi.checks.sizing.keeping import Keeping

    gpus = gpus_by_name(texts)
    return list(gpus), Keeping(gpus)


def _weigh(
    image: Image, data: memoryview | None, *, by_kernel: bool, keeps_kernels: bool
) -> tuple[Weighed, list[Problem]]:
    faults: list[Problem] = []
    sizes = None
    if by_kernel and data is not None:
        from kabi.images.kernel_sizes import kernel_sizes

        with collected(faults):
            sizes = kernel_sizes(data, image)
    symbols = None
    if image.kernels is not None:
        if sizes is None:
            symbols = [kernel.symbol for kernel in image.kernels]
        # A worker sends this back, and parameters are most of a kernel's record.
        slim = (replace(kernel, params=None, hidden=None) for kernel in image.kernels)
        image.kernels = list(slim) if keeps_kernels else None
    return Weighed(image, sizes, symbols), faults


def _shares_a_stream(image: Image) -> bool:
    return bool(image.footprint and image.footprint.is_apportioned)


def _add_saving(result: Size, keeping: "Keeping", files: list[Binary], *, shares_a_stream: bool) -> None:
    result.saved = sum(row.saved or 0 for row in result.rows)
    result.build_with = keeping.build_lists(files)
    result.warnings = list(keeping.warnings(files))
    result.caveats += keeping.caveats(files)
    if shares_a_stream:
        result.caveats.append(_RECOMPRESSED)
    if result.saved and result.packed is not None and result.packed < result.total:
        result.caveats.append(_IN_A_PACKAGE)
