"""What a scan is asked for, and what it passed over."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from kabi.images.names import bare_names, readable_name
from kabi.model.binary import Binary, Image
from kabi.scan.selection import KernelPattern, arch_matches, no_such_arch


@dataclass(frozen=True)
class Question:
    kernel: KernelPattern | None = None
    archs: Sequence[str] = ()
    targets_only: bool = False
    deep: bool = False
    # Whether to read the DWARF of images, and of the host files that hold them.
    image_debug: bool = False
    host_debug: bool = False

    @property
    def narrows(self) -> bool:
        return bool(self.kernel or self.archs)

    def wants(self, arch: str | None) -> bool:
        return not self.archs or any(arch_matches(wanted, arch) for wanted in self.archs)

    def narrow_launches(self, binary: Binary, passed: "Passed") -> None:
        if pattern := self.kernel:
            names = {launch.kernel: readable_name(launch.kernel) for launch in binary.launches if launch.kernel}
            kept = {symbol for symbol, name in names.items() if pattern.matches(symbol, name)}
            binary.launches = [launch for launch in binary.launches if launch.kernel in kept]
            passed.update(Passed(names={bare_names(name)[-1] for name in names.values()}, matched_kernel=bool(kept)))

    def narrow_image(self, image: Image, passed: "Passed", is_damaged: bool) -> bool:
        """Drops the kernels that were not asked for, and says whether the image is wanted at all."""
        passed.archs.add(image.arch)
        if not self.wants(image.arch):
            return False
        passed.matched_arch = True
        if pattern := self.kernel:
            passed.names.update(bare_names(kernel.name)[-1] for kernel in image.kernels or ())
            image.kernels = image.kernels and [k for k in image.kernels if pattern.matches(k.symbol, k.name)]
            passed.matched_kernel |= bool(image.kernels)
            if not image.kernels and not is_damaged:
                return False
        if self.targets_only:
            image.kernels = None
        return True

    def check_matched(self, passed: "Passed") -> None:
        if self.archs and not passed.matched_arch:
            raise no_such_arch(self.archs, passed.archs)
        if self.kernel and not passed.matched_kernel:
            raise self.kernel.no_match(passed.names)


@dataclass
class Passed:
    """What the question left out, kept in case nothing matches."""

    archs: set[str | None] = field(default_factory=set)
    names: set[str] = field(default_factory=set)
    matched_arch: bool = False
    matched_kernel: bool = False

    def update(self, other: "Passed") -> None:
        self.archs |= other.archs
        self.names |= other.names
        self.matched_arch |= other.matched_arch
        self.matched_kernel |= other.matched_kernel
