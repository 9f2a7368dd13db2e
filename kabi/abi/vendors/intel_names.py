"""How Intel's GPUs are spelled, beside the names in its table."""

import re

from kabi.abi.vendors.intel_gpus import GPUS, arch_of, processor_named, synonyms

BRAND_WORDS = (r"\bintel(?: corporation| gpu)?\b", r"\barc(?= ?[ab]\d|\b)", r"\bdata ?center(?: gpu)?\b")
REWRITES = (
    # Several processors go by nothing but a brand, and a brand alone would leave no word to look up.
    (r"\barc graphics\b(?! \d)", "arc arcgraphics"),
    (r"\bintel graphics\b", "intel intelgraphics"),
    (r"\b(arc|u?hd) graphics\b", r"\1"),
    # Without the brand these are NVIDIA's A30 and A40, so their key keeps the Pro.
    (r"\barc (?=a40\b)|(?<!pro )\b(?=a30 m\b)", "arc pro "),
    # A processor's number tells its graphics.
    (r"core ultra (?:\d )?1\d\d ?(h|u)l?\b", r"meteor lake \1"),
    (r"core ultra (?:\d )?2\d\d ?(hx|h|u)\b", r"arrow lake \1"),
    (r"core ultra (?:\d )?2\d\d ?v\b", "lunar lake"),
)
# Chips, families and the names that several GPUs share. A name under several processors needs another to settle it.
_OTHER_NAMES = {
    "bdw": "Broadwell",
    "skl": "Skylake",
    "kbl": "Kaby Lake, UHD, UHD 620",
    "cfl": "Coffee Lake, UHD, UHD 620, UHD 630",
    "apl": "Apollo Lake, Broxton",
    "glk": "Gemini Lake, UHD, UHD 600, UHD 605",
    "whl": "Whiskey Lake, UHD, UHD 620",
    "aml": "Amber Lake, UHD",
    "cml": "Comet Lake, UHD, UHD 620, UHD 630",
    "icllp": "Ice Lake, UHD",
    "lkf": "Lakefield, UHD",
    "ehl": "Elkhart Lake, Jasper Lake, UHD",
    "tgllp": "Iris Xe, UHD, Xe, Gen12LP",
    "rkl": "Rocket Lake, UHD, UHD 730, Xe, Gen12LP",
    "rpl-s": "Alder Lake, Alder Lake S, Alder Lake HX, Raptor Lake, Raptor Lake S, UHD, UHD 730, Xe, Gen12LP",
    "adl-p": "Alder Lake, Raptor Lake, Iris Xe, UHD, Intel Graphics, Xe, Gen12LP",
    "adl-n": "Alder Lake, UHD, Intel Graphics, Xe, Gen12LP",
    "dg1": "Iris Xe, Xe, Gen12LP",
    "acm-g10": "DG2, Alchemist, Flex 170V, Xe",
    "acm-g11": "DG2, Alchemist, Arc A50, Arc A350E, Arc A370E, Xe",
    "acm-g12": "DG2, Alchemist, Arc A60, Arc A60M, Xe",
    "pvc": "Ponte Vecchio, Max 1100C, Xe",
    "pvc-vg": "Xe-HPC-VG, Xe",
    "mtl-u": (
        "MTL, ARL, Meteor Lake, Meteor Lake U, Meteor Lake M, Meteor Lake P, Arrow Lake, Arrow Lake S, Arrow Lake U, "
        "Arrow Lake HX, Intel Graphics, Xe"
    ),
    "mtl-h": "MTL, Meteor Lake, Meteor Lake H, Meteor Lake P, Arc Graphics, Intel Graphics, Xe",
    "arl-h": "ARL, Arrow Lake, Arrow Lake H, Arrow Lake P, Arc Graphics, Intel Graphics, Xe-LPGplus, Xe",
    "bmg-g21": "BMG, Battlemage, Battlemage G21, Arc B50, Arc B60, Intel Graphics, Xe2-HPG",
    "bmg-g31": "BMG, Battlemage, Battlemage G31, Arc B65, Arc B70, Intel Graphics, Xe2-HPG",
    "lnl-m": "Lunar Lake, Arc Graphics, Intel Graphics, Xe2-LPG",
    "ptl-h": "PTL, Panther Lake, Panther Lake H, Intel Graphics, Xe3-LPG",
    "ptl-u": "PTL, Panther Lake, Panther Lake U, Intel Graphics, Xe3-LPG",
    "wcl": "Wildcat Lake, Intel Graphics, Xe3-LPG",
    "nvl-s": "Nova Lake, Nova Lake S, Xe3-LPG",
    "nvl-u": "Nova Lake, Nova Lake U, Nova Lake H, Xe3-LPG",
    "nvl-p": "Nova Lake, Nova Lake P, Xe3P",
    "cri": "Crescent Island, Xe3P",
}
ALIASES = {
    gpu.processor: ", ".join([_OTHER_NAMES[gpu.processor], gpu.generation.name, *synonyms(gpu.processor)])
    for gpu in GPUS
}
# PCI device IDs. A driver that has no name for a GPU prints its ID.
_DEVICE_IDS = {
    "tgllp": "9a40 9a49 9a59 9a60 9a68 9a70 9a78",
    "rkl": "4c80 4c8a 4c8b 4c8c 4c90 4c9a",
    "rpl-s": "4680 4682 4688 468a 468b 4690 4692 4693 a780 a781 a782 a783 a788 a789 a78a a78b",
    "adl-p": (
        "4626 4628 462a 46a0 46a1 46a3 46a6 46a8 46aa 46b0 46b1 46b3 46c0 46c1 46c3 "
        "a720 a721 a7a0 a7a1 a7a8 a7a9 a7aa a7ab a7ac a7ad"
    ),
    "adl-n": "46d0 46d1 46d2 46d3 46d4",
    "dg1": "4905 4906 4907 4908 4909",
    "acm-g10": "4f80 4f81 4f82 4f83 4f84 5690 5691 5692 56a0 56a1 56a2 56af 56be 56bf 56c0 56c2",
    "acm-g11": "4f87 4f88 5693 5694 5695 56a5 56a6 56b0 56b1 56ba 56bb 56bc 56bd 56c1",
    "acm-g12": "4f85 4f86 5696 5697 56a3 56a4 56b2 56b3",
    "pvc-sdv": "0bd0",
    "pvc": "0b69 0b6e 0bd5 0bd6 0bd7 0bd8 0bd9 0bda 0bdb",
    "pvc-vg": "0bd4",
    "mtl-u": "7d40 7d41 7d45 7d67",
    "mtl-h": "7d55 7dd5",
    "arl-h": "7d51 7dd1",
    "bmg-g21": "e202 e209 e20b e20c e20d e210 e211 e212 e215 e216",
    "bmg-g31": "e220 e221 e222 e223",
    "lnl-m": "6420 64a0 64b0",
    "ptl-h": "b080 b081 b082 b083 b084 b085 b086 b087 b08f b0a0 b0b0",
    "ptl-u": "b090",
    "wcl": "fd80 fd81",
    "nvl-s": "d740 d743 d744",
    "nvl-u": "d741 d742 d745",
    "nvl-p": "d74a d74b d750 d751 d752 d753 d754 d755 d756 d757 d75f",
    "cri": "674c 674d 674e 674f 6750",
}
_BY_DEVICE_ID = {int(id, 16): processor for processor, ids in _DEVICE_IDS.items() for id in ids.split()}
# By itself, as ocloc takes it; and as Intel's driver, PyTorch and lspci print it.
_DEVICE_ID = re.compile(r"(?:^0x|intel[^[]*\[0x|device_id=0x|intel corporation device |\[8086:)([\da-f]{3,4})\b")
# sycl-ls prints it after the name of a Level Zero device.
_TRAILING_IP_VERSION = re.compile(r"intel.* (\d+\.\d+\.\d+)$")
_PACKED_IP_VERSION = re.compile(r"\d{8,9}")


def as_ocloc_spells(text: str) -> str:
    """A lower-case target as ocloc has it. -fsycl-targets has intel_gpu_acm_g10 and intel_gpu_12_55_8."""
    name = text.removeprefix("intel_gpu_")
    if name[:1].isdigit():
        return name.replace("_", ".")
    return name.replace("_", "-")


def identified_in(text: str) -> str | None:
    """The processor of the IP version or the device ID in lower-case `text`, if kabi knows that."""
    text = text.strip()
    if _PACKED_IP_VERSION.fullmatch(text):
        return processor_named(arch_of(int(text)))
    if (version := _TRAILING_IP_VERSION.search(text)) and (processor := processor_named(version[1])):
        return processor
    named = {_BY_DEVICE_ID.get(int(id, 16)) for id in _DEVICE_ID.findall(text)}
    return named.pop() if len(named) == 1 else None
