"""AMD: code objects for one processor or a generic target, and SPIR-V for any."""

import re
from itertools import product

from kabi.abi.vendors import amd_features, amd_names
from kabi.abi.vendors.amd_drivers import RocmDriver
from kabi.abi.vendors.amd_gpus import GENERIC_NUMBERS, GPUS
from kabi.abi.vendors.amd_limits import LIMITS, REFUSALS
from kabi.abi.vendors.features import Shortfall, Workload
from kabi.abi.vendors.limits import Limits
from kabi.abi.vendors.vendor import Code, Description, Target, Vendor
from kabi.model.binary import ImageFormat

_SPIRV = "amdgcnspirv"
_TARGET_ID = re.compile(rf"(?:gfx[\da-f]+(?:-[\w-]+)?|{_SPIRV})(?::(?:sramecc|xnack)[+-])*")
_ROWS = {gpu.processor: gpu for gpu in GPUS}
_NOTE = "There is no compatibility between AMD's processors. A feature that an image leaves out fits either mode."


class Amd(Vendor):
    name = "AMD"
    table = GPUS
    brand_words = amd_names.BRAND_WORDS
    variant_words = amd_names.VARIANT_WORDS
    rewrites = amd_names.REWRITES
    aliases = amd_names.ALIASES
    refusals = REFUSALS
    launch_error = "invalid device function"
    link_error = "HSA_STATUS_ERROR_VARIABLE_UNDEFINED"
    trap_error = "HSA_STATUS_ERROR_EXCEPTION"
    feature_rules = amd_features.RULES
    modes_advice = "name the GPU with its modes, as rocminfo does"
    driver_type = RocmDriver

    def parse(self, text: str) -> Target | None:
        if not _TARGET_ID.fullmatch(text):
            return None
        processor, *features = text.split(":")
        return Target(self, processor, features=frozenset(features))

    def without_variant(self, arch: str) -> str:
        return arch.partition(":")[0]

    def modes(self, gpu: Target) -> list[Target]:
        row = _ROWS.get(gpu.processor)
        if row is None:
            return [gpu]
        named = {feature[:-1] for feature in gpu.features}
        choices = [(f"{mode}+", f"{mode}-") for mode in row.modes if mode not in named]
        return [gpu._replace(features=gpu.features.union(chosen)) for chosen in product(*choices)]

    def fits(self, target: Target, format: ImageFormat, gpu: Target) -> bool:
        takes = [gpu.processor, *_also_taken_by(gpu.processor)]
        return target.processor in takes and target.features <= gpu.features

    def rank(self, code: Code, gpu: Target) -> tuple[int, ...]:
        """The processor's own code, then its generic target's, then SPIR-V; among equals, the most features."""
        is_own = code.target.processor == gpu.processor
        return not code.is_compiled_later, is_own, len(code.target.features)

    def shortfalls(self, workload: Workload, gpu: Target) -> list[Shortfall]:
        return list(amd_features.shortfalls(workload, self.modes(gpu)))

    def limits(self, gpu: Target) -> Limits | None:
        return LIMITS.get(gpu.processor)

    def build_flag(self, gpu: Target) -> str:
        return f"--offload-arch={gpu.processor}"

    def describe(self, target: Target) -> Description | None:
        processor = target.processor
        if processor in _ROWS:
            rows = [("its code runs on", processor), ("the GPU also takes", " ".join(_also_taken_by(processor)))]
        elif processor in GENERIC_NUMBERS:
            members = [gpu.processor for gpu in GPUS if gpu.generic == processor]
            rows = [("its code runs on", " ".join(members))]
        else:
            return None
        rows.append(("modes", " ".join(map(str, self.modes(target)))))
        rows.append(("build with", f"--offload-arch={target}"))
        return Description(rows, _NOTE)

    def failure(self, *, is_sycl: bool) -> str:
        return f"{super().failure(is_sycl=is_sycl)}, or no code object"


def _also_taken_by(processor: str) -> list[str]:
    """The targets besides its own whose code a GPU runs."""
    generic = _ROWS[processor].generic
    return [generic, _SPIRV] if generic else [_SPIRV]
