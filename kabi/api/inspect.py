"""`inspect`: what is in here, and which argument sits where?"""

import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Generic

from kabi.model.binary import Binary, Image, Inspection
from kabi.model.errors import Problem
from kabi.scan import results
from kabi.scan.events import Digest
from kabi.scan.question import Question
from kabi.scan.reading import Digester
from kabi.scan.results import Scan, Scanned, input_at, input_of
from kabi.scan.selection import KernelPattern

StrPath = str | os.PathLike[str]
is_binary_input = results.is_binary_input


def inspect(
    path: StrPath,
    *more: StrPath,
    kernel: str | None = None,
    arch: str | Iterable[str] | None = None,
    targets: bool = False,
    deep: bool = False,
) -> Inspection:
    """Reads the device images, kernels and launches of each path.

    `kernel` is a substring or glob of a symbol or name; `arch` is one or more targets. `targets` lists images
    without reading their kernels, and `deep` also searches data sections.
    Raises `KabiError` if nothing can be read or nothing matches. Lesser damage is in each file's `problems`.
    """
    return inspect_all([os.fspath(each) for each in (path, *more)], question(kernel, arch, targets, deep))


def question(kernel: str | None, arch: str | Iterable[str] | None, targets: bool, deep: bool) -> Question:
    """The question that `inspect`'s options ask."""
    lists = [arch] if isinstance(arch, str) else arch or ()
    archs = [name for names in lists for name in names.split(",")]
    return Question(None if kernel is None else KernelPattern(kernel), archs, targets, deep)


def inspect_all(paths: Sequence[str], question: Question) -> Inspection:
    stream = Stream(paths, question, _keep)
    return Inspection(_with_images(stream), stream.error())


def inspect_bytes(path: str, data: memoryview, question: Question) -> list[Binary]:
    """The binaries in bytes that have already been read from `path`."""
    return _with_images(Scan([input_of(path, data)], question, _keep))


def _keep(image: Image, _: memoryview | None) -> Image:
    return image


def _with_images(found: Iterable[Scanned[Image]]) -> list[Binary]:
    return [replace(binary, images=list(images)) for binary, images in found]


class Stream(Generic[Digest]):
    """The binaries that answer a question, one at a time, each with what `digest` made of its images."""

    def __init__(self, paths: Sequence[str], question: Question, digest: Digester[Digest]) -> None:
        self._question = question
        self._scan = Scan([input_at(path) for path in paths], question, digest)
        # Those of the binaries that have been given so far.
        self.problems: list[Problem] = []

    def error(self) -> Problem | None:
        """Why one of several inputs could not be read at all."""
        return self._scan.error

    def __iter__(self) -> Iterator[Scanned[Digest]]:
        for scanned in self._matching() if self._question.narrows else self._scan:
            yield scanned
            self.problems += scanned.binary.problems

    def _matching(self) -> list[Scanned[Digest]]:
        found = [Scanned(binary, list(digests)) for binary, digests in self._scan]
        # Where part of the input was unreadable, the kernel or target may be in that part.
        if not any(scanned.binary.problems for scanned in found):
            self._scan.check_matched()
        return [scanned for scanned in found if self._has_anything(scanned)]

    def _has_anything(self, scanned: Scanned[Digest]) -> bool:
        has_launches = self._question.kernel and scanned.binary.launches
        return bool(scanned.digests or scanned.binary.problems or has_launches)
