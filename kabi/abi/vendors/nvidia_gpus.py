"""NVIDIA's GPUs, one to a row."""

from typing import NamedTuple


class Gpu(NamedTuple):
    sm: int
    products: str = ""
    # A Tegra shares cubins with no other SM.
    is_tegra: bool = False

    @property
    def processor(self) -> str:
        return f"sm_{self.sm}"


GPUS = (
    Gpu(30),
    Gpu(35),
    Gpu(37),
    Gpu(50),
    Gpu(52),
    Gpu(53, "Jetson Nano", is_tegra=True),
    Gpu(60, "P100"),
    Gpu(61, "P4, P40, GTX 1050, GTX 1060, GTX 1070, GTX 1080"),
    Gpu(62, "Jetson TX2", is_tegra=True),
    Gpu(70, "V100, V100S, TITAN V"),
    Gpu(72, "Jetson AGX Xavier, Jetson Xavier NX", is_tegra=True),
    Gpu(75, "T4, RTX 2060, RTX 2070, RTX 2080, GTX 1650 Ti, Quadro RTX"),
    Gpu(80, "A100, A30"),
    Gpu(
        86,
        "A2, A10, A16, A40, RTX 3050, RTX 3060, RTX 3070, RTX 3080, RTX 3090, RTX A2000, RTX A4000, "
        "RTX A4500, RTX A5000, RTX A6000",
    ),
    Gpu(87, "Jetson AGX Orin, Jetson Orin NX, Jetson Orin Nano, Jetson Orin", is_tegra=True),
    Gpu(88, is_tegra=True),
    Gpu(
        89,
        "L4, L40, L40S, RTX 4050, RTX 4060, RTX 4070, RTX 4080, RTX 4090, RTX 2000 Ada, RTX 4000 Ada, "
        "RTX 4500 Ada, RTX 5000 Ada, RTX 6000 Ada",
    ),
    Gpu(90, "H100, H200, GH200"),
    Gpu(100, "B200, GB200"),
    Gpu(101, is_tegra=True),
    Gpu(103, "B300, GB300"),
    Gpu(107),
    Gpu(110, "Jetson Thor, Jetson AGX Thor, Jetson T4000, Jetson T5000"),
    Gpu(
        120,
        "RTX 5050, RTX 5060, RTX 5070, RTX 5080, RTX 5090, RTX PRO 2000, RTX PRO 4000, RTX PRO 4500, "
        "RTX PRO 5000, RTX PRO 6000",
    ),
    Gpu(121, "GB10, DGX Spark"),
)
