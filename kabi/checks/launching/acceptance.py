"""Whether each GPU accepts a launch of each kernel."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from kabi.abi.vendors import registry
from kabi.abi.vendors.limits import Limits
from kabi.abi.vendors.vendor import Target
from kabi.checks.launching.excess import Doubt, Effect, Excess, Trial, parameter_excess
from kabi.checks.loading.picked import Picked, picked_on
from kabi.checks.loading.symbols import is_refused
from kabi.checks.request import Codes, Request
from kabi.images.names import short_name
from kabi.model.binary import FILLER_KERNEL, Kernel
from kabi.model.errors import Problem
from kabi.model.findings import LAUNCH_OUTCOMES, Check, Finding, LaunchOutcome, LaunchVerdict
from kabi.model.results import Table
from kabi.model.shape import Shape
from kabi.model.terms import LimitKind
from kabi.model.wording import counted, listed

_RULES: dict[LimitKind, str] = {
    "threads": "The block is larger than the GPU or the kernel's launch bounds allow.",
    "registers": "The block's threads together need more registers than a block can have.",
    "shared": "Static and dynamic shared memory together are more than the GPU gives a block.",
    "required-block": "The kernel was compiled for one shape of block, and an extent differs.",
    "cluster": "The grid is no whole number of the kernel's clusters.",
    "grid": "An extent of the grid is too large.",
    "parameters": "The parameters take more room than the image may use. This is judged without a launch too.",
}
_OUTCOMES: dict[Effect, LaunchOutcome] = {
    Effect.REFUSED: "refused",
    Effect.UNCHECKED: "unsafe",
    Effect.NEEDS_OPT_IN: "needs-opt-in",
}
_CONSEQUENCES = {
    Effect.REFUSED: "will not launch",
    Effect.UNCHECKED: "may launch and give wrong results",
    Effect.NEEDS_OPT_IN: "will not launch unless the host opts in",
}


def _quoted(errors: Iterable[str]) -> str:
    return listed((f'"{error}"' for error in errors), "or")


def _described(what: LimitKind) -> str:
    """A limit's rule, and each vendor's errors for it."""
    vendors = [vendor for vendor in registry.VENDORS if what in vendor.refusals]
    return " ".join([_RULES[what], *(f"{vendor.name}: {_quoted(vendor.refusals[what])}." for vendor in vendors)])


CODES: Codes = {
    "launch-refused": (
        "the GPU will not start a kernel with this --block, --grid or --shared",
        "The limits are those of the GPU, and the kernel is that of the image which the GPU picks. Where several "
        "errors are given, it depends on the API and its release which one you see.",
        Table(("limit", "cause and error"), tuple((what, _described(what)) for what in _RULES)),
        "It is a warning where the runtime does not compare a required block, and runs code compiled for another.",
        "The finding gives the most that would fit. kabi explain H100 shows a GPU's limits.",
    ),
    "needs-opt-in": (
        "the launch fits only once the host has raised the kernel's limit",
        "By default a block gets less shared memory than the GPU has, static and dynamic together, and a cluster "
        "fewer blocks. It is a warning, because kabi does not see whether the host opts in.",
        *(
            f"Past {vendor.name}'s default {what} limit, the launch fails with {_quoted(vendor.refusals[what])}. "
            + remedy.format(dynamic="bytes")
            for vendor in registry.VENDORS
            for what, remedy in vendor.opt_ins.items()
        ),
    ),
}


def judge(request: Request, result: Check) -> None:
    """Judges every kernel's parameter space and, if the request has one, its launch."""
    for name, gpu in request.gpus.items():
        picks = picked_on(request, gpu)
        outcomes: Counter[LaunchOutcome] = Counter()
        limits = gpu.vendor.limits(gpu)
        for pick in picks:
            oversized = _judge_parameters(pick, gpu, result)
            if request.shape and limits:
                by_symbol = _judge_launches(pick, gpu, limits, request.shape, result)
                by_symbol.update(dict.fromkeys(oversized, "refused"))
                outcomes.update(by_symbol.values())
        if request.shape is None:
            continue
        result.launch_verdicts.append(LaunchVerdict(name, str(request.shape), outcomes))
        result.judged["kernel launch"] += outcomes.total() - outcomes["unknown"]
        if limits is None:
            result.problems.append(_unjudged(None, gpu, f"kabi does not know the launch limits of {gpu}"))
        elif not outcomes and result.is_complete and not result.fails():
            result.problems.append(Problem(None, None, f"no kernel runs on {gpu}, so no launch was judged", "nothing"))


def _judge_parameters(pick: Picked, gpu: Target, result: Check) -> list[str]:
    """Reports the kernels whose parameters are too large, and returns their symbols."""
    symbols = []
    for image in pick.images:
        space = gpu.vendor.parameter_space(image)
        if space is None:
            continue
        for kernel in image.kernels or ():
            if excess := parameter_excess(kernel, space.size):
                excess = excess._replace(remedy=f"{excess.remedy} {space.advice}".strip())
                result.findings.append(_finding(excess, kernel, pick.library.path, gpu))
                symbols.append(kernel.symbol)
    return symbols


def _judge_launches(pick: Picked, gpu: Target, limits: Limits, shape: Shape, result: Check) -> dict[str, LaunchOutcome]:
    """Reports on one library, and returns each kernel's outcome: the worst, if several images have it."""
    path = pick.library.path
    outcomes: dict[str, LaunchOutcome] = {}
    doubted: dict[Doubt, dict[str, Kernel]] = defaultdict(dict)
    for image in pick.images:
        if is_refused(image, gpu):
            continue
        if image.kernels is None:
            result.problems.append(_unjudged(path, gpu, f"on {gpu} it runs code whose kernels kabi cannot list"))
        for kernel in image.kernels or ():
            if kernel.symbol == FILLER_KERNEL:
                continue
            objections = list(Trial(kernel, image, gpu, limits).of(shape))
            outcome = _outcome(objections)
            outcomes[kernel.symbol] = max(outcome, outcomes.get(kernel.symbol, outcome), key=LAUNCH_OUTCOMES.index)
            for objection in objections:
                if isinstance(objection, Excess):
                    result.findings.append(_finding(objection, kernel, path, gpu))
                elif outcome != "refused":
                    doubted[objection][kernel.symbol] = kernel
            if kernel.cluster and not shape.grid:
                result.caveats.append(f"{path}: some kernels run in clusters, which must divide the grid; give --grid")
    for doubt, kernels in doubted.items():
        result.problems.append(_unjudged(path, gpu, f"for {_some(list(kernels.values()))} on {gpu}, {doubt.value}"))
    return outcomes


def _outcome(objections: Sequence[Excess | Doubt]) -> LaunchOutcome:
    outcomes: list[LaunchOutcome] = [
        _OUTCOMES[each.effect] if isinstance(each, Excess) else "unknown" for each in objections
    ]
    return max(outcomes, key=LAUNCH_OUTCOMES.index, default="accepted")


def _finding(excess: Excess, kernel: Kernel, path: str, gpu: Target) -> Finding:
    name = short_name(kernel.name)
    sentences = [f"{name} {_CONSEQUENCES[excess.effect]}: {excess.cause}.", excess.remedy]
    if errors := gpu.vendor.refusals.get(excess.limit.what):
        sentences.append(f"The error is {_quoted(errors)}.")
    return Finding(
        "needs-opt-in" if excess.effect is Effect.NEEDS_OPT_IN else "launch-refused",
        "error" if excess.effect is Effect.REFUSED else "warning",
        " ".join(sentences),
        path,
        kernel=kernel.symbol,
        arch=str(gpu),
        limit=excess.limit,
    )


def _unjudged(path: str | None, gpu: Target, reason: str) -> Problem:
    return Problem(path, None, f"the launch was not judged in full: {reason}", "unsupported", arch=str(gpu))


def _some(kernels: Sequence[Kernel]) -> str:
    first, *others = kernels
    return short_name(first.name) + (f" and {counted(len(others), 'other kernel')}" if others else "")
