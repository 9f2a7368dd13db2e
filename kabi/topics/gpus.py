"""Targets and products."""

from kabi.abi.vendors import targets
from kabi.abi.vendors.gpus import AMD_GPUS, GENERIC, PRODUCTS, SMS, TEGRA
from kabi.abi.vendors.targets import Target
from kabi.model.results import Table, Topic
from kabi.topics import topic

_SUFFIXES = {
    "a": "The suffix a means features of exactly this GPU, so neither its cubin nor its PTX runs on any other.",
    "f": "The suffix f means features of this family, so its PTX does not reach a later one.",
}


def overview() -> Topic:
    return topic("gpus", "gpus: the products that kabi knows", Table(("target", "products"), tuple(PRODUCTS.items())))


def _nvidia(target: Target, is_ptx: bool) -> str:
    return " ".join(f"sm_{sm}" for sm in SMS if targets.fits(target, is_ptx, Target(f"sm_{sm}")))


def target(name: str, target: Target) -> Topic:
    rows = [("products", PRODUCTS[target.processor])] if target.processor in PRODUCTS else []
    gpu = Target(target.processor)
    if target.sm:
        takes = " ".join(f"sm_{sm}" for sm in SMS if targets.fits(Target(f"sm_{sm}"), False, gpu))
        rows += [("its cubin runs on", _nvidia(target, False)), ("its PTX runs on", _nvidia(target, True))]
        rows += [("the GPU takes cubins for", takes), ("build with", targets.compiler_flag(target))]
        note = _SUFFIXES.get(target.suffix, "PTX is compiled by the driver, which must be as new as the toolkit.")
        note += " A Tegra GPU shares cubins with no other." * (target.sm in TEGRA)
    else:
        members = GENERIC.get(target.processor, (target.processor,))
        generics = [generic for generic, covered in GENERIC.items() if target.processor in covered]
        rows += [("its code runs on", " ".join(gpu for gpu in members if gpu in AMD_GPUS))]
        rows += [("the GPU also takes", " ".join([*generics, targets.AMD_SPIRV]))] * (target.processor not in GENERIC)
        rows += [("modes", " ".join(map(str, target.modes()))), ("build with", f"--offload-arch={target}")]
        note = (
            "There is no compatibility between AMD's processors. A feature that an image leaves out fits either mode."
        )
    title = f"{name}: {target}" if name.lower() != str(target) else f"{target}: a target"
    return topic(name, title, Table((), tuple(rows)), note)
