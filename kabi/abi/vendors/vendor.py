"""What kabi asks of a GPU vendor. A method with a body here suits a vendor that has no such rule."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import ClassVar, Literal, NamedTuple, Protocol, Self

from kabi.abi.vendors.features import Shortfall, Workload
from kabi.abi.vendors.limits import Limits, ParameterSpace
from kabi.model.binary import Image, ImageFormat, Kernel, Resources, in_order, target_name
from kabi.model.terms import LimitKind

Version = tuple[int, int]
# How code was written, which decides its compiler. "native" is the vendor's own language.
Model = Literal["native", "openmp", "sycl"]
# How the SYCL runtime's error starts, on any vendor's GPU, if no image of a kernel is for that GPU.
SYCL_ERROR = "No kernel named"
SYCL_TARGETS = "-fsycl-targets="


def version_of(text: str) -> Version:
    """The major and minor numbers of "12", "12.4" or "12.4.1"."""
    major, minor, *_ = f"{text}.0".split(".")
    return int(major), int(minor)


def dotted(version: Version) -> str:
    major, minor = version
    return f"{major}.{minor}"


class Target(NamedTuple):
    """What an image was built for, or a GPU."""

    vendor: "Vendor"
    processor: str
    # Narrows the GPUs that an image runs on, as the a of sm_90a does. A GPU has none.
    suffix: str = ""
    # The modes that are set, such as "xnack-".
    features: frozenset[str] = frozenset()

    def __str__(self) -> str:
        return ":".join([self.processor + self.suffix, *sorted(self.features)])


class Code(NamedTuple):
    """As much of an image as decides where it loads."""

    target: Target
    format: ImageFormat
    # Whether the driver compiles it as it loads it.
    is_compiled_later: bool
    # False where the code suits a GPU, but it is not established that a driver takes it.
    is_known_to_load: bool = True

    def loads_on(self, gpu: Target) -> bool:
        return self.target.vendor is gpu.vendor and gpu.vendor.fits(self.target, self.format, gpu)


class Description(NamedTuple):
    """What `explain` says of a target: labelled facts, then a note."""

    rows: list[tuple[str, str]]
    note: str


class GpuRow(Protocol):
    """A row of a vendor's table. Any other column is the vendor's own affair."""

    @property
    def processor(self) -> str: ...

    @property
    def products(self) -> str:
        """The products that have this processor, with ", " between them."""


@dataclass(frozen=True, order=True)
class Need:
    """One reason why a driver must be at least of some version."""

    version: Version
    # What needs it, worded as the subject of "needs".
    subject: str
    # What an older driver says.
    error: str
    # What helps other than a newer driver, worded to follow "or ".
    remedy: str = ""
    # The symbols of the kernels that fail without it, if not the whole image does.
    only_kernels: frozenset[str] = frozenset()

    def stops(self, symbol: str) -> bool:
        return not self.only_kernels or symbol in self.only_kernels


@dataclass(frozen=True)
class Driver(ABC):
    """A driver that the user names. Each vendor whose drivers kabi judges has a subclass."""

    version: Version
    # True for a driver that came after kabi's table, so that `version` is only the least that it can be.
    may_be_newer: bool = False

    # How to name one, for a user whose --driver was not understood.
    hint: ClassVar[str]
    # For `explain driver-too-old`: which driver an image needs, and what to do.
    rule: ClassVar[str]
    remedy: ClassVar[str]
    # What a user updates.
    component: ClassVar[str] = "the driver"

    @classmethod
    @abstractmethod
    def named(cls, text: str) -> Self | None:
        """The driver that lower-case `text` names, if it is one of this vendor's."""

    @abstractmethod
    def release(self, version: Version) -> str:
        """What a user installs to have the version, worded to follow "needs "."""

    @abstractmethod
    def needs_of_image(self, image: Image, gpu: Target) -> Iterator[Need]:
        """What the image asks of any driver, as far as it says."""

    def needs_of_gpu(self, gpu: Target) -> Iterator[Need]:
        """What the GPU asks of any driver."""
        return iter(())

    def unmet(self, images: Sequence[Image], gpu: Target) -> list[Need]:
        """The needs of the GPU and the images that this driver is known not to meet."""
        if self.may_be_newer:
            return []
        needs = [*self.needs_of_gpu(gpu), *(need for image in images for need in self.needs_of_image(image, gpu))]
        return [need for need in needs if need.version > self.version]

    def too_old(self, needed: Need, gpu: Target) -> str:
        """The cause and the remedy, worded to follow "will not load: ". A subclass's `str` names this driver."""
        alternative = f", or {needed.remedy}" if needed.remedy else ""
        return (
            f'{needed.subject} needs {self.release(needed.version)}, and under {self} fails with "{needed.error}". '
            f"Update {self.component}{alternative}."
        )

    def doubt_about(self, gpu: Target) -> str | None:
        """A caveat on this driver with the GPU, whatever the images."""
        return None

    def caveat(self, images: Sequence[Image]) -> str | None:
        """What these images leave unsaid about the driver that they need."""
        return None


class Vendor(ABC):
    """One maker of GPUs. Every target that a method is given is this vendor's own."""

    name: str
    table: Sequence[GpuRow]
    # Lower-case patterns for the words in a product's name that do not tell its chip:
    # those of a maker or a product line, and those that may be joined to the model's number.
    brand_words: Sequence[str] = ()
    variant_words: Sequence[str] = ()
    # Patterns in a name's lower-case words, which have one space between them, and what each is read as.
    rewrites: Sequence[tuple[str, str]] = ()
    # For a processor, its names other than the table's products, with ", " between them.
    aliases: Mapping[str, str] = {}
    # The runtime's error for a kernel that no image serves.
    launch_error: str
    # Its errors for an image with an undefined symbol, and for a kernel that traps. Empty if kabi finds neither.
    link_error = ""
    trap_error = ""
    # For `explain no-image`: what holds for this vendor alone.
    loading_rules: Sequence[str] = ()
    # For `explain needs-feature`: a paragraph for each feature that `shortfalls` reports.
    feature_rules: Sequence[str] = ()
    # The errors for a launch that passes each limit.
    refusals: Mapping[LimitKind, Sequence[str]] = {}
    # How the host raises each limit that `limits` gives a default for. It may name the `{dynamic}` shared bytes.
    opt_ins: Mapping[LimitKind, str] = {}
    # What to do when a verdict depends on a mode that the GPU's name leaves open.
    modes_advice = "name the GPU with its modes"
    # None if kabi does not judge this vendor's drivers.
    driver_type: type[Driver] | None = None

    # Names

    @abstractmethod
    def parse(self, text: str) -> Target | None:
        """The target that lower-case `text` spells, if it has this vendor's form. It need not be in the table."""

    def identified_in(self, text: str) -> Target | None:
        """The GPU that a number in a tool's lower-case line stands for. That says more than the name beside it."""
        return None

    def target_of(self, image: Image) -> Target | None:
        """The image's target, if this vendor's driver would consider the image."""
        return self.parse(image.arch) if image.arch else None

    def respelled(self, wanted: str) -> str:
        """A value of --arch, as images spell it. Another vendor's is returned as it is."""
        return wanted

    def without_variant(self, arch: str) -> str:
        """The processor alone of an image's `arch`. Another vendor's is returned as it is."""
        return arch

    def gpus(self) -> list[Target]:
        """Every GPU of the table."""
        return [Target(self, row.processor) for row in self.table]

    def modes(self, gpu: Target) -> list[Target]:
        """The GPU in each of the modes that its name leaves open."""
        return [gpu]

    # Loading

    @abstractmethod
    def fits(self, target: Target, format: ImageFormat, gpu: Target) -> bool:
        """Whether an image of this target and format loads on the GPU."""

    @abstractmethod
    def rank(self, code: Code, gpu: Target) -> tuple[int, ...]:
        """How well fitting code suits the GPU. Of a unit's images, the driver picks the highest."""

    def is_open_to_others(self, image: Image) -> bool:
        """Whether this vendor's image is standard code, which another's GPUs may take in ways unknown to kabi."""
        return False

    def lacks_features_for(self, kernel: Kernel, gpu: Target) -> bool:
        """Whether no build of the kernel could run on the GPU."""
        return False

    def is_for_newer_gpus(self, target: Target, gpu: Target) -> bool:
        """Whether code for the target can be taken for a feature that came after this GPU."""
        return False

    def defines(self, symbol: str) -> bool:
        """Whether the driver itself defines the symbol for device code."""
        return False

    def shortfalls(self, workload: Workload, gpu: Target) -> list[Shortfall]:
        """The features that the workload needs, and that the GPU or its machine may lack."""
        return []

    # Launching

    def limits(self, gpu: Target) -> Limits | None:
        """What a launch on the GPU may ask for, or None if kabi does not know."""
        return None

    def parameter_space(self, image: Image) -> ParameterSpace | None:
        """The room for a kernel's parameters, or None if loading the image holds them to no limit."""
        return None

    def knows_bounds_in(self, image: Image) -> bool:
        """Whether the image's kernels show every bound that the driver holds their blocks to."""
        return image.format not in ("spirv", "llvm-ir", "tile-ir")

    def largest_block(self, target: Target, resources: Resources) -> int | None:
        """The most threads that a kernel's registers allow in a block. None if unknown, or if they set no limit."""
        return None

    def is_specialised(self, target: Target, gpu: Target) -> bool:
        """Whether the target asks for the features of one generation, and the GPU is of another."""
        return False

    def host_processor(self, gpu: Target, name: str) -> str | None:
        """The processor that the GPU is built together with, if any. `name` is the GPU as the user typed it."""
        return None

    # Wording

    @abstractmethod
    def build_flag(self, gpu: Target) -> str:
        """The compiler's option that builds for the GPU."""

    def build_list(self, codes: Sequence[Code], model: Model) -> str:
        """The compiler's options that build exactly this code."""
        if model == "sycl":
            names = (f"{self.name.lower()}_gpu_{code.target.processor}{code.target.suffix}" for code in codes)
            return SYCL_TARGETS + ",".join(dict.fromkeys(names))
        return " ".join(dict.fromkeys(f"--offload-arch={code.target}" for code in codes))

    def sycl_flag(self, gpu: Target) -> str:
        """The option of a SYCL compiler that builds for the GPU."""
        return f"-fsycl-targets={self.name.lower()}_gpu_{gpu.processor}"

    @abstractmethod
    def describe(self, target: Target) -> Description | None:
        """What `explain` says of the target, or None if kabi does not know it."""

    def failure(self, *, is_sycl: bool) -> str:
        """What a user sees when no image fits, worded to follow "will fail with "."""
        return f'"{SYCL_ERROR if is_sycl else self.launch_error}"'

    def listing(self, images: Sequence[Image]) -> str:
        """The targets of images that do not fit, worded to follow "It has only ". They may be any vendor's."""
        return " ".join(in_order(map(target_name, images)))

    def why_none_fits(self, gpu: Target, images: Sequence[Image]) -> str | None:
        """A sentence for a GPU that refuses images which a user would expect it to take."""
        return None
