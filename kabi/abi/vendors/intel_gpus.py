"""Intel's GPUs, one to a row, under the names that its compiler ocloc gives them."""

from collections.abc import Mapping
from typing import NamedTuple


class Generation(NamedTuple):
    """What the GPUs of one architecture have in common."""

    name: str
    has_fp64: bool
    sub_groups: tuple[int, ...]
    # The most work-items and local memory of a work-group.
    threads: int
    shared_kib: int
    # For the counts of registers that make it smaller, the largest work-group of code that is not 32 wide.
    threads_by_registers: Mapping[int, int] = {}
    # Whether the driver's compiler may give a kernel such a count unasked.
    picks_registers: bool = False


class Gpu(NamedTuple):
    processor: str
    ip_version: str
    generation: Generation
    products: str = ""
    # The relative whose code it also runs.
    also_takes: str | None = None


_FROM_8 = (8, 16, 32)
_FROM_16 = (16, 32)
_LARGE_FILE = {256: 512}
_VARIABLE_FILE = {160: 768, 192: 640, 256: 512}

_GEN8 = Generation("Gen8", True, _FROM_8, 256, 64)
_GEN9 = Generation("Gen9", True, _FROM_8, 256, 64)
_GEN11 = Generation("Gen11", False, _FROM_8, 256, 64)
_XE_LP = Generation("Xe-LP", False, _FROM_8, 512, 64)
_XE_HPG = Generation("Xe-HPG", False, _FROM_8, 1024, 64, _LARGE_FILE)
_XE_HPC = Generation("Xe-HPC", True, _FROM_16, 1024, 128, _LARGE_FILE, picks_registers=True)
_XE_LPG = Generation("Xe-LPG", True, _FROM_8, 1024, 64, _LARGE_FILE)
_XE2 = Generation("Xe2", True, _FROM_16, 1024, 128, _LARGE_FILE)
_XE3 = Generation("Xe3", True, _FROM_16, 1024, 128, _VARIABLE_FILE, picks_registers=True)
_XE3P_LPG = Generation("Xe3P-LPG", True, _FROM_16, 1024, 192, _VARIABLE_FILE, picks_registers=True)
_XE3P_XPC = Generation("Xe3P-XPC", True, _FROM_16, 1024, 384, {256: 512, 512: 512}, picks_registers=True)

GPUS = (
    Gpu("bdw", "8.0.0", _GEN8),
    Gpu("skl", "9.0.9", _GEN9, "HD Graphics 520, HD Graphics 530"),
    Gpu("kbl", "9.1.9", _GEN9, "HD Graphics 620, HD Graphics 630"),
    Gpu("cfl", "9.2.9", _GEN9),
    Gpu("apl", "9.3.0", _GEN9),
    Gpu("glk", "9.4.0", _GEN9),
    Gpu("whl", "9.5.0", _GEN9),
    Gpu("aml", "9.6.0", _GEN9),
    Gpu("cml", "9.7.0", _GEN9),
    Gpu("icllp", "11.0.0", _GEN11),
    Gpu("lkf", "11.1.0", _GEN11),
    Gpu("ehl", "11.2.0", _GEN11),
    Gpu("tgllp", "12.0.0", _XE_LP, "Tiger Lake"),
    Gpu("rkl", "12.1.0", _XE_LP, "UHD Graphics 750, UHD Graphics P750"),
    Gpu("rpl-s", "12.2.0", _XE_LP, "UHD Graphics 710, UHD Graphics 770"),
    Gpu("adl-p", "12.3.0", _XE_LP, "Alder Lake-P, Raptor Lake-P"),
    Gpu("adl-n", "12.4.0", _XE_LP, "Alder Lake-N"),
    Gpu("dg1", "12.10.0", _XE_LP, "Iris Xe MAX, Server GPU SG-18M"),
    Gpu(
        "acm-g10",
        "12.55.8",
        _XE_HPG,
        "Arc A580, Arc A750, Arc A770, Arc A550M, Arc A730M, Arc A770M, Arc A760A, Data Center GPU Flex 170",
    ),
    Gpu(
        "acm-g11",
        "12.56.5",
        _XE_HPG,
        "Arc A310, Arc A380, Arc A350M, Arc A370M, Arc Pro A30M, Arc Pro A40, Arc Pro A50, Data Center GPU Flex 140",
        also_takes="acm-g10",
    ),
    Gpu("acm-g12", "12.57.0", _XE_HPG, "Arc A530M, Arc A570M, Arc Pro A60, Arc Pro A60M", also_takes="acm-g10"),
    Gpu(
        "pvc",
        "12.60.7",
        _XE_HPC,
        "Data Center GPU Max 1100, Data Center GPU Max 1350, Data Center GPU Max 1450, Data Center GPU Max 1550",
    ),
    Gpu("pvc-vg", "12.61.7", _XE_HPC, "Data Center GPU Max 1550VG"),
    Gpu("mtl-u", "12.70.4", _XE_LPG, "Core Ultra 100U, Core Ultra 200U"),
    Gpu("mtl-h", "12.71.4", _XE_LPG, "Core Ultra 100H", also_takes="mtl-u"),
    Gpu("arl-h", "12.74.4", _XE_LPG, "Arc 130T, Arc 140T, Core Ultra 200H"),
    Gpu("bmg-g21", "20.1.0", _XE2, "Arc B570, Arc B580, Arc Pro B50, Arc Pro B60"),
    Gpu("bmg-g31", "20.2.0", _XE2, "Arc Pro B65, Arc Pro B70", also_takes="bmg-g21"),
    Gpu("lnl-m", "20.4.4", _XE2, "Arc 130V, Arc 140V, Core Ultra 200V", also_takes="bmg-g21"),
    Gpu("ptl-h", "30.0.4", _XE3, "Arc B370, Arc B390"),
    Gpu("ptl-u", "30.1.0", _XE3, also_takes="ptl-h"),
    Gpu("wcl", "30.3.1", _XE3, also_takes="ptl-h"),
    Gpu("nvl-s", "30.4.4", _XE3, also_takes="ptl-h"),
    Gpu("nvl-u", "30.5.4", _XE3, also_takes="ptl-h"),
    Gpu("nvl-p", "35.10.4", _XE3P_LPG),
    Gpu("cri", "35.11.0", _XE3P_XPC),
)
# Earlier revisions of those chips. Each has code of its own.
STEPPINGS = (
    Gpu("dg2-g10-a0", "12.55.0", _XE_HPG),
    Gpu("dg2-g10-a1", "12.55.1", _XE_HPG),
    Gpu("dg2-g10-b0", "12.55.4", _XE_HPG),
    Gpu("dg2-g11-a0", "12.56.0", _XE_HPG),
    Gpu("dg2-g11-b0", "12.56.4", _XE_HPG),
    Gpu("pvc-xl-a0", "12.60.0", _XE_HPC),
    Gpu("pvc-sdv", "12.60.1", _XE_HPC),
    Gpu("pvc-xt-a0", "12.60.3", _XE_HPC),
    Gpu("pvc-xt-b0", "12.60.5", _XE_HPC),
    Gpu("pvc-xt-b1", "12.60.6", _XE_HPC),
    Gpu("mtl-u-a0", "12.70.0", _XE_LPG),
    Gpu("mtl-h-a0", "12.71.0", _XE_LPG),
    Gpu("arl-h-a0", "12.74.0", _XE_LPG),
    Gpu("lnl-a0", "20.4.0", _XE2),
    Gpu("lnl-a1", "20.4.1", _XE2),
    Gpu("ptl-h-a0", "30.0.0", _XE3),
    Gpu("wcl-a0", "30.3.0", _XE3),
    Gpu("nvl-s-a0", "30.4.0", _XE3),
    Gpu("nvl-u-a0", "30.5.0", _XE3),
    Gpu("nvl-u-a1", "30.5.1", _XE3),
    Gpu("nvl-p-a0", "35.10.0", _XE3P_LPG),
)
ROWS = {gpu.processor: gpu for gpu in (*GPUS, *STEPPINGS)}

# ocloc's other names for the same IP version, with a space between them.
_SYNONYMS = {
    "apl": "bxt",
    "icllp": "icl",
    "ehl": "jsl",
    "tgllp": "tgl",
    "rpl-s": "adl-s",
    "adl-p": "rpl-p",
    "acm-g10": "dg2-g10 dg2-g10-c0 ats-m150",
    "acm-g11": "dg2-g11 dg2-g11-b1 ats-m75",
    "acm-g12": "dg2-g12 dg2-g12-a0",
    "pvc-sdv": "pvc-xl-a0p",
    "pvc": "pvc-xt-c0",
    "pvc-vg": "pvc-xt-c0-vg",
    "mtl-u": "mtl-s mtl-m arl-u arl-s mtl-u-b0",
    "mtl-h": "mtl-p mtl-h-b0",
    "arl-h": "arl-h-b0",
    # The driver takes code for the two later revisions as this one's.
    "bmg-g21": "bmg-g21-a0 bmg-g21-a1 bmg-g21-b0 20.1.1 20.1.4",
    "bmg-g31": "bmg-g31-a0",
    "lnl-m": "lnl lnl-b0",
    "ptl-h": "ptl-h-b0",
    "ptl-u": "ptl-u-a0",
    "wcl": "wcl-a1",
    "nvl-s": "nvl-hx nvl-ul nvl-s-b0",
    "nvl-u": "nvl-h nvl-u-b0",
    "nvl-p": "nvl-p-b0",
    "cri": "cri-a0",
}
# ocloc builds for a family's name the code of one member, which the others take too.
FAMILY_TARGETS = {"dg2": "acm-g10", "mtl": "mtl-u", "bmg": "bmg-g21", "ptl": "ptl-h"}


def synonyms(processor: str) -> list[str]:
    """The other names of a row's processor."""
    return _SYNONYMS.get(processor, "").split()


_BY_NAME = {name: gpu.processor for gpu in ROWS.values() for name in (gpu.processor, gpu.ip_version)}
_BY_NAME |= {name: processor for processor in _SYNONYMS for name in synonyms(processor)}


def processor_named(name: str) -> str | None:
    """The table's name for the GPU that an ocloc name, or an IP version such as "12.55.8", stands for."""
    return _BY_NAME.get(name)


def arch_of(ip_version: int) -> str:
    """The name of a packed IP version, as in a zebin's note. One that kabi does not know is named by its numbers."""
    architecture = ip_version >> 22
    release = (ip_version >> 14) & 0xFF
    revision = ip_version & 0x3F
    numbers = f"{architecture}.{release}.{revision}"
    return processor_named(numbers) or numbers
