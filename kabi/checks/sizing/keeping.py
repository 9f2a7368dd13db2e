"""Which images stay in a build for some GPUs alone, and how to ask a compiler for that build."""

from collections.abc import Iterator, Mapping, Sequence

from kabi.abi.openmp import kernel_names
from kabi.abi.vendors import registry
from kabi.abi.vendors.vendor import Code, Model, Target
from kabi.checks.loading.library import outcome_on
from kabi.checks.loading.units import Library, Unit, libraries_in, units_of
from kabi.model.binary import Binary, Image, in_order
from kabi.model.wording import counted, listed_at_most

_FILES_NAMED = 3


class Keeping:
    """The GPUs to keep, by the names that the user typed."""

    def __init__(self, gpus: Mapping[str, Target]) -> None:
        self._gpus = gpus
        # A name that leaves a mode open keeps the code for each.
        self._modes = [mode for gpu in gpus.values() for mode in gpu.vendor.modes(gpu)]

    def picks(self, images: Sequence[Image]) -> list[Image]:
        """Those of one unit's images that stay."""
        return self._staying(Unit(list(images)))

    def dropped(self, file: Binary) -> set[int]:
        """The ids of the images that no GPU would pick."""
        units = units_of(file)
        placed = {id(image) for unit in units for image in unit.images}
        # A SYCL image without kernels, such as a device library, is in no unit.
        units += [Unit([image]) for image in file.images if id(image) not in placed]
        staying = {id(image) for unit in units for image in self._staying(unit)}
        return {id(image) for image in file.images} - staying - _generic_ir_that_stays(file, staying)

    def _picked(self, unit: Unit) -> list[Image]:
        picks = (unit.choice(gpu) or unit.long_shot(gpu) for gpu in self._modes)
        return [image for image in picks if image]

    def _staying(self, unit: Unit) -> list[Image]:
        if unit.is_only_lto:
            return unit.images
        # Objects that were linked together can each have brought an image for the target.
        wanted = set(map(_likeness, self._picked(unit)))
        return [image for image in unit.images if _likeness(image) in wanted or _is_undecided(image)]

    def build_lists(self, files: Sequence[Binary]) -> list[str]:
        """The compilers' options for the code that stays."""
        codes: dict[Model, set[Code]] = {}
        for library in libraries_in(files):
            for unit in [*library.units, *library.relocatable]:
                picked = set(map(id, self._picked(unit)))
                for code, image in unit.loadable.items():
                    if id(image) in picked:
                        codes.setdefault(_model_of(image), set()).add(code)
        lines = (line for model, found in codes.items() for line in registry.build_lists(_in_order(found), model))
        return list(dict.fromkeys(lines))

    def warnings(self, files: Sequence[Binary]) -> Iterator[str]:
        """One for each GPU on which all or some of the code does not load as it is."""
        libraries = list(libraries_in(files))
        for name, gpu in self._gpus.items():
            title = name if name == str(gpu) else f"{name} ({gpu})"
            own = [library for library in libraries if library.units_for(gpu.vendor)]
            if not any(_may_serve(library, gpu) for library in own):
                has_doubt = any(file.problems for file in files)
                subject = "nothing that was read" if has_doubt else "nothing"
                is_sycl = bool(own) and all(library.is_sycl for library in own)
                flag = gpu.vendor.sycl_flag(gpu) if is_sycl else gpu.vendor.build_flag(gpu)
                yield f"{subject} serves {title}; to serve it, build with {flag}"
            elif failing := [library for library in own if not library.is_damaged and _fails(library, gpu)]:
                yield f"{title} has no code for kernels of {_named(failing)}; kabi check --gpu says which"

    def caveats(self, files: Sequence[Binary]) -> Iterator[str]:
        """What the saving takes in, or leaves out, that a user may not expect."""
        if any(file.problems for file in files):
            yield "saved counts only what was read"
        libraries = [library for library in libraries_in(files) if any(unit.loadable for unit in library.units)]
        unused = [each for each in libraries if not any(_may_serve(each, gpu) for gpu in self._gpus.values())]
        if 0 < len(unused) < len(libraries):
            yield f"saved takes in all the GPU code of {_named(unused)}, of which these GPUs would pick none"
        unjudged = sum(
            len(unit.images) if unit.is_only_lto else sum(map(_is_undecided, unit.images))
            for file in files
            for unit in units_of(file)
        )
        if unjudged:
            yield f"saved leaves out {counted(unjudged, 'image')} with no target to judge, or with only LTO-IR"


def _likeness(image: Image) -> tuple[object, ...]:
    return image.format, image.arch, image.is_spare


def _is_undecided(image: Image) -> bool:
    """Whether the image is for no GPU that kabi could name. LTO-IR beside other code goes with its -gencode."""
    return image.format != "lto-ir" and registry.target_of(image) is None


def _generic_ir_that_stays(file: Binary, staying: set[int]) -> set[int]:
    """ocloc keeps its SPIR-V whatever the list: in the archive or, for a single GPU, in the zebin."""
    units = {image.unit for image in file.images if id(image) in staying}
    return {id(image) for image in file.images if image.is_generic_ir and image.unit in units}


def _model_of(image: Image) -> Model:
    if image.is_sycl:
        return "sycl"
    is_openmp = any(kernel.symbol.startswith(kernel_names.PREFIX) for kernel in image.kernels or ())
    return "openmp" if is_openmp else "native"


def _in_order(codes: set[Code]) -> list[Code]:
    """Compiled code first, and then by target."""
    targets = in_order(str(code.target) for code in codes)
    return sorted(codes, key=lambda code: (code.is_compiled_later, targets.index(str(code.target)), code.format))


def _may_serve(library: Library, gpu: Target) -> bool:
    units = [*library.units, *library.relocatable]
    return any(unit.choice(mode) or unit.long_shot(mode) for mode in gpu.vendor.modes(gpu) for unit in units)


def _fails(library: Library, gpu: Target) -> bool:
    return all(outcome_on(library, mode, None).fails for mode in gpu.vendor.modes(gpu))


def _named(libraries: list[Library]) -> str:
    return listed_at_most([library.file_name for library in libraries], _FILES_NAMED)
