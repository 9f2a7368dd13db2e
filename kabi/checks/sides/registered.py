"""Each kernel that a CUDA or HIP host registers, against the images of its fatbin."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator

from kabi.abi.vendors import registry
from kabi.checks.loading.excuses import kernels_not_only_for_newer
from kabi.checks.loading.units import Unit
from kabi.checks.request import Codes, Request
from kabi.checks.sides.missing_kernels import Wording, for_newer_gpus, instance_name, qualified_name
from kabi.model.binary import FILLER_KERNEL, Binary, Image, in_order, target_name
from kabi.model.findings import Check
from kabi.model.registered import Registered, RegisteredFatbin
from kabi.model.wording import counted

# `missing-kernel` is described with the OpenMP launches, which report it too.
CODES: Codes = {}


def judge(request: Request, result: Check) -> None:
    """Asks of each registered name whether its fatbin has it, for every target."""
    wording = Wording()
    for binary, _ in request.launches:
        if binary.registered and binary.images:
            _Judge(request, result, binary, wording).judge(binary.registered)


class _Judge:
    def __init__(self, request: Request, result: Check, binary: Binary, wording: Wording) -> None:
        self._request = request
        self._result = result
        self._binary = binary
        self._wording = wording
        self._reported: set[str] = set()
        # By the targets that lack them.
        self._for_newer_gpus: dict[tuple[str, ...], list[str]] = defaultdict(list)

    def judge(self, registered: Registered) -> None:
        if registered.unread:
            self._caveat(f"were not compared with its images: {registered.unread}")
            return
        unfollowed = unlisted = 0
        for fatbin, images in _with_images(registered.fatbins, self._binary):
            if not images or any(image.kernels is None for image in images):
                # A name that the other images lack may be in the ones that cannot be listed.
                symbols = set(filter(self._is_wanted, fatbin.symbols))
                held = symbols & set().union(*map(_symbols_of, images))
                self._result.judged["registered kernel"] += len(held)
                unlisted += len(symbols - held)
            else:
                self._judge_fatbin(fatbin, images)
            has_kernels = any(image.kernels is None or _symbols_of(image) for image in images)
            # A constructor that seems to register nothing may do it in a way that was not understood.
            if has_kernels and not (fatbin.is_complete and fatbin.symbols):
                unfollowed += 1
        if unfollowed:
            self._caveat(
                f"could not all be found, for {counted(unfollowed, 'fatbin')}; one may be missing from an image"
            )
        if unlisted:
            self._caveat(f"include {unlisted} whose images kabi cannot list, so one may be missing from an image")
        for lacking, newer in self._for_newer_gpus.items():
            self._result.findings.append(for_newer_gpus(self._binary.path, newer, lacking))
        self._judge_left_out(registered.left_out)

    def _caveat(self, rest: str) -> None:
        self._result.caveats.append(f"the kernels that {self._binary.archive or self._binary.path} registers {rest}")

    def _is_wanted(self, symbol: str) -> bool:
        return self._request.wanted is None or symbol in self._request.wanted

    def _judge_fatbin(self, fatbin: RegisteredFatbin, images: list[Image]) -> None:
        by_target: dict[str, set[str]] = defaultdict(set)
        for image in images:
            by_target[target_name(image)] |= _symbols_of(image)
        symbols = set(filter(self._is_wanted, fatbin.symbols - {FILLER_KERNEL}))
        self._result.judged["registered kernel"] += len(symbols)
        if self._binary.problems:
            # A kernel that seems to be missing may be in an image that could not be read.
            return
        held = set().union(*by_target.values())
        spare = held - fatbin.symbols
        for symbol in sorted(symbols - held - self._reported):
            self._reported.add(symbol)
            self._result.findings.append(self._wording.in_no_image(self._binary.path, symbol, spare))
        # With --gpu, the rules of loading search the image that each GPU takes for holes.
        if not self._request.gpus:
            self._judge_holes(symbols & held, by_target, fatbin, images)

    def _judge_holes(
        self, symbols: set[str], by_target: dict[str, set[str]], fatbin: RegisteredFatbin, images: list[Image]
    ) -> None:
        """Reports the kernels that only some targets have."""
        partial = symbols - set.intersection(*by_target.values()) - self._reported
        if not partial:
            return
        unit = Unit(images)
        expected = {}
        for image in images:
            target = registry.target_of(image)
            expected[target_name(image)] = kernels_not_only_for_newer(unit, target) if target else partial
        spare = {target: present - fatbin.symbols for target, present in by_target.items()}
        # Where enable_if picks another overload for an old target, the kernel is still one for newer GPUs.
        wanted = set(map(instance_name, partial))
        replaced = {
            target: {qualified_name(other) for other in others if instance_name(other) not in wanted}
            for target, others in spare.items()
        }
        for symbol in sorted(partial):
            self._reported.add(symbol)
            lacking = [target for target, present in by_target.items() if symbol not in present]
            name = qualified_name(symbol)
            if faulty := [target for target in lacking if symbol in expected[target] or name in replaced[target]]:
                finding = self._wording.in_some_images(self._binary.path, symbol, lacking, spare[faulty[0]])
                self._result.findings.append(finding)
            else:
                self._for_newer_gpus[tuple(in_order(lacking))].append(symbol)

    def _judge_left_out(self, symbols: list[str]) -> None:
        if not symbols:
            return
        held = {symbol for image in self._binary.images for symbol in _symbols_of(image)}
        for symbol in filter(self._is_wanted, symbols):
            self._result.findings.append(self._wording.not_registered(self._binary.path, symbol, held - {symbol}))


def _symbols_of(image: Image) -> set[str]:
    return {kernel.symbol for kernel in image.kernels or ()} - {FILLER_KERNEL}


def _with_images(fatbins: list[RegisteredFatbin], binary: Binary) -> Iterator[tuple[RegisteredFatbin, list[Image]]]:
    """Each fatbin, and the images of its unit.

    After nvlink that is the object's own fatbin, which still has the kernels that the link rightly dropped.
    """
    units: dict[int, list[Image]] = defaultdict(list)
    for image in binary.images:
        units[image.unit].append(image)
    starts = sorted(fatbin.position for fatbin in fatbins if fatbin.position)
    unit_at = {}
    placed = sorted((image.position, image.unit) for image in binary.images if image.position)
    for index, start in enumerate(starts):
        first = bisect_left(placed, start, key=lambda pair: pair[0])
        if first == len(placed):
            break
        position, unit = placed[first]
        is_before_the_next = index + 1 == len(starts) or position < starts[index + 1]
        if position.section == start.section and is_before_the_next:
            unit_at[start] = unit
    for fatbin in fatbins:
        if fatbin.position is None and len(fatbins) == len(units) == 1:
            # An object that awaits its device link keeps its code apart from its wrapper.
            yield fatbin, binary.images
        elif fatbin.position in unit_at:
            yield fatbin, units[unit_at[fatbin.position]]
        else:
            yield fatbin, []
