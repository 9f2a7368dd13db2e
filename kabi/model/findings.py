"""What `check` and `diff` say."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Literal, get_args

from kabi.model.codec import OPTIONAL, PRIVATE, written_as
from kabi.model.errors import Problem
from kabi.model.terms import LimitKind, Severity

Verdict = Literal["native", "jit", "selective", "unknown", "partial", "none"]
# Best first.
VERDICTS: tuple[Verdict, ...] = get_args(Verdict)
AcceptedBy = Literal["ignore", "baseline"]
LaunchOutcome = Literal["accepted", "needs-opt-in", "unknown", "unsafe", "refused"]
# Best first.
LAUNCH_OUTCOMES: tuple[LaunchOutcome, ...] = get_args(LaunchOutcome)


@dataclass(slots=True, frozen=True)
class Limit:
    """The limit that a launch passes. For `registers` the figures are threads a block; for `shared`, dynamic bytes."""

    what: LimitKind
    asked: int | tuple[int, int, int]
    allowed: int | tuple[int, int, int]


@dataclass(slots=True, frozen=True)
class Finding:
    """One verdict. The message says what will happen, and what to do."""

    code: str
    severity: Severity
    message: str
    path: str
    kernel: str | None = field(default=None, metadata=OPTIONAL)
    arch: str | None = field(default=None, metadata=OPTIONAL)
    # The values in the order in which the launch passes them, and in which the kernel takes them.
    sent: tuple[str, ...] | None = field(default=None, metadata=OPTIONAL)
    expected: tuple[str, ...] | None = field(default=None, metadata=OPTIONAL)
    cause: str | None = field(default=None, metadata=OPTIONAL)
    # Every symbol that it is about, where that can be thousands.
    kernels: tuple[str, ...] = field(default=(), metadata=PRIVATE, repr=False)
    limit: Limit | None = field(default=None, metadata=OPTIONAL)
    # Where its OpenMP construct is, as `file:line` if that is known, and the variable concerned.
    source: str | None = field(default=None, metadata=PRIVATE, repr=False, compare=False)
    variable: str | None = field(default=None, metadata=PRIVATE, repr=False, compare=False)
    # Of a note that the user accepted: by what means, the severity that it had, and why.
    accepted_by: AcceptedBy | None = field(default=None, metadata=OPTIONAL, compare=False)
    was: Severity | None = field(default=None, metadata=OPTIONAL, compare=False)
    reason: str | None = field(default=None, metadata=OPTIONAL, compare=False)
    # Where its `kernels` stand among its library's digests: each range's start, and the place after its end.
    covers: tuple[tuple[int, int], ...] | None = field(default=None, metadata=OPTIONAL, repr=False, compare=False)

    def accepted(self, by: AcceptedBy, reason: str | None) -> "Finding":
        """The finding as a note."""
        return replace(self, severity="note", accepted_by=by, was=self.severity, reason=reason)


@dataclass(slots=True, frozen=True)
class KernelDigests:
    """Every kernel of a library, as eight characters each. By these a baseline tells which kernels loaded."""

    path: str
    digests: str


@dataclass(slots=True, frozen=True)
class JudgedRuntime:
    """The libomptarget that the binary at `path` was held to. Without a `library`, only its release's rules were."""

    path: str
    needed: str | None
    library: str | None
    soname: str | None
    release: int


@dataclass(slots=True, frozen=True)
class Followed:
    """A library with kernels that was judged because the loader would bring it in."""

    path: str
    needed_by: str


@dataclass(slots=True, frozen=True)
class FileVerdict:
    """Whether one library's kernels load on a GPU."""

    path: str
    verdict: Verdict
    # True once `ignore` or the baseline has accepted all that causes the verdict.
    accepted: bool | None = field(default=None, metadata=OPTIONAL, repr=False, compare=False)


@dataclass(slots=True, frozen=True)
class Coverage:
    """The verdict for one GPU: `gpu` as it was typed, and `arch` as it was resolved."""

    gpu: str
    arch: str
    verdict: Verdict
    files: list[FileVerdict]
    accepted: bool | None = field(default=None, metadata=OPTIONAL, repr=False, compare=False)


@dataclass(slots=True, frozen=True)
class LaunchVerdict:
    """How many kernels have each outcome on one GPU, with the GPU as it was typed and the launch in words."""

    gpu: str
    launch: str
    kernels: Counter[LaunchOutcome]


@dataclass(slots=True, frozen=True)
class Counts:
    """What a check looked at. A static library is one file, and a kernel counts once in each file."""

    files: int = 0
    images: int = 0
    kernels: int = 0
    launches: int = 0


@dataclass(slots=True)
class Check:
    """The result of `check`. A problem is a question without an answer; a caveat is what cannot be seen."""

    findings: list[Finding] = field(default_factory=list)
    coverage: list[Coverage] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    caveats: list[str] = field(default_factory=list)
    runtimes: list[JudgedRuntime] = field(default_factory=list)
    error: Problem | None = field(default=None, metadata=OPTIONAL)
    # How many things of each kind were compared.
    judged: Counter[str] = field(default_factory=Counter, metadata=PRIVATE, repr=False)
    counts: Counts = field(default=Counts(), metadata=written_as("judged"))
    launch_verdicts: list[LaunchVerdict] = field(default_factory=list, metadata=PRIVATE, repr=False)
    followed: list[Followed] | None = field(default=None, metadata=OPTIONAL)
    # The files that were used.
    config: str | None = field(default=None, metadata=OPTIONAL)
    baseline: str | None = field(default=None, metadata=OPTIONAL)
    strict: bool = field(default=False, metadata=PRIVATE, repr=False)
    # The drivers that the configuration supplied, which nothing else on the screen shows.
    configured_drivers: list[str] = field(default_factory=list, metadata=PRIVATE, repr=False)
    kernel_digests: list[KernelDigests] | None = field(default=None, metadata=OPTIONAL, repr=False)

    @property
    def is_complete(self) -> bool:
        """Whether there is no problem, other than those that `ignore` accepted."""
        return all(problem.ignored for problem in self.problems)

    def fails(self, strict: bool | None = None) -> bool:
        """Whether there is an error or, if `strict`, a warning. By default, the configuration decides that."""
        return _fail(self.findings, strict=self.strict if strict is None else strict)


@dataclass(slots=True)
class Diff:
    """The result of `diff`, with one finding for each kernel or target."""

    findings: list[Finding] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    caveats: list[str] = field(default_factory=list)
    compared: int = field(default=0, metadata=PRIVATE, repr=False)
    config: str | None = field(default=None, metadata=OPTIONAL)
    strict: bool = field(default=False, metadata=PRIVATE, repr=False)

    @property
    def breaks(self) -> bool:
        """Whether a caller of the old release may fail on the new one."""
        return self.fails(strict=False)

    @property
    def is_complete(self) -> bool:
        """Whether there is no problem, other than those that `ignore` accepted."""
        return all(problem.ignored for problem in self.problems)

    def fails(self, strict: bool | None = None) -> bool:
        """Whether there is an error or, if `strict`, a warning. By default, the configuration decides that."""
        return _fail(self.findings, strict=self.strict if strict is None else strict)


def _fail(findings: list[Finding], *, strict: bool) -> bool:
    failing = ("error", "warning") if strict else ("error",)
    return any(finding.severity in failing for finding in findings)


def by_severity(findings: Iterable[Finding]) -> list[Finding]:
    """The distinct findings, gravest first, and otherwise in their order."""
    severities = get_args(Severity)
    distinct = dict.fromkeys(findings)
    return sorted(distinct, key=lambda each: (severities.index(each.severity), severities.index(each.was or "note")))
