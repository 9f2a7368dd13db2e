"""Every check, in the order in which its findings are shown."""

from typing import Protocol

from kabi.checks.launching import acceptance, stubs
from kabi.checks.loading import coverage, features, runtime, symbols
from kabi.checks.request import Codes, Request
from kabi.checks.running import verdicts
from kabi.checks.sides import (
    call,
    captures,
    device_runtime,
    duplicates,
    host_sizes,
    launches,
    offload_entries,
    registered,
)
from kabi.model.findings import Check


class Checker(Protocol):
    """A module. `judge` does nothing if the request does not concern it."""

    CODES: Codes

    def judge(self, request: Request, result: Check) -> None: ...


CHECKS: tuple[Checker, ...] = (
    coverage,
    symbols,
    features,
    acceptance,
    stubs,
    registered,
    host_sizes,
    duplicates,
    call,
    device_runtime,
    launches,
    captures,
    offload_entries,
    runtime,
    verdicts,
)
