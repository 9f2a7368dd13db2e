"""The Markdown that GitHub Actions shows on a run's page."""

from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

from kabi.model.errors import Problem
from kabi.model.findings import Check, Coverage, Diff, FileVerdict, Finding, Verdict
from kabi.render import changes, findings
from kabi.render.ci.markdown import code, prose, table
from kabi.render.ci.wording import kernel_title, message_of, problem_words
from kabi.render.names import shared_folder
from kabi.render.verdict_table import verdicts_by_path

Row = TypeVar("Row")

# GitHub drops a step's whole summary if it is larger.
MOST_BYTES = 1 << 20
_MOST_ROWS = 500
_KERNELS_NAMED = 3
_MARKS: dict[Verdict, str] = {
    "native": "✅",
    "jit": "✅",
    "selective": "⚠️",
    "unknown": "⚠️",
    "partial": "❌",
    "none": "❌",
}


def job_summary(result: Check | Diff, room: int) -> bytes | None:
    """The summary, with its tables cut to fit in so many bytes. None if it cannot fit at all."""
    most_rows = _MOST_ROWS
    while True:
        # The blank line at the start ends whatever the step has written before.
        text = "".join(f"\n{block}\n" for block in _blocks(result, most_rows)).encode()
        if len(text) <= room:
            return text
        if not most_rows:
            return None
        most_rows //= 2


def _blocks(result: Check | Diff, most_rows: int) -> Iterator[str]:
    if isinstance(result, Check):
        yield f"### kabi check: {findings.verdict_words(result)}"
        yield from _libraries(result.coverage, most_rows)
        yield from _findings([[each] for each in result.findings], most_rows, with_kernels=False)
    else:
        yield f"### kabi diff: {changes.verdict_words(result)}"
        yield from _findings(changes.alike_changes(result), most_rows, with_kernels=True)
    problems = sorted(result.problems, key=lambda problem: bool(problem.ignored))
    yield from _table(["Not judged", "Kind"], problems, _problem_row, most_rows)
    yield from _table(["Caveat"], result.caveats, lambda caveat: [prose(caveat)], most_rows)


def _table(header: list[str], rows: Sequence[Row], cells: Callable[[Row], list[str]], most_rows: int) -> Iterator[str]:
    if rows:
        yield table(header, map(cells, rows[:most_rows]))
    if len(rows) > most_rows:
        yield f"And {len(rows) - most_rows:,} more, none of them worse (`--json` lists them)."


def _libraries(coverage: list[Coverage], most_rows: int) -> Iterator[str]:
    """A row for each library, the worst first, and a column for each GPU."""
    libraries = verdicts_by_path(coverage)
    folder = shared_folder(list(libraries))
    gpus = [code(each.gpu) if each.gpu == each.arch else f"{code(each.gpu)} {code(each.arch)}" for each in coverage]
    columns = [{file.path: _verdict(file) for file in each.files} for each in coverage]

    def cells(path: str) -> list[str]:
        return [code(path.removeprefix(folder)), *(column.get(path, "-") for column in columns)]

    if folder:
        yield f"In {code(folder.removesuffix('!'))}:"
    yield from _table(["Library", *gpus], list(libraries), cells, most_rows)


def _verdict(file: FileVerdict) -> str:
    return f"{file.verdict}, accepted" if file.accepted else f"{_MARKS[file.verdict]} {file.verdict}"


def _findings(groups: list[list[Finding]], most_rows: int, *, with_kernels: bool) -> Iterator[str]:
    """A row for each group of findings that say the same. The messages of `diff` do not name their kernels."""
    folder = shared_folder([alike[0].path for alike in groups])

    def cells(alike: list[Finding]) -> list[str]:
        first = alike[0]
        message = prose(message_of(first))
        if any(each.message != first.message for each in alike):
            message = f"The first: {message}"
        kernels = [_kernels(alike)] if with_kernels else []
        return [first.severity, code(first.code), code(first.path.removeprefix(folder)), *kernels, message]

    last_columns = ["Kernels", "Change"] if with_kernels else ["Finding"]
    yield from _table(["Severity", "Code", "Library", *last_columns], groups, cells, most_rows)


def _kernels(alike: list[Finding]) -> str:
    names = [code(kernel_title(each)) for each in alike[:_KERNELS_NAMED] if each.kernel]
    if names and len(alike) > _KERNELS_NAMED:
        names.append(f"and {len(alike) - _KERNELS_NAMED:,} more")
    return ", ".join(names)


def _problem_row(problem: Problem) -> list[str]:
    return [prose(problem_words(problem)), problem.kind or "usage"]
