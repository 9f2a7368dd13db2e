"""Intel: machine code for one IP version and its close relatives, and SPIR-V for any."""

import re
from collections.abc import Sequence

from kabi.abi.openmp import kernel_names
from kabi.abi.vendors import intel_features, intel_limits, intel_names
from kabi.abi.vendors.features import Shortfall, Workload
from kabi.abi.vendors.intel_gpus import FAMILY_TARGETS, ROWS, processor_named, synonyms
from kabi.abi.vendors.limits import Limits, ParameterSpace
from kabi.abi.vendors.vendor import SYCL_ERROR, Code, Description, Model, Target, Vendor
from kabi.model.binary import Image, ImageFormat, Kernel, Resources
from kabi.model.wording import listed

_SPIRV = "spir64"
# The suffix of code that is handed to its own GPU alone, and to no relative.
_ALONE = " alone"
_IP_VERSION = re.compile(r"\d{1,4}\.\d{1,3}\.\d{1,2}")
_NOTE = "SPIR-V runs on every Intel GPU, unless a kernel needs fp64 or a sub-group size that the GPU lacks."
_REBUILT = "The driver may yet rebuild machine code from SPIR-V that is kept inside it, which kabi does not count on."


class Intel(Vendor):
    name = "Intel"
    table = tuple(ROWS.values())
    brand_words = intel_names.BRAND_WORDS
    rewrites = intel_names.REWRITES
    aliases = intel_names.ALIASES
    refusals = intel_limits.REFUSALS
    launch_error = "Unhandled target device"
    loading_rules = (
        "Intel's driver may also say \"Couldn't find matching binary in AR archive\", and the call returns "
        '"ZE_RESULT_ERROR_MODULE_BUILD_FAILURE" or "CL_INVALID_BINARY". '
        f"{_REBUILT} To serve every Intel GPU, add spir64 to -fsycl-targets.",
    )
    feature_rules = intel_features.RULES

    def parse(self, text: str) -> Target | None:
        name = intel_names.as_ocloc_spells(text)
        if name == _SPIRV or _IP_VERSION.fullmatch(name):
            return Target(self, processor_named(name) or name)
        processor = processor_named(name)
        return Target(self, processor) if processor else None

    def identified_in(self, text: str) -> Target | None:
        processor = intel_names.identified_in(text)
        return Target(self, processor) if processor else None

    def target_of(self, image: Image) -> Target | None:
        if image.format == "spirv" and image.arch is None:
            return Target(self, _SPIRV)
        if image.format == "intel-elf" and image.arch:
            return Target(self, image.arch, _ALONE if image.excludes_relatives else "")
        if image.format == "llvm-ir" and image.is_sycl and image.arch:
            # An unlinked object, which serves what its link will.
            return self.parse(image.arch)
        return None

    def respelled(self, wanted: str) -> str:
        name = intel_names.as_ocloc_spells(wanted)
        return processor_named(name) or FAMILY_TARGETS.get(name, wanted)

    def fits(self, target: Target, format: ImageFormat, gpu: Target) -> bool:
        if target.processor in (gpu.processor, _SPIRV):
            return True
        return not target.suffix and target.processor == ROWS[gpu.processor].also_takes

    def rank(self, code: Code, gpu: Target) -> tuple[int, ...]:
        """The processor's own code, then its relative's, then SPIR-V."""
        return not code.is_compiled_later, code.target.processor == gpu.processor

    def is_open_to_others(self, image: Image) -> bool:
        """OpenCL's SPIR-V is. That of SYCL, of OpenMP and of ocloc's archives reaches only Intel's driver."""
        if image.format != "spirv" or image.is_sycl or image.is_generic_ir:
            return False
        return not any(kernel.symbol.startswith(kernel_names.PREFIX) for kernel in image.kernels or ())

    def lacks_features_for(self, kernel: Kernel, gpu: Target) -> bool:
        return bool(intel_features.unmet_by(ROWS[gpu.processor].generation, kernel))

    def shortfalls(self, workload: Workload, gpu: Target) -> list[Shortfall]:
        return list(intel_features.shortfalls(workload.images, ROWS[gpu.processor].generation))

    def limits(self, gpu: Target) -> Limits | None:
        return intel_limits.LIMITS.get(gpu.processor)

    def parameter_space(self, image: Image) -> ParameterSpace | None:
        # Machine code has passed the compiler's test already.
        return intel_limits.PARAMETER_SPACE if image.format == "spirv" else None

    def knows_bounds_in(self, image: Image) -> bool:
        return True

    def largest_block(self, target: Target, resources: Resources) -> int | None:
        row = ROWS.get(target.processor)
        return intel_limits.largest_block(row.generation, resources) if row else None

    def build_flag(self, gpu: Target) -> str:
        return f"ocloc -device {gpu.processor}, or as SYCL with -fsycl"

    def build_list(self, codes: Sequence[Code], model: Model) -> str:
        processors = dict.fromkeys(code.target.processor for code in codes)
        devices = ",".join(processor for processor in processors if processor != _SPIRV)
        if model == "native":
            return f"ocloc -device {devices}" if devices else "ocloc -spv_only"
        option = "-fsycl-targets" if model == "sycl" else "-fopenmp-targets"
        if not devices:
            return f"{option}={_SPIRV}"
        targets = f"spir64_gen,{_SPIRV}" if _SPIRV in processors else "spir64_gen"
        return f"{option}={targets} -X{model}-target-backend=spir64_gen '-device {devices}'"

    def sycl_flag(self, gpu: Target) -> str:
        return f"spir64 in -fsycl-targets, or with {gpu.processor} in -device"

    def describe(self, target: Target) -> Description | None:
        if target.processor == _SPIRV:
            return Description([("its code runs on", "every Intel GPU")], _NOTE)
        row = ROWS.get(target.processor)
        if row is None:
            return None
        relatives = [other.processor for other in ROWS.values() if other.also_takes == row.processor]
        rows = [
            ("architecture", f"{row.generation.name}, IP version {row.ip_version}"),
            ("also named", " ".join(synonyms(row.processor))),
            ("its code runs on", " ".join([row.processor, *relatives])),
            ("the GPU also takes", " ".join(filter(None, (row.also_takes, "SPIR-V")))),
            ("fp64", "yes" if row.generation.has_fp64 else "no"),
            ("sub-group sizes", listed(row.generation.sub_groups)),
            ("build with", f"-fsycl-targets=spir64_gen -Xs '-device {row.processor}'"),
        ]
        return Description([(label, text) for label, text in rows if text], _NOTE)

    def failure(self, *, is_sycl: bool) -> str:
        refusal = super().failure(is_sycl=False)
        return f'"{SYCL_ERROR}" or {refusal}' if is_sycl else refusal

    def why_none_fits(self, gpu: Target, images: Sequence[Image]) -> str | None:
        return _REBUILT if any(image.format == "intel-elf" for image in images) else None
