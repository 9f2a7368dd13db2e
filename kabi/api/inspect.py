"""`inspect`: what is in here, and which argument sits where?"""

import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Generic

from kabi.model.binary import Binary, Form, Image, Inspection
from kabi.model.errors import KabiError, Problem, located
from kabi.scan.question import Question
from kabi.scan.reading import Digest
from kabi.scan.scanner import Scanned, Scanner, is_scannable
from kabi.scan.selection import KernelPattern

StrPath = str | os.PathLike[str]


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
    archs = [name for names in ([arch] if isinstance(arch, str) else arch or ()) for name in names.split(",")]
    return Question(None if kernel is None else KernelPattern(kernel), archs, targets, deep)


def inspect_all(paths: Sequence[str], question: Question) -> Inspection:
    def keep(image: Image, _: memoryview | None) -> Image:
        return image

    stream = Stream(paths, Scanner(question, keep))
    return Inspection([replace(each.binary, images=list(each.digests)) for each in stream], stream.error)


def is_binary_input(data: memoryview) -> bool:
    """Whether the bytes are a binary or hold binaries. Anything else could only be an args file."""
    return is_scannable(data)


def inspect_bytes(path: str, data: memoryview, question: Question) -> list[Binary]:
    """The binaries in bytes that have already been read from `path`."""
    scanner = Scanner(question, lambda image, _: image)
    return [replace(each.binary, images=list(each.digests)) for each in scanner.scan_bytes(path, data)]


class Stream(Generic[Digest]):
    """The binaries of several paths, one at a time, so that a large result need never be held whole."""

    def __init__(self, paths: Sequence[str], scanner: Scanner[Digest]) -> None:
        self._paths, self._scanner = paths, scanner
        self.error: Problem | None = None

    def __iter__(self) -> Iterator[Scanned[Digest]]:
        if not self._scanner.question.narrows:
            return self._everything()
        found = [Scanned(each.binary, list(each.digests)) for each in self._everything()]
        # Where part of the input was unreadable, the kernel or target may be in that part.
        if not any(each.binary.problems for each in found):
            with located(path=self._paths[0] if len(self._paths) == 1 else None):
                self._scanner.check_matched()
        keeps_launches = bool(self._scanner.question.kernel)
        return (e for e in found if e.digests or e.binary.problems or (keeps_launches and e.binary.launches))

    def _everything(self) -> Iterator[Scanned[Digest]]:
        for path in self._paths:
            try:
                found = self._scanner.scan(path, partial(_args_file, path))
            except KabiError as error:
                if len(self._paths) == 1:
                    raise
                self.error = self.error or error.problem
                found = iter([Scanned(Binary(path, problems=[error.problem]))])
            yield from found


def _args_file(path: str, data: memoryview) -> Binary:
    from kabi.argsfile import reader

    file = reader.read(data)
    problems = [replace(problem, path=path) for problem in file.problems]
    return Binary(path, "args file", launches=file.launches, problems=problems, form=Form.ARGS_FILE)
