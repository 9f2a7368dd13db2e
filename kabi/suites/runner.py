"""Runs planned cases in a child process, and judges them."""

from collections.abc import Sequence
from dataclasses import dataclass
from importlib import import_module
from typing import Any

from kabi.isolate import Crash, run_each
from kabi.model.results import Case

TIME_LIMIT = 30.0


@dataclass(frozen=True)
class Planned:
    """`function` is named as "module:name", so that only the child has to import llvmlite."""

    name: str
    function: str
    argument: Any
    expected: object


def run(suite: str, plans: Sequence[Planned], judge: str = "model") -> list[Case]:
    results = run_each(_call, [(plan.function, plan.argument) for plan in plans], TIME_LIMIT)
    cases = []
    for plan, result in zip(plans, results, strict=True):
        received = f"crashed: {result.reason}" if isinstance(result, Crash) else result
        status = "passed" if received == plan.expected else "failed"
        cases.append(Case(suite, plan.name, judge, status, plan.expected, received))  # type: ignore[arg-type]
    return cases


def _call(work: tuple[str, Any]) -> object:
    module, _, name = work[0].partition(":")
    return getattr(import_module(module), name)(work[1])
