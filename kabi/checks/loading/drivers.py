"""What the verdicts leave unsaid about the drivers that the user named."""

from collections.abc import Iterator

from kabi.abi.vendors.vendor import Driver, Target
from kabi.checks.request import Request
from kabi.model.errors import Problem


def driver_caveats(request: Request) -> Iterator[str]:
    """A caveat for each driver that serves none of the GPUs, and for each doubt about one that does."""
    for driver in request.drivers:
        gpus = _served_by(driver, request)
        if not gpus:
            yield f"--driver was not used: {driver} is for none of the GPUs named"
        yield from filter(None, map(driver.doubt_about, gpus))
    if request.drivers and not _has_unused_driver(request):
        yield from _unjudged_vendors(request)


def driver_problems(request: Request) -> list[Problem]:
    """A problem for each vendor whose drivers kabi does not judge, if a spare --driver may be meant for it."""
    if not _has_unused_driver(request):
        return []
    return [Problem(None, None, f"{text}; leave --driver out", "unsupported") for text in _unjudged_vendors(request)]


def _served_by(driver: Driver, request: Request) -> list[Target]:
    return [gpu for gpu in request.gpus.values() if request.driver_for(gpu) is driver]


def _has_unused_driver(request: Request) -> bool:
    return not all(_served_by(driver, request) for driver in request.drivers)


def _unjudged_vendors(request: Request) -> list[str]:
    names = dict.fromkeys(gpu.vendor.name for gpu in request.gpus.values() if gpu.vendor.driver_type is None)
    return [f"kabi does not judge {name}'s drivers, and takes a recent one for granted" for name in names]
