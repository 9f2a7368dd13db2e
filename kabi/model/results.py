"""What the commands other than `inspect` return."""

from dataclasses import dataclass, field
from typing import Literal

from kabi.model.codec import OPTIONAL, PRIVATE
from kabi.model.errors import Problem
from kabi.model.findings import Finding
from kabi.model.launch import Launch
from kabi.model.run import Cut, DataCall, MemoryCall, Moved, Process, Run, Tally


@dataclass(slots=True, frozen=True)
class ExtractedFile:
    """One device image that was written, and the place that it came from."""

    path: str
    source: str
    format: str
    arch: str | None


@dataclass(slots=True)
class Extraction:
    """The result of `extract`."""

    files: list[ExtractedFile]
    problems: list[Problem]
    notes: list[str]


@dataclass(slots=True, frozen=True)
class Case:
    """One run of JIT-compiled code. It passes when `expected` equals `received`."""

    suite: str
    name: str
    judge: str
    status: Literal["passed", "failed", "skipped"]
    expected: object
    received: object


@dataclass(slots=True)
class Selftest:
    """The result of `selftest`."""

    cases: list[Case]

    @property
    def failed(self) -> list[Case]:
        """The cases that received something other than they expected."""
        return [case for case in self.cases if case.status == "failed"]


@dataclass(slots=True)
class Upgrade:
    """The result of `upgrade` on a file. A launch that was refused is unchanged, and named in `problems`."""

    launches: list[Launch]
    problems: list[Problem]
    notes: list[str]
    cases: list[Case] | None = field(default=None, metadata=OPTIONAL)
    # The rest of a trace, unchanged, so that the result is a trace too.
    data_calls: list[DataCall] | None = field(default=None, metadata=OPTIONAL, kw_only=True, repr=False)
    moved: Moved | None = field(default=None, metadata=OPTIONAL, kw_only=True, repr=False)
    memory_calls: list[MemoryCall] | None = field(default=None, metadata=OPTIONAL, kw_only=True, repr=False)
    processes: list[Process] | None = field(default=None, metadata=OPTIONAL, kw_only=True, repr=False)
    cut: Cut | None = field(default=None, metadata=OPTIONAL, kw_only=True, repr=False)
    caveats: list[str] | None = field(default=None, metadata=OPTIONAL, kw_only=True, repr=False)
    # The launches as they were read, and the converted file in its own spelling and encoding.
    originals: list[Launch] = field(default_factory=list, metadata=PRIVATE, repr=False)
    text: str = field(default="", metadata=PRIVATE, repr=False)
    encoding: str = field(default="utf-8", metadata=PRIVATE, repr=False)
    # Whether `text` can take the place of the file that was read, which is not so for a program.
    editable: bool = field(default=False, metadata=PRIVATE, repr=False)


@dataclass(slots=True)
class Trace(Run):
    """The result of `trace`. `counts` has every launch by kernel, kept or not; `status` is negative for a signal."""

    counts: dict[str | None, int] = field(metadata=PRIVATE)
    status: int = field(metadata=PRIVATE)
    missed_a_library: bool = field(default=False, metadata=PRIVATE, kw_only=True, repr=False)
    tallies: dict[int, Tally] = field(default_factory=dict, metadata=PRIVATE, kw_only=True, repr=False)
    # What `check --args` will say of the run, and what it cannot judge.
    findings: list[Finding] = field(default_factory=list, metadata=PRIVATE, kw_only=True)
    unjudged: list[str] = field(default_factory=list, metadata=PRIVATE, kw_only=True)


@dataclass(slots=True, frozen=True)
class Table:
    """Rows of text under a header."""

    header: tuple[str, ...]
    rows: tuple[tuple[str, ...], ...]


@dataclass(slots=True, frozen=True)
class Topic:
    """One answer of `explain`. `text` is the title and the blocks as plain text."""

    topic: str
    text: str
    title: str = field(default="", metadata=PRIVATE, repr=False)
    blocks: tuple[str | Table, ...] = field(default=(), metadata=PRIVATE, repr=False)


@dataclass(slots=True)
class Explanation:
    """The result of `explain`."""

    topics: list[Topic]
