"""kabi shows what a GPU kernel expects at launch, and whether the launch matches.

The names in `__all__` are the public API. Every module below this one is private.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from kabi.api.check import check
    from kabi.api.diff import diff
    from kabi.api.explain import explain
    from kabi.api.extract import extract
    from kabi.api.grid import grid
    from kabi.api.inspect import inspect
    from kabi.api.selftest import selftest
    from kabi.api.size import size
    from kabi.api.trace import trace
    from kabi.api.upgrade import upgrade
    from kabi.model.binary import Binary, Entry, Hidden, Image, Inspection, Kernel, Param, Resources, RuntimeFunction
    from kabi.model.codec import to_json
    from kabi.model.errors import KabiError, Problem
    from kabi.model.findings import Check, Counts, Coverage, Diff, FileVerdict, Finding, JudgedRuntime, Limit
    from kabi.model.grid import Grid, LoopPlan, ThreadWork
    from kabi.model.launch import Arg, Contents, Launch
    from kabi.model.results import Case, Explanation, ExtractedFile, Extraction, Selftest, Topic, Trace, Upgrade
    from kabi.model.run import Cut, DataCall, Global, MemoryCall, Moved, Process
    from kabi.model.sizes import Size, SizeRow

__version__ = "0.1.0"
__all__ = [
    "Arg",
    "Binary",
    "Case",
    "Check",
    "Contents",
    "Counts",
    "Coverage",
    "Cut",
    "DataCall",
    "Diff",
    "Entry",
    "Explanation",
    "ExtractedFile",
    "Extraction",
    "FileVerdict",
    "Finding",
    "Global",
    "Grid",
    "Hidden",
    "Image",
    "Inspection",
    "JudgedRuntime",
    "KabiError",
    "Kernel",
    "Launch",
    "Limit",
    "LoopPlan",
    "MemoryCall",
    "Moved",
    "Param",
    "Problem",
    "Process",
    "Resources",
    "RuntimeFunction",
    "Selftest",
    "Size",
    "SizeRow",
    "ThreadWork",
    "Topic",
    "Trace",
    "Upgrade",
    "check",
    "diff",
    "explain",
    "extract",
    "grid",
    "inspect",
    "selftest",
    "size",
    "to_json",
    "trace",
    "upgrade",
]

_MODELS = ("errors", "codec", "launch", "run", "binary", "findings", "grid", "results", "sizes")


def __getattr__(name: str) -> object:
    """Imports a public name on first use, so that no command pays for the libraries of another."""
    if name in __all__:
        for model in _MODELS:
            module = import_module(f"kabi.model.{model}")
            if hasattr(module, name):
                return getattr(module, name)
        return getattr(import_module(f"kabi.api.{name}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
