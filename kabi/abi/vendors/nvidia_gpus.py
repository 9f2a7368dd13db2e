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
    Gpu(30, shared_kib=48, last_cuda=(11, 4)),
    Gpu(35, shared_kib=48, last_cuda=(11, 4)),
    Gpu(37, shared_kib=48, last_cuda=(11, 4)),
    Gpu(50, shared_kib=48, last_cuda=(13, 0)),
    Gpu(52, shared_kib=48, last_cuda=(13, 0)),
    Gpu(53, "Jetson Nano", is_tegra=True, shared_kib=48, registers=32768),
    Gpu(60, "P100", shared_kib=48, last_cuda=(13, 0)),
    Gpu(61, "P4, P40, GTX 1050, GTX 1060, GTX 1070, GTX 1080", shared_kib=48, last_cuda=(13, 0)),
    Gpu(62, "Jetson TX2", is_tegra=True, shared_kib=48, registers=32768),
    Gpu(70, "V100, V100S, TITAN V", shared_kib=96, first_cuda=(9, 0), last_cuda=(13, 0)),
    Gpu(72, "Jetson AGX Xavier, Jetson Xavier NX", is_tegra=True, shared_kib=96, first_cuda=(10, 0)),
    Gpu(75, "T4, RTX 2060, RTX 2070, RTX 2080, GTX 1650 Ti, Quadro RTX", shared_kib=64, first_cuda=(10, 0)),
    Gpu(80, "A100, A30", shared_kib=163, first_cuda=(11, 0)),
    Gpu(
        86,
        "A2, A10, A16, A40, RTX 3050, RTX 3060, RTX 3070, RTX 3080, RTX 3090, RTX A2000, RTX A4000, "
        "RTX A4500, RTX A5000, RTX A6000",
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
        "L4, L40, L40S, RTX 4050, RTX 4060, RTX 4070, RTX 4080, RTX 4090, RTX 2000 Ada, RTX 4000 Ada, "
        "RTX 4500 Ada, RTX 5000 Ada, RTX 6000 Ada",
        shared_kib=99,
        first_cuda=(11, 8),
    ),
    Gpu(90, "H100, H200, GH200", shared_kib=227, first_cuda=(11, 8)),
    Gpu(100, "B200, GB200", shared_kib=227, first_cuda=(12, 8)),
    Gpu(101, is_tegra=True, shared_kib=227, first_cuda=(12, 8)),
    Gpu(103, "B300, GB300", shared_kib=227, first_cuda=(12, 9)),
    Gpu(107, first_cuda=(13, 4)),
    Gpu(110, "Jetson Thor, Jetson AGX Thor, Jetson T4000, Jetson T5000", shared_kib=227, first_cuda=(13, 0)),
    Gpu(
        120,
        "RTX 5050, RTX 5060, RTX 5070, RTX 5080, RTX 5090, RTX PRO 2000, RTX PRO 4000, RTX PRO 4500, "
        "RTX PRO 5000, RTX PRO 6000",
        shared_kib=99,
        first_cuda=(12, 8),
    ),
    Gpu(121, "GB10, DGX Spark", shared_kib=99, first_cuda=(12, 9)),
)
