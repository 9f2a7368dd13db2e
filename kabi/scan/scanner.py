"""Walks a path down to its images, and gives each to the caller's function where it was read."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from typing import Generic, TypeVar

from kabi import images
from kabi.images.kernels import bare_names, readable_name
from kabi.model.binary import Binary, Image
from kabi.model.errors import KabiError, Problem, collected, located
from kabi.scan import members, workers
from kabi.scan.binaries import is_binary, open_binary
from kabi.scan.debug import read_debug
from kabi.scan.members import Member
from kabi.scan.parts import MAX_DEPTH, TOO_DEEP, Opened, Part, Reference
from kabi.scan.selection import KernelPattern, arch_matches, no_such_arch
from kabi.scan.source import STANDARD_INPUT, open_bytes, release

Digest = TypeVar("Digest")
# Takes the bytes done, and the bytes in all, of the file or collection that is being read.
Progress = Callable[[int, int], None]


@dataclass(frozen=True)
class Question:
    kernel: KernelPattern | None = None
    archs: Sequence[str] = ()
    targets_only: bool = False
    deep: bool = False
    # Whether to read the DWARF of images, and of the host files that hold them.
    image_debug: bool = False
    host_debug: bool = False

    @property
    def narrows(self) -> bool:
        return bool(self.kernel or self.archs)

    def wants(self, arch: str | None) -> bool:
        return not self.archs or any(arch_matches(wanted, arch) for wanted in self.archs)


@dataclass
class Passed:
    """What the question left out, kept in case nothing matches."""

    archs: set[str | None] = field(default_factory=set)
    names: set[str] = field(default_factory=set)
    matched_arch: bool = False
    matched_kernel: bool = False

    def update(self, other: "Passed") -> None:
        self.archs |= other.archs
        self.names |= other.names
        self.matched_arch |= other.matched_arch
        self.matched_kernel |= other.matched_kernel


@dataclass
class Scanned(Generic[Digest]):
    """A binary without its images. Its problems are complete once `digests` has been used up."""

    binary: Binary
    digests: Iterable[Digest] = ()


def is_scannable(data: memoryview) -> bool:
    return is_binary(data) or members.collection_kind(data) is not None


class Scanner(Generic[Digest]):
    """`digest` gets an image, and its bytes if they were read. It may run in a worker, so its result is small."""

    def __init__(
        self, question: Question, digest: Callable[[Image, memoryview | None], Digest], progress: Progress | None = None
    ) -> None:
        self.question, self._digest, self._progress = question, digest, progress
        self.passed = Passed()
        # Whether the image that this process read last was damaged past reading.
        self._unreadable = False

    def scan(self, path: str, otherwise: Callable[[memoryview], Binary] | None = None) -> Iterator[Scanned[Digest]]:
        """Raises, before the first result, if nothing can be read. `otherwise` reads a file that is no binary."""
        with located(path=path):
            if path != STANDARD_INPUT and os.path.isdir(path):
                return self._collection(Binary(path, "directory"), list(members.in_directory(path)), 0)
            data = open_bytes(path)
            if is_scannable(data):
                return self.scan_bytes(path, data)
            if otherwise is None:
                raise KabiError("this is no binary that kabi knows" if data else "the file is empty")
            return iter([Scanned(self._with_matching_launches(otherwise(data)))])

    def check_matched(self) -> None:
        if self.question.archs and not self.passed.matched_arch:
            raise no_such_arch(self.question.archs, self.passed.archs)
        if self.question.kernel and not self.passed.matched_kernel:
            raise self.question.kernel.no_match(self.passed.names)

    def scan_bytes(self, path: str, data: memoryview, depth: int = 0) -> Iterator[Scanned[Digest]]:
        if kind := members.collection_kind(data):
            if depth >= MAX_DEPTH:
                raise KabiError(TOO_DEEP)
            return self._collection(Binary(path, kind), list(members.in_collection(path, data)), depth + 1)
        opened = open_binary(path, data, self.question.deep)
        self._with_matching_launches(opened.binary)
        if self.question.host_debug and opened.parts and not opened.is_bare and not opened.binary.launches:
            # Debug information that cannot be read says no more than its absence would.
            with suppress(KabiError):
                opened.binary.debug = read_debug(data)
        digests: Iterable[Digest] = self._images(opened, data)
        if opened.is_bare:
            earlier, digests = len(opened.binary.problems), list(digests)
            if self._unreadable:
                first = opened.binary.problems[earlier]
                raise KabiError(first.message, first.where)
        return iter([Scanned(opened.binary, digests)])

    def _with_matching_launches(self, binary: Binary) -> Binary:
        if pattern := self.question.kernel:
            names = {launch.kernel: readable_name(launch.kernel) for launch in binary.launches if launch.kernel}
            kept = {symbol for symbol, name in names.items() if pattern.matches(symbol, name)}
            binary.launches = [launch for launch in binary.launches if launch.kernel in kept]
            self.passed.update(Passed(names={bare_names(n)[-1] for n in names.values()}, matched_kernel=bool(kept)))
        return binary

    def _collection(self, whole: Binary, listed: list[Member], depth: int) -> Iterator[Scanned[Digest]]:
        total, done, is_empty = sum(member.size for member in listed), 0, True
        # A member that is most of the work is better split by image than given to one worker.
        giant = next((index for index, member in enumerate(listed) if 4 * member.size > 3 * total), len(listed))
        for group in (listed[:giant], listed[giant : giant + 1], listed[giant + 1 :]):
            if len(group) == 1:
                outcomes: Iterable[tuple[Iterable[Scanned[Digest]], Passed]] = [
                    (self._member(depth, group[0]), Passed())
                ]
            else:
                outcomes = workers.ordered_map(partial(self._whole_member, depth), group, [m.size for m in group])
            for member, (results, passed) in zip(group, outcomes, strict=True):
                self.passed.update(passed)
                for scanned in results:
                    is_empty = False
                    scanned.binary.archive = whole.path if whole.kind == "archive" else scanned.binary.archive
                    yield scanned
                done += member.size
                self._report(done, total)
        if is_empty and depth <= 1:
            yield Scanned(whole)

    def _member(self, depth: int, member: Member) -> Iterator[Scanned[Digest]]:
        damaged = Binary(member.path)
        with collected(damaged.problems, path=member.path):
            data = member.load()
            return iter(()) if data is None else self.scan_bytes(member.path, data, depth)
        return iter([Scanned(damaged)])

    def _whole_member(self, depth: int, member: Member) -> tuple[list[Scanned[Digest]], Passed]:
        scanner = Scanner(self.question, self._digest)
        return [Scanned(each.binary, list(each.digests)) for each in scanner._member(depth, member)], scanner.passed

    def _report(self, done: int, total: int) -> None:
        if self._progress:
            self._progress(done, total)

    def _images(self, opened: Opened, data: memoryview) -> Iterator[Digest]:
        def read(part: Part) -> tuple[list[Digest], list[Problem], Passed]:
            outcome = list[Digest](), list[Problem](), Passed()
            self._read_part(part, opened, *outcome)
            release(data)
            return outcome

        sizes = [part.size for part in opened.parts]
        # Under --targets, most parts are answered by their headers.
        effort = [0 if self.question.targets_only and part.is_described else part.size for part in opened.parts]
        done, total = 0, sum(sizes)
        for size, (digests, problems, passed) in zip(
            sizes, workers.ordered_map(read, opened.parts, effort, [part.unit for part in opened.parts]), strict=True
        ):
            opened.binary.problems += problems
            self.passed.update(passed)
            yield from digests
            done += size
            self._report(done, total)

    def _read_part(
        self, part: Part, opened: Opened, digests: list[Digest], problems: list[Problem], passed: Passed
    ) -> None:
        with collected(problems, part.where, opened.binary.path):
            for item in part.open():
                if isinstance(item, Part):
                    self._read_part(item, opened, digests, problems, passed)
                    continue
                inner: list[Problem] = []
                data = self._read_image(item, inner)
                self._unreadable = data is None and bool(inner)
                problems += [KabiError(p.message, p.where).at(item.image.where, opened.binary.path) for p in inner]
                if self._keep(item.image, passed, is_damaged=bool(inner)):
                    digests.append(self._digest(item.image, data))

    def _read_image(self, reference: Reference, problems: list[Problem]) -> memoryview | None:
        image, question = reference.image, self.question
        names_only = question.targets_only and not question.kernel
        if image.format == "lto-ir" or (image.arch and (names_only or not question.wants(image.arch))):
            return None
        with collected(problems):
            data = reference.load()
            images.read(data, image, problems)
            if question.image_debug and image.format in ("cubin", "amdgpu-elf"):
                with suppress(KabiError):
                    image.debug = read_debug(data)
            return data
        return None

    def _keep(self, image: Image, passed: Passed, is_damaged: bool) -> bool:
        passed.archs.add(image.arch)
        if not self.question.wants(image.arch):
            return False
        passed.matched_arch = True
        if pattern := self.question.kernel:
            passed.names.update(bare_names(kernel.name)[-1] for kernel in image.kernels or ())
            image.kernels = image.kernels and [k for k in image.kernels if pattern.matches(k.symbol, k.name)]
            passed.matched_kernel |= bool(image.kernels)
            if not image.kernels and not is_damaged:
                return False
        if self.question.targets_only:
            image.kernels = None
        return True
