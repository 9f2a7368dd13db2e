"""NVIDIA's GPUs, one to a row."""

from typing import NamedTuple


class Gpu(NamedTuple):
    sm: int
    products: str = ""
    # A Tegra shares cubins with no other SM.
    is_tegra: bool = False
    # The most shared memory of a block, once the host has opted in. None if it is not known.
    shared_kib: int | None = None
    # Those of a block.
    registers: int = 65536
    # The CUDA versions of the first and the last driver that know it. The first is taken from ptxas.
    first_cuda: tuple[int, int] | None = None
    last_cuda: tuple[int, int] | None = None

    @property
    def processor(self) -> str:
        return f"sm_{self.sm}"


GPUS = (
    Gpu(
        30,
        "K10, GRID K1, GRID K2, GRID K340, GRID K520, Quadro K420, Quadro K600, Quadro K2000, Quadro K4000, "
        "Quadro K4200, Quadro K5000, GTX 650, GTX 660, GTX 670, GTX 680, GTX 690, GTX 760, GTX 770",
        shared_kib=48,
        last_cuda=(11, 4),
    ),
    Gpu(
        35,
        "K20, K40, Quadro K5200, Quadro K6000, GTX 780, GTX TITAN, GTX TITAN Black, GTX TITAN Z",
        shared_kib=48,
        last_cuda=(11, 4),
    ),
    Gpu(37, "K80", shared_kib=48, last_cuda=(11, 4)),
    Gpu(
        50,
        "M10, Quadro K620, Quadro K1200, Quadro K2200, Quadro M500M, Quadro M520, Quadro M600M, Quadro M620, "
        "Quadro M1000M, Quadro M1200, Quadro M2000M, GTX 745, GTX 750, GTX 850M, GTX 950M, GTX 960M, "
        "GeForce 930M, GeForce 930MX, GeForce 940M, GeForce 940MX, MX110, MX130",
        shared_kib=48,
        last_cuda=(13, 0),
    ),
    Gpu(
        52,
        "M4, M6, M40, M60, Quadro M2000, Quadro M2200, Quadro M3000M, Quadro M4000, Quadro M4000M, "
        "Quadro M5000, Quadro M5000M, Quadro M5500, Quadro M6000, GTX 950, GTX 960, GTX 965M, GTX 970, "
        "GTX 970M, GTX 980, GTX 980M, GTX TITAN X",
        shared_kib=48,
        last_cuda=(13, 0),
    ),
    Gpu(53, "Jetson Nano, Jetson TX1", is_tegra=True, shared_kib=48, registers=32768),
    Gpu(60, "P100, Quadro GP100", shared_kib=48, last_cuda=(13, 0)),
    Gpu(
        61,
        "P4, P6, P10, P40, Quadro P400, Quadro P500, Quadro P520, Quadro P600, Quadro P620, Quadro P1000, "
        "Quadro P2000, Quadro P2200, Quadro P3000, Quadro P3200, Quadro P4000, Quadro P4200, Quadro P5000, "
        "Quadro P5200, Quadro P6000, GT 1010, GT 1030, GTX 1050, GTX 1060, GTX 1070, GTX 1080, TITAN Xp, "
        "MX150, MX230, MX250, MX330, MX350, P102, P104, P106",
        shared_kib=48,
        last_cuda=(13, 0),
    ),
    Gpu(62, "Jetson TX2", is_tegra=True, shared_kib=48, registers=32768),
    Gpu(70, "V100, V100S, TITAN V, Quadro GV100", shared_kib=96, first_cuda=(9, 0), last_cuda=(13, 0)),
    Gpu(72, "Jetson AGX Xavier, Jetson Xavier NX", is_tegra=True, shared_kib=96, first_cuda=(10, 0)),
    Gpu(
        75,
        "T4, T4G, T10, T40, T400, T500, T550, T600, T1000, T1200, T2000, Quadro RTX 3000, Quadro RTX 4000, "
        "Quadro RTX 5000, Quadro RTX 6000, Quadro RTX 8000, GTX 1630, GTX 1650, GTX 1660, RTX 2060, RTX 2070, "
        "RTX 2080, TITAN RTX, MX450, MX550, CMP 30HX, CMP 40HX, CMP 50HX",
        shared_kib=64,
        first_cuda=(10, 0),
    ),
    Gpu(80, "A100, A30, A800, AX800, CMP 170HX", shared_kib=163, first_cuda=(11, 0)),
    Gpu(
        86,
        "A2, A10, A10G, A16, A40, RTX 2050, RTX 3050, RTX 3060, RTX 3070, RTX 3080, RTX 3090, RTX A400, "
        "RTX A500, RTX A1000, RTX A2000, RTX A3000, RTX A4000, RTX A4500, RTX A5000, RTX A5500, RTX A6000, "
        "MX570, CMP 70HX, CMP 90HX",
        shared_kib=99,
        first_cuda=(11, 1),
    ),
    Gpu(
        87,
        "Jetson AGX Orin, Jetson Orin NX, Jetson Orin Nano, Jetson Orin",
        is_tegra=True,
        shared_kib=163,
        first_cuda=(11, 4),
    ),
    Gpu(88, is_tegra=True, shared_kib=99),
    Gpu(
        89,
        "L2, L4, L20, L40, L40S, RTX 3050 A, RTX 4050, RTX 4060, RTX 4070, RTX 4080, RTX 4090, RTX 500 Ada, "
        "RTX 1000 Ada, RTX 2000 Ada, RTX 3000 Ada, RTX 3500 Ada, RTX 4000 Ada, RTX 4500 Ada, RTX 5000 Ada, "
        "RTX 5880 Ada, RTX 6000 Ada",
        shared_kib=99,
        first_cuda=(11, 8),
    ),
    Gpu(90, "H100, H200, GH200, H20, H800", shared_kib=227, first_cuda=(11, 8)),
    Gpu(100, "B100, B200, GB200", shared_kib=227, first_cuda=(12, 8)),
    Gpu(101, is_tegra=True, shared_kib=227, first_cuda=(12, 8)),
    Gpu(103, "B300, GB300", shared_kib=227, first_cuda=(12, 9)),
    Gpu(107, "Rubin, VR200", first_cuda=(13, 4)),
    Gpu(110, "Jetson Thor, Jetson AGX Thor, Jetson T4000, Jetson T5000", shared_kib=227, first_cuda=(13, 0)),
    Gpu(
        120,
        "RTX 5050, RTX 5060, RTX 5070, RTX 5080, RTX 5090, RTX 6000D, RTX PRO 500, RTX PRO 1000, RTX PRO 2000, "
        "RTX PRO 3000, RTX PRO 4000, RTX PRO 4500, RTX PRO 5000, RTX PRO 6000",
        shared_kib=99,
        first_cuda=(12, 8),
    ),
    Gpu(121, "GB10, DGX Spark, RTX Spark", shared_kib=99, first_cuda=(12, 9)),
)
