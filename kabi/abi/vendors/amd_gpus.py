"""AMD's GPUs, one to a row."""

from typing import NamedTuple


class Gpu(NamedTuple):
    processor: str
    # The low byte of a code object's `e_flags`.
    number: int
    products: str = ""
    # The generic target whose code it also runs.
    generic: str | None = None
    # The features that it can have on or off.
    modes: tuple[str, ...] = ()
    # The most LDS of a block. None if it is not known.
    shared_kib: int | None = 64
    # The first ROCm release that AMD lists it for.
    first_rocm: tuple[int, int] | None = None


_XNACK = ("xnack",)
_BOTH = ("sramecc", "xnack")

GPUS = (
    Gpu("gfx600", 0x20, shared_kib=32),
    Gpu("gfx601", 0x21, shared_kib=32),
    Gpu("gfx602", 0x3A, shared_kib=32),
    Gpu("gfx700", 0x22),
    Gpu("gfx701", 0x23),
    Gpu("gfx702", 0x24),
    Gpu("gfx703", 0x25),
    Gpu("gfx704", 0x26),
    Gpu("gfx705", 0x3B),
    Gpu("gfx801", 0x28, modes=_XNACK),
    Gpu("gfx802", 0x29),
    Gpu(
        "gfx803",
        0x2A,
        "MI6, MI8, R9 Fury, R9 Nano, RX 460, RX 470, RX 480, RX 550, RX 560, RX 570, RX 580, RX 590, WX 2100, "
        "WX 3100, WX 3200, WX 4100, WX 5100, WX 7100",
    ),
    Gpu("gfx805", 0x3C),
    Gpu("gfx810", 0x2B, modes=_XNACK),
    Gpu(
        "gfx900",
        0x2C,
        "MI25, RX Vega 56, RX Vega 64, Vega Frontier, V340, WX 8100, WX 8200, WX 9100",
        generic="gfx9-generic",
        modes=_XNACK,
    ),
    Gpu("gfx902", 0x2D, generic="gfx9-generic", modes=_XNACK),
    Gpu("gfx904", 0x2E, generic="gfx9-generic", modes=_XNACK),
    Gpu("gfx906", 0x2F, "MI50, MI60, Radeon VII, Radeon Pro Vega II", generic="gfx9-generic", modes=_BOTH),
    Gpu("gfx908", 0x30, "MI100", modes=_BOTH),
    Gpu("gfx909", 0x31, generic="gfx9-generic", modes=_XNACK),
    Gpu("gfx90a", 0x3F, "MI210, MI250, MI250X", modes=_BOTH),
    Gpu("gfx90c", 0x32, generic="gfx9-generic", modes=_XNACK),
    Gpu("gfx940", 0x40, modes=_BOTH),
    Gpu("gfx941", 0x4B, modes=_BOTH),
    Gpu("gfx942", 0x4C, "MI300A, MI300X, MI308X, MI325X", generic="gfx9-4-generic", modes=_BOTH, first_rocm=(6, 0)),
    Gpu(
        "gfx950",
        0x4F,
        "MI350P, MI350X, MI355X",
        generic="gfx9-4-generic",
        modes=_BOTH,
        shared_kib=160,
        first_rocm=(7, 0),
    ),
    Gpu(
        "gfx1010",
        0x33,
        "RX 5600, RX 5600M, RX 5700, RX 5700M, Radeon Pro 5700, W5700",
        generic="gfx10-1-generic",
        modes=_XNACK,
    ),
    Gpu("gfx1011", 0x34, "V520, V540, Radeon Pro 5600M", generic="gfx10-1-generic", modes=_XNACK),
    Gpu(
        "gfx1012",
        0x35,
        "RX 5300, RX 5300M, RX 5500, RX 5500M, Radeon Pro 5300, Radeon Pro 5300M, Radeon Pro 5500M, W5300, W5500",
        generic="gfx10-1-generic",
        modes=_XNACK,
    ),
    Gpu("gfx1013", 0x42, "BC-250", generic="gfx10-1-generic", modes=_XNACK),
    Gpu("gfx1030", 0x36, "RX 6800, RX 6900, RX 6950, W6800, W6900, V620", generic="gfx10-3-generic"),
    Gpu("gfx1031", 0x37, "RX 6700, RX 6700M, RX 6750, RX 6800M, RX 6850M", generic="gfx10-3-generic"),
    Gpu(
        "gfx1032",
        0x38,
        "RX 6600, RX 6600M, RX 6600S, RX 6650, RX 6650M, RX 6700S, RX 6800S, W6600",
        generic="gfx10-3-generic",
    ),
    Gpu("gfx1033", 0x39, "Steam Deck", generic="gfx10-3-generic"),
    Gpu(
        "gfx1034",
        0x3E,
        "RX 6300, RX 6300M, RX 6400, RX 6450M, RX 6500, RX 6500M, RX 6550M, RX 6550S, W6300, W6400, W6500",
        generic="gfx10-3-generic",
    ),
    Gpu("gfx1035", 0x3D, "Radeon 660M, Radeon 680M", generic="gfx10-3-generic"),
    Gpu("gfx1036", 0x45, "Radeon 610M", generic="gfx10-3-generic"),
    Gpu("gfx1100", 0x41, "RX 7900, RX 7900M, W7800, W7900", generic="gfx11-generic"),
    Gpu("gfx1101", 0x46, "RX 7700, RX 7800, RX 7800M, W7700, V710", generic="gfx11-generic"),
    Gpu(
        "gfx1102",
        0x47,
        "RX 7400, RX 7600, RX 7600M, RX 7600S, RX 7650, RX 7700S, W7400, W7500, W7600",
        generic="gfx11-generic",
    ),
    Gpu("gfx1103", 0x44, "Radeon 740M, Radeon 760M, Radeon 780M", generic="gfx11-generic"),
    Gpu("gfx1150", 0x43, "Radeon 880M, Radeon 890M", generic="gfx11-generic", first_rocm=(6, 4)),
    Gpu(
        "gfx1151",
        0x4A,
        "Radeon 8040S, Radeon 8050S, Radeon 8060S, Radeon 8065S",
        generic="gfx11-generic",
        first_rocm=(6, 4),
    ),
    Gpu("gfx1152", 0x55, "Radeon 860M", generic="gfx11-generic"),
    Gpu("gfx1153", 0x58, "Radeon 820M", generic="gfx11-generic"),
    Gpu("gfx1154", 0x57, generic="gfx11-generic"),
    Gpu("gfx1170", 0x5D, generic="gfx11-7-generic"),
    Gpu("gfx1171", 0x5E, generic="gfx11-7-generic"),
    Gpu("gfx1172", 0x5C, generic="gfx11-7-generic"),
    Gpu("gfx1200", 0x48, "RX 9050, RX 9060", generic="gfx12-generic", first_rocm=(6, 4)),
    Gpu("gfx1201", 0x4E, "RX 9070, R9600, R9700", generic="gfx12-generic", first_rocm=(6, 4)),
    Gpu("gfx1250", 0x49, "MI450, MI455X", generic="gfx12-5-generic", modes=_BOTH, shared_kib=320),
    Gpu("gfx1251", 0x5A, generic="gfx12-5-generic", modes=_BOTH, shared_kib=320),
    Gpu("gfx1310", 0x50, generic="gfx13-generic", shared_kib=None),
)
# The low byte of `e_flags` for each generic target.
GENERIC_NUMBERS = {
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
