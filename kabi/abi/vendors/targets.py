"""Which image loads on which GPU."""

import re
from itertools import product
from typing import NamedTuple

from kabi.abi.vendors import products
from kabi.abi.vendors.gpus import AMD_GPUS, GENERIC, SMS, TEGRA
from kabi.model.errors import KabiError
from kabi.model.wording import offer

AMD_SPIRV = "amdgcnspirv"


class Target(NamedTuple):
    """An image's target, or a GPU. `features` are AMD's, such as "xnack-"; `suffix` is NVIDIA's a or f."""

    processor: str
    suffix: str = ""
    features: frozenset[str] = frozenset()

    @property
    def sm(self) -> int | None:
        return int(self.processor[3:]) if self.processor.startswith("sm_") else None

    def __str__(self) -> str:
        return ":".join([self.processor + self.suffix, *sorted(self.features)])

    def modes(self) -> list["Target"]:
        """This GPU in each of the modes that its name leaves open."""
        named = {feature[:-1] for feature in self.features}
        modes = AMD_GPUS[self.processor].modes if self.processor in AMD_GPUS else ()
        settings = product(*([f"{name}+", f"{name}-"] for name in modes if name not in named))
        return [self._replace(features=self.features | set(setting)) for setting in settings]


def parse(text: str) -> Target | None:
    if nvidia := re.fullmatch(r"(?:sm|compute)[-_ ]?(\d{2,3})([af]?)|(\d{1,2})\.(\d)([af]?)", text):
        number = nvidia[1] or nvidia[3] + nvidia[4]
        return Target(f"sm_{int(number)}", nvidia[2] or nvidia[5] or "")
    amd = re.fullmatch(rf"(gfx[\da-f]+(?:-[\w-]+)?|{AMD_SPIRV})((?::(?:sramecc|xnack)[+-])*)", text)
    return Target(amd[1], features=frozenset(amd[2].split(":")[1:])) if amd else None


def names_in(text: str) -> list[str]:
    """A list, or a line of `nvidia-smi --format=csv`, whose memory and driver columns name no GPU."""
    first, *rest = (name.strip() for name in re.split("[,;]", text))
    return [first, *(name for name in rest if not re.fullmatch(r"|[\d.]+ ?(?:[MG]i?B|W)|\d{3}(?:\.\d+)+|GPU-.*", name))]


def gpu_named(name: str) -> Target:
    """From a target or a product's name. A GPU has no suffix: sm_90a code runs on an sm_90 GPU."""
    text, _, features = name.strip().lower().partition(":")
    if products.target_of(text) and len(products.targets_in(text)) > 1:
        raise KabiError(f"{name!r} names several GPUs; put commas between them")
    text = products.target_of(text) or text
    gpu = parse(f"{text}:{features}" if features else text)
    if gpu is None or not (gpu.sm in SMS or gpu.processor in AMD_GPUS):
        known = [*products.TARGET_OF, *(f"sm_{sm}" for sm in SMS), *AMD_GPUS]
        raise KabiError(f"{name!r} is no GPU that kabi knows{offer(name, known, 3) or '; give a target such as sm_90'}")
    if len({feature[:-1] for feature in gpu.features}) < len(gpu.features):
        raise KabiError(f"{name!r} has one feature both on and off")
    return gpu._replace(suffix="")


def fits(image: Target, is_ptx: bool, gpu: Target) -> bool:
    if image.sm is None or gpu.sm is None:
        members = (image.processor, *GENERIC.get(image.processor, ()))
        runs = gpu.sm is None and (image.processor == AMD_SPIRV or gpu.processor in members)
        return runs and image.features <= gpu.features
    # CUDA 13 renamed sm_101 to sm_110, and its PTX assembles under either name.
    own, wanted = (110 if is_ptx and sm == 101 else sm for sm in (image.sm, gpu.sm))
    if image.suffix == "a" or own == wanted:
        return own == wanted
    if is_ptx and not image.suffix:
        return image.sm <= gpu.sm
    return own // 10 == wanted // 10 and own < wanted and own not in TEGRA and wanted not in TEGRA


def compiler_flag(gpu: Target) -> str:
    return f"-gencode arch=compute_{gpu.sm}{gpu.suffix},code={gpu}" if gpu.sm else f"--offload-arch={gpu.processor}"
