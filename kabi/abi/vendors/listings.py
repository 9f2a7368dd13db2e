"""The GPUs' names in what a tool prints: nvidia-smi, rocminfo, rocm-smi, amd-smi, sycl-ls, clinfo, lspci, PyTorch."""

import re

# No tool prints more of one GPU, and the patterns below take time by the square of a line.
LONGEST_NAME = 1024
# A bracket and all that it holds, a comma that is part of a company's name, or any other part of a name.
_LIST_ITEM = re.compile(r"(?:\((?:[^()]|\([^()]*\))*\)|\[[^][]*\]|,\s*(?:inc|ltd)\b|[^,;\n])+", re.IGNORECASE)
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
# A line of sycl-ls: the back end and the kind of device, the platform, the device and its version, and the driver's.
_SYCL_DEVICE = re.compile(
    r"^[ \t]*\[(?P<backend>\w+):(?P<kind>[a-z]+)[^,\n]*, (?P<device>.*?)(?: +\[(?!0x)[^][\n]*\])?[ \t\r]*$",
    re.MULTILINE,
)
_OPENCL_VERSION = re.compile(r" (?:OpenCL )?\d\.\d(?: NEO)?$")
# The lines of `clinfo -l` that name a platform or a processor, and those on which sycl-ls gives advice.
_NO_GPU = re.compile(
    r"^(?:Platform #\d+:|.*Device #\d+:.*(?:Core\(TM\)|Xeon|Processor|FPGA)|INFO:|To see ).*", re.MULTILINE
)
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
    # Those of clinfo.
    (r"^(?:[`+|]-- )?device #\d+: *|^device name +", ""),
    (r"^(?:gpu|cc|compute[ _]cap(?:ability)?)(?::? +|=)", ""),
    # A target with its modes says more than the product before it.
    (r"^[^()]*\((\w+(?::\w+[+-])+)\)$", r"\1"),
    (r"^[^()]* (gfx\w+(?::\w+[+-])*)$", r"\1"),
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
    """The GPUs' names in a list, or in lines of `nvidia-smi -L` or `--format=csv`, sycl-ls or `clinfo -l`."""
    if any(len(item) > LONGEST_NAME for item in re.split("[,;\n]", text)):
        return [text.strip()]
    lines = _NO_GPU.sub("", _with_sycl_devices_alone(text))
    items = [item.strip() for item in _LIST_ITEM.findall(_INDEX.sub("", lines))]
    names = [item for item in items if item and not _OTHER_COLUMN.fullmatch(item) and not _MIG_DEVICE.fullmatch(item)]
    # With no name in it, the text is refused as it was typed.
    return names or [text.strip()]


def _with_sycl_devices_alone(text: str) -> str:
    """Leaves of each line of sycl-ls only its GPU, and nothing where another back end says more of the same one."""
    elsewhere = [line["device"] for line in _SYCL_DEVICE.finditer(text) if line["backend"] != "opencl"]

    def gpu_of(line: re.Match[str]) -> str:
        if line["kind"] != "gpu":
            return ""
        if line["backend"] != "opencl":
            return line["device"]
        name = _OPENCL_VERSION.sub("", line["device"])
        is_repeated = any(device.rpartition(" ")[0] == name for device in elsewhere)
        return "" if is_repeated else name

    return _SYCL_DEVICE.sub(gpu_of, text)


def unwrapped(name: str) -> str:
    """The name in lower case, without what a tool prints around it."""
    text = name.strip().lower()
    for pattern, replacement in _WRAPPING:
        text = re.sub(pattern, replacement, text)
    return text.strip()
