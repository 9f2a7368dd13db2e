"""The values that an OpenMP launch passes, against those that its kernel takes."""

from collections.abc import Mapping
from dataclasses import replace

from kabi.abi.openmp import delivery
from kabi.abi.openmp.delivery import DYN_PTR
from kabi.abi.openmp.versions import VERSIONS, label_for
from kabi.model.binary import DynPtr, Kernel
from kabi.model.errors import Problem
from kabi.model.findings import Check, Finding
from kabi.model.launch import Launch
from kabi.model.wording import PLACE_WORDS, counted, listed

REBUILD = "Build the host code and the kernel from the same source, with the same compiler release."


def judge_arguments(
    path: str, launch: Launch, name: str, copies: Mapping[str, Kernel], result: Check, *, is_given: bool = False
) -> None:
    """Compares a launch, of the program or `is_given` in an args file, with each copy of the kernel called `name`."""
    cannot_compare = f"so the launch of {name} cannot be compared with its kernel"
    if launch.version not in VERSIONS:
        message = f"the version is not known, {cannot_compare}"
        result.problems.append(Problem(path, launch.where, message, "unsupported"))
        return
    if delivery.parameter_entries(launch) is None:
        # The version alone still says where dyn_ptr goes.
        message = f"the map types are not known, {cannot_compare}"
        result.problems.append(Problem(path, launch.where, message, "unsupported"))

    result.judged["launch"] += 1
    # Targets with the same fault share a finding.
    by_message: dict[str, tuple[Finding, list[str]]] = {}
    for target, kernel in copies.items():
        if kernel.dyn_ptr is None:
            result.caveats.append(f"{path}: the {target} image does not show where every kernel takes dyn_ptr")
        if finding := _disagreement(path, launch, kernel, is_given=is_given):
            _, targets = by_message.setdefault(finding.message, (finding, []))
            targets.append(target)
    for finding, targets in by_message.values():
        message = f"{name}, on {listed(targets)}: {finding.message}"
        arch = targets[0] if len(targets) == 1 else None
        result.findings.append(replace(finding, message=message, arch=arch, source=launch.source or launch.where))


def _disagreement(path: str, launch: Launch, kernel: Kernel, *, is_given: bool) -> Finding | None:
    mismatch = delivery.mismatch(launch, kernel)
    if mismatch is None:
        return None
    remedy = REBUILD
    if mismatch.sent != mismatch.taken:
        if is_given and (label := label_for(mismatch.taken)):
            remedy = f"Convert the args file with kabi upgrade --to {label}, or rebuild the kernel to suit it."
        code = "dyn-ptr-position"
        fault = (
            f"version {launch.version} passes {PLACE_WORDS[mismatch.sent]}, "
            f"but the kernel takes {PLACE_WORDS[mismatch.taken]}. "
            "It will find other values in its parameters, and crash or compute garbage."
        )
    else:
        assert mismatch.values is not None
        assert kernel.value_count is not None
        code = "argument-count"
        fault = _miscount(len(mismatch.values), kernel.value_count)

    finding = Finding(code, "error", f"{fault} {remedy}", path, kernel.symbol)
    if mismatch.values is None:
        return finding
    sent = tuple(delivery.value_name(launch, value) for value in mismatch.values)
    own = [delivery.value_name(launch, value) for value in mismatch.values if value != DYN_PTR]
    return replace(finding, sent=sent, expected=_expected(own, kernel.value_count, mismatch.taken))


def _miscount(passed: int, taken: int) -> str:
    outcome = "It will read garbage for the rest" if passed < taken else "It may take one value for another"
    return f"the launch passes {counted(passed, 'value')}, but the kernel takes {taken}. {outcome}."


def _expected(own: list[str], value_count: int | None, dyn_ptr: DynPtr) -> tuple[str, ...]:
    """The names of the values that a kernel takes, in its order, given those of the launch's own values."""
    if value_count is not None:
        own_count = value_count if dyn_ptr == "none" else value_count - 1
        own = own[:own_count]
        own += ["another value"] * (own_count - len(own))
    return tuple(delivery.with_dyn_ptr(own, dyn_ptr))
