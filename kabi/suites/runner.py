"""Runs planned cases in a child process, and judges them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from importlib import import_module
from typing import Any

from kabi.formats.elf import Elf
from kabi.formats.ir.module import Module
from kabi.isolate import Crash, Unrunnable, run_each
from kabi.model.errors import KabiError, Problem, error_of, located
from kabi.model.results import Case

TIME_LIMIT = 30.0


@dataclass(frozen=True)
class Judges:
    """The real libraries that the user named, by path."""

    runtimes: dict[str, Elf] = field(default_factory=dict)
    device_libs: dict[str, Module] = field(default_factory=dict)


@dataclass(frozen=True)
class Planned:
    """A case to run. `function` is named as "module:name", so that only the child has to import llvmlite."""

    name: str
    function: str
    argument: Any
    expected: object


@dataclass(frozen=True)
class _NotImported:
    problem: Problem


def refused(name: str, error: KabiError, expected: object) -> Planned:
    """A case that fails, because the pass refused a launch that it should convert."""
    return Planned(name, "builtins:str", f"the pass refused: {error}", expected)


def results(plans: Sequence[Planned], environment: Mapping[str, str] | None = None) -> list[object]:
    """What each plan's function returns in a child process, or how it crashed."""
    return _in_child([(plan.function, plan.argument) for plan in plans], environment)


def run(suite: str, plans: Sequence[Planned], judge: str = "model") -> list[Case]:
    pairs = zip(plans, results(plans), strict=True)
    return [verdict(suite, plan.name, judge, plan.expected, result) for plan, result in pairs]


def verdict(suite: str, name: str, judge: str, expected: object, result: object) -> Case:
    """A case that passes if the result is the expected one, and is skipped if its code could not be run."""
    if isinstance(result, Unrunnable):
        return Case(suite, name, judge, "skipped", expected, str(result))
    received = f"crashed: {result.reason}" if isinstance(result, Crash) else result
    return Case(suite, name, judge, "passed" if received == expected else "failed", expected, received)


def skipped_library(suite: str, path: str, reason: str) -> Case:
    """The one case of a library that could not be run at all."""
    return Case(suite, "the library", path, "skipped", None, reason)


def rehosted(suite: str, path: str, functions: Sequence[str]) -> str | Case:
    """The functions of a device library as IR for this processor, or a skipped case that says why not."""
    (result,) = _in_child([("kabi.jit.rehost:rehost", (path, functions))])
    if isinstance(result, str):
        return result
    reason = f"llvmlite crashed on it: {result.reason}" if isinstance(result, Crash) else str(result)
    return skipped_library(suite, path, reason)


def _in_child(work: list[tuple[str, Any]], environment: Mapping[str, str] | None = None) -> list[object]:
    answers: list[object] = list(run_each(_call, work, TIME_LIMIT, environment))
    for answer in answers:
        # A library that is missing says nothing about a case.
        if isinstance(answer, _NotImported):
            raise error_of(answer.problem)
    return answers


def _call(work: tuple[str, Any]) -> object:
    function, argument = work
    module, _, name = function.partition(":")
    try:
        with located():
            imported = import_module(module)
    except KabiError as error:
        return _NotImported(error.problem)
    try:
        return getattr(imported, name)(argument)
    except Unrunnable as reason:
        return reason
