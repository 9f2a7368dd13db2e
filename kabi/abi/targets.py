"""Which image loads on which GPU, and under which driver."""

import re
from itertools import product
from typing import NamedTuple

from kabi.abi import products
from kabi.abi.amd_processors import PROCESSORS
from kabi.model.errors import KabiError
from kabi.model.wording import offer

AMD_SPIRV = "amdgcnspirv"
SMS = (30, 35, 37, 50, 52, 53, 60, 61, 62, 70, 72, 75, 80, 86, 87, 88, 89, 90, 100, 101, 103, 107, 110, 120, 121)
# These share cubins with no other SM.
TEGRA = (53, 62, 72, 87, 88, 101)
GENERIC = {
    f"gfx{family}-generic": tuple(f"gfx{member}" for member in members.split())
    for family, members in {
        "9": "900 902 904 906 909 90c",
        "9-4": "942 950",
        "10-1": "1010 1011 1012 1013",
        "10-3": "1030 1031 1032 1033 1034 1035 1036",
        "11": "1100 1101 1102 1103 1150 1151 1152 1153",
        "11-7": "1170 1171 1172",
        "12": "1200 1201",
        "12-5": "1250 1251",
        "13": "1310",
    }.items()
}
AMD_GPUS = tuple(name for name in PROCESSORS.values() if name not in GENERIC)
_FEATURES = {
    "sramecc": re.compile(r"gfx(90[68a]|94.|950|125[01])"),
    "xnack": re.compile(r"gfx(9..|101.|801|810|125[01])"),
}
# Each Linux driver series, and the newest CUDA that it knows.
_DRIVERS = {410: (10, 0), 418: (10, 1), 440: (10, 2), 580: (13, 0), 590: (13, 1), 595: (13, 2)}
_DRIVERS |= {series: (11, minor) for minor, series in enumerate((450, 455, 460, 465, 470, 495, 510, 515, 520))}
_DRIVERS |= {series: (12, minor) for minor, series in enumerate((525, 530, 535, 545, 550, 555, 560, 565, 570, 575))}

Version = tuple[int, int]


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
        open_ones = [name for name, has in _FEATURES.items() if has.fullmatch(self.processor) and name not in named]
        settings = product(*([f"{name}+", f"{name}-"] for name in open_ones))
        return [self._replace(features=self.features | set(setting)) for setting in settings]


def parse(text: str) -> Target | None:
    if nvidia := re.fullmatch(r"(?:sm|compute)[-_ ]?(\d{2,3})([af]?)|(\d{1,2})\.(\d)([af]?)", text):
        number = nvidia[1] or nvidia[3] + nvidia[4]
        return Target(f"sm_{int(number)}", nvidia[2] or nvidia[5] or "")
    amd = re.fullmatch(rf"(gfx[\da-f]+(?:-[\w-]+)?|{AMD_SPIRV})((?::(?:sramecc|xnack)[+-])*)", text)
    return Target(amd[1], features=frozenset(amd[2].split(":")[1:])) if amd else None


def gpu_named(name: str) -> Target:
    """From a target or a product's name. A GPU has no suffix: sm_90a code runs on an sm_90 GPU."""
    text, _, features = name.strip().lower().partition(":")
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


def version(text: str) -> Version:
    major, minor, *_ = (*map(int, text.split(".")), 0)
    return major, minor


def driver_named(text: str) -> Version:
    """The CUDA version that a driver knows, from that version or from the driver's own number."""
    number = re.fullmatch(r"(?:cuda[- ]?|r)?(\d{1,3}(?:\.\d{1,3}){0,2})", text.strip().lower())
    major, minor = version(number[1]) if number else (0, 0)
    series = [known for known in _DRIVERS if known <= major]
    if major in _DRIVERS or (series and major < max(_DRIVERS)):
        return _DRIVERS[max(series)]
    if not 6 <= major <= 30:
        raise KabiError(f"{text!r} is no driver that kabi knows; give its CUDA version as nvidia-smi shows it: 12.4")
    return major, minor


def cuda_for_ptx(isa: Version) -> Version:
    """The first CUDA that reads a version of PTX. 12.6 brought no new one."""
    major, minor = isa
    if major <= 6:
        return (10, minor - 3) if isa >= (6, 3) else (6, 0)
    return major + 4, minor + (major == 8 and minor >= 6)


def compiler_flag(gpu: Target) -> str:
    return f"-gencode arch=compute_{gpu.sm}{gpu.suffix},code={gpu}" if gpu.sm else f"--offload-arch={gpu.processor}"
