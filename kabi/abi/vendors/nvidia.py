"""NVIDIA: cubins and PTX, for an SM."""

import re
from collections.abc import Iterable, Sequence

from kabi.abi.vendors import nvidia_names
from kabi.abi.vendors.limits import Limits, ParameterSpace
from kabi.abi.vendors.nvidia_drivers import CudaDriver
from kabi.abi.vendors.nvidia_gpus import GPUS
from kabi.abi.vendors.nvidia_limits import LIMITS, OPT_INS, REFUSALS, largest_block, parameter_space
from kabi.abi.vendors.nvidia_system_calls import is_system_call
from kabi.abi.vendors.vendor import Code, Description, Model, Target, Vendor
from kabi.model.binary import Image, ImageFormat, Resources

_TARGET = re.compile(r"(?:sm|compute)[-_ ]?(?P<sm>\d{2,3})(?P<suffix>[af]?)")
_COMPUTE_CAPABILITY = re.compile(r"(?P<sm>\d{1,2}\.\d)(?P<suffix>[af]?)")
_TEGRA = frozenset(gpu.sm for gpu in GPUS if gpu.is_tegra)
# CUDA 13 renamed sm_101 to sm_110, and its PTX assembles under either name.
_RENAMED_IN_PTX = {101: 110}
# Thor and GB10 share a package with an Arm processor, as a Tegra does.
_BESIDE_ARM = _TEGRA | {110, 121}
# These have the SM of a card that fits any host, so only the name tells.
_GRACE_SUPERCHIP = re.compile(r"\bG[HB][23]00\b", re.IGNORECASE)
_EXACT_GPU = "a"
# Tile IR names no GPU, and is compiled for any from this SM on.
_FIRST_WITH_TILES = 80
_NOTE_BY_SUFFIX = {
    "": "PTX is compiled by the driver, which must be as new as the toolkit.",
    "a": "The suffix a means features of exactly this GPU, so neither its cubin nor its PTX runs on any other.",
    "f": "The suffix f means features of this family, so its PTX does not reach a later one.",
}


class Nvidia(Vendor):
    name = "NVIDIA"
    table = GPUS
    brand_words = nvidia_names.BRAND_WORDS
    variant_words = nvidia_names.VARIANT_WORDS
    rewrites = nvidia_names.REWRITES
    aliases = nvidia_names.ALIASES
    refusals = REFUSALS
    opt_ins = OPT_INS
    launch_error = "no kernel image is available"
    link_error = "a PTX JIT compilation failed"
    trap_error = "unspecified launch failure"
    driver_type = CudaDriver

    def parse(self, text: str) -> Target | None:
        match = _TARGET.fullmatch(text) or _COMPUTE_CAPABILITY.fullmatch(text)
        if match is None:
            return None
        sm = int(match["sm"].replace(".", ""))
        return Target(self, f"sm_{sm}", match["suffix"])

    def target_of(self, image: Image) -> Target | None:
        # LTO-IR loads nowhere, short of an explicit link.
        return None if image.format == "lto-ir" else super().target_of(image)

    def respelled(self, wanted: str) -> str:
        return re.sub(r"^(?:sm|compute)[-_]?(?=\d)", "sm_", wanted)

    def without_variant(self, arch: str) -> str:
        return re.sub(r"^(sm_\d{2,3})[af]$", r"\1", arch)

    def fits(self, target: Target, format: ImageFormat, gpu: Target) -> bool:
        built_for = _sm(target)
        runs_on = _sm(gpu)
        if format == "tile-ir":
            return runs_on >= _FIRST_WITH_TILES
        if format == "ptx":
            if not target.suffix and built_for <= runs_on:
                return True
            built_for = _RENAMED_IN_PTX.get(built_for, built_for)
            runs_on = _RENAMED_IN_PTX.get(runs_on, runs_on)
        if built_for == runs_on:
            return True
        if target.suffix == _EXACT_GPU or built_for in _TEGRA or runs_on in _TEGRA:
            return False
        return _major(built_for) == _major(runs_on) and built_for < runs_on

    def rank(self, code: Code, gpu: Target) -> tuple[int, ...]:
        """A cubin before PTX; then the GPU's own SM, or else the highest; then the suffix a."""
        target = code.target
        is_own = target.processor == gpu.processor
        return not code.is_compiled_later, is_own, _sm(target), target.suffix == _EXACT_GPU

    def is_for_newer_gpus(self, target: Target, gpu: Target) -> bool:
        return _sm(target) > _sm(gpu)

    def defines(self, symbol: str) -> bool:
        return is_system_call(symbol)

    def limits(self, gpu: Target) -> Limits | None:
        return LIMITS.get(gpu.processor)

    def parameter_space(self, image: Image) -> ParameterSpace | None:
        # A cubin's parameters have already passed the assembler.
        target = self.target_of(image) if image.format == "ptx" else None
        return parameter_space(image.isa_version, _sm(target)) if target else None

    def largest_block(self, target: Target, resources: Resources) -> int | None:
        limits = self.limits(target)
        if limits is None or limits.registers is None or resources.registers is None:
            return None
        return largest_block(resources.registers, limits.registers)

    def is_specialised(self, target: Target, gpu: Target) -> bool:
        return bool(target.suffix) and _generations(target).isdisjoint(_generations(gpu))

    def host_processor(self, gpu: Target, name: str) -> str | None:
        is_beside_arm = _sm(gpu) in _BESIDE_ARM or _GRACE_SUPERCHIP.search(name)
        return "aarch64" if is_beside_arm else None

    def build_flag(self, gpu: Target) -> str:
        return f"-gencode arch=compute_{_sm(gpu)}{gpu.suffix},code={gpu}"

    def build_list(self, codes: Sequence[Code], model: Model) -> str:
        if model != "native":
            return super().build_list(codes, model)
        return " ".join(dict.fromkeys(map(_gencode, codes)))

    def describe(self, target: Target) -> Description | None:
        gpu = Target(self, target.processor)
        gpus = self.gpus()
        if gpu not in gpus:
            return None
        rows = [
            ("its cubin runs on", _spaced(each for each in gpus if self.fits(target, "cubin", each))),
            ("its PTX runs on", _spaced(each for each in gpus if self.fits(target, "ptx", each))),
            ("the GPU takes cubins for", _spaced(each for each in gpus if self.fits(each, "cubin", gpu))),
            ("build with", self.build_flag(target)),
        ]
        note = _NOTE_BY_SUFFIX[target.suffix]
        if _sm(gpu) in _TEGRA:
            note += " A Tegra GPU shares cubins with no other."
        return Description(rows, note)

    def listing(self, images: Sequence[Image]) -> str:
        targets = super().listing(images)
        has_ptx = any(image.format == "ptx" for image in images)
        return targets if has_ptx else f"{targets}, and no PTX"

    def why_none_fits(self, gpu: Target, images: Sequence[Image]) -> str | None:
        return "By NVIDIA's rule, Tegra takes no other GPU's cubin." if _sm(gpu) in _TEGRA else None


def _gencode(code: Code) -> str:
    if code.format == "tile-ir":
        return "--enable-tile"
    virtual = f"compute_{_sm(code.target)}{code.target.suffix}"
    return f"-gencode arch={virtual},code={virtual if code.is_compiled_later else code.target}"


def _sm(target: Target) -> int:
    return int(target.processor.removeprefix("sm_"))


def _major(sm: int) -> int:
    return sm // 10


def _generations(target: Target) -> set[int]:
    """The major version of an SM, under each name that it has had."""
    sm = _sm(target)
    return {_major(sm), _major(_RENAMED_IN_PTX.get(sm, sm))}


def _spaced(targets: Iterable[Target]) -> str:
    return " ".join(map(str, targets))
