"""What a scan is asked for, and what it saw on the way."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from kabi.abi.vendors.vendor import Target
from kabi.images.names import bare_names, readable_name
from kabi.model.binary import Binary, Image
from kabi.scan.selection import KernelPattern, arch_name, no_such_arch, selects

# Gives those of one unit's images that are to stay.
Picker = Callable[[Sequence[Image]], list[Image]]


@dataclass
class Seen:
    """The targets and kernels that there are, kept in case the question matches none of them."""

    archs: set[str | None] = field(default_factory=set)
    names: set[str] = field(default_factory=set)
    matched_arch: bool = False
    matched_kernel: bool = False

    def update(self, other: "Seen") -> None:
        self.archs |= other.archs
        self.names |= other.names
        self.matched_arch |= other.matched_arch
        self.matched_kernel |= other.matched_kernel


@dataclass(frozen=True)
class Question:
    kernel: KernelPattern | None = None
    archs: Sequence[str] = ()
    targets_only: bool = False
    deep: bool = False
    # Whether a file that imports a module loader has its data searched, as under `deep`.
    follows_loaders: bool = False
    # Whether to read kernels' structs from the DWARF of images: of all, or of those with these fingerprints.
    image_debug: bool = False
    debug_of: frozenset[bytes] | None = None
    # Whether to read what a host file's DWARF says of its kernels.
    host_debug: bool = False
    # Whether an input that is no binary is read as an args file.
    takes_args_file: bool = True
    # Whether to read which symbols a host file with device code spells out.
    host_strings: bool = False
    # The GPUs for whose images the undefined symbols and the stubs are read.
    code_for: Sequence[Target] = ()
    # Whether to read the SPIR-V that an archive of ocloc's keeps for other GPUs, as `code_for` does too.
    generic_ir: bool = False
    # Whether to read how a host file with device code defines its symbols.
    host_symbols: bool = False
    # Whether to read which kernels a CUDA or HIP host registers.
    registrations: bool = False
    # Whether to take the sizes of files and the footprints of images, and which images a shorter build would have.
    sizes: bool = False
    picks: Picker | None = None

    @property
    def narrows(self) -> bool:
        return bool(self.kernel or self.archs)

    def wants(self, image: Image) -> bool:
        return not self.archs or any(selects(wanted, image) for wanted in self.archs)

    def narrow_launches(self, binary: Binary, seen: Seen) -> None:
        """Drops the launches of kernels that were not asked for."""
        if self.kernel is None:
            return
        names = {launch.kernel: readable_name(launch.kernel) for launch in binary.launches if launch.kernel}
        kept = {symbol for symbol, name in names.items() if self.kernel.matches(symbol, name)}
        binary.launches = [launch for launch in binary.launches if launch.kernel in kept]
        seen.names.update(bare_names(name)[-1] for name in names.values())
        seen.matched_kernel |= bool(kept)

    def narrow_image(self, image: Image, seen: Seen, *, is_damaged: bool) -> bool:
        """Drops the kernels that were not asked for, and says whether the image is wanted at all."""
        seen.archs.add(arch_name(image))
        if not self.wants(image):
            return False
        seen.matched_arch = True
        if self.kernel:
            if image.kernels:
                seen.names.update(bare_names(kernel.name)[-1] for kernel in image.kernels)
                image.kernels = [kernel for kernel in image.kernels if self.kernel.matches(kernel.symbol, kernel.name)]
            seen.matched_kernel |= bool(image.kernels)
            if not image.kernels and not is_damaged:
                return False
        return True

    def check_matched(self, seen: Seen) -> None:
        if self.archs and not seen.matched_arch:
            raise no_such_arch(self.archs, seen.archs)
        if self.kernel and not seen.matched_kernel:
            raise self.kernel.no_match(seen.names)
