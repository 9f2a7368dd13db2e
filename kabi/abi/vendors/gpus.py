"""Every GPU that kabi knows, one to a row."""

from typing import NamedTuple


class Nvidia(NamedTuple):
    sm: int
    products: str = ""
    # A Tegra shares cubins with no other SM.
    is_tegra: bool = False


class Amd(NamedTuple):
    name: str
    # The low byte of a code object's `e_flags`.
    number: int
    products: str = ""
    # The generic target whose code it also runs, and the features that it can have on or off.
    generic: str | None = None
    modes: tuple[str, ...] = ()


_XNACK, _BOTH = ("xnack",), ("sramecc", "xnack")

_NVIDIA = (
    Nvidia(30),
    Nvidia(35),
    Nvidia(37),
    Nvidia(50),
    Nvidia(52),
    Nvidia(53, "Jetson Nano", is_tegra=True),
    Nvidia(60, "P100"),
    Nvidia(61, "P4, P40, GTX 1050, GTX 1060, GTX 1070, GTX 1080"),
    Nvidia(62, "Jetson TX2", is_tegra=True),
    Nvidia(70, "V100, V100S, TITAN V"),
    Nvidia(72, "Jetson AGX Xavier, Jetson Xavier NX", is_tegra=True),
    Nvidia(75, "T4, RTX 2060, RTX 2070, RTX 2080, GTX 1650 Ti, Quadro RTX"),
    Nvidia(80, "A100, A30"),
    Nvidia(
        86,
        "A2, A10, A16, A40, RTX 3050, RTX 3060, RTX 3070, RTX 3080, RTX 3090, RTX A2000, RTX A4000, "
        "RTX A4500, RTX A5000, RTX A6000",
    ),
    Nvidia(87, "Jetson AGX Orin, Jetson Orin NX, Jetson Orin Nano, Jetson Orin", is_tegra=True),
    Nvidia(88, is_tegra=True),
    Nvidia(
        89,
        "L4, L40, L40S, RTX 4050, RTX 4060, RTX 4070, RTX 4080, RTX 4090, RTX 2000 Ada, RTX 4000 Ada, "
        "RTX 4500 Ada, RTX 5000 Ada, RTX 6000 Ada",
    ),
    Nvidia(90, "H100, H200, GH200"),
    Nvidia(100, "B200, GB200"),
    Nvidia(101, is_tegra=True),
    Nvidia(103, "B300, GB300"),
    Nvidia(107),
    Nvidia(110, "Jetson Thor, Jetson AGX Thor, Jetson T4000, Jetson T5000"),
    Nvidia(
        120,
        "RTX 5050, RTX 5060, RTX 5070, RTX 5080, RTX 5090, RTX PRO 2000, RTX PRO 4000, RTX PRO 4500, "
        "RTX PRO 5000, RTX PRO 6000",
    ),
    Nvidia(121, "GB10, DGX Spark"),
)
_AMD = (
    Amd("gfx600", 0x20),
    Amd("gfx601", 0x21),
    Amd("gfx602", 0x3A),
    Amd("gfx700", 0x22),
    Amd("gfx701", 0x23),
    Amd("gfx702", 0x24),
    Amd("gfx703", 0x25),
    Amd("gfx704", 0x26),
    Amd("gfx705", 0x3B),
    Amd("gfx801", 0x28, modes=_XNACK),
    Amd("gfx802", 0x29),
    Amd("gfx803", 0x2A),
    Amd("gfx805", 0x3C),
    Amd("gfx810", 0x2B, modes=_XNACK),
    Amd("gfx900", 0x2C, "MI25", generic="gfx9-generic", modes=_XNACK),
    Amd("gfx902", 0x2D, generic="gfx9-generic", modes=_XNACK),
    Amd("gfx904", 0x2E, generic="gfx9-generic", modes=_XNACK),
    Amd("gfx906", 0x2F, "MI50, MI60, Radeon VII", generic="gfx9-generic", modes=_BOTH),
    Amd("gfx908", 0x30, "MI100", modes=_BOTH),
    Amd("gfx909", 0x31, generic="gfx9-generic", modes=_XNACK),
    Amd("gfx90a", 0x3F, "MI210, MI250, MI250X", modes=_BOTH),
    Amd("gfx90c", 0x32, generic="gfx9-generic", modes=_XNACK),
    Amd("gfx940", 0x40, modes=_BOTH),
    Amd("gfx941", 0x4B, modes=_BOTH),
    Amd("gfx942", 0x4C, "MI300A, MI300X, MI325X", generic="gfx9-4-generic", modes=_BOTH),
    Amd("gfx950", 0x4F, "MI350X, MI355X", generic="gfx9-4-generic", modes=_BOTH),
    Amd("gfx1010", 0x33, generic="gfx10-1-generic", modes=_XNACK),
    Amd("gfx1011", 0x34, generic="gfx10-1-generic", modes=_XNACK),
    Amd("gfx1012", 0x35, generic="gfx10-1-generic", modes=_XNACK),
    Amd("gfx1013", 0x42, generic="gfx10-1-generic", modes=_XNACK),
    Amd("gfx1030", 0x36, "RX 6800, RX 6900 XT, RX 6950 XT, W6800, V620", generic="gfx10-3-generic"),
    Amd("gfx1031", 0x37, "RX 6700, RX 6750 XT", generic="gfx10-3-generic"),
    Amd("gfx1032", 0x38, "RX 6600, RX 6650 XT, W6600", generic="gfx10-3-generic"),
    Amd("gfx1033", 0x39, generic="gfx10-3-generic"),
    Amd("gfx1034", 0x3E, generic="gfx10-3-generic"),
    Amd("gfx1035", 0x3D, generic="gfx10-3-generic"),
    Amd("gfx1036", 0x45, generic="gfx10-3-generic"),
    Amd("gfx1100", 0x41, "RX 7900, W7800, W7900", generic="gfx11-generic"),
    Amd("gfx1101", 0x46, "RX 7700 XT, RX 7800 XT, W7700, V710", generic="gfx11-generic"),
    Amd("gfx1102", 0x47, "RX 7600", generic="gfx11-generic"),
    Amd("gfx1103", 0x44, generic="gfx11-generic"),
    Amd("gfx1150", 0x43, "Radeon 890M", generic="gfx11-generic"),
    Amd("gfx1151", 0x4A, "Radeon 8060S", generic="gfx11-generic"),
    Amd("gfx1152", 0x55, "Radeon 860M", generic="gfx11-generic"),
    Amd("gfx1153", 0x58, generic="gfx11-generic"),
    Amd("gfx1154", 0x57),
    Amd("gfx1170", 0x5D, generic="gfx11-7-generic"),
    Amd("gfx1171", 0x5E, generic="gfx11-7-generic"),
    Amd("gfx1172", 0x5C, generic="gfx11-7-generic"),
    Amd("gfx1200", 0x48, "RX 9060", generic="gfx12-generic"),
    Amd("gfx1201", 0x4E, "RX 9070", generic="gfx12-generic"),
    Amd("gfx1250", 0x49, generic="gfx12-5-generic", modes=_BOTH),
    Amd("gfx1251", 0x5A, generic="gfx12-5-generic", modes=_BOTH),
    Amd("gfx1310", 0x50, generic="gfx13-generic"),
)
_GENERIC_NUMBERS = {
    "gfx9-generic": 0x51,
    "gfx9-4-generic": 0x5F,
    "gfx10-1-generic": 0x52,
    "gfx10-3-generic": 0x53,
    "gfx11-generic": 0x54,
    "gfx11-7-generic": 0x62,
    "gfx12-generic": 0x59,
    "gfx12-5-generic": 0x5B,
    "gfx13-generic": 0x63,
}

SMS = tuple(gpu.sm for gpu in _NVIDIA)
TEGRA = tuple(gpu.sm for gpu in _NVIDIA if gpu.is_tegra)
AMD_GPUS = {gpu.name: gpu for gpu in _AMD}
GENERIC = {name: tuple(gpu.name for gpu in _AMD if gpu.generic == name) for name in _GENERIC_NUMBERS}
AMD_BY_NUMBER = {gpu.number: gpu.name for gpu in _AMD} | {number: name for name, number in _GENERIC_NUMBERS.items()}
PRODUCTS = {f"sm_{gpu.sm}": gpu.products for gpu in _NVIDIA if gpu.products}
PRODUCTS |= {gpu.name: gpu.products for gpu in _AMD if gpu.products}
