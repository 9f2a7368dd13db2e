"""Every vendor, and the search for the one that owns a name, an image or a driver."""

from collections.abc import Iterable, Sequence
from functools import cache

from kabi.abi.vendors import listings, machines
from kabi.abi.vendors.amd import Amd
from kabi.abi.vendors.intel import Intel
from kabi.abi.vendors.nvidia import Nvidia
from kabi.abi.vendors.products import Products
from kabi.abi.vendors.vendor import SYCL_TARGETS, Code, Driver, Model, Target, Vendor
from kabi.model.binary import Image
from kabi.model.errors import KabiError
from kabi.model.wording import listed, offer

# Lists of GPUs are shown in this order, and the first vendor to claim a target has it.
VENDORS: tuple[Vendor, ...] = (
    Nvidia(),
    Amd(),
    Intel(),
)

_MOST_OFFERED = 3
# 4090 alone is a product, but 750 may be a __CUDA_ARCH__, and 550 a driver.
_DIGITS_OF_A_MODEL = 4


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


def may_run(image: Image, gpu: Target) -> bool:
    """Whether the image fits the GPU in any of its modes. The driver may yet prefer another."""
    target = target_of(image)
    if target is None or target.vendor is not gpu.vendor:
        return False
    return any(gpu.vendor.fits(target, image.format, mode) for mode in gpu.vendor.modes(gpu))


def target_named(name: str) -> Target | None:
    """The target that a name spells, or that of the product which it names."""
    if len(name.strip()) > listings.LONGEST_NAME:
        return None
    text = listings.unwrapped(name)
    if target := parse(text):
        return target
    for vendor in VENDORS:
        if target := vendor.identified_in(name.lower()):
            return target
    product, colon, features = text.partition(":")
    processor = _processor_of(product, name)
    return parse(processor + colon + features) if processor else None


def _processor_of(text: str, name: str) -> str | None:
    """The processor of a product or a machine type. `name` is the text as it was typed."""
    if text.isdigit() and len(text) < _DIGITS_OF_A_MODEL:
        return None
    product = machines.product_of(text)
    if product is None and machines.is_machine_type(text):
        raise KabiError(f"{name!r} is a machine type with no GPU that kabi knows of; name the GPU itself")
    mentions = products().mentions(product or text)
    if not mentions:
        return None
    fitting = frozenset.intersection(*mentions)
    if not fitting:
        named = _listed_in_order(frozenset.union(*mentions), "and")
        raise KabiError(f"{name!r} names several GPUs, of {named}; put commas between them")
    if len(fitting) > 1:
        raise KabiError(f"{name!r} could be {_listed_in_order(fitting, 'or')}; give its full name, or the target")
    (processor,) = fitting
    return processor


def _listed_in_order(named: frozenset[str], conjunction: str) -> str:
    return listed([processor for processor in processors() if processor in named], conjunction)


def gpu_named(name: str) -> Target:
    """The GPU that a target or a product's name stands for. It has no suffix: sm_90a code runs on an sm_90 GPU."""
    gpu = target_named(name)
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
    unjudged = "".join(f"; {vendor.name}'s drivers are not judged" for vendor in VENDORS if not vendor.driver_type)
    raise KabiError(f"{text!r} is no driver that kabi knows; {hints}{unjudged}")


def drivers_named(texts: Iterable[str]) -> list[Driver]:
    """The drivers that the values of --driver name: at most one for each vendor."""
    by_type: dict[type[Driver], Driver] = {}
    for text in texts:
        for driver in map(driver_named, text.split(",")):
            earlier = by_type.setdefault(type(driver), driver)
            if earlier != driver:
                raise KabiError(f"--driver names both {earlier} and {driver}; give one for each vendor")
    return list(by_type.values())


def build_lists(codes: Sequence[Code], model: Model) -> list[str]:
    """The options that build the code: a line for each vendor, or one in all for SYCL, which takes a single list."""
    by_vendor = {vendor: [code for code in codes if code.target.vendor is vendor] for vendor in VENDORS}
    lines = [vendor.build_list(own, model) for vendor, own in by_vendor.items() if own]
    if model != "sycl":
        return lines
    parts = [line.removeprefix(SYCL_TARGETS).partition(" ") for line in lines]
    targets = ",".join(targets for targets, _, _ in parts)
    return [" ".join([SYCL_TARGETS + targets, *(others for _, _, others in parts if others)])]


def launch_errors() -> str:
    """Each vendor's error for a kernel that no image serves, worded to follow "fails with "."""
    first, *others = VENDORS
    errors = [f'"{vendor.launch_error}" on {vendor.name}' for vendor in others]
    return ", or ".join([f'"{first.launch_error}"', *errors])


def link_errors() -> str:
    """Each vendor's error for an image with an undefined symbol."""
    return ", or ".join(f'"{vendor.link_error}" on {vendor.name}' for vendor in VENDORS if vendor.link_error)


def trap_errors() -> str:
    """Each vendor's error for a kernel that traps."""
    return ", or ".join(f'"{vendor.trap_error}" on {vendor.name}' for vendor in VENDORS if vendor.trap_error)


def loading_rules() -> list[str]:
    """What `explain no-image` says of one vendor alone."""
    return [rule for vendor in VENDORS for rule in vendor.loading_rules]


def feature_rules() -> list[str]:
    """What `explain` says of each feature that code can need."""
    return [rule for vendor in VENDORS for rule in vendor.feature_rules]
