"""Code that loads, and needs a feature that the GPU or its machine may lack."""

from dataclasses import replace

from kabi.abi.vendors import registry
from kabi.abi.vendors.features import Workload
from kabi.checks.loading.kernel_findings import about, which_kernels
from kabi.checks.loading.picked import picked_on
from kabi.checks.request import Codes, Request
from kabi.model.binary import Binary
from kabi.model.findings import Check

CODES: Codes = {
    "needs-feature": (
        "the code needs a feature that this GPU or its machine may lack",
        *registry.feature_rules(),
    ),
}


def judge(request: Request, result: Check) -> None:
    """Asks each GPU's vendor what the picked images shortfall."""
    unified = {file.archive or file.path for file in request.selected if _requires_unified_memory(file)}
    for gpu in request.gpus.values():
        for pick in picked_on(request, gpu):
            workload = Workload(pick.images, requires_unified_memory=pick.library.path in unified)
            for shortfall in gpu.vendor.shortfalls(workload, gpu):
                subject = which_kernels(shortfall.kernels) if shortfall.kernels else "it"
                text = f"{subject} {shortfall.consequence}"
                finding = about(shortfall.kernels, "needs-feature", shortfall.severity, text, pick.library, gpu)
                result.findings.append(replace(finding, cause=shortfall.feature))


def _requires_unified_memory(file: Binary) -> bool:
    return any(entry.requires_unified_memory for entry in file.entries or ())
