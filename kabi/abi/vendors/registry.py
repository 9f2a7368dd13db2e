"""Every vendor, and the search for the one that owns a name, an image or a driver."""

import re
from collections.abc import Iterable
from functools import cache

from kabi.abi.vendors.amd import Amd
from kabi.abi.vendors.nvidia import Nvidia
from kabi.abi.vendors.products import Products
from kabi.abi.vendors.vendor import Driver, Target, Vendor
from kabi.model.binary import Image
from kabi.model.errors import KabiError
from kabi.model.wording import offer

# Lists of GPUs are shown in this order, and the first vendor to claim a name has it.
VENDORS: tuple[Vendor, ...] = (
    Nvidia(),
    Amd(),
)

# The other columns of `nvidia-smi --format=csv`: memory or power, the driver's number, and the UUID.
_OTHER_COLUMN = re.compile(r"[\d.]+ ?(?:[MG]i?B|W)|\d{3}(?:\.\d+)+|GPU-.*")
_MOST_OFFERED = 3


def products() -> Products:
    """The products of every vendor."""
    return _products_of(VENDORS)


@cache
def _products_of(vendors: tuple[Vendor, ...]) -> Products:
    return Products(vendors)


def processors() -> list[str]:
    """The target of every GPU that kabi knows."""
    return [row.processor for vendor in VENDORS for row in vendor.table]


def driver_types() -> list[type[Driver]]:
    """One for each vendor whose drivers kabi judges."""
    return [vendor.driver_type for vendor in VENDORS if vendor.driver_type]


def parse(text: str) -> Target | None:
    """The target that lower-case `text` spells, in any vendor's form."""
    for vendor in VENDORS:
        if target := vendor.parse(text):
            return target
    return None


def target_of(image: Image) -> Target | None:
    """The image's target, or None if no vendor's driver would consider the image."""
    for vendor in VENDORS:
        if target := vendor.target_of(image):
            return target
    return None


def target_named(name: str) -> Target | None:
    """The target that a name spells, or that of the product which it names."""
    return parse(products().processor_of(name) or name.lower())


def names_in(text: str) -> list[str]:
    """The GPUs' names in a list, or in a line of `nvidia-smi --format=csv`."""
    first, *rest = (name.strip() for name in re.split("[,;]", text))
    others = [name for name in rest if name and not _OTHER_COLUMN.fullmatch(name)]
    return [first, *others]


def gpu_named(name: str) -> Target:
    """The GPU that a target or a product's name stands for. It has no suffix: sm_90a code runs on an sm_90 GPU."""
    text, _, features = name.strip().lower().partition(":")
    if processor := products().processor_of(text):
        if len(products().processors_in(text)) > 1:
            raise KabiError(f"{name!r} names several GPUs; put commas between them")
        text = processor
    gpu = parse(f"{text}:{features}" if features else text)
    if gpu is None or gpu.processor not in processors():
        nearest = offer(name, [*products().processors, *processors()], _MOST_OFFERED)
        advice = nearest or "; give a target such as sm_90"
        raise KabiError(f"{name!r} is no GPU that kabi knows{advice}")
    unsigned = {feature[:-1] for feature in gpu.features}
    if len(unsigned) < len(gpu.features):
        raise KabiError(f"{name!r} has one feature both on and off")
    return gpu._replace(suffix="")


def driver_named(text: str) -> Driver:
    """The driver that a value of --driver names."""
    for driver_type in driver_types():
        if driver := driver_type.named(text.strip().lower()):
            return driver
    hints = "; or ".join(driver_type.hint for driver_type in driver_types())
    raise KabiError(f"{text!r} is no driver that kabi knows; {hints}")


def drivers_named(texts: Iterable[str]) -> list[Driver]:
    """The drivers that the values of --driver name: at most one for each vendor."""
    by_type: dict[type[Driver], Driver] = {}
    for text in texts:
        for driver in map(driver_named, text.split(",")):
            earlier = by_type.setdefault(type(driver), driver)
            if earlier != driver:
                raise KabiError(f"--driver names both {earlier} and {driver}; give one for each vendor")
    return list(by_type.values())


def launch_errors() -> str:
    """Each vendor's error for a kernel that no image serves, worded to follow "fails with "."""
    first, *others = VENDORS
    errors = [f'"{vendor.launch_error}" on {vendor.name}' for vendor in others]
    return ", or ".join([f'"{first.launch_error}"', *errors])
