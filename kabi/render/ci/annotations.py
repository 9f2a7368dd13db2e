"""Findings and problems as the workflow commands that GitHub Actions shows as annotations."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from kabi.model.errors import Problem
from kabi.model.findings import Check, Diff, Finding
from kabi.model.wording import counted, printable
from kabi.render.ci.places import file_and_members, in_repository, source_line
from kabi.render.ci.wording import problem_words, sentence
from kabi.render.findings import tally
from kabi.render.turns import in_turns

_LEVELS = {"error": "error", "warning": "warning", "note": "notice"}
# GitHub shows this many of each level for a step, and drops the others without a word.
_MOST_OF_A_LEVEL = 10


class _Item(NamedTuple):
    """What could become an annotation. `kind` is a finding's code, or a problem's kind."""

    kind: str
    about: Finding | Problem


def annotations(result: Check | Diff) -> Iterator[str]:
    """One line for each annotation. Where a level has too many, its last one counts the rest."""
    # The targets that a library gained share one message.
    findings = {(each.severity, each.path, each.kernel, each.message): each for each in result.findings}.values()
    for severity, level in _LEVELS.items():
        items = [_Item(each.code, each) for each in findings if each.severity == severity]
        items += [_Item(each.kind or "usage", each) for each in result.problems if _severity(each) == severity]
        if len(items) <= _MOST_OF_A_LEVEL:
            yield from (_annotation(level, item) for item in items)
            continue
        items = _most_varied_first(items)
        yield from (_annotation(level, item) for item in items[: _MOST_OF_A_LEVEL - 1])
        yield _command(level, {"title": "kabi"}, _tally(items[_MOST_OF_A_LEVEL - 1 :], severity))


def _severity(problem: Problem) -> str:
    return "note" if problem.ignored else "error"


def _most_varied_first(items: Sequence[_Item]) -> list[_Item]:
    return [items[index] for index in in_turns((kind, about.path) for kind, about in items)]


def _tally(items: Sequence[_Item], severity: str) -> str:
    kinds = tally(Counter(item.kind for item in items))
    return f"and {counted(len(items), f'more {severity}')}: {kinds}. See the job's summary, or run with --json."


def _annotation(level: str, item: _Item) -> str:
    about = item.about
    properties = {}
    if isinstance(about, Finding) and (source := source_line(about)):
        properties = {"file": in_repository(source.file).as_posix(), "line": str(source.line)}
    elif about.path:
        properties = {"file": in_repository(file_and_members(about.path)[0]).as_posix()}
    text = sentence(about) if isinstance(about, Finding) else problem_words(about)
    return _command(level, {**properties, "title": f"kabi {item.kind}"}, text)


def _command(level: str, properties: dict[str, str], text: str) -> str:
    pairs = ",".join(f"{name}={_property(value)}" for name, value in properties.items())
    return f"::{level} {pairs}::{_data(text)}"


def _data(text: str) -> str:
    return printable(text).replace("%", "%25")


def _property(text: str) -> str:
    return _data(text).replace(":", "%3A").replace(",", "%2C")
