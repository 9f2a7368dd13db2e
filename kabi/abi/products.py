"""GPU products, and the target of each."""

import re
from itertools import accumulate

PRODUCTS = {
    "sm_53": "Jetson Nano",
    "sm_60": "P100",
    "sm_61": "P4, P40, GTX 1050, GTX 1060, GTX 1070, GTX 1080",
    "sm_62": "Jetson TX2",
    "sm_70": "V100, V100S, TITAN V",
    "sm_72": "Jetson AGX Xavier, Jetson Xavier NX",
    "sm_75": "T4, RTX 2060, RTX 2070, RTX 2080, GTX 1650 Ti, Quadro RTX",
    "sm_80": "A100, A30",
    "sm_86": "A2, A10, A16, A40, RTX 3050, RTX 3060, RTX 3070, RTX 3080, RTX 3090, "
    "RTX A2000, RTX A4000, RTX A4500, RTX A5000, RTX A6000",
    "sm_87": "Jetson AGX Orin, Jetson Orin NX, Jetson Orin Nano, Jetson Orin",
    "sm_89": "L4, L40, L40S, RTX 4050, RTX 4060, RTX 4070, RTX 4080, RTX 4090, "
    "RTX 2000 Ada, RTX 4000 Ada, RTX 4500 Ada, RTX 5000 Ada, RTX 6000 Ada",
    "sm_90": "H100, H200, GH200",
    "sm_100": "B200, GB200",
    "sm_103": "B300, GB300",
    "sm_110": "Jetson Thor, Jetson AGX Thor, Jetson T4000, Jetson T5000",
    "sm_120": "RTX 5050, RTX 5060, RTX 5070, RTX 5080, RTX 5090, "
    "RTX PRO 2000, RTX PRO 4000, RTX PRO 4500, RTX PRO 5000, RTX PRO 6000",
    "sm_121": "GB10, DGX Spark",
    "gfx900": "MI25",
    "gfx906": "MI50, MI60, Radeon VII",
    "gfx908": "MI100",
    "gfx90a": "MI210, MI250, MI250X",
    "gfx942": "MI300A, MI300X, MI325X",
    "gfx950": "MI350X, MI355X",
    "gfx1030": "RX 6800, RX 6900 XT, RX 6950 XT, W6800, V620",
    "gfx1031": "RX 6700, RX 6750 XT",
    "gfx1032": "RX 6600, RX 6650 XT, W6600",
    "gfx1100": "RX 7900, W7800, W7900",
    "gfx1101": "RX 7700 XT, RX 7800 XT, W7700, V710",
    "gfx1102": "RX 7600",
    "gfx1150": "Radeon 890M",
    "gfx1151": "Radeon 8060S",
    "gfx1152": "Radeon 860M",
    "gfx1200": "RX 9060",
    "gfx1201": "RX 9070",
}
TARGET_OF = {name: target for target, names in PRODUCTS.items() for name in names.split(", ")}
# Words that name a maker or a product line, or a variant with the same chip.
_NOISE = re.compile(r"\((?:tm|r)\)|nvidia|geforce|tesla|jetson|amd|radeon(?: pro)?|instinct|\b(?:rtx|gtx|rx)(?= ?a?\d)")
_VARIANT = re.compile(r"(?<=\d)(ti|super|xtx|xt|gre|pcie|sxm\d*|nvl)\b")


def _words(name: str) -> list[str]:
    return re.findall(r"[a-z0-9]+", _VARIANT.sub(r" \1", _NOISE.sub(" ", name.lower().replace("_", " "))))


_BY_KEY = {"".join(_words(name)): target for name, target in TARGET_OF.items()}


def target_of(name: str) -> str | None:
    """The longest run of leading words that names a product: "NVIDIA A100-SXM4-80GB" is an A100."""
    return next((_BY_KEY[key] for key in reversed(list(accumulate(_words(name)))) if key in _BY_KEY), None)
