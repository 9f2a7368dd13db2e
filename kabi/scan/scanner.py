"""Walks a path down to its images, and gives each to the caller's function where it was read."""

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Generic

from kabi.model.binary import Binary, Form
from kabi.model.errors import KabiError, Problem, collected, located
from kabi.model.limits import MAX_CONTAINER_DEPTH
from kabi.scan import members, progress, workers
from kabi.scan.binaries import is_binary, open_binary
from kabi.scan.debug import read_debug
from kabi.scan.members import Member
from kabi.scan.parts import LEFT_UNREAD, MOST_TOO_DEEP, TOO_DEEP, Opened, Part, count_too_deep
from kabi.scan.question import Passed, Question
from kabi.scan.reading import Digest, Digester, Reading, read_part
from kabi.scan.source import STANDARD_INPUT, open_bytes, release


@dataclass
class Scanned(Generic[Digest]):
    """A binary without its images. Its problems are complete once `digests` has been used up."""

    binary: Binary
    digests: Iterable[Digest] = ()


def is_scannable(data: memoryview) -> bool:
    return is_binary(data) or members.collection_kind(data) is not None


class Scanner(Generic[Digest]):
    def __init__(self, question: Question, digest: Digester[Digest], reports: bool = True) -> None:
        self.question, self._digest, self._progress = question, digest, progress.listener.get() if reports else None
        self.passed = Passed()

    def scan(self, path: str, otherwise: Callable[[memoryview], Binary] | None = None) -> Iterator[Scanned[Digest]]:
        """Raises, before the first result, if nothing can be read. `otherwise` reads a file that is no binary."""
        with located(path=path):
            if path != STANDARD_INPUT and os.path.isdir(path):
                return self._collection(
                    Binary(path, "directory", form=Form.COLLECTION), list(members.in_directory(path)), 0
                )
            data = open_bytes(path, is_scannable)
            if is_scannable(data):
                return self.scan_bytes(path, data)
            if otherwise is None:
                raise KabiError("this is no binary that kabi knows" if data else "the file is empty")
            binary = otherwise(data)
            self.question.narrow_launches(binary, self.passed)
            return iter([Scanned(binary)])

    def check_matched(self) -> None:
        self.question.check_matched(self.passed)

    def scan_bytes(self, path: str, data: memoryview, depth: int = 0) -> Iterator[Scanned[Digest]]:
        if kind := members.collection_kind(data):
            if depth >= MAX_CONTAINER_DEPTH:
                raise KabiError(TOO_DEEP)
            return self._collection(
                Binary(path, kind, form=Form.COLLECTION), list(members.in_collection(path, data)), depth + 1
            )
        opened = open_binary(path, data, self.question.deep)
        self.question.narrow_launches(opened.binary, self.passed)
        if self.question.host_debug and opened.parts and not opened.is_bare and not opened.binary.launches:
            # Debug information that cannot be read says no more than its absence would.
            with suppress(KabiError):
                opened.binary.debug = read_debug(data)
        digests = self._images(opened, data)
        return iter([Scanned(opened.binary, list(digests) if opened.is_bare else digests)])

    def _collection(self, whole: Binary, listed: list[Member], depth: int) -> Iterator[Scanned[Digest]]:
        total, done, is_empty, too_deep = sum(member.size for member in listed), 0, True, 0
        for member, results in zip(listed, self._members(depth, listed), strict=True):
            for scanned in results:
                is_empty, too_deep = False, too_deep + count_too_deep(scanned.binary.problems)
                scanned.binary.archive = whole.path if whole.kind == "archive" else scanned.binary.archive
                yield scanned
            done += member.size
            self._report(done, total)
            if depth > 1 and too_deep > MOST_TOO_DEEP:
                yield Scanned(Binary(whole.path, problems=[Problem(whole.path, None, LEFT_UNREAD)]))
                return
        if is_empty and depth <= 1:
            yield Scanned(whole)

    def _members(self, depth: int, listed: list[Member]) -> Iterator[Iterable[Scanned[Digest]]]:
        total = sum(member.size for member in listed)
        # A member that is most of the work is better split by image than given to one worker.
        giant = next((index for index, member in enumerate(listed) if 4 * member.size > 3 * total), len(listed))
        for group in (listed[:giant], listed[giant : giant + 1], listed[giant + 1 :]):
            if len(group) == 1:
                yield self._member(depth, group[0])
                continue
            for results, passed in workers.ordered_map(
                partial(self._whole_member, depth), group, [m.size for m in group]
            ):
                self.passed.update(passed)
                yield results

    def _member(self, depth: int, member: Member) -> Iterator[Scanned[Digest]]:
        damaged = Binary(member.path)
        with collected(damaged.problems, path=member.path):
            data = member.load()
            return iter(()) if data is None else self.scan_bytes(member.path, data, depth)
        return iter([Scanned(damaged)])

    def _whole_member(self, depth: int, member: Member) -> tuple[list[Scanned[Digest]], Passed]:
        scanner = Scanner(self.question, self._digest, reports=False)
        return [Scanned(each.binary, list(each.digests)) for each in scanner._member(depth, member)], scanner.passed

    def _report(self, done: int, total: int) -> None:
        if self._progress:
            self._progress(done, total)

    def _images(self, opened: Opened, data: memoryview) -> Iterator[Digest]:
        def read(part: Part) -> Reading[Digest]:
            reading: Reading[Digest] = Reading()
            read_part(part, opened.binary.path, self.question, self._digest, reading)
            release(data)
            return reading

        parts = opened.parts
        # Under --targets, most parts are answered by their headers.
        effort = [0 if self.question.targets_only and part.is_described else part.size for part in parts]
        readings = workers.ordered_map(read, parts, effort, [part.unit for part in parts])
        done, total = 0, sum(part.size for part in parts)
        for part, reading in zip(parts, readings, strict=True):
            if opened.is_bare and reading.failure:
                raise KabiError(reading.failure.message, reading.failure.where)
            opened.binary.problems += reading.problems
            self.passed.update(reading.passed)
            yield from reading.digests
            done += part.size
            self._report(done, total)
