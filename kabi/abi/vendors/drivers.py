"""NVIDIA's drivers, and the CUDA and PTX versions that each one knows."""

import re

from kabi.model.errors import KabiError

# Each Linux driver series, and the newest CUDA that it knows.
_DRIVERS = {410: (10, 0), 418: (10, 1), 440: (10, 2), 580: (13, 0), 590: (13, 1), 595: (13, 2)}
_DRIVERS |= {series: (11, minor) for minor, series in enumerate((450, 455, 460, 465, 470, 495, 510, 515, 520))}
_DRIVERS |= {series: (12, minor) for minor, series in enumerate((525, 530, 535, 545, 550, 555, 560, 565, 570, 575))}

Version = tuple[int, int]


def version(text: str) -> Version:
    major, minor, *_ = (*map(int, text.split(".")), 0)
    return major, minor


def driver_named(text: str) -> Version:
    """The CUDA version that a driver knows, from that version or from the driver's own number."""
    number = re.fullmatch(r"(?:cuda[- ]?|r)?(\d{1,3}(?:\.\d{1,3}){0,2})", text.strip().lower())
    major, minor = version(number[1]) if number else (0, 0)
    series = [known for known in _DRIVERS if known <= major]
    if major in _DRIVERS or (series and major < max(_DRIVERS)):
        return _DRIVERS[max(series)]
    if not 6 <= major <= 30:
        raise KabiError(f"{text!r} is no driver that kabi knows; give its CUDA version as nvidia-smi shows it: 12.4")
    return major, minor


def cuda_for_ptx(isa: Version) -> Version:
    """The first CUDA that reads a version of PTX. 12.6 brought no new one."""
    major, minor = isa
    if major <= 6:
        return (10, minor - 3) if isa >= (6, 3) else (6, 0)
    return major + 4, minor + (major == 8 and minor >= 6)
