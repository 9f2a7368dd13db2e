"""The GPUs' names in what a tool prints: nvidia-smi, lspci, rocminfo, rocm-smi, amd-smi or PyTorch."""

import re

# A bracket and all that it holds, a comma that is part of a company's name, or any other part of a name.
_LIST_ITEM = re.compile(r"(?:\([^()]*\)|\[[^][]*\]|,\s*(?:inc|ltd)\b|[^,;\n])+", re.IGNORECASE)
# The other columns of `nvidia-smi --format=csv`, and what people put after a comma.
_OTHER_COLUMN = re.compile(
    r"""[\d.]+\ ?(?:[MG]i?B|W|MHz|%) | \d{3}(?:\.\d+)+ | (?:GPU|MIG)-[\da-f]{4}.* | [\da-f]+:\w\w:\w\w\.\d
    | name | index | uuid | compute_cap | driver_version | (?:memory|pci|power)\.\w+(?:\ \[\w+\])?
    | \[?N/A\]? | enabled | disabled | default | pcie | sxm\d?""",
    re.IGNORECASE | re.VERBOSE,
)
# Its first column may be the GPU's index. A number from 30 on is more likely an SM.
_INDEX = re.compile(r"^[12]?\d, (?=[A-Z])", re.MULTILINE)
# `nvidia-smi -L` lists the slices of a GPU below it.
_MIG_DEVICE = re.compile(r"MIG .* Device +\d+:.*")
# In order: a pattern in lower-case text, and what is left of it.
_WRAPPING = (
    # PyTorch's device properties. On ROCm they hold the target.
    (r".*gcnarchname='(gfx[^']*)'.*", r"\1"),
    (r".*deviceproperties\(name='([^']*)'.*", r"\1"),
    (r"^(['\"])(.*)\1$", r"\2"),
    # PyTorch's device capability.
    (r"^\((\d{1,2}), ?(\d)\)$", r"\1.\2"),
    # lspci: the slot and the class, the IDs and the revision.
    (r"^(?:[\da-f]{4,8}:)?[\da-f]{2}:[\da-f]{2}\.\d [^:]*: ", ""),
    (r"^(?:vga compatible|3d|display) controller[^:]*: ", ""),
    (r"\[[\da-f]{4}:[\da-f]{4}\]|\((?:rev|prog-if|uuid)\b[^)]*\)", " "),
    # The labels of `nvidia-smi -L`, rocm-smi, amd-smi and rocminfo.
    (r"^gpu ?\[?\d+\]?\s*:\s*", ""),
    (r"^(?:(?:market(?:ing)?|product|device|card|gfx|target|graphics)[ _])*(?:name|series|model|version)\s*:\s*", ""),
    (r"^(?:gpu|cc|compute[ _]cap(?:ability)?)(?::? +|=)", ""),
    # A target with its modes says more than the product before it.
    (r"^[^()]*\((\w+(?::\w+[+-])+)\)$", r"\1"),
    # Those who build cards around a vendor's chip.
    (r"^(?:(?:asrock|asus|evga|gigabyte|msi|palit|pny|powercolor|sapphire|xfx|zotac|rog|tuf)\s+)+(?:strix\s+)?", ""),
    # A target with its triple.
    (r"^(?:\w+-){3,4}-(?=[a-z]+_?\d)", ""),
    # How many there are: 8x H100, and gpu:a100:2 to Slurm.
    (r"^\d{1,2} ?[x\N{MULTIPLICATION SIGN}] ?(?=[a-z])|^gpu:|:\d{1,2}$", ""),
    # Trademarks, memory and the driver's number.
    (r"\((?:tm|r)\)|(?<![a-z\d])\d+ ?[gm]i?b(?![a-z\d])|\b\d{3}(?:\.\d+)+", " "),
)


def names_in(text: str) -> list[str]:
    """The GPUs' names in a list, or in lines of `nvidia-smi -L` or `--format=csv`."""
    items = [item.strip() for item in _LIST_ITEM.findall(_INDEX.sub("", text))]
    names = [item for item in items if item and not _OTHER_COLUMN.fullmatch(item) and not _MIG_DEVICE.fullmatch(item)]
    # With no name in it, the text is refused as it was typed.
    return names or [text.strip()]


def unwrapped(name: str) -> str:
    """The name in lower case, without what a tool prints around it."""
    text = name.strip().lower()
    for pattern, replacement in _WRAPPING:
        text = re.sub(pattern, replacement, text)
    return text.strip()
