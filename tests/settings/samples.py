"""Small releases of one library, and a project that gates them."""

from tests.writers import fatbin, ptx, zipped

_PTX = 1
PROJECT = """\
[project]
name = "fx"

[tool.kabi]
gpus = ["T4", "A100", "H100", "RTX 5090"]
driver = "12.8"
strict = true
ignore = [
    { pattern = "*/_hopper.so", code = "no-image", gpus = ["T4", "A100"], reason = "loaded only from sm_90 on" },
    "*.7z",
]
"""


def unit(kernels, *sms):
    """One source file's kernels, as PTX for each SM."""
    signatures = [f"{kernel}()" for kernel in kernels]
    return fatbin(*((_PTX, sm, ptx(*signatures, target=f"sm_{sm}") + b"\0", 0, 0) for sm in sms))


def library(everywhere=("add", "mul"), from_sm90=("fp8_a", "fp8_b")):
    """On a T4, the second group of kernels gets a warning."""
    return unit(everywhere, 70, 80) + (unit(from_sm90, 90) if from_sm90 else b"")


def wheel(**libraries):
    return zipped({f"fx/{name}.so": data for name, data in libraries.items()})


HOPPER = unit(["tma_load", "tma_store"], 90)
WHEEL = wheel(_core=library(from_sm90=()), _hopper=HOPPER)
