"""Device code that needs a function or a variable which nothing defines."""

from collections import defaultdict
from enum import Enum, auto

from kabi.abi.vendors import registry
from kabi.abi.vendors.vendor import Target
from kabi.checks.loading.kernel_findings import about, some_of, which_kernels
from kabi.checks.loading.picked import Picked, picked_on
from kabi.checks.request import Codes, Request
from kabi.images.names import readable_name
from kabi.model.binary import Form, Image
from kabi.model.findings import Check, Finding
from kabi.model.terms import Severity

CODES: Codes = {
    "unresolved-symbol": (
        "device code needs a function or a variable that nothing defines",
        f"The whole image is refused, with {registry.link_errors()}. The log of the load says "
        '"Unresolved extern function", "Undefined reference to", or that a symbol "is undefined".',
        "It is an error where the host registers the image as it is. It is a warning where the program that loads the "
        "image may yet link it, and for a variable in PTX, which ptxas gives storage of its own. Relocatable code in "
        "objects and static libraries awaits a link, and is not judged.",
        "Link the device code with what defines the symbol: libdevice for __nv_*, ROCm's device libraries for __ocml_* "
        "and __ockl_*, or your other files with -rdc=true or -fgpu-rdc. Give check those files too, if your program "
        "links them as it runs.",
    ),
}


class _Fate(Enum):
    """What becomes of an image with an undefined symbol."""

    REFUSED = auto()
    REFUSED_UNLESS_LINKED = auto()
    GETS_OWN_VARIABLE = auto()


def judge(request: Request, result: Check) -> None:
    """Looks for a definition of each symbol that a picked image leaves undefined."""
    for gpu in request.gpus.values():
        for pick in picked_on(request, gpu):
            result.findings += _findings(request, pick, gpu)


def is_refused(image: Image, gpu: Target) -> bool:
    """Whether the driver is sure to refuse the image, for a symbol that nothing can supply."""
    return any(_fate(image, symbol) is _Fate.REFUSED for symbol in _wanted(image, gpu))


def _findings(request: Request, pick: Picked, gpu: Target) -> list[Finding]:
    symbols: dict[_Fate, list[str]] = defaultdict(list)
    images: dict[_Fate, dict[int, Image]] = defaultdict(dict)
    for image in pick.images:
        for symbol in _unresolved(request, pick, image, gpu):
            fate = _fate(image, symbol)
            symbols[fate].append(symbol)
            images[fate][id(image)] = image
    return [_finding(fate, symbols[fate], list(images[fate].values()), pick, gpu) for fate in symbols]


def _wanted(image: Image, gpu: Target) -> list[str]:
    """The symbols that neither the image nor the driver defines."""
    if image.code is None:
        return []
    return [symbol for symbol in image.code.undefined if not gpu.vendor.defines(symbol)]


def _unresolved(request: Request, pick: Picked, image: Image, gpu: Target) -> list[str]:
    wanted = _wanted(image, gpu)
    if not wanted or _is_final(image):
        return wanted
    if _awaits_link(request, pick, image):
        return []
    defined = request.once(_linkable_symbols, gpu)
    return [symbol for symbol in wanted if symbol not in defined]


def _is_final(image: Image) -> bool:
    """Whether the driver gets the image alone, with nothing to link it to."""
    return image.loads_as_is and not image.relocatable


def _awaits_link(request: Request, pick: Picked, image: Image) -> bool:
    """Whether the image is input to a link whose other inputs kabi was not given."""
    library = pick.library
    if library.relocatable and image.awaits_link:
        # The driver links these objects again, and has no others.
        return False
    if library.path in request.once(_archives):
        return True
    if library.path in request.once(_bare_files):
        return False
    # PTX does not say that it was made for a link, but the other images of its source file do.
    siblings = [each for unit in library.units if unit.images[0].unit == image.unit for each in unit.images]
    return any(each.relocatable or each.format == "lto-ir" for each in [image, *siblings])


def _bare_files(request: Request) -> set[str]:
    return {file.path for file in request.selected if file.form is Form.DEVICE}


def _archives(request: Request) -> set[str]:
    return {file.archive for file in request.selected if file.archive}


def _linkable_symbols(request: Request, gpu: Target) -> set[str]:
    """What any image of the input offers to a link for the GPU."""
    defined: set[str] = set()
    for file in request.selected:
        for image in file.images:
            if image.code and image.code.defined and registry.may_run(image, gpu):
                defined |= image.code.defined
    return defined


def _fate(image: Image, symbol: str) -> _Fate:
    if image.code and symbol in image.code.made_private:
        return _Fate.GETS_OWN_VARIABLE
    return _Fate.REFUSED if _is_final(image) else _Fate.REFUSED_UNLESS_LINKED


def _finding(fate: _Fate, symbols: list[str], images: list[Image], pick: Picked, gpu: Target) -> Finding:
    kernels = [kernel for image in images for kernel in image.kernels or ()]
    names = some_of(map(readable_name, symbols))
    opening = f"the code of {which_kernels(kernels)} needs {names}, which nothing here defines."
    consequences = {
        _Fate.REFUSED: f'Loading it fails with "{gpu.vendor.link_error}".',
        _Fate.REFUSED_UNLESS_LINKED: "It will not load unless the program supplies that, which kabi cannot see.",
        _Fate.GETS_OWN_VARIABLE: "Unless it is linked first, it loads with a zeroed copy that no other code shares.",
    }
    text = f"{opening} {consequences[fate]} Link the device code with the file or library that has the definition."
    severity: Severity = "error" if fate is _Fate.REFUSED else "warning"
    return about(kernels, "unresolved-symbol", severity, text, pick.library, gpu)
